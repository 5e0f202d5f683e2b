"""How sure a count is. A race is the unit, since what happens within one hangs together."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ..arrays import Floats
from .results import Estimate

_TAIL = 0.025  # On each side of a 95% range.


def at_least(count: int, tries: int, chance: float) -> float:
    """The chance of that many successes, or more."""
    return min(math.fsum(_binomial(tries, chance)[max(count, 0) :]), 1.0)


def usual_counts(tries: int, chance: float) -> tuple[int, int]:
    """The fewest and the most successes, at least 95 times in 100."""
    totals = list(accumulate(_binomial(tries, chance)))
    low, high = (sum(each < share for each in totals) for share in (_TAIL, 1.0 - _TAIL))
    return low, high


def rank_correlation(a: Sequence[float], b: Sequence[float]) -> float | None:
    """Spearman's. None if either has only one value."""
    x, y = _ranks(a), _ranks(b)
    spread = float((x * x).sum() * (y * y).sum())
    return float((x * y).sum()) / math.sqrt(spread) if spread else None


def mean_correlation(values: Sequence[float], cars: int) -> Estimate | None:
    """Of one rank correlation from each race, with Student's range."""
    if not (races := len(values)):
        return None
    mean = math.fsum(values) / races
    if races == 1:
        return Estimate(value=mean, low=-1.0, high=1.0)
    # A few races that agree prove little, so they vary at least as if one of them were a lottery.
    squares = max(math.fsum((each - mean) ** 2 for each in values), 1.0 / (cars - 1))
    reach = _student(races - 1) * math.sqrt(squares / (races - 1) / races)
    return Estimate(value=mean, low=max(mean - reach, -1.0), high=min(mean + reach, 1.0))


def _binomial(tries: int, chance: float) -> list[float]:
    """The chance of each count of successes."""
    if not 0.0 < chance < 1.0:
        return [float(count == (tries if chance > 0.0 else 0)) for count in range(tries + 1)]
    hit, miss, orders = math.log(chance), math.log1p(-chance), math.lgamma(tries + 1)
    return [
        math.exp(orders - math.lgamma(k + 1) - math.lgamma(rest + 1) + k * hit + rest * miss)
        for k, rest in enumerate(range(tries, -1, -1))
    ]


def _ranks(values: Sequence[float]) -> Floats:
    """About their mean. Equal values share one."""
    given = np.asarray(values, np.float64)
    order = np.sort(given)
    ranks: Floats = (
        order.searchsorted(given) + order.searchsorted(given, "right") - len(given)
    ) / 2
    return ranks


def _student(freedom: int) -> float:
    """The t within which 95% lie. With t = √freedom tan(a), the density of a is a power of cos."""
    angles = np.linspace(0.0, min(math.pi / 2.0, 10.0 / math.sqrt(freedom)), 4001)
    density = np.cos(angles) ** (freedom - 1)
    totals = np.cumsum(density[1:] + density[:-1])
    angle = np.interp((1.0 - 2.0 * _TAIL) * totals[-1], totals, angles[1:])
    return math.sqrt(freedom) * math.tan(angle)
