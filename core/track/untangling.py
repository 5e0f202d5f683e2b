"""Mending concave and twisted sectors, a whole bend at a time.

Each round works on all of them at once, so that a long track costs no more rounds than a short one.
"""

import cmath
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..errors import TrackwrightError
from ..level import Track
from ..limits import FARTHEST
from ..precision import stored_number
from . import stored_line
from .draft import Draft
from .edits import targets
from .fanning import fanned
from .geometry import TrackGeometry, compile_track
from .kinks import open_needles, remove_kinks, turn_at
from .routes import NONE, Topology
from .twins import dissolve_twins

SECTOR_CODES = "zero_length_sector", "concave_sector", "twisted_sector"
_LINE_ROUNDS, _FAN_ROUNDS, _ROUNDS = 8, 6, 100
_SLACK = 0.015  # Of the lap's length.
_ASTRAY = math.radians(60.0)  # A manual heading that is further from its link is a mistake.
_SAME_BEND = 1.5  # Road widths between two faulty sectors.
_GOLDEN_ANGLE = 2.399963

Pair = tuple[int, ...]


def untangle(
    track: Track, ids: Sequence[int], new_ids: Iterator[int], spared: Collection[int] = ()
) -> Track:
    """Mend the bends that these nodes are in. Markers are for the caller to carry."""
    geometry = compile_track(track)
    _require_measures(geometry)
    faults = _faults(geometry)
    ends = {id_ for pair in faults for id_ in pair}
    chosen = {x for bend in bends(geometry, ends) if not set(bend).isdisjoint(ids) for x in bend}
    others = {pair for pair in faults if chosen.isdisjoint(pair)}
    lap, fans, forces = geometry.length, 0, 0
    for attempt in range(_ROUNDS):
        if not (faults := {x: y for x, y in _faults(geometry).items() if x not in others}):
            break
        draft, before = Draft(geometry.track, spared), geometry.track
        dissolve_twins(draft, (pair for pair, code in faults.items() if code == SECTOR_CODES[0]))
        _open_loops(draft, faults, new_ids)
        if not fans and attempt < _LINE_ROUNDS and draft.track() == before:
            _mend_line(draft, faults, lap, new_ids)
        if fans < _FAN_ROUNDS and draft.track() == before:
            _fan(draft, geometry, faults, (1.0 + _SLACK) * lap - geometry.length)
            fans += 1
        if draft.track() == before:
            _force(draft, geometry, faults, forces := forces + 1)
        geometry = compile_track(draft.track())
    return stored_line.carried(track, geometry.track)


def bends(geometry: TrackGeometry, ids: Collection[int]) -> list[list[int]]:
    """These nodes in groups that lie close together along the road."""
    nodes, groups = geometry.track.nodes, []
    for rows, closed in _chains(geometry.node_topology):
        own: list[list[int]] = []
        last, gap = NONE, math.inf
        # Round a circuit once more as far as the first bend, which may be the last as well.
        for i, row in enumerate(rows * (1 + closed)):
            node = nodes[row]
            follows = last != NONE and nodes[last].id in ids
            gap += 0.0 if last == NONE else math.dist(nodes[last].position, node.position)
            last = row
            if node.id not in ids:
                continue
            joins, gap = follows or gap <= _SAME_BEND * node.width, 0.0
            if i >= len(rows):
                if joins and len(own) > 1:
                    own[0] = own.pop() + own[0]
                break
            if not (joins and own):
                own.append([])
            own[-1].append(node.id)
        groups += own
    return groups


def _require_measures(geometry: TrackGeometry) -> None:
    nodes = geometry.track.nodes
    usable = len(geometry.node_topology.index) == len(nodes) and all(
        all(abs(each) <= FARTHEST for each in (*x.position, x.width, x.heading or 0.0, x.bank))
        and x.width > 0.0
        for x in nodes
    )
    if not usable:
        raise TrackwrightError("Some nodes share an id or are out of range; mend those first.")


def _faults(geometry: TrackGeometry) -> dict[Pair, str]:
    return {x.nodes: x.code for x in geometry.diagnostics if x.code in SECTOR_CODES}


