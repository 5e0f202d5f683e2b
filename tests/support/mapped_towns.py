"""Towns of our own as map data, and where the imported roads lie."""

import math
from itertools import pairwise

import numpy as np

from support.mapped import at_home, degrees
from trackwright import compile_roads

STREET = {"highway": "residential"}
MAIN = {"highway": "primary"}
ONE_WAY = {"oneway": "yes"}
EAST = [(-200, 0), (-12, 0), (0, 0), (12, 0), (200, 0)]
NORTH = [(0, -200), (0, -12), (0, 0), (0, 12), (0, 200)]


def bounds(reach):
    (west, south), (east, north) = degrees([(-reach, -reach), (reach, reach)])
    return f'<bounds minlat="{south}" minlon="{west}" maxlat="{north}" maxlon="{east}"/>'


def block(reach=300):
    """Four streets round the middle, which meet the ends of others at (0, reach) and so on."""
    corners = [complex(reach, reach) * 1j**i for i in range(5)]
    sides = ([a, (a + b) / 2, b] for a, b in pairwise(corners))
    return [([(round(x.real), round(x.imag)) for x in side], STREET) for side in sides]


def roundabout(radius=20, turn=1):
    angles = [turn * math.tau * i / 16 for i in range(17)]
    ring = [(radius * math.cos(x), radius * math.sin(x)) for x in angles]
    arms = [([(x, y), (x * 200 / radius, y * 200 / radius)], MAIN) for x, y in ring[:16:4]]
    return [(ring, {"highway": "residential", "junction": "roundabout"}), *arms]


def random_town(seed, size=4):
    """Ragged blocks with all that makes a real map awkward, as the ways and the nodes' tags."""
    rng = np.random.default_rng(seed)
    lines = np.cumsum(
        rng.choice([7, 14, 40, 90, 140], (2, size + 2), p=[0.1, 0.1, 0.2, 0.4, 0.2]), 1
    )
    grid = np.stack(np.meshgrid(*lines), -1) + rng.normal(0, 1.5, (size + 2, size + 2, 2))
    kinds = ["primary", "secondary", "residential", "residential", "service", "living_street"]
    ways, marked = [], {}
    for row in (*grid[1:-1], *grid.transpose(1, 0, 2)[1:-1]):
        said = {"highway": rng.choice(kinds), "oneway": rng.choice(["no", "no", "yes", "-1"])}
        for a, b in pairwise(row):
            if rng.random() < 0.9:
                bend = (a + b) / 2 + rng.normal(0, 0.04 * math.dist(a, b), 2)
                ways.append(([a, bend, b], said | {"lanes": rng.choice([1, 2, 2, 2, 3, 4])}))
                if rng.random() < 0.2:
                    word = rng.choice(["traffic_signals", "stop", "give_way"])
                    marked[tuple(np.round(bend, 3))] = {"highway": word}
    corners = grid.reshape(-1, 2)
    for span in ({"bridge": "yes"}, {"tunnel": "yes"}, {"bridge": "yes", "layer": 2}, {}):
        a, b = corners[rng.choice(len(corners), 2, replace=False)]
        points = np.linspace(a, b, 4) + [[0], [1], [1], [0]] * rng.normal(0, 12, (4, 2))
        if rng.random() < 0.6:
            ways += [(points[i : i + 2], STREET | (span if i == 1 else {})) for i in range(3)]
    return ways, marked


def waypoint_at(level, place):
    misses = np.hypot(*(at_home(level, level.roads.waypoints) - place).T)
    assert misses.min() < 0.1, f"no waypoint is at {place}"
    return level.roads.waypoints[misses.argmin()]


def places_of(level, wanted):
    """Of the waypoints that are `wanted`, to the metre."""
    found = [each for each in level.roads.waypoints if wanted(each)]
    return {tuple(x) for x in at_home(level, found).round().tolist()} if found else set()


def links_of(level, way):
    return [each for each in level.roads.links if each.properties["osm_way"] == str(way)]


def line_of(level, way):
    """(links, 2, 3): the ends of each link of a way, in the metres that the file was made from."""
    waypoints = level.roads.waypoints
    rows = np.column_stack([at_home(level, waypoints), [each.position[2] for each in waypoints]])
    at = dict(zip((each.id for each in waypoints), rows, strict=True))
    return np.array([(at[each.source], at[each.target]) for each in links_of(level, way)])


def height_of(level, way, place):
    starts, ends = line_of(level, way).transpose(1, 0, 2)
    spans = (ends - starts)[:, :2]
    shares = np.clip(((place - starts[:, :2]) * spans).sum(1) / (spans**2).sum(1), 0, 1)
    feet = starts + (ends - starts) * shares[:, None]
    return feet[np.hypot(*(feet[:, :2] - place).T).argmin(), 2]


def steepest(level):
    at = {each.id: each.position for each in level.roads.waypoints}
    ends = ((at[each.source], at[each.target]) for each in level.roads.links)
    return max(abs(a[2] - b[2]) / math.dist(a[:2], b[:2]) for a, b in ends)


def codes(level):
    return [each.code for each in compile_roads(level.roads).diagnostics]
