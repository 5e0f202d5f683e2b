"""Where one road lies on, over or right beside another, or another stretch of itself."""

from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, running_total
from .height import road_height
from .layout import Layout, nearest_nodes
from .overlaps import near_pairs
from .section import JUMP, TUNNEL, section_of, stretches
from .sectors import place_in

# These are in road widths.
LEDGE = 0.008
"""A lower step is no fault."""
_TOUCH = 0.01
_SAME_ROAD = 2.5  # Along the road. No loop is shorter, and the inside of a bend is no ledge.
_MOST_CLEARANCE = 0.45
_CLEARANCE = 1.5  # Car widths, from a road up to whatever is over it.
_STEP = 1.0 / 3.0  # Of the room to pass under. Roads that are nearer were meant to meet.
_BATCH = 4096


class Meeting(NamedTuple):
    fault: Literal["ledge", "low_headroom"] | None
    earlier: Ints
    """The sectors of the road that comes first in `Layout.sectors`."""
    later: Ints
    later_on_top: bool
    gap: float
    """In height: the greatest at a ledge or with no fault, and the least under a deck."""
    needed: float
    """The gap that lets a car pass under."""
    lacking: float
    """How much further apart that takes them."""
    position: Floats
    """On the upper road, at that gap."""
    nearest: tuple[int, int]
    """The id of the node nearest to it on the upper road, and on the lower."""
    ids: list[int]
    """The nodes of both roads' links there."""


def meetings(layout: Layout) -> list[Meeting]:
    """All but those that are dead level, or far apart in height."""
    sectors = layout.sectors
    if not len(sectors) or not np.ptp(sectors.columns[2]):
        return []
    section, spans = section_of(layout), stretches(layout, "span")
    clearance = min(_CLEARANCE * layout.track.vehicle.width, _MOST_CLEARANCE * section.width)
    bore = max(section.headroom + section.lining, clearance)
    needs = section.deck + np.where(spans == TUNNEL, bore, clearance)
    pairs = _near(layout, section.width, float(needs.max()))
    pairs = pairs[:, (spans[pairs] != JUMP).all(axis=0)]
    if not pairs.size:
        return []
    batches = (pairs[:, i : i + _BATCH] for i in range(0, pairs.shape[1], _BATCH))
    found = zip(*(_contacts(layout, each, section.width) for each in batches), strict=True)
    pairs, points, gaps, overlaps = (np.concatenate(each) for each in found)
    labels, swapped = _grouped(layout, pairs)
    pairs[swapped], gaps[swapped] = pairs[swapped, ::-1], -gaps[swapped]
    order = np.argsort(labels, kind="stable")
    return [
        _meeting(layout, pairs[own], points[own], gaps[own], overlaps[own], needs, section.width)
        for own in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
        if len(own)
    ]


def _near(layout: Layout, width: float, height: float) -> Ints:
    """(2, pairs): sectors whose boxes meet, the earlier first."""
    sectors, along = layout.sectors, running_total(layout.sectors.lengths)
    a, b = near_pairs(sectors, _TOUCH * width, height, _SAME_ROAD * width)
    pairs = np.stack([a, b])
    if layout.topology.closed:  # The lap's end is no other road than its start.
        main = sectors.routes[b] == 0
        pairs = pairs[:, ~main | (along[a] + layout.length - along[b + 1] > _SAME_ROAD * width)]
    heights = sectors.corners[pairs, :, 2]
    return pairs[:, np.ptp(heights, axis=(0, 2)) > 0.0]


def _contacts(layout: Layout, pairs: Ints, width: float) -> tuple[Ints, Floats, Floats, Bools]:
    """Points round the outline of what the pairs share in plan.

    For each: its pair, its place on the upper road, how far the later road is over the earlier,
    and whether they overlap there, rather than touch.
    """
    sectors, touch = layout.sectors, _TOUCH * width
    corners = sectors.corners[pairs]
    rows, points, middles = _outlines(corners, touch)
    u, across, beside, _ = place_in(corners[:, rows], points)
    heights = road_height(sectors.height_terms[pairs[:, rows]].transpose(2, 0, 1), u, across)
    gaps = heights[1] - heights[0]
    # A slope may carry on across the crack between two roads.
    gaps -= np.sign(gaps) * np.clip(beside.max(axis=0), 0.0, np.abs(gaps))
    overlaps = place_in(corners, middles)[2].max(axis=0) < -touch
    return pairs.T[rows], np.column_stack([points, heights.max(axis=0)]), gaps, overlaps[rows]


