"""Straight-linked circuits as a hand leaves them: sparse, resampled, or dense and shaky."""

import itertools
from dataclasses import replace

import numpy as np

from support.drawings import SLOT_CAR_SIZE, drawing
from trackwright import compile_track
from trackwright.track.reshape import resample

KINDS = ("sparse", "resampled", "dense", "shaky", "smooth", "cornered")


def sketch(seed, kind, preset="touring", **settings):
    """The first drawing from that seed on that has no problems."""
    for attempt in itertools.count():
        track = _drawn(1000 * seed + attempt, kind, preset, **settings)
        if not compile_track(track).diagnostics:
            return track
    return None


def _drawn(seed, kind, preset, **settings):
    track = drawing(seed, preset, corners=0.25 * (kind == "cornered"), **settings)
    if kind in ("smooth", "cornered"):
        return track
    dice, size = np.random.default_rng([seed, 15]), SLOT_CAR_SIZE if preset == "model" else 1.0
    if kind in ("sparse", "resampled"):
        track = replace(track, shape="straight")
    if kind != "sparse":
        spacing = size * dice.uniform(*((10.0, 25.0) if kind == "resampled" else (2.5, 8.0)))
        track = resample(track, range(100), spacing, itertools.count(100))
    shake = 0.15 * size * (kind == "shaky")
    nodes = [
        replace(
            x, position=tuple((x.position + dice.uniform(-shake, shake, 3) * (1, 1, 0)).tolist())
        )
        for x in track.nodes
    ]
    return replace(track, nodes=tuple(nodes), shape="straight")
