"""Which way a smooth road runs at each node.

Points are complex numbers here, and angles are radians. A link leaves its source at an angle `a`
to the right of its chord, and reaches its target at `b` to the left of it. So both are positive in
a left turn, equal on a circle, and zero on a straight.

The angles make the curvature about the same on both sides of a node, as a drawing spline does.
Such a spline swings wide beside a short link or a straight, which two limits prevent. It is solved
in a few rounds, not exactly, so that moving a node leaves the distant road alone.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Complexes, Floats
from .links import Links
from .routes import NONE

_ROUNDS = 2
_CONTRAST = 3.0  # A link that bends so much less than its neighbour begins to straighten.
_SWING = 1.6  # The widest angle on a link, times its length over its neighbour's.
_FLATNESS = 4.0  # The widest angle on a link, over the turn at its other end.
_OVAL_FLATNESS = 1.25  # The same amid turns that all go one way, where more would make a dent.
_COUNTER_TURN = np.radians(20.0)  # Between none and this, the one limit becomes the other.
_HANDED_ON = np.radians(60.0)  # The widest angle that a link takes to spare its neighbour.
_SHARPEST_CORNER = np.radians(150.0)
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Aims:
    """What each node says of its own heading."""

    given: Floats
    """NaN for it to be found. A corner ignores it."""
    steers: Floats
    """Added to one that is found."""
    corners: Bools


@dataclass(frozen=True, eq=False)
class Tangents:
    leaving: Floats
    """`a` of each link."""
    arriving: Floats
    """`b` of each link."""
    headings: Floats
    """Of each node's gate. At a corner it halves the turn."""
    half_turns: Floats
    """How far the road is from facing that way, at each node. Zero but at a corner."""


def wrapped(angles: Floats) -> Floats:
    return (angles + np.pi) % (2.0 * np.pi) - np.pi


def tangents(
    points: Complexes, widths: Floats, links: Links, aims: Aims, rounds: int = _ROUNDS
) -> Tangents:
    """A heading depends on the nodes that are up to two away, and one more for each round."""
    given, corners = aims.given, aims.corners
    chords = points[links.target] - points[links.source]
    lengths, bearings = np.maximum(np.abs(chords), _TINY), np.angle(chords)
    arriving, leaving = links.neighbours(len(points))
    inner = (arriving != NONE) & (leaving != NONE)
    sharp = corners & inner
    fixed = ~np.isnan(given) & ~sharp
    turns = np.where(inner, wrapped(bearings[leaving] - bearings[arriving]), 0.0)
    joints = inner & ~sharp
    splitter = _Splitter(links, lengths, widths, turns, joints)
    # At a corner or an end nothing beyond has a say, and the link is an arc.
    free_start = links.leads_on & ~(joints | fixed)[links.source]
    free_end = links.leads_in & ~(joints | fixed)[links.target]
    base = np.where(arriving != NONE, bearings[arriving], bearings[leaving])
    base[(arriving == NONE) & (leaving == NONE)] = 0.0

    shares = splitter.first_guess()
    for done in range(rounds + 1):
        if done == rounds:
            shares += aims.steers * joints
        headings = np.where(fixed, given, base + shares)
        a = wrapped(bearings - headings[links.source])
        b = wrapped(headings[links.target] - bearings)
        a, b = (
            np.where(free_start, np.clip(b, -_HANDED_ON, _HANDED_ON) * ~free_end, a),
            np.where(free_end, np.clip(a, -_HANDED_ON, _HANDED_ON) * ~free_start, b),
        )
        before = np.where(arriving != NONE, b[arriving], 0.0)
        after = np.where(leaving != NONE, a[leaving], 0.0)
        half_turns = np.where(sharp, (turns - before - after) / 2.0, 0.0)
        loose = np.where(arriving != NONE, before + half_turns, -after)
        shares = np.where(joints, splitter.balanced(a, b) if done < rounds else shares, loose)
    if (folded := np.abs(half_turns) > _SHARPEST_CORNER / 2.0).any():
        return tangents(
            points,
            widths,
            links,
            Aims(np.where(folded, np.nan, given), aims.steers, corners & ~folded),
            rounds,
        )
    headings = np.where(fixed, given, base + shares)
    a = np.where(links.leads_on, a, wrapped(bearings - headings[links.source]))
    b = np.where(links.leads_in, b, wrapped(headings[links.target] - bearings))
    return Tangents(a, b, headings, half_turns)


