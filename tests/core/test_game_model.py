"""What cars meet in a game: the roads' colliders, and the plain ground beside them."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from support import ledges, towns
from support.dressed import hill_circuit, road_points, with_all
from support.gameplay import gameplay_level
from support.hand_drawn import hand_drawn
from support.models import (
    colliders,
    met,
    modelled,
    sheet,
    spanned,
    square,
    steps_at_edges,
    with_look,
    worst_poke,
)
from support.pit_lanes import with_pit_lane
from support.shared import circuit_path, slow_except
from support.street_races import grid_circuit
from support.tracks import ring, sprint, with_node
from trackwright import LOOKS, Level, load
from trackwright.formats.games.batches import batches
from trackwright.formats.model import Model
from trackwright.terrain.plain.delaunay import Delaunay
from trackwright.terrain.plain.floors import pressed, upward
from trackwright.track.section import BRIDGE, JUMP, stretches

LIFT = 0.0008  # In road widths: a road's mesh lies up to this far above the track's own heights.
STEP = 0.005
TRACKS = {
    "banked hills": lambda: hill_circuit(1),
    "straight links": lambda: hill_circuit(3, "plain", shape="straight"),
    "model scale": lambda: hill_circuit(4, "kart", scale=0.1),
    "steep bank": lambda: replace(with_all(ring(8, 60.0), bank=55.0), shape="smooth"),
    "hand drawn": lambda: hand_drawn(1, "sparse"),
    "pit lane": lambda: with_pit_lane("smooth"),
    "sprint": lambda: gameplay_level().tracks[0],
}


def assert_drivable(track):
    model, compiled = modelled(track)
    geometry = compiled.tracks[0]
    width = np.median([node.width for node in track.nodes])
    assert worst_poke(model, geometry) < LIFT
    assert steps_at_edges(model, geometry).max() < STEP
    rises = met(colliders(model, "road"), road_points(geometry, 4), 0.25 * width)
    assert np.abs(rises).max() < 0.01 * width  # A branch's mouth is draped onto the other road.
    return model


@pytest.mark.parametrize("name", slow_except(TRACKS, "hand drawn", "sprint"))
def test_the_road_is_whole_and_the_ground_meets_it_from_below(name):
    assert_drivable(TRACKS[name]())


@pytest.mark.slow
def test_seven_kilometres_of_real_circuit_take_few_triangles():
    model = assert_drivable(load(circuit_path("Spa")).tracks[0])
    assert len(colliders(model, "terrain")) < 15_000


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(12))
def test_no_ground_pokes_through_any_hillside_or_crossing(seed):
    shape, size = ("smooth", "straight")[seed % 2], (1.0, 0.1)[seed // 2 % 2]
    hillside = ledges.hillside(seed, shape, bank=30.0, size=size)
    for track in (hillside, ledges.crossing(seed, shape, seed / 10.0, size=size)):
        look = LOOKS[list(LOOKS)[seed % len(LOOKS)]]
        model, compiled = modelled(replace(track, look=look))
        points = road_points(compiled.tracks[0], 20)
        points[:, 2] += met(colliders(model, "road"), points, size)
        assert met(colliders(model, "terrain"), points).max() < 0.0


def test_the_ground_keeps_under_the_lower_of_two_roads_that_cross():
    model, compiled = modelled(ledges.crossing(1, "smooth", 0.7))
    assert worst_poke(model, compiled.tracks[0]) < LIFT
    assert np.percentile(steps_at_edges(model, compiled.tracks[0]), 95) < STEP


@pytest.mark.parametrize("scale", slow_except([1.0, 0.1]))
def test_the_ground_passes_under_bridges_tunnels_and_jumps(scale):
    model, compiled = modelled(spanned(scale=scale))
    geometry, ground = compiled.tracks[0], colliders(model, "terrain")
    assert worst_poke(model, geometry) < LIFT
    for span in (BRIDGE, JUMP):
        points = road_points(geometry, 8, stretches(geometry, "span") == span)
        assert np.median(met(ground, points)) < -3.0 * scale
    assert (met(colliders(model, "road"), points) == -np.inf).all()  # In the gap.


def test_the_ground_is_one_sheet_that_reaches_far_beyond_the_level():
    model, compiled = modelled(hill_circuit(2, "plain"))
    plans, places = (
        shapely.polygons(colliders(model, "terrain")[..., :2]),
        compiled.tracks[0].centres,
    )
    whole = shapely.box(*shapely.total_bounds(plans))
    assert shapely.area(plans).sum() == pytest.approx(whole.area)
    assert shapely.distance(whole.exterior, shapely.multipoints(places[:, :2])) > 300.0
    # Or it would flicker through the road.
    assert np.median(met(colliders(model, "terrain"), places)) < -0.1


@pytest.mark.parametrize("style", slow_except(["rail", "wall", "fence"], "wall"))
def test_barriers_parapets_and_tunnel_walls_leave_no_gap_and_shoulders_are_ground(style):
    track = with_all(sprint([(x, 0) for x in range(0, 301, 100)]), width=10.0, barrier="both")
    track = with_node(with_node(track, 2, span="bridge"), 3, span="tunnel")
    model, _ = modelled(with_look(replace(track, off_road="dirt"), barrier_style=style))
    walls = colliders(model, solids=("wall",))
    for side in (-1.0, 1.0):
        own = walls[(side * walls[..., 1] > 5.0).all(axis=1)]
        outline = shapely.union_all(shapely.buffer(shapely.polygons(own[..., [0, 2]]), 1e-4))
        assert outline.covers(shapely.LineString([(0.1, 0.45), (299.9, 0.45)]))
    beside = np.array([(x, y, 0.0) for x in (51.3, 151.3, 251.3) for y in (-5.6, 5.6)])
    assert np.abs(met(colliders(model, solids=("dirt",)), beside, 1.0)).max() < 0.02


def test_surfaces_are_the_levels_and_paint_does_not_collide():
    level = gameplay_level()
    track = with_look(level.tracks[0], verge=0.2, centre_line=True, grid_marks=True)
    model, _ = modelled(track)
    places = {
        "dirt": [(50.3, 1, 0), (250.3, -6, 10), (250.3, -9, 10)],
        "asphalt": [(250.3, 1, 10)],
        "ice": [(450.3, 1, 10)],
    }
    for surface, points in places.items():
        assert np.abs(met(colliders(model, solids=(surface,)), np.array(points))).max() < 0.05
    paint = [x for part in model.parts for x in batches(part) if "Paint" in x.material.name]
    assert {each.solid for each in paint} == {None}


def test_a_towns_ground_meets_its_streets_and_passes_under_a_flyover():
    model, _ = modelled(Level((), towns.flyover()))
    ground, roads = colliders(model, "terrain"), upward(colliders(model, "road"))
    assert met(ground, roads.mean(axis=1)).max() < 0.0
    assert abs(met(ground, np.array([(11.0, 0.1, 0.0)]))[0]) < 0.05


@pytest.mark.slow
def test_a_street_circuit_drives_on_the_towns_own_paving():
    track, roads = grid_circuit(blocks=3, block=60.0)
    model, compiled = modelled(Level((track,), roads))
    solid = {part.name for part in model.parts for each in batches(part) if each.solid}
    assert solid == {"Town", "Ground"}
    assert np.abs(met(colliders(model), road_points(compiled.tracks[0], 4))).max() < 0.05


def test_a_track_without_a_surface_gets_one_only_where_the_scene_has_no_road():
    track = with_look(sprint([(0, 0), (100, 0), (200, 0)]), surface=False)
    own = sheet("Mine", [square(0, -50, -0.1, 100)], solids=("dirt",), role="road")
    points = np.array([(50.3, 1.0, 0.0), (150.3, 1.0, 0.0)])
    for scene, laid in ((None, [True, True]), (Model(parts=(own,)), [False, True])):
        model, _ = modelled(track, scene)
        assert np.isfinite(met(colliders(model, solids=("asphalt",)), points)).tolist() == laid
    # The modelled road is wider and lower than the track.
    assert met(colliders(model, "terrain"), points + np.array((0, 30, 0)))[0] < -0.1


def test_a_scene_with_terrain_is_taken_as_it_is():
    scene = Model(parts=(sheet("Hill", [square()], solids=("grass",), role="terrain"),))
    assert modelled(hill_circuit(1), scene)[0].parts == scene.parts


@pytest.mark.parametrize("seed", range(6))
def test_points_on_lines_and_circles_are_triangulated_and_pressed_under_any_floors(seed):
    dice = np.random.default_rng(seed)
    points = np.concatenate([square(size=8.0)[:, :2], dice.integers(1, 8, (40, 2))])
    plan = Delaunay(np.zeros(2), np.full(2, 8.0), 1e-3)
    rows = plan.add(points)
    assert np.allclose(plan.points()[rows], points)
    faces = plan.triangles()
    vertices = np.column_stack([plan.points(), dice.uniform(0.0, 3.0, rows.max() + 1)])
    assert len(upward(vertices[faces])) == len(faces)
    assert shapely.area(shapely.polygons(vertices[faces, :2])).sum() == pytest.approx(64.0)

    floors = upward(dice.uniform(0.0, 8.0, (12, 3, 3)) * (1.0, 1.0, 0.3))
    probes = (dice.dirichlet([0.5] * 3, 200) @ floors).reshape(-1, 3)
    assert met(vertices[faces], probes).max() > 0.1
    vertices[:, 2] = pressed(vertices, faces, floors, dice.uniform(1.0, 9.0, len(vertices)))
    assert met(vertices[faces], probes).max() < 1e-9
