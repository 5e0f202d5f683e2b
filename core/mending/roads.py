"""The steps of Fix All for the roads, in the order in which they are tried."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..city import edits
from ..city.excerpts import Town
from ..city.fixes import FIXES
from ..city.generate import join_crossings
from ..city.graph import other_end
from ..city.network import compile_roads
from ..errors import TrackwrightError
from ..fix import renumbered
from ..level import Roads
from .steps import Means, Mend, Problems, State, Step, ids_of, on_all


def judge_roads(roads: Roads) -> State[Roads]:
    return State(roads, compile_roads(roads).diagnostics)


def _renumber(roads: Roads, _problems: Problems, means: Means) -> Roads:
    return replace(roads, waypoints=renumbered(roads.waypoints, means.new_ids))


def _locally(fix: Callable[[Roads, Sequence[int], Iterator[int]], Roads]) -> Mend[Roads]:
    """Fix each problem on an excerpt of the streets round it, which is quick in any town.

    A problem whose waypoints an earlier fix has changed is left for the next pass.
    """

    def mend(roads: Roads, problems: Problems, means: Means) -> Roads:
        town, touched = Town(roads), set[int]()
        for each in problems:
            if not touched.isdisjoint(each.nodes):
                continue
            with suppress(TrackwrightError):
                old = town.excerpt(each.nodes)
                new = fix(old, each.nodes, means.new_ids)
                if each.severity == "error" or not _errors(new) - _errors(old):
                    town.splice(old, new)
                    touched.update(x.id for x in old.waypoints if town.waypoints.get(x.id) != x)
                    for link in set(old.links) ^ set(new.links):
                        touched.update((link.source, link.target))
        return town.roads()

    return mend


def _errors(roads: Roads) -> Counter[str]:
    return Counter(x.code for x in compile_roads(roads).diagnostics if x.severity == "error")


def _merge(
    roads: Roads, ids: Sequence[int], new_ids: Iterator[int], code: str = "zero_length_link"
) -> Roads:
    """Into the busiest waypoint, which takes over the custom properties of the others."""
    merged = FIXES[code].mend(roads, ids, new_ids)
    own = {k: v for x in roads.waypoints if x.id in ids for k, v in x.properties.items()}
    waypoints = (
        replace(x, properties={**own, **x.properties}) if own and x.id in ids else x
        for x in merged.waypoints
    )
    return replace(merged, waypoints=tuple(waypoints))


def _merge_short(roads: Roads, ids: Sequence[int], new_ids: Iterator[int]) -> Roads:
    if not (merged := _merge(roads, ids, new_ids, "link_too_short")).links:
        raise TrackwrightError("That would leave no road at all.")
    return merged


def _cut_corner(roads: Roads, ids: Sequence[int], new_ids: Iterator[int]) -> Roads:
    """For a bend that no move of its own eases: merge it with its nearer neighbour."""
    at = edits.positions(roads)
    others = [other_end(link, ids[0]) for link in edits.links_at(roads, ids[0])]
    return _merge(roads, [min(others, key=lambda x: math.dist(at[x], at[ids[0]])), ids[0]], new_ids)


def _join_all(roads: Roads, problems: Problems, means: Means) -> Roads:
    links = {(link.source, link.target): link for link in reversed(roads.links)}
    pairs = [(links[a, b], links[c, d]) for a, b, c, d in (each.nodes for each in problems)]
    return join_crossings(roads, pairs, means.new_ids)


def _connect(roads: Roads, problems: Problems, means: Means) -> Roads:
    """An island of mapped streets stays one, since a road to it would be made up."""
    left = {link.source for link in roads.links if link.properties}
    for each in problems:
        if left.isdisjoint(each.nodes):
            old, roads = roads, FIXES["island"].mend(roads, each.nodes, means.new_ids)
            left.update(end for x in {*roads.links} - {*old.links} for end in (x.source, x.target))
    return roads


def _delete(roads: Roads, problems: Problems, means: Means) -> Roads:
    kept = {*means.spared, *(each.id for each in roads.waypoints if each.properties)}
    return edits.delete(roads, set(ids_of(problems)) - kept)


def _whole(codes: tuple[str, ...], done: str) -> Step[Roads]:
    return Step(codes, done, on_all(FIXES[codes[0]]), divisible=False)


def _local(code: str, done: str) -> Step[Roads]:
    return Step((code,), done, _locally(FIXES[code].mend))


_MERGE, _MERGE_SHORT = _locally(_merge), _locally(_merge_short)
_CROSSINGS, _JOINED = ("crossing_without_junction",), "Added a junction among {}"
_OPENED = "Made the roads at {} two-way"
STEPS: tuple[Step[Roads], ...] = (
    Step(("duplicate_id",), "Renumbered the copies of {}", _renumber),
    _whole(("bad_value",), "Reset what was out of range"),
    _whole(("dangling_link", "self_link", "duplicate_link"), "Removed bad links at {}"),
    Step(("zero_length_link",), "Merged those in one place among {}", _MERGE, shrinks=True),
    _local("sharp_bend", "Eased the bend at {}"),
    Step(("sharp_bend",), "Cut the corner at {}", _locally(_cut_corner), shrinks=True),
    Step(("link_too_short",), "Merged the ends of short roads at {}", _MERGE_SHORT, shrinks=True),
    _local("dead_end_on_road", "Joined a dead end to the road at {}"),
    Step(_CROSSINGS, _JOINED, _join_all, divisible=False),
    _local(_CROSSINGS[0], _JOINED),
    Step(("island",), "Connected {} to the nearest road", _connect),
    _local("one_way_sink", _OPENED),
    _local("one_way_source", _OPENED),
    Step(("lone_waypoint",), "Deleted {}, which no road met", _delete),
    _whole(("narrow_lane",), "Widened the lanes at {}"),
    Step(("too_steep",), "Eased the gradient at {}", on_all(FIXES["too_steep"])),
)