def _flatness(far: Floats, own: Floats, opposite: Floats) -> Floats:
    """For a link at each node, from the turns at its far end, at the node and on its other side."""
    way = np.sign(far)
    counter: Floats = -np.minimum(way * own, way * opposite)
    return np.interp(counter, (0.0, _COUNTER_TURN), (_OVAL_FLATNESS, _FLATNESS))


class _Splitter:
    """Shares out the turn at each node. A share is the part that the arriving link takes."""

    def __init__(
        self, links: Links, lengths: Floats, widths: Floats, turns: Floats, joints: Bools
    ) -> None:
        self._arriving, self._leaving = arriving, leaving = links.neighbours(len(turns))
        self._turns = turns
        behind, ahead = lengths[arriving], lengths[leaving]
        # An end that tells nothing of the bend is taken to be like the other end.
        starts, ends = joints[links.source] & links.leads_on, joints[links.target] & links.leads_in
        squares = (turns / (behind + ahead)) ** 2
        bends = squares[links.source] * starts + squares[links.target] * ends
        bends = bends / np.maximum(starts * 1 + ends, 1) + _TINY**2
        contrast = np.sqrt(bends[leaving] / bends[arriving])
        excess = np.maximum(contrast / _CONTRAST, 1.0) / np.maximum(1 / contrast / _CONTRAST, 1.0)
        self._give = behind / (behind + ahead * excess**3)

        swings = [
            _SWING * np.maximum(lengths[other[nodes]], widths[nodes]) / lengths
            for other, nodes in ((arriving, links.source), (leaving, links.target))
        ]
        far_turns = [
            np.where(known, np.abs(turns[nodes]), np.pi)
            for known, nodes in ((ends, links.target), (starts, links.source))
        ]
        # A link that is bending at its far end anyway may go on doing so.
        one_way = starts & ends & (turns[links.source] * turns[links.target] > 0.0)
        at_start, at_end = (
            np.maximum(own, np.minimum(other, far) * one_way)
            for own, other, far in zip(swings, swings[::-1], far_turns, strict=True)
        )
        before, after = turns[links.source[arriving]], turns[links.target[leaving]]
        self._limits = (
            np.minimum(at_end[arriving], far_turns[1][arriving] * _flatness(before, turns, after)),
            np.minimum(at_start[leaving], far_turns[0][leaving] * _flatness(after, turns, before)),
        )
        self._even = np.minimum(np.maximum(ahead, widths), behind) / behind
        self._even /= self._even + np.minimum(np.maximum(behind, widths), ahead) / ahead

    def first_guess(self) -> Floats:
        """By the circle through the node and its neighbours."""
        return self._limited(self._give * self._turns)

    def balanced(self, a: Floats, b: Floats) -> Floats:
        """For the same curvature on both sides, given the angles at the links' other ends."""
        onward = self._turns - b[self._leaving] / 2.0
        return self._limited(self._give * onward + (1.0 - self._give) * a[self._arriving] / 2.0)

    def _limited(self, shares: Floats) -> Floats:
        turns, (behind, ahead) = self._turns, self._limits
        # What one link is spared, the other takes, up to a point.
        behind, ahead = (np.minimum(each, _HANDED_ON) for each in (behind, ahead))
        lacking = np.maximum(np.abs(turns) - behind - ahead, 0.0)
        behind, ahead = behind + lacking * self._even, ahead + lacking * (1.0 - self._even)
        lowest, highest = np.maximum(-behind, turns - ahead), np.minimum(behind, turns + ahead)
        limited: Floats = np.minimum(np.maximum(shares, lowest), highest)
        return limited
