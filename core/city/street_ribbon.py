"""Laying a racing surface on the paving along a route.

Along a road it is the road. Through a junction it is pulled taut round the kerbs.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, cross, dot, norm, rightward, running_total, unit
from ..modelled.sheet import Scenery, Sheet
from .network import RoadNetwork

_SHEET = 16.0  # As the width of a road, which gives the sheet cells of 2 m.
_DECK = 2.0  # Paving further than this above or below is another road's.
_PROBES, _HALVINGS = 8, 4
_SLACK = 0.03  # Metres by which an edge may overhang, as a drawn arc's chords cut inside it.
_APRON = 3  # Points beyond a junction that move with it.
_PULLS, _MOST_PULLS, _SETTLING = 16, 120, 6
_RELAXING, _SWING = 8, 12  # Rounds of blurring.
_TIGHTEST = 5.0  # The radius below which a bend is opened out.
_PUSH = 0.6  # The most in one round, in metres.
_FLARE = 0.3  # How fast the half width may change, for each metre along.
_INSIDE = 0.75  # The share of a bend's radius that the half width may take.
_NARROWEST = 1.5  # Half of what a car gets through.
_ACROSS = np.linspace(-0.95, 0.95, 7)


class Paving:
    """The roads and junctions near some points, without their medians."""

    def __init__(self, network: RoadNetwork, points: Floats, reach: float) -> None:
        triangles, at_junction = [np.empty((0, 3, 3))], [np.empty(0, np.int64)]
        sparse = points[::4, :2]
        for each in network.surfaces:
            plan = each.vertices[:, :2]
            near = (sparse > plan.min(axis=0) - reach) & (sparse < plan.max(axis=0) + reach)
            if each.kind != "median" and near.all(axis=1).any():
                faces, nth = counted(each.sides - 2)
                first = each.starts[faces]
                corners = np.column_stack([first, first + nth + 1, first + nth + 2])
                triangles.append(each.vertices[each.corners[corners]])
                at_junction.append(np.full(len(faces), each.kind == "junction", np.int64))
        scenery = Scenery(np.concatenate(triangles), np.concatenate(at_junction), [], [])
        self._sheet = Sheet(scenery, _SHEET)

    def heights(self, points: Floats) -> Floats:
        """Under or over points in any shape. NaN beside the paving."""
        found = self._sheet.deck(points.reshape(-1, 3))[1].reshape(points.shape[:-1])
        return np.where(np.abs(found - points[..., 2]) < _DECK, found, np.nan)

    def on_road(self, points: Floats) -> Bools:
        """Whether each is on a road between junctions."""
        triangles, heights = self._sheet.deck(points)
        found: Bools = np.append(self._sheet.patches, 1)[triangles] == 0
        return found & (np.abs(heights - points[:, 2]) < _DECK)

    def room(self, points: Floats, reaches: Floats) -> Floats:
        """The share of each 2D reach that is paved, from its point outwards."""
        spans = np.pad(reaches, ((0, 0), (0, 1)))
        shares = np.arange(1, _PROBES + 1) / _PROBES
        off = np.isnan(self.heights(points[:, None] + shares[:, None] * spans[:, None]))
        room, rows = np.ones(len(points)), np.flatnonzero(off.any(axis=1))
        low, step = off[rows].argmax(axis=1) / _PROBES, 1.0 / _PROBES
        for _ in range(_HALVINGS):
            step /= 2.0
            on = ~np.isnan(self.heights(points[rows] + (low + step)[:, None] * spans[rows]))
            low = low + step * on
        room[rows] = low
        return room


class Ribbon:
    """Points about a metre apart, which keep their order and their number as they move."""

    def __init__(self, paving: Paving, points: Floats, widths: Floats, closed: bool) -> None:
        self._paving, self._closed = paving, closed
        self.points, rows = points.copy(), np.arange(len(points))
        self._behind, self._ahead = self._shifted(rows, -1), self._shifted(rows, 1)
        free = ~paving.on_road(points) | (np.abs(self._turns()) > 0.5)
        free |= widths != widths[self._ahead]
        for _ in range(_APRON):
            free |= free[self._behind] | free[self._ahead]
        self.in_junction: Bools = free
        self._halves = self._narrowed(widths / 2.0)
        self._free = np.flatnonzero(free & (self._behind != rows) & (self._ahead != rows))
        self._pull_taut()

    def rows(self) -> Floats:
        """x, y, z, width and bank, with no paving above the road that they describe."""
        right = self._right()
        spots = np.pad(right * self._halves[:, None], ((0, 0), (0, 1)))[:, None] * _ACROSS[:, None]
        heights = self._paving.heights(self.points[:, None] + spots)
        heights = np.where(np.isnan(heights), self.points[:, 2:], heights)
        tilts = self._blurred(heights @ _ACROSS / (_ACROSS @ _ACROSS), 8)
        tops = (heights - tilts[:, None] * _ACROSS).max(axis=1)
        # A car would leave the ground at a kink in the gradient.
        eased = self._blurred(tops, 16)
        for _ in range(6):
            eased += self._blurred(np.maximum(tops - eased, 0.0), 16)
        banks = np.degrees(np.arctan2(tilts, self._halves))
        return np.column_stack([self.points[:, :2], eased, 2.0 * self._halves, banks])

    def bends(self) -> Floats:
        """The curvature at each point, whichever way it turns."""
        lengths = norm(self.points[self._ahead] - self.points[self._behind]) / 2.0
        bends: Floats = np.abs(self._turns()) / np.maximum(lengths, 1e-6)
        return bends

    def _shifted(self, rows: Ints, by: int) -> Ints:
        count = len(self.points)
        return (rows + by) % count if self._closed else np.clip(rows + by, 0, count - 1)

    def _turns(self) -> Floats:
        a, b = self.points - self.points[self._behind], self.points[self._ahead] - self.points
        return np.arctan2(cross(a, b), dot(a, b) + 1e-12)

    def _right(self) -> Floats:
        return rightward(unit(self.points[self._ahead] - self.points[self._behind]))

    def _blurred(self, values: Floats, rounds: int) -> Floats:
        """By distance, so that an even slope stays as it is however the points are spaced."""
        back, on = (norm(self.points[each] - self.points) for each in (self._behind, self._ahead))
        share, inner = back / np.maximum(back + on, 1e-9), np.minimum(back, on) > 0.0
        for _ in range(rounds):
            between = values[self._behind] + share * (values[self._ahead] - values[self._behind])
            values = values + inner * (between - values) / 2.0
        return values

    def _narrowed(self, halves: Floats) -> Floats:
        """All through each junction, the least in it. A wider road then tapers to that."""
        free = self.in_junction
        while True:
            least = np.minimum(halves, np.minimum(halves[self._behind], halves[self._ahead]))
            if (least == halves)[free].all():
                return halves
            halves = np.where(free, least, halves)

    def _pull_taut(self) -> None:
        rows, halves = self._free, self._halves.copy()
        for done in range(_MOST_PULLS):
            if done >= _PULLS:  # Only a hairpin goes on, until it lies round its kerb.
                tight = self.bends() * np.maximum(halves, _TIGHTEST / 2.0) > 1.0
                for _ in range(4 * _APRON):
                    tight |= tight[self._behind] | tight[self._ahead]
                if not len(rows := self._free[tight[self._free]]):
                    break
            self._smooth(rows, 6)
            self._push(rows)
        for _ in range(_SETTLING):
            self._push(self._free)
            self._smooth(self._free, 1)
        rows = self._relax()
        halves[rows] -= self._overhangs(rows).max(axis=0)
        halves = np.minimum(halves, _INSIDE / np.maximum(self._blurred(self.bends(), 2), 1e-9))
        self._halves = self._flared(np.maximum(halves, np.minimum(self._halves, _NARROWEST)))

    def _smooth(self, rows: Ints, rounds: int) -> None:
        points, behind, ahead = self.points, self._behind[rows], self._ahead[rows]
        for _ in range(rounds):
            points[rows] = (points[behind] + points[ahead]) / 4.0 + points[rows] / 2.0

    def _relax(self) -> Ints:
        """Take out the kinks that pushing and pinning leave, and give the rows that have moved.

        Adding back what a second blur takes away keeps a bend's radius as it is.
        """
        near = np.isin(np.arange(len(self.points)), self._free)
        for _ in range(2 * _APRON):
            near |= near[self._behind] | near[self._ahead]
        weights = self._blurred(near.astype(np.float64), _RELAXING)
        for axis in range(2):
            once = self._blurred(self.points[:, axis], _RELAXING)
            moves = 2.0 * once - self._blurred(once, _RELAXING) - self.points[:, axis]
            self.points[:, axis] += weights * moves
        return np.flatnonzero(near)

    def _push(self, rows: Ints) -> None:
        left, right = self._overhangs(rows)
        steps = np.clip(left - right, -_PUSH, _PUSH) / (1.0 + ((left > 0.0) & (right > 0.0)))
        # A hairpin swings out where there is room, or no car could steer round it.
        excess = np.clip(self._blurred(self.bends(), 2) * _TIGHTEST - 1.0, 0.0, 1.0)
        swings = _PUSH * self._blurred(excess * np.sign(self._turns()), _SWING)[rows]
        steps += swings * (np.where(swings > 0.0, right, left) == 0.0)
        self.points[rows, :2] += self._right()[rows] * steps[:, None]

    def _overhangs(self, rows: Ints) -> Floats:
        """(2, rows): how far the left edge and the right one are off the paving."""
        halves = self._halves[rows] - _SLACK
        reaches = self._right()[rows] * halves[:, None]
        room = self._paving.room(np.tile(self.points[rows], (2, 1)), np.vstack([-reaches, reaches]))
        return (1.0 - room.reshape(2, -1)) * halves

    def _flared(self, halves: Floats) -> Floats:
        """The widest that stay within these, and have no notch."""
        laps = 3 if self._closed else 1
        rise = _FLARE * running_total(norm(np.diff(np.tile(self.points, (laps, 1)), axis=0)))
        tiled = np.tile(halves, laps)
        onward = np.minimum.accumulate(tiled - rise) + rise
        backward = np.minimum.accumulate((tiled + rise)[::-1])[::-1] - rise
        return self._blurred(np.minimum(onward, backward).reshape(laps, -1)[laps // 2], 3)
