"""Tiled maps made by hand, in the forms that users bring."""

import json
import math

import pytest

from trackwright import TrackwrightError, check, load

CENTRES = [
    (600 + 400 * math.cos(i * math.tau / 12), 500 - 300 * math.sin(i * math.tau / 12))
    for i in range(12)
]
CENTRES = [(round(x), round(y)) for x, y in CENTRES]
POINTS = " ".join(f"{x - 100},{y - 50}" for x, y in CENTRES)
WORLD = [(x / 4, -y / 4, 0) for x, y in CENTRES]


def tmx(body, attributes="", prolog=""):
    size = 'width="40" height="30" tilewidth="32" tileheight="32"'
    return f'<?xml version="1.0"?>\n{prolog}<map {size} {attributes}>\n{body}</map>'


def layer(objects, name="Waypoints", attributes=""):
    return f'<objectgroup name="{name}" {attributes}>{objects}</objectgroup>'


def rectangles(attributes='width="40" height="40"', dx=-20, dy=-20, name="{:02}", inner=""):
    """In an order that is neither the lap's nor the alphabet's."""
    return "".join(
        f'<object id="{50 - i}" name="{name.format(i)}" x="{CENTRES[i][0] + dx}" '
        f'y="{CENTRES[i][1] + dy}" {attributes}>{inner}</object>\n'
        for i in (5 * k % 12 for k in range(12))
    )


def line(shape, points=POINTS, attributes='id="1" x="100" y="50"'):
    return f'<object {attributes}><{shape} points="{points}"/></object>'


CLEAN = tmx(layer(rectangles()))
CHUNK = '<layer name="Ground"><data encoding="csv"><chunk x="-16" y="0">0,0</chunk></data></layer>'
FORMS = {
    "type": tmx(layer(rectangles('width="40" height="40" type="Waypoint"'))),
    "class": tmx(layer(rectangles('width="40" height="40" class="Waypoint"'))),
    "rotated": tmx(layer(rectangles('width="40" height="40" rotation="90"', dx=20))),
    "layer offset": tmx(layer(rectangles(dx=-27), attributes='offsetx="7"')),
    "groups": tmx(
        '<group offsetx="5" offsety="1"><group offsety="2">'
        + layer(rectangles(dx=-25, dy=-30), attributes='offsety="7"')
        + "</group></group>"
    ),
    "infinite": tmx(CHUNK + layer(rectangles()), 'infinite="1"'),
    "DOCTYPE": tmx(layer(rectangles()), prolog='<!DOCTYPE map SYSTEM "map.dtd">\n'),
    "template": tmx(layer(rectangles('template="gate.tx"'))),
    "JSON template": tmx(layer(rectangles('template="gate.tj" height="40"'))),
    "2 before 10": tmx(layer(rectangles(name="{}"))),
    "names with words": tmx(layer(rectangles(name="gate {}"))),
    "ellipses": tmx(layer(rectangles(inner="<ellipse/>"))),
    "tiles": tmx(layer(rectangles('gid="1" width="40" height="40"', dy=20))),
    "points": tmx(layer(rectangles("", 0, 0, inner="<point/>"))),
    "polygon": tmx(layer(line("polygon"))),
    "closed polyline": tmx(layer(line("polyline", f"{POINTS} {POINTS.split()[0]}"))),
    "rotated polygon": tmx(
        layer(line("polygon", " ".join(f"{y},{-x}" for x, y in CENTRES), 'rotation="90"'))
    ),
    "other layer name": tmx(layer(rectangles(), "Object Layer 1")),
    "beside walls": tmx(layer(line("polygon", "0,0 9,9 0,9"), "Walls") + layer(rectangles())),
    "with a note": tmx(layer(rectangles() + '<object id="1"><text>Start</text></object>')),
}


@pytest.fixture
def read(tmp_path):
    (tmp_path / "gate.tx").write_text('<template><object width="40" height="40"/></template>')
    (tmp_path / "gate.tj").write_text('{"object": {"width": 40, "height": 7}}')

    def read(text, name="lap.tmx", encoding="utf-8", **options):
        (tmp_path / name).write_text(text, encoding)
        return load(tmp_path / name, **options)

    return read


def test_numbered_rectangles(read):
    track = read(CLEAN).track()
    assert [node.position for node in track.nodes] == WORLD
    assert [node.next for node in track.nodes] == [*range(2, 13), 1]
    assert {node.width for node in track.nodes} == {10}
    assert track.name == "lap"


def test_the_scale_is_the_users(read):
    node = read(CLEAN, pixels_per_metre=2).track().nodes[0]
    assert (node.position, node.width) == ((500, -250, 0), 20)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(read, form):
    assert read(FORMS[form]) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(read, encoding):
    assert read(CLEAN, encoding=encoding) == read(CLEAN)


@pytest.mark.parametrize("name", ["lap.tmj", "lap.json"])
def test_tiled_json_with_groups_rotation_class_and_templates(read, name):
    objects = [
        {"id": i + 1, "name": str(i), "class": "Gate", "x": x + 10, "y": y - 25, "rotation": 90}
        | {"template": "gate.tx"}
        for i, (x, y) in enumerate(CENTRES)
    ]
    inner = {"type": "objectgroup", "name": "Waypoints", "offsety": 5, "objects": objects[::-1]}
    document = {"infinite": True, "layers": [{"type": "group", "offsetx": 10, "layers": [inner]}]}
    assert read(json.dumps(document), name) == read(CLEAN)


