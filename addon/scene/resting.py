"""Keeping a banked road's low edge out of the ground."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import bpy

from ...core.errors import TrackwrightError
from ...core.level import Track
from ...core.track.drape import resting_place
from ...core.track.geometry import compile_track
from . import live
from .fields import unit_scale
from .ground import ground_height
from .ownership import is_local
from .parts import TRACK, markers, markers_by_id, parts
from .placing import Spot, place, unlocked


@contextmanager
def resting(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> Iterator[None]:
    """Around a change of these nodes' bank or width."""
    scene, scale, chosen, gates = context.scene, unit_scale(context.scene), set(objects), []
    for part in parts(scene.collection, TRACK):
        for obj in filter(is_local, chosen.intersection(markers(part, TRACK))):
            geometry, old = live.view_of(scene, part, TRACK).compiled, TRACK.read_marker(obj, scale)
            gates.append((obj, old, geometry.forward[geometry.topology.index[old.id]]))
    yield
    spots = {}
    for obj, old, forward in gates:
        ground = partial(ground_height, context, width=old.width)
        position = resting_place(old, TRACK.read_marker(obj, scale), forward, ground)
        spots[obj] = Spot(unlocked(obj, old.position, position))
    with suppress(TrackwrightError):  # Under a flat parent, a node tilts about its middle.
        place(spots, scale)


def rested(context: bpy.types.Context, part: bpy.types.Collection, old: Track, new: Track) -> Track:
    """The same for an operator, which has changed the banks of `old`."""
    objects, forwards = markers_by_id(part, TRACK), compile_track(old).forward
    moved = {}
    for before, after, forward in zip(old.nodes, new.nodes, forwards, strict=False):
        ground = partial(ground_height, context, width=before.width)
        position = resting_place(before, after, forward, ground)
        obj = objects.get(after.id)  # A node that the operator adds has none yet.
        moved[after.id] = unlocked(obj, after.position, position) if obj else position
    return TRACK.moved(new, moved)
