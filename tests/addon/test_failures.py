"""An operator that fails midway, for any reason, leaves the file as it was."""

from dataclasses import replace
from unittest import mock

import pytest

from support import bakes, blender, scene_playtests, terrains, things, towns
from support.blender import bpy, installed, ops, parts, select
from support.failing import failing
from support.state import differences, file_state
from support.tracks import ring, with_branch, with_node
from trackwright import Level, save
from trackwright.level import Origin

journal = installed("addon.scene.journal")


def lived_in_track(_folder):
    blender.add(Level((with_branch(ring(12, 40), 2, [(8, 22), (-8, 22)], 6, mode="lever"),)))
    nodes = blender.markers()
    things.terrain(-5)
    things.key_lever(nodes[2], 1, 30)
    things.hang(nodes[9], nodes[8])
    things.thing("Post", parent=nodes[8], location=(0, 0, 2))
    things.bob(things.thing("Flag", parent=nodes[7]))
    things.thing("Gantry", parent=nodes[1], location=(0, 3, 0))
    nodes[4]["note"], nodes[4].trackwright_node.racing_line = {"a": [1, 2]}, 0.4
    select(1)
    bpy.context.scene.trackwright_selected_nodes.manual_heading = True
    select(7, 8)


def marked_track(folder):
    lived_in_track(folder)
    ops.add_markers(count=3, location=(-38, -10, 0))
    ops.add_markers(kind="boost", location=(-10, -38, 0))
    things.thing("Box", parent=blender.game_markers()[1])
    things.hang(blender.game_markers()[2], blender.markers()[7])
    select(7, 8)


def own_empties(folder):
    marked_track(folder)
    parts.select(bpy.context, [bpy.data.objects["Gantry"], blender.game_markers()[4]])


def edited_markers(folder):
    marked_track(folder)
    track = blender.level().track()
    kept = replace(track.markers[1], kind="coin", size=1.0, properties={"worth": 2})
    markers = (kept, replace(kept, id=9, heading=20.0))
    save(Level((replace(track, markers=markers),)), folder / "level.json")


def lived_in_town(_folder):
    blender.add(Level(roads=towns.star(control="light")))
    things.terrain(-5)
    things.bob(things.thing("Flag", parent=blender.markers(parts.ROADS)[2]))
    select(1, 2, kind=parts.ROADS)


def painted_track(folder):
    lived_in_track(folder)
    ops.build_track_mesh()
    things.paint(bpy.data.objects["Circuit Surface"], [2, 3])
    ops.insert_node()


def filmed_race(folder):
    blender.add(Level((ring(10, 15, width=8),)))
    ops.bake_race(cars=3, laps=1)
    ops.chase_camera(car=1)
    things.camera(parent=bakes.cars()[0])
    things.constrain(things.camera("Tripod"), "TRACK_TO", bakes.cars()[2])
    bakes.cars()[0].keyframe_insert("hide_render", frame=3)


def baked_town(folder):
    lived_in_town(folder)
    ops.bake_traffic(cars=2, seconds=1)


def edited_export(folder):
    lived_in_track(folder)
    track = blender.level().track()
    nodes = [replace(node, width=7.0, properties={"grip": 0.5}) for node in track.nodes]
    save(Level((replace(track, nodes=tuple(nodes)),), towns.star()), folder / "level.json")


def stray_nodes(folder):
    lived_in_track(folder)
    for obj in [blender.markers()[each] for each in (10, 11)]:
        bpy.context.scene.collection.objects.link(obj.copy())


def faulty_level(folder):
    stray_nodes(folder)
    blender.add(Level(roads=towns.star()))
    nodes = blender.markers(part=bpy.data.collections["Circuit"])
    nodes[11].location = nodes[10].location
    blender.markers(parts.ROADS)[2].trackwright_waypoint.links.add().target = 2


def far_level():
    return Level((with_node(ring(8), 3, width=1.0),), origin=Origin((5e5, 4e6, 0.0)))


