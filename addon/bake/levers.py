"""Levers that are keyed in the timeline."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import bpy

from ...core.level import Track
from ...core.race.forks import Levers
from ..scene import journal
from ..scene.animation import (
    CurveCopy,
    curves_of,
    find_curve,
    has_slots,
    hold_action,
    strip_curves,
    writable_curves,
)
from ..scene.parts import TRACK, markers_by_id
from ..scene.properties import NodeSettings
from .keys import frame_rate

_PATH = "trackwright_node.branch.open"


class _Lever(NamedTuple):
    keys: CurveCopy | None = None
    driver: bpy.types.FCurve | None = None


def _forks(part: bpy.types.Collection, track: Track) -> dict[int, bpy.types.Object]:
    """The empties of those that have a lever."""
    forks = [node.id for node in track.nodes if node.branch and node.branch.mode == "lever"]
    objects = markers_by_id(part, TRACK) if forks else {}
    return {fork: objects[fork] for fork in forks if fork in objects}


def lever_curves(part: bpy.types.Collection, track: Track) -> dict[int, bpy.types.FCurve]:
    """By the id of each fork whose lever is keyed."""
    curves = {fork: find_curve(obj, _PATH) for fork, obj in _forks(part, track).items()}
    return {fork: curve for fork, curve in curves.items() if curve and _plays(curve)}


def keyed_levers(scene: bpy.types.Scene, part: bpy.types.Collection, track: Track) -> Levers:
    """For a race that starts at the scene's first frame."""
    first, rate = scene.frame_start, frame_rate(scene)

    def is_open(curve: bpy.types.FCurve, seconds: float) -> bool:
        return curve.evaluate(first + seconds * rate) > 0.5

    return {fork: partial(is_open, curve) for fork, curve in lever_curves(part, track).items()}


def first_levers(
    scene: bpy.types.Scene, part: bpy.types.Collection, track: Track
) -> dict[int, bool]:
    """Whether each is open at the scene's first frame.

    One that a driver or an NLA strip moves is left out, unless the scene is at that frame.
    """
    levers = {}
    for fork, obj in _forks(part, track).items():
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        driven = any(each.data_path == _PATH for each in (*drivers, *strip_curves(obj)))
        if not driven and (curve := find_curve(obj, _PATH)) and _plays(curve):
            levers[fork] = curve.evaluate(scene.frame_start) > 0.5
        elif not driven or scene.frame_float == scene.frame_start:
            levers[fork] = NodeSettings.of(obj).branch.open
    return levers


def levers_at_start(
    scene: bpy.types.Scene, part: bpy.types.Collection, track: Track
) -> dict[int, bool]:
    """The same for them all. If it must, it goes to the first frame and back."""
    if len(levers := first_levers(scene, part, track)) == len(_forks(part, track)):
        return levers
    frame, subframe = scene.frame_current, scene.frame_subframe
    scene.frame_set(scene.frame_start)
    try:
        return first_levers(scene, part, track)
    finally:
        scene.frame_set(frame, subframe=subframe)


def with_levers(track: Track, levers: Mapping[int, bool]) -> Track:
    nodes = (
        replace(node, branch=replace(node.branch, open=levers[node.id]))
        if node.branch and node.id in levers
        else node
        for node in track.nodes
    )
    return replace(track, nodes=tuple(nodes))


def move_levers(part: bpy.types.Collection, moves: Mapping[int, int]) -> None:
    """Take each fork's keys and driver to the node that its branch now leaves from.

    Any that such a node has left over from a branch of its own change places with them.
    """
    objects, targets = markers_by_id(part, TRACK), set(moves.values())
    back = zip(sorted(targets - moves.keys()), sorted(moves.keys() - targets), strict=True)
    pairs = [(objects[a], objects[b]) for a, b in (*moves.items(), *back) if a != b]
    holder = bpy.data.objects.new("Levers", None)
    drivers = holder.animation_data_create().drivers
    journal.on_success(bpy.data.objects.remove, holder)
    taken = []
    for source, _ in pairs:
        if any(curve.data_path == _PATH for curve in strip_curves(source)):
            journal.warn(f"Move the NLA strips that switch the lever of {source.name} by hand")
        curve = find_curve(source, _PATH)
        driver = source.animation_data.drivers.find(_PATH) if source.animation_data else None
        keys = CurveCopy.of(curve) if curve else None
        taken.append(_Lever(keys, drivers.from_existing(src_driver=driver) if driver else None))
    for (source, _), found in zip(pairs, taken, strict=True):
        _change(source, found, _Lever())
    for (_, target), found in zip(pairs, taken, strict=True):
        _change(target, _Lever(), found)


def _change(obj: bpy.types.Object, old: _Lever, new: _Lever) -> None:
    if old.keys or new.keys:
        _set_keys(obj, new.keys)
        journal.on_failure(_set_keys, obj, old.keys)
    if old.driver or new.driver:
        _set_driver(obj, new.driver)
        journal.on_failure(_set_driver, obj, old.driver)


def _set_keys(obj: bpy.types.Object, keys: CurveCopy | None) -> None:
    """An object that shares its curves with another gets its own first."""
    hold_action(obj)
    animation = obj.animation_data_create()
    if animation.action is None:
        animation.action = bpy.data.actions.new(f"{obj.name}Action")
    elif animation.action.library or _is_shared(obj):
        handle = _slot_handle(animation)
        animation.action = animation.action.copy()
        if handle:
            animation.action_slot_handle = handle  # type: ignore[attr-defined]  # From 4.4.
    if (curves := curves_of(obj)) and (curve := curves.find(_PATH)):
        curves.remove(curve)
    if keys:
        keys.add_to(writable_curves(obj))
    obj.update_tag()


def _slot_handle(animation: bpy.types.AnimData) -> int:
    """0 for none."""
    return animation.action_slot_handle if has_slots() else 0  # type: ignore[attr-defined]  # From 4.4.


def _is_shared(obj: bpy.types.Object) -> bool:
    def source(each: bpy.types.Object) -> object:
        animation = each.animation_data
        return animation and (animation.action, _slot_handle(animation))

    return any(each != obj and source(each) == source(obj) for each in bpy.data.objects)


def _set_driver(obj: bpy.types.Object, driver: bpy.types.FCurve | None) -> None:
    hold_action(obj)
    drivers = obj.animation_data_create().drivers
    if driver:
        drivers.from_existing(src_driver=driver)
    elif present := drivers.find(_PATH):
        drivers.remove(present)


def _plays(curve: bpy.types.FCurve) -> bool:
    return not (curve.mute or curve.is_empty)
