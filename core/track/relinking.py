"""Where a place on the road is after an edit, which may have added or removed nodes."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, dot, running_total
from .layout import Layout
from .routes import NONE

_SLIDE = 0.01  # What a metre along the road counts for, beside a metre off it.


class Spots(NamedTuple):
    """Places along a road. The sector is -1 for one whose road is gone."""

    sectors: Ints
    along: Floats
    turned: Bools
    """Whether it is now driven the other way."""


def same_spots(old: Layout, new: Layout, sectors: Ints, along: Floats) -> Spots:
    """On the same link, at the same share of its length.

    Where nodes have come or gone, the stretch between the nearest two that remain stands for the
    link. A spot that this still runs through stays there, so that Resample slides nothing along.
    """
    before, after = _Road(old), _Road(new)
    links = np.searchsorted(before.firsts, sectors, "right") - 1
    metres = before.covered[sectors] + along * old.sectors.lengths[sectors]
    metres -= before.starts[links]
    rows = _rows_after(old, new)
    kept = links
    if new.links is not old.links:
        ends = (rows[each[links]].tolist() for each in (old.links.source, old.links.target))
        kept = np.array([new.link_rows.get(x, NONE) for x in zip(*ends, strict=True)], np.int64)
    found = Spots(np.full(len(links), NONE), np.zeros(len(links)), np.zeros(len(links), np.bool_))
    same = kept != NONE
    shares = metres[same] / before.lengths[links[same]].clip(1e-12)
    found.sectors[same], found.along[same] = after.spots(kept[same], shares)

    lost = set(links[~same].tolist())
    while lost:
        stretch = before.stretch(link := lost.pop(), rows) or [link]
        lost.difference_update(stretch)
        way, turned = after.way(before, stretch, rows)
        if not way:
            continue
        passed = running_total(before.lengths[stretch])
        offsets = dict(zip(stretch, passed.tolist(), strict=False))
        for i in np.flatnonzero(np.isin(links, stretch)).tolist():
            share = (offsets[links[i]] + metres[i]) / (passed[-1] or 1.0)
            a, b = (old.centres[x[sectors[i]]] for x in (old.sectors.source, old.sectors.target))
            spot = after.spot_on(way, 1.0 - share if turned else share, a + along[i] * (b - a))
            found.sectors[i], found.along[i], found.turned[i] = *spot, turned
    return found


def _rows_after(old: Layout, new: Layout) -> Ints:
    """The row that each old node has now, or -1. Nodes that are only renumbered go by position."""
    count = len(old.track.nodes)
    if new.links is old.links:
        return np.arange(count)
    rows = np.array([new.topology.index.get(x.id, NONE) for x in old.track.nodes], np.int64)
    if len(new.track.nodes) == count:
        was, now = (np.array([x.position for x in each.track.nodes]) for each in (old, new))
        first, second = np.lexsort(was.T), np.lexsort(now.T)
        if np.array_equal(was[first], now[second]) and not np.array_equal(was, now[rows]):
            rows[first] = second
    return rows


class _Road:
    """A layout's links, measured along their sectors."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._links = layout, layout.links
        self.firsts = np.concatenate([[0], np.cumsum(layout.gates.counts + 1)])
        """Each link's first sector, and then how many sectors there are."""
        self.covered = running_total(layout.sectors.lengths)
        self.starts = self.covered[self.firsts]
        self.lengths = np.diff(self.starts)
        self._arriving, self._leaving = layout.links.neighbours(len(layout.track.nodes))

    def spots(self, links: Ints, shares: Floats) -> tuple[Ints, Floats]:
        metres = self.starts[links] + shares * self.lengths[links]
        rows = np.searchsorted(self.covered, metres, "right") - 1
        rows = rows.clip(self.firsts[links], self.firsts[links + 1] - 1)
        return rows, (metres - self.covered[rows]) / self._layout.sectors.lengths[rows].clip(1e-12)

    def stretch(self, link: int, rows: Ints) -> list[int]:
        """The links round this one, between two nodes that have `rows`. Empty if there are none."""
        found = [link]
        for ends, onward in (
            (self._links.target, self._leaving),
            (self._links.source, self._arriving),
        ):
            while rows[node := ends[found[-1]]] == NONE:
                if onward[node] == NONE or len(found) > len(self._links):
                    return []
                found.append(int(onward[node]))
            found.reverse()
        return found

    def way(self, before: "_Road", stretch: list[int], rows: Ints) -> tuple[list[int], bool]:
        """The new links that replace a stretch of the road before, and whether they run back."""
        links, old = self._links, before._links
        first, last = rows[old.source[stretch[0]]], rows[old.target[stretch[-1]]]
        is_new = np.ones(len(self._leaving), np.bool_)
        is_new[rows[rows != NONE]] = False
        for source, target, turned, own_road in (
            (first, last, False, old.leads_on[stretch[0]]),
            (last, first, True, old.leads_in[stretch[-1]]),
        ):
            leaving = np.flatnonzero(links.source == source).tolist()
            for link in sorted(leaving, key=lambda x: bool(links.leads_on[x] != own_road)):
                way = [link]
                while is_new[node := links.target[way[-1]]] and len(way) <= len(links):
                    if self._leaving[node] == NONE:
                        break
                    way.append(int(self._leaving[node]))
                # A link that was there before is another road, such as the one beside a branch.
                other = (rows[old.source] == source) & (rows[old.target] == links.target[link])
                if node == target and not other.any():
                    return way, turned
        return [], False

    def spot_on(self, way: list[int], share: float, centre: Floats) -> tuple[int, float]:
        """Beside `centre` if the road along these links covers it, or else at a share of them."""
        layout, sectors = self._layout, self._layout.sectors
        rows = np.concatenate([np.arange(self.firsts[x], self.firsts[x + 1]) for x in way])
        lengths = sectors.lengths[rows].clip(1e-12)
        covered = running_total(lengths)
        entries, exits = (layout.centres[x[rows]] for x in (sectors.source, sectors.target))
        along = (dot(centre - entries, sectors.directions[rows]) / lengths).clip(0.0, 1.0)
        misses = np.sqrt(((entries + along[:, None] * (exits - entries) - centre) ** 2).sum(axis=1))
        metres = share * covered[-1]
        best = np.argmin(misses + _SLIDE * np.abs(covered[:-1] + along * lengths - metres))
        if misses[best] <= layout.widths[sectors.source[rows[best]]] / 2.0:
            return int(rows[best]), float(along[best])
        best = np.searchsorted(covered[1:-1], metres)
        return int(rows[best]), float((metres - covered[best]) / lengths[best])
