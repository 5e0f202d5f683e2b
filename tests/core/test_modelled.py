"""Finding a road in plain triangles. On a 10 m road the edges land within 0.5 m and 0.15 m."""

from dataclasses import replace

import numpy as np
import pytest

from support.modelled import (
    TURN,
    Road,
    edge_errors,
    eight,
    ground,
    hairpins,
    painted,
    real_circuit,
    road,
    scenery,
    winding,
    with_pit_lane,
)
from support.shared import circuit_path, slow_except
from support.tracks import circuit
from trackwright import Branch, Node, TrackwrightError, compile_track, load
from trackwright.modelled.fit import fit_to_surface
from trackwright.track.simplify import simplify

LAND = "Land", "Grass", ground()


def asphalt(*quads):
    return "Road", "Asphalt", np.concatenate(quads)


def fitted(drawn, *patches):
    return fit_to_surface(drawn, scenery(*patches)).track


def assert_on(track, true, size=1.0, **how):
    across, up = edge_errors(track, true, **how)
    assert across < 0.5 * size
    assert up < 0.15 * size
    assert compile_track(track).diagnostics == ()


@pytest.mark.parametrize("seed", slow_except(range(12), 0, 1))
def test_a_hilly_banked_road_of_any_size_is_found_from_rough_nodes(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([0.05, 0.3, 1.0, 3.0])
    true = winding(seed, hills=10, bank=25, swell=3).scaled(size)
    drawn = true.drawn(rng.integers(6, 20), seed, width=10.0, stray=1.4, level=0.0)
    track = fitted(drawn, asphalt(true.quads()), ("Land", "Grass", ground() * size))
    assert_on(track, true, size)
    assert {node.id for node in drawn.nodes} <= {node.id for node in track.nodes}
    assert len(track.nodes) < 60


@pytest.mark.parametrize("seed", slow_except(range(6), 0))
@pytest.mark.parametrize("clearance", [0.0, 3.0, 8.0])
def test_a_road_that_crosses_itself_keeps_to_its_own_way(clearance, seed):
    true = eight(clearance)
    if not clearance:
        true = road(*true.centres.T)
    track = fitted(true.drawn(10, seed, level=0.0), asphalt(true.quads()), LAND)
    assert np.less(edge_errors(track, true), (0.5, 0.15)).all()


@pytest.mark.parametrize("seed", slow_except(range(4), 0))
def test_a_climb_gains_the_hairpins_that_were_not_drawn(seed):
    true = hairpins()
    assert_on(fitted(true.drawn(5, seed), asphalt(true.quads(every=2))), true, skip=0.02)


@pytest.mark.parametrize("inside", [1.0, 1.1, 1.25, 2.0, 4.0])
@pytest.mark.parametrize("facets", [8, 12, 24])
def test_a_tight_hairpin_of_a_few_faces_takes_a_few_nodes(inside, facets):
    radius, turn = inside + 5, np.linspace(-np.pi / 2, np.pi / 2, facets + 1)
    half = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    centres = radius * half + (60, 0, 0)
    true = Road(np.vstack([centres, -centres]), 5 * np.vstack([half, -half]), True)
    drawn = circuit([(-40, -radius), (40, -radius), (40, radius), (-40, radius)])
    track = fitted(drawn, asphalt(true.quads(every=1)))
    assert_on(track, true)
    assert len(track.nodes) <= 26


@pytest.mark.parametrize("name", slow_except(["IMS", "Monza", "Suzuka", "Zandvoort"], "Suzuka"))
def test_a_real_circuit_is_found(name):
    true = real_circuit(circuit_path(name))
    assert_on(fitted(true.drawn(30, 1), asphalt(true.quads(every=1))), true)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "across", "up"),
    [("Austin", 1.4, 0.45), ("Norisring", 0.7, 0.45), ("Shanghai", 1.1, 0.15), ("Spa", 0.7, 0.15)],
)
def test_a_real_hairpin_of_long_faces_misses_by_no_more_than_the_manual_says(name, across, up):
    true = real_circuit(circuit_path(name))
    track = fitted(true.drawn(30, 1), asphalt(true.quads(every=1)))
    assert np.less(edge_errors(track, true), (across, up)).all()


@pytest.mark.parametrize("name", slow_except(["Norisring", "Spa"], "Norisring"))
def test_simplify_puts_a_real_hairpin_on_nodes_that_do_not_pinch_it(name):
    simple = simplify(load(circuit_path(name)).track(), 1.0)
    assert compile_track(simple).diagnostics == ()


