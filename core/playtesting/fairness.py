"""Whether the grid or a branch decides a race, and not the drivers."""

from collections.abc import Iterator, Sequence

from ..race.incidents import RaceLog
from .chance import at_least, rank_correlation
from .results import Finding, Moment, Playtest
from .stretches import Tally
from .words import counted, in_races, seconds, sentence

_CHANCE = 0.01  # Of a finding on a fair track.
_UNEQUAL = 0.2  # The range of competence that ought to overcome a bad slot.
_OVERPOWERED = 0.08  # Of the lap: about what the best driver gains on the worst.
_CATCHING_UP = 2.0  # Times that, for a branch that is meant to help those behind.


def decided_by(logs: Sequence[RaceLog]) -> tuple[list[float], list[float]]:
    """For each race, the rank correlation of place with competence, and with the slot."""
    skill, grid = [], []
    for log in logs:
        cars = log.results.cars
        places = [car.place for car in cars]
        skill.append(rank_correlation(places, [-(car.competence or 0.0) for car in cars]))
        grid.append(rank_correlation(places, [car.car for car in cars]))
    return [x for x in skill if x is not None], [x for x in grid if x is not None]


def drivers_differ(playtest: Playtest) -> bool:
    """Among equals, it is no fault of the track that cars stay in their order."""
    return playtest.drivers[-1].competence - playtest.drivers[0].competence > _UNEQUAL - 1e-6


def grid_findings(playtest: Playtest, tally: Tally) -> Iterator[Finding]:
    wins, races = playtest.wins_by_slot, len(tally.logs)
    if not drivers_differ(playtest):
        return
    ruled = sum(grid > max(skill, 0.0) for skill, grid in zip(*decided_by(tally.logs), strict=True))
    slot = wins.index(max(wins))
    low, high = playtest.fair_wins
    who = f"slot {slot + 1}" if slot else "pole position"
    won = (
        f"{who} won {wins[slot]:,} of {counted(races, 'race')}, "
        f"where chance gives a slot {low} to {high} wins"
    )
    lucky = at_least(wins[slot], sum(wins), 1.0 / len(wins)) * len(wins) < _CHANCE
    decides = at_least(ruled, races, 0.5) < _CHANCE
    if decides:
        words = f"the grid counted for more than skill {in_races(ruled, races)}"
        words += f". {sentence(won)[:-1]}" * lucky
    elif lucky:
        words = won
    else:
        return
    position, radius = tally.routes[0].frame(0.0, 0.0)
    race = next((i for i, log in enumerate(tally.logs) if log.results.cars[0].car == slot), 0)
    yield Finding(
        code="grid",
        position=position,
        message=sentence(words),
        severity="problem" if decides else "hint",
        radius=radius + len(wins) * tally.routes[0].layout.track.vehicle.length,
        moment=Moment(race=race, time=0.0, car=slot),
    )


def branch_findings(playtest: Playtest, tally: Tally) -> Iterator[Finding]:
    """The one that gains most first."""
    pairs = zip(playtest.branches, tally.routes[1:], strict=True)
    for use, route in sorted(pairs, key=lambda pair: -pair[0].gain):
        catches_up = use.mode == "lead"
        taken = f"cars took it {use.taken:,} of {counted(use.visits, 'time')}"
        taken = taken if use.taken else "no car took it here, but a player may"
        if use.share >= _OVERPOWERED:
            code = "strong_branch"
            words = (
                f"{route.name} gains {seconds(use.gain)}, or {use.share:.0%} of the lap; {taken}"
            )
        elif catches_up and use.gain < 0.0:
            code = "slow_branch"
            words = f"{route.name} opens to cars that are behind, but loses {seconds(-use.gain)}"
        else:
            continue
        position, radius = route.frame(0.0, route.length)
        takings = (
            Moment(race=race, time=time, car=car)
            for race, log in enumerate(tally.logs)
            for time, car, fork in log.forks
            if fork == use.fork
        )
        yield Finding(
            code=code,
            position=position,
            message=f"{words}." if route.name == use.name else sentence(words),
            severity="hint"
            if catches_up and use.share < _CATCHING_UP * _OVERPOWERED
            else "problem",
            radius=radius,
            moment=next(takings, None),
        )
