"""Reading SuperTuxKart's tracks, from files of our own."""

import math
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.driving import along, kinds, path, timed
from support.kart_tracks import (
    edges,
    gates_of,
    in_game,
    quads_between,
    ring_gates,
    ring_quads,
    road_quads,
    write_track,
)
from support.shared import slow_except
from trackwright import (
    VEHICLES,
    Locator,
    Race,
    RaceSettings,
    TrackwrightError,
    compile_track,
    load,
    score,
)
from trackwright.formats import limits, read_file

RING = ring_quads()
LAP = 36 * 120.0 * math.sin(math.pi / 36)


def read(file):
    """The geometry, which has no errors, and the notes."""
    loaded = read_file(file, {})
    geometry = compile_track(loaded.level.track())
    assert [x for x in geometry.diagnostics if x.severity == "error"] == []
    assert geometry.closed
    return geometry, " ".join(loaded.notes)


def raced(geometry, cars=2, laps=1):
    results = Race(geometry.track, RaceSettings(cars=cars, laps=laps, record=False)).run()
    assert all(car.finished for car in results.cars)
    return results


def chord(fork, merge, count=8):
    """From the middle of one of the ring's quads to the middle of another."""
    return road_quads(RING[fork].mean(axis=0), RING[merge].mean(axis=0), count)


def chances(geometry):
    return [x.branch.probability for x in geometry.track.nodes if x.branch]


def test_quads_alone_are_one_loop_of_exactly_those_sectors(tmp_path):
    geometry, notes = read(write_track(tmp_path, RING))
    track = geometry.track
    assert geometry.sectors.corners == pytest.approx(RING, abs=2e-3)
    assert (track.name, track.cut_rule, notes) == (tmp_path.name, "checkpoints", "")
    assert track.vehicle == VEHICLES["kart"]
    raced(geometry)


def test_sides_axes_bank_and_references(tmp_path):
    """In the game a kart that drives towards +Z has +X on its right, and Y is up."""
    (tmp_path / "quads.xml").write_text(
        """<quads><height-testing min="-1" max="5"/>
        <quad p0="40 1 0" p1="50 3 0" p2="0 3 50" p3="0 1 40"/>
        <quad p0="0:3" p1="0:2" p2="-50 3 0" p3="-40 1 0"/>
        <quad p0="1:3" p1="1:2" p2="0 3 -50" p3="0 1 -40"/>
        <quad p0="2:3" p1="2:2" p2="0:1" p3="0:0"/></quads>"""
    )
    (tmp_path / "track.xml").write_text('<track name="Caf&#233; Bowl"/>')
    geometry, notes = read(tmp_path / "quads.xml")
    assert (geometry.track.name, notes, len(geometry.track.nodes)) == ("Café Bowl", "", 4)
    assert geometry.left[0] == pytest.approx((40, 0, 1), abs=1e-4)
    assert geometry.right[0] == pytest.approx((50, 0, 3), abs=1e-4)
    assert geometry.centres[1] == pytest.approx((0, 45, 2))  # A left turn, with its outside raised.
    assert geometry.track.nodes[0].bank == pytest.approx(math.degrees(math.atan(0.2)))


def test_a_branch_that_shares_its_gates_is_kept_exactly(tmp_path):
    ring = ring_gates()
    inner = quads_between([ring[4], *ring_gates(36, 48.0)[7:12], ring[14]], closed=False)
    geometry, _ = read(write_track(tmp_path, [*RING, *inner], edges(36, (3, 36, 41, 14))))
    assert geometry.sectors.corners[36:] == pytest.approx(inner, abs=2e-3)


@pytest.mark.parametrize("merge", [12, 18, 22, 28])
def test_a_branch_that_overlaps_the_road_at_any_angle_is_driven(tmp_path, merge):
    quads, graph = [*RING, *chord(4, merge)], edges(36, (4, 36, 43, merge))
    geometry, notes = read(write_track(tmp_path, quads, graph, flags={5: 'ai-ignore="yes"'}))
    assert (geometry.length, notes, chances(geometry)) == (pytest.approx(LAP, abs=0.01), "", [1.0])
    assert Locator(geometry).locate(*quads[40].mean(axis=0))
    assert [(len(car.routes), car.resets) for car in raced(geometry).cars] == [(1, 0)] * 2


def test_nested_forks(tmp_path):
    first = chord(4, 20, 12)
    second = road_quads(first[5].mean(axis=0), RING[26].mean(axis=0))
    graph = edges(36, (4, 36, 47, 20), (41, 48, 55, 26))
    geometry, _ = read(write_track(tmp_path, [*RING, *first, *second], graph))
    outer, inner = geometry.node_topology.branches
    assert inner[0] in outer[1:-1]
    assert all(each.taken for each in raced(geometry, 6, 2).branches)


