"""What every part of a track's mesh needs to know of the road.

A place along the sectors is a mark: a sector's row, plus the share of it that lies behind.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, cross, norm, running_total
from ..level import Look
from .geometry import TrackGeometry
from .height import road_height
from .mouths import Mouth, find_mouths
from .overlaps import covered, joined, neighbours
from .section import JUMP, Section, section_of, stretches

# In road widths.
SPECK = 2e-4
"""An edge that is shorter becomes a point."""
_SLIVER = 0.002
_STUB = 0.05
_NEAR = 0.18

COLUMNS = 8
"""Of the faces in the mouth of a branch, which are about square."""
_LAYER = 0.0005, 0.005  # In road widths, and at most in metres.
_MOST_CUTS = 200_000  # Shared out among the sectors, for twists and again for kerbs.
_LINKS = 4099, 2**24 - 3  # A link's key is a hash of its nodes' ids that a float32 holds exactly.


@dataclass(frozen=True, kw_only=True)
class Roadway:
    geometry: TrackGeometry
    section: Section
    spans: Ints
    """Of each sector, as are `surfaces`."""
    surfaces: Ints
    gates: Ints
    """(2, sectors): the entry and the exit."""
    breadths: Floats
    """At each gate, square to the road. A mitred gate is longer than that."""
    layer: float
    """Metres between faces that would otherwise flicker through each other.

    A twisted face may stand this far off the road too. Four are 2 cm, which nothing may exceed.
    """
    lifts: Floats
    """Of each sector's surface. The main route lies on top, and each branch a little under it."""
    marks: Floats
    """Where the surface is cut across."""
    sags: Floats
    """How far each sector's faces may stand off the road."""
    neighbours: tuple[Ints, Ints]
    mouths: list[Mouth]
    fine: Bools
    """The sectors in those."""

    @property
    def width(self) -> float:
        return self.section.width

    @property
    def most_cuts(self) -> int:
        return _most_cuts(len(self.spans))

    @cached_property
    def driven(self) -> Floats:
        """The length of all the sectors before each."""
        return running_total(self.geometry.sectors.lengths)

    @cached_property
    def links(self) -> tuple[Floats, Floats, Floats]:
        """For each sector: its link's key, how far along the sectors that begins, its length."""
        sectors, (factor, prime) = self.geometry.sectors, _LINKS
        ids = np.array([node.id % prime for node in self.geometry.track.nodes], np.int64)
        keys = (ids[sectors.from_nodes] * factor + ids[sectors.to_nodes]) % prime
        begins = np.diff(keys, prepend=-1) != 0
        bounds, link = self.driven[np.append(begins, True)], np.cumsum(begins) - 1
        return keys.astype(np.float64), bounds[link], np.maximum(np.diff(bounds), 1e-9)[link]

    def distances(self, rows: Ints, along: Floats) -> Floats:
        distances: Floats = along * self.geometry.sectors.lengths.take(rows)
        distances += self.driven.take(rows)
        return distances

    def marks_at(self, distances: Floats) -> Floats:
        marks: Floats = np.interp(distances, self.driven, np.arange(len(self.driven)))
        return marks

    def points(self, rows: Ints, along: Floats, across: Floats) -> Floats:
        """(marks, 2, 3), from two shares of the way from the left edge to the right at each mark.

        What lies beside the road is level with its edge.
        """
        sectors, points = self.geometry.sectors, np.empty((len(rows), 2, 3))
        for axis, (entry_left, entry_right, exit_right, exit_left) in enumerate(sectors.columns):
            left, span = (
                entry.take(rows) + along * (exit_ - entry).take(rows)
                for entry, exit_ in ((entry_left, exit_left), (entry_right, exit_right))
            )
            span -= left
            for side, shares in enumerate(across.clip(0.0, 1.0) if axis == 2 else across):
                np.add(left, shares * span, out=points[:, side, axis])
        if sectors.creases is not None:
            terms = sectors.height_terms.take(rows, axis=0).T
            for side, shares in enumerate(across):
                points[:, side, 2] = road_height(terms, along, 2.0 * shares - 1.0)
        return points

    def hidden(self, *lines: Floats) -> Floats:
        """The marks between which any of these lines is on another road. See `covered`."""
        sectors, margin = self.geometry.sectors, _SLIVER * self.width
        found = np.concatenate([covered(sectors, self.neighbours, x.T, margin) for x in lines])
        if len(found):  # A branch begins on the other road's edge, and must leave no stub there.
            rows = found[:, 0].astype(np.int64)
            bounds = np.column_stack([rows, rows + 1])
            routes = np.concatenate([[0], sectors.routes, [0]])
            outer = (routes[rows + 1, None] > 0) & (
                routes[rows + 1, None] != routes[np.add(bounds, (0, 1))]
            )
            short = np.abs(found - bounds) * sectors.lengths[rows, None] < _STUB * self.width
            found = np.where(outer & short, bounds, found)
        return joined(found)

    def with_marks(self, marks: Floats, more: Floats) -> Floats:
        """Both, in order, but for those of `more` that would leave a sliver."""
        if not len(more):
            return marks
        more = more[(more > 0.0) & (more < marks[-1])]
        after = np.searchsorted(marks, more)
        room = np.minimum(marks[after] - more, more - marks[after - 1])
        room *= self.geometry.sectors.lengths[more.astype(np.int64)]
        marks = np.sort(np.concatenate([marks, more[room > _SLIVER * self.width]]), kind="stable")
        return marks.compress(np.append(True, marks[1:] != marks[:-1]))

    def rooms(self, rows: Ints, side: int) -> Floats:
        """(2, rows): how far each gate can go on past that edge, in its own lengths.

        In a tight bend the gates meet just past the edge, and all must stop short of that.
        """
        corners = self.geometry.sectors.columns[:2].take(rows, axis=2).T
        entry, exit_ = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 3]
        edge = corners[:, 3 - side] - corners[:, side]
        crossings = np.array([cross(exit_, edge), cross(entry, edge)])
        closing = cross(entry, exit_) * (-1.0 if side else 1.0)
        rooms = 0.9 * np.maximum(crossings, 0.0) / np.maximum(closing, 1e-12)
        return np.where(closing > 1e-12, rooms, np.inf)


