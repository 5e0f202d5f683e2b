"""Levers that are keyed in the timeline."""

from functools import partial

import bpy

from ...core.level import Track
from ...core.race.forks import Levers
from ..scene.parts import TRACK, markers_by_id
from .keys import find_curve, frame_rate

_PATH = "trackwright_node.branch.open"


def lever_curves(part: bpy.types.Collection, track: Track) -> dict[int, bpy.types.FCurve]:
    """By the id of each fork whose lever is keyed."""
    forks = [node.id for node in track.nodes if node.branch and node.branch.mode == "lever"]
    objects = markers_by_id(part, TRACK) if forks else {}
    curves = {fork: find_curve(objects[fork], _PATH) for fork in forks}
    return {fork: curve for fork, curve in curves.items() if curve and _plays(curve)}


def keyed_levers(scene: bpy.types.Scene, part: bpy.types.Collection, track: Track) -> Levers:
    """For a race that starts at the scene's first frame."""
    first, rate = scene.frame_start, frame_rate(scene)

    def is_open(curve: bpy.types.FCurve, seconds: float) -> bool:
        return curve.evaluate(first + seconds * rate) > 0.5

    return {fork: partial(is_open, curve) for fork, curve in lever_curves(part, track).items()}


def _plays(curve: bpy.types.FCurve) -> bool:
    return not (curve.mute or curve.is_empty)
