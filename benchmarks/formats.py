"""Whether reading and writing are linear in time and memory, and refusals are quick.

Each format saves and loads a circuit of 1,000 nodes and one of 8,000, taking turns. A figure is
the cost per node of the larger over that of the smaller: 1 is linear, and 8 is quadratic. Time is
the least of three. Memory is tracemalloc's peak, in a run of its own.

A refusal is of a level one node past the limit, beside loading the same level at the limit.
"""

import math
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from measure import Figure, Job, best_times, linearity, report

from trackwright import Level, TrackwrightError, load, save
from trackwright.formats.limits import MOST_NODES

SIZES = (1_000, 8_000)


def write_ring(path: Path, nodes: int) -> Path:
    angles = (math.tau * i / nodes for i in range(nodes))
    rows = (f"{nodes * math.cos(a):.4f},{nodes * math.sin(a):.4f},5,5\n" for a in angles)
    path.write_text("".join(rows))
    return path


def refusal(folder: Path) -> Figure:
    full, over = folder / "full.json", folder / "over.json"
    save(load(write_ring(folder / "full.csv", MOST_NODES)), full, derived=False)
    extra = '"nodes": [{"id": 0, "position": [0, 0, 0]},'
    over.write_text(full.read_text().replace('"nodes": [', extra))

    def refuse() -> None:
        with suppress(TrackwrightError):
            load(over)

    loading, refusing = best_times(partial(load, full), refuse, repeats=1)
    detail = f"{refusing:.2f} s, and {loading:.1f} s to load {MOST_NODES:,} nodes"
    return Figure("refusing over loading", refusing / loading, detail, at_most=0.1)


def figures(folder: Path) -> Iterator[Figure]:
    tables = [write_ring(folder / f"{size}.csv", size) for size in SIZES]
    levels: list[Level] = [load(table) for table in tables]
    yield from linearity("load .csv", [partial(load, table) for table in tables], SIZES)
    for suffix in (".json", ".tmx", ".tmj"):
        paths = [table.with_suffix(suffix) for table in tables]
        saves: list[Job] = [
            partial(save, level, path, merge=False)
            for level, path in zip(levels, paths, strict=True)
        ]
        yield from linearity(f"save {suffix}", saves, SIZES)
        yield from linearity(f"load {suffix}", [partial(load, path) for path in paths], SIZES)
    yield refusal(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(report(figures(Path(scratch))))
