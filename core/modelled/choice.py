"""Telling the road from the ground, the paint and the kerbs, by what lies at the nodes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, norm
from .sheet import Scenery, normals_of

_WITNESSES = 24  # The nodes that are asked.
_CANDIDATES = 12  # The patches nearest to each of them.
_BROAD = 0.4  # A share of the track's size. No road is wider.
_SEAM = 0.15  # A share of the strips on its two sides. A narrower gap is paint or a joint.
_NO_VOTE = 8.0
_ANGLES = np.radians([7.0, 52.0, 97.0, 142.0])


@dataclass(frozen=True)
class Choice:
    patches: Bools
    width: float
    """Roughly, in metres."""


class _Cut:
    """The triangles along a level line through a point, as stretches of that line."""

    def __init__(self, corners: Floats, patches: Ints, direction: Floats) -> None:
        """`corners` are measured from the point."""
        x, y, z = corners.transpose(2, 0, 1)
        along, aside = x * direction[0] + y * direction[1], y * direction[0] - x * direction[1]
        following = np.roll(aside, -1, axis=1)
        crosses = (aside < 0.0) != (following < 0.0)
        rows, sides = np.nonzero(crosses)
        share = aside[crosses] / (aside[crosses] - following[crosses])
        ends, heights = (
            (each[crosses] + share * (each[rows, (sides + 1) % 3] - each[crosses])).reshape(-1, 2)
            for each in (along, z)
        )
        order = np.argsort(ends.min(axis=1))
        self.starts, self.ends = ends.min(axis=1)[order], ends.max(axis=1)[order]
        self.heights, self.patches = heights.mean(axis=1)[order], patches[rows[::2]][order]
        self.distances = np.maximum(np.maximum(self.starts, -self.ends), 0.0)

    def strip(self, wanted: Bools) -> tuple[float, float, float]:
        """The distance to the nearest unbroken stretch of these patches, its length and height."""
        rows = np.flatnonzero(wanted[self.patches])
        if not len(rows):
            return np.inf, np.inf, 0.0
        starts, ends = self.starts[rows], np.maximum.accumulate(self.ends[rows])
        starts, ends = _joined(starts, ends, 1e-6 * (ends[-1] - starts[0]))
        lengths = ends - starts
        starts, ends = _joined(starts, ends, _SEAM * np.minimum(lengths[1:], lengths[:-1]))
        distances = np.maximum(np.maximum(starts, -ends), 0.0)
        i, nearest = distances.argmin(), rows[self.distances[rows].argmin()]
        return float(distances[i]), float(ends[i] - starts[i]), float(self.heights[nearest])


class Survey:
    """Measures how wide the scenery's patches are around a point."""

    def __init__(self, scenery: Scenery) -> None:
        self.scenery = scenery
        a, b, c = scenery.triangles[..., :2].transpose(1, 0, 2)
        self._middles = (a + b + c) / 3.0
        self._radii = np.maximum.reduce([norm(each - self._middles) for each in (a, b, c)])
        self._directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
        self._asides = [self._middles @ np.array([-y, x]) for x, y in self._directions]

    def cuts(self, point: Floats) -> list[_Cut]:
        found = []
        for direction, asides in zip(self._directions, self._asides, strict=True):
            aside = point[1] * direction[0] - point[0] * direction[1]
            rows = np.flatnonzero(np.abs(asides - aside) <= self._radii)
            corners = self.scenery.triangles[rows] - point
            found.append(_Cut(corners, self.scenery.patches[rows], direction))
        return found

    def choose(
        self, nodes: Floats, stated: float, *, closed: bool, whole: bool = False
    ) -> Choice | None:
        """The surface that is most like a road of the stated width at the nodes, if any is.

        That is a material, or else one patch. With `whole`, it is all of the scenery or nothing.
        """
        size = float(np.ptp(nodes[:, :2], axis=0).max())
        asked = nodes[np.unique(np.linspace(0, len(nodes) - 1, _WITNESSES).astype(np.int64))]
        views = [self.cuts(node) for node in asked]
        choice = self._best(views, stated, _BROAD * size, whole)
        if choice is None and not closed and 2.0 * stated > _BROAD * size:  # A short sprint.
            return self._best(views, stated, 2.0 * stated, whole)
        return choice

    def usual_width(self) -> float:
        """Of all the scenery, taken as one road. Zero if none of it shows from above."""
        triangles = self.scenery.triangles
        areas = np.cumsum(np.abs(normals_of(triangles)[:, 2]))
        if not len(areas) or areas[-1] <= 0.0:
            return 0.0
        spots = triangles[np.searchsorted(areas, areas[-1] * np.linspace(0.03, 0.97, 11))]
        everything = np.ones(len(self.scenery.objects), np.bool_)
        return float(np.median([_measure(self.cuts(x.mean(axis=0)), everything)[1] for x in spots]))

    def _best(
        self, views: list[list[_Cut]], stated: float, broad: float, whole: bool
    ) -> Choice | None:
        everything = [np.ones(len(self.scenery.objects), np.bool_)]
        options = everything if whole else list(self._options(views, broad))
        if not options:
            return None
        measures = np.array([[_measure(cuts, each) for cuts in views] for each in options])
        distances, widths, heights = measures.transpose(2, 0, 1)
        fits = (distances < widths) & (widths < broad)
        widths, distances = np.where(fits, widths, 1.0), np.where(fits, distances, 0.0)
        costs = 0.7 * np.abs(np.log(widths / stated)) + 3.0 * distances / widths
        costs += 0.1 * np.minimum(np.abs(heights) / widths, 2.0)
        # A road lies on its shoulders or its foundation, never under them.
        lift, under = heights[None] - heights[:, None], fits & (distances == 0.0)
        covers = under[None] & (widths[None] > 0.3 * widths[:, None]) & (lift > 1e-4 * widths)
        costs += under & np.any(covers & (lift < 0.2 * widths), axis=1)
        # One patch alone must be clearly better than all of its material.
        alone = [
            x.sum() == 1 and any((y & x).any() and y.sum() > 1 for y in options) for x in options
        ]
        costs += 0.15 * np.array(alone)[:, None]
        best = int(np.where(fits, np.minimum(costs, _NO_VOTE), _NO_VOTE).sum(axis=1).argmin())
        if fits[best].mean() < 0.3:
            return None
        return Choice(options[best], float(np.median(widths[best][fits[best]])))

    def narrow(self, width: float) -> Bools:
        """The patches that could be part of a road of this width, unlike the ground."""
        scenery = self.scenery
        areas = np.bincount(scenery.patches, self._radii**2, len(scenery.objects))
        narrow: Bools = areas < (2.5 * width) ** 2 / 4.0
        order = np.argsort(scenery.patches, kind="stable")
        firsts = np.searchsorted(scenery.patches[order], np.arange(len(narrow) + 1))
        for patch in np.flatnonzero(~narrow):
            rows = order[firsts[patch] : firsts[patch + 1]]
            own = Survey(Scenery(scenery.triangles[rows], 0 * rows, [""], [""]))
            narrow[patch] = own.usual_width() < 2.5 * width
        return narrow

    def _options(self, views: list[list[_Cut]], broad: float) -> Iterator[Bools]:
        """Each material near the nodes, less what is ground, and each of its patches alone."""
        materials = np.array(self.scenery.materials)
        patches = np.arange(len(materials))
        seen = defaultdict(list)
        for cuts in views:
            distances = np.full(len(materials), np.inf)
            for cut in cuts:
                np.minimum.at(distances, cut.patches, cut.distances)
            for patch in np.argsort(distances)[:_CANDIDATES]:
                if distances[patch] < broad:
                    seen[patch].append(_measure(cuts, patches == patch)[1])
        ground = [patch for patch, widths in seen.items() if np.median(widths) >= broad]
        for material in sorted({materials[patch] for patch in seen}):
            yield (materials == material) & ~np.isin(patches, ground)
        for patch, widths in seen.items():
            shared = np.count_nonzero(materials == materials[patch]) > 1
            if shared and patch not in ground and 2 * len(widths) >= len(views):
                yield patches == patch


def _measure(cuts: list[_Cut], wanted: Bools) -> tuple[float, float, float]:
    """The distance to these patches, their width there, and their height above the point."""
    strips = sorted(cut.strip(wanted) for cut in cuts)
    distance, width, height = strips[0]
    if distance == 0.0:
        width = min(length for away, length, _ in strips if away == 0.0)
    return distance, width, height


def _joined(starts: Floats, ends: Floats, gaps: Floats | float) -> tuple[Floats, Floats]:
    apart = starts[1:] - ends[:-1] > gaps
    return starts[np.append(True, apart)], ends[np.append(apart, True)]
