"""A smooth track's racing line lives on its gates, and survives what is done to the track."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from support.drawings import drawing
from support.scribbles import gaps
from support.tracks import with_node
from trackwright import Level, compile_track, load, optimise_line, save, speed_profile
from trackwright.track import edits
from trackwright.track.reshape import resample
from trackwright.track.stored_line import centred, frozen

pytestmark = pytest.mark.parametrize("seed", range(4))


def optimised(seed, **settings):
    return optimise_line(drawing(seed, **settings)).track


def lap_line(track):
    geometry = compile_track(track)
    return geometry.line[geometry.topology.main + geometry.topology.main[:1]]


def lap_time(track):
    return speed_profile(compile_track(track)).lap_time


def test_the_line_crosses_the_road_between_two_nodes(seed):
    track = optimised(seed)
    at_nodes = replace(track, nodes=tuple(replace(x, line_between="") for x in track.nodes))
    assert lap_time(track) < lap_time(at_nodes)
    assert lap_time(track) < 0.97 * lap_time(centred(track))
    assert gaps(lap_line(track), lap_line(at_nodes)).max() > 1.0


@pytest.mark.parametrize("extension", ["json", "tmx", "tmj"])
def test_it_survives_a_file(seed, extension, tmp_path):
    track = optimised(seed, hills=1.0, banks=20.0, branch=True)
    save(Level((track,)), path := tmp_path / f"level.{extension}")
    before, after = (compile_track(each) for each in (track, load(path).track()))
    assert after.line == pytest.approx(before.line, abs=0.01)


EDITS = {
    "insert": lambda track: edits.insert(track, {(1, 2): 98, (4, 5): 99}),
    "insert and dissolve": lambda track: edits.dissolve(edits.insert(track, {(3, 4): 99}), [99]),
    "resample": lambda track: resample(track, range(20), 15.0, itertools.count(100)),
    "reverse": edits.reverse,
    "renumber": lambda track: edits.renumber(replace(track, start=3)),
    "nudge": lambda track: with_node(track, 2, position=np.add(track.nodes[1].position, 0.3)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_it_survives_an_edit(seed, edit):
    track = optimised(seed)
    edited = EDITS[edit](track)
    assert gaps(lap_line(edited), lap_line(track)).max() < 1.0
    assert lap_time(edited) == pytest.approx(lap_time(track), rel=0.02)


def test_a_line_that_is_kept_optimal_follows_a_moved_corner(seed):
    track = replace(optimised(seed), keep_optimal=True)
    track = with_node(track, 2, position=tuple(1.5 * np.array(track.nodes[1].position)))
    fresh = optimise_line(centred(track)).track
    assert lap_line(track) == pytest.approx(lap_line(fresh), abs=0.01)
    assert lap_line(frozen(track)) == pytest.approx(lap_line(track), abs=0.01)
    assert not frozen(track).keep_optimal


def test_a_line_that_is_kept_optimal_passes_through_a_pin(seed):
    track = with_node(replace(drawing(seed), keep_optimal=True), 3, pinned=True, racing_line=0.25)
    across = compile_track(track).across
    assert across[2] == 0.25
    assert np.ptp(across) > 1.0
