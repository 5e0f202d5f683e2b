"""The tactics decide, and the drivers act."""

from copy import copy

from support.tracks import ring
from trackwright import Race, RaceSettings
from trackwright.race.driver import Driver
from trackwright.race.tactics import plans


def test_planning_changes_no_driver():
    race = Race(ring(), RaceSettings(cars=8, seed=1, human=True))
    while race.time < 5.0:
        race.step()
    drivers = [racer.driver for racer in race._racers if racer.driver]

    def states():
        return [
            [copy(each.plan), *(getattr(each, name) for name in Driver.__slots__)]
            for each in drivers
        ]

    before, made = states(), list(plans(race._racers))
    assert states() == before
    assert sorted(drivers.index(driver) for driver, _ in made) == list(range(7))
    assert any(plan.leader for _, plan in made)
    assert any(plan != driver.plan for driver, plan in made)