def test_each_of_several_ways_from_a_quad_is_as_likely(tmp_path):
    quads = [*RING, *chord(4, 14), *chord(4, 19), *chord(4, 24)]
    graph = edges(36, (4, 36, 43, 14), (4, 44, 51, 19), (4, 52, 59, 24))
    geometry, _ = read(write_track(tmp_path, quads, graph))
    assert chances(geometry) == pytest.approx([1 / 4, 1 / 3, 1 / 2], abs=1e-5)
    raced(geometry)


def test_an_edge_with_no_quads_of_its_own_and_one_round_the_start(tmp_path):
    graph = edges(36, (31, 36, 43, 5)) + '<edge from="10" to="20"/><edge from="3" to="4"/>'
    geometry, _ = read(write_track(tmp_path, [*RING, *chord(31, 5)], graph))
    assert len(geometry.topology.branches) == 2
    raced(geometry, 4, 2)


@pytest.mark.parametrize(
    ("flag", "expected", "note"),
    [
        ('ai-ignore="yes"', [0.0], ""),
        ('ai-ignore="no" invisible="yes" direction="forward"', [0.5], ""),
        ('direction="reverse"', [], "No route of a forward race reaches quads 36 to 43"),
    ],
)
def test_a_branchs_flags(tmp_path, flag, expected, note):
    flags = dict.fromkeys(range(36, 44), flag)
    file = write_track(tmp_path, [*RING, *chord(4, 16)], edges(36, (4, 36, 43, 16)), flags=flags)
    geometry, notes = read(file)
    assert (chances(geometry), notes.split(",")[0]) == (expected, note)


@pytest.mark.parametrize("stretch", [-0.3, 0.3])
def test_gaps_and_overlaps_between_quads_are_road(tmp_path, stretch):
    quads = np.delete(RING, [10, 35], axis=0)
    quads[:, 2:] += stretch * (quads[:, 2:] - quads[:, 1::-1])
    geometry, _ = read(write_track(tmp_path, quads))
    assert geometry.length == pytest.approx(LAP, rel=0.01)
    raced(geometry)


@pytest.mark.parametrize(("first", "named"), [(0, "0 to 35"), (30, "29 to 35")])
def test_swapped_sides_are_put_right(tmp_path, first, named):
    gates = ring_gates()
    gates[:, 1, 2] = 2.0
    right = quads_between(gates)
    gates[first:] = gates[first:, ::-1]
    geometry, notes = read(write_track(tmp_path, quads_between(gates)))
    assert geometry.sectors.corners == pytest.approx(right, abs=2e-3)
    assert f"swapped at quads {named}," in notes


def test_a_concave_quad_is_untangled(tmp_path):
    gates = ring_gates()
    gates[8, 0] = gates[7, 0] + 0.2 * (gates[6, 0] - gates[7, 0])
    geometry, notes = read(write_track(tmp_path, quads_between(gates)))
    assert "concave or twisted at quad 7," in notes
    assert geometry.length == pytest.approx(LAP, rel=0.02)
    raced(geometry)


@pytest.mark.parametrize("degrees", [75.0, 90.0, 100.0, -90.0])
def test_a_wall_leans_back_to_the_steepest_bank(tmp_path, degrees):
    gates = ring_gates()
    for row, share in zip(range(8, 15), (0.2, 0.5, 1, 1, 1, 0.5, 0.2), strict=True):
        angle, middle = math.radians(share * degrees), gates[row].mean(axis=0)
        half = (gates[row, 1] - middle) * math.cos(angle) + (0, 0, 5.0 * math.sin(angle))
        gates[row] = middle - half, middle + half
    geometry, notes = read(write_track(tmp_path, quads_between(gates)))
    assert notes == "The road is a wall at quads 9 to 12, so its bank is eased to 60°."
    assert geometry.track.nodes[11].bank == math.copysign(60.0, degrees)
    assert geometry.length == pytest.approx(LAP, abs=0.01)
    raced(geometry)


def oval_with(middle):
    """Those gates lie on its first straight, which runs along +X."""
    turn = [(60 + 40 * math.sin(a), 40 - 40 * math.cos(a)) for a in np.radians(range(0, 181, 20))]
    ends = [(-x, 80 - y) for x, y in turn]
    gates = gates_of([(-40, 0), (-20, 0), (20, 0), (40, 0), *turn, (0, 80), *ends])
    return quads_between([*gates[:2], *middle, *gates[2:]])


