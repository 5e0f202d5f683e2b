"""Random work, in a scene full of the artist's own things, corrupts nothing and loses nothing."""

import random
from collections import Counter

import pytest

from support import blender, things
from support.belongings import Belongings
from support.blender import bpy, installed, ops, parts, select
from support.shared import slow_except
from support.tracks import ring
from trackwright import Level, compile_roads, compile_track

live = installed("addon.scene.live")

CORRUPTION = {"duplicate_id", "dangling_link", "self_link", "duplicate_link", "bad_value"}


def _parent():
    root = bpy.data.objects.new("Root", None)
    root.location, root.scale = (3, 4, 0), (2, 2, 2)
    bpy.context.scene.collection.objects.link(root)
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = root
    bpy.ops.object.parent_set(keep_transform=True)


def _rename():
    bpy.context.object.name = "Renamed"


def _hide():
    bpy.context.object.hide_viewport = True


def _take_heading():
    bpy.context.scene.trackwright_selected_nodes.manual_heading = True


def _copy_markers():
    parts.select(bpy.context, list(blender.game_markers().values())[-2:])
    bpy.ops.object.duplicate()
    bpy.ops.transform.translate(value=(0.5, 0.5, 0))


def _delete_markers():
    parts.select(bpy.context, list(blender.game_markers().values())[:2])
    bpy.ops.object.delete()


def _remake_marker(_work):
    parts.select(bpy.context, list(blender.game_markers().values())[-1:])
    ops.unmake_marker()
    ops.make_marker(kind="coin")


class Work:
    """One artist's day. `HABITS` are Blender's own edits, and `EDITS` are Trackwright's."""

    def __init__(self, seed, folder):
        self.rng, self.folder, self.scale = random.Random(seed), folder, (1.0, 0.01)[seed % 2]
        bpy.context.scene.unit_settings.scale_length = self.scale
        things.terrain(-2 / self.scale).scale = (1 / self.scale, 1 / self.scale, 1)
        self.begin()
        self.things, self.done = Belongings(self.rng, self.kind, self.scale), Counter()
        for _ in range(12):
            self.things.add()
        self.history = []
        self.push()

    def read(self):
        """Reading is slow, so `level` keeps the scene's level until the next change."""
        self.level = blender.level()
        return self.level

    def push(self):
        bpy.context.view_layer.update()
        self.history.append((self.read(), self.things.state()))
        bpy.ops.ed.undo_push()

    def assert_at(self, level, state):
        assert self.read() == level
        self.things.assert_same(state)

    def step(self):
        roll = self.rng.random()
        if roll < 0.1 and len(self.history) > 1:
            undone = self.history.pop()
            bpy.ops.ed.undo()
            self.assert_at(*self.history[-1])
            if self.rng.random() < 0.5:
                bpy.ops.ed.redo()
                self.history.append(undone)
                self.assert_at(*undone)
        elif roll < 0.15:
            blender.save_and_reopen(self.folder)
            self.assert_at(*self.history[-1])
            self.history.clear()
            self.push()
        else:
            self.work(roll)
            self.push()
            del self.history[:-16]  # Blender keeps only so many steps.
        self.assert_sound()
        shown = [view.data for _, view in live.views(bpy.context.scene)]
        assert shown == [blender.own(self.data())], "the overlay shows what an export would hold"

    def work(self, roll):
        chosen = self.choose()
        select(*chosen, kind=self.kind)
        if roll < 0.25:
            self.things.add()
        elif roll < 0.5:
            before = self.things.state()
            self.habit(self.rng.choice(sorted(self.HABITS)), chosen)
            after = self.things.state()
            assert all(after[name]["whole"] == old["whole"] for name, old in before.items())
        else:
            name, before = self.rng.choice(sorted(self.EDITS)), self.level
            with self.things.unharmed():
                try:
                    self.edit(name, chosen)
                    self.done[name] += 1
                except RuntimeError as refusal:
                    assert "Traceback" not in str(refusal)  # noqa: PT017  It need not refuse.
                    assert self.read() == before

    def habit(self, name, _chosen):
        self.HABITS[name]()

    def edit(self, name, _chosen):
        self.EDITS[name](self)


