"""Finding the racing line of least curvature or least time inside a clearance."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from .. import inputs
from ..diagnostics import Diagnostic, Severity, refuse_errors
from ..errors import TrackwrightError
from ..level import Track
from ..limits import FARTHEST
from ..track.geometry import blocking, compile_track
from ..track.layout import nearest_nodes
from ..track.names import node_names
from ..track.search import Search, usual_clearance
from ..track.stored_line import with_line
from .quickening import Quickening

Objective = Literal["curvature", "time"]

CODES: dict[str, Severity] = {"narrower_than_clearance": "warning", "line_kept": "warning"}


@dataclass(frozen=True, slots=True)
class OptimisedLine:
    """A track with its new racing line, and the places where that falls short."""

    track: Track
    diagnostics: tuple[Diagnostic, ...]


def optimise_line(
    track: Track, *, clearance: float | None = None, objective: Objective = "curvature"
) -> OptimisedLine:
    """Set the racing line of the main route, then of each branch between its fork and its merge.

    `clearance` is the least distance from the line to an edge. None gives half the vehicle's
    width and 0.25 m, which shrinks with a model. Pinned nodes, and nodes on no complete route, keep
    their positions. Any other line than the default one turns `keep_optimal` off, which would
    replace it.
    """
    if not isinstance(objective, str) or objective not in get_args(Objective):
        given = inputs.shown(objective)
        raise TrackwrightError(f"The objective is {given}; use 'curvature' or 'time'.")
    if clearance is not None:
        if not inputs.is_number(clearance):
            inputs.refuse(clearance, "The clearance", "a number")
        clearance = float(clearance)
    if clearance is not None and not 0.0 <= clearance <= FARTHEST:
        raise TrackwrightError(f"The clearance is {clearance:g} m; use a distance of 0 or more.")
    geometry = compile_track(track)
    refuse_errors(blocking(geometry), "optimise the line")
    track = geometry.track
    usual = clearance is None and objective == "curvature"
    if clearance is None:
        clearance = usual_clearance(track.vehicle)

    search = (Quickening if objective == "time" else Search)(geometry, clearance)
    search.smooth()
    if isinstance(search, Quickening):
        search.quicken()
    faulty = search.faulty

    narrow = "The road is too narrow for a clearance of {} m at {}; widen it or ask for less."
    kept = "The line is unchanged at {1}, beside a concave or twisted sector; mend the sector."
    diagnostics = tuple(
        Diagnostic(
            code,
            CODES[code],
            ids,
            text.format(f"{clearance:g}", node_names(track, ids)),
            track.name,
        )
        for code, text, marked in (
            ("narrower_than_clearance", narrow, search.too_narrow() & ~faulty),
            ("line_kept", kept, faulty),
        )
        if (ids := tuple(nearest_nodes(geometry, np.flatnonzero(marked))))
    )
    found = with_line(geometry, search.across())
    return OptimisedLine(replace(found, keep_optimal=track.keep_optimal and usual), diagnostics)