def test_half_a_lap_or_a_short_row_of_rectangles_stays_open(read):
    half = " ".join(POINTS.split()[:7])
    assert read(tmx(layer(line("polyline", half)))).track().nodes[-1].next is None
    row = "".join(f'<object name="{i}" x="{i * 99}" width="8" height="60"/>' for i in range(4))
    nodes = read(tmx(layer(row))).track().nodes
    assert (nodes[-1].next, nodes[-1].width) == (None, 15)


@pytest.mark.parametrize("kind", ['type="float"', ""])
def test_the_rotation_property_runs_clockwise(read, kind):
    inner = (
        f'<properties><property name="rotation" {kind} value="30"/>'
        '<property name="boost" type="bool" value="true"/></properties>'
    )
    node = read(tmx(layer(rectangles(inner=inner)))).track().nodes[0]
    assert (node.heading, node.properties) == (-30, {"boost": True})


def test_a_map_with_concave_sectors_loads_with_its_diagnostics(read):
    squares = [(0, 0, 40), (200, 0, 16), (210, 0, 40), (210, 200, 40)]
    objects = "".join(
        f'<object name="{i}" x="{x - side / 2}" y="{y - side / 2}" width="{side}" height="{side}"/>'
        for i, (x, y, side) in enumerate(squares)
    )
    level = read(tmx(layer(objects)))
    assert [(each.code, each.nodes) for each in check(level)] == [("concave_sector", (2, 3))]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (tmx("", prolog='<!DOCTYPE map [<!ENTITY a "b">]>'), "line 2 declares an entity"),
        (tmx("", prolog='<!DOCTYPE map [<!ENTITY % a SYSTEM "gate.tx">]>'), "declares an entity"),
        (tmx("", prolog='<!DOCTYPE map [<!ATTLIST a b CDATA "c">]>'), "default attributes"),
        (CLEAN.replace('x="980"', 'x="nan"'), "x of object 50 in layer 'Waypoints' must be"),
        (CLEAN.replace('x="980"', 'x="1e999"'), "x of object 50 in layer 'Waypoints' must be"),
        (CLEAN.replace('x="980"', 'x="left"'), 'not "left"'),
        (CLEAN.replace('name="03"', 'name="4"'), "repeats the number 4"),
        (CLEAN.replace('name="03"', 'name=""'), "object 47 in layer 'Waypoints' is named ''"),
        (CLEAN.replace('id="47"', 'id="50"'), "object 50 .* repeats the id"),
        (CLEAN[:-200], "cut short at line"),
        (tmx(layer(rectangles('template="gone.tx"'))), "template 'gone.tx' cannot be opened"),
        (tmx(layer(line("polygon", "0,0 1,inf"))), "y of a point of object 1"),
        (tmx(layer(line("polygon", ""))), "needs two or more points"),
        (tmx(layer(line("polygon", attributes="") * 2)), "exactly one polyline or polygon"),
        (tmx(layer(line("polygon"), "A") + layer(rectangles(), "B")), "'A' and 'B' could both"),
        (tmx(CHUNK), "it has no track"),
        ("<svg/>", "not a Tiled map"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_faulty_or_ambiguous_map_is_named(read, text, cause):
    with pytest.raises(TrackwrightError, match=rf"lap\.tmx: .*{cause}"):
        read(text)


FAULTY_LAYERS = [
    layer('<object id="1" template="gone.tx"/>', "Trees"),
    layer('<object id="50"/><object id="50"/>', "Walls"),
    layer(line("polygon", "0,0 1,inf") + line("polygon", "x"), "Lakes"),
    layer('<properties><property type="object"/></properties>', "Sky", 'id="a" offsetx="far"'),
]


@pytest.mark.parametrize("name", ["Waypoints", "Object Layer 1"])
def test_a_fault_in_another_layer_is_no_concern(read, name):
    assert read(tmx("".join(FAULTY_LAYERS) + layer(rectangles(), name))) == read(CLEAN)


@pytest.mark.parametrize(
    ("track", "cause"),
    [
        (layer('<object template="gone.tx"/>', "Track"), "gone.tx"),
        (layer(rectangles('template="gone.tx"'), "Object Layer 1"), "gone.tx"),
        (f'<group offsetx="far">{layer(rectangles())}</group>', "offsetx"),
    ],
)
def test_another_layer_never_stands_in_for_a_faulty_track(read, track, cause):
    with pytest.raises(TrackwrightError, match=cause):
        read(tmx(layer(line("polygon"), "Walls") + track))


def test_a_list_reads_alike_in_both_formats(read):
    items = (
        '<item type="float" value="2"/><item value="a"/>'
        '<item type="list"><item type="bool" value="true"/></item>'
    )
    inner = f'<properties><property name="gears" type="list">{items}</property></properties>'
    typed = [{"type": "float", "value": 2}, {"type": "string", "value": "a"}]
    typed.append({"type": "list", "value": [{"type": "bool", "value": True}]})
    entries = [{"name": "gears", "type": "list", "value": typed}]
    objects = [{"name": str(i), "x": i * 99, "properties": entries} for i in range(2)]
    document = {"layers": [{"type": "objectgroup", "name": "Waypoints", "objects": objects}]}
    for level in (read(tmx(layer(rectangles(inner=inner)))), read(json.dumps(document), "a.tmj")):
        assert repr(level.track().nodes[0].properties) == "{'gears': [2.0, 'a', [True]]}"