def _chains(topology: Topology) -> Iterator[tuple[list[int], bool]]:
    """Each road's own nodes in driving order, and whether they close. Each node is in one."""
    following, prev = topology.next, topology.prev
    heads = [i for i, before in enumerate(prev) if before == NONE or following[before] != i]
    seen: set[int] = set()
    for head in (*topology.main[:1], *heads, *range(len(prev))):
        rows, at = [], head
        while at != NONE and at not in seen:
            seen.add(at)
            rows.append(at)
            at = following[at] if prev[following[at]] == at else NONE
        if rows:
            yield rows, at == head


def _open_loops(draft: Draft, faults: Collection[Pair], new_ids: Iterator[int]) -> None:
    """A loop needs three nodes."""
    for a, b in faults:
        if a in draft.nodes and draft.after(a) == b and a in targets(draft.nodes[b]):
            chord, new = draft.place(b) - draft.place(a), draft.insert(a, b, 0.5, new_ids)
            aside = cmath.rect(draft.nodes[new].width, cmath.phase(chord) - math.pi / 2.0)
            draft.move(new, draft.place(new) + aside)


def _mend_line(draft: Draft, faults: Collection[Pair], lap: float, new_ids: Iterator[int]) -> None:
    """Stray headings and kinks, or if there are none, needles."""
    before = draft.track()
    for a, b in faults:
        bearing = cmath.phase(draft.place(b) - draft.place(a))
        for node, way in ((draft.nodes[a], -0.5), (draft.nodes[b], 0.5)):
            if node.heading is not None:
                usual = bearing + way * turn_at(draft, node.id)
                if abs(math.remainder(math.radians(node.heading) - usual, math.tau)) > _ASTRAY:
                    draft.change(node.id, heading=None)
    ends = list(dict.fromkeys(id_ for pair in faults for id_ in pair))
    remove_kinks(draft, ends, lap)
    if draft.track() == before:
        open_needles(draft, ends, new_ids)


def _fan(draft: Draft, geometry: TrackGeometry, faults: Collection[Pair], slack: float) -> None:
    track = geometry.track
    if track.shape == "smooth":  # It pinches for itself.
        return
    angles = np.arctan2(geometry.forward[:, 1], geometry.forward[:, 0])
    for rows, closed in _chains(geometry.node_topology):
        nodes = [track.nodes[row] for row in rows]
        faulty = np.array([(node.id, node.next) in faults for node in nodes])
        faulty[-1] &= closed
        if faulty.any():
            car = track.vehicle.width
            for node in fanned(nodes, angles[rows], faulty, closed=closed, car=car, slack=slack):
                draft.put(node)


def _force(draft: Draft, geometry: TrackGeometry, faults: Collection[Pair], attempt: int) -> None:
    """The last resort: free the gates, and then leave out a node, or else narrow and shake them.

    A straight sector whose gates face their own way is convex once it is narrow enough, and a
    curved one narrows by itself. Both need a road that does not turn exactly back on itself.
    """
    index, counts = geometry.topology.index, geometry.gates.counts
    for a, b in faults:
        if a not in draft.nodes or b not in draft.nodes:
            continue
        nodes = draft.nodes[a], draft.nodes[b]
        plain = [each for each in (a, b) if draft.is_plain(each)]
        if any(node.heading is not None or node.steer for node in nodes):
            for node in nodes:
                draft.put(replace(node, heading=None, steer=0.0))
        elif plain and attempt % 3 == 0:
            gone = max(plain, key=lambda each: abs(turn_at(draft, each)))
            draft.remove(gone, draft.nodes[gone].next or 0)
        else:
            curved = counts[geometry.link_rows[index[a], index[b]]]
            for i, node in enumerate(nodes):
                place = draft.place(node.id)
                reach = attempt * max(0.05 * node.width, 1e-2, 2e-6 * abs(place))
                draft.move(node.id, place + cmath.rect(reach, _GOLDEN_ANGLE * (2 * attempt + i)))
                if not curved:
                    draft.change(node.id, width=max(stored_number(0.75 * node.width), 1e-3))
