"""The automatic fix for each diagnostic of a track that has one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ..arrays import dot, norm, unit
from ..errors import TrackwrightError
from ..fix import Fix, renumbered
from ..level import Track
from . import edits, height_fixes, stored_line
from .draft import Draft
from .geometry import compile_track
from .routes import NONE, trace
from .twins import dissolve_twins
from .unpinching import ease_bends
from .untangling import SECTOR_CODES, untangle

_NODES_TRIED = 12


def _errors(track: Track) -> tuple[int, int, int]:
    """How many errors that Untangle does not mend, how many in all, and how many pinched bends."""
    found = compile_track(track).diagnostics
    errors = [each.code for each in found if each.severity == "error"]
    pinches = sum(each.code == "pinched_bend" for each in found)
    return sum(code not in SECTOR_CODES for code in errors), len(errors), pinches


def _best(track: Track, candidates: Iterator[Track], failure: str) -> Track:
    """The first candidate with the fewest errors, if that is fewer than the track has."""
    best = min((track, *candidates), key=_errors)
    if best is track:
        raise TrackwrightError(failure)
    return best


def _start_at_head(track: Track, _ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    prev = trace(replace(track, start=-1)).prev
    heads = [node for node, before in zip(track.nodes, prev, strict=True) if before == NONE]
    leading = [node for node in heads if node.next is not None]
    return replace(track, start=(leading or track.nodes)[0].id)


def _start_at_last(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    return replace(track, start=ids[-1])


def _remove_bad_links(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    node, others = edits.node_of(track, ids[0]), {each.id for each in track.nodes} - {ids[0]}
    if node.branch and (node.branch.to not in others or node.branch.to == node.next):
        node = replace(node, branch=None)
    if node.next is not None and node.next not in others:
        node = edits.redirect(node, node.next, None)
    return edits.with_nodes(track, node)


def _in_line_with(track: Track, node_id: int, sign: float) -> list[int]:
    """The ids of the main route's nodes that lie best ahead of a node, or with -1, behind it."""
    geometry = compile_track(track)
    at, main = geometry.topology.index[node_id], np.array(geometry.node_topology.main)
    spans = sign * (geometry.centres[main] - geometry.centres[at])
    alignment = np.minimum(
        dot(unit(spans), geometry.forward[at]), dot(unit(spans), geometry.forward[main])
    )
    order = np.argsort(norm(spans) / np.maximum(alignment, 1e-3) ** 2)[:_NODES_TRIED]
    return [track.nodes[i].id for i in main[order]]


def _merge(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    merges = (edits.change(track, ids[-1], next=to) for to in _in_line_with(track, ids[-1], 1.0))
    return _best(track, merges, f"No node lies well ahead of node {ids[-1]}; extend it.")


def _fork(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    behind = (edits.node_of(track, each) for each in _in_line_with(track, ids[0], -1.0))
    forks = [edits.join(track, n.id, ids[0]) for n in behind if not n.branch and n.id != ids[1]]
    if not forks:
        raise TrackwrightError(f"No node behind node {ids[0]} is free to fork; insert one.")
    return min(forks, key=_errors)


def _ease(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    return ease_bends(track, ids)


def _dissolve_twin(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    draft = Draft(track)
    dissolve_twins(draft, [ids])
    return stored_line.carried(track, draft.track())


def _delete(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    return edits.dissolve(track, ids)


def _widen(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    width, chosen = 2.0 * track.vehicle.width, set(ids)
    return edits.with_nodes(
        track, *(replace(n, width=width) for n in track.nodes if n.id in chosen)
    )


def _renumber_markers(track: Track, _ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    used = {marker.id for marker in track.markers}
    unused = (each for each in count(1) if each not in used)
    return replace(track, markers=renumbered(track.markers, unused))


def _with_markers_carried(fix: Fix[Track]) -> Fix[Track]:
    """It weighs the road's problems alone, and the markers then follow whatever it chose."""

    def mend(track: Track, ids: Sequence[int], new_ids: Iterator[int]) -> Track:
        return edits.markers_carried(track, fix.mend(replace(track, markers=()), ids, new_ids))

    return fix._replace(mend=mend)


_OF_THE_ROAD: dict[str, Fix[Track]] = {
    "missing_start": Fix("Set a Start", _start_at_head),
    "dangling_link": Fix("Remove the Link", _remove_bad_links),
    "self_link": Fix("Remove the Link", _remove_bad_links),
    "redundant_branch": Fix("Remove the Branch", _remove_bad_links),
    "loop_misses_start": Fix("Start in the Loop", _start_at_last),
    "branch_dead_end": Fix("Merge Ahead", _merge),
    "branch_bypasses_start": Fix("Start at the Merge", _start_at_last),
    "zero_length_sector": Fix("Dissolve One", _dissolve_twin),
    "concave_sector": Fix("Untangle", untangle),
    "twisted_sector": Fix("Untangle", untangle),
    "pinched_bend": Fix("Ease the Bend", _ease),
    "branch_without_fork": Fix("Reconnect", _fork),
    "unreachable_nodes": Fix("Delete Them", _delete, deletes=True),
    "too_narrow": Fix("Widen", _widen),
    "too_steep": Fix("Ease the Gradient", height_fixes.ease_gradient),
    "low_headroom": Fix("Make Room", height_fixes.make_room),
    "ledge": Fix("Close the Ledge", height_fixes.close_ledge),
}
FIXES: dict[str, Fix[Track]] = {
    **{code: _with_markers_carried(fix) for code, fix in _OF_THE_ROAD.items()},
    "duplicate_marker_id": Fix("Renumber the Copies", _renumber_markers),
}
"""By diagnostic code."""