def roadway_of(geometry: TrackGeometry, *, crossings: bool = False) -> Roadway:
    """For a track with a sector or more. Finding where a route `crossings` itself takes longer."""
    sectors, section, spans = geometry.sectors, section_of(geometry), stretches(geometry, "span")
    gates, width = np.array([sectors.source, sectors.target]), section.width
    ends = geometry.right - geometry.left
    lengths = norm(ends)
    breadths = lengths.copy()
    for each in gates[::-1]:  # Backwards, so that the main route has the last word at a fork.
        square = np.abs(cross(ends.take(each, axis=0), sectors.directions))
        breadths[each[::-1]] = square[::-1]
    layer = min(_LAYER[0] * width, _LAYER[1])
    depth = np.where(sectors.routes < 0, sectors.routes.max() + 1, sectors.routes)
    near = between_roads(neighbours(sectors, _NEAR * width, own=crossings), spans)
    # A flat track that uses nothing new keeps the first release's one face to a sector.
    track, surfaces = geometry.track, stretches(geometry, "surface")
    new = track.shape == "smooth" or track.look != Look() or bool(surfaces.any())
    mouths, fine = find_mouths(sectors, near, width, level=new), np.zeros(len(sectors), np.bool_)
    for mouth in mouths:
        fine[mouth.rows] = True
    sags = _sags(sectors.columns)
    wanted = np.maximum(sags / layer, fine * sectors.lengths * COLUMNS / width)
    cuts = np.clip(np.ceil(wanted), 1, _most_cuts(len(sectors))).astype(np.int64)
    rows, places = counted(cuts)
    return Roadway(
        geometry=geometry,
        section=section,
        spans=spans,
        surfaces=surfaces,
        gates=gates,
        breadths=np.maximum(breadths, np.maximum(lengths / 4.0, SPECK * width)),
        layer=layer,
        lifts=layer * (1.0 + 0.4 / (1.0 + depth)),
        marks=np.append(rows + places / cuts[rows], len(sectors)),
        sags=sags / cuts,
        neighbours=near,
        mouths=mouths,
        fine=fine,
    )


def between_roads(pairs: tuple[Ints, Ints], spans: Ints) -> tuple[Ints, Ints]:
    """Without the pairs that have a jump, where there is no road."""
    rows, others = pairs
    real = (spans[rows] != JUMP) & (spans[others] != JUMP)
    return rows[real], others[real]


def _most_cuts(sectors: int) -> int:
    return min(max(_MOST_CUTS // sectors, 16), 1000)


def _sags(columns: Floats) -> Floats:
    """How far each sector's diagonals pass above and below the road: half of their own gap."""
    a, b, c, d = columns.transpose(1, 2, 0)
    one, other, twist = c - a, d - b, a - b + c - d
    area = cross(one, other)
    volume = twist[:, 2] * area + one[:, 2] * cross(other, twist) + other[:, 2] * cross(twist, one)
    sags: Floats = np.abs(volume) / np.where(area > 0.0, 4.0 * area, np.inf)
    return sags
