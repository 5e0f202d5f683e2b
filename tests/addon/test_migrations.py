"""Version 1 scenes under a trial version 2, whose widths are twice what version 1 stored."""

import contextlib
from dataclasses import replace

import pytest

from support import blender
from support.blender import bpy, installed, ops, parts
from support.shared import ROOT
from trackwright import Level

FIXTURE = str(ROOT / "tests" / "fixtures" / "version1" / "level.blend")

journal, migrations = installed("addon.scene.journal"), installed("addon.scene.migrations")
CURRENT, REAL_STEPS = migrations.DATA_VERSION, migrations.STEPS


def double_widths(kind, _part, objects):
    for marker in map(kind.marker, objects):
        if kind is parts.TRACK:
            journal.put(marker, width=2 * marker.width)
        else:
            for link in marker.links:
                journal.put(link, lane_width=2 * link.lane_width)


def break_midway(kind, part, objects):
    double_widths(kind, part, objects[:2])
    if kind is parts.TRACK:
        raise ValueError("on purpose")
    double_widths(kind, part, objects[2:])


def widths(level, times=1):
    found = [node.width for track in level.tracks for node in track.nodes]
    found += [link.lane_width for link in level.roads.links]
    return sorted(times * each for each in found)


def has_widths(level, times):
    return widths(blender.level()) == pytest.approx(widths(level, times), rel=1e-5)


def all_parts():
    root = bpy.context.scene.collection
    return [(kind, part) for kind in parts.KINDS for part in parts.parts(root, kind)]


def versions():
    return {kind.settings(part).version for kind, part in all_parts()}


def older():
    found = installed("addon.scene.problems").problems(bpy.context.scene)
    return [each.diagnostic for each in found if each.diagnostic.code.endswith("_version")]


def bring_in(names, link=False):
    with bpy.data.libraries.load(FIXTURE, link=link) as (_, wanted):
        wanted.collections = list(names)
    for each in wanted.collections:
        bpy.context.scene.collection.children.link(each)
    bpy.context.view_layer.update()
    return wanted.collections


@pytest.fixture
def stored():
    """The fixture's level as this release reads it, and the names of its parts."""
    bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    level, names = blender.level(), [part.name for _, part in all_parts()]
    assert level.tracks
    assert level.roads.links
    bpy.ops.wm.read_homefile(use_empty=True)
    return level, names


@pytest.fixture
def release(monkeypatch):
    """Pretend to be a later release, with these steps."""

    def with_steps(*steps):
        monkeypatch.setattr(migrations, "DATA_VERSION", CURRENT + len(steps))
        added = {version: step for version, step in enumerate(steps, CURRENT) if step}
        monkeypatch.setattr(migrations, "STEPS", REAL_STEPS | added)

    return with_steps


def test_a_version_that_only_gains_fields_needs_no_step(stored, release):
    release(None)
    bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    assert (blender.level(), versions(), older()) == (stored[0], {CURRENT + 1}, [])


def test_opening_runs_each_step_once_and_in_order(stored, release, tmp_path):
    seen = []
    release(double_widths, lambda *_: seen.append("second"), lambda *_: seen.append("third"))
    bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    assert seen == ["second", "third"] * len(stored[1])
    for _ in range(2):
        assert has_widths(stored[0], 2)
        assert (versions(), older()) == ({CURRENT + 3}, [])
        blender.save_and_reopen(tmp_path)
    assert seen == ["second", "third"] * len(stored[1])


def test_a_part_gets_only_the_steps_that_it_lacks(stored, release, tmp_path):
    release(double_widths)
    bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    release(break_midway, double_widths)
    blender.save_and_reopen(tmp_path)
    assert has_widths(stored[0], 4)


def test_a_new_part_is_of_the_current_version(stored, release):
    release(double_widths)
    blender.add(stored[0])
    assert versions() == {CURRENT + 1}
    assert has_widths(stored[0], 1)


