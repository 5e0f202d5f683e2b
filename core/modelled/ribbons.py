"""Tracks from a ribbon: rows of x, y, z, width and bank, close together along a road."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Floats, cross, dot, norm, rightward, unit
from ..errors import TrackwrightError
from ..level import Track
from ..limits import STEEPEST_BANK
from ..track.edits import with_ids
from ..track.gates import SHORTEST_LINK
from ..track.routes import trace
from ..track.shapes import suited, track_through
from ..track.simplify import simplify

WIDTH, BANK = 3, 4
_TOLERANCE = 0.02  # In road widths.
_HEIGHT_SHARE = 0.35  # Of the tolerance. A road that floats or sinks shows sooner.


def usual_tolerance(width: float) -> float:
    return _TOLERANCE * width


def ribbon_between(one: Floats, other: Floats, *, closed: bool) -> Floats:
    """From the two ends of each of a road's cross lines, which may be askew or either way round."""
    centres, spans = (one + other) / 2.0, other - one
    steps = np.diff(centres, axis=0, append=centres[:1])
    behind, ahead = np.roll(steps, 1, axis=0), steps.copy()
    if not closed:
        behind[0], ahead[-1] = ahead[0], behind[-1]
    forward = unit(unit(behind) + unit(ahead))
    aside = dot(spans, rightward(forward))
    # What an askew line gains by running up the road is no bank.
    grades = (behind + ahead)[:, 2] / np.maximum(norm(behind) + norm(ahead), 1e-12)
    rises = (spans[:, 2] - grades * dot(spans, forward)) * np.sign(aside)
    widths = (np.abs(cross(spans, unit(behind))) + np.abs(cross(spans, unit(ahead)))) / 2.0
    return np.column_stack([centres, widths, np.degrees(np.arctan2(rises, np.abs(aside)))])


def straight_track(name: str, ribbon: Floats, *, closed: bool) -> Track:
    """With a node at each row, but for one that repeats the last."""
    steps = norm(np.diff(ribbon, axis=0, append=ribbon[:1] if closed else ribbon[-1:] + 1.0))
    ribbon = ribbon[steps > 10.0 * SHORTEST_LINK]
    if len(ribbon) < 2 + closed:
        raise TrackwrightError(f"{name} has no length as seen from above; lay it flat.")
    banks = ribbon[:, BANK].round(2) + 0.0
    for faults, fault in (
        (np.abs(banks) - STEEPEST_BANK, f"is banked past the limit of {STEEPEST_BANK:g}°"),
        (SHORTEST_LINK - ribbon[:, WIDTH], "has no width"),
    ):
        if faults.max() > 0.0:
            x, y = ribbon[faults.argmax(), :2]
            raise TrackwrightError(
                f"{name} {fault} at x = {x:.1f} m, y = {y:.1f} m; mend it there."
            )
    track = track_through(name, ribbon[:, :3], ribbon[:, WIDTH], closed=closed)
    nodes = (replace(x, bank=bank) for x, bank in zip(track.nodes, banks.tolist(), strict=True))
    return replace(track, nodes=tuple(nodes))


def smooth_track(name: str, ribbon: Floats, tolerance: float, *, closed: bool) -> Track:
    """With a few nodes, numbered in driving order, and a car that suits its width."""
    dense = straight_track(name, ribbon, closed=closed)
    track = few_nodes(dense, tolerance, itertools.count(1))
    return replace(suited(track), keep_optimal=True)


def few_nodes(
    dense: Track,
    tolerance: float,
    new_ids: Iterator[int],
    ids: Collection[int] | None = None,
    keep: Collection[int] = (),
) -> Track:
    """Simplified. The nodes that are not in `keep` take new ids, in driving order."""
    track = simplify(dense, tolerance, ids, keep, height_share=_HEIGHT_SHARE, full_width=True)
    topology = trace(track)
    order = [*topology.main, *itertools.chain(*topology.branches), *range(len(track.nodes))]
    nodes = tuple(track.nodes[row] for row in dict.fromkeys(order))
    renamed = {node.id: node.id if node.id in keep else next(new_ids) for node in nodes}
    return with_ids(replace(track, nodes=nodes, start=nodes[0].id), renamed)
