"""The files of an add-on track. tests/engines/test_kart_races.py races on them in the game."""

import struct
from collections import defaultdict
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from support.dressed import hill_circuit
from support.hand_drawn import hand_drawn
from support.kart_races import (
    exported,
    oval,
    with_bypass,
    with_failure_path,
    with_jump,
    with_markers,
)
from support.levels import HOSTILE_NAMES
from support.pit_lanes import with_pit_lane
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import VEHICLES, Level, TrackwrightError, compile_track, load
from trackwright.formats.destination import destination
from trackwright.formats.games.picture import png
from trackwright.formats.model import Model, Part, Picture
from trackwright.formats.origins import moved, scaled
from trackwright.materials import Material
from trackwright.mesh import polygons

RED = Material("../Red\n&", (1.0, 0.0, 0.2158605))
TRIANGLE = np.array([[(0.0, 0.0, -1.0), (1.0, 0.0, -1.0), (0.0, 1.0, -1.0)]])


def part(solid, points=TRIANGLE, uvs=None, material=RED):
    return Part(name="x", role="terrain", mesh=polygons(material, points, uvs), solids=(solid,))


BARE = Model(parts=(part("grass"),), screenshot=png(np.zeros((1, 1, 3), np.uint8)))
"""For tests of the driveline, which need no mesh."""


def root(folder, name):
    return ElementTree.parse(folder / f"{name}.xml").getroot()


def quads(folder):
    corners = [[x.get(f"p{i}").split() for i in range(4)] for x in root(folder, "quads")[1:]]
    return np.array(corners, float)


def ways(folder, *, ai=False):
    last = int(root(folder, "graph").find("edge-loop").get("to"))
    edges = list(pairwise([*range(last + 1), 0]))
    edges += [(int(x.get("from")), int(x.get("to"))) for x in root(folder, "graph").iter("edge")]
    ignored = [ai and "ai-ignore" in each.attrib for each in root(folder, "quads")[1:]]
    found = defaultdict(list)
    for a, b in edges:
        found[a].append(b)
    return {a: [b for b in after if not ignored[b]] or after for a, after in found.items()}


def laps(folder):
    """Every way that the AI may go round, as quads."""
    after, waiting = ways(folder, ai=True), [[0]]
    while waiting:
        path = waiting.pop()
        yield from [[*path, 0]] * (0 in after[path[-1]])
        waiting += [[*path, each] for each in after[path[-1]] if each]


def laps_counted(folder, points):
    """By the check lines alone, for a kart that has just started and drives through the points."""
    checks, count = list(root(folder, "scene").find("checks")), 0
    armed = checks[0].get("other-ids").split()
    lines = {
        str(id_): shapely.LineString([np.array(x.get(p).split(), float) for p in ("p1", "p2")])
        for id_, x in enumerate(checks[1:], 1)
    }
    for a, b in pairwise(points):
        step = shapely.LineString([a[[0, 2]], b[[0, 2]]])
        while crossed := [
            checks[int(id_)]
            for id_ in armed
            if id_ in lines
            and -1.0 < (a[1] + b[1]) / 2.0 - float(checks[int(id_)].get("min-height")) < 4.0
            and step.intersects(lines[id_])
        ]:
            count += crossed[0].get("kind") == "lap"
            armed = crossed[0].get("other-ids").split()
    return count


def buffers(folder):
    """Each one's material, vertices and triangles."""
    data, names, at = (folder / "track.spm").read_bytes(), [], 30
    for _ in range(*struct.unpack_from("<H", data, 28)):
        names.append(data[at + 1 : at + 1 + data[at]].decode())
        at += data[at] + 2
    materials = {each.get("name"): each for each in root(folder, "materials")}
    (count,), at, found = struct.unpack_from("<H", data, at + 2), at + 4, []
    for _ in range(count):
        size, corners, slot = struct.unpack_from("<2IH", data, at)
        layout = [("place", "<f4", 3), ("normal", "<u4"), ("colour", "u1", 4), ("uv", "<f2", 2)]
        vertices = np.frombuffer(data, layout, size, at + 10)
        indices = np.frombuffer(data, "<u2" if size > 255 else "u1", corners, at + 10 + 24 * size)
        at += 10 + vertices.nbytes + indices.nbytes
        assert (folder / names[slot]).is_file()
        found.append((materials[names[slot]], vertices, indices.reshape(-1, 3)))
    assert at == len(data)
    return found


