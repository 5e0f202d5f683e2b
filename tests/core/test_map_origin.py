"""Where a level lies on a painted map: at first, by choice, and after the map is resized."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.levels import moved
from support.tiled import READERS, read_with, resave, resize
from support.towns import star
from support.tracks import ring, sprint
from trackwright import Level, TrackwrightError, load, map_frame, save
from trackwright.cli import main
from trackwright.precision import stored

TRACK = Level((ring(6, 40.0),))
LEVELS = {
    "track": TRACK,
    "roads": Level((), star((30, 120, 210, 300))),
    "both": replace(TRACK, roads=star()),
}


def paint(path, side=50, more="", **attributes):
    """A map of `side` by `side` tiles, each of 4 m at the usual scale."""
    settings = {"version": "1.8", "tiledversion": "1.8.2", "orientation": "orthogonal"}
    settings |= {"renderorder": "right-down", "infinite": 0, "nextlayerid": 3, "nextobjectid": 2}
    settings |= {"width": side, "height": side, "tilewidth": 16, "tileheight": 16, **attributes}
    words = " ".join(f'{key}="{value}"' for key, value in settings.items())
    data = f'<data encoding="csv">{",".join("0" * side * side)}</data>'
    ground = f'<layer id="1" name="Ground" width="{side}" height="{side}">{data}</layer>'
    path.write_text(f"<map {words}>{ground}{more}</map>")
    return path


def markers(path, reader="pytiled-parser"):
    kinds = ("node", "waypoint")
    return np.array([(x, y) for kind, x, y, _ in read_with(reader, path)[1] if kind in kinds])


def corner(path):
    frame = map_frame(Level(), path)
    return frame.left, frame.top


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_that_would_miss_a_map_with_no_origin_is_centred_on_it(tmp_path, name):
    path = paint(tmp_path / "a.tmx")
    assert save(LEVELS[name], path) == ()
    assert corner(path) == (-100, 100)
    for reader in READERS[2:]:
        assert 0 < markers(path, reader).min() < markers(path, reader).max() < 800
    assert load(path) == LEVELS[name]


def test_a_level_drawn_to_match_the_tiles_stays_although_it_runs_over_the_edge(tmp_path):
    path = paint(tmp_path / "a.tmx")
    (warning,) = save(Level((sprint([(-5, -20), (40, -20), (90, -20)]),)), path)
    assert warning.startswith("1 of 3 nodes lies off the map")
    assert corner(path) == (0, 0)


@pytest.mark.parametrize(
    "tie",
    [
        '<objectgroup id="2" name="Walls"><object id="1" x="5" y="5"/></objectgroup>',
        '<properties><property name="tw_origin_x" type="float" value="0"/></properties>',
    ],
)
@pytest.mark.parametrize("command", ["convert {} {}", "line {} -o {}"])
def test_the_warning_gives_the_origin_that_cures_it(tmp_path, monkeypatch, capsys, command, tie):
    monkeypatch.chdir(tmp_path)
    path = paint(tmp_path / "a.tmx", more=tie)
    save(LEVELS["both"], "level.json")
    words = command.format("level.json", "a.tmx").split()
    assert main([*words, "--json"]) == 0
    out, err = capsys.readouterr()
    assert err == f"trackwright: warning: {json.loads(out)['warnings'][0]}\n"
    assert "of 11 nodes and waypoints lie off the map" in err
    assert corner(path) == (0, 0)
    assert main([*words, *re.search(r"\((--origin .*)\)", err)[1].split()]) == 0
    assert main(words) == 0
    assert capsys.readouterr().err == ""
    assert 0 < markers(path).min() < markers(path).max() < 800


def test_a_map_that_is_too_small_says_so_unless_it_is_infinite(tmp_path):
    assert "enlarge the map" in save(TRACK, paint(tmp_path / "a.tmx", 3))[0]
    assert save(TRACK, paint(tmp_path / "a.tmx", 3, infinite=1)) == ()
    assert corner(tmp_path / "a.tmx") == (0, 0)


def test_a_new_map_starts_at_the_origin_given(tmp_path):
    assert save(TRACK, tmp_path / "a.tmj", origin=(-70.5, 60)) == ()
    assert markers(tmp_path / "a.tmj")[0].tolist() == [442, 240]
    assert "lie off the map" in save(TRACK, tmp_path / "a.tmj", origin=(0, 0))[0]


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ({"orientation": "isometric", "tilewidth": 32}, (800, 800)),
        ({"orientation": "staggered", "staggeraxis": "y"}, (800, 400)),
        ({"orientation": "hexagonal", "staggeraxis": "x", "hexsidelength": 8}, (600, 800)),
    ],
)
def test_a_map_that_is_not_orthogonal_takes_the_level_and_no_picture(tmp_path, attributes, size):
    path = paint(tmp_path / "a.tmx", **attributes)
    before, frame = path.read_bytes(), map_frame(TRACK, path)
    assert (frame.width, frame.height) == size
    pygame.image.save(pygame.Surface(size), tmp_path / "top.png")
    with pytest.raises(TrackwrightError, match=f"map is {attributes['orientation']}, and a pict"):
        save(TRACK, path, image=tmp_path / "top.png")
    assert path.read_bytes() == before
    assert save(TRACK, path) == ()
    assert 'width="50" height="50"' in path.read_text()


def shift(path, dx, dy, only=".//object"):
    """Move objects, and save six digits as Tiled does."""
    tree = ElementTree.parse(path)
    for each in tree.iterfind(only):
        each.set("x", f"{float(each.get('x')) + dx:.6g}")
        each.set("y", f"{float(each.get('y')) + dy:.6g}")
    tree.write(path)


PIXELS = st.integers(-20_000, 20_000) | st.floats(-900, 900)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(name=st.sampled_from(list(LEVELS)), dx=PIXELS, dy=PIXELS, scale=st.sampled_from([1, 3.7]))
def test_a_shift_of_everything_is_a_new_origin(tmp_path_factory, name, dx, dy, scale):
    path = paint(tmp_path_factory.mktemp("shift") / "a.tmx", 2)
    save(LEVELS[name], path, pixels_per_metre=scale)
    shift(path, dx, dy)
    before = markers(path)
    assert load(path) == LEVELS[name]
    save(LEVELS[name], path)
    assert markers(path) == pytest.approx(before, abs=0.11)


def test_a_node_moved_after_a_resize_moves_alone(tmp_path):
    path, level = paint(tmp_path / "a.tmx"), LEVELS["both"]
    save(level, path)
    shift(path, 64, 32)
    shift(path, 8, 0, "objectgroup[@name='Nodes']/object[@name='1']")
    assert load(path) == moved(level, 1, 2, 0)
    assert corner(path) == (-116, 108)


def test_a_track_moved_beside_roads_that_stay_has_moved(tmp_path):
    path, level = paint(tmp_path / "a.tmx"), LEVELS["both"]
    save(level, path)
    for layer in ("Nodes", "Links", "Sectors"):
        shift(path, 8, 0, f"objectgroup[@name='{layer}']/object")
    back = load(path)
    assert (back.track().nodes[0].position, back.roads) == ((42, 0, 0), level.roads)


def test_a_new_scale_after_a_resize_keeps_the_corner(tmp_path):
    path = paint(tmp_path / "a.tmx")
    save(TRACK, path)
    shift(path, 64, 32)
    save(TRACK, path, pixels_per_metre=2)
    assert (corner(path), load(path)) == ((-116, 108), TRACK)


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "profile"), [(".tmj", "full"), (".tmx", "numbered")])
def test_resizing_in_tiled_moves_nothing_in_the_world(tmp_path, suffix, profile):
    path = resave("1.8", paint(tmp_path / "draft.tmx"), tmp_path / f"a{suffix}")
    level = stored(LEVELS["both"])
    save(level, path, profile=profile)
    before, places = load(path), markers(path)
    resize(path, (60, 55), (7, 3))
    assert markers(path) == pytest.approx(places + np.array([112, 48]), abs=0.002)
    positions = [[node.position for node in each.track().nodes] for each in (load(path), before)]
    np.testing.assert_allclose(*positions, atol=0.001)
    save(level, path, profile=profile)
    assert markers(path) == pytest.approx(places + np.array([112, 48]), abs=0.002)
