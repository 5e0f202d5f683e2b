"""Pavements, bridges and tunnels, and what they ask of the terrain."""

import random
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from support.towns import flyover, grid, paved, road, star, town
from trackwright import Link, TrackwrightError, compile_roads
from trackwright.city.flyovers import bridged, flyovers
from trackwright.city.paving import paving
from trackwright.terrain.envelope import Envelope
from trackwright.terrain.town import town_works


def faces_of(mesh, *names):
    worn = (mesh.materials[slot].name in names for slot in mesh.slots)
    return [mesh.vertices[list(x)] for x, own in zip(mesh.faces, worn, strict=True) if own]


def plan(faces):
    shapes = (shapely.make_valid(shapely.Polygon(each[:, :2])) for each in faces)
    return shapely.union_all([each for each in shapes if each.area], grid_size=1e-4)


def heights_at(mesh, x, y):
    """Of every face that a plumb line meets, from the lowest up."""
    found = set()
    for face in mesh.faces:
        for i in range(1, len(face) - 1):
            corners = mesh.vertices[[face[0], face[i], face[i + 1]]]
            table = np.vstack([corners.T[:2], np.ones(3)])
            if abs(np.linalg.det(table)) > 1e-6:
                weights = np.linalg.solve(table, (x, y, 1.0))
                found |= {round(weights @ corners[:, 2], 2)} if weights.min() >= 0.0 else set()
    return sorted(found)


def test_a_pavement_goes_round_corners_and_dead_ends_unbroken():
    network = compile_roads(star(pavement=2.0))
    mesh, asphalt = paving(network), plan(paved(network))
    footway = plan(faces_of(mesh, "Pavement", "Concrete"))
    assert footway.symmetric_difference(asphalt.buffer(2.0) - asphalt).area < 0.002 * footway.area
    assert heights_at(mesh, 40.3, 4.5) == [0.12]


def test_no_pavement_crosses_a_portal():
    roads = town([(0, 0), (100, 0)], road([1, 2], pavement=2.0))
    first, last = roads.waypoints
    mesh = paving(compile_roads(replace(roads, waypoints=(first, replace(last, portal=True)))))
    ahead = plan(faces_of(mesh, "Pavement")) & shapely.box(-20, -1, 120, 1)
    assert ahead.bounds[2] < 0.0


def test_a_pavement_follows_a_hill():
    roads = town([(0, 0, 0), (100, 0, 10)], road([1, 2], pavement=2.0))
    assert heights_at(paving(compile_roads(roads)), 50.0, 4.5) == [5.12]


@settings(max_examples=6)
@given(st.integers(0, 10**6))
def test_a_pavement_lies_on_no_road_and_on_no_other_pavement(seed):
    chance = random.Random(seed)
    bearings = np.cumsum([chance.choice((12, 25, 70, 100)) for _ in range(3)]).tolist()
    roads = star(bearings, pavement=chance.uniform(1.0, 4.0), one_way=chance.random() < 0.3)
    gap = chance.uniform(6.5, 12.0)  # A carriageway beside another, which a third road crosses.
    points = [(0, 200), (80, 200), (0, 200 + gap), (80, 201 + gap), (30, 170), (50, 240)]
    more = town([(0, 0)] * 4 + points, [Link(a, a + 1, pavement=2.5) for a in (5, 7, 9)])
    waypoints = roads.waypoints + more.waypoints[4:]
    network = compile_roads(replace(roads, waypoints=waypoints, links=roads.links + more.links))
    faces = faces_of(paving(network), "Pavement")
    footway = plan(faces)
    assert footway.area > 500.0
    assert (footway & plan(paved(network)).buffer(-0.02)).area < 0.01
    assert sum(shapely.Polygon(each[:, :2]).area for each in faces) < 1.002 * footway.area


def test_an_absurd_pavement_is_refused():
    with pytest.raises(TrackwrightError, match=r"A pavement is .* wide"):
        paving(compile_roads(star(pavement=5e3)))


def test_plain_roads_keep_their_slots_and_have_no_more():
    plain, dressed = (paving(compile_roads(x)) for x in (grid(2), flyover()))
    usual = [each.name for each in plain.materials[: -plain.spare]]
    assert usual == ["Asphalt", "White Paint", "Yellow Paint", "Dirt", "Median"]
    assert plain.slots.max() < 5 <= dressed.slots.max()
    assert plain.materials == dressed.materials


def test_a_bridge_has_a_deck_and_parapets():
    mesh = paving(compile_roads(flyover(pavement=2.0)))
    assert heights_at(mesh, 2.3, 1.5) == [0.01, 5.5, 6.51]
    assert heights_at(mesh, 20.3, 5.65)[-1] == 7.5


