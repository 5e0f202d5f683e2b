"""Finding what is wrong with a track that has been laid out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ..arrays import Floats
from ..diagnostics import Diagnostic, Finding, Severity, diagnose, name_ids
from ..level import Node
from ..limits import FARTHEST
from ..out_of_range import POSITION_NEED, bad_settings, need_of, needs_of
from ..precision import stored
from .layout import STRAIGHT, Layout
from .routes import NONE

CODES: dict[str, Severity] = {
    "too_few_nodes": "error",
    "missing_start": "error",
    "duplicate_id": "error",
    "bad_value": "error",
    "dangling_link": "error",
    "self_link": "error",
    "loop_misses_start": "error",
    "branch_dead_end": "error",
    "branch_bypasses_start": "error",
    "zero_length_sector": "error",
    "concave_sector": "error",
    "twisted_sector": "error",
    "branch_rejoins_earlier": "warning",
    "redundant_branch": "warning",
    "branch_without_fork": "warning",
    "unreachable_nodes": "warning",
    "too_narrow": "warning",
}

SHORTEST_LINK = 1e-4


def check_track(layout: Layout, measures: Floats) -> tuple[Diagnostic, ...]:
    """Every problem, errors first. `measures` are those that the track was laid out from."""
    findings = chain(
        _identity(layout),
        _node_values(layout.track.nodes, measures),
        *(check(layout) for check in (_track_values, _links, _routes, _sectors)),
    )
    return diagnose(findings, CODES, layout.track.name)


def _identity(layout: Layout) -> Iterator[Finding]:
    track, topology = layout.track, layout.topology
    if len(topology.index) < len(track.nodes):
        ids = [id_ for id_, count in Counter(node.id for node in track.nodes).items() if count > 1]
        yield "duplicate_id", ids, f"Nodes share {name_ids('id', ids)}; give the copies new ids."
    if track.nodes and not topology.main:
        yield "missing_start", (), f"The start, node {track.start}, is gone; set a new start."
    elif len(topology.main) < 2:
        ids = [track.nodes[i].id for i in topology.main]
        yield "too_few_nodes", ids, "No road leads on from the start; extend the track."


def _node_values(nodes: Sequence[Node], measures: Floats) -> Iterator[Finding]:
    gathered = dict(zip(("width", "racing_line", "heading", "bank"), measures[:, 3:].T, strict=True))
    needs = needs_of(Node, nodes, gathered)
    if not (near := np.abs(measures[:, :3]) <= FARTHEST).all():
        needs |= dict.fromkeys(np.flatnonzero(~near.all(axis=1)).tolist(), POSITION_NEED)
    for i in [i for i, node in enumerate(nodes) if node.branch]:
        if need := need_of(stored(nodes[i].branch), "branch "):
            needs.setdefault(i, need)
    for i in sorted(needs):
        id_ = nodes[i].id
        yield "bad_value", [id_], f"Node {id_} is out of range; give it {needs[i]}."


def _track_values(layout: Layout) -> Iterator[Finding]:
    track, vehicle = layout.track, stored(layout.track.vehicle)
    yield from bad_settings(track)
    yield from bad_settings(vehicle, "vehicle's ")
    narrow = np.flatnonzero((layout.widths > 0.0) & (layout.widths < vehicle.width))
    if ids := [track.nodes[i].id for i in narrow]:
        yield "too_narrow", ids, f"The car is wider than {name_ids('node', ids)}; widen the road."


def _links(layout: Layout) -> Iterator[Finding]:
    index = layout.topology.index
    for node in layout.track.nodes:
        for target in (node.next, node.branch.to) if node.branch else (node.next,):
            if target == node.id:
                yield "self_link", [node.id], f"Node {node.id} leads to itself; remove that link."
            elif target is not None and target not in index:
                message = f"Node {node.id} leads to node {target}, which is gone; relink it."
                yield "dangling_link", [node.id], message
        if node.branch and node.branch.to == node.next:
            message = f"Both ways from node {node.id} lead to node {node.next}; remove the branch."
            yield "redundant_branch", [node.id], message


def _routes(layout: Layout) -> Iterator[Finding]:
    nodes, topology = layout.track.nodes, layout.topology
    if not topology.main:
        return
    last = topology.main[-1]
    if not topology.closed and topology.next[last] != NONE:
        a, b = nodes[last].id, nodes[topology.next[last]].id
        message = f"Node {a} loops back to node {b} and misses the start; start inside the loop."
        yield "loop_misses_start", [a, b], message
    for path in topology.dead_ends:
        a, b = nodes[path[0]].id, nodes[path[-1]].id
        message = f"The branch from node {a} stops at node {b}; merge it into the track."
        yield "branch_dead_end", [a, b], message
    for path in topology.branches:
        if topology.closed and path[-1] == topology.main[0]:
            continue
        a, b = nodes[path[0]].id, nodes[path[-1]].id
        lost = layout.stations[path[0]] - layout.stations[path[-1]]
        # On a circuit the merge is both behind the fork and ahead of it: the nearer way counts.
        if topology.closed and lost > layout.length / 2.0:
            message = f"The branch from node {a} to node {b} skips the start line; move the start."
            yield "branch_bypasses_start", [a, b], message
        elif lost >= 0.0:
            message = (
                f"The branch from node {a} rejoins {lost:.0f} m earlier, at node {b}; "
                "merge it further on unless it is a penalty."
            )
            yield "branch_rejoins_earlier", [a, b], message
    passed: set[int] = set()  # Shared, so that many heads on one long chain stay linear.
    for head in (
        i for i, met in enumerate(topology.reached) if not met and topology.prev[i] == NONE
    ):
        at = head
        while at != NONE and not topology.reached[at] and at not in passed:
            passed.add(at)
            at = topology.next[at]
        if at != NONE and topology.reached[at]:
            a, b = nodes[head].id, nodes[at].id
            message = f"The road from node {a} merges at node {b} but forks nowhere; lead to it."
            yield "branch_without_fork", [a, b], message
    if ids := [node.id for node, met in zip(nodes, topology.reached, strict=True) if not met]:
        message = f"No route from the start reaches {name_ids('node', ids)}; link or delete them."
        yield "unreachable_nodes", ids, message


def sector_faults(layout: Layout) -> dict[int, str]:
    """The diagnostic code of each faulty sector, by the sector's row."""
    sectors = layout.sectors
    dents = np.count_nonzero(sectors.turns < -STRAIGHT, axis=1)
    flat = np.all(np.abs(sectors.turns) <= STRAIGHT, axis=1)
    short = sectors.lengths < SHORTEST_LINK
    return {
        int(i): "zero_length_sector"
        if short[i]
        else ("concave_sector" if dents[i] == 1 else "twisted_sector")
        for i in np.flatnonzero(short | flat | (dents > 0))
    }


_SECTOR_ADVICE = {
    "zero_length_sector": "has no length; move them apart or dissolve one",
    "concave_sector": "is concave; move them apart, narrow them or ease the turn",
    "twisted_sector": "is twisted; move them apart, narrow them or turn them along the road",
}


def _sectors(layout: Layout) -> Iterator[Finding]:
    nodes, sectors = layout.track.nodes, layout.sectors
    for row, code in sector_faults(layout).items():
        a, b = nodes[sectors.source[row]].id, nodes[sectors.target[row]].id
        message = f"The sector between nodes {a} and {b} {_SECTOR_ADVICE[code]}."
        if code == "concave_sector":
            yield code, [a, b], message, sectors.corners[row, sectors.turns[row].argmin()]
        else:
            yield code, [a, b], message
