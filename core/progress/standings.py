"""Ranking cars."""

from collections.abc import Iterable

from .. import inputs
from .tracker import Tracker


def standings(trackers: Iterable[Tracker]) -> list[Tracker]:
    """The leader first: finishers by their time, the rest by progress, and ties by grid slot."""
    return sorted(inputs.require_each(trackers, Tracker, "the cars to rank"), key=_rank)


def _rank(tracker: Tracker) -> tuple[int, float, int]:
    if tracker.finish_time is not None:
        return 0, tracker.finish_time, tracker.car
    return 1, -tracker.progress, tracker.car
