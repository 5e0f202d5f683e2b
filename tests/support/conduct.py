"""Seeded drives round any track: honest but sloppy ones, and cheats."""

import math
from dataclasses import replace

import numpy as np

from support.drawings import drawing
from support.driving import timed
from trackwright import compile_track

TRACKS = ("sparse", "smooth", "forked", "slot car")


def sound_track(kind, seed, cut_rule="distance"):
    """The geometry of the first drawing from this seed on that has no errors."""
    for each in range(1000 * seed, 1000 * seed + 1000):
        preset = "model" if kind == "slot car" else "touring"
        forked = kind == "forked" or (kind != "smooth" and each % 3 == 0)
        track = drawing(each, preset, hills=0.5, corners=0.2, branch=forked)
        shape = "straight" if kind == "sparse" else "smooth"
        geometry = compile_track(replace(track, shape=shape, cut_rule=cut_rule))
        if all(found.severity != "error" for found in geometry.diagnostics):
            return geometry
    raise AssertionError(f"No sound {kind} track")


def middle(geometry, dice, laps):
    """Even points along the middle of the road, by any forks, to a little past the last lap."""
    topology, start = geometry.topology, geometry.topology.main[0]
    rows = [start]
    while rows.count(start) <= laps + 1:
        forks = topology.alternate[rows[-1]] >= 0 and dice.uniform() < 0.5
        rows.append((topology.alternate if forks else topology.next)[rows[-1]])
    points = geometry.centres[rows]
    metres = np.cumsum([0, *np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)])
    width = np.median(geometry.widths)
    end = metres[np.flatnonzero(np.equal(rows, start))[laps]] + 8 * width
    wanted = np.arange(0, end, width / 8)
    return np.stack([np.interp(wanted, metres, each) for each in points.T], axis=1)


def sloppy(geometry, seed, laps):
    """It clips apexes and runs wide, by up to a fifth of a road's width beyond the run-off."""
    dice = np.random.default_rng([seed, 1])
    points, width = middle(geometry, dice, laps), geometry.widths.min()
    count, window = len(points), int(dice.integers(10, 50))
    padded = np.pad(points[:, :2], ((window, window), (0, 0)), mode="edge")
    kernel = np.hanning(2 * window + 1) / window
    rounded = np.stack([np.convolve(each, kernel, "valid") for each in padded.T], axis=1)
    phases = np.arange(count)[:, None, None] / dice.uniform(8, 40, (2, 3))
    weave = 0.4 * width * np.sin(phases + dice.uniform(0, math.tau, (2, 3))).sum(axis=2)
    offsets = rounded - points[:, :2] + weave
    most = 0.7 * width + geometry.track.run_off
    offsets *= most / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), most)
    points[:, :2] += offsets * np.minimum(np.arange(count) / 30, 1)[:, None]
    return timed(points)


def cheat(geometry, seed):
    """One lap, with up to four stretches of any length replaced by straight lines."""
    dice = np.random.default_rng([seed, 2])
    points = middle(geometry, dice, 1)
    ends = np.sort(dice.integers(5, len(points) - 70, 2 * int(dice.integers(1, 5))))
    for first, last in ends.reshape(-1, 2):
        points[first : last + 1] = np.linspace(points[first], points[last], last - first + 1)
    return timed(points)
