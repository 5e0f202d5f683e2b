"""Checkpoints that are dots with no numbers: their order, and whether their size is a width."""

import numpy as np
import pytest

from support.mapped import errors, loaded
from trackwright import TrackwrightError

# A lap with a bay in it, so that no order by angle is right.
DOTS = [(0, 900), (0, 300), (300, 0), (1500, 0), (1800, 300), (1500, 600), (900, 700)]
DOTS += [(800, 1100), (1400, 1400), (1400, 1800), (400, 1900), (0, 1500)]
GATES = [(0, 1200), (100, 100), (1700, 100), (1600, 550), (750, 800), (1500, 1700), (150, 1750)]


def dots(places, size=40, shape="<ellipse/>", named=False, inner=""):
    objects = (
        f'<object id="{i}" name="{i if named else ""}" x="{x - size / 2}" y="{y - size / 2}" '
        f'width="{size}" height="{size}">{inner}{shape}</object>'
        for i, (x, y) in enumerate(places, 1)
    )
    return f'<objectgroup name="Waypoints">{"".join(objects)}</objectgroup>'


def gates(places, name="Zones"):
    objects = [
        f'<object name="{i}" x="{x}" y="{y}"><polyline points="-90,-90 90,90"/></object>'
        for i, (x, y) in enumerate(places)
    ]
    return f'<objectgroup name="{name}">{"".join(objects[::-1])}</objectgroup>'


@pytest.fixture
def read(tmp_path):
    return lambda *parts, **more: loaded(tmp_path / "a.tmx", f"<map>{''.join(parts)}</map>", **more)


def pixels(found):
    return [(round(x.position[0] * 4), round(x.position[1] * -4)) for x in nodes(found)]


def nodes(found):
    return found.level.track().nodes


def shuffled(seed):
    return np.random.default_rng(seed).permutation(DOTS).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_dots_in_no_order_follow_a_numbered_layer(read, seed):
    found = read(gates(GATES), dots(shuffled(seed)))
    assert (pixels(found), nodes(found)[-1].next, errors(found.level)) == (DOTS, 1, [])
    assert "numbered layer 'Zones'" in found.notes[0]
    assert pixels(read(gates(GATES[:1] + GATES[:0:-1]), dots(shuffled(seed)))) == DOTS[::-1]


@pytest.mark.parametrize(
    "other",
    [
        "",
        gates(GATES, "Start Positions"),
        gates(GATES[::2]),
        gates([(90 * i, 0) for i in range(5)]),
    ],
    ids=len,
)
def test_dots_in_no_order_are_otherwise_refused(read, other):
    for seed in range(10):
        with pytest.raises(TrackwrightError, match=r"zigzag at object \d+ .* number them"):
            read(other, dots(shuffled(seed)))


def test_a_dot_that_was_added_last_is_named(read):
    with pytest.raises(TrackwrightError, match="zigzag at object 12 "):
        read(dots([*DOTS[:4], *DOTS[5:], DOTS[4]]))


@pytest.mark.parametrize(
    "places",
    [
        DOTS[3:] + DOTS[:3],
        [(0, 300), (300, 0), (1100, 600), (1400, 300), (1100, 0), (300, 600)],
        [(0, 0), (900, 100), (0, 200), (900, 300), (0, 400), (900, 500), (900, 1900)],
        [(0, 0), (900, 0), (900, 0)],
    ],
    ids=["a lap", "an eight", "hairpins", "one step"],
)
def test_a_sound_order_stays_as_listed(read, places):
    assert pixels(read(gates(GATES), dots(places))) == list(dict.fromkeys(places))


def test_hairpins_that_are_marked_as_a_sprint_have_no_step_back_to_cross(read):
    places = [(0, 0), (900, 100), (0, 200), (900, 300), (0, 400)]
    said = '<properties><property name="tw_closed" value="false"/></properties>'
    assert pixels(read(said, dots(places))) == places


@pytest.mark.parametrize(
    ("said", "options", "width", "is_own"),
    [
        ({}, {}, 10, True),
        ({"size": 24}, {}, 6, True),
        ({}, {"pixels_per_metre": 20}, 10, False),
        ({"named": True}, {"pixels_per_metre": 20}, 10, False),
        ({"size": 8, "shape": ""}, {}, 10, False),
        ({"size": 60, "shape": ""}, {"pixels_per_metre": 40}, 1.5, True),
        ({"size": 200}, {"pixels_per_metre": 200}, 1, True),
        ({}, {"pixels_per_metre": 50, "vehicle": "model"}, 0.8, True),
        ({}, {"width": 15}, 15, False),
        ({"shape": "", "named": True}, {"width": 7}, 7, False),
        (
            {"inner": '<properties><property name="tw_width" type="int" value="8"/></properties>'},
            {"width": 15},
            8,
            True,
        ),
    ],
)
def test_a_size_is_a_width_unless_it_is_a_dot_or_a_width_is_given(
    read, said, options, width, is_own
):
    found = read(dots(DOTS, **said), **options)
    assert ({x.width for x in nodes(found)}, found.has_widths) == ({width}, is_own)
