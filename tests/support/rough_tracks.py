"""Circuits as people really have them: models, tracks of top-down games, and plain wrecks."""

import math
from dataclasses import replace

import numpy as np

from support.tracks import circuit, sprint, with_branch
from trackwright import Branch, Marker
from trackwright.track.shapes import polyline_length, spread, track_through


def winding(seed, bends=14, length=4000.0):
    """(n, 2) points of a full-size lap: straights, joined by bends of 8 to 60 m in radius."""
    dice = np.random.default_rng([seed, 17])
    angles = (np.arange(bends) + dice.uniform(-0.4, 0.4, bends)) * math.tau / bends
    corners = dice.uniform(0.3, 1.0, bends) * np.exp(1j * angles)
    corners *= length / np.abs(corners - np.roll(corners, 1)).sum()
    points = []
    for before, at, after in zip(np.roll(corners, 1), corners, np.roll(corners, -1), strict=True):
        turn = np.angle((after - at) / (at - before))
        slope, way = math.tan(abs(turn) / 2.0), (at - before) / abs(at - before)
        room = 0.45 * min(abs(at - before), abs(after - at))
        radius = min(8.0 * 7.5 ** dice.uniform() ** 2, room / slope)
        inward = 1j * way * math.copysign(radius, turn)
        middle = at - way * radius * slope + inward
        points += list(middle - inward * np.exp(1j * np.linspace(0.0, turn, 16)))
    first = (points[-1] + points[0]) / 2.0
    return np.array([(each.real, each.imag) for each in (first, *points)])


def model_circuit(points, seed):
    """At 1:10 to 1:14 and 2.2 m wide, dense and a little noisy, with the default car."""
    dice = np.random.default_rng([seed, 1])
    points = points[:, :2] / dice.uniform(10.0, 14.0)
    step = dice.uniform(0.1, 0.45)
    points = spread(points, round(polyline_length(points, closed=True) / step), closed=True)
    points = (points + dice.normal(0.0, step * dice.uniform(0.0, 0.08), points.shape)).round(4)
    return track_through("Model", np.pad(points, ((0, 0), (0, 1))), 2.2, closed=True)


def game_track(points, seed):
    """Sparse, wide and on a grid of pixels, with repeats, back-steps and spikes."""
    dice = np.random.default_rng([seed, 2])
    width, pixel = dice.uniform(10.0, 20.0), dice.choice([0.125, 0.25, 1.0])
    points = (
        points[:, :2] * dice.uniform(50.0, 120.0) * width / polyline_length(points, closed=True)
    )
    fine = spread(points, 600, closed=True) @ (1, 1j)
    steps = np.roll(fine, -1) - fine
    effort = np.cumsum(0.02 + np.abs(np.angle(steps / np.roll(steps, 1))))
    rows = np.unique(np.searchsorted(effort, np.arange(0.0, effort[-1], dice.uniform(0.4, 1.2))))
    clicks = []
    for row in rows:
        at, way = fine[row] + dice.normal(0.0, 0.03 * width, 2) @ (1, 1j), steps[row]
        way *= width / abs(way)
        clicks.append(at)
        if (slip := dice.uniform()) < 0.04:
            clicks.append(at)
        elif slip < 0.07:
            clicks.append(at - way * dice.uniform(0.02, 0.15))
        elif slip < 0.08:
            clicks += [at + way * 1j * dice.uniform(-0.4, 0.4), at + 0.1 * way]
    places = (np.array([(x.real, x.imag, 0.0) for x in clicks]) / pixel).round() * pixel
    return track_through("Game", places, round(width), closed=True)


def needles(seed):
    """A sparse star whose tips turn by up to 180 degrees."""
    dice = np.random.default_rng([seed, 3])
    points = []
    for angle in np.arange(count := int(dice.integers(3, 6))) * math.tau / count:
        gap, tip = dice.choice([0.0, 0.02, 0.08, 0.2]), dice.uniform(150.0, 260.0)
        points += [r * np.exp(1j * (angle + a)) for r, a in ((90, -gap), (tip, 0.0), (90, gap))]
    return circuit([(round(x.real), round(x.imag)) for x in np.roll(points, 1)], width=12.0)


def hairpins(count, radius=4.0, step=2.0):
    """A sprint that winds to and fro, 10 m wide, with 28 nodes for each bend."""
    points = []
    for i in range(count):
        way, y = (-1) ** i, 2.0 * radius * i
        points += [(way * x, y) for x in np.arange(-8, 8) * step]
        turns = np.linspace(0.0, math.pi, 12, endpoint=False)
        points += [
            (way * (8 * step + radius * math.sin(a)), y + radius * (1 - math.cos(a))) for a in turns
        ]
    return sprint(points)


def wreck(seed, *, flat=False):
    """Any nodes anywhere, with any links, and things of the artist's on some."""
    dice = np.random.default_rng([seed, 4])
    count, grid = int(dice.integers(3, 25)), dice.choice([0.001, 1.0, 10.0])
    points = np.cumsum(dice.normal(0.0, dice.choice([1.0, 8.0, 40.0]), (count, 3)), axis=0)
    points = (points / grid).round() * grid * (1.0, 1.0, dice.choice([0.0, 0.0, 0.05]))
    track = (circuit if dice.uniform() < 0.7 else sprint)(points)
    for _ in range(dice.integers(0, 3)):
        fork, merge = (int(x) for x in dice.integers(1, count + 1, 2))
        way = points[fork - 1] + dice.normal(0.0, 15.0, (dice.integers(1, 4), 3)) * (1, 1, 0)
        track = with_branch(track, fork, list(way), merge if dice.uniform() < 0.8 else None)
    oddities = {
        "heading": lambda: dice.uniform(-180.0, 180.0),
        "width": lambda: dice.uniform(0.5, 30.0),
        "bank": lambda: dice.uniform(-20.0, 20.0),
        "name": lambda: f"Bend {dice.integers(1000)}",
        "checkpoint": lambda: True,
        "corner": lambda: True,
        "properties": lambda: {"crowd": int(dice.integers(1000))},
        "surface": lambda: "dirt",
    }
    if dice.uniform() < 0.3:
        oddities["next"] = lambda: int(dice.integers(1, count + 5))
        oddities["branch"] = lambda: Branch(int(dice.integers(1, count + 5)))
    nodes = [
        replace(node, **{name: x() for name, x in oddities.items() if dice.uniform() < 0.06})
        for node in track.nodes
    ]
    if flat:
        nodes = [replace(x, position=(*x.position[:2], 0.0), bank=0.0) for x in nodes]
    markers = [Marker(int(dice.integers(1, 4)), "item", x.position) for x in nodes[:2]]
    shape = "smooth" if dice.uniform() < 0.3 else "straight"
    return replace(track, nodes=tuple(nodes), shape=shape, markers=tuple(markers))
