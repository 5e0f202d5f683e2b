"""The shape of a fitted terrain, found by casting rays at it and at the road's mesh."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support import blender, terrains, towns
from support.blender import bpy, ops
from support.drawings import SLOT_CAR_SIZE, drawing
from support.terrains import Surface, edges, grid, hills, misfit, on_road, open_edges, straight
from support.tracks import sprint, with_node
from trackwright import Level, compile_track
from trackwright.level import LOOKS
from trackwright.track.section import BRIDGE, JUMP, TUNNEL, section_of

GAP = 0.008
"""In road widths: how far the ground may be below a bare edge. It is meant to be 0.002 below."""
SLOPE = math.tan(math.radians(34))


def fitted(track, terrain, **options):
    """The track as the scene holds it."""
    blender.add(Level((track,)))
    ops.build_track_mesh()
    ops.fit_terrain(terrain=terrain.name, **options)
    return blender.level().track()


def places(x, y, count=60):
    xs, ys = np.meshgrid(np.linspace(*x, count), np.linspace(*y, count))
    return np.column_stack([xs.ravel(), ys.ravel()])


def check_random_scene(seed):
    """Banks of up to 30°, corners, forks, verges and slot cars, on faces 4, 14 or 70 m wide."""
    size, look = SLOT_CAR_SIZE if seed % 4 == 3 else 1.0, LOOKS["circuit" if seed % 2 else "plain"]
    track = drawing(
        seed,
        "model" if size < 1 else "touring",
        hills=1.2,
        banks=15.0 * (seed % 3),
        corners=0.2 * (seed % 5 > 2),
        branch=seed % 5 < 3,
    )
    track = replace(track, look=look, shape="straight" if seed % 7 == 6 else "smooth")
    terrain = grid(hills(seed, size), 560 * size, (40, 140, 8)[seed // 2 % 3])
    track = fitted(track, terrain)
    over, under = misfit(track, terrain)
    assert over < 0, "no ground shows through the road"
    assert under < GAP + look.thickness, "no gap opens beside it"
    ground = Surface(terrain)
    assert not len(open_edges(terrain, 280 * size))
    slopes = ground.slopes(places(*[(-200 * size, 200 * size)] * 2, 100), size)
    assert np.quantile(slopes, 0.995) < 1.25 * SLOPE, "it is steeper only where roads crowd"


@pytest.mark.parametrize("seed", range(4))
def test_random_hills_meet_a_random_track(seed):
    check_random_scene(seed)


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(4, 20))
def test_more_random_hills_meet_a_random_track(seed):
    check_random_scene(seed)


@pytest.mark.parametrize(("degrees", "height"), [(20, 12), (34, -12), (60, -12)])
def test_cuts_and_fills_have_the_chosen_slope_and_leave_the_rest_alone(degrees, height):
    terrain, slope = grid(lambda x, _: height), math.tan(math.radians(degrees))
    fitted(straight("ground"), terrain, slope=math.radians(degrees))
    ground = Surface(terrain)
    near, far = (ground.heights(places((-99, 99), (y, y))) for y in 7.5 + np.array((3, 7)) / slope)
    assert (far - near) * np.sign(height) == pytest.approx(4, abs=0.1)
    assert ground.heights(places((-230, 230), (70, 230))) == pytest.approx(height, abs=1e-4)


@pytest.mark.parametrize(("rise", "faces"), [(7, 40), (16, 160)])
def test_the_ground_goes_evenly_between_hairpins_stacked_up_a_hillside(rise, faces):
    """The legs' level strips are 11 m apart, so the greater rise needs a steeper slope."""
    terrain = grid(lambda x, y: rise / 22 * y + 6 * np.sin(x / 25), 320, faces)
    track = fitted(terrains.hairpins(rise), terrain)
    over, under = misfit(track, terrain)
    assert over < 0 < under < GAP
    slopes = Surface(terrain).slopes(places((-50, 50), (-33, 33), 90), 0.5)
    assert slopes.max() < 1.1 * max(SLOPE, rise / 11)


def test_the_steepest_bank_is_met_on_both_sides():
    terrain = grid(hills(3))
    over, under = misfit(fitted(straight("ground", bank=60.0), terrain), terrain)
    assert over < 0 < under < 2 * GAP


def test_one_huge_face_is_divided_only_near_the_road():
    terrain = grid(lambda x, y: 0.05 * x + 0.1 * y, 4000, 1)
    over, under = misfit(fitted(straight("ground", (0, 6, -4, 0)), terrain), terrain)
    assert over < 0 < under < GAP
    assert not len(open_edges(terrain, 2000))
    assert len(terrains.evaluated(terrain).data.polygons) < 20_000


def test_a_town_is_met():
    roads = towns.star(control="light")
    raised = (replace(x, position=(*x.position[:2], 0.06 * x.position[0])) for x in roads.waypoints)
    blender.add(Level(roads=replace(roads, waypoints=tuple(raised))))
    terrain = grid(hills(2))
    ops.build_road_mesh()
    ops.fit_terrain(terrain=terrain.name)
    road, ground = Surface(*terrains.road_meshes()), Surface(terrain)
    weights = np.random.default_rng(0).dirichlet((0.3,) * 3, (20, len(road.triangles)))
    points = np.einsum("stc,tcx->stx", weights, road.triangles).reshape(-1, 3)
    depths = points[:, 2] - ground.heights(points)
    rim = [np.isnan(road.heights(points[:, :2] + 0.05 * x)) for x in (*np.eye(2), *-np.eye(2))]
    assert depths.min() > 0
    assert depths[np.any(rim, axis=0)].max() < 0.05


def valley(x, _y):
    return 6 - 30 * np.exp(-((x / 45) ** 2))


