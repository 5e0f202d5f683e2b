"""Fix All, as a button and in an import."""

from dataclasses import replace
from unittest.mock import Mock

import pytest

from support import blender, things, towns
from support.blender import bpy, installed, ops, parts
from support.rough_tracks import hairpins
from support.state import differences, file_state
from support.tracks import ring, with_node
from trackwright import check, fix_all, save
from trackwright.level import LOOKS, VEHICLES, Level, Link, Look, Node, Waypoint
from trackwright.precision import stored


def codes():
    found = installed("addon.scene.problems").problems(bpy.context.scene)
    return [each.diagnostic.code for each in found]


def with_twins(name="Circuit"):
    track = replace(ring(12), name=name)
    return with_node(track, 5, position=track.nodes[3].position)


def with_loose_node(track):
    return replace(track, nodes=(*track.nodes, Node(40, (400.0, 0.0, 0.0))))


def faulty():
    town = towns.star()
    town = replace(town, links=(*town.links, Link(2, 2)))
    return stored(Level((with_twins("A"), with_loose_node(replace(ring(8), name="B"))), town))


def table(path, count=40, radius=80.0):
    rows = [f"{x.position[0]},{x.position[1]}\n" for x in ring(count, radius).nodes]
    path.write_text("x,y\n" + "".join(rows))
    return str(path)


def test_it_mends_every_part_as_the_core_does_in_one_undo_step_and_says_so(capfd):
    blender.add(faulty())
    before, expected = blender.level(), fix_all(blender.level())
    assert len(expected.fixed) >= 3
    bpy.ops.ed.undo_push()
    assert ops.fix_all("EXEC_DEFAULT", True) == {"FINISHED"}
    assert (blender.level(), codes()) == (stored(expected.level), [])
    *changes, summary = capfd.readouterr().out.strip().splitlines()
    assert changes == [f"Info: {each}" for each in expected.fixed]
    assert summary == f"Info: Made {len(changes)} fixes; no problems left"
    bpy.ops.ed.undo()
    assert blender.level() == before


def test_it_leaves_a_sound_scene_as_it_is(capfd):
    blender.add(Level((ring(8),), towns.star()))
    before = file_state()
    ops.fix_all()
    assert differences(before, file_state()) == []
    assert "Fixed nothing" in capfd.readouterr().out


def test_what_the_artist_worked_on_stays():
    blender.add(Level((with_loose_node(with_twins()),)))
    nodes = blender.markers()
    nodes[4].name, nodes[5].name, nodes[40]["note"] = "Hairpin", "Exit", "to do"
    post = things.thing("Post", parent=nodes[5], location=(0, 0, 2))
    ops.fix_all()
    assert codes() == ["unreachable_nodes"]
    assert blender.markers() == nodes
    assert (post.parent, post.location[:]) == (nodes[5], (0, 0, 2))


def test_copies_that_were_saved_with_one_id_are_renumbered(tmp_path):
    blender.add(Level((with_loose_node(ring(8)),)))
    blender.markers()[40].trackwright_node.id = 3
    blender.save_and_reopen(tmp_path)
    assert "duplicate_id" in codes()
    ops.fix_all()
    assert (codes(), len(blender.level().track().nodes)) == ([], 8)


@pytest.mark.parametrize(("ids", "tracks", "left"), [((2, 3), 2, []), ((2,), 1, ["stray_markers"])])
def test_strays_are_gathered_unless_that_would_make_an_error(ids, tracks, left):
    blender.add(Level((ring(8),)))
    for obj in [blender.markers()[each] for each in ids]:
        bpy.context.scene.collection.objects.link(obj.copy())
    ops.fix_all()
    assert (len(blender.level().tracks), codes()) == (tracks, left)
    assert len(bpy.data.objects) == 8 + len(ids)