@pytest.mark.parametrize("steps", [8, 12, 40])
def test_a_loop_is_left_out(tmp_path, steps):
    angles = np.linspace(0.0, math.tau, steps + 1)
    loop = [
        [(12 * math.sin(a), y + a - math.pi, 12 - 12 * math.cos(a)) for y in (5, -5)]
        for a in angles
    ]
    geometry, notes = read(write_track(tmp_path, oval_with(np.array(loop))))
    assert "loops upside down" in notes
    assert geometry.centres[:, 2].max() < 2.0
    assert geometry.length == pytest.approx(
        read(write_track(tmp_path, oval_with([])))[0].length, rel=0.02
    )
    assert not any(car.resets for car in raced(geometry).cars)


def test_a_sheer_drop_and_a_sheer_climb_are_raced(tmp_path):
    steps = [[(x, 5, z), (x, -5, z)] for x, z in ((-8, 0), (-8, 4), (8, 4), (8, 0))]
    geometry, _ = read(write_track(tmp_path, oval_with(np.array(steps, dtype=float))))
    assert geometry.centres[:, 2].max() == 4.0
    raced(geometry)


def check_line(gate, arms, reach=1.0, rise=0.0):
    left, right = ring_gates()[gate] + (0.0, 0.0, rise)
    p1, p2 = in_game(left + reach * (left - right)), in_game(right)
    return f'<check-line kind="activate" other-ids="{arms}" p1="{p1}" p2="{p2}"/>'


def checks(*lines):
    return f'<checks><check-lap kind="lap" other-ids="1"/>{"".join(lines)}</checks>'


def marked(geometry):
    return [row for row, node in enumerate(geometry.track.nodes) if node.checkpoint]


def test_check_lines_are_the_checkpoints_and_any_way_between_them_counts(tmp_path):
    old = '<check-line kind="activate" other-ids="0" p1="1 -50" p2="1 -70" min-height="-0.5"/>'
    geometry, notes = read(write_track(tmp_path, RING, scene=checks(check_line(9, 2), old)))
    assert (marked(geometry), notes) == ([9, 27], "")

    def cutting(first, last):
        a, b = along(geometry, np.arange(0.0, first)), along(geometry, np.arange(last, LAP + 5))
        return score(geometry, timed([*a, *path(a[-1], b[0]).points, *b]))

    assert cutting(0.27 * LAP, 0.73 * LAP).laps == 1
    missed = cutting(0.45 * LAP, 0.85 * LAP)
    assert (missed.laps, "cut" in kinds(missed.events)) == (0, True)


def test_check_lines_that_cannot_be_kept_are_told(tmp_path):
    lines = check_line(9, 2, rise=12.0), check_line(18, 3, reach=4.0), check_line(12, 0)
    geometry, notes = read(write_track(tmp_path, RING, scene=checks(*lines, "<cannon/>")))
    assert marked(geometry) == [18]
    assert "does not cross check lines 1, 3," in notes  # Too high, and out of order.
    assert "check line 2 far from the road" in notes
    assert "Cannons are left out" in notes


def test_items_are_markers(tmp_path):
    scene = '<item x="60" y="1" z="2"/><sun xyz="1 2 3"/><big-nitro xyz="0 0.5 61"/>'
    markers = load(write_track(tmp_path, RING, scene=scene)).track().markers
    assert [(x.kind, x.position) for x in markers] == [
        ("item", (60, 2, 1)),
        ("big-nitro", (0, 61, 0.5)),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("track", '<track designer="A & B"/>', "not valid XML at line 1"),
        ("scene", '<scene><item x="1,5" y="0" z="0"/></scene>', "x of item 1 must be a number"),
        ("scene", f"<scene><checks>{'<a/>' * 1001}</checks></scene>", "limit of 1,000 checks"),
        ("scene", "<html/>", "holds <html>"),
    ],
    ids=range(4),
)
def test_a_faulty_scene_or_description_is_left_out(tmp_path, name, content, cause):
    (tmp_path / f"{name}.xml").write_text(content)
    notes = read(write_track(tmp_path, RING))[1]
    assert re.match(f"The {name}.xml beside it is left out: .*{cause}", notes)


@pytest.mark.parametrize("tag", ["graph", "scene", "track", "navmesh"])
def test_another_of_the_games_files_says_what_to_open(tmp_path, tag):
    (tmp_path / f"{tag}.xml").write_text(f"<{tag}/>")
    with pytest.raises(TrackwrightError, match=r"SuperTuxKart .*; open .*quads\.xml"):
        load(tmp_path / f"{tag}.xml")


