"""Blender's own habits never corrupt the roads."""

import random
from dataclasses import replace

import pytest

from support import blender
from support.blender import bpy, ops, parts
from support.towns import TOWNS, grid
from throwaway import installed
from trackwright import Level, compile_roads
from trackwright.precision import stored

CORRUPTION = {"duplicate_id", "dangling_link", "self_link", "duplicate_link", "bad_value"}


def roads():
    return blender.level().roads


def select(*ids):
    blender.select(*ids, kind=parts.ROADS)


def ends(found):
    return {(link.source, link.target) for link in found.links}


def duplicate(offset=(0.0, 0.0, 0.0)):
    bpy.ops.object.duplicate()
    bpy.context.view_layer.update()
    for obj in bpy.context.selected_objects:
        obj.location = [a + b for a, b in zip(obj.location, offset, strict=True)]
    bpy.context.view_layer.update()


@pytest.mark.parametrize("scale", [1.0, 0.01])
@pytest.mark.parametrize("name", TOWNS)
def test_a_town_comes_back_from_a_saved_scene(name, scale, tmp_path):
    bpy.context.scene.unit_settings.scale_length = scale
    town = stored(TOWNS[name]("left"))
    part = blender.add(Level(roads=town))[0]
    part.hide_viewport = True
    blender.save_and_reopen(tmp_path)
    found = roads()
    assert (found.side, set(found.links)) == ("left", set(town.links))
    for a, b in zip(found.waypoints, town.waypoints, strict=True):
        assert a.position == pytest.approx(b.position, abs=1e-4)
        assert replace(a, position=b.position) == b


def test_deleting_a_waypoint_takes_its_roads_and_undo_brings_them_back():
    blender.add(Level(roads=grid(3)))
    select(5)
    bpy.ops.ed.undo_push()
    before = roads()
    bpy.ops.object.delete("EXEC_DEFAULT", True)
    assert ends(roads()) == {each for each in ends(before) if 5 not in each}
    bpy.ops.ed.undo()
    assert roads() == before


def test_copies_keep_the_roads_among_them_and_no_others():
    blender.add(Level(roads=grid(3, control="light", lanes=2)))
    before = roads()
    select(2, 5, 6)
    duplicate()
    assert ends(roads()) - ends(before) == {(10, 11), (11, 12)}
    assert set(before.links) < set(roads().links)
    assert roads().waypoints[9:] == tuple(
        replace(before.waypoints[old - 1], id=new) for old, new in ((2, 10), (5, 11), (6, 12))
    )


@pytest.mark.parametrize(
    "name", ["connect_waypoints", "disconnect_waypoints", "flip_roads", "make_one_way"]
)
def test_an_edit_is_one_undo_step(name):
    blender.add(Level(roads=grid(3)))
    select(1, 2, 5)
    bpy.ops.ed.undo_push()
    before = roads()
    getattr(ops, name)("EXEC_DEFAULT", True)
    after = roads()
    assert after != before
    bpy.ops.ed.undo()
    assert roads() == before
    bpy.ops.ed.redo()
    assert roads() == after


EDITS = (
    "extend_road",
    "insert_waypoint",
    "connect_waypoints",
    "disconnect_waypoints",
    "dissolve_waypoints",
    "flip_roads",
    "make_one_way",
    "road_preset",
    "build_road_mesh",
    "fix_problem",
)


@pytest.mark.parametrize("seed", range(8))
def test_random_work_never_corrupts_the_roads(seed, tmp_path):
    rng, scale = random.Random(seed), (1.0, 0.01)[seed % 2]
    bpy.context.scene.unit_settings.scale_length = scale
    ops.city_grid()
    bpy.ops.ed.undo_push()
    history = [roads()]
    for _ in range(60):
        before = history[-1]
        ids = [each.id for each in before.waypoints]
        chosen = set(rng.sample(ids, min(rng.randint(1, 6), len(ids) - 1)))
        select(*chosen)
        action = rng.choice([*EDITS, *["delete", "duplicate", "undo"] * 2, "reload", "lanes"])
        if action == "undo":
            if len(history) > 1:
                history.pop()
                bpy.ops.ed.undo()
            assert roads() == history[-1]
            continue
        if action == "reload":
            blender.save_and_reopen(tmp_path)
            assert roads() == before
            history.clear()
        elif action == "delete":
            bpy.ops.object.delete()
            assert ends(roads()) == {each for each in ends(before) if not chosen & set(each)}
        elif action == "duplicate":
            duplicate([rng.uniform(-300, 300) / scale for _ in range(2)] + [0.0])
            added = set(roads().links) - set(before.links)
            assert len(added) == sum(chosen >= set(each) for each in ends(before))
            assert roads().waypoints[: len(ids)] == before.waypoints
            assert len(roads().waypoints) == len(ids) + len(chosen)
        elif action == "lanes":
            bpy.context.scene.trackwright_selected_roads.lanes = rng.randint(1, 3)
        else:
            try:
                getattr(ops, action)()
            except RuntimeError as refusal:
                assert "Traceback" not in str(refusal)  # noqa: PT017  It need not refuse.
                assert roads() == before
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
        history.append(roads())
        assert not CORRUPTION & {each.code for each in compile_roads(history[-1]).diagnostics}
        if not history[-1].waypoints:
            break
        ((_, view),) = installed("addon.scene.live").views(bpy.context.scene)
        assert view.data == blender.own(history[-1]), "the overlay shows what an export would hold"
        assert list(installed("addon.viewport.overlay").drawings(bpy.context))
