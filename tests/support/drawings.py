"""Smooth circuits of a few nodes, as an artist might draw them."""

import math
from dataclasses import replace

import numpy as np

from support.tracks import circuit, sprint, with_branch
from trackwright import VEHICLES

SLOT_CAR_SIZE = 0.05


def drawing(seed, preset="touring", *, hills=0.0, banks=0.0, corners=0.0, branch=False):
    """`hills` is in road widths, `banks` in degrees, and `corners` is a share of the nodes."""
    dice = np.random.default_rng(seed)
    size = SLOT_CAR_SIZE if preset == "model" else 1.0
    count = int(dice.integers(6, 14))
    angles = (np.arange(count) + dice.uniform(-0.35, 0.35, count)) * math.tau / count
    radii = dice.uniform(35.0, 150.0, count)
    heights = 10.0 * hills * dice.uniform(0.0, 1.0, count)
    turning = dice.choice([-1.0, 1.0])
    points = size * np.stack([radii * np.cos(angles), turning * radii * np.sin(angles), heights], 1)
    track = circuit(points)
    if branch:
        fork = int(dice.integers(1, count - 3))
        middle = (points[fork] + points[fork + 2]) / 2.0
        middle[:2] = points[fork + 1, :2] * (1.0 + dice.uniform(25.0, 70.0) / radii[fork + 1])
        track = with_branch(track, fork + 1, [middle], fork + 3, mode="chance")
    nodes = [
        replace(
            node,
            width=size * dice.uniform(9.0, 14.0),
            bank=banks * dice.uniform(-1.0, 1.0),
            corner=bool(dice.uniform() < corners),
        )
        for node in track.nodes
    ]
    return replace(
        track, nodes=tuple(nodes), shape="smooth", vehicle=VEHICLES[preset], run_off=3.0 * size
    )


def plane(grade, bank, **settings):
    """A straight along +X, and the unit vector that stands on it."""
    up = np.array([-grade, math.tan(math.radians(bank)), 1.0])
    points = [(x, 0, grade * x) for x in (0, 200, 400)]
    return sprint(points, bank=bank, **settings), up / np.linalg.norm(up)
