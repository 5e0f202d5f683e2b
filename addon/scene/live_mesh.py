"""Keeping a track's road mesh in step with the track."""

import zlib

import bpy
import numpy as np
from bpy.props import StringProperty

from ...core.track.geometry import TrackGeometry
from ...core.track.ribbon import track_surfaces
from . import journal, live
from .fields import unit_scale
from .parts import TRACK
from .properties import TrackSettings
from .road_mesh import write_road_mesh
from .typed import Attached


class MeshRecord(Attached[bpy.types.Mesh]):
    """On the mesh and not on the track, so that no undo can part it from what it describes."""

    attached = bpy.types.Mesh, "trackwright_road"

    source: str = StringProperty(name="Source", description="Stands for the road that it shows")


def build_track_mesh(
    part: bpy.types.Collection, geometry: TrackGeometry, scale: float
) -> bpy.types.Object:
    """Build the mesh or refresh it, and record which road it shows."""
    obj = write_road_mesh(part, TRACK, track_surfaces(geometry), scale)
    if isinstance(obj.data, bpy.types.Mesh):
        journal.put(MeshRecord.of(obj.data), source=f"{_digest(geometry)} {scale}")
    return obj


def is_outdated(scene: bpy.types.Scene, part: bpy.types.Collection) -> bool:
    """Whether the track has changed since its mesh was built. False if there is no telling."""
    obj = TrackSettings.of(part).mesh
    mesh = obj and obj.data
    if not isinstance(mesh, bpy.types.Mesh) or not MeshRecord.is_on(mesh):
        return False
    digest = live.view_of(scene, part, TRACK).at_rest().derive(_digest_of)
    return MeshRecord.of(mesh).source not in {"", f"{digest} {unit_scale(scene)}"}


def _digest_of(view: live.TrackView) -> str:
    return _digest(view.compiled)


def _digest(geometry: TrackGeometry) -> str:
    return f"{zlib.crc32(geometry.sectors.corners.astype(np.float32).tobytes()):x}"
