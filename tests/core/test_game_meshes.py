"""Meshes as engines take them, pictures of them, and the glTF beside a level's JSON."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygame
import pytest
import shapely

from support.dressed import with_all
from support.models import gallery, modelled, sheet, square, with_look
from support.tracks import ring, with_node
from trackwright import Level, Origin, TrackwrightError, compile_track, save
from trackwright.formats.destination import destination
from trackwright.formats.games.batches import batches
from trackwright.formats.games.gltf import glb
from trackwright.formats.games.picture import png, top_view
from trackwright.formats.games.road_parts import track_part
from trackwright.formats.model import Model
from trackwright.materials import Material

RED, BLUE = Material("Red", (1.0, 0.0, 0.0)), Material("Blue", (0.0, 0.0, 1.0))
LEVEL = Level((ring(8),))


@pytest.mark.parametrize("seed", range(20))
def test_a_concave_face_is_covered_once_by_triangles_that_face_its_way(seed):
    dice = np.random.default_rng(seed)
    count = int(dice.integers(4, 30))
    angles = (np.arange(count) + dice.uniform(0.0, 0.9, count)) * 2.0 * np.pi / count
    plan = np.column_stack([np.cos(angles), np.sin(angles)]) * dice.uniform(0.1, 3.0, (count, 1))
    axes = np.linalg.qr(dice.normal(size=(3, 3)))[0][:2]
    (batch,) = batches(sheet("Star", [plan @ axes]))
    a, b, c = batch.positions[batch.triangles].swapaxes(0, 1)
    areas = np.cross(b - a, c - a) @ np.cross(*axes) / 2.0
    assert len(batch.positions) == count
    assert areas.min() > 0.0
    assert areas.sum() == pytest.approx(shapely.Polygon(plan).area, rel=1e-5)
    assert np.allclose(batch.normals, np.cross(*axes), atol=1e-5)


def test_roads_are_smooth_and_share_vertices_and_fences_are_sharp():
    track = replace(with_all(ring(8, 40.0), barrier="left", bank=10.0), shape="smooth")
    found = list(batches(track_part(compile_track(with_look(track, barrier_style="fence")))))
    (road,) = (each for each in found if each.material.name == "Asphalt")
    assert len(road.positions) < 1.1 * len(np.unique(road.positions, axis=0))
    assert road.normals[:, 2].min() > 0.9
    normals = np.concatenate([x.normals[x.triangles] for x in found if x.material.name == "Wood"])
    assert (normals * normals[:, :1]).sum(axis=2).min() > 0.95


def test_faces_without_area_go_and_useless_normals_are_replaced():
    part = sheet("Odd", [square(), square(size=0.0)], (RED, BLUE), ("wall", None))
    (batch,) = batches(replace(part, normals=np.array([(0, 0, 0), (np.nan, 0, 0)] * 4)))
    assert batch.material == RED
    assert batch.normals.tolist() == [[0.0, 0.0, 1.0]] * 4


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e40])
def test_a_vertex_that_no_file_can_hold_is_refused_by_its_objects_name(bad):
    with pytest.raises(TrackwrightError, match="'Rock' has a vertex that is not a finite number"):
        glb(Model(parts=(sheet("Rock", [square(bad)]),)))


@pytest.mark.parametrize("channels", [3, 4])
def test_pygame_reads_a_png_back(channels):
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, channels), np.uint8)
    read = pygame.image.load(io.BytesIO(png(pixels)))
    assert pygame.image.tobytes(read, "RGBA"[:channels]) == pixels.tobytes()


@pytest.mark.parametrize("order", [1, -1])
def test_a_top_view_has_north_up_and_shows_what_is_highest(order):
    parts = (
        sheet("Low", [square(-50, -50, 0, 70)], (BLUE,)),
        sheet("", [square(12, 14, 1, 4)], (RED,)),
    )
    pixels = top_view(Model(parts=parts[::order]), 10.0, 19.0, 0.5, 30, 20)
    red, blue = np.zeros((2, 20, 30), bool)
    red[2:10, 4:12] = blue[:, :20] = True
    assert ((pixels[..., 0] > 200) == red).all()
    assert ((pixels[..., 2] > 200) == blue & ~red).all()


def files_in(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def test_the_gltf_is_written_only_when_asked_for_and_changes_no_json(tmp_path):
    save(LEVEL, tmp_path / "a.b.json")
    before = files_in(tmp_path)
    assert list(before) == ["a.b.json"]
    save(Level((ring(5),)), tmp_path / "a.b.json", gltf=True)
    save(LEVEL, tmp_path / "a.b.json", gltf=True)
    assert files_in(tmp_path) == before | {"a.b.glb": glb(modelled(LEVEL)[0])}


def test_the_gltf_holds_the_scenes_model(tmp_path):
    scene = replace(gallery(), parts=(sheet("Hill", [square()], role="terrain"),))
    destination(tmp_path / "a.json", {"gltf": True}).write(LEVEL, lambda: scene)
    assert (tmp_path / "a.glb").read_bytes() == glb(scene)


@pytest.mark.parametrize("late", [False, True])
def test_a_gltf_that_another_program_saved_is_never_replaced(tmp_path, late):
    theirs = glb(gallery()).replace(b"Trackwright", b"Khronos I/O")
    target = destination(tmp_path / "a.json", {"gltf": True})
    (tmp_path / "a.glb").write_bytes(theirs)
    with pytest.raises(TrackwrightError, match=r"a\.glb: it is not from an earlier export"):
        target.write(LEVEL) if late else destination(tmp_path / "a.json", {"gltf": True})
    assert files_in(tmp_path) == {"a.glb": theirs}


@pytest.mark.parametrize("failing", ["a.json", "a.glb"])
def test_a_failure_leaves_both_earlier_files(tmp_path, monkeypatch, failing):
    save(Level((ring(5),)), tmp_path / "a.json", gltf=True)
    before, move, faults = files_in(tmp_path), Path.replace, [OSError(28, "No space left")]

    def fail_once(source, target):
        if target.name == failing and faults:
            raise faults.pop()
        return move(source, target)

    monkeypatch.setattr(Path, "replace", fail_once)
    with pytest.raises(TrackwrightError, match=f"{failing}: no space left"):
        save(LEVEL, tmp_path / "a.json", gltf=True)
    assert files_in(tmp_path) == before


def test_work_in_progress_gets_no_gltf_and_says_so(tmp_path):
    broken = Level((with_node(ring(8), 1, next=99),))
    warnings = save(broken, tmp_path / "a.json", gltf=True, allow_errors=True)
    assert warnings == ("The level has errors, so its glTF was not written.",)
    assert list(files_in(tmp_path)) == ["a.json"]


def test_a_gltf_is_refused_at_source_coordinates_where_it_would_not_line_up(tmp_path):
    far = replace(LEVEL, origin=Origin(position=(5e5, 5e6, 0.0)))
    with pytest.raises(TrackwrightError, match="glTF is too coarse"):
        save(far, tmp_path / "a.json", gltf=True, source_coordinates=True)
    assert not files_in(tmp_path)
