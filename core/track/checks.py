"""Finding what is wrong with a track that has been laid out."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from .. import line_text
from ..arrays import Floats
from ..diagnostics import Diagnostic, Finding, Severity, diagnose, name_ids
from ..fields import plain_fields
from ..level import Node
from ..limits import FARTHEST
from ..out_of_range import POSITION_NEED, bad_settings, need_of, needs_of
from ..precision import stored
from .corners import check_corners
from .fit_of_car import smaller_preset
from .gates import SHORTEST_LINK
from .gradients import climbs, steepest_allowed
from .layout import HEADING, STEER, Layout, nearest_nodes, nodes_with, per_layout
from .marker_checks import check_markers
from .meetings import meetings
from .names import branch_name, node_label, node_name, node_names
from .routes import NONE
from .sectors import STRAIGHT, dents
from .spacing import BANK, LINE, WIDTH

CODES: dict[str, Severity] = {
    "too_few_nodes": "error",
    "missing_start": "error",
    "duplicate_id": "error",
    "bad_value": "error",
    "dangling_link": "error",
    "self_link": "error",
    "loop_misses_start": "error",
    "branch_dead_end": "error",
    "zero_length_sector": "error",
    "concave_sector": "error",
    "twisted_sector": "error",
    "duplicate_marker_id": "error",
    "pinched_bend": "warning",
    "sharp_corner": "warning",
    "branch_bypasses_start": "warning",
    "branch_rejoins_earlier": "warning",
    "redundant_branch": "warning",
    "branch_without_fork": "warning",
    "unreachable_nodes": "warning",
    "too_narrow": "warning",
    "too_steep": "warning",
    "low_headroom": "warning",
    "ledge": "warning",
    "jump_not_cleared": "warning",
    "marker_far_from_road": "warning",
}
BLOCKING = {"too_few_nodes", "missing_start", "duplicate_id", "bad_value", "zero_length_sector"}
"""A line can be found round every other error, such as a branch that is not finished yet."""

_MEASURED = {"width": WIDTH, "bank": BANK, "racing_line": LINE, "steer": STEER, "heading": HEADING}
_ROUNDING = 2e-6  # The most that storing changes a link's length, as a share of its coordinates.


def check_track(layout: Layout, measures: Floats) -> tuple[Diagnostic, ...]:
    """Every problem, errors first. `measures` are those that the track was laid out from."""
    findings = chain(
        _identity(layout),
        _node_values(layout, measures),
        *(check(layout) for check in (_track_values, _links, _routes, _sectors, _pinches)),
        check_markers(layout),
    )
    found = diagnose(findings, CODES, layout.track.name)
    if found and found[0].severity == "error":  # The heights of a broken road mean little.
        return found
    findings = chain(check_corners(layout), _slopes(layout), _meetings(layout))
    return found + diagnose(findings, CODES, layout.track.name)


def may_block(layout: Layout, measures: Floats) -> bool:
    """Whether `check_track` might find one of `BLOCKING`, once the measures are rounded."""
    findings = chain(
        _identity(layout),
        _node_values(layout, measures),
        _track_values(layout),
        check_markers(layout),
    )
    if any(finding[0] in BLOCKING for finding in findings):
        return True
    # Rounding puts nothing out of range but a size that it takes to nothing, or next to it.
    doubtful = 2.0 * SHORTEST_LINK + _ROUNDING * np.abs(measures[:2]).max()
    return bool(min(layout.sectors.lengths.min(), measures[WIDTH].min()) < doubtful)


def _identity(layout: Layout) -> Iterator[Finding]:
    track, topology = layout.track, layout.node_topology
    if len(topology.index) < len(track.nodes):
        ids = [id_ for id_, count in Counter(node.id for node in track.nodes).items() if count > 1]
        yield "duplicate_id", ids, f"Nodes share {name_ids('id', ids)}; give the copies new ids."
    if track.nodes and not topology.main:
        yield "missing_start", (), f"The start, node {track.start}, is gone; set a new start."
    elif len(topology.main) < 2:
        ids = [track.nodes[i].id for i in topology.main]
        yield "too_few_nodes", ids, "No road leads on from the start; extend the track."


def _node_values(layout: Layout, measures: Floats) -> Iterator[Finding]:
    nodes, doubtful = layout.track.nodes, set[int]()
    for each in plain_fields(Node):  # A default is always in range.
        if each.name in _MEASURED:
            sound = each.range.holds(measures[_MEASURED[each.name]])
            doubtful.update(() if sound.all() else np.flatnonzero(~sound).tolist())
        elif each.type is not bool:
            doubtful.update(nodes_with(layout, each.name))
    needs = {}
    if rows := sorted(doubtful):
        known = {name: measures[row, rows] for name, row in _MEASURED.items()}
        found = needs_of(Node, [nodes[i] for i in rows], known)
        needs = {rows[place]: need for place, need in found.items()}
    if not (near := np.abs(measures[:3]) <= FARTHEST).all():
        needs |= dict.fromkeys(np.flatnonzero(~near.all(axis=0)).tolist(), POSITION_NEED)
    for i in nodes_with(layout, "line_between"):
        if not line_text.is_sound(nodes[i].line_between):
            needs.setdefault(i, "a line_between of numbers from -2 to 2, or centre the racing line")
    for i in nodes_with(layout, "branch"):
        if need := need_of(stored(nodes[i].branch), "branch "):
            needs.setdefault(i, need)
    for i in sorted(needs):
        message = f"Node {node_label(nodes[i])} is out of range; give it {needs[i]}."
        yield "bad_value", [nodes[i].id], message


def _track_values(layout: Layout) -> Iterator[Finding]:
    track, vehicle = layout.track, stored(layout.track.vehicle)
    yield from bad_settings(track)
    yield from bad_settings(vehicle, "vehicle's ")
    yield from bad_settings(track.look, "look's ")
    widths = layout.gates.measures[WIDTH, : len(track.nodes)]
    if widths.min(initial=np.inf) >= 2.0 * vehicle.width:
        return
    preset = smaller_preset(track)
    needed = vehicle.width * (2.0 if preset else 1.0)
    ids = [track.nodes[i].id for i in np.flatnonzero((widths > 0.0) & (widths < needed))]
    if preset:
        message = (
            f"The whole road is too small for a car {vehicle.width:g} m wide; use the {preset} "
            "vehicle, or scale the track up."
        )
        yield "too_narrow", ids, message
    elif ids:
        yield "too_narrow", ids, f"The car is wider than {node_names(track, ids)}; widen the road."


def _links(layout: Layout) -> Iterator[Finding]:
    nodes, index = layout.track.nodes, layout.node_topology.index
    doubtful = np.full(len(nodes), True)
    if len(index) == len(nodes):  # With shared ids, a link to a node's own id may lead to its twin.
        doubtful[layout.links.source[layout.links.leads_on]] = False
        doubtful[nodes_with(layout, "branch")] = True
    for node in [nodes[row] for row in np.flatnonzero(doubtful).tolist()]:
        for target in (node.next, node.branch.to) if node.branch else (node.next,):
            if target == node.id:
                message = f"Node {node_label(node)} leads to itself; remove that link."
                yield "self_link", [node.id], message
            elif target is not None and target not in index:
                message = (
                    f"Node {node_label(node)} leads to node {target}, which is gone; relink it."
                )
                yield "dangling_link", [node.id], message
        if node.branch and node.branch.to == node.next:
            message = (
                f"Both ways from {node_name(node)} lead to node {node.next}; remove the branch."
            )
            yield "redundant_branch", [node.id], message


def _routes(layout: Layout) -> Iterator[Finding]:
    nodes, topology = layout.track.nodes, layout.node_topology
    if not topology.main:
        return
    last = topology.main[-1]
    if not topology.closed and topology.next[last] != NONE:
        a, b = nodes[last], nodes[topology.next[last]]
        message = (
            f"Node {node_label(a)} loops back to {node_name(b)} and misses the start; "
            "start inside the loop."
        )
        yield "loop_misses_start", [a.id, b.id], message
    for path in topology.dead_ends:
        a, b = nodes[path[0]], nodes[path[-1]]
        message = f"The {branch_name(a)} stops at {node_name(b)}; merge it into the track."
        yield "branch_dead_end", [a.id, b.id], message
    ending_laps = set(layout.sectors.routes[layout.sectors.ends_lap].tolist())
    for route, path in enumerate(topology.branches, 1):
        a, b = nodes[path[0]], nodes[path[-1]]
        lost = layout.stations[path[0]] - layout.stations[path[-1]]
        if route in layout.far_off:
            message = (
                f"The {branch_name(a)} to {node_name(b)} skips the start line, so its laps end "
                "out of sight of it; move the start."
            )
            yield "branch_bypasses_start", [a.id, b.id], message
        elif lost >= 0.0 and route not in ending_laps:
            message = (
                f"The {branch_name(a)} rejoins {lost:.0f} m earlier, at {node_name(b)}; "
                "merge it further on unless it is a penalty."
            )
            yield "branch_rejoins_earlier", [a.id, b.id], message
    if all(topology.reached):
        return
    passed: set[int] = set()  # Shared, so that many heads on one long chain stay linear.
    for head in (
        i for i, met in enumerate(topology.reached) if not met and topology.prev[i] == NONE
    ):
        at = head
        while at != NONE and not topology.reached[at] and at not in passed:
            passed.add(at)
            at = topology.next[at]
        if at != NONE and topology.reached[at]:
            a, b = nodes[head], nodes[at]
            message = (
                f"The road from {node_name(a)} merges at {node_name(b)} but forks nowhere; "
                "lead to it."
            )
            yield "branch_without_fork", [a.id, b.id], message
    if ids := [node.id for node, met in zip(nodes, topology.reached, strict=True) if not met]:
        lost_ones = node_names(layout.track, ids)
        message = f"No route from the start reaches {lost_ones}; link or delete them."
        yield "unreachable_nodes", ids, message


@per_layout
def sector_faults(layout: Layout) -> dict[int, str]:
    """The diagnostic code of each faulty sector, by the sector's row."""
    sectors = layout.sectors
    short = sectors.lengths < SHORTEST_LINK
    if sectors.turns.min(initial=1.0) > STRAIGHT and not short.any():
        return {}
    counts = dents(sectors.turns)
    if short.any():  # Between derived gates a sliver does no harm.
        short &= (sectors.source == sectors.from_nodes) & (sectors.target == sectors.to_nodes)
        short |= sectors.lengths == 0.0
    return {
        int(i): "zero_length_sector"
        if short[i]
        else ("concave_sector" if counts[i] == 1 else "twisted_sector")
        for i in np.flatnonzero(short | (counts > 0))
    }


