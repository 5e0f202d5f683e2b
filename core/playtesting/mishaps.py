"""Where races go wrong: cars that leave the road, touch, are reset or never finish."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..track.section import JUMP, owner_of, stretches
from .chance import at_least
from .places import Route, runs
from .results import Finding
from .stretches import Tally
from .words import counted, in_races, times

_CHANCE = 0.01  # That incidents which fall anywhere alike give a spot, however long the track is.
_BACKGROUND = 0.02  # The least share of races in which any place is expected to have one.
_MOST_SPOTS = 3
_LONGEST = 8  # Stretches that are still one spot.
_REGULAR = 0.25  # The share of races in which a spot must show, to be worth telling.
_OFTEN = 0.1  # The share of the cars that come by, from which it is a problem.
_OFTEN_TOUCHING = 0.5  # The same for touching, which is part of racing.
_LANDING = 6.0  # Road widths after a jump, within which that may be the cause.
_EVERYWHERE = (0.25, 10)  # Scattered ones are told from so many a lap, and so many in all.


@dataclass(frozen=True, slots=True)
class _Spot:
    chosen: Bools
    """Its incidents."""
    share: float
    """Of the cars that came by, those to which it happened."""
    alone: bool
    """False if it is only the worst of many places."""


def mishap_findings(tally: Tally) -> list[Finding]:
    """A car that runs wide, hits a wall and is reset has one cause, so those are one finding."""
    walls = tally.of("contact") & np.array([each.other is None for each in tally.incidents], bool)
    astray, touches = tally.of("off") | tally.of("reset") | walls, tally.of("contact") & ~walls
    found = [unfinished] if (unfinished := _unfinished(tally, astray)) else []
    for spot in _spots(tally, astray & ~_near(tally, found)):
        # In a branch's mouth, one place is on two routes.
        if not _near(tally, found)[spot.chosen].all():
            found.append(_astray(tally, spot, walls))
    for spot in _spots(tally, touches & ~_near(tally, found, 2.0))[:1]:
        found.append(_finding(tally, spot, spot.chosen, "contact", "touched", _OFTEN_TOUCHING))
    return found


def _near(tally: Tally, findings: list[Finding], radii: float = 1.0) -> Bools:
    near = np.zeros(len(tally.incidents), np.bool_)
    for each in findings:
        near |= np.linalg.norm(tally.positions - each.position, axis=1) < radii * each.radius
    return near


def _unfinished(tally: Tally, astray: Bools) -> Finding | None:
    lost = {
        (race, car.car)
        for race, log in enumerate(tally.logs)
        for car in log.results.cars
        if not car.finished
    }
    if not lost:
        return None
    # Those that queue behind a stuck car have no trouble of their own.
    rows = np.flatnonzero(astray).tolist()
    last = {(int(tally.race[row]), tally.incidents[row].car): row for row in rows}
    ends = np.isin(np.arange(len(astray)), [row for key, row in last.items() if key in lost])
    races = in_races(len({race for race, _ in lost}), len(tally.logs))
    message = f"{counted(len(lost), 'car')} did not finish, {races}."
    route, place, moment = tally.routes[0], 0.0, None
    if ends.any():
        row = tally.typical(ends)
        route, place, moment = *tally.where(row), tally.moment(row)
        message += f" The trouble is {_where(route, place)}."
    position, radius = route.frame(place - 2.0 * route.size, place + 2.0 * route.size)
    return Finding(
        code="unfinished",
        position=position,
        message=message,
        severity="problem",
        radius=radius,
        moment=moment,
    )


def _spots(tally: Tally, chosen: Bools) -> list[_Spot]:
    """The places where those happen in more races than they do elsewhere, the worst first."""
    if not chosen.any():
        return []
    races = len(tally.logs)
    counts = [tally.by_race(chosen, route) for route in tally.routes]
    hits = [_races_hit(each, route) for each, route in zip(counts, tally.routes, strict=True)]
    every = np.concatenate(hits)
    # A spot shows in up to three pairs of stretches, which are no part of its background.
    others = np.sort(every)[: max(len(every) - 3, 1)]
    background = max((float(others.sum()) + 2.0) / (len(others) * races), _BACKGROUND)
    levels = sorted(k for k in set(every.tolist()) if k >= _REGULAR * races)
    sure = [k for k in levels if at_least(k, races, background) * len(every) < _CHANCE]
    spots = []
    for route, own in zip(tally.routes, hits, strict=True):
        for run in runs((own >= min(sure, default=races + 1)).tolist(), closed=route.closed):
            rows = np.arange(run.start, run.stop + 1) % counts[route.index].shape[1]
            here = chosen & (tally.route == route.index) & np.isin(tally.stretch, rows)
            spots.append(_spot(tally, here, alone=len(rows) <= _LONGEST))
    spots.sort(key=lambda each: -each.share)
    if not spots and _count(tally, chosen) >= max(_EVERYWHERE[0] * tally.laps, _EVERYWHERE[1]):
        return [_spot(tally, chosen, alone=False)]
    return spots[:_MOST_SPOTS]


def _spot(tally: Tally, chosen: Bools, *, alone: bool) -> _Spot:
    return _Spot(chosen, _share(tally, chosen if alone else _round_worst(tally, chosen)), alone)


def _races_hit(counts: Ints, route: Route) -> Ints:
    """For each stretch with the next one, since a spot may lie where two meet."""
    pairs = counts + np.roll(counts, -1, axis=1)
    hits: Ints = (pairs > 0).sum(axis=0)
    return hits if route.closed or len(hits) == 1 else hits[:-1]


def _round_worst(tally: Tally, chosen: Bools) -> Bools:
    """Those on the stretch that has the most, or beside it."""
    keys = tally.route * (tally.stretch.max() + 3) + tally.stretch
    near: Bools = chosen & (np.abs(keys - np.bincount(keys[chosen]).argmax()) <= 1)
    return near


def _count(tally: Tally, chosen: Bools) -> int:
    """A car's incidents that follow one another closely are one mishap."""
    last: dict[tuple[int, int], float] = {}
    count = 0
    for row in np.flatnonzero(chosen).tolist():
        key, time = (int(tally.race[row]), tally.incidents[row].car), tally.incidents[row].time
        if key not in last or time - last[key] > tally.lap_time / 2.0:
            count, last[key] = count + 1, time
    return count


