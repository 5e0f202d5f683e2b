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


def scribble(seed):
    """Whatever a hand might leave: 4 to 20 nodes, close or far, with hairpins and crossings."""
    dice = np.random.default_rng([seed, 13])
    preset = str(dice.choice(sorted(VEHICLES)))
    count, closed = int(dice.integers(4, 21)), dice.uniform() < 0.85
    angles = np.sort(dice.uniform(0.0, math.tau, count)) * dice.choice([-1.0, 1.0])
    places = dice.uniform(40.0, 170.0, count) * np.exp(1j * angles)
    if dice.uniform() < 0.25:  # Two nodes out of order make the road cross itself.
        pair = dice.choice(count, 2, replace=False)
        places[pair] = places[pair[::-1]]
    places = _apart(places.tolist(), closed)
    count = len(places)
    points = [(each.real, each.imag) for each in places]
    track = circuit(points) if closed else sprint(points)
    kind = dice.choice(["none", "branch", "pit lane"])
    if kind == "branch":
        fork = int(dice.integers(0, count - 2))
        merge = int(dice.integers(fork + 1, min(fork + 4, count)))
        turns = np.exp(1j * dice.uniform(0.0, math.tau, 2)) * dice.uniform(25.0, 70.0, 2)
        way = _apart([places[fork], *(places[[fork, merge]] + turns), places[merge]], False)[1:-1]
        points = [(each.real, each.imag) for each in way]
        track = with_branch(track, fork + 1, points, merge + 1, mode="chance", probability=0.5)
    elif kind == "pit lane" and closed:
        ahead = (places[1] - places[-1]) / abs(places[1] - places[-1])
        beside = places[0] + ahead * 1j * dice.choice([-1.0, 1.0]) * dice.uniform(14.0, 22.0)
        points = [(beside.real, beside.imag)]
        track = with_branch(track, count, points, 2, mode="chance", probability=0.5, name="Pit")
    size = SLOT_CAR_SIZE if preset == "model" else 1.0
    hills, banks = dice.choice([0.0, 0.1, 0.25]), dice.choice([0.0, 25.0, 60.0])
    corners, width = dice.choice([0.0, 0.2]), dice.uniform(8.0, 14.0)
    waves = dice.normal(size=(2, 2)) / 60.0
    nodes = [
        replace(
            node,
            position=(
                size * x,
                size * y,
                size * 30.0 * hills * float(np.sin(waves @ (x, y)).sum()),
            ),
            width=size * width * dice.uniform(0.85, 1.15),
            bank=banks * dice.uniform(-1.0, 1.0),
            corner=bool(dice.uniform() < corners),
        )
        for node in track.nodes
        for x, y, _ in [node.position]
    ]
    return replace(
        track,
        nodes=tuple(nodes),
        shape="smooth",
        keep_optimal=bool(dice.uniform() < 0.7),
        vehicle=VEHICLES[preset],
        run_off=3.0 * size,
    )


def _apart(places, closed):
    """Each at least half a road's width from the one before."""
    for i in range(1, len(places) + closed):
        step = places[i % len(places)] - places[i - 1]
        if abs(step) < 5.0:
            places[i % len(places)] += 5.0 * step / abs(step)
    return np.array(places)
