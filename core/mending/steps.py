"""Trying each kind of fix on all of its problems at once, and keeping whatever helps."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from ..diagnostics import Diagnostic
from ..errors import TrackwrightError
from ..fix import Data, Fix

MOST_LENGTH_CHANGED = 0.02
"""Of a lap, by the fix of a warning."""
_MOST_PASSES = 100

Problems = Sequence[Diagnostic]


class Means(NamedTuple):
    """What every step is given, besides the data and its problems."""

    new_ids: Iterator[int]
    spared: Collection[int]
    """The nodes or waypoints to leave in, where there is a choice."""


Mend = Callable[[Data, Problems, Means], Data]


@dataclass(frozen=True)
class Step(Generic[Data]):
    """One way of mending the diagnostics with these codes."""

    codes: tuple[str, ...]
    done: str
    """What the report says, with {} for the nodes or waypoints."""
    mend: Mend[Data]
    divisible: bool = True
    """Whether it is worth trying on fewer problems, if it does not help with them all."""
    alone: bool = False
    """Whether it takes one problem at a time."""
    patience: int | None = None
    """For a slow fix: the number of failures after which the other problems are left."""
    slow: bool = False
    """Whether a problem that it failed on is not tried again until that problem changes."""
    shrinks: bool = False
    """Whether it always removes something, so that repeating it ends even if it brings errors."""


class State(NamedTuple, Generic[Data]):
    data: Data
    problems: Problems
    length: float = 0.0


class Done(NamedTuple, Generic[Data]):
    step: Step[Data]
    problems: Problems
    before: Data
    after: Data


def on_all(fix: Fix[Data]) -> Mend[Data]:
    """A fix that takes the ids of any number of problems together."""
    return lambda data, problems, means: fix.mend(data, ids_of(problems), means.new_ids)


def ids_of(problems: Problems) -> list[int]:
    return [id_ for each in problems for id_ in each.nodes]


class Mender(Generic[Data]):
    """Applies steps to a track or to roads until none helps, so a second run finds nothing to do.

    The fix of an error may cause errors that later steps mend. That of a warning may cause nothing.
    """

    def __init__(
        self, data: Data, judge: Callable[[Data], State[Data]], steps: Sequence[Step[Data]]
    ) -> None:
        self.state: State[Data] = judge(data)
        self.done: list[Done[Data]] = []
        self._judge: Callable[[Data], State[Data]] = judge
        self._steps: Sequence[Step[Data]] = steps
        self._hopeless: set[Diagnostic] = set()
        self._ranks = {code: i for i, step in enumerate(steps) for code in step.codes}

    def run(self, means: Means) -> None:
        failed: dict[int, int] = {}  # By step: how much had been done when it last did not help.
        for _ in range(_MOST_PASSES):
            before = len(self.done)
            for i, step in enumerate(self._steps):
                for _ in range(_MOST_PASSES):
                    if failed.get(i) == (count := len(self.done)):
                        break
                    own = [each for each in self.state.problems if each.code in step.codes]
                    if own := [each for each in own if each not in self._hopeless]:
                        self._take(step, own, means)
                    failed[i] = count
            if len(self.done) == before:
                return

    def _take(self, step: Step[Data], problems: Problems, means: Means) -> None:
        failures = 0
        for batch in [[each] for each in problems] if step.alone else [problems]:
            before = len(self.done)
            self._try(step, batch, means)
            failures += len(self.done) == before and batch[0] in self.state.problems
            if failures == step.patience:
                break
        if step.slow:
            self._hopeless.update(problems)

    def _try(self, step: Step[Data], problems: Problems, means: Means) -> None:
        present = {(each.code, each.nodes) for each in self.state.problems}
        if not (problems := [each for each in problems if (each.code, each.nodes) in present]):
            return
        before = self.state
        try:
            data = step.mend(before.data, problems, means)
        except TrackwrightError:
            after = None
        else:
            if data == before.data:
                return
            after = self._judge(data)
        if after and self._helps(step, problems[0].severity == "error", before, after):
            left = {(each.code, each.nodes) for each in after.problems}
            gone = [each for each in problems if (each.code, each.nodes) not in left]
            self.done.append(Done(step, gone or problems, before.data, after.data))
            self.state = after
        elif step.divisible and (half := len(problems) // 2):
            self._try(step, problems[:half], means)
            self._try(step, problems[half:], means)

    def _helps(self, step: Step[Data], error: bool, old: State[Data], new: State[Data]) -> bool:
        def size(state: State[Data]) -> tuple[int, int]:
            own = [each for each in state.problems if each.code in step.codes]
            return len(own), len(ids_of(own))

        was, now = (
            Counter(x.code for x in each.problems if x.severity == "error" or not error)
            for each in (old, new)
        )
        brought = now - was
        if not error:
            kept = abs(new.length - old.length) <= MOST_LENGTH_CHANGED * old.length
            return size(new) < size(old) and not brought and kept
        rank = self._ranks[step.codes[0]]
        mendable = all(self._ranks.get(code, -1) >= rank for code in brought)
        return mendable and (step.shrinks or size(new) < size(old))
