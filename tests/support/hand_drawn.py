"""Circuits with 10 m roads, from a few clicks, and how their races are sorted by competence."""

import itertools
import math
from dataclasses import replace

import numpy as np

from support.tracks import circuit
from trackwright import VEHICLES, optimise_line
from trackwright.scale import scale_of
from trackwright.track.reshape import resample

KINDS = ("sparse", "resampled", "smooth")
LINES = ("centre", "curvature", "time")
EVEN = np.linspace(0.6, 1.0, 8)


def hand_drawn(seed, kind, line="centre", preset="touring"):
    """A lap of about 400 m to 1,100 m. A model's is as much smaller as the car is."""
    dice, size = np.random.default_rng([seed, 15]), scale_of(VEHICLES[preset].length).metres
    count, radius = int(dice.integers(7, 15)), dice.uniform(70.0, 170.0)
    angles = (np.arange(count) + dice.uniform(-0.3, 0.3, count)) * math.tau / count
    angles *= dice.choice([-1, 1])
    radii = size * radius * dice.uniform(0.55, 1.15, count)
    track = circuit(np.stack([radii * np.cos(angles), radii * np.sin(angles)], 1), width=10 * size)
    track = replace(track, vehicle=VEHICLES[preset], run_off=track.run_off * size)
    if kind == "resampled":
        track = resample(track, range(count + 1), 10.0 * size, itertools.count(count + 1))
    if kind == "smooth":
        track = replace(track, shape="smooth")
    return track if line == "centre" else optimise_line(track, objective=line).track


def shuffled(seed):
    """Settings for eight cars and three laps: drawn competences, or evenly spread ones."""
    spread = np.random.default_rng(seed).permutation(EVEN).tolist()
    return {"seed": seed, "competences": spread if seed % 2 else None}


def rank_correlation(results):
    """1 where the cars finish in order of competence."""
    ranks = np.argsort(np.argsort([-each.competence for each in results.cars]))
    return np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]
