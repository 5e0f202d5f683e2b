"""The declarations of the level's fields, and what follows from them."""

import json
import math
import re
from dataclasses import dataclass, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import make_schema
from support.levels import rich_level
from support.shared import ROOT
from support.tracks import ring, with_node
from trackwright import (
    Branch,
    Level,
    Link,
    Look,
    Marker,
    Node,
    Origin,
    Roads,
    Track,
    Vehicle,
    Waypoint,
    load,
)
from trackwright.canonical import canonical, digest
from trackwright.fields import declare, fields_of, newer_fields_in_use, plain_fields
from trackwright.formats.records import KEYS
from trackwright.out_of_range import need_of, needs_of
from trackwright.precision import stored

KINDS = (Level, Track, Node, Branch, Vehicle, Roads, Waypoint, Link)
FIELDS = {f"{kind.__name__}.{each.name}": each for kind in KINDS for each in fields_of(kind)}


def test_only_ids_positions_and_parts_go_undeclared():
    """Code handles these by name. Any other field would be lost by edits and by scenes."""
    bare = {name for name, each in FIELDS.items() if not each.about and not each.is_part}
    assert bare == {
        *("Track.start", "Node.id", "Node.position", "Node.next", "Branch.to"),
        *("Waypoint.id", "Waypoint.position", "Link.source", "Link.target"),
    }


def test_a_field_is_released_exactly_if_its_version_has_fixtures():
    """So a new field names a new version, and a release of that version leaves its files behind."""
    fixtures = ROOT / "tests" / "fixtures"
    released = (fixtures / "surface.txt").read_text().splitlines()
    for name, field in FIELDS.items():
        kept = {each.suffix for each in fixtures.glob(f"version{field.since}/*")}
        assert (kept >= {".blend", ".json", ".tmx"}) == (name in released), f"check {name}'s since"


def test_the_fixtures_of_version_2_use_every_field_that_it_brought():
    level = load(ROOT / "tests" / "fixtures" / "version2" / "authored.json")
    used = list(newer_fields_in_use([level]))
    fields = (each for kind in (*KINDS, Look, Marker, Origin) for each in fields_of(kind))
    assert [each.name for each in fields if each.since == 2 and each not in used] == []


@pytest.mark.parametrize("name", [name for name, each in FIELDS.items() if each.is_plain])
def test_a_declaration_agrees_with_itself_and_with_the_manual(name):
    field = FIELDS[name]
    assert field.holds(field.default)
    assert tuple(field.wording) in ((), field.words)
    page = (ROOT / "docs" / "level-json.md").read_text("utf-8")
    said = re.findall(rf"`{KEYS.get(field.name, field.name)}` ?([^ ,|†]*)", page)
    default = f"{field.default:g}" if type(field.default) is float else json.dumps(field.default)
    assert said if field.default is None else default in said, "add it to docs/level-json.md"


def test_the_schema_is_up_to_date():
    text = make_schema.SCHEMA.read_text("utf-8")
    assert make_schema.refreshed(text) == text, "run tools/make_schema.py"
    assert make_schema.refreshed(text.replace('"default": 10.0', '"default": 9')) == text


@pytest.mark.parametrize(
    ("hint", "options", "cause"),
    [(int, {"along": "blend"}, "only a float"), (float, {"mirror": abs}, "only a node's")],
)
def test_an_option_that_nothing_would_honour_is_refused(hint, options, cause):
    @dataclass
    class Sign:
        size: hint = declare(1, "How large it is", **options)  # noqa: RUF009

    with pytest.raises(TypeError, match=rf"Sign\.size .*{cause}"):
        fields_of(Sign)


EDGES = st.sampled_from([0.0, 4e-6, 6e-6, 1.0, 1.000004, 1.00001, -1.0, 1e7, 1.1e7, math.nan])


@given(st.lists(st.tuples(EDGES | st.floats(), EDGES | st.floats()), max_size=6))
def test_many_nodes_get_the_verdicts_that_each_would_get_alone(values):
    nodes = [Node(1, (0.0, 0.0, 0.0), width, line) for width, line in values]
    alone = {i: need for i, node in enumerate(nodes) if (need := need_of(stored(node)))}
    assert needs_of(Node, nodes, {}) == alone


@pytest.mark.parametrize("field", plain_fields(Node), ids=lambda each: each.name)
def test_a_digest_follows_just_what_a_bake_depends_on(field):
    other = {bool: True, str: field.words[-1] if field.words else "A"}.get(field.type, 0.5)
    changed = with_node(ring(), 3, **{field.name: other})
    assert (digest(canonical([changed])) != digest(canonical([ring()]))) == field.baked


def test_a_record_tells_which_part_has_a_value():
    tracks = [with_node(ring(), id_, width=12.0) for id_ in (2, 3)]
    first, second = rich_level().tracks
    tracks += [first, second, replace(first, nodes=first.nodes[1:]), replace(first, start=3)]
    assert len({digest(canonical([each])) for each in tracks}) == len(tracks)


def test_digests_never_change():
    """Saved scenes hold them, and a field that is added later must leave them alone."""
    track = Track(nodes=(Node(1, (0.0, 1.0, 2.0), next=2), Node(2, (9.0, 1.0, 2.0), 8.0)))
    assert digest(canonical([track])) == "413e98df810abbc0232b58352730100e5c17799d"
