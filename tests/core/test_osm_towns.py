"""Towns in OpenStreetMap data: their ends, controls, heights and fit."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.mapped import LAP, loaded, osm
from support.mapped_towns import (
    EAST,
    MAIN,
    NORTH,
    ONE_WAY,
    STREET,
    block,
    bounds,
    codes,
    height_of,
    line_of,
    links_of,
    places_of,
    random_town,
    roundabout,
    steepest,
    waypoint_at,
)
from trackwright import TrackwrightError, compile_roads, load, save
from trackwright.cli import main

CROSSROADS = (EAST, MAIN), (NORTH, STREET)
LIGHT, STOP = {"highway": "traffic_signals"}, {"highway": "stop"}
SERVICE = {"highway": "service"}


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: loaded(tmp_path / "town.osm", text, **options)


def portals(level):
    return places_of(level, lambda waypoint: waypoint.portal)


def controls(level):
    words = {each.control for each in level.roads.waypoints} - {"none"}
    return {at: word for word in words for at in places_of(level, lambda x, w=word: x.control == w)}


def told(found, words):
    return any(words in note for note in found.notes)


def test_a_crossroads(read):
    level = read(osm(*CROSSROADS)).level
    assert (len(level.roads.waypoints), codes(level), level.tracks) == (5, [], ())
    assert portals(level) == {(-200, 0), (200, 0), (0, -200), (0, 200)}
    assert links_of(level, 1)[0].priority > links_of(level, 2)[0].priority
    assert (level.origin.latitude, level.origin.longitude) == pytest.approx((59.5, 10.25))
    assert "OpenStreetMap contributors" in level.origin.credit


def test_shape_points_are_thinned_and_the_shape_stays(read):
    xs = np.arange(0.0, 600.0, 2.0)
    level = read(osm((np.column_stack([xs, 20 * np.sin(xs / 60)]), STREET))).level
    middles = line_of(level, 1).mean(axis=1)
    assert len(middles) < 40
    assert np.abs(middles[:, 1] - 20 * np.sin(middles[:, 0] / 60)).max() < 0.5


def test_a_short_change_of_lanes_is_evened_out_and_a_long_one_stays(read):
    parts = [([(a, 0), (b, 0)], MAIN | {"lanes": n}) for a, b, n in ((0, 90, 2), (90, 99, 4))]
    parts += [([(99, 0), (200, 0)], MAIN), ([(200, 0), (300, 0)], MAIN | {"lanes": 4})]
    level = read(osm(*parts)).level
    assert sorted(link.lanes for link in level.roads.links) == [1, 2]
    waypoint_at(level, (200, 0))


# Ends


def test_streets_are_cut_off_just_beyond_the_bounds(read):
    blind = [(0, 12), (60, 40)], STREET
    level = read(osm(*CROSSROADS, blind, more=bounds(100))).level
    assert len(portals(level)) == 4
    assert all(max(map(abs, at)) == pytest.approx(130, abs=1) for at in portals(level))
    assert not waypoint_at(level, (60, 40)).portal


@pytest.mark.parametrize(
    "more", [bounds(100).replace('lat="59', 'lat="12'), '<bounds minlat="x"/>']
)
def test_bounds_that_make_no_sense_are_passed_over(read, more):
    assert read(osm(*CROSSROADS, more=more)).level == read(osm(*CROSSROADS)).level


def test_without_bounds_a_cul_de_sac_inside_the_town_stays_a_dead_end(read):
    arms = [([(0, 300), (0, y)], STREET) for y in (150, 500)]
    arms.append(([(300, 0), (500, 0)], STREET))
    level = read(osm(*block(), *arms, marked={(500, 0): {"highway": "turning_circle"}})).level
    assert (portals(level), codes(level)) == ({(0, 500)}, [])
    waypoint_at(level, (0, 150))


def test_a_way_with_missing_nodes_is_clipped(read):
    text = osm(([(0, 300), (0, 150), (0, 0), (0, -150), (0, -300)], STREET), *block())
    found = read(re.sub(r'<node id="3" .*', "", text))
    assert portals(found.level) == {(0, 150), (0, -150)}
    assert told(found, "cut short: way 1.")
    with pytest.raises(TrackwrightError, match="lacks the nodes of way 1"):
        read(re.sub(r"<node .*", "", text))


def test_a_file_that_ends_at_a_fork_has_a_portal_before_it(read):
    arms = [([(0, 0), (300, y)], MAIN | ONE_WAY) for y in (-60, 60)]
    level = read(osm(*arms)).level
    assert (portals(level), codes(level)) == ({(-30, 0), (300, -60), (300, 60)}, [])
    assert all(link.one_way for link in level.roads.links)


def test_a_one_way_street_into_a_pocket_is_made_two_way(read):
    loop = [(0, 150), (60, 50), (-60, 50), (0, 150)], STREET | ONE_WAY
    found = read(osm(([(0, 300), (0, 150)], STREET | ONE_WAY), loop, *block()))
    assert [links_of(found.level, way)[0].one_way for way in (1, 2)] == [False, True]
    assert told(found, "both ways on way 1.")
    assert codes(found.level) == []


def test_scraps_are_left_out_and_named(read):
    stub, island = [(0, 300), (0, 292)], [(0, 0), (80, 0)]
    found = read(osm((stub, STREET), (island, STREET), *block(), more=bounds(400)))
    assert (links_of(found.level, 1), links_of(found.level, 2)) == ([], [])
    assert told(found, "left out: ways 2 and 1.")
    with pytest.raises(TrackwrightError, match="only scraps of street, in way 1"):
        read(osm((stub, STREET)))


@pytest.mark.parametrize(
    ("streets", "kept"), [("through", [1]), ("all", [1, 2, 3]), ("public", [])]
)
def test_service_roads(read, streets, kept):
    ways = [
        ([(0, 300), (0, -300)], SERVICE),
        ([(300, 0), (200, 0)], SERVICE),
        ([(-300, 0), (-200, 0)], SERVICE | {"service": "driveway"}),
    ]
    level = read(osm(*ways, *block()), streets=streets).level
    assert [way for way in (1, 2, 3) if links_of(level, way)] == kept


def test_bollards_make_two_dead_ends(read):
    way = [(0, 300), (0, 0), (0, -300)], STREET
    level = read(osm(way, *block(), marked={(0, 0): {"barrier": "bollard"}})).level
    assert (portals(level), codes(level), len(links_of(level, 1))) == (set(), [], 2)
    assert np.abs(line_of(level, 1)[..., 1]).min() > 3.0


def test_reversible_ways_all_run_one_way_however_they_are_drawn(read):
    said = {"highway": "motorway", "oneway": "reversible"}
    ways = [(-500, 0), (0, 0)], [(300, 0), (0, 0)], [(300, -60), (0, 0)]
    level = read(osm(*((way, said) for way in ways))).level
    assert all((np.diff(line_of(level, way)[..., 0]) > 0).all() for way in (1, 2, 3))


def test_repeated_nodes_and_ways_are_one(read):
    twice = ([(200, 0), (200.01, 0), (300, 0)], MAIN), (NORTH, STREET)
    level = read(osm(*CROSSROADS, *twice)).level
    assert (len(level.roads.links), codes(level)) == (4, [])


# Lights and signs


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ({(0, 0): LIGHT}, "light"),
        (dict.fromkeys(((-12, 0), (12, 0), (0, 12), (0, -12)), LIGHT), "light"),
        ({(-12, 0): LIGHT | {"traffic_signals:direction": "forward"}}, "light"),
        ({(12, 0): {"highway": "crossing", "crossing": "traffic_signals"}}, "light"),
        ({(0, 0): STOP}, "stop"),
        ({(0, 0): STOP | {"stop": "minor"}}, "minor_stop"),
        ({(0, 12): STOP, (0, -12): STOP}, "minor_stop"),
        ({(0, 12): STOP | {"stop": "all"}}, "stop"),
        (dict.fromkeys(((-12, 0), (12, 0), (0, 12), (0, -12)), STOP), "stop"),
        ({(0, 12): STOP | {"direction": "forward"}}, None),
    ],
)
def test_a_control_goes_on_the_junction_that_it_governs(read, marked, wanted):
    level = read(osm(*CROSSROADS, marked=marked)).level
    assert controls(level) == ({(0, 0): wanted} if wanted else {})


@pytest.mark.parametrize(("word", "x"), [("forward", 40), ("backward", 0)])
def test_a_light_between_two_junctions_governs_the_one_ahead(read, word, x):
    ways = [([(at, -200), (at, 0), (at, 200)], STREET) for at in (0, 40)]
    ways.append(([(-200, 0), (0, 0), (18, 0), (40, 0), (200, 0)], MAIN))
    level = read(osm(*ways, marked={(18, 0): LIGHT | {"direction": word}})).level
    assert controls(level) == {(x, 0): "light"}


@pytest.mark.parametrize(("sign", "line"), [("give_way", "yield"), ("stop", "stop")])
def test_a_sign_makes_even_the_larger_road_yield(read, sign, line):
    marked = {at: {"highway": sign} for at in ((-12, 0), (12, 0))}
    network = compile_roads(read(osm(*CROSSROADS, marked=marked)).level.roads)
    found = [(each.control, round(abs(np.cos(each.heading)))) for each in network.stop_lines]
    assert found == [(line, 1)] * 2


def test_a_light_on_a_slip_road_alone_does_not_stop_the_road_that_it_joins(read):
    ways = (EAST, MAIN | ONE_WAY), ([(-200, -100), (-20, -10), (0, 0)], STREET | ONE_WAY)
    assert controls(read(osm(*ways, marked={(-20, -10): LIGHT})).level) == {(-20, -10): "light"}
    both = {(-20, -10): LIGHT, (-12, 0): LIGHT}
    assert controls(read(osm(*ways, marked=both)).level) == {(0, 0): "light"}


def test_a_crossing_and_its_stop_lines_are_one_light_that_is_mostly_green(read):
    marked = {(-12, 0): LIGHT, (12, 0): LIGHT, (0, 0): {"crossing": "traffic_signals"}}
    level = read(osm((EAST, MAIN), marked=marked)).level
    assert controls(level) == {(0, 0): "light"}
    (group,) = compile_roads(level.roads).light_groups
    assert 0.7 < group.green / group.cycle < 0.9


# The driving side


@pytest.mark.parametrize(("turn", "side"), [(1, "right"), (-1, "left")])
def test_a_roundabout_has_right_of_way_and_shows_the_side(read, turn, side):
    level = read(osm(*roundabout(turn=turn))).level
    assert (level.roads.side, codes(level)) == (side, [])
    assert all(link.one_way for link in links_of(level, 1))
    assert links_of(level, 1)[0].priority > links_of(level, 2)[0].priority


@pytest.mark.parametrize(("y", "side"), [(15, "right"), (-15, "left")])
def test_a_dual_carriageway_shows_the_side(read, y, side):
    text = osm(([(0, 0), (400, 0)], MAIN | ONE_WAY), ([(400, y), (0, y)], MAIN | ONE_WAY))
    assert read(text).level.roads.side == side
    assert read(text, drive_on="left").level.roads.side == "left"


@pytest.mark.parametrize("said", [{"driving_side": "left"}, {"maxspeed:type": "GB:nsl_single"}])
def test_tags_show_the_side(read, said):
    assert read(osm((EAST, MAIN | said))).level.roads.side == "left"


def test_with_no_other_sign_the_place_shows_the_side(read):
    in_sydney = osm((EAST, MAIN)).replace('lat="59.', 'lat="-33.').replace('n="10.', 'n="151.')
    found = read(in_sydney)
    assert told(found, "Traffic keeps left, going by where it lies")


# Heights


def spanned(said, reach=20, far=400):
    """Way 2 of three, which run north."""
    ends = (-far, -reach), (-reach, reach), (reach, far)
    return [([(0, a), (0, b)], MAIN | (said if a == -reach else {})) for a, b in ends]


@pytest.mark.parametrize(("span", "z"), [("bridge", 6.5), ("tunnel", -6.5)])
def test_a_span_clears_the_road_that_it_crosses(read, span, z):
    level = read(osm(*spanned({span: "yes"}), ([(-200, 0), (200, 0)], STREET))).level
    assert {link.span for link in links_of(level, 2)} == {span}
    assert [height_of(level, 2, (0, y)) for y in (-3, 3)] == pytest.approx([z, z], abs=0.11)
    assert (line_of(level, 4)[..., 2] == 0).all()
    assert height_of(level, 1, (0, -150)) == 0
    assert steepest(level) < 0.065
    assert codes(level) == []


def test_a_bridge_that_shares_a_node_with_the_road_below_is_no_junction(read):
    level = read(osm((NORTH, MAIN | {"bridge": "yes", "layer": 1}), (EAST, STREET))).level
    assert "intersection" not in compile_roads(level.roads).types.values()
    assert height_of(level, 1, (0, 0)) - height_of(level, 2, (0, 0)) == pytest.approx(6.5, abs=0.11)


def test_layers_stack_in_their_order(read):
    ways = [
        ([(-400 * np.cos(x), -400 * np.sin(x)), (400 * np.cos(x), 400 * np.sin(x))], MAIN | said)
        for x, said in (
            (0.0, {"tunnel": "yes", "layer": -1}),
            (0.8, {}),
            (1.6, {"bridge": "yes"}),
            (2.4, {"bridge": "viaduct", "layer": 2}),
        )
    ]
    level = read(osm(*ways)).level
    heights = [height_of(level, way, (0, 0)) for way in (1, 2, 3, 4)]
    assert heights == pytest.approx([-6.5, 0.0, 6.5, 13.0], abs=0.11)


def test_a_short_loop_under_its_own_bridge_is_steeper_and_keeps_the_headroom(read):
    angles = np.linspace(np.pi, -np.pi / 2, 13)
    loop = np.column_stack([14 + 14 * np.cos(angles), 14 + 14 * np.sin(angles)])
    ways = *spanned({"bridge": "yes"}, 14)[:2], ([*loop, (-300, 0)], MAIN)
    level = read(osm(*ways)).level
    assert height_of(level, 2, (0, 0)) - height_of(level, 3, (0, 0)) > 6.3
    assert 0.065 < steepest(level) < 0.2
    assert codes(level) == []


def test_a_slip_road_stays_level_with_its_viaduct_until_they_have_parted(read):
    viaduct = [(-400, 0), (0, 0), (600, 0)], {"highway": "motorway", "bridge": "yes"}
    slip = [(0, 0), (100, -8), (400, -100)], {"highway": "motorway_link"} | ONE_WAY
    level = read(osm(viaduct, slip)).level
    assert height_of(level, 2, (70, -5.6)) == pytest.approx(6.5, abs=0.4)
    assert height_of(level, 2, (400, -100)) == 0


def test_a_ramp_steepens_rather_than_lift_the_next_junction(read):
    below, side = ([(-200, 0), (200, 0)], STREET), ([(0, 90), (200, 90)], STREET)
    ways = *spanned({"bridge": "yes"})[:2], ([(0, 20), (0, 90), (0, 400)], MAIN), below, side
    level = read(osm(*ways)).level
    assert waypoint_at(level, (0, 90)).position[2] == 0
    assert height_of(level, 2, (0, 0)) == pytest.approx(6.5, abs=0.11)
    assert 0.065 < steepest(level) < 0.105


def along_a_street(mouth):
    """Way 3 is a tunnel, which forks from way 1 and runs on 4 m from its middle."""
    street = [(0, -200), (0, 0), (0, 400)], STREET
    ramp = [(0, 0), (6, mouth / 2), (4, mouth)], SERVICE | ONE_WAY
    return street, ramp, ([(4, mouth), (4, 300), (200, 350)], SERVICE | ONE_WAY | {"tunnel": "yes"})


@pytest.mark.parametrize("mouth", [10, 45])
def test_a_tunnel_along_a_street_sinks_and_has_no_tube_until_it_has(read, mouth):
    level = read(osm(*along_a_street(mouth)), streets="all").level
    assert height_of(level, 3, (4, 100)) - height_of(level, 1, (0, 100)) < -6.3
    for link, ends in zip(links_of(level, 3), line_of(level, 3), strict=True):
        for x, y, z in ends if link.span == "tunnel" else ():
            assert x > 10 or height_of(level, 1, (0, y)) - z > 5.9
    assert "tunnel" in {link.span for link in links_of(level, 3)}
    assert codes(level) == []


def test_a_tunnel_that_begins_at_a_crossroads_keeps_its_tube(read):
    tunnel = [(0, 0), (0, 300)], MAIN | {"tunnel": "yes"}
    level = read(osm(tunnel, (EAST, STREET), (NORTH[:3], MAIN))).level
    assert {link.span for link in links_of(level, 1)} == {"tunnel"}


def test_a_bridge_over_nothing_rises_by_its_length(read):
    short, long = (read(osm(*spanned({"bridge": "yes"}, x))).level for x in (5, 100))
    assert 0.0 < height_of(short, 2, (0, 0)) < 0.5
    assert height_of(long, 2, (0, 0)) == 6.5


def test_streets_that_cross_on_the_ground_with_no_node_are_joined(read):
    found = read(osm((EAST[::4], MAIN), (NORTH[::4], STREET)))
    assert codes(found.level) == []
    assert (
        compile_roads(found.level.roads).types[waypoint_at(found.level, (0, 0)).id]
        == "intersection"
    )
    assert told(found, "are joined: ways 1 and 2.")


# Room


def dual(gap, lanes):
    said = MAIN | ONE_WAY | {"lanes": lanes}
    across = [(0, -200), (0, 0), (0, gap), (0, 200)], STREET
    return (
        ([(-300, 0), (0, 0), (300, 0)], said),
        ([(300, gap), (0, gap), (-300, gap)], said),
        across,
    )


@pytest.mark.parametrize(
    ("gap", "lanes", "widths"), [(12, 3, (3.25, 3.25)), (9, 3, (2.7, 3.1)), (6, 2, (2.6, 3.1))]
)
def test_close_carriageways_narrow_before_they_lose_lanes(read, gap, lanes, widths):
    found = read(osm(*dual(gap, 3)))
    links = links_of(found.level, 1) + links_of(found.level, 2)
    assert {link.lanes for link in links} == {lanes}
    assert all(widths[0] <= link.lane_width <= widths[1] for link in links)
    assert told(found, "these have fewer") == (lanes < 3)
    assert codes(found.level) == []
    for junction in (0, 0), (0, gap):
        waypoint_at(found.level, junction)


def test_roads_with_no_junction_near_move_apart_and_keep_their_width(read):
    level = read(osm(*(([(0, y), (400, y)], STREET) for y in (0, 5)))).level
    assert {link.lane_width for link in level.roads.links} == {3.0}
    assert 6.0 < line_of(level, 2)[..., 1].min() - line_of(level, 1)[..., 1].max() < 6.6


def test_a_slip_road_takes_nothing_from_its_motorway(read):
    motorway = [(-400, 0), (0, 0), (600, 0)], {"highway": "motorway", "lanes": 3}
    slip = [(0, 0), (150, -6), (250, -15), (400, -60)], {"highway": "motorway_link"} | ONE_WAY
    level = read(osm(motorway, slip)).level
    assert {(link.lanes, link.lane_width) for link in links_of(level, 1)} == {(3, 3.65)}
    assert codes(level) == []


def test_a_bend_that_is_too_sharp_is_eased(read):
    kink = [(0, 0), (200, 0), (196, 9), (0, 60)], MAIN | {"lanes": 4}
    level = read(osm(kink, more=bounds(300))).level
    assert (codes(level), {link.lanes for link in level.roads.links}) == ([], {2})


def test_a_tangle_that_is_too_much_for_one_junction_loses_its_least_roads(read):
    lines = [[(x, y) for y in (-200, *range(0, 100, 10), 300)] for x in range(0, 100, 10)]
    ways = [(lines[5], MAIN), *((line, STREET) for line in lines[:5] + lines[6:])]
    found = read(osm(*ways, *((np.fliplr(line), STREET) for line in lines)))
    assert set(codes(found.level)) <= {"island"}
    assert len(links_of(found.level, 1)) > 1
    assert told(found, "no room to move")


@given(st.integers(0, 10**6))
@settings(max_examples=12, deadline=None)
def test_any_town_imports_with_no_error_and_no_roads_on_one_another(tmp_path_factory, seed):
    ways, marked = random_town(seed, 3)
    level = loaded(tmp_path_factory.getbasetemp() / "any.osm", osm(*ways, marked=marked)).level
    assert set(codes(level)) <= {"island"}


# With the rest of Trackwright


def test_a_circuit_keeps_its_track_and_gains_the_streets(read):
    text = osm((LAP, {"highway": "raceway"}), ([(-200, 150), (900, 150)], STREET))
    alone, both = read(text, streets="none").level, read(text).level
    assert (both.tracks, both.origin, alone.roads.links) == (alone.tracks, alone.origin, ())
    assert portals(both) == {(-200, 150), (900, 150)}


def test_neither_a_faulty_raceway_nor_faulty_streets_stop_the_other(read):
    town = read(osm((LAP, {"highway": "raceway", "area": "yes"}), (EAST, STREET)))
    assert town.level.roads.links
    assert told(town, "No circuit is read, as it has a raceway only as an area")
    circuit = read(osm((LAP, {"highway": "raceway"}), (EAST[1:3], STREET)))
    assert circuit.level.tracks
    assert told(circuit, "The streets are left out: it has only scraps")


def test_a_scale_that_leaves_no_room_for_cars_is_told_of(read):
    assert not told(read(osm(*CROSSROADS), scale=2), "--scale")
    assert told(read(osm(*CROSSROADS), scale=0.1), "as narrow as 0.3 m")


@pytest.mark.parametrize("inline", [False, True])
def test_overpass_json_reads_as_the_xml_does(read, tmp_path, inline):
    text, elements = osm(*CROSSROADS, marked={(0, 12): LIGHT}), []
    for each in ElementTree.fromstring(text):
        record = {"type": each.tag, **{key: json.loads(x) for key, x in each.attrib.items()}}
        record["tags"] = {tag.get("k"): tag.get("v") for tag in each.iter("tag")}
        if nodes := [int(node.get("ref")) for node in each.iter("nd")]:
            places = [{key: elements[i - 1][key] for key in ("lat", "lon")} for i in nodes]
            record |= {"nodes": nodes} | ({"geometry": places} if inline else {})
        elements.append(record)
    elements = [each for each in elements if each["tags"] or not inline]
    found = loaded(tmp_path / "town.json", {"osm3s": {}, "elements": elements})
    assert found.level == read(text).level


@pytest.mark.parametrize("suffix", [".json", ".tmx"])
def test_a_town_survives_a_round_trip(read, tmp_path, suffix):
    ways = *spanned({"bridge": "yes", "name": "Brücke & <Weg>"}), (EAST, STREET)
    level = read(osm(*ways, marked={(12, 0): LIGHT})).level
    save(level, tmp_path / f"out{suffix}")
    assert load(tmp_path / f"out{suffix}") == level


def test_the_commands_take_a_town(tmp_path, capsys):
    (path := tmp_path / "town.osm").write_text(osm(*CROSSROADS, marked={(0, 0): LIGHT}))
    assert main(["check", str(path)]) == 0
    assert main(["traffic", str(path), "--cars", "4", "--seconds", "20"]) == 0
    assert main(["fix", str(path), "-o", str(tmp_path / "fixed.json")]) == 0
    assert main(["convert", str(path), str(tmp_path / "left.json"), "--drive-on", "left"]) == 0
    assert [load(tmp_path / f"{x}.json").roads.side for x in ("fixed", "left")] == ["right", "left"]
    assert "Traffic keeps right" in capsys.readouterr().err
