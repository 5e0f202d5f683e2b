"""Bank, smooth tracks and model cars in every export."""

import csv
import json
import math
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import pytiled_parser
import pytmx

from support.drawings import drawing, plane
from support.races import with_shortcut
from support.tiled import VERSIONS, resave
from support.tracks import ring, with_node
from trackwright import VEHICLES, Level, compile_track, load, optimise_line, save
from trackwright.cli import main
from trackwright.formats.svg import render_svg

TAN = math.tan(math.radians(25))


def derived(track, folder, **options):
    save(Level((track,)), folder / "level.json", **options)
    return json.loads((folder / "level.json").read_text())["tracks"][0]["derived"]


@pytest.mark.parametrize(
    ("axes", "turn"),
    [
        ("blender", lambda x, y, z: (x, y, z)),
        ("godot", lambda x, y, z: (x, z, -y)),
        ("gltf", lambda x, y, z: (x, z, -y)),
        ("unity", lambda x, y, z: (x, z, y)),
        ("unreal", lambda x, y, z: (x, -y, z)),
    ],
)
def test_an_export_has_the_bank_and_which_way_is_up(axes, turn, tmp_path):
    track, up = plane(0.1, 25)
    found = derived(track, tmp_path, axes=axes)
    assert {gate["bank"] for gate in found["gates"]} == {25}
    for pose in found["grid"] + found["respawns"]:
        assert pose["up"] == pytest.approx(turn(*up), abs=1e-6)
    # In either handedness, a positive bank raises the edge that the file calls right.
    above, metre = np.array(turn(0, 0, 1)), 100 if axes == "unreal" else 1
    for gate in found["gates"]:
        across = np.subtract(gate["right"], gate["left"]) / metre
        assert across @ above == pytest.approx(10 * TAN)
        assert across @ turn(*up) == pytest.approx(0, abs=1e-5)
    for pose in found["grid"] + found["respawns"]:
        assert np.dot(pose["point"], turn(*up)) / metre == pytest.approx(0, abs=1e-5)
    assert load(tmp_path / "level.json").track() == track


def test_an_export_names_a_branch_and_the_gates_that_follow_its_fork(tmp_path):
    found = derived(replace(with_shortcut(name="Pit Lane"), shape="smooth"), tmp_path)
    (fork,) = found["forks"]
    main, branch = found["routes"]
    assert (fork["node"], fork["merge"], fork["name"]) == (3, 10, "Pit Lane")
    assert (fork["next"], fork["branch"]) == (main[main.index(3) + 1], branch[1])
    assert set(found["braking_points"]) <= {gate["node"] for gate in found["gates"]}


def test_a_version_1_export_has_no_new_keys(tmp_path):
    found = derived(with_node(ring(), 3, position=(86, 50, 4)), tmp_path)
    assert "bank" not in found["gates"][0]
    assert "up" not in found["grid"][0] | found["respawns"][0]


@pytest.mark.parametrize("suffix", [".tmx", ".tmj"])
def test_a_map_has_the_bank_of_nodes_and_gates_and_how_the_grid_leans(suffix, tmp_path):
    track = replace(ring(6, bank=25), shape="smooth")
    save(Level((track,)), path := tmp_path / f"map{suffix}")
    layers = {layer.name: layer.tiled_objects for layer in pytiled_parser.parse_map(path).layers}
    assert len(layers["Nodes"]) == 6 < len(layers["Gates"])
    assert {each.properties["tw_bank"] for each in layers["Nodes"] + layers["Gates"]} == {25}
    for slot in layers["Grid"]:
        assert slot.properties["tw_roll"] == pytest.approx(25, abs=0.1)
        assert slot.properties["tw_pitch"] == pytest.approx(0, abs=0.1)
        assert abs(slot.properties["tw_z"]) == pytest.approx(0.45 * 5 * TAN, abs=1e-5)


def test_a_version_1_map_has_no_new_properties(tmp_path):
    save(Level((with_node(ring(), 24, position=(96, -26, 4)),)), tmp_path / "map.tmx")
    slot = pytmx.TiledMap(str(tmp_path / "map.tmx")).get_layer_by_name("Grid")[0]
    assert set(slot.properties) == {"tw_place", "tw_z", "tw_direction"}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("preset", ["touring", "model"])
def test_a_smooth_banked_track_and_its_line_come_back_from_tiled(version, preset, tmp_path):
    track = optimise_line(drawing(3, preset, hills=1, banks=30, branch=True)).track
    assert any(node.line_between for node in track.nodes)
    save(Level((track,)), tmp_path / "map.tmx")
    back = load(resave(version, tmp_path / "map.tmx", tmp_path / "again.tmj")).track()
    one, other = compile_track(track), compile_track(back)
    assert other.line == pytest.approx(one.line, abs=1e-4)
    assert other.right == pytest.approx(one.right, abs=1e-4)


def test_a_trace_and_a_lines_points_lie_on_the_bank(tmp_path):
    track, up = plane(0.1, 25, racing_line=0.6, pinned=True)
    save(Level((track,)), level := tmp_path / "level.json")
    assert main(["race", str(level), "--cars", "2", "--trace", str(tmp_path / "trace.csv")]) == 0
    assert main(["line", str(level), "--points", str(tmp_path / "points.csv")]) == 0
    for name in ("trace.csv", "points.csv"):
        rows = csv.DictReader((tmp_path / name).read_text().splitlines())
        points = np.array([[float(row[axis]) for axis in "xyz"] for row in rows])
        points = points[points[:, 0] <= 400]
        assert np.abs(points[:, 1]).max() > 2
        assert np.abs(points @ up).max() < 1e-3


def shrunk(track, size):
    nodes = [
        replace(node, position=tuple(size * x for x in node.position), width=size * node.width)
        for node in track.nodes
    ]
    return replace(track, nodes=tuple(nodes), vehicle=VEHICLES["model"])


@pytest.mark.parametrize("size", [0.1, 0.02])
def test_a_slot_car_tracks_minimap_is_the_full_size_ones(size):
    def in_pixels(track):
        root = ElementTree.fromstring(render_svg(Level((track,))))
        *corner, width, _ = map(float, root.get("viewBox").split())
        road = root.find(".//*[@class='sectors']")
        points = np.array(re.findall(r"([^MZ ,]+),([^MZ ,]+)", road.get("d")), dtype=float)
        return (points - corner) * int(root.get("width")) / width

    assert in_pixels(shrunk(ring(), size)) == pytest.approx(in_pixels(ring()), abs=0.4)


def test_a_new_map_shows_a_model_as_large_as_a_full_size_track(tmp_path):
    def pixels(track, name):
        save(Level((track,)), tmp_path / name)
        found = pytmx.TiledMap(str(tmp_path / name))
        return found.width * found.tilewidth, found.properties["tw_pixels_per_metre"]

    full = replace(ring(8), shape="smooth")
    width, scale = pixels(full, "full.tmx")
    assert pixels(shrunk(full, 0.1), "model.tmx") == (width, 10 * scale)
    assert pixels(shrunk(full, 0.1), "full.tmx")[1] == scale
    assert pixels(shrunk(ring(8), 0.1), "version1.tmx")[1] == scale