def far_file(folder):
    blender.add(far_level())
    save(far_level(), folder / "level.json")


def small_track(_folder):
    blender.add(Level((with_node(ring(6, 15, width=8), 2, span="tunnel"),)))
    terrains.grid(terrains.hills(1, 0.2), 80, 8)


def fitted_track(folder):
    small_track(folder)
    ops.fit_terrain()


def forked_track(_folder):
    blender.add(Level((with_branch(ring(6, 90), 1, [(40, 30)], 3),)))
    blender.select(7)


def playtested_track(_folder):
    scene_playtests.with_cuts(ring(8, 15, width=8))


def stale_game(_folder):
    blender.add(Level((ring(6, 15, width=8),)))
    ops.build_track_mesh()
    things.thing("Shed", bpy.data.objects["Circuit Surface"].data, location=(0, 0, -1))
    blender.markers()[5].location.x -= 2


def edited_mesh(_folder):
    bpy.ops.mesh.primitive_circle_add(vertices=8, radius=60)
    bpy.ops.object.mode_set(mode="EDIT")


_SIMPLIFIED = {}


def simplify(_folder):
    """The core takes most of a second, so it is asked each question only once."""
    module = installed("addon.operators.track_shape")

    def remembered(*arguments, real=module.simplify, **options):
        question = repr((arguments, options))
        if question not in _SIMPLIFIED:
            _SIMPLIFIED[question] = real(*arguments, **options)
        return _SIMPLIFIED[question]

    with mock.patch.object(module, "simplify", remembered):
        return ops.simplify_track(whole=True, tolerance=2)


CASES = {
    "resample": (lived_in_track, lambda _: ops.resample_track(whole=True, spacing=30)),
    "reverse": (lived_in_track, lambda _: ops.reverse_track()),
    "dissolve": (lived_in_track, lambda _: ops.dissolve_nodes()),
    "drop": (lived_in_track, lambda _: ops.drop_track(whole=True)),
    "follow hills": (lived_in_track, lambda _: ops.drop_track(whole=True, follow_hills=True)),
    "simplify": (lived_in_track, simplify),
    "move": (lived_in_track, lambda _: ops.move_nodes(offset=(3, 0, 1))),
    "new track": (lived_in_track, lambda _: ops.new_track(nodes=8)),
    "jump": (forked_track, lambda _: ops.add_jump()),
    "pit lane": (forked_track, lambda _: ops.make_pit_lane()),
    "sculpt": (forked_track, lambda _: ops.sculpt_hills()),
    "rebuild": (painted_track, lambda _: ops.build_track_mesh()),
    "gather": (stray_nodes, lambda _: ops.fix_problem()),
    "fix all": (faulty_level, lambda _: ops.fix_all()),
    "import and fix": (
        far_file,
        lambda folder: ops.import_level(filepath=str(folder / "level.json"), fix=True, mesh=True),
    ),
    "forget origin": (far_file, lambda _: ops.forget_origin()),
    "from mesh": (edited_mesh, lambda _: ops.track_from_mesh()),
    "import": (
        edited_export,
        lambda folder: ops.import_level(filepath=str(folder / "level.json"), mode="UPDATE"),
    ),
    "add markers": (marked_track, lambda _: ops.add_markers(count=2)),
    "make marker": (own_empties, lambda _: ops.make_marker()),
    "unmake marker": (own_empties, lambda _: ops.unmake_marker()),
    "move markers": (marked_track, lambda _: ops.move_nodes(offset=(3, 0, 1))),
    "carry markers": (marked_track, lambda _: ops.dissolve_nodes()),
    "import markers": (
        edited_markers,
        lambda folder: ops.import_level(filepath=str(folder / "level.json"), mode="UPDATE"),
    ),
    "trackside": (filmed_race, lambda _: ops.trackside_cameras()),
    "fit terrain": (small_track, lambda _: ops.fit_terrain(slope=0.5)),
    "fit again": (fitted_track, lambda _: ops.fit_terrain(slope=0.5)),
    "remove fit": (fitted_track, lambda _: ops.unfit_terrain(terrain="Terrain")),
    "insert waypoint": (lived_in_town, lambda _: ops.insert_waypoint()),
    "dissolve waypoints": (lived_in_town, lambda _: ops.dissolve_waypoints()),
    "roundabout": (lived_in_town, lambda _: ops.roundabout()),
    "track from roads": (
        lived_in_town,
        lambda _: ops.track_from_roads(waypoints="2 4", closed=False),
    ),
    "road mesh": (lived_in_town, lambda _: ops.build_road_mesh()),
    "bridge flyovers": (
        lambda *_: blender.add(Level(roads=towns.flyover("ground"))),
        lambda _: ops.build_road_mesh(bridge_flyovers=True),
    ),
    "first bake": (lived_in_town, lambda _: ops.bake_traffic(cars=1, seconds=1)),
    "traffic again": (baked_town, lambda _: ops.bake_traffic(cars=1, seconds=2)),
    "race again": (filmed_race, lambda _: ops.bake_race(cars=2, laps=1, seed=1)),
    "chase": (filmed_race, lambda _: ops.chase_camera(car=0)),
    "playtest": (playtested_track, lambda _: scene_playtests.again(seed=1)),
    "fix cut": (playtested_track, lambda _: ops.fix_cut(index=1)),
    "watch": (playtested_track, lambda _: ops.watch_moment(time=4.0, car=1)),
    "clear playtest": (playtested_track, lambda _: ops.clear_playtest()),
    "export game": (
        stale_game,
        lambda folder: ops.export_game(directory=str(folder / "game"), target="GODOT"),
    ),
    "clear": (filmed_race, lambda _: ops.clear_bake()),
}


