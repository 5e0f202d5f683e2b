"""Taking markers along when an edit moves the road, or adds and removes its nodes."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, dot, running_total
from ..level import Marker, Vec3
from ..precision import stored_heading
from .anchors import Anchor, Road
from .layout import Layout
from .routes import NONE

_SLIDE = 0.01  # What a metre along the road counts for, beside a metre off it.
_STILL = 1e-6  # Metres, or degrees.


def follow_road(old: Layout, new: Layout) -> tuple[Marker, ...]:
    """The old road's markers, each with the same anchor on the new one.

    Where nodes have come or gone, the stretch between the nearest two that remain stands for the
    link. Where the road is turned round, what faced along it does so again, and what faced across
    it stays. One that does not move comes back as the same object, as does one that is out of
    reach or whose road is gone.
    """
    markers, road = list(old.track.markers), Road(old)
    anchors = {i: each for i, each in enumerate(road.anchors(markers)) if each}
    middles = road.stands([Anchor(*each[:3], across=0.0) for each in anchors.values()])
    edit = _Edit(old, new)
    heirs = {
        i: heir
        for (i, anchor), middle in zip(anchors.items(), middles, strict=True)
        if (heir := edit.heir(anchor, middle.position))
    }
    for i, stand in zip(heirs, Road(new).stands(list(heirs.values())), strict=True):
        if math.dist(stand.position, markers[i].position) > _STILL:
            markers[i] = replace(markers[i], position=stand.position)
        if _STILL < (stand.heading - markers[i].heading) % 360.0 < 360.0 - _STILL:
            markers[i] = replace(markers[i], heading=stored_heading(stand.heading))
    return tuple(markers)


class _Links(Road):
    """A road with the length of each link, and the links that meet at each node."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.lengths = np.diff(self._along[self._bounds]).clip(1e-12)
        self.arriving, self.leaving = layout.links.neighbours(len(layout.track.nodes))

    def place_on(self, way: list[int], share: float, middle: Vec3) -> tuple[int, float]:
        """A link of the way, and a share of that link.

        It is by `middle` if the road still covers that, so that Resample slides nothing along.
        """
        layout, sectors = self.layout, self.layout.sectors
        rows = np.concatenate([np.arange(*self._bounds[x : x + 2]) for x in way])
        lengths = sectors.lengths[rows].clip(1e-12)
        entries, exits = (layout.centres[x[rows]] for x in (sectors.source, sectors.target))
        offsets: Floats = np.array(middle) - entries
        along = (dot(offsets, sectors.directions[rows]) / lengths).clip(0.0, 1.0)
        misses = np.sqrt(((along[:, None] * (exits - entries) - offsets) ** 2).sum(axis=1))
        places, metres = running_total(lengths)[:-1] + along * lengths, share * lengths.sum()
        best = np.argmin(misses + _SLIDE * np.abs(places - metres))
        if misses[best] <= layout.widths[sectors.source[rows[best]]] / 2.0:
            metres = places[best]
        starts = running_total(self.lengths[way])
        nth = int(np.searchsorted(starts[1:-1], metres))
        return way[nth], float((metres - starts[nth]) / self.lengths[way[nth]])


class _Edit:
    """Which links of the new road stand for each link of the old one."""

    def __init__(self, old: Layout, new: Layout) -> None:
        self._old, self._new = _Links(old), _Links(new)
        rows = [new.topology.index.get(node.id, NONE) for node in old.track.nodes]
        self._rows: Ints = np.array(rows, np.int64)
        """The row that each old node has now, if it remains."""
        self._is_new = ~np.isin(np.arange(len(new.track.nodes)), self._rows)
        self._ways: dict[int, tuple[float, float, list[int], bool]] = {}
        """By old link: the share of its stretch that lies before it, its own, and `_way`."""

    def heir(self, anchor: Anchor, middle: Vec3) -> Anchor | None:
        """`middle` is the road's, beside the marker."""
        if self._new.link_of(anchor) is not None:
            return anchor
        if (link := self._old.link_of(anchor)) is None:
            return None
        if link not in self._ways:
            stretch = self._stretch(link)
            found, passed = self._way(stretch), running_total(self._old.lengths[stretch])
            shares = zip(passed[:-1] / passed[-1], np.diff(passed) / passed[-1], strict=True)
            self._ways |= {x: (a, b, *found) for x, (a, b) in zip(stretch, shares, strict=True)}
        before, own, way, turned = self._ways[link]
        if not way:
            return None
        share, new = before + anchor.share * own, self._new.layout
        link, share = self._new.place_on(way, 1.0 - share if turned else share, middle)
        source, target = (new.track.nodes[x[link]].id for x in (new.links.source, new.links.target))
        sign = -1.0 if turned else 1.0
        across, ahead, aside = sign * anchor.across, sign * anchor.ahead, sign * anchor.aside
        return Anchor(source, target, share, across, ahead, aside, anchor.above, sign * anchor.turn)

    def _stretch(self, link: int) -> list[int]:
        """The old links round this one, as far as a node that remains or the road's end."""
        old, found = self._old, [link]
        links = old.layout.links
        for ends, onward in ((links.target, old.leaving), (links.source, old.arriving)):
            while self._rows[node := ends[found[-1]]] == NONE and len(found) <= len(links):
                if onward[node] == NONE:
                    break
                found.append(int(onward[node]))
            found.reverse()
        return found

    def _way(self, stretch: list[int]) -> tuple[list[int], bool]:
        """The new links that replace a stretch, if any do, and whether they run the other way."""
        old, links, rows = self._old.layout.links, self._new.layout.links, self._rows
        first, last = rows[old.source[stretch[0]]], rows[old.target[stretch[-1]]]
        for source, target, turned, own_road in (
            (first, last, False, old.leads_on[stretch[0]]),
            (last, first, True, old.leads_in[stretch[-1]]),
        ):
            leaving = np.flatnonzero(links.source == source).tolist()
            for link in sorted(leaving, key=lambda x: bool(links.leads_on[x] != own_road)):
                way = [link]
                while self._is_new[node := links.target[way[-1]]] and len(way) <= len(links):
                    if self._new.leaving[node] == NONE:
                        break
                    way.append(int(self._new.leaving[node]))
                # A link that was there before is another road, such as the one beside a branch.
                other = (rows[old.source] == source) & (rows[old.target] == links.target[link])
                if node == target and not other.any():
                    return way, turned
        return [], False
