"""The part of a road that lies on or beside another, and the nodes that shape it."""

import math
from itertools import count

import numpy as np

from ..arrays import Floats, Ints, norm, running_total
from . import edits
from .geometry import TrackGeometry, compile_track
from .gradients import first_sectors
from .height import road_height
from .seating import surface_near
from .section import usual_width
from .sectors import place_in

# These are in road widths.
_STRIDE = 0.125
_MARGIN = 0.15  # How near to the other road it begins.
_CROWDED = 0.4  # A node that is so near to a place will do for it.
_MOST_STEPS = 4096  # In a sector.
_MOST_ADDED = 16
_ACROSS = np.linspace(0.0, 1.0, 5)[:, None]


class Contact:
    """It is kept as points, so that it holds for the same track with more nodes."""

    def __init__(self, geometry: TrackGeometry, rows: Ints, others: Ints) -> None:
        """`rows` are its sectors, and `others` those of the other road."""
        sectors, width = geometry.sectors, usual_width(geometry)
        self.rows, self._width, self._route = rows, width, int(sectors.routes[rows[-1]])
        rows, middles, away = rows[sectors.routes[rows] == self._route], [], []
        # Where it runs over the start line, the lap's last sectors come first.
        for row in np.roll(rows, -int(np.diff(rows, prepend=rows[0] - 1).argmax())).tolist():
            steps = min(math.ceil(sectors.lengths[row] / (_STRIDE * width)), _MOST_STEPS)
            gates = np.linspace(sectors.corners[row, :2], sectors.corners[row, :1:-1], steps + 1)
            points = gates[:, :1] + _ACROSS * (gates[:, 1:] - gates[:, :1])
            outside = surface_near(sectors.corners[others], points.reshape(-1, 3)).outside
            middles.append(gates.mean(axis=1))
            away.append(outside.reshape(len(gates), -1).min(axis=1))
        gaps = np.maximum(np.concatenate(away), 0.0)
        near = np.flatnonzero(gaps <= gaps.min() + _MARGIN * width)
        self._points = np.concatenate(middles)[near[0] : near[-1] + 1]
        self._along = running_total(norm(np.diff(self._points, axis=0)))

    def with_nodes(self, now: TrackGeometry, spacing: float | None) -> TrackGeometry:
        """With a node at each end, and one at every `spacing` road widths. None adds no node."""
        if spacing is None:
            return now
        parts = min(max(math.ceil(self._along[-1] / (spacing * self._width)), 1), _MOST_ADDED)
        places = np.searchsorted(self._along, np.linspace(0.0, self._along[-1], parts + 1))
        spare = count(max(node.id for node in now.track.nodes) + 1)
        for point in self._points[places]:
            link, share, length = self._on_link(now, point)
            if min(share, 1.0 - share) * length > _CROWDED * self._width:
                ends = now.ids[now.links.source[link]], now.ids[now.links.target[link]]
                now = compile_track(edits.insert(now.track, {ends: next(spare)}, share))
        return now

    def ids(self, now: TrackGeometry) -> set[int]:
        """The nodes at both ends of each link that it runs along."""
        inset = min(_CROWDED * self._width, self._along[-1] / 2.0)
        ends = np.searchsorted(self._along, (inset, self._along[-1] - inset))
        first, last = (self._on_link(now, point)[0] for point in self._points[ends])
        links = np.flatnonzero(now.links.routes == self._route)
        links = np.roll(links, links[0] - first)[: (last - first) % len(links) + 1]
        rows = np.append(now.links.source[links], now.links.target[links])
        return {now.track.nodes[row].id for row in rows.tolist()}

    def _on_link(self, geometry: TrackGeometry, point: Floats) -> tuple[int, float, float]:
        """The link whose middle the point is on, the share of it, and its length."""
        sectors, firsts = geometry.sectors, first_sectors(geometry)
        rows = np.flatnonzero(sectors.routes == self._route)
        u, across, _, beyond = place_in(sectors.corners[rows], point)
        off_deck = np.abs(road_height(sectors.height_terms[rows].T, u, across) - point[2])
        best = int((beyond + np.abs(across) * self._width / 2.0 + off_deck).argmin())
        link = int(np.searchsorted(firsts, rows[best], "right")) - 1
        along = running_total(sectors.lengths[firsts[link] :][: geometry.gates.counts[link] + 1])
        reached = np.interp(rows[best] - firsts[link] + u[best], np.arange(len(along)), along)
        return link, float(reached / along[-1]), float(along[-1])
