"""Tracks that can be cheated, and checks of a cheat that owe nothing to the search."""

from dataclasses import replace

import numpy as np

from support.chores import finished
from support.drawings import SLOT_CAR_SIZE
from support.tracks import circuit, with_node
from trackwright import VEHICLES, Run, compile_track, score
from trackwright.cheats.search import search

APEX = 5
"""The node at the far end of `thumb`'s hairpin."""

_THUMB = (
    *((0, 0), (90, 0), (150, 60), (160, 170), (190, 200), (220, 170), (230, 60), (290, 0)),
    *((380, 0), (430, -70), (380, -140), (150, -140), (-80, -140), (-130, -70), (-80, 0)),
)


def thumb(preset="touring", *, hills=0.0, shape="smooth", **settings):
    """An oval with a long hairpin that sticks out of its first straight."""
    size = SLOT_CAR_SIZE if preset == "model" else 1.0
    points = [(x * size, y * size, size * hills * np.sin(x / 90 + y / 120)) for x, y in _THUMB]
    track = circuit(points, width=10.0 * size)
    settings = {"run_off": 3.0 * size, **settings}
    return replace(track, shape=shape, vehicle=VEHICLES[preset], **settings)


def with_checkpoints(track, *ids):
    for each in ids:
        track = with_node(track, each, checkpoint=True)
    return replace(track, cut_rule="checkpoints")


def open_thumb(preset="touring", **settings):
    """With a checkpoint everywhere but on the hairpin."""
    return with_checkpoints(thumb(preset, **settings), *range(9, 16))


def searched(track):
    return finished(search(track))


def mended(track, cuts):
    for each in cuts:
        track = each.fix.apply(track)
    return track


def assert_accepted(track, exploit):
    """A tracker counts one lap, in the time that is claimed, and no cut."""
    result = score(compile_track(track), Run(np.array(exploit.times), np.array(exploit.path)))
    assert "cut" not in [each.kind for each in result.events]
    assert result.laps == 1
    assert result.lap_times[0] <= exploit.times[-1] < 1.02 * exploit.lap_time
