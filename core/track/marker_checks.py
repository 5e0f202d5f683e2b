"""Finding what is wrong with a track's markers.

A marker's id is no node's, so these findings list no ids. They have the marker's position.
"""

from collections.abc import Iterator

import numpy as np

from ..diagnostics import Finding
from ..level import Marker
from ..limits import FARTHEST
from ..out_of_range import POSITION_NEED, needs_of
from .layout import Layout
from .markers import out_of_reach, positions_of, road_under
from .names import marker_label
from .routes import NONE


def check_markers(layout: Layout) -> Iterator[Finding]:
    if not (markers := layout.track.markers):
        return
    placed = np.abs(positions_of(markers)).max(axis=1) <= FARTHEST

    def finding(code: str, i: int, fault: str) -> Finding:
        message = f"Marker {marker_label(markers[i])} {fault}."
        return (code, (), message, markers[i].position) if placed[i] else (code, (), message)

    needs = needs_of(Marker, markers, {})
    needs |= dict.fromkeys(np.flatnonzero(~placed).tolist(), POSITION_NEED)
    first: dict[int, int] = {}
    for i, marker in enumerate(markers):
        if not marker.kind.strip():
            yield finding("bad_value", i, "has no kind; give it one, such as item or boost")
        if i in needs:
            yield finding("bad_value", i, f"is out of range; give it {needs[i]}")
        if first.setdefault(marker.id, i) != i:
            yield finding("duplicate_marker_id", i, "has the id of another; give it a new one")
    places = road_under(layout)
    far = placed & (places.sectors != NONE) & out_of_reach(layout, places)
    for i in np.flatnonzero(far).tolist():
        beside, above = places.beside[i], places.above[i]
        way = "from" if beside >= abs(above) else "over" if above > 0.0 else "under"
        metres = np.format_float_positional(max(beside, abs(above)), 3, fractional=False, trim="-")
        fault = f"is {metres} m {way} the nearest road, and will not follow it; move it nearer"
        yield finding("marker_far_from_road", i, fault)
