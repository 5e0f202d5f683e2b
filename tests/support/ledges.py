"""Forks on hills, and a measure of the ledges in them that shares no code with seating."""

import math
from dataclasses import replace

import numpy as np

from support.tracks import circuit, with_branch
from trackwright import VEHICLES
from trackwright.track.height import road_height
from trackwright.track.quads import quads_of


def hillside(seed, shape, *, dense=False, bank=0.0, size=1.0):
    """A ring on rolling ground, with a branch outside or inside it. Every node is on the ground."""
    dice = np.random.default_rng([seed, 14])
    waves, phases = dice.normal(size=(2, 2)) / 120.0, dice.uniform(0.0, math.tau, 2)

    def place(angle, radius):
        x, y = radius * math.cos(angle), radius * math.sin(angle)
        return size * x, size * y, size * 5.0 * float(np.sin(waves @ (x, y) + phases).sum())

    count, own = (144, 60) if dense else (12, int(dice.integers(4, 7)))
    track = circuit([place(math.tau * i / count, 150.0) for i in range(count)])
    bulge = dice.choice([-1.0, 1.0]) * dice.uniform(25.0, 60.0)
    shares = np.arange(1, own) / own
    swings = np.sin(math.pi * shares) ** (2 if dense else 1)
    points = [
        place(math.tau * (1.0 + 5.0 * share) / 12.0, 150.0 + bulge * swing)
        for share, swing in zip(shares, swings, strict=True)
    ]
    track = with_branch(track, count // 12 + 1, points, count // 2 + 1, mode="chance")
    tilt = bank * dice.uniform(-1.0, 1.0)
    nodes = [replace(x, width=10.0 * size, bank=tilt * (x.id <= count)) for x in track.nodes]
    return replace(track, shape=shape, nodes=tuple(nodes))


def worst_ledge(geometry, below=math.inf):
    """The greatest difference in height between two routes at one place, and that place."""
    quads, sectors = quads_of(geometry), geometry.sectors
    worst = 0.0, None
    for row in np.flatnonzero(sectors.routes > 0):
        a, b, c, d = sectors.corners[row]
        count = math.ceil(10.0 * sectors.lengths[row] / geometry.widths[0]) + 1
        u, right = np.meshgrid(np.linspace(1e-3, 0.999, count), np.linspace(1e-3, 0.999, 11))
        u, right = u.reshape(-1, 1), right.reshape(-1, 1)
        points = (a + u * (d - a)) * (1.0 - right) + (b + u * (c - b)) * right
        heights = road_height(sectors.height_terms[row], u[:, 0], 2.0 * right[:, 0] - 1.0)
        for (x, y, _), z in zip(points.tolist(), heights.tolist(), strict=True):
            for other in (quads.each[each] for each in quads.road.near(x, y)):
                if other.route < sectors.routes[row] and other.holds(x, y):
                    gap = abs(z - other.height(other.along(x, y), x, y))
                    if worst[0] < gap < below:
                        worst = gap, (x, y)
    return worst


def crossing(seed, shape, gap, *, dense=False, size=1.0):
    """A figure of eight on a slope, whose roads cross about `gap` road widths apart."""
    dice = np.random.default_rng([seed, 15])
    count = 160 if dense else int(dice.integers(10, 20))
    angles = (np.arange(count) + dice.uniform(0.0, 1.0)) * math.tau / count + dice.choice(
        [0.0, 1.0]
    )
    x, y = 180.0 * np.sin(angles), dice.uniform(40.0, 110.0) * np.sin(2.0 * angles)
    z = dice.uniform(-0.08, 0.08, 2) @ (x, y) + 5.0 * gap * np.cos(angles) * dice.choice([-1, 1])
    track = circuit(size * np.column_stack([x, y, z]), width=10.0 * size)
    return replace(track, shape=shape, vehicle=VEHICLES["touring" if size == 1.0 else "model"])
