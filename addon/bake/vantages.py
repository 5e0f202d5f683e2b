"""Where trackside cameras stand: at each corner, and wherever those leave the road unseen."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from ...core.arrays import Bools, Floats, Ints, norm, rightward, running_total
from ...core.track.geometry import TrackGeometry
from ...core.track.section import TUNNEL, section_of, stretches
from .scenery import Scenery

# Lengths are in road widths.
_SPACING = 0.5  # Of the points that stand for the road.
_BEND = 2.0  # A corner is a turn of `_CORNER` within this reach, before and after a point.
_CORNER = math.radians(16.0)
_APART = 7.0  # The least between two corners, along the road.
_REACH = 12.0  # How far a camera sees well.
_OWN = 5.0  # The road on each side of its place, which it is to see.
_ALONG, _ASIDE, _ABOVE = (0.0, 1.5, -1.5), (0.7, 1.4), (0.28, 0.6, 1.3)
_MARGIN = 0.3  # Between a camera and any road's edge.
_ELBOW = 0.12  # Between a camera and any surface.
_HILL = 8.0  # The most that the ground beside the road may tower over it.
_MOST_POINTS = 20_000
_FUSS = 0.04  # The share of its view that a camera gives up to stand a step nearer or lower.


def vantages(geometry: TrackGeometry, scenery: Scenery, car_height: float) -> Floats:
    """(cameras, 3), in the order of the road."""
    road = _Road(geometry, scenery, car_height)
    found: dict[int, Floats] = {}
    unseen = np.ones(len(road.points), np.bool_)
    for point in road.wants(unseen):
        if (eye := road.vantage(point)) is not None:
            found[point] = eye
            near = np.flatnonzero(unseen & (norm(road.points - eye) < _REACH * road.width))
            unseen[near[road.seen(eye[None], near)[0]]] = False
        unseen[max(point - 1, 0) : point + 2] = False
    return np.reshape([found[each] for each in sorted(found)], (-1, 3))


class _Road:
    """Evenly spaced points along the middle of every route, the main one first."""

    def __init__(self, geometry: TrackGeometry, scenery: Scenery, car_height: float) -> None:
        self._scenery, self._section = scenery, section_of(geometry)
        sectors, self._closed = geometry.sectors, geometry.closed
        self.width = self._section.width
        starts = running_total(sectors.lengths[sectors.routed])
        self._step = max(_SPACING * self.width, starts[-1] / _MOST_POINTS)
        places = np.arange(min(self._step, starts[-1]) / 2.0, starts[-1], self._step)
        rows = np.searchsorted(starts, places, "right") - 1
        shares = ((places - starts[rows]) / sectors.lengths[rows])[:, None]
        corners = sectors.corners[rows]
        left = corners[:, 0] + shares * (corners[:, 3] - corners[:, 0])
        right = corners[:, 1] + shares * (corners[:, 2] - corners[:, 1])
        self.points, self._halves = (left + right) / 2.0, (right - left) / 2.0
        self._targets = self.points + np.array([0.0, 0.0, car_height / 2.0])
        self._directions, self._routes = sectors.directions[rows], sectors.routes[rows]
        self._tunnel = stretches(geometry, "span")[rows] == TUNNEL
        ahead = self._directions[:, 0] + 1j * self._directions[:, 1]
        every, steps = np.arange(len(rows)), range(1, max(self._count(_BEND), 1) + 1)
        # The mean over several reaches peaks in the middle of a bend, however sharp that is.
        changes = [
            ahead[self._shifted(every, by)] / ahead[self._shifted(every, -by)] for by in steps
        ]
        self._turns = np.angle(changes).mean(axis=0)

    def wants(self, unseen: Bools) -> Iterator[int]:
        """The points that want a camera. The caller keeps `unseen` up to date between them."""
        free, apart = np.abs(self._turns) >= _CORNER, self._count(_APART)
        for point in np.argsort(-np.abs(self._turns).round(3), kind="stable").tolist():
            if free[point]:
                free[self._around(point, apart)] = False
                yield point
        while len(left := np.flatnonzero(unseen)):
            # The middle of the first unseen stretch, or as far in as a camera can look back from.
            stretch = left[: self._count(2.0 * _OWN)]
            stretch = stretch[stretch - left[0] == np.arange(len(stretch))]
            if len(stretch) > 2:
                yield int(stretch[len(stretch) // 2])
            else:
                unseen[stretch] = False

    def vantage(self, point: int) -> Floats | None:
        eyes, costs = self._inside(point) if self._tunnel[point] else self._outside(point)
        # With elbow room, so that no wall fills the frame.
        arms = _ELBOW * self.width * np.vstack([np.eye(3), -np.eye(3)])
        if not self._tunnel[point]:
            ends = (eyes[:, None] + arms).reshape(-1, 3)
            hits = self._scenery.first_hits(np.repeat(eyes, len(arms), axis=0), ends)
            free = np.isinf(hits).reshape(-1, len(arms)).all(axis=1)
            eyes, costs = eyes[free], costs[free]
        views = self.seen(eyes, self._around(point, self._count(_OWN))).mean(axis=1)
        if not views.any():
            return None
        eye: Floats = eyes[np.argmax(np.where(views > 0.0, views - _FUSS * costs, -np.inf))]
        return eye

    def seen(self, eyes: Floats, points: Ints) -> Bools:
        """(eyes, points)."""
        starts, ends = (
            np.repeat(eyes, len(points), 0),
            np.tile(self._targets[points], (len(eyes), 1)),
        )
        return np.isinf(self._scenery.first_hits(starts, ends)).reshape(len(eyes), len(points))

    def _outside(self, point: int) -> tuple[Floats, Floats]:
        """Places over the ground on both sides, and how unwelcome each is."""
        outer = 1.0 if self._turns[point] >= 0.0 else -1.0
        feet, costs = [], []
        for (i, along), (j, aside), side in product(enumerate(_ALONG), enumerate(_ASIDE), (1, -1)):
            at = int(self._shifted(np.array(point), self._count(along)))
            out = np.append(rightward(self._directions[at]), 0.0) * aside * self.width
            foot = self.points[at] + side * outer * (self._halves[at] + out)
            gaps = norm(self.points - foot) - np.hypot(norm(self._halves), self._step / 2.0)
            if gaps[~self._tunnel].min() > _MARGIN * self.width:
                feet.append(foot)
                costs.append(i / 2.0 + j + 2.0 * (side < 0))
        places, hill = np.reshape(feet, (-1, 3)), _HILL * self.width
        sky = places + np.array([0.0, 0.0, hill])
        tops = np.maximum(self._scenery.heights(sky, -hill), places[:, 2])
        climbs = (tops - places[:, 2]) / self.width
        places[:, 2] = tops
        eyes = places[:, None] + np.outer(_ABOVE, (0.0, 0.0, self.width))
        return eyes.reshape(-1, 3), np.add.outer(2.0 * climbs + costs, np.arange(3.0)).ravel()

    def _inside(self, point: int) -> tuple[Floats, Floats]:
        """Places by a tunnel's walls, over the cars."""
        outer = 1.0 if self._turns[point] >= 0.0 else -1.0
        eyes = self.points[point] + np.outer((outer, -outer), 0.9 * self._halves[point])
        eyes[:, 2] += 0.45 * self._section.headroom
        return eyes, np.array([0.0, 1.0])

    def _count(self, widths: float) -> int:
        return round(widths * self.width / self._step)

    def _around(self, point: int, count: int) -> Ints:
        return np.unique(self._shifted(np.array(point), np.arange(-count, count + 1)))

    def _shifted(self, points: Ints, by: Ints | int) -> Ints:
        """So many points further along the same route: round a circuit, or else to its end."""
        routes = self._routes[points]
        first = np.searchsorted(self._routes, routes)
        count = np.searchsorted(self._routes, routes, "right") - first
        places = points - first + by
        loops = self._closed & (routes == 0)
        shifted: Ints = first + np.where(loops, places % count, np.clip(places, 0, count - 1))
        return shifted
