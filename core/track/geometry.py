"""Compiling a track: its layout, and what the checks find in that."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from .. import inputs
from ..arrays import Floats
from ..diagnostics import Diagnostic, diagnose, refuse_errors
from ..level import Track
from ..limits import FARTHEST
from ..malformed import well_formed
from ..precision import stored_headings, stored_numbers
from .checks import CODES, check_track
from .layout import Layout, lay_out
from .routes import trace


@dataclass(frozen=True, eq=False, kw_only=True)
class TrackGeometry(Layout):
    """A compiled track. Arrays have one row per node, in the order of `track.nodes`."""

    _measures: Floats = field(repr=False)
    """(nodes, 6): x, y, z, the width, the racing line and the heading, as they were given."""
    _malformed: tuple[Diagnostic, ...]
    """If there are any, `track` has stand-ins for the values that they name."""

    @property
    def closed(self) -> bool:
        return self.topology.closed

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self._malformed or check_track(*_as_stored(self))


def compile_track(track: Track) -> TrackGeometry:
    """Derive a track's geometry. A half-built track gives what can be drawn, and diagnostics."""
    track, found = well_formed(track, Track)
    nodes = track.nodes
    measures = np.empty((len(nodes), 7))
    coordinates = chain.from_iterable([node.position for node in nodes])
    measures[:, :3] = np.fromiter(coordinates, np.float64, 3 * len(nodes)).reshape(-1, 3)
    measures[:, 3] = [node.width for node in nodes]
    measures[:, 4] = [node.racing_line for node in nodes]
    measures[:, 5] = [node.heading or 0.0 for node in nodes]
    measures[:, 6] = [node.bank for node in nodes]
    return TrackGeometry(
        **vars(lay_out(track, trace(track), measures)),
        _measures=measures,
        _malformed=diagnose(found, CODES, track.name),
    )


def require_geometry(geometry: TrackGeometry, action: str) -> None:
    """Raise unless it is the geometry of a track whose values all have the right type."""
    inputs.require(geometry, TrackGeometry, "The geometry")
    if geometry._malformed:
        refuse_errors(geometry._malformed, action)


def _as_stored(geometry: TrackGeometry) -> tuple[Layout, Floats]:
    """The layout that a Blender scene and a race have of the same track, and its measures."""
    given = geometry._measures
    measures, in_range = given.copy(), np.abs(given[:, 5]) <= FARTHEST
    measures[:, :5] = stored_numbers(given[:, :5])
    measures[in_range, 5] = stored_headings(given[in_range, 5])
    if np.array_equal(measures, given, equal_nan=True):
        return geometry, measures
    return lay_out(geometry.track, geometry.topology, measures), measures
