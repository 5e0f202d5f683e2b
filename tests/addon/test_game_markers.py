"""Items, boosts and the game's own markers: making, copying, removing, importing and exporting."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from support import blender, things
from support.blender import bpy, game_markers, installed, ops, parts, select
from support.state import differences, file_state
from support.tracks import ring, sprint, with_node
from trackwright import Level, Marker, save

STRAIGHT = sprint([(0, 0), (100, 0), (200, 0)])


def markers():
    bpy.context.view_layer.update()
    found = blender.level().track().markers
    _, view = installed("addon.scene.live").views(bpy.context.scene)[0]
    assert view.data.markers == blender.own(found), "the overlay shows what an export would hold"
    return found


def choose(*objects):
    parts.select(bpy.context, objects)


def own_empty(part, name="Mine", location=(50, 2, 1)):
    obj = bpy.data.objects.new(name, None)
    obj.location = location
    part.objects.link(obj)
    bpy.context.view_layer.update()
    return obj


def warnings_of(folder):
    options = installed("addon.export.settings")
    settings = options.read_options(bpy.context.scene.trackwright_export, options.REMEMBERED)
    return installed("addon.export.job").export(bpy.context.scene, folder / "level.json", settings)


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_a_row_lies_across_the_road_and_one_lands_where_it_is_put(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level((with_node(with_node(STRAIGHT, 1, bank=45.0), 2, bank=45.0),)))
    ops.add_markers(kind="item", count=4, location=(30 / scale, 1 / scale, 0))
    assert sorted(bpy.context.view_layer.objects.selected.keys()) == [
        f"Item {i:03}" for i in (1, 2, 3, 4)
    ]
    ops.add_markers(kind=" boost ", location=(60 / scale, -2 / scale, 9 / scale), size=2 / scale)
    *row, boost = markers()
    wanted = [(30, y, -y) for y in (3.75, 1.25, -1.25, -3.75)]
    assert [each.position for each in row] == [pytest.approx(x, abs=1e-3) for x in wanted]
    assert {(each.kind, each.heading, each.size) for each in row} == {("item", 0.0, 1.5)}
    assert (boost.id, boost.kind, boost.size) == (5, "boost", 2.0)
    assert boost.position == pytest.approx((60, -2, 2), abs=1e-3)


def test_without_a_location_they_go_at_the_selected_node_or_by_the_cursor():
    blender.add(Level((STRAIGHT,)))
    select(2)
    ops.add_markers()
    bpy.context.scene.cursor.location = (150, 40, 7)
    ops.add_markers()
    assert [each.position for each in markers()] == [(100, 0, 0), (150, 5, 0)]


def test_a_marker_needs_a_kind_and_a_road():
    blender.add(Level((sprint([(0, 0)]),)))
    with pytest.raises(RuntimeError, match="has no road"):
        ops.add_markers()
    with pytest.raises(RuntimeError, match="needs a kind"):
        ops.add_markers(kind=" ")


def test_a_copy_gets_an_id_and_no_id_is_used_twice():
    blender.add(Level((STRAIGHT,)))
    ops.add_markers(count=2, location=(30, 0, 0))
    game_markers()[2]["gift"] = "shell"
    bpy.ops.object.duplicate()
    bpy.ops.transform.translate(value=(20, 0, 0))
    found = [(x.id, x.position[0], x.properties) for x in markers()]
    assert found == [
        (1, 30, {}),
        (2, 30, {"gift": "shell"}),
        (3, 50, {}),
        (4, 50, {"gift": "shell"}),
    ]
    assert game_markers()[4].name == "Item 004"
    bpy.ops.object.delete()
    ops.add_markers(location=(70, 0, 0))
    assert [each.id for each in markers()] == [1, 2, 5]


def test_a_copy_that_no_handler_has_seen_is_exported_with_an_id_of_its_own():
    (part,) = blender.add(Level((STRAIGHT,)))
    ops.add_markers(location=(30, 0, 0))
    part.objects.link(game_markers()[1].copy())
    early = blender.level().track().markers
    assert ([each.id for each in early], early) == ([1, 2], markers())


def test_a_duplicated_track_has_markers_of_its_own():
    blender.add(Level((STRAIGHT,)))
    ops.add_markers(count=2, location=(100, 0, 0))
    first, before = bpy.context.scene, markers()
    bpy.ops.scene.new(type="FULL_COPY")
    assert markers() == before
    blender.markers()[2].location.z = 4
    assert [(each.id, each.position[2]) for each in markers()] == [(1, 4), (2, 4)]
    assert installed("addon.scene.reader").read_level(first).track().markers == blender.own(before)


def test_one_that_is_moved_into_another_track_takes_no_id_and_follows_that_road():
    other = replace(sprint([(0, 0, 20), (100, 0, 20)]), name="Upper")
    tracks = (
        replace(x, markers=(Marker(1, x.name, (50.0, 0.0, 20.0)),)) for x in (STRAIGHT, other)
    )
    lower, upper = blender.add(Level(tuple(tracks)))
    obj = game_markers(lower)[1]
    lower.objects.unlink(obj)
    upper.objects.link(obj)
    bpy.context.view_layer.update()
    for node in blender.markers(part=upper).values():
        node.location.y = 7
    bpy.context.view_layer.update()
    found = [
        [(x.id, x.kind, x.position[1]) for x in each.markers] for each in blender.level().tracks
    ]
    assert found == [[], [(1, "Upper", 7), (2, "Sprint", 7)]]


def test_the_artists_empty_becomes_a_marker_and_keeps_its_looks():
    (part,) = blender.add(Level((STRAIGHT,)))
    inside, outside = own_empty(part), things.thing("Coin", location=(20, 0, 0))
    inside.rotation_euler.z, inside["worth"] = math.radians(30), 5
    choose(inside, outside)
    ops.make_marker(kind="coin")
    assert markers() == (
        Marker(1, "coin", (50, 2, 1), 30, 3, {"worth": 5}),
        Marker(2, "coin", (20, 0, 0)),
    )
    bpy.context.scene.trackwright_selected_markers.size = 8
    assert [each.size for each in markers()] == [8, 8]
    looks = inside.name, inside.empty_display_type, inside.empty_display_size
    assert looks == ("Mine", "PLAIN_AXES", 1)
    ops.unmake_marker()
    assert (markers(), inside["worth"]) == ((), 5)


def test_giving_an_empty_a_kind_is_enough():
    (part,) = blender.add(Level((STRAIGHT,)))
    obj = own_empty(part)
    obj.trackwright_marker.kind = "boost"
    assert markers() == (Marker(1, "boost", (50, 2, 1)),)
    for node in blender.markers().values():
        node.location.z = 3
    assert markers() == (Marker(1, "boost", (50, 2, 4)),)


def test_a_known_kind_is_understood_however_it_is_typed():
    blender.add(Level((STRAIGHT,)))
    for x, kind in enumerate(("Boost ", "Coin", "item")):
        ops.add_markers(kind=kind, location=(30 + 10 * x, 0, 0))
    bpy.context.scene.trackwright_selected_markers.kind = " BOOST"
    assert [each.kind for each in markers()] == ["boost", "Coin", "boost"]


def test_its_name_and_its_empty_go_with_its_kind_and_size():
    blender.add(Level((STRAIGHT,)))
    ops.add_markers(count=2, location=(30, 0, 0))
    one, two = game_markers().values()
    two.name, two.empty_display_size, size = "Lucky", 9, one.empty_display_size
    shared = bpy.context.scene.trackwright_selected_markers
    shared.kind, shared.size = "boost", 2 * shared.size
    assert (one.name, one.empty_display_size) == ("Boost 001", 2 * size)
    assert (two.name, two.empty_display_size) == ("Lucky", 9)


@pytest.mark.parametrize("suffix", [".json", ".tmx"])
def test_markers_come_through_an_import_a_reload_and_an_export(tmp_path, suffix):
    given = (
        Marker(0, "boost", (20.0, 1.0, 0.0), -135.0, 4.0),
        Marker(7, "camera", (90.0, 12.0, 3.0), 90.0, 1.0, {"lens": 35, "tags": ["a", 1]}),
    )
    save(Level((replace(STRAIGHT, markers=given),)), tmp_path / f"in{suffix}")
    ops.import_level(filepath=str(tmp_path / f"in{suffix}"))
    blender.save_and_reopen(tmp_path)
    assert markers() == given
    ops.export_level(filepath=str(tmp_path / "out.json"))
    written = json.loads((tmp_path / "out.json").read_text())["tracks"][0]["markers"]
    assert [(each["id"], each["kind"]) for each in written] == [(0, "boost"), (7, "camera")]


def test_an_update_puts_them_where_the_file_has_them_and_spares_the_artists(tmp_path):
    blender.add(Level((STRAIGHT,)))
    ops.add_markers(count=4, location=(100, 0, 0))
    first, second, *_ = markers()
    kept, game_markers()[3].name = game_markers()[1], "Lucky"
    new = (first, replace(second, kind="boost"), Marker(9, "item", (10.0, 0.0, 0.0)))
    save(Level((replace(with_node(STRAIGHT, 2, width=16.0), markers=new),)), tmp_path / "a.json")
    ops.import_level(filepath=str(tmp_path / "a.json"), mode="UPDATE")
    assert (markers(), game_markers()[1]) == (new, kept)
    assert ("Lucky" in bpy.data.objects, "Item 004" in bpy.data.objects) == (True, False)


def test_an_export_names_the_empties_that_it_leaves_out_and_changes_nothing(tmp_path):
    (part,) = blender.add(Level((STRAIGHT,)))
    ops.add_markers(count=2, location=(30, 0, 0))
    rig, model = own_empty(part, "Rig", (0, 0, 0)), own_empty(part, "Model")
    things.hang(blender.markers()[1], rig)
    things.hang(model, game_markers()[1])
    things.thing("Elsewhere")
    assert warnings_of(tmp_path) == []
    own_empty(part, "Item Box"), own_empty(part, "Spawn")
    bpy.context.scene.collection.objects.link(lost := game_markers()[2])
    part.objects.unlink(lost)
    before = file_state()
    plain, stray = warnings_of(tmp_path)
    assert 'Sprint: The export leaves out the empties "Item Box" and "Spawn"' in plain
    assert 'the empty "Item 002"' in stray
    assert differences(before, file_state()) == []


def test_a_markers_problem_selects_it():
    blender.add(Level((STRAIGHT,)))
    ops.add_markers(count=3, location=(30, 0, 0))
    game_markers()[2].location.y = 300
    select(1)
    (problem,) = installed("addon.scene.problems").problems(bpy.context.scene)
    assert problem.diagnostic.code == "marker_far_from_road"
    ops.show_problem()
    assert bpy.context.view_layer.objects.selected.keys() == ["Item 002"]


def test_a_boost_outdates_a_bake_and_an_item_does_not():
    blender.add(Level((ring(10, 20),)))
    ops.add_markers(kind="boost", location=(20, 0, 0))
    ops.bake_race(cars=1, laps=1)

    def outdated():
        bpy.context.view_layer.update()
        bake = installed("addon.bake.stored").last_bake(bpy.context.scene, "race")
        return installed("addon.bake.freshness").why_outdated(bpy.context.scene, "race", bake)

    ops.add_markers(kind="item", location=(-20, 0, 0))
    assert outdated() is None
    game_markers()[1].location.y += 1
    assert outdated() == "The track has changed"


@pytest.mark.parametrize(("system", "unit"), [("METRIC", 1 / 3.6), ("IMPERIAL", 0.44704)])
def test_a_limit_and_a_checkpoint_are_set_on_all_the_selected_nodes(system, unit):
    units = bpy.context.scene.unit_settings
    units.system, units.scale_length = system, 0.1
    blender.add(Level((STRAIGHT,)))
    select(1, 2)
    shared = bpy.context.scene.trackwright_selected_nodes
    shared.use_speed_limit = shared.checkpoint = True
    assert shared.speed_limit == pytest.approx({"METRIC": 80, "IMPERIAL": 50}[system])
    shared.speed_limit = 60
    nodes = blender.level().track().nodes
    limit = pytest.approx(60 * unit, abs=1e-3)
    assert [(x.speed_limit, x.checkpoint) for x in nodes] == [(limit, True)] * 2 + [(None, False)]
    assert np.isclose(shared.speed_limit, 60)