def _outlines(corners: Floats, touch: float) -> tuple[Ints, Floats, Floats]:
    """For (2, pairs, 4, 3): points on what they share, each after its pair, and each pair's middle.

    The points are that shape's corners, and the middles of its sides, where a twist shows most.
    """
    starts = corners[..., :2]
    sides = np.roll(starts, -1, axis=2) - starts
    own, other = sides[0, :, :, None], sides[1, :, None]
    turns = cross(own, other)
    shares = cross(starts[1, :, None] - starts[0, :, :, None], other)
    shares = np.clip(shares / np.where(np.abs(turns) > 1e-12, turns, np.inf), 0.0, 1.0)
    crossings = starts[0, :, :, None] + shares[..., None] * own
    points = np.concatenate([*starts, crossings.reshape(-1, 16, 2)], axis=1)
    _, _, beside, beyond = place_in(corners[:, :, None], points)
    shared = ((beside < touch) & (beyond == 0.0)).all(axis=0)
    counts, rows = shared.sum(axis=1), np.nonzero(shared)[0]
    middles = (points * shared[..., None]).sum(axis=1) / np.maximum(counts, 1)[:, None]
    x, y = (points[shared] - middles[rows]).T
    ring = points[shared][np.lexsort((np.arctan2(y, x), rows))]
    firsts = (np.cumsum(counts) - counts)[rows]
    following = firsts + (np.arange(len(rows)) - firsts + 1) % counts[rows]
    return np.tile(rows, 2), np.concatenate([ring, (ring + ring[following]) / 2.0]), middles


def _grouped(layout: Layout, pairs: Ints) -> tuple[Ints, Bools]:
    """For (contacts, 2) pairs: a number for each place where roads meet, and which to swap.

    Those have their roads the other way round, as beyond the start line.
    """
    count, sectors = len(layout.sectors), layout.gates.sectors
    keys, owners = np.unique(pairs @ (count, 1), return_inverse=True)
    arriving, leaving = sectors.neighbours(len(layout.centres))
    behind, ahead = arriving[sectors.source].tolist(), leaving[sectors.target].tolist()
    waiting = {divmod(key, count): row for row, key in enumerate(keys.tolist())}
    labels, swapped = np.zeros(len(keys), np.int64), np.zeros(len(keys), np.bool_)
    for label, first in enumerate(list(waiting)):
        reached = [first]
        while reached:
            a, b = reached.pop()
            if (row := waiting.pop((a, b) if a < b else (b, a), None)) is not None:
                labels[row], swapped[row] = label, a > b
                reached += product((behind[a], a, ahead[a]), (behind[b], b, ahead[b]))
    return labels[owners], swapped[owners]


def _meeting(
    layout: Layout,
    pairs: Ints,
    points: Floats,
    gaps: Floats,
    overlaps: Bools,
    needs: Floats,
    width: float,
) -> Meeting:
    sizes, needed = np.abs(gaps), needs[np.where(gaps > 0.0, *pairs.T)]
    lacks = needed - sizes
    worst = int(sizes.argmax())
    fault: Literal["ledge", "low_headroom"] | None = None
    if sizes[worst] > LEDGE * width and lacks.max() > 0.0:
        fault = "ledge"
        apart = max(gaps.min(), -gaps.max()) > LEDGE * width
        if overlaps.any() and apart and sizes.mean() > _STEP * needs.min():
            fault, worst = "low_headroom", int(lacks.argmax())
    sectors, on_top = layout.sectors, bool(gaps[worst] > 0.0)
    earlier, later = np.unique(pairs[:, 0]), np.unique(pairs[:, 1])
    upper, lower = (
        nearest_nodes(layout, sectors.source[[row]])[0]
        for row in pairs[worst, :: -1 if on_top else 1]
    )
    rows = np.concatenate([later, earlier])
    nodes = np.column_stack([sectors.from_nodes[rows], sectors.to_nodes[rows]]).ravel().tolist()
    return Meeting(
        fault=fault,
        earlier=earlier,
        later=later,
        later_on_top=on_top,
        gap=float(sizes[worst]),
        needed=float(needed[worst]),
        lacking=float((needed - gaps * (1.0 if on_top else -1.0)).max()),
        position=points[worst],
        nearest=(upper, lower),
        ids=[layout.track.nodes[row].id for row in dict.fromkeys(nodes)],
    )