def test_a_linked_part_is_skipped_by_name_and_the_rest_is_mended(tmp_path, capfd):
    blender.add(Level((with_twins("Theirs"),)))
    library = blender.save_and_reopen(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(
        directory=f"{library}/Collection", filename="Theirs", instance_collections=False
    )
    blender.add(Level((with_twins("Mine"),)))
    ops.fix_all()
    assert {each.track for each in check(blender.level())} == {"Theirs"}
    assert "Skipped Theirs: Theirs is linked from another file" in capfd.readouterr().out


def test_a_scripts_import_fixes_and_builds_only_what_it_asks_for(tmp_path):
    save(faulty(), tmp_path / "level.json", allow_errors=True)
    ops.import_level(filepath=str(tmp_path / "level.json"))
    assert blender.level() == faulty()
    assert {obj.type for obj in bpy.data.objects} == {"EMPTY"}


def test_an_import_mends_errors_and_keeps_what_is_unfinished(tmp_path, capfd):
    level = faulty()
    waypoints = (*level.roads.waypoints, Waypoint(70, (900.0, 0.0, 0.0)))
    level = replace(level, roads=replace(level.roads, waypoints=waypoints))
    save(level, tmp_path / "level.json", allow_errors=True)
    ops.import_level(filepath=str(tmp_path / "level.json"), fix=True, mesh=True)
    assert codes() == ["unreachable_nodes", "lone_waypoint"]
    assert "Imported A, B, Roads and made 2 fixes, with 2 problems" in capfd.readouterr().out
    assert blender.level().tracks[1] == level.tracks[1], "a level of ours keeps its look"


def test_an_import_takes_a_width_a_car_and_a_scale_and_simplifies(tmp_path):
    options = {"width": 1.25, "vehicle": "model", "scale": 0.1, "simplify": True, "mesh": True}
    ops.import_level(filepath=table(tmp_path / "ring.csv"), **options)
    track = blender.level().track()
    assert (track.shape, track.vehicle, track.look) == (
        "smooth",
        VEHICLES["model"],
        LOOKS["circuit"],
    )
    assert len(track.nodes) < 20
    assert [node.next for node in track.nodes] == [*range(2, len(track.nodes) + 1), 1]
    assert {node.width for node in track.nodes} == {1.25}
    assert bpy.data.objects["ring Surface"].dimensions.x == pytest.approx(18, abs=0.3)


def test_a_readers_notes_name_the_dialogs_options(tmp_path, capfd):
    (tmp_path / "small.csv").write_text("x,y,width\n0,0,1\n9,0,1\n18,1,1\n")
    ops.import_level(filepath=str(tmp_path / "small.csv"))
    said = capfd.readouterr().out
    assert 'Vehicle "Model"' in said
    assert "--" not in said
    assert blender.level().track().look == Look()


def test_a_model_comes_in_simplified_with_its_car_and_no_pinch(tmp_path, capfd):
    nodes = hairpins(2, radius=1.1, step=2.0).nodes[:38]
    rows = "".join(f"{x.position[0]},{x.position[1]},2.2\n" for x in nodes)
    (tmp_path / "small.csv").write_text(f"x,y,width\n{rows}")
    ops.import_level(filepath=str(tmp_path / "small.csv"), fix=True, simplify=True)
    said, track = capfd.readouterr().out, blender.level().track()
    assert (codes(), track.shape, track.vehicle) == ([], "smooth", VEHICLES["model"])
    assert "Chose the model vehicle" in said
    assert "Eased the bend" in said
    assert 'Vehicle "Model"' not in said
    assert min(x.width for x in track.nodes) > 2.0


def test_a_track_that_cannot_be_simplified_comes_in_as_it_is(tmp_path, capfd):
    save(Level((with_twins(),)), tmp_path / "level.json", allow_errors=True)
    ops.import_level(filepath=str(tmp_path / "level.json"), simplify=True)
    assert len(blender.markers(parts.TRACK)) == 12
    assert "Cannot simplify" in capfd.readouterr().out


def test_the_dialog_offers_only_what_may_suit_the_file(tmp_path):
    offered = installed("addon.operators.importing").options_for
    save(Level((ring(8),)), tmp_path / "level.json")
    save(Level((ring(8),)), tmp_path / "map.tmj")
    (tmp_path / "map.tmj").rename(tmp_path / "map.json")
    assert offered(str(tmp_path / "level.json")) == ["vehicle", "scale"]
    assert offered(table(tmp_path / "a.csv")) == offered("") == ["width", "vehicle", "scale"]
    assert "pixels_per_metre" in offered(str(tmp_path / "map.json"))


def test_every_format_is_in_the_menu_and_the_filter_and_has_a_handler_for_drops():
    menu = Mock()
    installed("addon.ui.menus")._import_menu(menu, bpy.context)
    assert "/.geojson/.gpx/.osm/.xml" in menu.layout.operator.call_args.kwargs["text"]
    described = ops.import_level.get_rna_type()
    patterns = described.properties["filter_glob"].default.split(";")
    assert {"*.geojson", "*.gpx", "*.osm", "*.xml"} <= set(patterns)
    handlers = installed("addon.operators.file_handlers")._HANDLERS
    dropped = ";".join(each.bl_file_extensions for each in handlers if each.is_registered)
    assert {".geojson", ".gpx", ".osm", ".xml"} <= set(dropped.split(";"))