def warnings_of(folder, level):
    return " ".join(destination(folder / "track", {}, "supertuxkart").write(level, lambda: BARE))


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from(["hills", "sparse", "smooth"]))
def test_every_way_round_counts_one_lap(tmp_path_factory, seed, kind):
    track = hill_circuit(seed) if kind == "hills" else hand_drawn(seed, kind)
    if kind == "hills":
        track = with_node(track, 2, branch=replace(track.nodes[1].branch, mode="chance"))
    assume(all(each.severity != "error" for each in compile_track(track).diagnostics))
    folder = exported(tmp_path_factory.mktemp("any"), track, BARE)
    corners, found = quads(folder), list(laps(folder))
    assert len(found) == 1 + (kind == "hills")
    for lap in found:
        centres = corners[lap].mean(axis=1)
        assert laps_counted(folder, centres) == 1
        assert np.linalg.norm(np.diff(centres, axis=0), axis=1).max() < 20.0


def test_a_cut_across_the_infield_counts_no_lap(tmp_path):
    folder = exported(tmp_path, oval(), BARE)
    centres = quads(folder).mean(axis=1)[[*range(len(quads(folder))), 0]]
    assert laps_counted(folder, centres) == 1
    assert laps_counted(folder, centres[centres[:, 0] < 150.0]) == 0


def test_the_levels_own_checkpoints_allow_what_lies_between_them(tmp_path):
    track = with_node(replace(oval(), cut_rule="checkpoints"), 10, checkpoint=True)
    folder = exported(tmp_path, track, BARE)
    centres = quads(folder).mean(axis=1)[[*range(len(quads(folder))), 0]]
    assert laps_counted(folder, centres[centres[:, 0] < 150.0]) == 1
    assert laps_counted(folder, centres[centres[:, 0] > -100.0]) == 0


@pytest.mark.parametrize(
    ("branch", "taken"),
    [
        ({"open": False}, {False}),
        ({"open": True}, {True}),
        ({"mode": "lead"}, {False, True}),
        ({"mode": "chance", "probability": 0.1}, {False}),
        ({"mode": "chance", "probability": 0.3}, {False, True}),
    ],
)
def test_the_ai_takes_a_branch_as_its_mode_says(tmp_path, branch, taken):
    folder = exported(tmp_path, with_bypass(oval(), **branch), BARE)
    assert {quads(folder)[lap, :, 2].max() > 160.0 for lap in laps(folder)} == taken


@pytest.mark.parametrize("track", [with_pit_lane("straight"), with_failure_path(oval())])
def test_a_road_that_would_loop_is_kept_from_the_ai_and_read_back_whole(tmp_path, track):
    folder = exported(tmp_path, track, BARE)
    TopologicalSorter({a: set(b) - {0} for a, b in ways(folder).items()}).prepare()
    assert len(list(laps(folder))) == 1
    assert set().union(*ways(folder).values()) == set(range(len(quads(folder))))
    before, after = compile_track(track), compile_track(load(folder / "quads.xml").tracks[0])
    assert len(after.topology.branches) == 1
    assert after.sectors.lengths.sum() == pytest.approx(before.sectors.lengths.sum(), rel=0.02)


