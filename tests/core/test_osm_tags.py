"""What the tags of a street in OpenStreetMap data become."""

import pytest

from support.mapped import loaded, osm
from support.mapped_towns import STREET, line_of, links_of
from trackwright import TrackwrightError

MPH = 0.44704


@pytest.fixture
def read(tmp_path):
    def read(said, **options):
        text = osm(([(0, 0), (300, 0)], STREET | said))
        return loaded(tmp_path / "town.osm", text, **options).level

    return read


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ({}, {"lanes": 1, "one_way": False, "type": "street", "pavement": 2.0, "name": ""}),
        ({"lanes": 4}, {"lanes": 2}),
        ({"lanes": 1}, {"lanes": 1}),
        ({"lanes": 5, "lanes:both_ways": 1}, {"lanes": 2}),
        ({"lanes": 5, "lanes:forward": 3, "lanes:backward": 2}, {"lanes": 2}),
        ({"lanes": "3;2", "oneway": "yes"}, {"lanes": 3, "one_way": True}),
        ({"lanes": "many"}, {"lanes": 1}),
        ({"lanes": 99, "oneway": "yes"}, {"lanes": 8}),
        ({"lanes:forward": 2, "lanes:backward": 0}, {"lanes": 2, "one_way": True}),
        ({"highway": "motorway"}, {"lanes": 2, "one_way": True, "type": "highway", "pavement": 0}),
        ({"highway": "motorway", "oneway": "no"}, {"one_way": False}),
        ({"oneway": "reversible"}, {"one_way": True}),
        ({"oneway": "yes", "oneway:motor_vehicle": "no"}, {"one_way": False}),
        ({"width": "8 m"}, {"lane_width": 4.0}),
        ({"width": "3"}, {"lane_width": 2.6}),
        ({"width": "24'", "lanes": 2, "oneway": "yes"}, {"lane_width": 3.66}),
        ({"surface": "gravel"}, {"type": "dirt", "pavement": 0.0}),
        ({"sidewalk": "no"}, {"pavement": 0.0}),
        ({"highway": "trunk", "sidewalk:left": "yes", "sidewalk:width": 3}, {"pavement": 3.0}),
        ({"name": "Mäkelänkatu\n", "ref": "45"}, {"name": "Mäkelänkatu"}),
        ({"ref": "A34"}, {"name": "A34"}),
        ({"tunnel": "building_passage"}, {"span": "ground"}),
        ({"access": "no", "motorcar": "yes"}, {"lanes": 1}),
        ({"access": "destination"}, {"lanes": 1}),
    ],
)
def test_a_link_has_what_its_way_says(read, said, wanted):
    (link,) = read(said).roads.links
    assert {name: getattr(link, name) for name in wanted} == wanted


@pytest.mark.parametrize(
    ("said", "speed"),
    [
        ({"maxspeed": "70"}, 70 / 3.6),
        ({"maxspeed": "25 mph"}, 25 * MPH),
        ({"maxspeed": "DE:urban"}, 50 / 3.6),
        ({"maxspeed": "none"}, 130 / 3.6),
        ({"zone:maxspeed": "DE:20"}, 20 / 3.6),
        ({"maxspeed:type": "GB:zone20"}, 20 * MPH),
        ({"maxspeed:type": "GB:nsl_single"}, 60 * MPH),
        ({"maxspeed": 60, "maxspeed:backward": 40}, 40 / 3.6),
        ({"maxspeed": 60, "maxspeed:backward": 40, "oneway": "yes"}, 60 / 3.6),
        ({"maxspeed": "signals"}, 30 / 3.6),
        ({"maxspeed": "0"}, 30 / 3.6),
        ({"highway": "motorway"}, 110 / 3.6),
    ],
)
def test_speed_limits(read, said, speed):
    assert read(said).roads.links[0].speed_limit == pytest.approx(speed, abs=0.01)


@pytest.mark.parametrize(
    ("said", "onward"),
    [({"oneway": "yes"}, 300), ({"oneway": "-1"}, -300), ({"motor_vehicle:forward": "no"}, -300)],
)
def test_a_one_way_street_runs_its_way(read, said, onward):
    level = read(said)
    ((start, end),) = line_of(level, 1)
    assert level.roads.links[0].one_way
    assert end[0] - start[0] == pytest.approx(onward, abs=0.05)


@pytest.mark.parametrize(
    "said",
    [
        *({"highway": x} for x in ("footway", "cycleway", "pedestrian", "construction", "busway")),
        {"area": "yes"},
        {"access": "private"},
        {"motor_vehicle": "no", "bus": "yes"},
        {"access": "yes", "vehicle": "agricultural;forestry"},
    ],
)
def test_a_file_with_no_road_for_cars_says_so(read, said):
    with pytest.raises(TrackwrightError, match="it has no roads for cars"):
        read(said)


def test_a_link_keeps_its_way_and_its_useful_tags(read):
    (link,) = links_of(read({"ref": "E18", "source": "survey"}), 1)
    assert link.properties == {"osm_way": "1", "highway": "residential", "ref": "E18"}


def test_a_given_width_is_that_of_two_lanes_where_the_map_has_none(read):
    assert read({"lanes": 4}, width=8).roads.links[0].lane_width == 4.0
    assert read({"width": 7}, width=8).roads.links[0].lane_width == 3.5
    assert read({}, width=8, scale=2).roads.links[0].lane_width == 4.0