@pytest.mark.parametrize("seed", slow_except(range(3), 0))
@pytest.mark.parametrize("face", [1.0, 2.5])
def test_the_steps_of_a_road_that_is_painted_on_a_grid_are_smoothed_over(face, seed):
    true = winding(seed, hills=0, bank=0, swell=0)
    track = fitted(true.drawn(), asphalt(painted(true, face)), LAND)
    assert edge_errors(track, true)[0] < face / 2**0.5  # As far as a face's corner may stand out.
    assert len(track.nodes) < 45
    assert compile_track(track).diagnostics == ()


def test_a_surface_with_ragged_edges_is_no_road():
    true = winding(0, hills=0, bank=0, swell=0)
    rng = np.random.default_rng(0)
    strips = [Road(true.centres + true.half * way, true.half, True) for way in (-1, 1)]
    tufts = [each.quads(every=2)[rng.random(600) < 0.5] for each in strips]
    with pytest.raises(TrackwrightError, match="too ragged"):
        fitted(true.drawn(), asphalt(true.quads((-0.6, 0.6)), *tufts))


def test_paint_kerbs_and_shoulders_are_not_the_road():
    true = winding(3)
    track = fitted(
        true.drawn(),
        asphalt(true.quads((-1, -0.02)), true.quads((0.02, 1))),
        ("Road", "Paint", true.quads((-0.02, 0.02))),
        ("Decal", "Paint", true.part(0.2, 0.21).quads(lifts=(0.01, 0.01))),
        ("Kerbs", "Red", np.concatenate([true.quads((1, 1.2)), true.quads((-1.2, -1))])),
        ("Shoulders", "Gravel", true.quads((-1.8, 1.8), lifts=(-0.1, -0.1))),
        LAND,
    )
    assert_on(track, true)


def test_walls_and_a_roof_of_the_same_material_are_not_the_road():
    true = winding(4)
    tube = true.quads((-1, 1, 1.1, -1.1, -1), lifts=(0, 0, 5, 5, 0))
    assert_on(fitted(true.drawn(), asphalt(tube)), true)


def test_the_road_may_go_on_in_another_material():
    true = winding(5)
    dirt = "Trail", "Dirt", true.part(0.7, 0.9).quads()
    paved = asphalt(true.quads()[:210], true.quads()[270:])
    assert_on(fitted(true.drawn(), paved, dirt, LAND), true)


def test_side_roads_do_not_widen_the_track():
    main, lane = with_pit_lane()
    street = road(0.0, np.linspace(-160, -40, 50), closed=False)
    patch = asphalt(main.quads(), lane.quads(), street.quads())
    assert_on(fitted(main.drawn(), patch, LAND), main)


def test_a_branch_finds_its_own_road():
    main, lane = with_pit_lane()
    turn = np.array([0.0, 0.9, 1.6, 2.3, 3.1, 3.9, 4.7, 5.5])
    drawn = circuit(np.column_stack([152 * np.cos(turn), 98 * np.sin(turn)]).tolist())
    nodes = [replace(x, branch=Branch(20)) if x.id == 2 else x for x in drawn.nodes]
    nodes.append(Node(20, (0.0, 120.0, 0.0), 10.0, next=4))
    track = fitted(replace(drawn, nodes=tuple(nodes)), asphalt(main.quads(), lane.quads()))
    assert_on(track, main)
    assert_on(track, lane, route=1, skip=0.3)


def test_fitting_again_changes_next_to_nothing():
    true = winding(6)
    once = fitted(true.drawn(), asphalt(true.quads()))
    twice = fitted(once, asphalt(true.quads()))
    assert_on(twice, true)
    assert len(twice.nodes) <= len(once.nodes) + 2


def test_a_gap_in_the_road_is_named():
    true = road(100 * np.cos(TURN), 100 * np.sin(TURN))
    drawn = circuit(true.centres[50::150].tolist())
    with pytest.raises(TrackwrightError, match="No road leads from node 8 to node 1"):
        fitted(drawn, asphalt(true.part(0.02, 0.98).quads()))


def test_a_road_that_is_lost_in_a_car_park_is_refused():
    true = winding(0, hills=0, bank=0)
    slab = ground(60, 4, lambda x, y: 0 * x)
    slabs = [slab + centre for centre in true.part(0.3, 0.7).centres[::30]]
    with pytest.raises(TrackwrightError, match="edges cannot be followed from x = "):
        fitted(true.drawn(), asphalt(true.quads(), *slabs))