@pytest.mark.parametrize("below", [0.0, 9.0, 18.0, 25.0])
def test_piers_reach_the_ground_beside_the_road_below(below):
    roads = flyover(below=below)
    mesh = paving(compile_roads(roads))
    feet = [x for x in faces_of(mesh, "Concrete") if x[:, 2].max() < -0.3 and abs(x[0, 0]) < 45]
    feet = plan([x for x in feet if abs(x[0, 1]) < 3.0])
    assert len(feet.geoms) >= 3
    lower = shapely.LineString([each.position[:2] for each in roads.waypoints[4:]])
    assert feet.distance(lower) > 7.0 + 2.0


def test_piers_go_down_to_a_terrain():
    mesh = paving(compile_roads(flyover()), ground=lambda points: np.full(len(points), -20.0))
    assert np.concatenate(faces_of(mesh, "Concrete"))[:, 2].min() == pytest.approx(-23.0)


def test_a_ramp_has_walls_down_to_its_foot_unless_a_terrain_carries_it():
    network = compile_roads(flyover())
    walls = [x for x in faces_of(paving(network), "Stone") if 50 < x[0, 0] < 130]
    assert sum(np.ptp(each[:, 0]) for each in walls) == pytest.approx(2 * 80, abs=5)
    assert all(each[:, 2].min() < 0.0 for each in walls)
    filled = paving(network, ground=lambda points: points[:, 2] - 0.02)
    assert not [x for x in faces_of(filled, "Stone") if abs(x[0, 0]) > 50]


def test_a_lifted_road_has_no_piers_until_it_is_made_a_bridge():
    roads = flyover("ground")
    network = compile_roads(roads)
    assert not faces_of(paving(network), "Stone")
    assert bridged(roads, flyovers(network)) == flyover()
    assert not flyovers(compile_roads(flyover()))
    assert not flyovers(compile_roads(flyover("tunnel", -6.5)))


def test_a_tunnel_is_a_lit_tube_even_where_it_forks():
    roads = star((0, 30, 180), span="tunnel")
    mesh = paving(compile_roads(roads))
    for x in (-40.2, 3.1, 50.2):
        assert heights_at(mesh, x, 1.5) == [-0.4, 0.01, 4.8, 5.3]
    assert len(faces_of(mesh, "Tunnel Lamp")) > 100


@pytest.mark.parametrize(("span", "height"), [("bridge", 6.5), ("tunnel", -6.5)])
def test_level_ground_is_left_alone_under_a_bridge_and_over_a_tunnel(span, height):
    works = town_works(compile_roads(flyover(span, height, pavement=2.0)))
    low, high, *_ = Envelope([works], 0.6).at(np.array([(25.0, 0.0), (-97.5, 5.3)]))
    assert low[0] < 0.0 < high[0]
    assert (low[1], high[1]) == pytest.approx((height / 2.0,) * 2, abs=0.1), "under a pavement"
    assert bool(len(works.bores)) == (span == "tunnel")


def motorway(side):
    """Two lanes along X between portals, and a ramp that joins them at waypoint 2."""
    way = 1 if side == "left" else -1
    fast = {"one_way": True, "speed_limit": 28.0, "type": "highway"}
    links = [*road([1, 2, 3], lanes=2, **fast), Link(4, 2, **fast)]
    roads = town([(-300, 0), (0, 0), (300, 0), (-250, 45 * way)], links, side)
    return replace(roads, waypoints=tuple(replace(x, portal=x.id != 2) for x in roads.waypoints))


@pytest.mark.parametrize("side", ["right", "left"])
def test_lines_carry_on_across_a_merge_and_as_far_as_a_portal(side):
    network = compile_roads(motorway(side))
    paint = plan(faces_of(paving(network), "White Paint"))
    assert (paint - plan(paved(network)).buffer(0.01)).is_empty
    edge = shapely.LineString([(x, 3.3 if side == "right" else -3.3) for x in (-300, 300)])
    assert (paint & edge).length == pytest.approx(600.0, abs=0.5)
    (turn,) = (x for x in network.turns if not x.merges and not network.lanes[x.from_lane].number)
    across = shapely.LineString([(x, 0.0) for x in turn.points[[0, -1], 0]])
    assert across.length > 30.0
    assert (paint & across).length / across.length == pytest.approx(3 / 8, abs=0.06)


def test_an_arrow_stays_above_a_crest():
    roads = town([(0, 0, 0), (24, 0, 2), (48, 0, 0)], road([1, 2, 3], one_way=True))
    mesh = paving(compile_roads(roads))
    (shaft,) = (x for x in faces_of(mesh, "White Paint") if np.abs(x[:, 1]).max() < 0.2)
    assert np.interp(24.0, shaft[[0, 2], 0], shaft[[0, 2], 2]) > 2.006
