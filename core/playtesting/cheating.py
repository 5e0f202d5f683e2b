"""Sentences for what the search for cheats found."""

import math

import numpy as np

from ..arrays import Floats
from ..cheats.found import Cut
from .places import Route
from .results import Finding, Playtest
from .words import counted, seconds

_MOST_TEMPTING = 3
_MOST_MINOR = 2
_ONE_BEND = 30.0  # Road widths. A cut that skips more is told by its ends.
_BESIDE = 4.0  # Road widths.


def cheat_findings(playtest: Playtest, routes: list[Route]) -> list[Finding]:
    return [
        _finding(cut, routes, "cheat", f"gains {seconds(cut.gain)}, and the rules allow it.")
        for cut in (playtest.exploit.cuts if playtest.exploit else ())
    ]


def minor_findings(playtest: Playtest, routes: list[Route]) -> list[Finding]:
    """The first also tells of those that are left out."""
    cuts = sorted(playtest.minor, key=lambda cut: -cut.gain)
    words = [f"gains {seconds(cut.gain)}, within the rules." for cut in cuts[:_MOST_MINOR]]
    if len(cuts) > _MOST_MINOR:
        total = seconds(sum(cut.gain for cut in cuts))
        words[0] += f" It is the largest of {counted(len(cuts), 'small cut')}, which gain {total}."
    return [_finding(cut, routes, "minor_cut", x) for cut, x in zip(cuts, words, strict=False)]


def tempting_findings(playtest: Playtest, routes: list[Route]) -> list[Finding]:
    punished = "The rules punish it, but no barrier shows that."
    by_place = {_cutting(cut, routes): cut for cut in playtest.tempting[::-1]}  # The best of each.
    return [
        _finding(cut, routes, "tempting_cut", f"would gain {seconds(cut.gain)}. {punished}")
        for cut in sorted(by_place.values(), key=lambda cut: -cut.gain)[:_MOST_TEMPTING]
    ]


def _finding(cut: Cut, routes: list[Route], code: str, words: str) -> Finding:
    return Finding(
        code=code,
        position=cut.position,
        message=f"{_cutting(cut, routes)} {words}",
        severity="problem" if code == "cheat" else "hint",
        radius=max(math.dist(cut.position, each) for each in cut.path) + routes[0].size,
        cut=cut,
    )


def _cutting(cut: Cut, routes: list[Route]) -> str:
    sectors, path = (cut.leaves, cut.rejoins, cut.skips), np.array(cut.path)
    first, last, route = (routes[routes[0].layout.sectors.routes[each]] for each in sectors)
    # A sector may be a whole straight, so places within them are needed. The car is off the road
    # from somewhere between its path's start and middle, and likewise on the way back.
    start = _nearest(first, cut.leaves, (path[:1] + cut.position) / 2.0)
    end = _nearest(last, cut.rejoins, (path[-1:] + cut.position) / 2.0)
    low, high = route.ends_of(cut.skips)
    places = np.linspace(
        start if cut.skips == cut.leaves else low, end if cut.skips == cut.rejoins else high, 17
    )
    gaps = _gaps(route, places, path)
    apex = float(places[gaps.argmax()])
    leaves, rejoins = first.node_near(start), last.node_near(end)
    skipped = (end - start) % first.length if first is last else math.inf
    # A way round the outside is as long as the road, and cuts no bend that it keeps far from.
    driven = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    sweeps = gaps.max() > _BESIDE * route.size and driven > skipped
    one_bend = (skipped <= _ONE_BEND * route.size and not sweeps) or leaves == rejoins
    if one_bend and (bend := route.bend(apex)):
        return f"Cutting {bend}"
    if leaves == rejoins:
        return f"Cutting across near {leaves}"
    return f"Cutting across from {leaves} to {rejoins}"


def _nearest(route: Route, sector: int, points: Floats) -> float:
    places = np.linspace(*route.ends_of(sector), 17)
    return float(places[_gaps(route, places, points).argmin()])


def _gaps(route: Route, places: Floats, points: Floats) -> Floats:
    """From each place to the nearest of the points."""
    offsets = route.points(route.layout.centres, places)[:, None] - points
    gaps: Floats = np.linalg.norm(offsets, axis=2).min(axis=1)
    return gaps
