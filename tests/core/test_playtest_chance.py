import numpy as np
import pytest

from trackwright.playtesting.chance import (
    at_least,
    mean_correlation,
    rank_correlation,
    usual_counts,
)


@pytest.fixture(scope="module")
def stats():
    return pytest.importorskip("scipy.stats")


@pytest.mark.parametrize("tries", [1, 3, 30, 1000])
@pytest.mark.parametrize("chance", [0.02, 1 / 8, 0.5, 1.0])
def test_counts_are_binomial(stats, tries, chance):
    for count in (0, 1, tries // 2, tries, tries + 1):
        expected = stats.binom.sf(count - 1, tries, chance)
        assert at_least(count, tries, chance) == pytest.approx(expected, rel=1e-9, abs=1e-290)
    assert usual_counts(tries, chance) == stats.binom.interval(0.95, tries, chance)


def test_rank_correlation_is_spearman_s_even_with_ties(stats):
    for a, b in np.random.default_rng(1).integers(0, 6, (50, 2, 9)).tolist():
        assert rank_correlation(a, b) == pytest.approx(stats.spearmanr(a, b).statistic)
    assert rank_correlation([1, 2, 3], [5, 5, 5]) is None


@pytest.mark.parametrize("races", [2, 3, 8, 30, 1000])
def test_the_range_is_student_s(stats, races):
    values = np.resize([0.05, -0.03, 0.01], races)
    found = mean_correlation(values.tolist(), cars=1000)
    expected = stats.t.interval(0.95, races - 1, values.mean(), stats.sem(values))
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-5)


def test_a_few_races_that_agree_prove_little():
    one, three, thirty = (mean_correlation([1.0] * races, cars=8) for races in (1, 3, 30))
    assert one.low == -1.0
    assert three.low < 0.5
    assert 0.95 < thirty.low < 1.0
    assert mean_correlation([], cars=1) is None


@pytest.mark.parametrize("races", [3, 30])
def test_the_range_holds_the_truth_95_times_in_100(races):
    dice, slots = np.random.default_rng(races), list(range(8))
    lotteries = [rank_correlation(slots, dice.permutation(8)) for _ in range(3000)]
    ranges = [mean_correlation(dice.choice(lotteries, races).tolist(), 8) for _ in range(600)]
    assert 0.93 < np.mean([each.low <= 0.0 <= each.high for each in ranges]) <= 1.0
