"""Compiling a track: its layout, and what the checks find in that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress
from operator import is_not

import numpy as np

from .. import inputs
from ..arrays import Floats
from ..diagnostics import Diagnostic, diagnose, refuse_errors
from ..fields import fields_of
from ..level import Node, Track
from ..limits import FARTHEST
from ..line_text import DECIMALS
from ..malformed import well_formed
from ..precision import far_axes, stored_headings, stored_numbers
from .checks import BLOCKING, CODES, check_track, may_block
from .jumps import check_jumps
from .layout import CORNER, HEADING, STEER, TURNED, Layout, inherit, lay_out, points_at
from .links import links_of
from .routes import trace
from .search import Search, usual_clearance
from .section import JUMP, stretches
from .spacing import BANK, LINE, WIDTH
from .stations import line_stations


@dataclass(frozen=True, eq=False, kw_only=True)
class TrackGeometry(Layout):
    """A compiled track. Arrays have one row per gate: first the nodes', in their order."""

    _measures: Floats = field(repr=False)
    """What it was laid out from."""
    _malformed: tuple[Diagnostic, ...]
    """If there are any, `track` has stand-ins for the values that they name."""

    @property
    def closed(self) -> bool:
        return self.topology.closed

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        found = self._faults
        if (found and found[0].severity == "error") or JUMP not in stretches(self, "span"):
            return found
        return found + diagnose(check_jumps(self, self.line), CODES, self.track.name)

    @cached_property
    def _faults(self) -> tuple[Diagnostic, ...]:
        """The diagnostics that need no racing line, and so all of the errors."""
        return self._malformed or check_track(*_as_stored(self))

    @cached_property
    def across(self) -> Floats:
        """Where the racing line crosses each gate, from -1 to 1.

        On a track that keeps its line optimal, the first look at the line finds it.
        """
        if not self.track.keep_optimal or blocking(self):
            return self.authored_across
        search = Search(self, usual_clearance(self.track.vehicle))
        search.smooth()
        found = np.clip(search.across(), -1.0, 1.0).round(DECIMALS)
        return np.where(np.isnan(found), self.authored_across, found)

    @cached_property
    def line(self) -> Floats:
        """(gates, 3): the racing line's points."""
        return points_at(self, self.across)

    @property
    def line_stations(self) -> Floats:
        """The racing line's length from the start, along the gate's own route, or else NaN."""
        return self._along_line[0]

    @property
    def line_length(self) -> float:
        return self._along_line[1]

    @cached_property
    def _along_line(self) -> tuple[Floats, float]:
        return line_stations(self.topology, self.line)


def compile_track(track: Track) -> TrackGeometry:
    """Derive a track's geometry. A half-built track gives what can be drawn, and diagnostics."""
    track, found = well_formed(track, Track)
    measures, topology = _measures_of(track.nodes), trace(track)
    return TrackGeometry(
        **vars(lay_out(track, topology, measures, links_of(topology))),
        _measures=measures,
        _malformed=diagnose(found, CODES, track.name),
    )


def recompile(before: TrackGeometry, track: Track) -> TrackGeometry:
    """As `compile_track`, but quicker where the links, and most nodes, are those of `before`."""
    old, new = before.track.nodes, track.nodes
    if before._malformed or len(old) != len(new) or before.track.start != track.start:
        return compile_track(track)
    rows = list(compress(range(len(new)), map(is_not, old, new)))
    changed = [new[row] for row in rows]
    if len(rows) == 1 and type(changed[0]) is Node and _same_settings(track, before.track):
        sound = well_formed(changed[0], Node)[0] is changed[0]
    else:
        sound = well_formed(part := replace(track, nodes=tuple(changed)), Track)[0] is part
    if not sound or any(wiring_of(old[row]) != wiring_of(new[row]) for row in rows):
        return compile_track(track)
    measures = before._measures.copy()
    measures[:, rows] = _measures_of(changed)
    layout = lay_out(track, before.node_topology, measures, before.links)
    geometry = TrackGeometry(**vars(layout), _measures=measures, _malformed=())
    inherit(geometry, before, rows)
    return geometry


def _same_settings(one: Track, other: Track) -> bool:
    """Whether all but their nodes are the very same objects."""
    names = (each.name for each in fields_of(Track) if each.name != "nodes")
    return all(getattr(one, name) is getattr(other, name) for name in names)


def wiring_of(node: Node) -> tuple[int, int | None, int | None]:
    """The node's id, and the ids that it leads to."""
    return node.id, node.next, node.branch.to if node.branch else None


def _measures_of(nodes: Sequence[Node]) -> Floats:
    measures = np.empty((CORNER + 1, len(nodes)))
    coordinates = chain.from_iterable([node.position for node in nodes])
    measures[:3] = np.fromiter(coordinates, np.float64, 3 * len(nodes)).reshape(-1, 3).T
    measures[WIDTH] = [node.width for node in nodes]
    measures[BANK] = [node.bank for node in nodes]
    measures[LINE] = [node.racing_line for node in nodes]
    measures[STEER] = [node.steer for node in nodes]
    measures[HEADING] = [node.heading or 0.0 for node in nodes]
    measures[TURNED] = [node.heading is not None for node in nodes]
    measures[CORNER] = [node.corner for node in nodes]
    return measures


def blocking(geometry: TrackGeometry) -> list[Diagnostic]:
    """The errors that no line can be found round. On a sound track it skips most checks."""
    if not geometry._malformed and not may_block(geometry, geometry._measures):
        return []
    return [each for each in geometry._faults if each.code in BLOCKING]


def refuse_faults(geometry: TrackGeometry, action: str) -> None:
    """Raise if it has any error. That needs no racing line, as some warnings do."""
    refuse_errors(geometry._faults, action)


def require_geometry(geometry: TrackGeometry, action: str) -> None:
    """Raise unless it is the geometry of a track whose values all have the right type."""
    inputs.require(geometry, TrackGeometry, "The geometry")
    if geometry._malformed:
        refuse_errors(geometry._malformed, action)


def _as_stored(geometry: TrackGeometry) -> tuple[Layout, Floats]:
    """The layout that a Blender scene and a race have of the same track, and its measures."""
    given = geometry._measures
    if far_axes(given[:3].T).any():
        return geometry, given
    measures, in_range = given.copy(), np.abs(given[HEADING]) <= FARTHEST
    measures[:HEADING] = stored_numbers(given[:HEADING])
    measures[HEADING, in_range] = stored_headings(given[HEADING, in_range])
    if np.array_equal(measures, given, equal_nan=True):
        return geometry, measures
    return lay_out(geometry.track, geometry.node_topology, measures, geometry.links), measures