def test_appending_migrates_only_the_newcomer(stored, release):
    level, names = stored
    release(double_widths)
    bring_in(names)
    assert has_widths(level, 2)
    bring_in(names[:1])
    assert has_widths(replace(level, tracks=level.tracks + level.tracks[:1]), 2)


@contextlib.contextmanager
def disabled():
    name = installed("addon").EXTENSION
    bpy.ops.preferences.addon_disable(module=name)
    try:
        yield
    finally:
        bpy.ops.preferences.addon_enable(module=name)


def test_enabling_on_an_open_file_migrates_it(stored, release):
    release(double_widths)
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    # With a window the timer does it. Without one, no timer runs, so the first operator does.
    assert bpy.app.timers.is_registered(migrations.migrate_all)
    ops.centre_line()
    assert has_widths(stored[0], 2)


def test_undoing_to_before_a_migration_migrates_again(stored, release):
    bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    bpy.ops.ed.undo_push()
    release(double_widths)
    ops.centre_line()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert has_widths(stored[0], 2)


def test_a_failing_step_leaves_its_part_as_it_was_and_is_a_problem(stored, release, tmp_path):
    level, calls = stored[0], []
    release(double_widths, lambda *arguments: calls.append(1) or break_midway(*arguments))
    bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    for kind, part in all_parts():
        assert kind.settings(part).version == (1 if kind is parts.TRACK else CURRENT + 2)
    assert [(each.code, each.severity, "on purpose" in each.message) for each in older()] == [
        ("older_version", "error", True)
    ] * len(level.tracks)
    export = {"filepath": str(tmp_path / "out.json"), "allow_errors": True}
    for operator, arguments in (
        (ops.centre_line, {}),
        (ops.bake_race, {}),
        (ops.export_level, export),
    ):
        with pytest.raises(RuntimeError, match="could not be brought up to date: on purpose"):
            operator(**arguments)
    assert len(calls) == len(stored[1]), "no handler tries again"
    release()
    migrations.migrate_all(retry=True)
    assert [own.nodes for own in blender.level().tracks] == [own.nodes for own in level.tracks]


@pytest.mark.parametrize("override", [False, True])
def test_a_linked_part_is_migrated_in_memory_at_each_load(stored, release, tmp_path, override):
    level, names = stored
    release(double_widths)
    for part in bring_in(names, link=True):
        if override:
            part.override_hierarchy_create(
                bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
            )
            if part in bpy.context.scene.collection.children[:]:
                bpy.context.scene.collection.children.unlink(part)
    for _ in range(3):
        bpy.context.view_layer.update()
        assert all(bool(part.override_library) == override for _, part in all_parts())
        assert has_widths(level, 2)
        assert older() == []
        blender.save_and_reopen(tmp_path)
    bpy.data.libraries[0].reload()
    bpy.context.view_layer.update()
    assert has_widths(level, 2)


def test_markers_that_two_parts_share_are_migrated_once(stored, release, tmp_path):
    level, names = stored
    (part,) = bring_in(names[:1])
    bpy.context.scene.collection.children.link(part.copy())
    release(double_widths)
    blender.save_and_reopen(tmp_path)
    assert has_widths(Level(level.tracks[:1] * 2), 2)


def test_a_local_part_of_linked_markers_is_refused(stored, release, tmp_path):
    (part,) = bring_in(stored[1][:1], link=True)
    part.make_local()
    release(double_widths)
    blender.save_and_reopen(tmp_path)
    (problem,) = older()
    assert "make both local" in problem.message
    assert versions() == {CURRENT}


def test_a_newer_part_is_left_alone_with_a_warning(stored, release, tmp_path):
    release(double_widths)
    bpy.ops.wm.open_mainfile(filepath=FIXTURE)
    release()
    blender.save_and_reopen(tmp_path)
    assert {(each.code, each.severity) for each in older()} == {("newer_version", "warning")}
    assert versions() == {CURRENT + 1}
    assert has_widths(stored[0], 2)
