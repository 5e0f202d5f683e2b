"""A drag draws only its vicinity again, and must show what drawing all of the town would."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.blender import bpy
from support.towns import grid, highway, irregular_town, road, town
from throwaway import installed
from trackwright import Level

live, drags = installed("addon.scene.live"), installed("addon.scene.drags")
overlay, layers = installed("addon.viewport.overlay"), installed("addon.viewport.road_overlay")
Shape, ROADS = installed("addon.viewport.shapes").Shape, blender.parts.ROADS


def jittered(roads, rng, reach):
    def moved(each):
        x, y, _ = (value + rng.uniform(-reach, reach) for value in each.position)
        return replace(each, position=(x, y, rng.uniform(0, 1)))

    return replace(roads, waypoints=tuple(map(moved, roads.waypoints)))


def mixed_grid(rng):
    """With all kinds of control, some wide roads, and portals at the ends of one side's roads."""
    roads = jittered(grid(9, 70.0, side=rng.choice(("left", "right"))), rng, 10)
    controls = ("none", "stop", "light", "minor_stop")
    waypoints = [
        replace(x, control=rng.choice(controls), portal=x.id <= 9) for x in roads.waypoints
    ]
    links = [replace(x, lanes=rng.choice((1, 1, 2))) for x in roads.links if x.target > 9]
    return replace(roads, waypoints=tuple(waypoints), links=tuple(links))


def close_junctions(rng):
    """Every other block of each street from west to east is too short to wait in."""
    roads = grid(6, 1.0, "light")

    def spread(each):
        column, row, _ = each.position
        x, y = column // 2 * 90.0 + column % 2 * 14.0, row * 80.0
        return replace(each, position=(x + rng.uniform(-3, 3), y + rng.uniform(-3, 3), 0.0))

    return replace(roads, waypoints=tuple(map(spread, roads.waypoints)))


def long_chains(rng):
    """A grid whose roads each wind through five waypoints."""
    coarse = grid(6, 180.0)
    points, links = [each.position for each in coarse.waypoints], []
    for link in coarse.links:
        a, b = points[link.source - 1], points[link.target - 1]
        ids = range(len(points) + 1, len(points) + 6)
        points += np.linspace(a, b, 7)[1:-1].tolist()
        links += road([link.source, *ids, link.target])
    return jittered(town(points, links), rng, 6)


def smooth_chains(rng):
    return replace(long_chains(rng), shape="smooth")


def smooth_grid(rng):
    return replace(mixed_grid(rng), shape="smooth")


def one_way_streets(rng):
    """Inside a ring of two-way ones, so that all of them lead back."""
    roads = jittered(grid(9, 80.0, "light", lanes=2), rng, 8)
    links = [
        replace(x, one_way=x.target == x.source + 1 and 9 < x.source < 73) for x in roads.links
    ]
    return replace(roads, links=tuple(links))


def dead_ends(rng):
    """With roads that do not lead back, which only a whole compile can know."""
    roads = grid(8, 60.0, lanes=2)
    links = [replace(link, one_way=rng.random() < 0.7) for link in roads.links]
    return replace(roads, links=tuple(links))


KINDS = (mixed_grid, close_junctions, long_chains, smooth_chains, smooth_grid, one_way_streets)


@pytest.fixture
def hand(monkeypatch):
    """Call it with True to take the mouse, and with False to let go."""

    def hold(held):
        monkeypatch.setattr(drags, "is_held", lambda: held)
        if not held:
            drags._end()

    yield hold
    drags.forget()


def view():
    return live.view_of(bpy.context.scene, bpy.data.collections["Roads"], ROADS)


def pieces(drawing):
    """Every segment and triangle by its line's width, and every label."""
    found = {}
    for each in drawing:
        if isinstance(each, Shape):
            rows = np.hstack([each.points, each.colours]).reshape(-1, 14 if each.width else 21)
            found.setdefault(each.width, []).append(rows)
        else:
            found.setdefault(("labels", each.room), []).append(each.points)
    return {key: np.concatenate(rows).astype(float) for key, rows in found.items()}


def check(drawing, *, but=()):
    fresh = live.View(ROADS, blender.own(blender.level().roads))
    assert view().data == fresh.data
    wanted = pieces(x for name, f in layers.LAYERS.items() if name not in but for x in f(fresh))
    found = pieces(drawing)
    assert found.keys() == wanted.keys()
    for key, rows in found.items():
        assert rows.shape == wanted[key].shape, key
        weights = np.random.default_rng(0).uniform(1, 2, rows.shape[1])
        ours, theirs = (np.sort(each @ weights) for each in (rows, wanted[key]))
        np.testing.assert_allclose(ours, theirs, atol=2e-3, rtol=0)


def drawn():
    bpy.context.view_layer.update()
    return list(overlay.drawings(bpy.context))


def begin(roads):
    blender.add(Level(roads=roads))
    drawn()
    return blender.markers(ROADS)


