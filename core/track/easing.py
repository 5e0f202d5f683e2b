"""How a measure such as the height changes from node to node of a smooth road."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from .links import Links
from .routes import NONE

_LEVEL = 0.05  # Of what the bank lifts the middle by: how far a resting edge may rise or fall.


class Easing:
    """A cubic along each link with no kink at a node, which stays between its two nodes' values.

    A branch leaves and joins at the slope of the other road, as far as that allows.
    """

    def __init__(self, values: Floats, links: Links, lengths: Floats, jumps: Bools) -> None:
        """`values` is (measures, nodes), and begins with the height, the width and the bank.

        `jumps` marks the links that are gaps.
        """
        lengths = np.maximum(lengths, 1e-9)
        starts = values.take(links.source, axis=1)
        rises = values.take(links.target, axis=1) - starts
        arriving, leaving = links.neighbours(values.shape[1])
        arriving, leaving = (
            np.where(arriving == NONE, leaving, arriving),
            np.where(leaving == NONE, arriving, leaving),
        )
        behind, ahead = ((rises / lengths).take(each, axis=1) for each in (arriving, leaving))
        share = lengths[arriving] / (lengths[arriving] + lengths[leaving])
        slopes = _gentle(_gentle(behind + share * (ahead - behind), behind), ahead)
        if values[2].any():
            _rest_on_low_edges(
                values, slopes, np.array([links.source[arriving], links.target[leaving]])
            )
        for road, gap, far in (
            (arriving, leaving, links.source),
            (leaving, arriving, links.target),
        ):
            # A ramp does not level off for the gap: it ends with no curve up or down.
            lips = np.flatnonzero(jumps[gap] & ~jumps[road])
            own = rises[0, road[lips]] / lengths[road[lips]]
            slopes[0, lips] = 1.5 * own - 0.5 * _gentle(slopes[0, far[road[lips]]], own)
        first, last = (
            _gentle(slopes.take(nodes, axis=1) * lengths, rises)
            for nodes in (links.source, links.target)
        )
        square, cube = 3.0 * rises - 2.0 * first - last, first + last - 2.0 * rises
        self.terms = np.stack([starts, first, square, cube])
        """(4, measures, links): the terms in 1, s, s² and s³, for a share s of the link."""

    def at(self, links: Ints, shares: Floats) -> Floats:
        """(measures, places)."""
        start, first, square, cube = self.terms.take(links, axis=2)
        values: Floats = start + shares * (first + shares * (square + shares * cube))
        return values


def _rest_on_low_edges(values: Floats, slopes: Floats, neighbours: Ints) -> None:
    """Where banks rest on level ground, change the slopes so that their low edge does not dig in.

    It would, with the height and the bank each easing in its own way. `neighbours` is (2, nodes).
    """
    (heights, widths, banks), (_, flares, twists) = values[:3], slopes[:3]
    tangents = np.tan(np.radians(banks))
    drops = widths / 2.0 * np.abs(tangents)
    rises, tilts = heights[neighbours] - heights, drops[neighbours] - drops
    resting = np.abs(rises - tilts).max(axis=0) < _LEVEL * np.abs(tilts).max(axis=0)
    twists[resting & (tilts.min(axis=0) >= 0.0)] = 0.0
    tilting = np.sign(banks) * np.radians(twists) * (1.0 + tangents**2)
    np.copyto(slopes[0], (widths * tilting + flares * np.abs(tangents)) / 2.0, where=resting)


def _gentle(slopes: Floats, secants: Floats) -> Floats:
    """Within this range a cubic does not overshoot."""
    most = 3.0 * secants
    gentle: Floats = np.minimum(np.maximum(slopes, np.minimum(most, 0.0)), np.maximum(most, 0.0))
    return gentle


def through(known: Floats, values: Floats, wanted: Floats) -> Floats:
    """Like `np.interp`, along a curve with no kinks, which a racing line would have to slow for."""
    known = known + np.arange(len(known)) * 1e-12  # Two places may coincide.
    slopes = np.gradient(values, known)
    rows = np.clip(np.searchsorted(known, wanted) - 1, 0, len(known) - 2)
    span, rise = known[rows + 1] - known[rows], values[rows + 1] - values[rows]
    s = (wanted - known[rows]) / span
    bow = (1.0 - s) * (slopes[rows] * span - rise) - s * (slopes[rows + 1] * span - rise)
    found: Floats = values[rows] + s * (rise + (1.0 - s) * bow)
    return found
