"""Races of SuperTuxKart's own karts, with no screen."""

from typing import NamedTuple

import engines

from .engines import finished
from .shared import require


class Result(NamedTuple):
    time: float
    top_speed: float
    rescues: int
    boxes: int
    bananas: int
    small_nitros: int
    big_nitros: int
    off_road: int
    """Steps off the driveline, at 120 a second."""


def run_game(folder, *words, laps=3, karts=4, difficulty=2, seconds=120):
    """All that it printed. Its settings go beside the folder of tracks."""
    require(engines.find_supertuxkart(), engines.NO_SUPERTUXKART)
    home = folder.parent.with_name(f"{folder.parent.name}-home")
    race = f"--numkarts={karts}", f"--difficulty={difficulty}", f"--profile-laps={laps}"
    track = f"--trackdir={folder.parent}/", f"--track={folder.name}"
    return finished(engines.supertuxkart(home, *track, *race, *words), seconds)


def kart_race(folder, *words, karts=4, **settings):
    """Each kart's result. The game also exits with 0 if it finds no track."""
    said = run_game(folder, *words, karts=karts, **settings)
    rows = [line.partition("profile:")[2].split() for line in said.splitlines()]
    results = [
        Result(float(row[4]), float(row[6]), int(row[9]), *map(int, [*row[13:17], row[18]]))
        for row in rows
        if row[1:2] == ["Skidding"]
    ]
    assert len(results) == karts, said[-6000:]
    return results