def _share(tally: Tally, chosen: Bools) -> float:
    route, place = tally.where(tally.typical(chosen))
    return min(_count(tally, chosen) / max(float(tally.visits(route, np.array(place))), 1.0), 1.0)


def _astray(tally: Tally, spot: _Spot, walls: Bools) -> Finding:
    """It is told by what happens first to a car, unless that is rare."""
    off, resets = spot.chosen & tally.of("off"), spot.chosen & tally.of("reset")
    kinds = [
        (off, "off_road", "left the road"),
        (spot.chosen & walls, "barrier", "hit the barrier"),
        (resets, "reset", "were reset"),
    ]
    most = max(_count(tally, each[0]) for each in kinds)
    chosen, code, verb = next(each for each in kinds if 2 * _count(tally, each[0]) >= most)
    more = f" They were reset {times(int(resets.sum()))}." * bool(code != "reset" and resets.any())
    return _finding(tally, spot, chosen, code, verb, _OFTEN, more)


def _finding(
    tally: Tally, spot: _Spot, chosen: Bools, code: str, verb: str, often: float, more: str = ""
) -> Finding:
    worst = chosen if spot.alone else _round_worst(tally, chosen)
    row = tally.typical(worst)
    route, place = tally.where(row)
    where, races = _where(route, place), in_races(tally.races_with(chosen), len(tally.logs))
    if spot.alone:
        share = _share(tally, chosen)
        who = "every car" if share == 1.0 else f"{min(max(share, 0.01), 0.99):.0%} of the cars"
        words = f"Cars {verb} {where}, {races}. It happened to {who} that came by."
    else:
        words = f"Cars {verb} {times(int(chosen.sum()))}, {races}, most often {where}."
    spread: Floats = np.linalg.norm(tally.positions[worst] - tally.positions[row], axis=1)
    return Finding(
        code=code,
        position=tally.incidents[row].position,
        message=words + more,
        severity="problem" if spot.share >= often else "hint",
        radius=float(np.percentile(spread, 90.0)) + 2.0 * route.size,
        moment=tally.moment(row),
    )


def _where(route: Route, place: float) -> str:
    """With the likely cause, if the road shows one."""
    gaps = stretches(route.layout, "span")[route.sectors] == JUMP
    ends = np.concatenate([route.along[:-1][gaps], route.along[1:][gaps]])
    sector = route.sector_at(place)
    if gaps[sector - route.sectors[0]] or route.holds(place - route.size, place, ends).any():
        return f"at the jump near {route.node_near(place)}"
    surface = owner_of(route.layout, sector).surface
    words = route.spot(place) if surface == "asphalt" else f"on the {surface} {route.spot(place)}"
    landed = route.holds(place - _LANDING * route.size, place, ends).any()
    return f"{words}, after the jump" if landed else words
