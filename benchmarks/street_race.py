"""How often racers touch traffic when the two see each other, against when they are blind.

Method. Six touring cars race one lap, with each of three seeds. The grids have 4 by 4 blocks of
120 m, two-way streets of one lane each way and a light at each junction, and the track goes round
the inner blocks. Helsinki's goes round some blocks of its centre, with 300 cars in the whole town.

Blind is the same track under `ignore`, with the traffic run beside it. An overlap is a spell in
which a racer and a town car share over 0.05 m², found by clipping their outlines at each of the
traffic's steps. That code is the tests', and shares nothing with the simulation. The ratio is of
the contacts and overlaps when sharing, to the overlaps when blind.
"""

import math
import sys
from collections import Counter
from dataclasses import replace

from measure import ROOT, Figure, report

sys.path.insert(0, str(ROOT / "tests"))
from support.street_races import grid_circuit, helsinki_circuit, overlaps, recordings, town_contacts
from trackwright import RaceSettings, Roads, Track, TrafficSettings

SEEDS, RACERS = 3, 6


def tally(track: Track, roads: Roads, cars: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in range(SEEDS):
        field = RaceSettings(cars=RACERS, laps=1, seed=seed)
        traffic = TrafficSettings(cars=cars, seconds=math.inf, seed=seed)
        race, driven, town = recordings(track, roads, field, traffic)
        counts["overlaps"] += len(
            overlaps(driven, town, (track.vehicle.length, track.vehicle.width))
        )
        counts["contacts"] += len(town_contacts(driven))
        for each in race.results().cars:
            counts.update(finished=each.finished, resets=each.resets, seconds=round(each.time or 0))
    return counts


def figure(name: str, track: Track, roads: Roads, cars: int) -> Figure:
    blind, seeing = tally(replace(track, traffic="ignore"), roads, cars), tally(track, roads, cars)
    laps = [each["seconds"] / max(each["finished"], 1) for each in (seeing, blind)]
    return Figure(
        f"Touches in {name}, seeing against blind",
        (seeing["contacts"] + seeing["overlaps"]) / blind["overlaps"],
        f"{seeing['contacts']} contacts and {seeing['overlaps']} overlaps against "
        f"{blind['overlaps']} overlaps; {seeing['finished']} of {SEEDS * RACERS} finish, with "
        f"{seeing['resets']} resets, in {laps[0]:.0f} s against {laps[1]:.0f} s",
        at_most=0.1,
    )


def main() -> int:
    towns = (
        ("a grid with 60 cars", *grid_circuit(), 60),
        ("a grid with 150 cars", *grid_circuit(), 150),
        ("Helsinki", *helsinki_circuit(), 300),
    )
    return report(figure(*each) for each in towns)


if __name__ == "__main__":
    sys.exit(main())
