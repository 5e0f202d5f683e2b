"""Keeping fitted terrains in step with the scene's roads.

A scene's terrains share one node tree, so tiles agree. The tree records which roads it fits to, so
this needs no account of edits, and an undo is just another change. `live_mesh` calls `follow`.
"""

import math
import zlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty

from ...core.errors import TrackwrightError
from ...core.terrain.works import Works
from . import drags, journal, live
from .fields import unit_scale
from .ownership import is_local
from .terrain import FitRecord, fits_of, fitted
from .terrain_nodes import VERSION, wire_up
from .terrain_stack import misplaced, put_in_order
from .terrain_survey import is_complete, name_helpers, remove_unused, write_survey
from .typed import Attached

NAME = "Fit Terrain"
GENTLEST, STEEPEST, USUAL = map(math.radians, (5.0, 80.0, 34.0))


def _tag_scene(settings: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    settings.id_data.update_tag()


class TerrainSettings(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_terrain"

    slope: float = FloatProperty(
        name="Slope",
        description="How steeply the ground is cut and filled beside the roads",
        default=USUAL,
        min=GENTLEST,
        max=STEEPEST,
        step=100,
        subtype="ANGLE",
        options=set(),
        update=_tag_scene,
    )


@dataclass
class _State:
    busy: bool = False
    """Writing a mesh can make Blender update, and call the handler again."""


_state = _State()


def scene_works(scene: bpy.types.Scene) -> list[Works]:
    """Of each track and town that has any road."""
    found = (view.derive(_works_of) for _, view in live.views(scene))
    return [each for each in found if len(each.edges) or len(each.bores)]


def why_stuck(scene: bpy.types.Scene) -> str | None:
    """Why the terrains cannot follow the roads, if there is a reason."""
    try:
        for _, view in live.views(scene):
            view.at_rest().derive(_works_of)
    except TrackwrightError as error:
        return str(error)
    for obj in fitted(scene):
        if late := misplaced(obj):
            return f"{late[0].name} reshapes {obj.name} after the fit; click Fit Terrain again."
    return None


def fit(scene: bpy.types.Scene, terrains: list[bpy.types.Object]) -> None:
    """Give each the modifier, or turn on the one that it has and put that in its place."""
    tree = next(iter(_users(scene)), None) or _new_tree()
    for obj in terrains:
        if not fits_of(obj):
            modifier: Any = obj.modifiers.new(NAME, "NODES")
            journal.on_failure(obj.modifiers.remove, modifier)
            modifier.node_group, modifier.show_in_editmode = tree, False
        journal.put(fits_of(obj)[0], show_viewport=True, show_render=True)
        put_in_order(obj)
    _follow(scene)


def follow(scene: bpy.types.Scene) -> None:
    """Bring the scene's terrains up to date, unless that must wait for a drag to end.

    Only the scene in hand counts, or two that share a terrain would take turns for ever.
    """
    if _state.busy or drags.current() or scene != bpy.context.scene:
        return
    _state.busy = True
    try:
        # Applying the modifier or deleting the terrain leaves its tree behind.
        if any(not x.users and is_local(x) and FitRecord.is_on(x) for x in bpy.data.node_groups):
            journal.on_success(remove_unused)
        with suppress(TrackwrightError):
            _follow(scene)
    finally:
        _state.busy = False


def _users(scene: bpy.types.Scene) -> dict[Any, list[bpy.types.NodesModifier]]:
    """The modifiers that use each tree."""
    found = defaultdict(list)
    for obj in filter(is_local, fitted(scene)):
        for modifier in fits_of(obj):
            found[modifier.node_group].append(modifier)
    return found


def _follow(scene: bpy.types.Scene) -> None:
    for tree, users in _users(scene).items():
        if not any(each.show_viewport or each.show_render for each in users):
            continue
        scale, slope = unit_scale(scene), math.tan(TerrainSettings.of(scene).slope)
        digests = sorted(view.derive(_digest_of) for _, view in live.views(scene))
        terrains: list[Any] = [each.id_data for each in users]
        uv_maps = sorted({each.name for obj in terrains for each in obj.data.uv_layers})
        record, source = FitRecord.of(tree), f"{digests} {slope:.6f} {scale}"
        wiring = f"{VERSION} {uv_maps}"
        is_sound = record.wiring == wiring and is_complete(tree)
        if is_sound and record.source == source:
            continue
        with journal.transaction():
            own = tree
            # A copy of the scene shares the tree, and keeps it for its own roads.
            if not (is_sound and is_local(tree) and tree.users == len(users)):
                own = _new_tree()
                wire_up(own, uv_maps)
                for modifier in users:
                    journal.put(modifier, node_group=own)
                journal.on_success(_take_over, own)
            write_survey(own, scene_works(scene), slope, scale)
            journal.put(FitRecord.of(own), source=source, wiring=wiring)


def _works_of(view: live.AnyView) -> Works:
    return view.kind.works(view.compiled)


def _digest_of(view: live.AnyView) -> int:
    works, digest = view.derive(_works_of), 0
    for each in (*works.ground, *works.decks, works.bores, [end.span for end in works.ends]):
        digest = zlib.crc32(np.asarray(each, np.float32).tobytes(), digest)
    return digest


def _new_tree() -> Any:
    trees: Any = bpy.data.node_groups  # The stubs know no kind of tree.
    tree = trees.new(NAME, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    FitRecord.of(tree).source = ""
    return tree


def _take_over(tree: bpy.types.NodeTree) -> None:
    """A new tree and its meshes can have their names only once the old ones are gone."""
    remove_unused()
    tree.name = NAME
    name_helpers(tree)