def test_a_bridge_has_no_fill_under_it_and_no_ground_through_its_ends():
    terrain = grid(valley, faces=60)
    natural, track = Surface(terrain), fitted(straight("bridge"), terrain)
    ground, middle, deck = (
        Surface(terrain),
        places((-15, 15), (-20, 20)),
        on_road(track, (-1, 1), BRIDGE),
    )
    assert ground.heights(middle) == pytest.approx(natural.heights(middle), abs=1e-3)
    assert (ground.heights(deck) < deck[:, 2]).all()
    assert misfit(track, terrain)[1] < GAP


def test_a_hill_that_stands_in_a_bridges_way_is_cut():
    terrain = grid(lambda x, y: 4 + 0.2 * y)
    deck = edges(fitted(straight("bridge"), terrain), BRIDGE, out=1.2)
    assert (Surface(terrain).heights(deck) < deck[:, 2]).all()


@pytest.mark.parametrize("span", ["bridge", "ground"])
def test_a_road_that_passes_below_another_is_not_buried(span):
    """It passes right beside the abutment, or through an embankment that should be a bridge."""
    terrain = grid(lambda x, _: -3)
    lower = replace(sprint([(-30, -99, 0), (-30, 99, 0)], width=10.0), name="Lower")
    blender.add(Level((lower,)))
    fitted(straight(span, (9, 9, 9, 9)), terrain)
    road = np.vstack([on_road(lower, (-1, 1)), edges(lower)])
    depths = -Surface(terrain).heights(road)
    assert 0 < depths.min() <= depths[-3000:].max() < 10 * GAP


def test_the_gap_of_a_jump_is_not_filled():
    terrain = grid(lambda x, _: -10)
    track = with_node(sprint([(x, 0, 0) for x in (-99, -8, 8, 99)], width=10.0), 2, span="jump")
    track = fitted(track, terrain)
    gap = on_road(track, (-1, 1), JUMP)
    assert Surface(terrain).heights(gap[abs(gap[:, 0]) < 5]) == pytest.approx(-10, abs=0.05)
    over, under = misfit(track, terrain)
    assert over < 0 < under < 2 * GAP


@pytest.mark.parametrize("look", ["plain", "circuit"])
def test_a_jump_in_a_cutting_is_cut_down_to_its_line(look):
    terrain = grid(lambda x, _: 8 - 20 * (abs(x) < 13))
    track = fitted(replace(straight("jump", (0, 2, -1, 0)), look=LOOKS[look]), terrain)
    line = on_road(track, (-1, 1), JUMP)
    depths = line[:, 2] - Surface(terrain).heights(line)
    assert 0 < depths.min() <= depths[abs(line[:, 0]) > 25].max() < 0.5
    assert depths[abs(line[:, 0]) < 10].min() > 10
    over, under = misfit(track, terrain)
    assert over < 0 < under < 2 * GAP


COVERS = {
    "deep": lambda x, y: 10 + 25 * np.exp(-((x / 50) ** 2)) + 0.1 * y,
    "shallow": lambda x, y: 5 + 3 * np.sin(x / 9) + 0.3 * y,
    "none": lambda x, y: 0 * x,
}


@pytest.mark.parametrize("cover", COVERS)
@pytest.mark.parametrize(("bank", "heights"), [(0.0, (0, 0, 0, 0)), (15.0, (9, 3, -4, -6))])
def test_a_tunnel_is_clear_and_its_hole_is_hidden(cover, bank, heights):
    terrain = grid(COVERS[cover])
    track = fitted(straight("tunnel", heights, bank=bank), terrain)
    section, ground = section_of(compile_track(track)), Surface(terrain)
    half, walls = 5 + section.shoulder, section.headroom / 2

    def floor(x, y):
        tilt = math.tan(math.radians(bank))
        return np.interp(x, (-150, -40, 40, 150), heights) - tilt * np.clip(y, -5, 5)

    def roof(x, y, beyond):
        arch = np.sqrt(np.maximum(1 - (y / (half + beyond)) ** 2, 0))
        middle, tilt = floor(x, 0), (floor(x, 5) - floor(x, 0)) / (half + beyond)
        return middle + tilt * y + walls + (walls + beyond) * arch

    for y, share in places((-half, half), (0.002, 1), 25):
        start, end = (
            np.array((x, y, floor(x, y) + share * (roof(x, y, 0) - floor(x, y)))) for x in (-40, 40)
        )
        assert ground.tree.ray_cast(start, end - start, np.linalg.norm(end - start))[0] is None

    x, y, z = open_edges(terrain, 240).reshape(-1, 3).T
    beyond = np.where(abs(x) > 40 - section.portal, section.portal, section.lining)
    assert (abs(x) < 40).all()
    assert (abs(y) < half + beyond).all()
    assert (z < roof(x, y, beyond)).all()
    assert (z > floor(x, y) - section.deck).all()
    assert misfit(track, terrain)[0] < 0


def test_there_is_no_trench_over_a_tunnel():
    terrain = grid(lambda x, y: 14 + 0 * x)
    track = fitted(straight("tunnel"), terrain)
    over = on_road(track, (-1, 1), TUNNEL)
    assert Surface(terrain).heights(over[abs(over[:, 0]) < 26]) == pytest.approx(14, abs=0.05)


def test_the_underside_of_a_slab_stays_under():
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, -8))
    slab = bpy.context.object
    slab.scale = -300, 200, 4
    track = fitted(straight("ground"), slab)
    assert misfit(track, slab)[1] < GAP
    tree = Surface(slab).tree
    bottoms = [tree.ray_cast((x, y, -99), (0, 0, 1))[0].z for x, y in places((-99, 99), (-9, 9), 9)]
    assert bottoms == pytest.approx([-12] * 81, abs=1e-3)
