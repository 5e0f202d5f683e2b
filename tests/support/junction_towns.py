"""Junctions that several tests compile."""

import cmath
import math
import random
from dataclasses import replace

import pytest

from support.towns import road, town
from trackwright import Link


def with_portals(roads, *ids):
    return replace(roads, waypoints=tuple(replace(x, portal=x.id in ids) for x in roads.waypoints))


def on_a_hill(roads):
    waypoints = (
        replace(each, position=(x, y, 0.06 * x + 2.0 * math.sin(y / 40.0)))
        for each in roads.waypoints
        for x, y, _ in [each.position]
    )
    return replace(roads, waypoints=tuple(waypoints))


def motorway(gained=0):
    """A ramp joins at 2, and another leaves at 4."""
    points = [(0, 0), (400, 0), (700, 0), (1000, 0), (1400, 0), (100, -45), (1300, -50)]
    fast = {"one_way": True, "type": "highway", "speed_limit": 28.0}
    links = [
        Link(1, 2, 2, **fast),
        Link(2, 3, 2 + gained, **fast),
        *road([3, 4, 5], lanes=2, **fast),
    ]
    roads = town(points, [*links, Link(6, 2, **fast), Link(4, 7, **fast)])
    return with_portals(roads, 1, 5, 6, 7)


def tangle(seed):
    """A ring of close waypoints, or a row of them, with roads of any kind fanning out."""
    rng = random.Random(seed)
    count, radius = rng.randint(2, 5), rng.uniform(4.0, 16.0)
    bearings = [(i + rng.uniform(-0.25, 0.25)) * math.tau / count for i in range(count)]
    places = [cmath.rect(radius * rng.uniform(0.8, 1.2), each) for each in bearings]
    pairs = [(i + 1, (i + 1) % count + 1) for i in range(count - (count < 3 or rng.random() < 0.5))]
    for i, bearing in enumerate(bearings):
        for spread in rng.choice([(0.0,), (0.0,), (-0.2, 0.2)]):
            places.append(places[i] + cmath.rect(150.0, bearing + spread * math.tau / count))
            pairs.append(rng.sample([i + 1, len(places)], 2))
    links = [
        Link(
            *pair,
            rng.choice([1, 1, 2]),
            median=rng.choice([0.0, 0.0, 2.0]),
            one_way=rng.random() < 0.25,
        )
        for pair in pairs
    ]
    controls = {i + 1: rng.choice(["none"] * 5 + ["light", "stop"]) for i in range(count)}
    roads = town([(x.real, x.imag) for x in places], links, rng.choice(["left", "right"]), controls)
    roads = with_portals(roads, *range(count + 1, len(places) + 1))
    return on_a_hill(roads) if rng.random() < 0.4 else roads


def seeds(quick, every):
    marks = pytest.mark.exhaustive
    return [*range(quick), *(pytest.param(seed, marks=marks) for seed in range(quick, every))]
