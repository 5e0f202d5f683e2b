import math
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from support.towns import TOWNS
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import Level, Roads, Track, Waypoint, compile_track, save, speed_profile
from trackwright.formats.svg import render_svg

SVG = "{http://www.w3.org/2000/svg}"


def parsed(*tracks, roads=None):
    return ElementTree.fromstring(render_svg(Level(tracks, roads or Roads())))


def of_class(root, name):
    return root.findall(f".//*[@class='{name}']")


def points_in(element):
    text = " ".join(path.get("d") for path in element.iter(f"{SVG}path"))
    return np.array(re.findall(r"([^MZ ,]+),([^MZ ,]+)", text), dtype=float).reshape(-1, 2)


def test_every_route_has_its_line_with_north_up():
    track = with_branch(ring(racing_line=0.5), 2, [(70, 55), (35, 80)], 7)
    main, branch = (points_in(each) for each in of_class(parsed(track), "racing-line"))
    for drawn, route in zip(
        (main, branch), speed_profile(compile_track(track)).routes, strict=True
    ):
        points = route.points[:, :2] * (1.0, -1.0)
        assert np.linalg.norm(drawn - points[:, None], axis=2).min(axis=1).max() < 0.01


def test_the_line_is_red_in_corners_and_blue_on_straights():
    (line,) = of_class(parsed(circuit([(0, 0), (900, 0), (900, 900), (0, 900)])), "racing-line")
    longest = max(line, key=lambda path: len(path.get("d")))
    corner, straight = (bytes.fromhex(path.get("stroke")[1:]) for path in (line[0], longest))
    assert corner[0] > corner[2]
    assert straight[0] < straight[2]


@pytest.mark.parametrize("town", TOWNS.values())
def test_roads_and_tracks_are_all_in_the_frame(town):
    root = parsed(ring(), sprint([(900, 900), (950, 900)]), roads=town())
    x, y, width, height = map(float, root.get("viewBox").split())
    points = points_in(root)
    assert np.all((points > (x, y)) & (points < (x + width, y + height)))
    assert int(root.get("width")) / int(root.get("height")) == pytest.approx(width / height, 0.01)
    assert len(of_class(root, "track")) == 2
    assert of_class(root, "road")
    assert of_class(root, "junction")


def test_a_name_stays_text():
    name = '</title><script>alert("é & ü")</script>'
    root = parsed(replace(ring(), name=name + "\x00"))
    assert root.find(f".//{SVG}title").text == name + "\ufffd"
    assert root.find(f".//{SVG}script") is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "level",
    [
        Level(),
        Level((Track(), sprint([(0, 0)]), replace(ring(), start=99))),
        Level((with_node(ring(), 3, position=(math.nan, math.inf, 0.0), width=-1.0),)),
        Level(roads=Roads(waypoints=(Waypoint(1, (math.nan, 0.0, 0.0)),))),
    ],
)
def test_a_half_built_level_is_saved_as_a_valid_picture(level, tmp_path):
    save(level, tmp_path / "map.svg")
    root = ElementTree.parse(tmp_path / "map.svg").getroot()
    assert np.isfinite(points_in(root)).all()
    assert min(map(float, root.get("viewBox").split()[2:])) > 0.0
