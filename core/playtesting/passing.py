"""Where cars pass, and where they cannot."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ..arrays import Bools
from ..track.spacing import WIDTH
from .chance import at_least
from .fairness import drivers_differ
from .places import Route, runs
from .results import Finding, Playtest
from .stretches import Tally
from .words import counted

_CHANCE = 0.05  # Of a finding, if passes fell anywhere alike.
_SINGLE_FILE = 2.4  # Car widths. On a narrower road, drivers keep behind one another.
_ROOM_TO_PASS = 3.0
_FEW = 0.1  # The share of the passes that were due, up to which a road has hardly any.
_FEWER = 0.3  # The same for a part of it, into which cars may come side by side.
_LEAST_DUE = 10  # Passes. If fewer were due, it says nothing that none came.
_LEAST_RACES = 5  # To tell of a lack of passes where the road shows no cause.
_HOLDS_UP = (0.04, 8.0)  # The share of the lap, or the road widths, that make a queue.
_MOST_NARROW = 3
_LONG = 0.15  # Of the lap: a road that is worth telling of if nobody passes there.
_BUSY = (0.12, 2.0)  # The share of the lap that is a place to pass, and its times as many passes.
_ADVICE = "Cars pass on a road that is three cars wide."


def procession(playtest: Playtest, tally: Tally) -> Finding | None:
    """If there is hardly a pass on the whole track, though better drivers start behind."""
    passes, route, due, held = tally.of("pass"), tally.routes[0], 0, 0
    for log in tally.logs:
        for ahead, behind in combinations(sorted(log.results.cars, key=lambda x: x.car), 2):
            if (ahead.competence or 0.0) < (behind.competence or 0.0):
                due, held = due + 1, held + (ahead.place < behind.place)
    narrow = sum(end - start for start, end in _narrows(route, _SINGLE_FILE)) / route.length
    # On a road that is narrow all the way, some get by a car that runs wide, but most stay behind.
    blocked = passes.sum() <= _FEW * due or (narrow > 1.0 - _FEW and held > due / 2.0)
    if not (blocked and drivers_differ(playtest) and due >= _LEAST_DUE):
        return None
    few = _few(tally, passes, "" if passes.any() else "anywhere")
    if narrow > 0.5:
        code, message = "narrow", f"{few}: the road is too narrow for two. {_ADVICE}"
    elif len(tally.logs) >= _LEAST_RACES:
        code, message = "no_passing", f"{few}, though better drivers started behind worse ones."
        message += f" {_ADVICE}" * bool(_narrows(route, _ROOM_TO_PASS))
    else:
        return None
    position, radius = route.frame(0.0, route.length)
    return Finding(code=code, position=position, message=message, severity="problem", radius=radius)


def narrow_findings(tally: Tally) -> list[Finding]:
    """Roads that are too narrow for two, and have far fewer passes than their traffic gives."""
    passes, found = tally.of("pass"), []
    total = int(passes.sum())
    whole = sum(_chances(tally, route, 0.0, route.length) for route in tally.routes)
    narrows = [(route, *each) for route in tally.routes for each in _narrows(route, _SINGLE_FILE)]
    for route, start, end in narrows if total >= _LEAST_DUE else ():
        share = _chances(tally, route, start, end) / whole
        here = int((passes & tally.within(route, start, end)).sum())
        if here > _FEWER * share * total:
            continue
        # The road's width chose the place, so no allowance is due for the other stretches.
        sure = at_least(total - here, total, 1.0 - share) < _CHANCE / len(narrows)
        holds_up = not route.index and (
            share >= _HOLDS_UP[0] or end - start >= _HOLDS_UP[1] * route.size
        )
        if sure or holds_up:
            words, first, last = route.over(start, end)
            few = _few(tally, passes & tally.within(route, first, last), words)
            position, radius = route.frame(start, end)
            finding = Finding(
                code="narrow",
                position=position,
                message=f"{few}: the road is too narrow for two. {_ADVICE}",
                severity="problem" if sure and holds_up else "hint",
                radius=radius,
            )
            found.append((share, finding))
    return [finding for _, finding in sorted(found, key=lambda each: -each[0])[:_MOST_NARROW]]


def quiet_findings(tally: Tally) -> Iterator[Finding]:
    """The longest road without a pass, if its width is not the cause."""
    passes, route = tally.of("pass"), tally.routes[0]
    cuts, counts = tally.cuts[0], tally.by_race(passes, route)
    used = tally.visits(route, (cuts[1:] + cuts[:-1]) / 2.0) > tally.laps / 2.0
    quiet = runs((used & ~counts.any(axis=0)).tolist(), closed=route.closed)
    run = max(quiet, key=len, default=range(0))
    share = len(run) / len(used)
    # A race's passes hang together, so only one of each counts.
    races = int(counts.any(axis=1).sum())
    if share < _LONG or races < _LEAST_RACES or (1.0 - share) ** races * len(used) > _CHANCE:
        return
    start, end = run.start * cuts[1], run.stop * cuts[1]
    middles = np.array([sum(each) / 2.0 for each in _narrows(route, _SINGLE_FILE)])
    if not route.holds(start, end, middles).any():
        position, radius = route.frame(start, end)
        yield Finding(
            code="no_passing",
            position=position,
            message=f"{_few(tally, np.zeros_like(passes), route.over(start, end)[0])}.",
            severity="hint",
            radius=radius,
        )


def busy_findings(tally: Tally) -> Iterator[Finding]:
    """The best place to pass, if it has more than its share in race after race."""
    passes, route = tally.of("pass"), tally.routes[0]
    counts = tally.by_race(passes, route)
    stretches = counts.shape[1]
    reach = max(round(_BUSY[0] * stretches), 1)
    sums = np.sum([np.roll(counts, -each, axis=1) for each in range(reach)], axis=0)
    first = int(sums.sum(axis=0)[: None if route.closed else stretches - reach + 1].argmax())
    even = counts.sum(axis=1) * reach / stretches
    above, races = int((sums[:, first] > even).sum()), int((even > 0.0).sum())
    if sums[:, first].sum() < _BUSY[1] * even.sum() or at_least(above, races, 0.5) * stretches > (
        _CHANCE
    ):
        return
    length = float(tally.cuts[0][1])
    words, start, end = route.over(first * length, (first + reach) * length)
    if (here := passes & tally.within(route, start, end)).any():
        position, radius = route.frame(start, end)
        yield Finding(
            code="passing",
            position=position,
            message=f"The best place to pass is {words}: {here.sum():,} of {passes.sum():,} "
            f"passes, on {(end - start) / route.length:.0%} of the track.",
            severity="hint",
            radius=radius,
            moment=tally.moment(tally.typical(here)),
        )


def _few(tally: Tally, passes: Bools, where: str) -> str:
    count, races = int(passes.sum()), counted(len(tally.logs), "race")
    head = f"Cars made only {counted(count, 'pass', 'passes')}" if count else "Nobody passed"
    return " ".join(filter(None, [head, where, f"in {races}"]))


def _narrows(route: Route, cars: float) -> list[tuple[float, float]]:
    """The start and the end of each part that is narrower than so many cars."""
    layout = route.layout
    places = np.union1d(route.along, np.linspace(0.0, route.length, 2001))
    widths = np.interp(places, route.along, layout.gates.measures[WIDTH][route.gates])
    narrow = widths < cars * layout.track.vehicle.width
    laps = np.concatenate([places, places + route.length])
    found = runs(narrow.tolist(), closed=route.closed)
    return [(float(laps[run.start]), float(laps[run.stop - 1])) for run in found]


def _chances(tally: Tally, route: Route, start: float, end: float) -> float:
    """In proportion to the passes that are due there. It takes two cars to make one."""
    visits = tally.visits(route, np.linspace(start, end, 101))
    return float((visits * visits).mean()) * (end - start)