def test_a_lap_counts_in_the_pit_lane(tmp_path):
    folder = exported(tmp_path, with_pit_lane("straight"), BARE)
    centres = quads(folder).mean(axis=1)
    main = len(next(laps(folder))) - 1
    fork = next(a for a, after in ways(folder).items() if main in after)
    assert laps_counted(folder, np.vstack([centres[: fork + 1], centres[main:]])) == 1


def test_our_reader_gets_the_road_and_its_items_back(tmp_path):
    kinds = "item", "banana", "small-nitro", "big-nitro"
    track = with_bypass(with_node(oval(), 6, bank=20.0), mode="chance")
    track = with_markers(track, *((x, (10.0 * i, 2.0, 0.0)) for i, x in enumerate(kinds)))
    (back,) = load(exported(tmp_path, track, BARE) / "quads.xml").tracks
    assert [(x.kind, x.position) for x in back.markers] == [
        (x.kind, x.position) for x in track.markers
    ]
    geometry = compile_track(back)
    assert not [each for each in geometry.diagnostics if each.severity == "error"]
    assert geometry.length == pytest.approx(compile_track(track).length, rel=0.005)
    assert [each.branch.probability for each in back.nodes if each.branch] == [0.5]
    assert max(each.bank for each in back.nodes) == pytest.approx(20.0, abs=1.0)


def test_a_far_off_track_is_moved_to_the_origin(tmp_path):
    level = moved(Level((with_markers(oval(), ("item", (5.0, 0.0, 0.0))),)), (5e5, 6e6, 0.0))
    folder = exported(tmp_path, level)
    scene = root(folder, "scene")
    assert np.abs(quads(folder)).max() < 300.0
    assert max(np.abs(each["place"]).max() for _, each, _ in buffers(folder)) < 2000.0
    starts = scene.findall("start")
    assert len(starts) == 20
    for each in (*starts, scene.find("item")):
        assert abs(float(each.get("z")) - quads(folder)[0, :, 2].mean()) < 5.0


def test_faces_keep_their_colours_pictures_and_solids(tmp_path):
    leaves = Material("Leaves", (1.0, 1.0, 1.0))
    picture = Picture(png(np.zeros((2, 2, 4), np.uint8)), ".png", cut_out=True)
    uvs = np.array([[(5000.0, 0.0), (5000.25, 0.0), (5000.0, 0.25)]])
    parts = part("dirt"), part(None, uvs=uvs, material=leaves), part("wall", material=leaves)
    folder = exported(tmp_path, oval(), replace(BARE, parts=parts, pictures={leaves: picture}))
    (dirt, vertices, triangles), (leaf, ends, sides), (wall, _, _), (floor, low, _) = buffers(
        folder
    )
    assert dirt.get("max-speed") == "0.85"
    assert vertices["colour"][:, 1:].tolist() == [[255, 0, 128]] * 3
    a, b, c = vertices["place"][triangles[0]]
    assert np.cross(b - a, c - a)[1] > 0.0
    assert (leaf.get("ignore"), leaf.get("shader"), wall.get("ignore")) == ("Y", "alphatest", None)
    assert (folder / leaf.get("name")).read_bytes() == picture.data
    assert len(sides) == 2
    assert {tuple(each) for each in ends["uv"] % 1.0} == {(0, 0), (0.25, 0), (0, 0.75)}
    assert floor.get("reset") == "Y"
    assert low["place"][:, 1].max() < -1.0
    assert (folder / "screenshot.png").read_bytes() == BARE.screenshot


def test_a_large_mesh_is_split_into_buffers(tmp_path):
    points = TRIANGLE + np.arange(21_900)[:, None, None] * (0.002, 0.003, 0.0)
    folder = exported(tmp_path, oval(), replace(BARE, parts=(part("grass", points),)))
    found = buffers(folder)[:-1]
    assert max(len(vertices) for _, vertices, _ in found) <= 65_535
    places = np.concatenate([vertices["place"][each] for _, vertices, each in found])
    assert places[:, ::-1, [0, 2, 1]] == pytest.approx(points, abs=1e-4)


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "../a\x00\x1b[0m</script>"])
def test_a_name_stays_text(tmp_path, name):
    folder = exported(tmp_path, replace(ring(8, 30.0), name=name), BARE)
    shown = " ".join(name.replace("\x00\x1b", " ").split())
    assert root(folder, "track").get("name") == load(folder / "quads.xml").tracks[0].name == shown


