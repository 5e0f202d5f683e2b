"""Welding, against a reading of the same faces as plain tuples."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.towns import star
from support.tracks import ring
from trackwright import compile_roads, compile_track
from trackwright.materials import ASPHALT, DIRT, MEDIAN
from trackwright.mesh import Mesh, polygons, weld
from trackwright.track.ribbon import track_surfaces

STEP = 1e-4
SQUARE = np.array([[(0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (1.0, 1.0, 0.0), (0.0, 1.0, 0.0)]])

# Few places, a step apart, so that vertices and whole faces often coincide or only just differ.
coordinates = st.builds(
    lambda steps, noise: (steps + noise) * STEP,
    st.sampled_from([0, 1, -12_345_678]),
    st.sampled_from([0.0, -0.4, 0.4]),
)


@st.composite
def parts(draw):
    vertices = draw(st.lists(st.tuples(*[coordinates] * 3), min_size=5, max_size=7))
    face = st.lists(st.sampled_from(range(len(vertices))), min_size=3, max_size=5, unique=True)
    faces = draw(st.lists(face, max_size=6))
    materials = draw(st.lists(st.sampled_from([ASPHALT, DIRT, MEDIAN]), min_size=1, unique=True))
    corners = [vertex for each in faces for vertex in each]
    return Mesh(
        vertices=np.array(vertices),
        corners=np.array(corners, np.int64),
        uvs=np.random.default_rng(draw(st.integers(0, 99))).random((len(corners), 2)),
        sides=np.array([len(each) for each in faces], np.int64),
        slots=np.array([draw(st.integers(0, len(materials) - 1)) for _ in faces], np.int64),
        materials=tuple(materials),
    )


def place(vertex):
    return tuple(round(each / STEP) for each in vertex.tolist())


def spelled_out(mesh):
    """Each face's material, places and UVs."""
    corners, uvs = iter(mesh.corners), iter(mesh.uvs.tolist())
    return [
        (
            mesh.materials[slot],
            [place(mesh.vertices[next(corners)]) for _ in range(sides)],
            [next(uvs) for _ in range(sides)],
        )
        for sides, slot in zip(mesh.sides, mesh.slots, strict=True)
    ]


@settings(max_examples=100)
@given(st.lists(parts(), min_size=1, max_size=3))
def test_welding_shares_vertices_and_keeps_each_sound_face_as_it_was(parts):
    expected = {}
    for material, places, uvs in (face for part in parts for face in spelled_out(part)):
        if len(set(places)) == len(places):
            expected.setdefault(frozenset(places), (material, places, uvs))
    mesh = weld(parts)
    assert spelled_out(mesh) == list(expected.values())
    assert len(mesh.corners) == len(mesh.uvs) == sum(mesh.sides)
    places = sorted({place(vertex) for part in parts for vertex in part.vertices})
    assert mesh.vertices == pytest.approx(np.array(places) * STEP, rel=0, abs=1e-9)
    assert not np.signbit(mesh.vertices[mesh.vertices == 0]).any()
    worn = [material for part in parts for material in part.materials]
    assert list(mesh.materials) == sorted(set(worn), key=worn.index)


@given(st.lists(parts(), min_size=2, max_size=3))
def test_welding_in_stages_or_twice_gives_the_same(parts):
    whole = weld(parts)
    for other in (weld([whole]), weld([weld(parts[:1]), weld(parts[1:])]), weld(parts * 2)):
        assert (other.faces, other.materials) == (whole.faces, whole.materials)
        for name in ("vertices", "uvs", "slots"):
            assert np.array_equal(getattr(other, name), getattr(whole, name))


def test_neighbours_share_an_edge_but_not_its_uvs():
    beside = np.add(SQUARE, (1.0, 0.0, 0.0))
    mesh = weld([polygons(DIRT, SQUARE), polygons(ASPHALT, beside, np.full((1, 4, 2), 7.0))])
    assert mesh.faces == ((0, 2, 3, 1), (2, 4, 5, 3))
    assert mesh.uvs.tolist() == [[0, 0], [0.1, 0], [0.1, 0.1], [0, 0.1], *[[7, 7]] * 4]


def test_a_mesh_may_have_no_faces():
    mesh = weld([polygons(DIRT, np.empty((0, 4, 3)))])
    assert (mesh.faces, mesh.vertices.shape, mesh.materials) == ((), (0, 3), (DIRT,))


def test_the_asphalt_of_a_circuit_is_one_closed_band():
    mesh = track_surfaces(compile_track(ring(24)))
    faces = [f for f, slot in zip(mesh.faces, mesh.slots, strict=True) if slot == 0]
    edges = Counter(frozenset((face[i - 1], face[i])) for face in faces for i in range(4))
    assert mesh.materials[0] == ASPHALT
    assert Counter(edges.values()) == {2: 24, 1: 48}, "the gates, and the edges of the road"


def test_a_networks_surfaces_have_what_the_manual_lists():
    surfaces = compile_roads(star(median=2.0)).surfaces
    assert {(each.kind, each.type) for each in surfaces} == {
        (kind, "street") for kind in ("road", "median", "junction")
    }
    road, junction = surfaces[0], surfaces[-1]
    assert (repr(road.faces), road.vertices.shape) == ("((0, 1, 3, 2),)", (4, 3))
    last = len(junction.vertices) - 1
    assert (junction.faces[0], junction.faces[-1]) == ((0, 1, 2), (0, last, 1))


def test_a_median_too_thin_to_measure_is_welded_away():
    roads = star()
    roads = replace(roads, links=tuple(replace(each, median=1e-300) for each in roads.links))
    medians = [each for each in compile_roads(roads).surfaces if each.kind == "median"]
    assert all(np.isfinite(each.uvs).all() for each in medians)
    assert weld(medians).faces == ()