@pytest.mark.parametrize(
    ("corner", "cause"),
    [
        ('p0="7:1"', "p0 of quad 0 refers to quad 7"),
        ('p0="0:4"', 'p0 of quad 0 must be .*, not "0:4"'),
        ('p0="1,5 0 2"', "p0 of quad 0 must be"),
        ('p0="nan 0 2"', "p0 of quad 0 must be"),
        ('p0="1e30 0 2"', "within ±10,000,000"),
        ("", "p0 of quad 0 is missing"),
    ],
)
def test_a_faulty_corner_is_named(tmp_path, corner, cause):
    file = write_track(tmp_path, RING)
    file.write_text(re.sub('p0="[^"]*"', corner, file.read_text(), count=1))
    with pytest.raises(TrackwrightError, match=cause):
        load(file)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (edges(37), "'to' of <edge-loop> must be a quad from 0 to 35, not 36"),
        ('<node-list from-quad="0" to-quad="99"/>', "'to-quad' of <node-list>"),
        ('<edge to="3"/>', "'from' of <edge> is missing"),
        ('<edge-line from="9" to="3"/>', "from 9 down to 3"),
        ('<edge-loop from="5" to="35"/>', "from quad 35 to quad 5, and never leads to the start"),
        (edges(30, (3, 30, 35, 32)), "from quad 35 to quad 32, and never"),
        (edges(36) * 12_000, "limit of 400,000 edges"),
        ("<edge", "not valid XML"),
    ],
    ids=range(8),
)
def test_a_faulty_graph_is_refused(tmp_path, graph, cause):
    with pytest.raises(TrackwrightError, match=f"in the graph.xml beside it, .*{cause}"):
        load(write_track(tmp_path, RING, graph))


def test_too_little_and_too_much(tmp_path):
    with pytest.raises(TrackwrightError, match="at least 3 quads, and it has 2"):
        load(write_track(tmp_path, RING[:2]))
    with pytest.raises(TrackwrightError, match="make no circuit"):
        load(write_track(tmp_path, 0.0 * RING))
    many = "".join(f'<edge from="20" to="{x}"/>' for x in [*range(21, 36), 0, 1, 2])
    with pytest.raises(TrackwrightError, match="too many ways fork at quad 20"):
        load(write_track(tmp_path, RING, many))
    with (tmp_path / "graph.xml").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(TrackwrightError, match=r"graph\.xml beside it, .*200,000,000 bytes"):
        load(tmp_path / "quads.xml")
    (tmp_path / "quads.xml").write_text(f"<quads>{'<quad/>' * 200_001}</quads>")
    with pytest.raises(TrackwrightError, match="limit of 200,000"):
        load(tmp_path / "quads.xml")


WORDS = ["", "0", "3", "17", "-1", "1e7", "1e-300", "nan", "2:1", "0 0 0", "9" * 5000, "٣", "<"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 999), st.sampled_from(WORDS)), max_size=4)
)
def test_scrambled_files_load_or_are_refused(tmp_path_factory, changes):
    folder = tmp_path_factory.mktemp("scrambled")
    scene = checks(check_line(9, 0)) + '<item x="60" y="1" z="2"/>'
    write_track(folder, [*ring_quads(12), *chord(4, 16, 3)], edges(12, (1, 12, 14, 5)), scene)
    for which, place, word in changes:
        file = sorted(folder.iterdir())[which]
        parts = re.split(r"(-?[\d.]+)", file.read_text("utf-8"))
        parts[place % (len(parts) // 2) * 2 + 1] = word
        file.write_text("".join(parts), "utf-8")
    with suppress(TrackwrightError):
        read(folder / "quads.xml")


@pytest.mark.parametrize("seed", slow_except(range(8), 0, 1))
def test_any_rough_hilly_driveline_with_a_branch_races(tmp_path, seed):
    rng = np.random.default_rng(seed)
    fork, merge = int(rng.integers(0, 12)), int(rng.integers(18, 36))
    quads = np.array(
        [*quads_between(ring_gates() + rng.normal(0, 1.5, (36, 2, 3))), *chord(fork, merge)]
    )
    quads[..., 2] += 8.0 * np.sin(quads[..., 0] / 30.0)
    quads[..., 0] *= (-1) ** seed  # In a mirror, its sides are swapped too.
    geometry, _ = read(write_track(tmp_path, quads, edges(36, (fork, 36, 43, merge))))
    middles = quads[:36, :2, :2].mean(axis=1)
    length = np.linalg.norm(middles - np.roll(middles, 1, 0), axis=1).sum()
    assert (geometry.length, len(geometry.topology.branches)) == (
        pytest.approx(length, rel=0.02),
        1,
    )
    raced(geometry)
