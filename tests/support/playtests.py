"""Playtests to show: one short race on a real track, and then made-up figures."""

import math
import random
from dataclasses import replace

import numpy as np

from trackwright.cheats.found import Cheats, Cut, Exploit, Remedy
from trackwright.line.speed import speed_profile
from trackwright.playtesting.results import MEASURES, DriverResult, Estimate, Finding, Moment
from trackwright.playtesting.settings import PlaytestSettings, race_settings
from trackwright.playtesting.summary import summarise
from trackwright.race.logged import logged_race
from trackwright.race.venue import Venue

from .tracks import circuit, with_branch, with_node

HOSTILE = {
    "markup": '<img src="missing.png" onerror="window.ran=1"><script>window.ran=1</script>',
    "quotes": '" onmouseover="window.ran=1" x=\'&amp;\' `&lt',
    "closers": "</style></title></svg></bdi><!-- ]]><style>*{display:none}",
    "controls": "a\0b\x1bc\x7f\x85d\r\ne\ufffe\U0001ffff",
    "surrogates": "\ud800 and \udfff",
    "right to left": "\u202e\u2067منعطف الميناء",
    "long": "W" * 20_000,
}


def eight(rise=7.0):
    """It crosses itself at the origin: first at a height of `rise`, then at 0."""
    angles = [math.tau * (i + 0.5) / 24 - 1.0 for i in range(24)]
    points = [
        (150 * math.sin(a), 70 * math.sin(2 * a), rise * (1 + math.cos(a)) / 2) for a in angles
    ]
    return replace(circuit(points), shape="smooth")


def oval(name="Harbour"):
    """The track, a node and a branch all have the name."""
    points = [(0, 0), (80, 0), (130, 40), (80, 80), (0, 80), (-80, 80), (-130, 40), (-80, 0)]
    track = with_node(replace(circuit(points), name=name, shape="smooth"), 3, name=name)
    return with_branch(track, 4, [(30, 115), (-30, 115)], 6, mode="chance", name=name)


def raced(track, **settings):
    """With no search for cheats."""
    settings = PlaytestSettings(**{"races": 1, "cars": 1, "laps": 1} | settings)
    venue, logs = Venue(track), []
    for race in range(settings.races):
        running = logged_race(venue, race_settings(settings, race))
        while len(logs) == race:
            try:
                next(running)
            except StopIteration as end:
                logs.append(end.value)
    cheats = Cheats(road_lap=speed_profile(venue.geometry).lap_time, exploit=None, tempting=())
    return summarise(venue.geometry, settings, logs, cheats)


def middle(stretch):
    return tuple(((np.array(stretch.left[0]) + stretch.right[0]) / 2).tolist())


def eventful(playtest, cars=8, findings=4):
    """With something in each part: counts, a cheat, a tempting cut and findings."""
    rng, lap = random.Random(1), playtest.road_lap
    stretches = tuple(
        replace(each, counts={kind: rng.choice((0, 0, 0, 1, 2, 5, 9)) for kind in MEASURES})
        for each in playtest.stretches
    )
    main = [each for each in stretches if each.route == 0]
    points, part = [*map(middle, main), middle(main[0])], len(main) // 8

    def cut(first, last):
        ends = (points[first], points[last])
        at, fix = tuple(np.mean(ends, axis=0).tolist()), Remedy(checkpoints=(1,))
        return Cut(gain=0.1 * lap, path=ends, position=at, leaves=0, rejoins=2, skips=1, fix=fix)

    taken, tempting = cut(part, 3 * part), cut(5 * part, 7 * part)
    path = (*points[: part + 1], *points[3 * part :])
    times = tuple(np.linspace(0.0, 0.9 * lap, len(path)).tolist())
    found = [
        Finding(
            code="contact",
            position=middle(stretch),
            message=f"Cars touched {stretch.place} in 12 of 30 races.",
            severity="problem" if index < 2 else "hint",
            radius=1.0,
            moment=Moment(race=index, time=12.5, car=0),
            cut=None if index else taken,
        )
        for index, stretch in enumerate(rng.choices(stretches, k=findings))
    ]
    drivers = [
        DriverResult(
            competence=0.6 + 0.4 * car / cars,
            wins=car // 2,
            mean_place=cars - car,
            best_lap=lap * (1.2 - 0.2 * car / cars),
            median_lap=lap * (1.22 - 0.2 * car / cars),
            worst_lap=lap * (1.3 - 0.2 * car / cars),
        )
        for car in range(cars)
    ]
    return replace(
        playtest,
        settings=replace(playtest.settings, races=30, cars=cars),
        findings=tuple(found),
        stretches=stretches,
        wins_by_slot=(14, *(rng.randrange(4) for _ in range(cars - 1))),
        fair_wins=(0, 7),
        skill=Estimate(value=0.6, low=0.45, high=0.7),
        grid=Estimate(value=0.1, low=-0.15, high=0.3),
        drivers=tuple(drivers),
        exploit=Exploit(gain=0.1 * lap, lap_time=0.9 * lap, path=path, times=times, cuts=(taken,)),
        tempting=(tempting,),
    )


def renamed(playtest, name):
    """With the name wherever a name can be."""
    message = f"Cars touched at {name} in 12 of 30 races."
    return replace(
        playtest,
        track=name,
        findings=tuple(replace(each, message=message) for each in playtest.findings),
        stretches=tuple(replace(each, place=f"at {name}") for each in playtest.stretches),
        branches=tuple(replace(each, name=name) for each in playtest.branches),
        places=tuple(replace(each, name=name) for each in playtest.places),
    )
