"""Putting what Fix All did into a few lines: one for each bend, and one for each other kind."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ..diagnostics import name_ids
from ..fix import Data
from ..level import VEHICLES, Node, Roads, Track, Waypoint
from ..track.geometry import compile_track
from ..track.names import node_names
from ..track.untangling import bends
from .changes import Change
from .steps import MOST_LENGTH_CHANGED, Done, ids_of
from .tracks import CHANGE_CAR, EASE, UNTANGLE

_MOST_BENDS = 12  # That get a line each. The slighter ones beyond those share one.

Item = Node | Waypoint
Edits = Mapping[int, tuple[Item | None, Item | None]]
"""By id: as it was and as it is, where None is not there."""


def track_changes(done: Sequence[Done[Track]]) -> Iterator[Change]:
    for run in _by_kind(done):
        first, name = run[0], run[0].before.name
        if first.step is CHANGE_CAR:
            yield new_car(first.before, first.after)
        elif first.step in (UNTANGLE, EASE):
            yield from (change for each in run for change in _bends(each))
        else:
            ids = _ids(run)
            said = first.step.done.format(node_names(first.before, ids) if ids else "")
            yield Change(first.problems[0].code, name, ids, _sentence(said, _edits(run), "node"))


def road_changes(done: Sequence[Done[Roads]]) -> Iterator[Change]:
    for run in _by_kind(done):
        ids = _ids(run)
        said = run[0].step.done.format(name_ids("waypoint", ids) if ids else "")
        yield Change(run[0].problems[0].code, None, ids, _sentence(said, _edits(run), "waypoint"))


def _by_kind(done: Iterable[Done[Data]]) -> Iterable[list[Done[Data]]]:
    runs: dict[str, list[Done[Data]]] = {}
    for each in done:
        runs.setdefault(each.step.done + each.step.codes[0], []).append(each)
    return runs.values()


def _ids(run: Iterable[Done[Data]]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(id_ for each in run for id_ in ids_of(each.problems)))


def _edits(run: Iterable[Done[Data]]) -> Edits:
    edits: dict[int, tuple[Item | None, Item | None]] = {}
    for each in (x for x in run if x.step.codes != ("duplicate_id",)):  # A copy is no new node.
        old, new = _items(each.before), _items(each.after)
        for id_ in old | new:
            if old.get(id_) != new.get(id_):
                edits[id_] = edits[id_][0] if id_ in edits else old.get(id_), new.get(id_)
    return edits


def _items(data: Track | Roads) -> dict[int, Item]:
    items: Sequence[Item] = data.nodes if isinstance(data, Track) else data.waypoints
    return {item.id: item for item in reversed(items)}


def new_car(old: Track, new: Track) -> Change:
    name = next(name for name, vehicle in VEHICLES.items() if vehicle == new.vehicle)
    run_off = "" if new.run_off == old.run_off else f", with {_metres(new.run_off)} of run-off"
    message = (
        f"Chose the {name} vehicle{run_off}, since the whole road is too small for a car "
        f"{_metres(old.vehicle.width)} wide."
    )
    return Change("too_narrow", old.name, (), message)


def with_lengths(last: Change, old: float, new: float) -> Change:
    """The last change also says what they all did to the lap's length, if that is much."""
    if not abs(new - old) > MOST_LENGTH_CHANGED * old > 0.0:
        return last
    said = (
        f"In all, the fixes made the track {abs(new / old - 1.0):.1%} "
        f"{'longer' if new > old else 'shorter'}, from {_metres(old)} to {_metres(new)}."
    )
    return replace(last, message=f"{last.message} {said}")


def _bends(done: Done[Track]) -> Iterator[Change]:
    track, edits = done.before, _edits([done])
    codes = {id_: each.code for each in done.problems for id_ in each.nodes}
    added = {id_ for id_, (old, _) in edits.items() if old is None}
    groups = bends(compile_track(track), codes.keys() | edits.keys())

    def own(group: Iterable[int]) -> Edits:
        found = {id_: edits[id_] for id_ in group if id_ in edits}
        for _, new in list(found.values()):  # What was added hangs on a node that was there.
            while isinstance(new, Node) and new.next in added and new.next not in found:
                new = found.setdefault(new.next, edits[new.next])[1]
        return found

    def change(group: list[int], said: str) -> Change:
        code = next((codes[id_] for id_ in group if id_ in codes), done.problems[0].code)
        return Change(code, track.name, tuple(group), _sentence(said, own(group), "node"))

    ranked = sorted(range(len(groups)), key=lambda i: -_weight(own(groups[i])))
    rest = sorted(ranked[_MOST_BENDS - 1 :]) if len(groups) > _MOST_BENDS else []
    for group in (groups[i] for i in sorted(set(ranked) - set(rest))):
        ends = node_names(track, list(dict.fromkeys((group[0], group[-1]))))
        if len(group) > 2:
            last = node_names(track, group[-1:]).removeprefix("node ")
            ends = f"nodes {node_names(track, group[:1]).removeprefix('node ')} to {last}"
        yield change(group, done.step.done.format(ends))
    if rest:
        said = f"{done.step.done.split()[0]} {len(rest)} slighter bends"
        yield change([id_ for i in rest for id_ in groups[i]], said)


def _weight(edits: Edits) -> float:
    """About how many metres it changed."""
    return sum(
        math.dist(old.position, new.position) + abs(old.width - new.width)
        for old, new in edits.values()
        if isinstance(old, Node) and isinstance(new, Node)
    )


def _sentence(said: str, edits: Edits, noun: str) -> str:
    pairs = [(old, new) for old, new in edits.values() if old and new]
    nodes = [(a, b) for a, b in pairs if isinstance(a, Node) and isinstance(b, Node)]
    parts = []
    for verb, side in (("added", 0), ("removed", 1)):
        if count := sum(
            each[side] is None and each[1 - side] is not None for each in edits.values()
        ):
            parts.append(f"{verb} {_counted(count, noun)}")
    if count := sum(old.heading != new.heading for old, new in nodes):
        parts.append(f"set the heading of {_counted(count, 'gate')}")
    if moves := [math.dist(a.position, b.position) for a, b in pairs if a.position != b.position]:
        most = "up to " * (len(moves) > 1) + _metres(max(moves))
        parts.append(f"moved {_counted(len(moves), noun)} by {most}")
    if ratios := [(b.width / a.width, a.width, b.width) for a, b in nodes if a.width != b.width]:
        ratio, old, new = min(ratios)
        verb = "narrowed" if ratio < 1.0 else "widened"
        parts.append(f"{verb} the road from {_metres(old)} to {_metres(new)}")
    return f"{said}: {', '.join(parts)}." if parts else f"{said}."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _metres(value: float) -> str:
    return f"{value:.0f} m" if value >= 100.0 else f"{max(value, 0.001):.3g} m"
