"""Exported tracks in SuperTuxKart itself. No two of its races are alike, so these test ranges."""

from dataclasses import replace
from statistics import median
from xml.etree import ElementTree

import numpy as np
import pytest

from support.dressed import hill_circuit
from support.hand_drawn import hand_drawn
from support.kart_races import (
    exported,
    kart_race,
    oval,
    row_at,
    with_bypass,
    with_failure_path,
    with_jump,
    with_markers,
)
from support.levels import HOSTILE_NAMES
from support.pit_lanes import with_pit_lane
from support.shared import circuit_path
from support.street_races import grid_circuit
from support.tracks import ring, with_node
from trackwright import Level, compile_track, load, save
from trackwright.cli import main
from trackwright.formats.games.road_parts import track_part
from trackwright.formats.model import Model, Part
from trackwright.formats.origins import moved
from trackwright.materials import WOOD
from trackwright.mesh import polygons

pytestmark = pytest.mark.slow

BYPASS_NODE = 15


def assert_plausible(results, track, laps):
    """The karts make about 24 m/s. A lap that counts early breaks the upper bound on speed, and a
    check line that they keep missing the lower.
    """
    speeds = [laps * compile_track(track).length / each.time for each in results]
    assert 19.0 < median(speeds) < 29.0, results
    assert min(speeds) > 12.0, results
    assert max(speeds) < 31.0, results


def race_on(folder, level, laps=3):
    results = kart_race(exported(folder, level), laps=laps)
    assert_plausible(results, level.tracks[0] if isinstance(level, Level) else level, laps)
    return results


@pytest.fixture
def sample():
    """In Blender's scene too, with a nitro that only its shortcut has, and one for its pit lane."""
    from support import blender

    blender.bpy.ops.wm.read_homefile(use_empty=True)
    blender.ops.add_sample_level()
    level = blender.level()
    track = row_at(row_at(level.tracks[0], 28, "small-nitro"), 30, "big-nitro")
    return replace(level, tracks=(track,))


def test_four_karts_race_the_sample_from_its_file_and_drive_both_branches(tmp_path, sample):
    """The start line moves, since the game's karts never take a branch that passes it."""
    save(replace(sample, tracks=(replace(sample.tracks[0], start=6),)), tmp_path / "sample.json")
    (folder := tmp_path / "tracks" / "valley").parent.mkdir()
    assert not main(
        ["convert", str(tmp_path / "sample.json"), str(folder), "--format=supertuxkart"]
    )
    # A kart takes each on a quarter of its laps, so a few races leave nothing to chance.
    results = []
    for _ in range(6):
        results += (race := kart_race(folder))
        assert_plausible(race, sample.tracks[0], 3)
        if any(x.small_nitros for x in results) and any(x.big_nitros for x in results):
            break
    else:
        pytest.fail(f"A branch was never driven: {results}")
    assert any(each.boxes for each in results)


def test_four_karts_race_the_sample_from_blender_with_its_terrain(tmp_path, sample):
    from support import blender

    (folder := tmp_path / "tracks" / "valley").parent.mkdir()
    blender.ops.export_game(directory=str(folder), target="SUPERTUXKART")
    assert_plausible(kart_race(folder), sample.tracks[0], 3)


def test_four_karts_race_a_real_circuit(tmp_path):
    """It has a wide hairpin with a check line in it, which the karts must not cut."""
    race_on(tmp_path, load(circuit_path("Norisring")), laps=1)


@pytest.mark.parametrize("is_open", [False, True])
def test_the_karts_obey_a_lever(tmp_path, is_open):
    track = row_at(with_bypass(oval(), open=is_open), BYPASS_NODE, "big-nitro")
    # Alone and slow, since karts that run wide in a pack can stray into the other road's mouth.
    (result,) = kart_race(exported(tmp_path, track), karts=1, laps=4, difficulty=0)
    assert result.big_nitros >= 4 if is_open else result.big_nitros == 0


def lone_kart(folder, track, **settings):
    """With no rival, and so no weapon or slipstream."""
    (result,) = kart_race(exported(folder, track), "--kart=tux", karts=1, laps=1, **settings)
    return result


def test_a_zipper_speeds_a_kart_up_and_slow_ground_holds_it_back(tmp_path):
    plain = lone_kart(tmp_path, oval(), difficulty=0)
    pad = "boost", (150.0, 0.0, 0.0), 0.0, 10.0
    boosted = lone_kart(tmp_path, with_markers(oval(), pad), difficulty=0)
    # The easiest level's karts reach 15 m/s, and a little more with a good start.
    assert plain.top_speed < 20.0
    assert boosted.top_speed > 22.0
    for surface, share in (("dirt", 0.85), ("grass", 0.5)):
        slowed = lone_kart(tmp_path, oval(surface=surface), difficulty=0)
        assert plain.time / slowed.time == pytest.approx(share, abs=0.06)


def test_a_kart_passes_through_what_has_no_collision(tmp_path):
    across = [(130.0, 40.0, -1.0), (130.0, -40.0, -1.0), (130.0, -40.0, 9.0), (130.0, 40.0, 9.0)]
    mesh = polygons(WOOD, np.array([across]))
    hedge = Part(name="Hedge", role="scenery", mesh=mesh, solids=(None,))
    model = Model(parts=(track_part(compile_track(oval())), hedge))
    (result,) = kart_race(exported(tmp_path, oval(), model), karts=1, laps=1)
    assert 30.0 < result.time < 60.0
    assert result.rescues == 0


def with_starts(folder, x, height):
    """Every kart starts there, facing +X."""
    scene = ElementTree.parse(folder / "scene.xml")
    for start in scene.iterfind("start"):
        start.attrib.update(x=str(x), y=str(height), z="0", h="90")
    scene.write(folder / "scene.xml")
    return folder


def test_the_slowest_kart_clears_a_jump_from_where_a_rescue_puts_it(tmp_path):
    folder = with_starts(exported(tmp_path, with_jump(oval())), 84.0, 2.6)
    (result,) = kart_race(folder, karts=1, laps=2, difficulty=0)
    assert result.rescues == 0
    assert result.time > 100.0


def test_a_kart_that_falls_into_a_gap_is_rescued_and_finishes(tmp_path):
    folder = with_starts(exported(tmp_path, with_jump(oval())), 91.0, 3.0)
    (result,) = kart_race(folder, karts=1, laps=1)
    assert 1 <= result.rescues <= 3


def _spanned(span, height):
    track = with_node(with_node(oval(), 8, span=span), 9, span=span)
    for node in track.nodes[7:10]:
        track = with_node(track, node.id, position=(*node.position[:2], height))
    return track


def _streets():
    track, roads = grid_circuit()
    return Level((track,), roads)


LEVELS = {
    "far-off hills": lambda: moved(Level((hill_circuit(1),)), (500_000.0, 6_000_000.0, 2000.0)),
    "bank": lambda: replace(ring(12, 60.0, bank=30.0), shape="smooth"),
    "bridge": lambda: _spanned("bridge", 5.0),
    "tunnel": lambda: _spanned("tunnel", -5.0),
    "pit lane": lambda: with_pit_lane("smooth"),
    "failure path": lambda: replace(with_failure_path(oval()), name=" ".join(HOSTILE_NAMES)),
    "sparse": lambda: hand_drawn(1, "sparse"),
    "streets": _streets,
}


@pytest.mark.parametrize("name", LEVELS)
def test_four_karts_race_what_users_bring(tmp_path, name):
    race_on(tmp_path, LEVELS[name](), laps=2)