def drag_about(roads, rng, hand, *, exact_throughout=True):
    markers, settings = begin(roads), bpy.context.scene.trackwright_overlay
    for count in (1, 3):
        hand(True)
        settings.faults = False
        chosen = rng.sample(sorted(markers), count)
        for reach in (4, 30):
            for id_ in chosen:
                angle = rng.uniform(0, math.tau)
                markers[id_].location.x += reach * math.cos(angle)
                markers[id_].location.y += reach * math.sin(angle)
            drawing = drawn()
            assert view()._compiled is None
            if exact_throughout:
                check(drawing, but=["faults"])
        hand(False)
        settings.faults = True
        check(drawn())


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(0, marks=pytest.mark.slow),
        *(pytest.param(x, marks=pytest.mark.exhaustive) for x in (1, 2)),
    ],
)
@pytest.mark.parametrize("make", KINDS)
def test_a_drag_shows_what_a_full_compile_would(make, seed, hand):
    rng = random.Random(seed)
    drag_about(make(rng), rng, hand)


def test_so_does_one_on_a_highway_with_a_ramp(hand):
    drag_about(highway(), random.Random(0), hand)


@pytest.mark.slow
def test_roads_that_do_not_lead_back_are_right_once_it_ends(hand):
    rng = random.Random(0)
    drag_about(dead_ends(rng), rng, hand, exact_throughout=False)


def test_a_step_reads_compiles_and_draws_only_its_vicinity(hand, monkeypatch):
    markers, vicinity = begin(grid(14, 80.0, "light")), installed("core.city.vicinity")
    blender.select(105, kind=ROADS)
    compile_roads, sizes = vicinity.compile_roads, []
    hand(True)
    markers[105].location.x += 3
    first = drawn()
    with monkeypatch.context() as spy:
        spy.setattr(vicinity, "compile_roads", lambda x: sizes.append(x) or compile_roads(x))
        for name in ("members", "markers_by_id"):
            spy.setattr(live, name, None)
        markers[105].location.x += 3
        second = drawn()
        assert len(installed("addon.scene.road_selection").selected_links()) == 4
        assert not installed("addon.scene.problems").problems(bpy.context.scene)
    assert [len(each.links) for each in sizes] == [36]
    assert view()._compiled is None
    anew = sum(len(x.points) for x in second if isinstance(x, Shape) and x not in first)
    assert 0 < anew < sum(len(each.points) for each in second) / 15
    hand(False)
    check(drawn())
    assert "turns" not in vars(view().compiled), "the patch is kept"


def test_a_slider_on_a_road_is_a_drag_too(hand):
    markers = begin(long_chains(random.Random(1)))
    bpy.context.scene.trackwright_overlay.faults = False
    hand(True)
    for width in (4.0, 6.0):  # The bend becomes a junction, where the road narrows.
        markers[100].trackwright_waypoint.links[0].lane_width = width
        check(drawn(), but=["faults"])
        assert view()._compiled is None


def test_a_cancel_and_an_undo_bring_back_what_was(hand):
    markers = begin(grid(5, 60.0, "light"))
    bpy.ops.ed.undo_push()
    before = view()
    hand(True)
    for step in (20, -20):
        markers[13].location.x += step
        drawn()
    hand(False)
    assert view() is before
    hand(True)
    markers[13].location.x += 20
    drawn()
    bpy.ops.ed.undo_push()
    hand(False)
    bpy.ops.ed.undo()
    check(drawn())
    assert view().data == before.data


def test_a_waypoint_may_go_be_renamed_or_meet_another_amid_a_drag(hand):
    markers = begin(grid(5, 60.0))
    bpy.context.scene.trackwright_overlay.faults = False
    hand(True)
    bpy.data.objects.remove(markers[7])
    check(drawn(), but=["faults"])
    for name in ("One", "Two"):
        markers[13].name = name
        markers[13].location.x += 5
        check(drawn(), but=["faults"])
    markers[13].location = markers[14].location
    check(drawn(), but=["faults"])


def test_a_junction_that_lands_on_another_joins_it_though_no_road_does(hand):
    arms = [(0, 0), (60, 0), (-30, 50), (-30, -50)]
    points = [*arms, *((x, y + 200) for x, y in arms)]
    markers = begin(town(points, [(1, 2), (1, 3), (1, 4), (5, 6), (5, 7), (5, 8)]))
    bpy.context.scene.trackwright_overlay.faults = False
    hand(True)
    markers[5].location = (3, 3, 0)
    check(drawn(), but=["faults"])
    assert view().compiled.junctions[1] == (1, 5)


def test_a_road_that_has_been_kinked_into_junctions_is_still_laid_out_whole(hand):
    roads, rng = irregular_town(), random.Random(3)
    kinked = jittered(roads, rng, 12).waypoints
    waypoints = (
        y if x.id in (28, 34, 42) else x for x, y in zip(roads.waypoints, kinked, strict=True)
    )
    markers = begin(replace(roads, waypoints=tuple(waypoints)))
    bpy.context.scene.trackwright_overlay.faults = False
    hand(True)
    markers[50].location.y += 12
    check(drawn(), but=["faults"])
    assert view().derive(installed("addon.viewport.road_patches")._patch).vicinity.ids >= {3, 4}
