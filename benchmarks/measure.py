"""What the benchmarks share: timing, targets and the real circuits.

Importing this makes the modules in tools/ importable too.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]

sys.path.insert(0, str(ROOT / "tools"))
import circuits  # noqa: E402

Job = Callable[[], object]

SAME_COST = 1.25
"""The most that still counts as the same cost, given the noise of timing."""
_LINEAR = 1.5


@dataclass(frozen=True)
class Figure:
    """A ratio of two things measured side by side, and its target."""

    name: str
    value: float
    detail: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


def best_times(*jobs: Job, repeats: int = 5) -> list[float]:
    """Each job's least time in seconds. They take turns, so that a busy spell slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for i, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def linearity(name: str, jobs: Sequence[Job], sizes: tuple[int, int]) -> Iterator[Figure]:
    """The time and the memory for each point of a large job, over those of a small one."""
    for measure, unit, (small, large) in (
        ("time", "µs", [1e6 * each for each in best_times(*jobs, repeats=3)]),
        ("memory", "bytes", [peak_memory(job) for job in jobs]),
    ):
        ratio, detail = (
            large / small * sizes[0] / sizes[1],
            f"{large / sizes[1]:.0f} {unit} a point",
        )
        yield Figure(f"{name}, {measure}", ratio, detail, at_most=_LINEAR)


def peak_memory(job: Job) -> int:
    """In bytes."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@contextmanager
def without_handlers(bpy: Any) -> Iterator[None]:
    """So that an update costs only what Blender itself does."""
    listeners = bpy.app.handlers.depsgraph_update_post
    ours = listeners[:]
    listeners.clear()
    yield
    listeners.extend(ours)


def circuit_path(name: str, kind: str = "tracks") -> Path:
    return circuits.find(name, kind) or sys.exit(f"This benchmark {circuits.MISSING}.")


def report(figures: Iterable[Figure]) -> int:
    """Print the figures. The result is an exit status: 1 if a target is missed."""
    missed = False
    for figure in figures:
        bounds = ((">=", figure.at_least), ("<=", figure.at_most))
        target = ", ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        verdict = "met" if figure.met else "MISSED"
        print(
            f"{figure.name}: {figure.value:.4g} ({target}: {verdict}); {figure.detail}", flush=True
        )
        missed |= not figure.met
    return int(missed)
