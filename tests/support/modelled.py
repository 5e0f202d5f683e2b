"""Roads as artists model them, with the true edges to measure a track against."""

from dataclasses import dataclass

import numpy as np

from support.tracks import circuit, sprint
from trackwright import compile_track
from trackwright.modelled.sheet import Scenery


@dataclass
class Road:
    """Many rows along a road. `half` leads from its middle to its right edge."""

    centres: np.ndarray
    half: np.ndarray
    closed: bool

    def at(self, across, lift=0.0):
        return self.centres + across * self.half + (0.0, 0.0, lift)

    def scaled(self, factor):
        return Road(self.centres * factor, self.half * factor, self.closed)

    def part(self, first, last):
        rows = slice(int(first * len(self.half)), int(last * len(self.half)) + 1)
        return Road(self.centres[rows], self.half[rows], False)

    def quads(self, across=(-1, 1), every=4, lifts=None):
        """(quads, 4, 3), facing up."""
        rows = np.arange(0, len(self.half) - (not self.closed), every)
        rows = np.append(rows, 0 if self.closed else -1)
        lifts = lifts or [0.0] * len(across)
        grid = np.stack([self.at(*x)[rows] for x in zip(across, lifts, strict=True)], axis=1)
        corners = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
        return np.stack(corners, axis=2).reshape(-1, 4, 3)

    def rough(self, count=12, seed=0, stray=0.7, level=None):
        """Points as a quick hand places them: unevenly, off the middle and at the wrong height."""
        rng, last = np.random.default_rng(seed), len(self.half) - 1
        shares = np.linspace(0, 1, count, endpoint=not self.closed)
        shares[1:-1] += rng.uniform(-0.25, 0.25, count - 2) / count
        rows = (shares * last).astype(int)
        points = self.centres[rows] + self.half[rows] * rng.uniform(-stray, stray, (count, 1))
        points[:, 2] += rng.uniform(-0.4, 0.4, count) * np.hypot(*self.half[rows, :2].T)
        if level is not None:
            points[:, 2] = level
        return [tuple(each) for each in points.tolist()]

    def drawn(self, count=12, seed=0, width=7.0, **how):
        make = circuit if self.closed else sprint
        return make(self.rough(count, seed, **how), width=width)


def road(x, y, z=0.0, width=10.0, bank=0.0, closed=True):
    centres = np.column_stack(np.broadcast_arrays(x, y, z)).astype(float)
    if closed:
        ahead = np.roll(centres, -1, axis=0) - np.roll(centres, 1, axis=0)
    else:
        ahead = np.gradient(centres, axis=0, edge_order=2)
    ahead /= np.hypot(*ahead[:, :2].T)[:, None]
    half = np.column_stack(np.broadcast_arrays(ahead[:, 1], -ahead[:, 0], np.tan(np.radians(bank))))
    return Road(centres, half * np.reshape(width, (-1, 1)) / 2, closed)


TURN = np.linspace(0, 2 * np.pi, 1200, endpoint=False)


def winding(seed=0, hills=6.0, bank=15.0, swell=2.0):
    """A circuit of about 1 km with bends both ways, whose width, height and bank all change."""
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, 6)
    waves = [np.sin(k * TURN + x) for k, x in zip((2, 3, 5, 2, 3, 4), phases, strict=True)]
    radius = 140 + 25 * waves[0] + 22 * waves[1] + 11 * waves[2]
    x, y = radius * np.cos(TURN), radius * np.sin(TURN)
    return road(x, y, hills * (1 + waves[3]), 10 + swell * waves[4], bank * waves[5])


def eight(clearance=6.0):
    z = clearance * (1 - np.cos(TURN)) / 2
    return road(150 * np.sin(TURN), 60 * np.sin(2 * TURN), z, bank=-10 * np.sin(TURN))


def hairpins():
    """A climb whose legs lie 14 m apart, edge to edge, with turns of 12 m radius."""
    s = np.linspace(0, 560, 1200)
    turning = np.clip((s[:, None] - (100, 250, 400)) / (12 * np.pi), 0, 1) @ (1, -1, 1) * np.pi
    x, y = (np.cumsum(f(turning)) * (s[1] - s[0]) for f in (np.cos, np.sin))
    return road(x, y, 0.06 * s, closed=False)


