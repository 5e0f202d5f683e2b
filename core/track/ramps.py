"""Building a jump that cars can clear."""

from collections.abc import Iterator

from ..arrays import norm
from ..errors import TrackwrightError
from ..level import Track
from . import along, edits
from .geometry import compile_track
from .names import node_label

# Lengths are in road widths.
_SHORTEST = 2.0  # A shorter link has no room for a ramp, and is all gap.
_RAMP = 1.0
_RISE = 0.1
_GAPS = (1.0, 0.7, 0.4)
_ROOM = 3.5  # On a shorter link, the whole jump is scaled down.
_RUN_UP = 0.4  # The share of the link's spare length that comes before the ramp.


def with_jump(track: Track, node_id: int, new_ids: Iterator[int]) -> tuple[Track, int]:
    """The track with a jump between a node and the next, and the id of the jump's lip.

    If the link is short, or cars would clear all of it, it becomes the gap. Otherwise it gets a
    ramp, and the longest of a few gaps that the slowest driver clears, or else the shortest.
    """
    node, geometry = edits.node_of(track, node_id), compile_track(track)
    if node.next not in geometry.rows or node.next is None:
        raise TrackwrightError(
            f"Node {node_label(node)} is an end; select the node before the jump."
        )
    points = along.fine_measures(geometry, [geometry.rows[node_id], geometry.rows[node.next]])
    length = float(norm(points[1:, :2] - points[:-1, :2]).sum())
    whole = edits.change(track, node_id, span="jump")
    if length <= _SHORTEST * node.width or _is_cleared(whole, node_id):
        return whole, node_id
    unit = min(node.width, length / _ROOM)
    foot, lip, landing = (next(new_ids) for _ in range(3))
    start, ramp = _RUN_UP * (length - (_RAMP + _GAPS[0]) * unit), _RAMP * unit
    track = edits.insert(track, {(node_id, node.next): foot}, start / length)
    track = edits.insert(track, {(foot, node.next): lip}, ramp / (length - start))
    x, y, z = edits.node_of(track, lip).position
    for gap in _GAPS:
        built = edits.insert(
            track, {(lip, node.next): landing}, gap * unit / (length - start - ramp)
        )
        built = edits.change(built, lip, position=(x, y, z + _RISE * unit), span="jump")
        if _is_cleared(built, lip):
            break
    return built, lip


def _is_cleared(track: Track, lip: int) -> bool:
    """An error elsewhere keeps the jumps from being checked, and so counts as no."""
    return not any(
        each.severity == "error" or (each.code == "jump_not_cleared" and lip in each.nodes)
        for each in compile_track(track).diagnostics
    )
