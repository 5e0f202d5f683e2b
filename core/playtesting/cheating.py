"""Sentences for what the search for cheats found."""

import math
from collections.abc import Iterator

from ..cheats.found import Cut
from .places import Route
from .results import Finding, Playtest
from .words import seconds

_MOST_TEMPTING = 3
_ONE_BEND = 30.0  # Road widths. A cut that skips more is told by its ends.


def cheat_findings(playtest: Playtest, routes: list[Route]) -> Iterator[Finding]:
    for cut in playtest.exploit.cuts if playtest.exploit else ():
        yield Finding(
            code="cheat",
            position=cut.position,
            message=f"{_cutting(cut, routes)} gains {seconds(cut.gain)}, and the rules allow it.",
            severity="problem",
            radius=_radius(cut, routes),
            cut=cut,
        )


def tempting_findings(playtest: Playtest, routes: list[Route]) -> Iterator[Finding]:
    for cut in playtest.tempting[:_MOST_TEMPTING]:
        yield Finding(
            code="tempting_cut",
            position=cut.position,
            message=f"{_cutting(cut, routes)} would gain {seconds(cut.gain)}. "
            "The rules punish it, but no barrier shows that.",
            severity="hint",
            radius=_radius(cut, routes),
            cut=cut,
        )


def _cutting(cut: Cut, routes: list[Route]) -> str:
    def locate(sector: int) -> tuple[Route, float]:
        route = routes[routes[0].layout.sectors.routes[sector]]
        return route, route.middle_of(sector)

    (first, start), (last, end), (route, apex) = map(locate, (cut.leaves, cut.rejoins, cut.skips))
    leaves, rejoins = first.node_near(start), last.node_near(end)
    skipped = (end - start) % first.length if first is last else math.inf
    if (skipped <= _ONE_BEND * route.size or leaves == rejoins) and (bend := route.bend(apex)):
        return f"Cutting {bend}"
    if leaves == rejoins:
        return f"Cutting across near {leaves}"
    return f"Cutting across from {leaves} to {rejoins}"


def _radius(cut: Cut, routes: list[Route]) -> float:
    return max(math.dist(cut.position, each) for each in cut.path) + routes[0].size