def with_pit_lane():
    """A level ring, and a 6 m lane that leaves it and comes back."""
    main = road(150 * np.cos(TURN), 100 * np.sin(TURN))
    t = np.linspace(0.9, 2.3, 300)
    out = 18 * np.sin(np.linspace(0, np.pi, 300)) ** 2
    return main, road((150 + out) * np.cos(t), (100 + out) * np.sin(t), width=6.0, closed=False)


def ground(size=260.0, cells=40, height=lambda x, y: 0 * x - 3.0):
    x, y = np.meshgrid(*[np.linspace(-size, size, cells + 1)] * 2)
    grid = np.stack([x, y, height(x, y)], axis=-1)
    corners = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def scenery(*patches):
    """From (object, material, quads) for each patch."""
    triangles = [quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3) for _, _, quads in patches]
    rows = np.repeat(np.arange(len(patches)), [len(each) for each in triangles])
    objects, materials, _ = zip(*patches, strict=True)
    return Scenery(np.concatenate(triangles), rows, list(objects), list(materials))


def edge_errors(track, true, route=0, skip=0.0):
    """The worst distance of a route's edges from the true ones, across and in height.

    It is taken both ways, so a track that misses a part of the road fails too. `skip` is the share
    at each end of the true road that is left out, and then only that one way is taken.
    """
    geometry = compile_track(track)
    corners = geometry.sectors.corners[geometry.sectors.routes == route]
    sides = [corners[:, [0, 3]], corners[:, [1, 2]]]
    found = []
    for way in (1, -1):
        errors = []
        for across, own in zip((-way, way), sides, strict=True):
            edge = true.at(across)
            edge = np.vstack([edge, edge[:1]]) if true.closed else edge
            cut = int(skip * len(edge))
            errors.append(_gaps(edge[cut : len(edge) - cut], own[:, 0], own[:, 1]))
            if not skip:
                errors.append(_gaps(np.vstack([own[:, 0], own.mean(axis=1)]), edge[:-1], edge[1:]))
        found.append(tuple(np.max(errors, axis=0).tolist()))
    return min(found)


def _gaps(points, starts, ends):
    run_x, run_y, rise = np.ascontiguousarray((ends - starts).T)
    squares, nearest = np.maximum(run_x**2 + run_y**2, 1e-18), []
    for first in range(0, len(points), 16):  # So few at a time stay in the processor's cache.
        x, y, z = (points[first : first + 16, i, None] - starts[:, i] for i in range(3))
        shares = np.clip((x * run_x + y * run_y) / squares, 0, 1)
        x, y, z = x - shares * run_x, y - shares * run_y, z - shares * rise
        best = np.arange(len(x)), (x * x + y * y + z * z).argmin(axis=1)
        nearest.append(np.column_stack([x[best], y[best], z[best]]))
    nearest = np.concatenate(nearest)
    return np.hypot(*nearest[:, :2].T).max(), np.abs(nearest[:, 2]).max()


def real_circuit(path):
    """A real circuit's edges, given hills and banks, and a bridge if it is Suzuka."""
    rows = np.loadtxt(path, delimiter=",")
    x, y, right, left = rows.T
    count = np.arange(len(rows))
    turn = 2 * np.pi * count / len(rows)
    z = 12 * np.sin(3 * turn) + 3 * np.sin(11 * turn)
    if path.stem == "Suzuka":
        z -= np.interp(count, [509, 984], [z[509] - 4, z[984] + 4], period=len(rows))
    unit = road(x, y, z, 2.0, 12 * np.sin(17 * turn))
    shift, half = (unit.half * each[:, None] / 2 for each in (right - left, right + left))
    return Road(unit.centres + shift, half, True)


def painted(true, face):
    """The squares of a level grid whose middles lie on a road of even width."""
    cells = round(400 / face)
    quads = ground(200.0, cells, lambda x, y: 0 * x)
    middles = quads.mean(axis=1)[:, :2].reshape(cells, cells, 2)
    on_road = np.zeros((cells, cells), bool)
    half = np.hypot(*true.half[0, :2])
    for centre in true.centres[:, :2]:
        low, high = (((centre + way * half + 200) / face).astype(int) for way in (-1, 1))
        near = np.s_[low[1] : high[1] + 1, low[0] : high[0] + 1]
        on_road[near] |= np.linalg.norm(middles[near] - centre, axis=2) < half
    return quads[on_road.ravel()]
