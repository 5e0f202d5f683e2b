"""Playtest in Blender: running it, keeping its result, and acting on that."""

import json
import struct
import zlib
from dataclasses import asdict, replace

import numpy as np
import pytest

import trackwright
from support import bakes, blender, scene_playtests, things
from support.blender import bpy, installed, ops, parts
from support.scene_playtests import again, outdated, result
from support.state import differences, file_state
from support.tracks import ring, with_branch, with_node
from trackwright import VEHICLES, PlaytestSettings

overlay, shapes = installed("addon.viewport.overlay"), installed("addon.viewport.shapes")
drawn = installed("addon.viewport.playtest_overlay")
freshness, live = installed("addon.playtest.freshness"), installed("addon.scene.live")

RING = ring(8, 15, width=8)
LEVERED = with_branch(ring(12, 40), 2, [(8, 22), (-8, 22)], 6, mode="lever")
SLOT_CARS = replace(ring(10, 1.5, width=0.5), vehicle=VEHICLES["model"], run_off=0.15)
CHANGED = "The track has changed"


def numbers_and_words(value):
    """All the leaves of a dataclass, in order."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [leaf for each in value for leaf in numbers_and_words(each)]
    return [value]


def test_the_button_gives_what_python_does_and_the_file_keeps_it(tmp_path):
    scene_playtests.add(LEVERED, cars=3, races=9)
    bpy.context.scene.trackwright_race.worst = 0.3
    assert ops.playtest(races=2, seed=5) == {"FINISHED"}
    settings = PlaytestSettings(races=2, seed=5, cars=3, laps=1, competence=(0.3, 1.0))
    wanted = trackwright.playtest(blender.level().track(), settings, workers=1)
    blender.save_and_reopen(tmp_path)
    kept = numbers_and_words(asdict(result().playtest))
    assert kept == [
        pytest.approx(x, rel=1e-6) if isinstance(x, float) else x
        for x in numbers_and_words(asdict(wanted))
    ]
    assert outdated() is None, "a script's own arguments outdate nothing"
    bpy.context.scene.trackwright_playtest.races = 2
    assert outdated() is None, "nor does a setting that comes to match them"
    ops.clear_playtest()
    assert (result(), outdated(), ops.clear_playtest.poll()) == (None, None, False)


def test_a_track_with_errors_is_refused_by_name():
    scene_playtests.add(replace(with_node(RING, 3, next=77), name="Harbour"))
    before = file_state()
    with pytest.raises(RuntimeError, match=r"Cannot playtest.*Harbour"):
        ops.playtest()
    assert differences(before, file_state()) == []


@pytest.mark.parametrize(
    ("group", "name", "value"),
    [
        *(("playtest", "races", 4), ("playtest", "seed", 1), ("race", "cars", 3)),
        *(("race", "laps", 2), ("race", "worst", 0.1), ("race", "best", 0.9)),
        ("race", "cars", 10**6),
    ],
)
def test_a_setting_outdates_it_until_it_is_set_back(group, name, value):
    scene_playtests.add(RING)
    again()
    settings = getattr(bpy.context.scene, f"trackwright_{group}")
    former = getattr(settings, name)
    setattr(settings, name, value)
    assert outdated() == "The settings have changed"
    assert ops.watch_moment.poll(), "its races are still those of this track"
    setattr(settings, name, former)
    assert outdated() is None


def test_an_edit_outdates_it_and_what_moves_no_car_does_not():
    part = scene_playtests.add(RING)
    again()
    scene, node = bpy.context.scene, blender.markers()[3]
    part.name, node["note"], scene.trackwright_race.seed, scene.render.fps = "Other", 1, 7, 60
    assert outdated() is None
    for holder, name, value in (
        (node, "location", (1, 14, 0)),  # Its coordinates have the same sum.
        (node, "location", (0, 16, 0)),
        (node.trackwright_node, "width", 9),
    ):
        former = np.copy(getattr(holder, name)).tolist()
        setattr(holder, name, value)
        assert (outdated(), ops.watch_moment.poll()) == (CHANGED, False)
        setattr(holder, name, former)
        assert outdated() is None


def taken():
    return result().playtest.branches[0].taken


def test_a_lever_counts_as_it_stands_at_the_first_frame():
    scene_playtests.add(LEVERED)
    scene, fork = bpy.context.scene, blender.markers()[2]
    again()
    assert taken() == 0
    fork.trackwright_node.branch.open = True
    assert outdated() == "A lever has moved"
    things.key_lever(fork, 1, 5)
    for frame in (1, 30):
        scene.frame_set(frame)
        fork.update_tag()
        assert outdated() is None
    again()
    assert fork.trackwright_node.branch.open
    assert taken() == 0
    ops.watch_moment()
    assert bakes.results()["branches"][0]["taken"] == 0
    scene.frame_start = 10
    assert outdated() == "A lever has moved"
    again()
    assert (taken(), outdated()) == (2, None)


def test_a_driven_lever_does_too():
    scene_playtests.add(LEVERED)
    scene, fork = bpy.context.scene, blender.markers()[2]
    driver = fork.driver_add(things.LEVER).driver
    driver.expression = "frame < 5"
    scene.frame_set(30)
    again()
    assert (taken(), scene.frame_current) == (2, 30)
    for frame in (1, 40, 1):
        scene.frame_set(frame)
        assert outdated() is None
    driver.expression = "frame > 5"
    assert outdated() == "A lever has moved"
    scene.frame_set(40)
    assert outdated() == "A lever has moved"


def _rewritten(packed, change):
    data = json.loads(zlib.decompress(packed))
    change(data["playtest"])
    return zlib.compress(json.dumps(data).encode())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda packed: packed[:-9],
        lambda _: zlib.compress(b"[1]"),
        lambda packed: _rewritten(packed, lambda x: x.pop("stretches")),
        lambda packed: _rewritten(packed, lambda x: x.update(newer=1)),
        lambda packed: _rewritten(packed, lambda x: x.update(road_lap="long")),
        lambda packed: _rewritten(packed, lambda x: x["settings"].update(races=0)),
    ],
)
def test_a_result_that_cannot_be_read_is_outdated(spoil):
    record = scene_playtests.add(RING).trackwright_playtest
    plain = len(list(overlay.drawings(bpy.context)))
    again()
    record.result = spoil(record.result)
    assert outdated() == "The stored result cannot be read"
    assert len(list(overlay.drawings(bpy.context))) == plain
    assert (ops.save_playtest_report.poll(), ops.clear_playtest.poll()) == (False, True)
    again()
    assert outdated() is None


def test_a_copy_has_the_result_until_it_is_edited():
    part = scene_playtests.add(RING)
    again()
    copy = part.copy()
    for obj in list(copy.objects):
        copy.objects.unlink(obj)
        copy.objects.link(obj.copy())
    bpy.context.scene.collection.children.link(copy)
    assert (outdated(copy), bool(result(copy))) == (None, True)
    blender.markers(part=copy)[2].location.x += 1
    assert (outdated(part), outdated(copy)) == (None, CHANGED)


def test_a_linked_track_brings_its_result_and_can_be_tested_but_not_fixed(tmp_path):
    scene_playtests.with_cuts(RING)
    library = str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Circuit"]
    scene = bpy.context.scene
    scene.collection.children.link(wanted.collections[0])
    assert result().playtest.exploit.gain == 5.0
    assert (ops.fix_cut.poll(), ops.clear_playtest.poll()) == (False, False)
    scene.trackwright_race.cars, scene.trackwright_race.laps = 2, 1
    again(races=1, seed=1)
    blender.save_and_reopen(tmp_path)
    assert (result().playtest.settings.seed, outdated()) == (1, None)
    ops.clear_playtest()
    assert result().playtest.settings.seed == 0


def test_no_export_has_the_result(tmp_path):
    scene_playtests.add(RING)

    def exported():
        ops.export_level(filepath=str(tmp_path / "level.json"))
        path = tmp_path / "scene.glb"
        options = {"export_extras": True, "export_hierarchy_full_collections": True}
        bpy.ops.export_scene.gltf(filepath=str(path), **options)
        data = path.read_bytes()
        nodes = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["nodes"]
        extras = {each["name"]: each.get("extras", {}) for each in nodes}
        return (tmp_path / "level.json").read_text(), extras["Circuit"]

    before = exported()
    again()
    assert exported() == before


def done():
    bpy.context.view_layer.update()
    view = live.view_of(bpy.context.scene, parts.active_part(bpy.context, parts.TRACK), parts.TRACK)
    return [freshness.is_mended(view, result(), index) for index in range(3)]


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_fixes_follow_each_other_and_each_is_one_undo_step(scale, tmp_path):
    bpy.context.scene.unit_settings.scale_length = scale
    scene_playtests.with_cuts(RING)
    bpy.ops.ed.undo_push()
    for index in (1, 0):
        ops.fix_cut("EXEC_DEFAULT", True, index=index)
    assert (outdated(), done()) == (CHANGED, [True, True, False])
    bpy.ops.ed.undo()
    assert done() == [False, True, False]
    bpy.ops.ed.undo()
    assert (outdated(), done()) == (None, [False] * 3)
    for index in (2, 1, 0):
        ops.fix_cut(index=index)
        blender.save_and_reopen(tmp_path)
    track = blender.level().track()
    assert (track.nodes[2].checkpoint, track.nodes[4].barrier) == (True, "both")
    assert (track.cut_tolerance, done()) == (pytest.approx(0.7), [True] * 3)


@pytest.mark.parametrize("fixed_first", [False, True])
def test_no_fix_is_applied_after_another_edit(fixed_first):
    scene_playtests.with_cuts(RING)
    if fixed_first:
        ops.fix_cut(index=0)
    blender.markers()[7].trackwright_node.width = 9
    before = blender.level()
    with pytest.raises(RuntimeError, match=f"{CHANGED}; playtest it again"):
        ops.fix_cut(index=1)
    assert (blender.level(), done()) == (before, [fixed_first, False, False])


@pytest.mark.parametrize(("track", "scale"), [(ring(10, 25, width=9), 0.01), (SLOT_CARS, 1.0)])
def test_the_watched_race_has_the_logged_incident_at_that_time_and_place(track, scale):
    scene = bpy.context.scene
    scene.unit_settings.scale_length, scene.frame_start = scale, 20
    scene_playtests.add(track, cars=4, laps=2, races=2)
    scene.trackwright_race.worst = 0.0
    again()
    playtest, logged = result().playtest, installed("core.race.logged")
    moments = [(kind, each, x) for x in playtest.stretches for kind, each in x.moments.items()]
    kind, moment, stretch = max(moments, key=lambda x: (x[0] != "reset", x[1].race, x[1].time))
    run = logged.logged_race(
        logged.Venue(blender.own(blender.level().track())), playtest.race(moment.race)
    )
    log = finished(run)
    key = kind, moment.time, moment.car
    incident = next(x for x in log.incidents if (x.kind, x.time, x.car) == key)

    scene.trackwright_race.cars = 1  # The result's settings count, not the scene's.
    assert ops.watch_moment(**asdict(moment)) == {"FINISHED"}
    assert [x["time"] for x in bakes.results()["cars"]] == [x.time for x in log.results.cars]
    car, frame = bakes.cars()[moment.car], 20 + 24 * moment.time
    assert (list(bpy.context.selected_objects), bakes.outdated()) == ([car], None)
    assert frame - 24 * 2.1 < scene.frame_current < frame
    place, width = bakes.places([car], [frame])[0, 0] * scale, track.nodes[0].width
    assert np.linalg.norm(place - incident.position) < 0.1 * width
    middle = np.mean([*stretch.left, *stretch.right], axis=0)
    assert np.linalg.norm(place - middle) < 2.5 * width


def finished(job):
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value


def test_a_track_that_changes_or_goes_meanwhile():
    part = scene_playtests.add(RING)

    def move(playtest):
        blender.markers()[2].location.x += 1
        return playtest

    def delete(playtest):
        bpy.data.collections.remove(part)
        return playtest

    again(move)
    assert outdated() == CHANGED
    with pytest.raises(RuntimeError, match="Circuit is gone"):
        again(delete)


def test_nothing_is_drawn_for_a_track_whose_nodes_were_all_deleted():
    part = scene_playtests.with_cuts(RING)
    bpy.data.batch_remove(list(part.objects))
    bpy.context.view_layer.update()
    assert drawn.shown_on(bpy.context.scene, part) is None


def test_the_report_has_the_tracks_present_name(tmp_path):
    scene_playtests.with_cuts(RING).name = "Quay & Dock"
    assert ops.save_playtest_report(filepath=str(tmp_path / "report.html")) == {"FINISHED"}
    assert "Quay &amp; Dock" in (tmp_path / "report.html").read_text(encoding="utf-8")
    (tmp_path / "mine.html").write_text("<p>Mine")
    with pytest.raises(RuntimeError, match=r"mine\.html"):
        ops.save_playtest_report(filepath=str(tmp_path / "mine.html"))


def drawing():
    bpy.context.view_layer.update()
    shown = drawn.shown_on(bpy.context.scene, parts.active_part(bpy.context, parts.TRACK))
    return shown and drawn.playtest_drawing(shown)


def shows_speeds():
    """The racing line is the only line that is 3 pixels wide on a plain track."""
    lines = [each for each in overlay.drawings(bpy.context) if getattr(each, "width", 0) == 3.0]
    return any(len(each.points) > 20 for each in lines)


def test_the_road_has_the_legends_colour_for_each_count_and_is_grey_when_outdated():
    scene_playtests.add(RING)

    def count(playtest):
        counts = ({"pass": i, "contact": 0, "off": 0, "reset": 0} for i in range(99))
        return replace(
            playtest, stretches=tuple(replace(x, counts=next(counts)) for x in playtest.stretches)
        )

    again(count)
    stretches, heat = result().playtest.stretches, drawing()[0]
    scale = installed("core.playtesting.heat").heat_scale(range(len(stretches)))
    quads = heat.points.reshape(-1, 6, 3)
    for i, each in enumerate(stretches):
        row = np.linalg.norm(quads[:, 0] - each.left[0], axis=1).argmin()
        assert heat.colours[6 * row, :3] == pytest.approx(scale.step(i).rgb)
    assert any(each is heat for each in overlay.drawings(bpy.context))
    assert not shows_speeds()
    node = blender.markers()[2]
    node.location.x += 1
    stale = drawing()
    assert shows_speeds()
    assert np.ptp(stale[0].colours[:, :3], axis=1).max() == 0.0
    node.location.x += 1
    assert drawing() is stale, "an edit works none of it out again"
    bpy.context.scene.trackwright_playtest.measure = "reset"
    assert drawing()[0].colours[:, 3].max() < 0.2
    bpy.context.scene.trackwright_playtest.show = False
    assert not drawing()


def test_cuts_and_pins_are_labelled_and_sized_by_the_road():
    scene_playtests.with_cuts(SLOT_CARS)
    labels = {each.text(0): each.points[0] for each in drawing() if isinstance(each, shapes.Labels)}
    assert list(labels) == [
        *("1. Cheat", "2. Cheat", "3. Tempting Cut"),
        *("Gains 3.0 s", "Gains 2.0 s", "Gains 0.25 s", "Would gain 1.0 s"),
    ]
    assert labels["1. Cheat"] - SLOT_CARS.nodes[1].position == pytest.approx((0, 0, 1), abs=1e-6)
    assert max(each.lift for each in drawing() if isinstance(each, shapes.Shape)) < 0.01


def test_the_colour_lies_above_the_mesh_where_the_bank_changes():
    track = ring(8, 40, width=12)
    scene_playtests.add(
        replace(track, nodes=tuple(replace(x, bank=x.id % 2 * 25.0) for x in track.nodes))
    )
    again()
    ops.build_track_mesh()
    heat, road = drawing()[0], bpy.data.objects["Circuit Surface"]
    corners = heat.points.reshape(-1, 3, 3)
    gaps = []
    for x, y, z in np.vstack([corners.mean(axis=1), (corners[:, 0] + corners[:, 2]) / 2.0]):
        hit, at, *_ = road.ray_cast((x, y, 50), (0, 0, -1))
        gaps += [z + heat.lift - at.z] * hit
    assert len(gaps) > 100
    assert 0.0 < min(gaps) < max(gaps) < 3.0 * heat.lift
