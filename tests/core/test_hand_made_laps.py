"""Which layer of a hand-made Tiled map is the track, in what order, and whether it is a lap."""

import numpy as np
import pytest

from support.mapped import errors, loaded
from trackwright import TrackwrightError

ANGLES = np.arange(12) * np.pi / 6
OVAL = np.column_stack([600 + 400 * np.cos(ANGLES), 500 - 300 * np.sin(ANGLES)]).round().tolist()
SHUFFLED = [5 * i % 12 for i in range(12)]
HORSESHOE = [(0, 0), (800, 0), (860, 60), (800, 120), (0, 120)]


def properties(**said):
    entries = (f'<property name="{key}" value="{value}"/>' for key, value in said.items())
    return f"<properties>{''.join(entries)}</properties>"


def layer(name, *objects):
    return f'<objectgroup name="{name}">{"".join(objects)}</objectgroup>'


def line(points, shape="polyline", inner="", name=""):
    text = " ".join(f"{x},{y}" for x, y in points)
    return f'<object name="{name}">{inner}<{shape} points="{text}"/></object>'


def box(i, name="", inner="", **said):
    x, y = OVAL[i]
    size = f'x="{x - 20}" y="{y - 20}" width="40" height="40"'
    return f'<object id="{i + 1}" name="{name}" {size}>{properties(**said)}{inner}</object>'


BOXES = [box(i) for i in range(12)]
WALL = layer("Walls", line([(0, 0), (1200, 0), (1200, 900)], "polygon"))
GRID = layer("Start Positions", *(box(i, f"car {i}") for i in range(4)))
LAKE = layer("Lake", line([(500, 400), (700, 400), (600, 600)], "polygon"))


@pytest.fixture
def read(tmp_path):
    return lambda *parts, **more: loaded(tmp_path / "a.tmx", f"<map>{''.join(parts)}</map>", **more)


def pixels(found):
    places = (node.position for node in found.level.track().nodes)
    return [[round(x * 4), round(y * -4)] for x, y, _ in places]


def is_closed(found):
    return found.level.track().nodes[-1].next is not None


@pytest.mark.parametrize(
    "points",
    [
        OVAL,
        [*OVAL, [1004, 497]],
        [*OVAL, [1000, 500], [985, 440]],
        [*OVAL, [1010, 460]],
        [each for each in OVAL for _ in range(2)],
    ],
)
def test_a_line_that_goes_round_is_a_circuit(read, points):
    found = read(layer("Track", line(points)))
    assert (is_closed(found), pixels(found), errors(found.level)) == (True, OVAL, [])


def test_an_open_line_says_how_to_close_it(read):
    found = read(layer("Track", line(HORSESHOE)))
    assert not is_closed(found)
    assert "tw_closed" in found.notes[0]


@pytest.mark.parametrize("owner", range(3))
@pytest.mark.parametrize(
    ("points", "shape", "closed"),
    [(HORSESHOE, "polyline", True), (OVAL, "polyline", False), (OVAL, "polygon", False)],
)
def test_tw_closed_decides_either_way(read, owner, points, shape, closed):
    said = [properties(tw_closed=closed) * (i == owner) for i in range(3)]
    found = read(said[0], layer("Track", said[1], line(points, shape, said[2])))
    assert (is_closed(found), len(pixels(found))) == (closed, len(points))


def gate(i, name=""):
    across = 20 * np.array([np.cos(ANGLES[i]), -np.sin(ANGLES[i])])
    return line([OVAL[i] - across, OVAL[i] + across], name=name)


CHECKPOINTS = {
    "unnamed": layer("checkpoints", *BOXES),
    "all of one name": layer("Check Points", *(box(i, "gate") for i in range(12))),
    "a named start": layer("AI", box(0, "start"), *BOXES[1:]),
    "ellipses": layer("ai_path", *(box(i, inner="<ellipse/>") for i in range(12))),
    "a repeat": layer("checkpoints", *BOXES[:4], BOXES[3].replace('id="4"', ""), *BOXES[4:]),
    "by a property": layer("checkpoints", *(box(i, Order=i, laps=-i) for i in SHUFFLED)),
    "by two that agree": layer("checkpoints", *(box(i, index=i, number=i + 1) for i in SHUFFLED)),
    "lines across": layer("checkpoints", *map(gate, range(12))),
    "numbered lines": layer("Sections", *(gate(i, i) for i in SHUFFLED)),
    "polygons": layer(
        "checkpoints",
        *(line(np.add(x, [(-20, -20), (20, -20), (20, 20), (-20, 20)]), "polygon") for x in OVAL),
    ),
}


@pytest.mark.parametrize("form", CHECKPOINTS)
def test_checkpoints_among_other_layers(read, form):
    found = read(WALL, GRID, CHECKPOINTS[form])
    assert (pixels(found), is_closed(found), found.notes) == (OVAL, True, ())
    assert [x.width for x in found.level.track().nodes] == pytest.approx([10] * 12, abs=0.5)


@pytest.mark.parametrize("name", ["AI", "aiPath", "Racing line", "path"])
def test_a_line_among_other_layers(read, name):
    assert pixels(read(WALL, GRID, LAKE, layer(name, line(OVAL)))) == OVAL


def test_a_line_is_preferred_only_if_it_passes_the_checkpoints(read):
    found = read(layer("checkpoints", *BOXES[::3]), layer("Layer 2", line(OVAL)), LAKE)
    assert pixels(found) == OVAL
    assert "'Layer 2'; for 'checkpoints' instead" in found.notes[0]
    assert pixels(read(layer("checkpoints", *BOXES), LAKE)) == OVAL


@pytest.mark.parametrize(
    ("objects", "note"),
    [
        ([box(0, order=3), *BOXES[1:]], "as listed, since object 2 in layer 'checkpoints' has no"),
        ([box(i, i, order=-i) for i in range(12)], "the property 'order' another"),
        (
            [box(i, k) for k, i in enumerate((0, 1, 3, 2, *range(4, 12)))],
            "doubles back at object 4",
        ),
    ],
)
def test_a_doubtful_order_earns_a_note(read, objects, note):
    assert note in read(layer("checkpoints", *objects)).notes[0]


def test_a_wall_is_the_track_only_with_a_note(read):
    assert "the track is 'Walls'" in read(WALL).notes[0]


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        ([box(i, order=i // 2) for i in range(12)], "object 2 .* repeats the order 0 of object 1"),
        ([box(i, order=i, number=-i) for i in range(12)], "'order' and 'number' give different"),
        ([box(i, "abc"[i]) for i in range(3)], "named 'a'; number it"),
        ([properties(tw_closed="maybe"), *BOXES], "tw_closed must be true or false"),
    ],
)
def test_a_conflict_is_named(read, objects, cause):
    with pytest.raises(TrackwrightError, match=cause):
        read(layer("checkpoints", *objects))


def test_the_width_option_serves_a_line_that_has_none(read):
    for inner, width in (("", 6), (properties(tw_width=8).replace("value", 'type="int" value'), 8)):
        found = read(layer("Track", line(OVAL, inner=inner)), width=6)
        assert {node.width for node in found.level.track().nodes} == {width}