_SECTOR_ADVICE = {
    "zero_length_sector": "has no length; move them apart or dissolve one",
    "concave_sector": "is concave; move them apart, narrow them or ease the turn",
    "twisted_sector": "is twisted; move them apart, narrow them or turn them along the road",
}


def _sectors(layout: Layout) -> Iterator[Finding]:
    nodes, sectors = layout.track.nodes, layout.sectors
    told = set()
    for row, code in sector_faults(layout).items():
        a, b = nodes[sectors.from_nodes[row]], nodes[sectors.to_nodes[row]]
        if (link := (sectors.from_nodes[row], sectors.to_nodes[row])) in told:
            continue
        told.add(link)
        between = f"nodes {node_label(a)} and {node_label(b)}"
        message = f"The sector between {between} {_SECTOR_ADVICE[code]}."
        if code == "concave_sector":
            yield code, [a.id, b.id], message, sectors.corners[row, sectors.turns[row].argmin()]
        else:
            yield code, [a.id, b.id], message


def _pinches(layout: Layout) -> Iterator[Finding]:
    """One for each node that a run of pinched gates is nearest to, at the narrowest."""
    if not layout.pinched.any():
        return
    shares = layout.widths / np.where(layout.pinched, layout.gates.measures[WIDTH], np.inf)
    rows, seen = np.flatnonzero(layout.pinched), set()
    warned: list[list[int]] = []
    for row in rows[np.argsort(shares[rows], kind="stable")].tolist():
        if row in seen:
            continue
        seen.add(row)
        for onward in (layout.topology.next, layout.topology.prev):
            at = onward[row]
            while at != NONE and layout.pinched[at] and at not in seen:
                seen.add(at)
                at = onward[at]
        if (ids := nearest_nodes(layout, np.array([row]))) in warned:
            continue
        warned.append(ids)
        message = (
            f"The bend at {node_names(layout.track, ids)} is too tight for the road's width, so "
            "its inside is pinched; ease the bend, or narrow the road."
        )
        yield "pinched_bend", ids, message, layout.centres[row]


def _slopes(layout: Layout) -> Iterator[Finding]:
    limit = steepest_allowed(layout.track.vehicle)
    for climb in climbs(layout, limit):
        message = (
            f"The road between {node_names(layout.track, [climb.ids[0], climb.ids[-1]])} has a "
            f"gradient of {climb.gradient:.0%}, past the limit of {limit:.0%}; ease it, or give it "
            "more room."
        )
        yield "too_steep", climb.ids, message, climb.position


def _meetings(layout: Layout) -> Iterator[Finding]:
    for each in meetings(layout):
        if each.fault == "ledge":
            place = node_names(layout.track, list(dict.fromkeys(each.nearest)))
            message = (
                f"There is a ledge of {each.gap:.3g} m between the roads at {place}; bring them to "
                "one height, or move them apart."
            )
            yield "ledge", each.ids, message, each.position
        elif each.fault:
            upper, lower = (node_names(layout.track, [x]) for x in each.nearest)
            message = (
                f"The road at {upper} is only {each.gap:.3g} m over the one at {lower}, which "
                f"needs {each.needed:.3g} m; raise the one or lower the other."
            )
            yield "low_headroom", each.ids, message, each.position
