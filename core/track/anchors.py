"""Tying markers to the road, so that they can follow it when it moves.

`follow_road` needs the road as it was. An anchor does not, so a scene can store one.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, cross, dot, norm, rightward, running_total, unit
from ..level import Marker, Vec3
from .height import road_height
from .layout import Layout
from .markers import out_of_reach, positions_of
from .nearest import nearest_road
from .routes import NONE
from .section import usual_width
from .sectors import place_in

_ALONG_A_CURVE = 0.96  # The cosine of the most that a gate faces away from its sector in a bend.
_SAME_ACROSS = 0.02  # Half widths.
_SAME_HEIGHT = 0.005  # Road widths.


class Anchor(NamedTuple):
    """A marker's place and heading, told by the road. On that road it gives them back exactly."""

    source: int
    target: int
    """The ids of the nodes at the ends of its link."""
    share: float
    """Of the link's length."""
    across: float
    """From -1 at the left edge to 1 at the right."""
    ahead: float = 0.0
    aside: float = 0.0
    """Metres on from there and to the right, for a marker beyond the link's end or its edge."""
    above: float = 0.0
    turn: float = 0.0
    """Degrees to the left of the road's heading."""


class Stand(NamedTuple):
    position: Vec3
    heading: float


class Road:
    """A track's road, measured along each of its links."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.width = layout, usual_width(layout)
        self._along = running_total(layout.sectors.lengths)
        self._bounds = np.concatenate([[0], np.cumsum(layout.gates.counts + 1)])

    def link_of(self, anchor: Anchor) -> int | None:
        """Its row in `layout.links`, unless the track has no such link any more."""
        index = self.layout.topology.index
        ends = index.get(anchor.source, NONE), index.get(anchor.target, NONE)
        return self.layout.link_rows.get(ends)

    def anchors(self, markers: Sequence[Marker], *, anywhere: bool = False) -> list[Anchor | None]:
        """Each on the nearest road of its deck. One far from the road has None, or else any."""
        points = positions_of(markers)
        found = nearest_road(self.layout, points, len(self.layout.sectors))
        far = found.sectors == NONE if anywhere else out_of_reach(self.layout, found)
        near = np.flatnonzero(~far).tolist()
        made = self._tied([markers[i] for i in near], found.sectors[near], found.along[near])
        by_row = dict(zip(near, made, strict=True))
        return [by_row.get(row) for row in range(len(markers))]

    def stands(self, anchors: Sequence[Anchor]) -> list[Stand]:
        """Where markers with these anchors are. The track has each one's link."""
        links = np.array([self.link_of(each) for each in anchors], np.int64)
        values = np.array([each[2:] for each in anchors], np.float64).reshape(-1, 6).T
        share, across, ahead, aside, above, turn = values
        centres, forward, halves, rows = self._frames(links, share)
        points = centres + forward * ahead[:, None]
        points += rightward(forward) * (across * halves + aside)[:, None]
        heights, headings = self._heights(rows, points) + above, _degrees(forward) + turn
        table = np.column_stack([points, heights, headings]).tolist()
        return [Stand((x, y, z), heading) for x, y, z, heading in table]

    def width_at(self, anchor: Anchor) -> float:
        """Square to the road, in plan."""
        links = np.array([self.link_of(anchor)], np.int64)
        return 2.0 * float(self._frames(links, np.array([anchor.share]))[2][0])

    def heir(self, lost: Anchor, marker: Marker, former: Mapping[int, int | None]) -> Anchor | None:
        """For a marker whose link is gone, given where each node led before.

        Where other links have taken its place, the marker goes to the same side of those.
        Where the road lies as it did, or has gone for good, the marker stays.
        """
        (here,) = self.anchors([marker])
        if here and self._is_alike(here, lost):
            return here
        links = self._replacements(lost, former)
        if not links:
            return here
        rows = np.concatenate([np.arange(*self._bounds[link : link + 2]) for link in links])
        corners, point = self.layout.sectors.corners[rows], np.array(marker.position)
        along, _, beside, beyond = place_in(corners, point)
        best = [int(np.hypot(beside.clip(0.0), beyond).argmin())]
        (found,) = self._tied([marker], rows[best], along[best])
        return lost._replace(source=found.source, target=found.target, share=found.share)

    def _is_alike(self, a: Anchor, b: Anchor) -> bool:
        """Whether they lie on the road in the same way, in whichever direction that is driven."""
        sides = [abs(x.across) + 2.0 * abs(x.aside) / self.width for x in (a, b)]
        return (
            abs(sides[0] - sides[1]) <= _SAME_ACROSS
            and abs(a.ahead) - abs(b.ahead) <= _SAME_ACROSS * self.width
            and abs(a.above - b.above) <= _SAME_HEIGHT * self.width
        )

    def _replacements(self, lost: Anchor, former: Mapping[int, int | None]) -> list[int]:
        """The new links that lead, by new nodes, to the first old node that is left ahead."""
        layout, end = self.layout, lost.target
        index, nodes, links = layout.topology.index, layout.track.nodes, layout.links
        for _ in former:
            if end in index or (onward := former.get(end)) is None:
                break
            end = onward
        found, ends = [], [index[end]] if end in index else []
        for row in ends:
            for link in np.flatnonzero(links.target == row).tolist():
                source = int(links.source[link])
                id_, target = nodes[source].id, nodes[row].id
                # `former` has no branches, but one that leads to the lost link's end is old.
                old = former.get(id_) == target if links.leads_on[link] else target == lost.target
                if id_ not in former or not old:
                    found.append(link)
                if id_ not in former and source not in ends:
                    ends.append(source)
        return found

    def _tied(self, markers: Sequence[Marker], rows: Ints, along: Floats) -> list[Anchor]:
        """To the links of these sectors, where they are so far along."""
        layout, sectors = self.layout, self.layout.sectors
        points = positions_of(markers)
        links = np.searchsorted(self._bounds, rows, "right") - 1
        first, last = self._along[self._bounds[links]], self._along[self._bounds[links + 1]]
        lengths = np.maximum(last - first, 1e-9)
        share = (self._along[rows] + along * sectors.lengths[rows] - first) / lengths
        # Gates may lie askew, but a row of markers is to stay square to the road.
        centres, forward, *_ = self._frames(links, share)
        share = np.clip(share + dot(points[:, :2] - centres, forward) / lengths, 0.0, 1.0)
        centres, forward, halves, rows = self._frames(links, share)
        offsets = points[:, :2] - centres
        rightwards = cross(offsets, forward)
        across = np.clip(rightwards / np.maximum(halves, 1e-9), -1.0, 1.0)
        above = points[:, 2] - self._heights(rows, points)
        turn = np.array([each.heading for each in markers]) - _degrees(forward)
        columns = share, across, dot(offsets, forward), rightwards - across * halves, above, turn
        nodes, ends = layout.track.nodes, (layout.links.source[links], layout.links.target[links])
        return [
            Anchor(nodes[source].id, nodes[target].id, *values)
            for source, target, values in zip(*ends, np.array(columns).T.tolist(), strict=True)
        ]

    def _frames(self, links: Ints, share: Floats) -> tuple[Floats, Floats, Floats, Ints]:
        """So far along these links: the road's middle, direction and half width, and the sector."""
        layout, sectors = self.layout, self.layout.sectors
        first, last = self._bounds[links], self._bounds[links + 1]
        at = self._along[first] + share * (self._along[last] - self._along[first])
        rows = np.clip(np.searchsorted(self._along, at, "right") - 1, first, last - 1)
        u = ((at - self._along[rows]) / np.maximum(sectors.lengths[rows], 1e-9))[:, None]
        ends, forward = (sectors.source[rows], sectors.target[rows]), sectors.directions[rows]
        forward = np.where(norm(forward)[:, None] > 0.0, forward, (1.0, 0.0))

        def between(values: Floats) -> Floats:
            mixed: Floats = values[ends[0], :2] * (1.0 - u) + values[ends[1], :2] * u
            return mixed

        if layout.track.shape == "smooth":
            facing = np.minimum(*(dot(layout.forward[each], forward) for each in ends))
            curving = facing[:, None] > _ALONG_A_CURVE
            forward = np.where(curving, unit(between(layout.forward)), forward)
        halves = np.abs(cross(between(layout.gates.halves), forward))
        return between(layout.centres), forward, halves, rows

    def _heights(self, rows: Ints, points: Floats) -> Floats:
        sectors = self.layout.sectors
        along, across, *_ = place_in(sectors.corners[rows], points)
        heights: Floats = road_height(sectors.height_terms[rows].T, along, across)
        return heights


def _degrees(directions: Floats) -> Floats:
    angles: Floats = np.degrees(np.arctan2(directions[:, 1], directions[:, 0]))
    return angles
