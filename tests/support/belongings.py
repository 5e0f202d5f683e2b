"""An artist's own things, strewn over a scene at random, and a check that none comes to harm."""

import contextlib
import itertools
from collections import Counter

import numpy as np

from support import bakes, blender, things
from support.blender import bpy, parts
from support.state import keys, mesh_state, plain
from support.things import bob, constrain

lineage = blender.installed("addon.scene.transforms").lineage

FRAMES = (1, 12)
_FOLLOWING = {"COPY_LOCATION", "CHILD_OF"}


class Belongings:
    """Each thing is an object with the custom property `mine`, so undo and reload keep the list."""

    def __init__(self, rng, kind, scale):
        self.rng, self.kind, self.scale = rng, kind, scale
        self.bake = "race" if kind is parts.TRACK else "traffic"
        self.names = (f"Mine {i}" for i in itertools.count())
        self.seen = Counter()

    def add(self):
        """One more thing, on a marker, the road mesh or a car."""
        rng, found = self.rng, list(blender.markers(self.kind).values())
        mesh = self.kind.settings(parts.active_part(bpy.context, self.kind)).mesh
        cars = bakes.cars(self.bake) if bakes.bake(self.bake) else []
        anchor = rng.choice(
            rng.choice([each for each in (found, found, cars, [mesh]) if any(each)])
        )
        way = rng.choice(["child", "keyed child", "TRACK_TO", *sorted(_FOLLOWING), "own"])
        name, at = next(self.names), [rng.uniform(-9, 9) / self.scale for _ in range(3)]
        if way != "own":
            obj = things.camera(name, location=at, parent=anchor if "child" in way else None)
            if way.isupper():
                constrain(obj, way, anchor)
            elif way == "keyed child":
                bob(obj)
        elif anchor.type == "MESH":
            obj = anchor.copy()
            obj.name, obj.data = name, anchor.data.copy() if rng.random() < 0.7 else anchor.data
            anchor.users_collection[0].objects.link(obj)
            if anchor == mesh and "Bumps" not in mesh.vertex_groups:
                things.paint(mesh, range(len(mesh.data.polygons)))
        else:
            anchor.keyframe_insert("empty_display_size", frame=rng.randint(1, 9))
            other = rng.choice(found)
            loops = anchor in lineage(other)
            if not (loops or anchor.hide_viewport or other.hide_viewport or anchor.parent):
                things.hang(anchor, other)
            return
        obj["mine"] = way
        bpy.context.view_layer.update()

    def state(self):
        """By name: what each thing is, where it is, and the name and place of what it follows."""
        mine = [obj for obj in bpy.context.scene.objects if "mine" in obj]
        anchors = [_anchor(obj) for obj in mine]
        played = things.worlds(
            [*mine, *(a or b for a, b in zip(anchors, mine, strict=True))], FRAMES
        )
        played = played.reshape(len(FRAMES), -1, 4, 4)
        return {
            obj.name: {
                "way": obj["mine"],
                "whole": (keys(obj), len(obj.constraints), _data(obj)),
                "world": played[:, i],
                "anchor": anchor and anchor.session_uid,
                "role": anchor and self._role(anchor),
                "anchor world": played[:, len(mine) + i],
            }
            for i, (obj, anchor) in enumerate(zip(mine, anchors, strict=True))
        }

    def assert_same(self, before):
        after = self.state()
        assert after.keys() == before.keys()
        for name, old in before.items():
            assert after[name]["whole"] == old["whole"], name
            assert after[name]["role"] == old["role"], name
            self._assert_close(after[name]["world"], old["world"], name)

    @contextlib.contextmanager
    def unharmed(self):
        """Round one of our operators: a thing may move only with its marker or its car."""
        before, paint, keyed = self.state(), self._paint(), self._keyed_markers()
        yield
        after = self.state()
        assert after.keys() == before.keys()
        assert self._paint() == paint or paint is None
        assert all(keyed[uid] == now for uid, now in self._keyed_markers().items() if uid in keyed)
        for name, old in before.items():
            new = after[name]
            assert new["whole"] == old["whole"], name
            self.seen[old["way"], old["role"], new["role"]] += 1
            if old["way"].isupper() or old["role"] in {"car", "former"}:
                assert new["anchor"] == old["anchor"], name
            world, frames = old["world"].copy(), slice(None)
            if new["role"] == "marker" and new["anchor"] == old["anchor"]:
                shift = (new["anchor world"] - old["anchor world"])[:, :3, 3]
                world[:, :3, 3] += shift * (old["way"] != "TRACK_TO")
            elif new["role"] == "car" and old["way"] == "COPY_LOCATION":
                world[:, :3, 3] = new["anchor world"][:, :3, 3]
            elif new["role"] == "car" and old["way"] != "TRACK_TO":
                world = new["anchor world"] @ np.linalg.inv(old["anchor world"]) @ world
            elif new["role"] == "former":
                frames = slice(1)  # Its car stands still from now on.
            if old["way"] == "TRACK_TO" and new["role"] in {"marker", "car"}:
                world[:, :3, :3] = new["world"][:, :3, :3]
            self._assert_close(new["world"][frames], world[frames], name)

    def _assert_close(self, new, old, name):
        gaps = abs(new - old)[..., :3, :]
        assert gaps[..., :3].max() <= 2e-3 * max(abs(old[..., :3, :3]).max(), 1), name
        assert gaps[..., 3].max() <= 0.02 / self.scale, name

    def _role(self, obj):
        if any(map(self.kind.is_marker, lineage(obj))):  # A plain empty may hang from one.
            return "marker"
        return obj.trackwright_role or "other"

    def _keyed_markers(self):
        found = (obj for obj in bpy.data.objects if self.kind.is_marker(obj) and obj.animation_data)
        return {obj.session_uid: keys(obj) for obj in found}

    def _paint(self):
        """Whether the road mesh's asphalt is all painted still, and in which layers."""
        found = [each for each in bpy.data.collections if self.kind.is_part(each)]
        obj = self.kind.settings(found[0]).mesh
        if obj is None or "Bumps" not in obj.vertex_groups:
            return None
        mesh, finishes = obj.data, obj.data.attributes["trackwright_finish"].data
        asphalt = [face for face in mesh.polygons if finishes[face.index].value == 0]
        colours = mesh.color_attributes["Dirt"].data
        return (
            {mesh.materials[face.material_index].name.split(".")[0] for face in asphalt}
            | {"Gravel"},
            {round(colours[face.loop_start].color[0], 3) for face in asphalt} | {0.5},
            all(vertex.groups for vertex in mesh.vertices),
            mesh.uv_layers.keys(),
        )


def _anchor(obj):
    return obj.constraints[0].target if obj.constraints else obj.parent


def _data(obj):
    if obj.type != "MESH":
        return obj.data.name
    return mesh_state(obj.data), [plain(slot.material) for slot in obj.material_slots]
