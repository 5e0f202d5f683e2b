"""A race against the first release's: `uv run benchmarks/race.py`.

Each figure is the processor time for a whole race, from the track to the results, over that of the
first release with the same settings.
"""

import math
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType

from first_release import first_core
from measure import Figure, circuit_path, report

import trackwright
from trackwright import Branch, Marker, Node, Track, load

CARS, LAPS, SEEDS, REPEATS = 8, 3, (0, 1), 3
DRAWN = (
    *((0, 0), (110, 0), (220, 0), (260, 0), (280, 0), (400, 0), (460, 40), (470, 110), (420, 160)),
    *((340, 160), (290, 210), (220, 240), (150, 210), (100, 150), (-40, 150), (-100, 110)),
    *((-110, 40), (-70, 0)),
)
LAY_BY = (70, 115), (20, 110)


def drawn(hills: float = 0.0) -> Track:
    """Twenty nodes, as an artist clicks them, with a branch."""
    points = [(x, y, hills * math.sin(x / 70.0) * math.cos(y / 90.0)) for x, y in (*DRAWN, *LAY_BY)]
    links = [*range(2, len(DRAWN) + 1), 1, len(points), 16]
    nodes = [Node(i, x, next=to) for i, (x, to) in enumerate(zip(points, links, strict=True), 1)]
    nodes[12] = replace(nodes[12], branch=Branch(len(DRAWN) + 1, mode="chance", probability=0.2))
    return Track("Drawn", 1, tuple(nodes))


def with_ramp(track: Track) -> Track:
    nodes = list(track.nodes)
    x, y, z = nodes[3].position
    nodes[3] = replace(nodes[3], position=(x, y, z + 3.0))
    return replace(track, nodes=tuple(nodes))


def with_everything(track: Track) -> Track:
    """Barriers all round, a jump, a bridge, a tunnel, dirt, a speed limit, and rows of markers."""
    nodes = [replace(each, barrier="both") for each in track.nodes]
    nodes[3] = replace(nodes[3], span="jump")
    nodes[6] = replace(nodes[6], span="bridge")
    nodes[8] = replace(nodes[8], span="tunnel")
    nodes[10] = replace(nodes[10], surface="dirt")
    nodes[18] = replace(nodes[18], speed_limit=20.0)
    rows = ("boost", nodes[1]), ("item", nodes[17]), ("boost", nodes[0])
    places = [(kind, node.position, aside) for kind, node in rows for aside in (-3.0, 0.0, 3.0)]
    markers = [Marker(i, kind, (x, y + up, z)) for i, (kind, (x, y, z), up) in enumerate(places, 1)]
    return replace(track, nodes=tuple(nodes), markers=tuple(markers))


def as_first(first: ModuleType, track: Track) -> object:
    """With only what that release knows."""
    nodes = [
        first.Node(
            each.id,
            each.position,
            each.width,
            next=each.next,
            branch=(x := each.branch) and first.Branch(x.to, x.mode, x.probability),
        )
        for each in track.nodes
    ]
    return first.Track(track.name, track.start, tuple(nodes))


def timed(core: ModuleType, track: object, laps: int, seed: int) -> tuple[float, float]:
    """The processor's seconds, and the race's."""
    start = time.process_time()
    race = core.Race(track, core.RaceSettings(cars=CARS, laps=laps, seed=seed))
    finished = all(each.finished for each in race.run().cars)
    spent = time.process_time() - start
    if not finished:
        sys.exit("A car did not finish, so the times cannot be compared.")
    return spent, race.time


def compared(first: ModuleType, name: str, track: Track, laps: int = LAPS) -> Figure:
    sides = (trackwright, track), (first, as_first(first, track))
    now = then = now_raced = then_raced = 0.0
    for seed in SEEDS:
        # They take turns, so that a busy spell slows both alike.
        runs = [[timed(core, own, laps, seed) for core, own in sides] for _ in range(REPEATS)]
        ours, theirs = (min(each) for each in zip(*runs, strict=True))
        now, now_raced = now + ours[0], now_raced + ours[1]
        then, then_raced = then + theirs[0], then_raced + theirs[1]
    detail = (
        f"{now:.2f} s for {now_raced:.0f} s of racing, against {then:.2f} s for {then_raced:.0f} s"
    )
    return Figure(f"A race on {name}, over the first release's", now / then, detail, at_most=1.0)


def figures() -> Iterator[Figure]:
    with first_core() as first:
        yield compared(first, "a flat drawn track", drawn())
        yield compared(first, "Monza", load(circuit_path("Monza")).track(), laps=1)
        yield compared(first, "a hilly drawn track", drawn(6.0))
        yield compared(first, "a track with every feature", with_everything(with_ramp(drawn(2.0))))


if __name__ == "__main__":
    sys.exit(report(figures()))
