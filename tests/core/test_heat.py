from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from trackwright.playtesting.heat import COLOURS, heat_scale


@given(st.lists(st.integers(0, 12) | st.integers(0, 10**6), max_size=40))
def test_each_count_has_one_step_and_zero_has_its_own(counts):
    scale = heat_scale(iter(counts))
    assert (scale.steps[0].label, scale.steps[0].colour) == ("0", COLOURS[0])
    assert all(a.high + 1 == b.low <= b.high for a, b in pairwise(scale.steps))
    assert scale.steps[-1].high == max(counts, default=0)
    assert all(scale.step(each).low <= each <= scale.step(each).high for each in counts)


def test_a_freak_count_washes_out_nothing():
    usual = [0, 0, 1, 3, 4, 6, 8]
    scale = heat_scale([*usual, 5000])
    assert [scale.index(each) for each in (*usual, 5000)] == [0, 0, 1, 2, 2, 3, 4, 5]
    assert [each.label for each in scale.steps[-2:]] == ["7 to 8", "9 to 5000"]
    assert [heat_scale([1, 5000]).index(each) for each in (1, 5000)] == [1, 5]


def test_only_zero_is_grey_and_the_steps_darken():
    def luminance(rgb):
        red, green, blue = (((each + 0.055) / 1.055) ** 2.4 for each in rgb)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    colours = [each.rgb for each in heat_scale([1, 2, 3, 4, 99]).steps]
    assert [max(each) - min(each) < 0.1 for each in colours] == [True] + [False] * 5
    assert all(a > 1.2 * b for a, b in pairwise(map(luminance, colours)))
