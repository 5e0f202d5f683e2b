"""Towns for tests. `TOWNS` holds the five that traffic must run in without a fault."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from trackwright.level import Link, Roads, Waypoint


def town(points, links, side="right", controls=None):
    """Waypoints numbered from 1. A link is a Link or a pair of ids, and `controls` go by id."""
    waypoints = tuple(
        Waypoint(id_, (*map(float, point), 0.0)[:3], (controls or {}).get(id_, "none"))
        for id_, point in enumerate(points, 1)
    )
    return Roads(side, waypoints, tuple(x if isinstance(x, Link) else Link(*x) for x in links))


def road(ids, **settings):
    return [Link(a, b, **settings) for a, b in pairwise(ids)]


def polar(radius, degrees):
    return radius * math.cos(math.radians(degrees)), radius * math.sin(math.radians(degrees))


def star(bearings=(0, 90, 180, 270), control="none", side="right", length=80.0, **settings):
    """Waypoint 1 in the middle, and a dead end on each bearing."""
    links = [Link(1, i + 2, **settings) for i in range(len(bearings))]
    return town([(0, 0), *(polar(length, each) for each in bearings)], links, side, {1: control})


def grid(size=4, block=100.0, control="none", side="right", **settings):
    """Every waypoint but the four corners is a junction with that control."""
    ids = [[row * size + column + 1 for column in range(size)] for row in range(size)]
    points = [(column * block, row * block) for row in range(size) for column in range(size)]
    links = [link for line in (*ids, *zip(*ids, strict=True)) for link in road(line, **settings)]
    corners = {1, size, size * size - size + 1, size * size}
    controls = {id_: control for line in ids for id_ in line if id_ not in corners}
    return town(points, links, side, controls)


def signalised_grid(side="right"):
    """With a two-lane avenue each way across it."""
    roads = grid(4, 120.0, "light", side)
    avenues = ({5, 6, 7, 8}, {3, 7, 11, 15})
    links = [
        replace(link, lanes=2) if any({link.source, link.target} <= x for x in avenues) else link
        for link in roads.links
    ]
    return replace(roads, links=tuple(links))


def all_stop_grid(side="right"):
    return grid(4, 90.0, "stop", side)


def irregular_town(side="right"):
    """Junctions of three to six arms, one-way streets, dead ends, a curve and a bridge."""
    points = [(0, 0), *(polar(r, a) for r, a in [(120, 5), (110, 50), (130, 115)])]
    points += [polar(r, a) for r, a in [(100, 170), (125, 235), (115, 300)]]
    points += [(200, -30), (-90, 190), (-170, -140), (150, -120)]  # 8 to 11
    points += [(-150, -30, 2), (-110, -55, 6), (0, -60, 6), (5, -150, 6), (90, -190)]  # To 16
    curve = [
        (
            points[2][0] + (points[3][0] - points[2][0]) * i / 40,
            points[2][1] + (points[3][1] - points[2][1]) * i / 40 + 35 * math.sin(math.pi * i / 40),
        )
        for i in range(1, 40)
    ]
    links = [(1, 2), (1, 4), (1, 5), (2, 3), (4, 5), (6, 7), (2, 8), (4, 9), (7, 11)]
    links += [*road([3, 1, 6], one_way=True), *road([1, 7, 2], one_way=True), (5, 6)]
    links += [Link(6, 10, type="dirt", speed_limit=8.3, lane_width=3.0)]
    links += road([5, 12, 13, 14, 15, 16, 11]) + road([3, *range(17, 56), 4])
    return town(points + curve, links, side)


def roundabout(side="right", radius=22.0):
    """A one-way ring of short links, with four roads out to a ring road."""
    points = [polar(radius, 15 * i) for i in range(24)] + [polar(130, 90 * i) for i in range(4)]
    ring = [*range(1, 25), 1][:: 1 if side == "right" else -1]
    links = road(ring, one_way=True, lane_width=4.5, speed_limit=8.3)
    links += [(1 + 6 * i, 25 + i) for i in range(4)] + road([25, 26, 27, 28, 25])
    return town(points, links, side)


def highway(side="right"):
    """A three-lane oval with a median, streets across it, and a bridge over it."""
    points = [
        (420 * math.cos(a), 260 * math.sin(a)) for a in (math.tau * i / 48 for i in range(48))
    ]
    points += [(0, 0), (-520, 0), (0, 120, 2), (30, 220, 7), (30, 300, 7), (30, 400)]  # 49 to 54
    links = road([*range(1, 49), 1], lanes=3, median=4.0, speed_limit=27.8, type="highway")
    links += road([49, 25, 50]) + road([37, 49, 51, 52, 53, 54])
    # A slip road joins the highway at a shallow angle.
    points += [(250, 0), (300, 110), (215, 188)]  # 55 to 57
    links += road([1, 55, 49]) + road([55, 56, 57, 11], one_way=True)
    return town(points, links, side, {25: "light"})


TOWNS = {
    each.__name__: each
    for each in (signalised_grid, all_stop_grid, irregular_town, roundabout, highway)
}


def flyover(span="bridge", height=6.5, below=0.0, **settings):
    """Waypoints 1 to 4 run along X, over a wide road that crosses at `below`."""
    points = [(-150, 0, 0), (-45, 0, height), (45, 0, height), (150, 0, 0)]
    links = [Link(1, 2), Link(2, 3, span=span), Link(3, 4), Link(5, 6, lanes=2, pavement=2.0)]
    links[:3] = [replace(each, **settings) for each in links[:3]]
    return town([*points, (below - 20, -60), (below + 20, 60)], links)


def mirrored(roads):
    """Reflected in the X axis, and driven on the other side."""
    waypoints = tuple(
        replace(each, position=(each.position[0], -each.position[1], each.position[2]))
        for each in roads.waypoints
    )
    return replace(roads, side="left" if roads.side == "right" else "right", waypoints=waypoints)


def starting_at(roads, ids):
    """Cars may start only on the roads that leave those waypoints."""
    waypoints = tuple(replace(each, spawn=each.id in ids) for each in roads.waypoints)
    return replace(roads, waypoints=waypoints)


def paved(network):
    """The (n, 3, 3) triangles that cars may drive on."""
    return np.array(
        [
            surface.vertices[[face[0], face[i], face[i + 1]]]
            for surface in network.surfaces
            if surface.kind in ("road", "junction")
            for face in np.split(surface.corners, np.cumsum(surface.sides)[:-1])
            for i in range(1, len(face) - 1)
        ]
    )


def hilly(roads, height=6.0):
    """With gradients of up to about a fiftieth of `height`."""

    def raised(x, y, z):
        return x, y, z + height * (math.sin(x / 70.0) + math.cos(y / 55.0))

    waypoints = tuple(replace(each, position=raised(*each.position)) for each in roads.waypoints)
    return replace(roads, waypoints=waypoints)