def break_everywhere(name, folder, every):
    """Fail at the last call of every so-many of the functions that the operator calls."""
    prepare, act = CASES[name]
    prepare(folder)
    path = blender.save_and_reopen(folder)
    before = file_state()
    for _ in range(2):  # The first run fills caches.
        with failing() as calls:
            assert act(folder) == {"FINISHED"}
        assert differences(before, file_state()), "the operator has work to do"
        bpy.ops.wm.open_mainfile(filepath=path)
    before = file_state()
    for at in sorted({code: i for i, code in enumerate(calls)}.values(), reverse=True)[::every]:
        with failing(at) as made, pytest.raises(RuntimeError, match="on purpose"):
            act(folder)
        assert differences(before, file_state()) == [], made[at]
    assert act(folder) == {"FINISHED"}


LONG = {"export game"}
"""These call hundreds of functions, so they are broken in a tenth of them, and only in a sweep."""


@pytest.mark.parametrize("name", [each for each in CASES if each not in LONG])
def test_a_failure_leaves_the_file_as_it_was(name, tmp_path):
    break_everywhere(name, tmp_path, every=15)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", CASES)
def test_a_failure_in_any_function_leaves_the_file_as_it_was(name, tmp_path):
    break_everywhere(name, tmp_path, every=10 if name in LONG else 1)


@pytest.mark.parametrize("group", ["vehicle", "look"])
def test_no_failure_is_planted_where_blender_would_swallow_it(group):
    (part,) = blender.add(Level((ring(6),)))
    settings = getattr(parts.TRACK.settings(part), group)
    other = settings.bl_rna.properties["preset"].enum_items[1].identifier
    with journal.transaction(), failing() as calls:
        settings.preset = other
    assert (settings.preset, calls) == (other, [])


def test_a_write_that_cannot_be_taken_back_does_not_stop_the_others():
    obj = things.thing()

    def fail():
        with journal.transaction():
            journal.put(obj, location=(1, 2, 3))
            journal.on_failure(int, "no number")
            things.thing("New")
            raise KeyError

    with pytest.raises(ValueError, match="no number"):
        fail()
    assert (obj.location[:], bpy.data.objects.keys()) == ((0, 0, 0), ["Mine"])