def test_the_same_level_gives_the_same_bytes(tmp_path):
    track = with_markers(with_jump(oval()), ("boost", (20.0, 0.0, 0.0)))
    first, second = (
        {x.name: x.read_bytes() for x in exported(tmp_path, track, name=name).iterdir()}
        for name in ("a", "b")
    )
    assert first == second


def test_track_xml_follows_the_level_until_its_author_edits_it(tmp_path):
    exported(tmp_path, ring(8, 30.0), BARE)
    folder = exported(tmp_path, replace(ring(8, 30.0), name="Bay"), BARE)
    file, before = folder / "track.xml", (folder / "quads.xml").read_bytes()
    file.write_bytes(file.read_bytes().replace(b"kart_grand_prix", b"mine"))
    for radius in (40.0, 50.0):
        exported(tmp_path, replace(ring(8, radius), name="Cove"), BARE)
        assert [root(folder, "track").get(x) for x in ("name", "music")] == ["Bay", "mine.music"]
    assert (folder / "quads.xml").read_bytes() != before
    file.unlink()
    exported(tmp_path, replace(ring(8, 30.0), name="Cove"), BARE)
    assert root(folder, "track").get("name") == "Cove"


def many_forks():
    track = ring(72, 400.0)
    for first in range(2, 70, 3):
        x, y, _ = track.nodes[first].position
        track = with_branch(track, first, [(1.05 * x, 1.05 * y)], first + 2)
    return track


SMALL = scaled(Level((replace(oval(), vehicle=VEHICLES["model"]),)), 0.1).tracks[0]
REFUSED = {
    "no track": lambda: Level(),
    "is a sprint": lambda: sprint([(0, 0), (100, 0), (200, 0)]),
    "1 m wide at node 1.*--scale 8": lambda: SMALL,
    r"room for \d+ karts.*--scale 2": lambda: replace(
        ring(12, 9.0, width=5.0), vehicle=VEHICLES["kart"]
    ),
    "nowhere for the check line": lambda: with_branch(
        ring(96, 400.0), 2, [(385, 45), (365, 30), (365, -30), (390, -30)], 1
    ),
    "23 branches": many_forks,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_the_game_cannot_do_is_refused_and_the_folder_stays(tmp_path, reason):
    folder = exported(tmp_path, ring(8, 30.0), BARE)
    before = {each: each.read_bytes() for each in folder.iterdir()}
    with pytest.raises(TrackwrightError, match=reason):
        exported(tmp_path, REFUSED[reason](), BARE)
    assert {each: each.read_bytes() for each in folder.iterdir()} == before


def test_the_games_folder_of_all_tracks_is_refused(tmp_path):
    (tmp_path / "addons").mkdir()
    with pytest.raises(TrackwrightError, match="a new folder inside it"):
        destination(tmp_path / "addons" / "tracks", {}, "supertuxkart").write(Level((oval(),)))


def test_what_is_left_out_or_may_not_work_is_warned_of(tmp_path):
    assert not warnings_of(tmp_path, Level((with_jump(oval(), gap=6.0),)))
    track = with_node(with_jump(oval(), 1.0, 60.0), 6, speed_limit=10.0, surface="ice")
    track = with_node(with_markers(track, ("coin", (0.0, 0.0, 0.0))), 10, bank=50.0)
    said = warnings_of(tmp_path, Level((track, replace(ring(), name="Other"))))
    for words in ("one track", "'coin'", "speed limits", "Ice", "too slow for the jump at node 3"):
        assert words in said
    assert "bank at node 10" in said
