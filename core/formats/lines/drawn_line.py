"""A smooth track along a line that was surveyed, or drawn on a map.

Such a line has a point wherever it turns: many in a bend, and none along a straight. One curve
through them all would swing wide of the straights. So a straight gets a node in its middle, which
holds it straight, and a turn between two straights becomes an arc.
"""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats, norm
from ...errors import TrackwrightError
from ...level import Node, Track
from ...limits import FARTHEST
from ...precision import stored_numbers
from ...track.geometry import compile_track
from ..limits import limit_nodes
from .centre_line import linked
from .going_round import goes_round, lap_end
from .polylines import turns_between

_WIDTH, _PLACE = 3, 4  # A row is x, y, z, and these.
_CLOSEST = 0.3  # Widths between nodes. A nearer point tells more of its own error than of the road.
_KINK = math.radians(100.0)
_BOW = 0.2  # Widths by which the curve may leave the line.
_CORNER = math.radians(65.0)
_ROOM = 0.5  # A link's length in widths, times this, is the turn in radians that it can take.
_SLIGHT = math.radians(0.2)
_RADIUS = 0.9  # Widths, of a corner's arc.
_LONGEST_CUT = 2.0  # Widths before a corner at which an arc of that radius may begin.
_FEWEST_WIDTHS = 30.0  # A road too wide for its length is shaped as a narrower one would be.
_MOST_WIDTHS = 1500.0  # And the reverse.
_SHORTEST = 0.01  # Metres between nodes.
_FAR = 20_000.0
_ROUNDS = 8


def track_along(
    name: str, points: Floats, widths: float | Floats, closed: bool | None = None
) -> Track:
    """A track with no errors along (n, 3) points. With None, it is closed if it goes round."""
    return placed_track(name, points, widths, closed)[0]


def placed_track(
    name: str, points: Floats, widths: float | Floats, closed: bool | None = None
) -> tuple[Track, Floats]:
    """The same, and each node's place among the points: 0.5 is midway between the first two."""
    rows = np.column_stack([points, np.broadcast_to(widths, len(points)), np.arange(len(points))])
    if not (np.abs(rows) <= FARTHEST).all() or not (rows[:, _WIDTH] >= _SHORTEST).all():
        raise TrackwrightError(
            f"its line needs positions within {FARTHEST:,.0f} m, and widths from {_SHORTEST} m up"
        )
    # A track is checked as a scene would store it, which far from the origin is to the metre.
    far = np.round(rows[:1, :3].sum(axis=0) / _FAR) * _FAR
    rows[:, :3] -= far
    if len(rows) > 1:
        width = float(np.median(rows[:, _WIDTH]))
        closed = goes_round(points, width) if closed is None else closed
        rows = rows[: lap_end(points, width)] if closed else rows
        length = norm(np.diff(rows, axis=0)).sum()
        size = max(min(width, length / _FEWEST_WIDTHS), min(length / _MOST_WIDTHS, 4.0 * width))
        gap = max(_CLOSEST * size, _SHORTEST, 1e-5 * np.abs(rows[:, :2]).max())
        rows = _cleaned(rows, closed, gap)
        if len(rows) > 2:
            rows = _cleaned(_shaped(rows, closed, size, len(points)), closed, gap / 2.0)
    for _ in range(_ROUNDS):
        if len(rows) < (3 if closed else 2):
            break
        limit_nodes(len(rows))
        rows[:, :_PLACE] = stored_numbers(rows[:, :_PLACE].round(4))
        track = _through(name, rows, bool(closed))
        faults = [x.nodes for x in compile_track(track).diagnostics if x.severity == "error"]
        if not faults:
            rows[:, :3] += far
            return _through(name, rows, bool(closed)) if far.any() else track, rows[:, _PLACE]
        rows = np.delete(rows, [max(ids) - 1 for ids in faults if ids], axis=0)
    raise TrackwrightError("its line is too short, or doubles back too often, to be a road")


def _through(name: str, rows: Floats, closed: bool) -> Track:
    measures = rows[:, :_PLACE].tolist()
    nodes = [Node(i, (x, y, z), width) for i, (x, y, z, width) in enumerate(measures, 1)]
    return replace(linked(name, nodes, closed), shape="smooth")


def _cleaned(rows: Floats, closed: bool, gap: float) -> Floats:
    """Without repeats, points within `gap` of the one before, and short steps backwards."""
    points: list[complex] = (rows[:, 0] + 1j * rows[:, 1]).tolist()
    points += points[:1] * closed
    kept, last = [0], len(points) - 1
    for i, point in enumerate(points[1:], 1):
        while len(kept) > 1:
            before, after = points[kept[-1]] - points[kept[-2]], point - points[kept[-1]]
            if abs(after) < gap:
                if i < last:
                    break
            elif not _is_kink(before, after, gap):
                break
            kept.pop()
        if abs(point - points[kept[-1]]) >= gap:
            kept.append(i)
    return rows[[i for i in kept if i < len(rows)]]


def _is_kink(before: complex, after: complex, gap: float) -> bool:
    back = (after / before).real < math.cos(_KINK) * abs(after / before)
    return back and min(abs(before), abs(after)) < gap / _CLOSEST


def _shaped(rows: Floats, closed: bool, size: float, count: int) -> Floats:
    """With the straights' middles and the corners' arcs. `size` stands for the road's width."""
    ahead = np.roll(rows, -1, axis=0) - rows
    ahead[-1, _PLACE] += count
    behind, lengths = np.roll(ahead, 1, axis=0), norm(ahead)
    turns = np.abs(turns_between(behind, ahead))
    if not closed:
        turns[[0, -1]] = 0.0
    straight: Bools = lengths * (turns + np.roll(turns, -1)) / 16.0 > _BOW * size
    before, shorter = np.roll(straight, 1), np.minimum(lengths, np.roll(lengths, 1))
    # Beside a straight, the other link takes the whole turn, which a short one has no room for.
    cramped = (straight | before) & (turns * size > _ROOM * shorter)
    rounded = (straight & before & (turns > _SLIGHT)) | cramped | (turns > _CORNER)

    halves = np.clip(turns / 2.0, _SLIGHT / 2.0, 1.57)
    cuts = np.maximum(_BOW / np.tan(halves / 2), np.minimum(_RADIUS * np.tan(halves), _LONGEST_CUT))
    cuts = np.minimum(cuts * size, shorter / 2.0) * rounded
    onward = ahead / np.maximum(lengths, 1e-9)[:, None]
    entries = rows - np.roll(onward, 1, axis=0) * cuts[:, None]
    exits = rows + onward * cuts[:, None]
    apexes = rows + ((entries + exits) / 2.0 - rows) / (1.0 + np.cos(halves))[:, None]
    apexes[:, _PLACE] = rows[:, _PLACE]
    middles = (exits + rows + ahead - onward * np.roll(cuts, -1)[:, None]) / 2.0
    held = straight & (lengths - cuts - np.roll(cuts, -1) > size)

    # From each apex on, so that a lap still begins at its first point.
    following = np.roll(entries, -1, axis=0)
    following[-1, _PLACE] += count
    wanted = np.stack([np.ones_like(held), rounded, held, np.roll(rounded, -1)], axis=1)
    shaped: Floats = np.stack([apexes, exits, middles, following], axis=1)[wanted]
    return shaped