class TrackWork(Work):
    kind = parts.TRACK
    HABITS = {  # noqa: RUF012
        "move": lambda: bpy.ops.transform.translate(value=(1, -2, 0.5)),
        "turn": lambda: bpy.ops.transform.rotate(value=0.05),
        "scale": lambda: bpy.ops.transform.resize(value=(1.05, 1.05, 1.05)),
        "delete": bpy.ops.object.delete,
        "duplicate": bpy.ops.object.duplicate,
        "parent": _parent,
        "rename": _rename,
        "hide": _hide,
        "copy markers": _copy_markers,
        "delete markers": _delete_markers,
    }
    EDITS = {  # noqa: RUF012
        "insert": lambda _: ops.insert_node(),
        "dissolve": lambda _: ops.dissolve_nodes(),
        "reverse": lambda _: ops.reverse_track(),
        "smooth": lambda _: ops.smooth_track(),
        "start": lambda _: ops.set_start(),
        "heading": lambda _: _take_heading(),
        "resample": lambda w: ops.resample_track(spacing=w.rng.uniform(8, 14) / w.scale),
        "drop": lambda w: ops.drop_track(offset=w.rng.random() / w.scale),
        "markers": lambda w: ops.add_markers(kind="boost", count=w.rng.randint(1, 3)),
        "remake": _remake_marker,
        "mesh": lambda _: ops.build_track_mesh(),
        "bake": lambda w: ops.bake_race(cars=w.rng.randint(1, 2), laps=1, seed=w.rng.randrange(9)),
        "clear": lambda _: ops.clear_bake(kind="race"),
    }

    def begin(self):
        blender.add(Level((ring(36, 60),)))
        for x, y in ((60, 5), (0, 60), (-60, 5), (5, -60)):
            ops.add_markers(count=2, location=(x / self.scale, y / self.scale, 0))
        ops.build_track_mesh()
        ops.bake_race(cars=2, laps=1)

    def data(self):
        return self.level.track()

    def choose(self):
        track, objects = self.data(), blender.markers()
        ids = [track.nodes[i].id for i in compile_track(track).topology.main]
        parents = [i for i, each in enumerate(ids[:-2]) if objects[each].children]
        while True:
            first = self.rng.randrange(len(ids) - 2)
            if parents and self.rng.random() < 0.4:  # Where there is most to lose.
                first = self.rng.choice(parents)
            chosen = ids[first : first + self.rng.choice([1, 2, 3])]
            if not any(objects[each].hide_viewport for each in chosen):
                return chosen

    def edit(self, name, chosen):
        before = {node.id: node.position for node in self.data().nodes}
        named = {each for each, obj in blender.markers().items() if "Renamed" in obj.name}
        super().edit(name, chosen)
        after = {node.id: node.position for node in self.read().track().nodes}
        moving = {"smooth", "drop"}
        for each in after.keys() & before.keys() - set(chosen if name in moving else ()):
            if name not in moving or len(chosen) > 1:
                assert after[each] == pytest.approx(before[each], abs=5e-3), each
        assert named - set(chosen if name == "dissolve" else ()) <= after.keys()

    def assert_sound(self):
        found = installed("addon.scene.problems").problems(bpy.context.scene)
        assert compile_track(self.data()).closed
        allowed = {"unreachable_nodes", "concave_sector", "twisted_sector"}
        allowed |= {
            "jump_not_cleared",
            "too_steep",
            "low_headroom",
            "ledge",
        }  # Nodes move to any height.
        assert {each.diagnostic.code for each in found} <= allowed


def ends(roads):
    return {(link.source, link.target) for link in roads.links}


class RoadWork(Work):
    kind = parts.ROADS
    HABITS = dict.fromkeys(("delete", "duplicate", "lanes", "parent", "rename"))
    EDITS = {  # noqa: RUF012
        **{
            name: lambda _, name=name: getattr(ops, name)()
            for name in (
                *("extend_road", "insert_waypoint", "connect_waypoints", "disconnect_waypoints"),
                *("dissolve_waypoints", "flip_roads", "make_one_way", "road_preset"),
                *("build_road_mesh", "fix_problem", "drop_roads"),
            )
        },
        "bake": lambda w: ops.bake_traffic(cars=w.rng.randint(1, 3), seconds=1),
        "clear": lambda _: ops.clear_bake(kind="traffic"),
    }

    def begin(self):
        ops.city_grid(columns=3, rows=2, control="none")
        ops.build_road_mesh()
        ops.bake_traffic(cars=3, seconds=1)

    def data(self):
        return self.level.roads

    def choose(self):
        if len(self.data().waypoints) < 8:
            ops.city_grid(columns=2, rows=1, control="none")
            self.read()
        ids = [each.id for each in self.data().waypoints]
        return set(self.rng.sample(ids, self.rng.randint(1, 5)))

    def habit(self, name, chosen):
        before = self.data()
        if name == "delete":
            bpy.ops.object.delete()
            kept = {each for each in ends(before) if not chosen & set(each)}
            assert ends(self.read().roads) == kept
        elif name == "duplicate":
            bpy.ops.object.duplicate()
            offset = [self.rng.uniform(-300, 300) / self.scale for _ in range(2)]
            bpy.ops.transform.translate(value=(*offset, 0))
            added = set(self.read().roads.links) - set(before.links)
            assert len(added) == sum(chosen >= set(each) for each in ends(before))
            assert self.data().waypoints[: len(before.waypoints)] == before.waypoints
            assert len(self.data().waypoints) == len(before.waypoints) + len(chosen)
        elif name == "lanes":
            bpy.context.scene.trackwright_selected_roads.lanes = self.rng.randint(1, 3)
        else:
            TrackWork.HABITS[name]()

    def assert_sound(self):
        assert not CORRUPTION & {each.code for each in compile_roads(self.data()).diagnostics}
        assert list(installed("addon.viewport.overlay").drawings(bpy.context))


both = pytest.mark.parametrize("work", [TrackWork, RoadWork], ids=["track", "roads"])


@both
@pytest.mark.parametrize("seed", slow_except(range(8), 1))
def test_random_work_corrupts_nothing_and_harms_nothing_of_the_artists(work, seed, tmp_path):
    day = work(seed, tmp_path)
    for _ in range(30 if work is TrackWork else 60):
        day.step()
    assert day.things.seen


@both
@pytest.mark.exhaustive
@pytest.mark.parametrize("first", range(100, 150, 10))
def test_ten_thousand_steps(work, first, tmp_path):
    """Two kinds, of fifty days of a hundred steps."""
    done, seen = Counter(), Counter()
    for seed in range(first, first + 10):
        bpy.ops.wm.read_homefile(use_empty=True)
        print("seed", seed)
        day = work(seed, tmp_path)
        for _ in range(100):
            day.step()
        done, seen = done + day.done, seen + day.things.seen
    assert done.keys() == work.EDITS.keys(), "each edit has run, and not only refused"
    changes = {(old, new) for _, old, new in seen}
    assert {("marker", "other"), ("marker", None), ("car", "former"), ("road", "road")} <= changes
