"""Properties that show the active marker's value, and set it on all the selected ones."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import bpy
import numpy as np

from ..wording import speed_unit
from . import live
from .animation import ROTATION_PATHS, is_animated
from .bank_limit import refuse
from .changes import redraw
from .declared import Declared, add_property
from .fields import shown_speed, unit_scale, write_fields
from .game_markers import selected_game_markers
from .game_settings import GameMarkerSettings
from .kind import AnyKind
from .line_points import line_point, set_line_point
from .ownership import is_local
from .parts import TRACK, markers, part_of, parts
from .placing import Spot, place
from .properties import NodeSettings, TrackSettings
from .resting import resting
from .typed import Attached, declaration

_Shared = TypeVar("_Shared")
_PIT_SPEED = 0.3  # Of top speed.


def selected(kind: AnyKind) -> list[bpy.types.Object]:
    """The selected markers that can be moved, the active one first."""
    objects = bpy.context.view_layer.objects
    found = [obj for obj in objects.selected if kind.is_marker(obj) and not obj.library]
    return sorted(found, key=lambda obj: obj != objects.active)


def mirror(
    group: type,
    name: str,
    sources: Callable[[], Sequence[bpy.types.PropertyGroup]],
    before_set: Callable[[Any], None] | None = None,
    **own: Callable[..., Any],
) -> Any:
    """A property like `group`'s of that name, which stands for it in all the `sources()`.

    It may have its `own` `get` or `set`.
    """
    original = declaration(group, name)
    options = [item[0] for item in original.keywords.get("items", ())]
    blank = "" if original.function is bpy.props.StringProperty else False

    def get(_self: object) -> Any:
        found = sources()
        if not found:
            return 0 if options else original.keywords.get("default", blank)
        value = getattr(found[0], name)
        return options.index(value) if options else value

    def set_(_self: object, value: Any) -> None:
        if before_set:
            before_set(value)
        for source in sources():
            if is_local(source.id_data):
                setattr(source, name, options[value] if options else value)

    return original.function(
        **{**original.keywords, "update": redraw, "get": get, "set": set_, **own}
    )


def stands_for(
    group: type[Declared], sources: Callable[[], Sequence[Any]], but: Collection[str] = ()
) -> Callable[[type[_Shared]], type[_Shared]]:
    """Give a class a `mirror` of each of the group's declared fields that it lacks."""

    def decorate(shared: type[_Shared]) -> type[_Shared]:
        for name in group.declared_names:
            if name not in vars(shared) and name not in but:
                add_property(
                    shared, name, group.__annotations__[name], mirror(group, name, sources)
                )
        return shared

    return decorate


def _nodes() -> list[NodeSettings]:
    return [NodeSettings.of(obj) for obj in selected(TRACK)]


def _keep_headings(manual: bool) -> None:
    """Turn the empties to face as their nodes do, so that taking over changes nothing yet."""
    scene, spots = bpy.context.scene, {}
    for obj in filter(is_local, selected(TRACK)) if manual else ():
        if (part := part_of(scene, obj, TRACK)) and not NodeSettings.of(obj).manual_heading:
            geometry = live.view_of(scene, part, TRACK).compiled
            x, y = geometry.forward[geometry.topology.index[NodeSettings.of(obj).id]]
            if not is_animated(obj, ROTATION_PATHS):
                spots[obj] = Spot(None, np.degrees(np.arctan2(y, x)))
    place(spots, unit_scale(scene))


def _kept_optimal() -> dict[bpy.types.Object, tuple[live.TrackView, int]]:
    """The selected nodes whose line is kept optimal, each with its view and its row there."""
    scene, chosen, found = bpy.context.scene, set(selected(TRACK)), {}
    for part in parts(scene.collection, TRACK):
        if TrackSettings.of(part).keep_optimal:
            view = live.view_of(scene, part, TRACK)
            for obj in chosen.intersection(markers(part, TRACK)):
                found[obj] = view, view.compiled.topology.index[NodeSettings.of(obj).id]
    return found


def _get_line(_self: object) -> float:
    if not (chosen := selected(TRACK)):
        return 0.0
    found = _kept_optimal().get(chosen[0])
    return line_point(*found) if found else NodeSettings.of(chosen[0]).racing_line


def _set_line(_self: object, value: float) -> None:
    optimal = _kept_optimal()
    for obj in filter(is_local, selected(TRACK)):
        set_line_point(NodeSettings.of(obj), value, pin=obj in optimal)


def _keep_line(pinned: bool) -> None:
    """A pin holds the line where it is."""
    for obj, (view, row) in _kept_optimal().items() if pinned else ():
        if is_local(obj):
            NodeSettings.of(obj).racing_line = line_point(view, row)


_refused: dict[tuple[int, int], str] = {}
"""The last refusal, under the state in which it was made."""


def refusal() -> str | None:
    """Why the value that was just typed did not take, until the selection or its bank changes."""
    return _refused.get(_state())


def _state() -> tuple[int, int]:
    chosen = selected(TRACK)
    return chosen[0].session_uid if chosen else 0, hash(tuple(node.bank for node in _nodes()))


def _set_gates(name: str, value: float) -> None:
    chosen = list(filter(is_local, selected(TRACK)))
    with resting(bpy.context, chosen):
        for obj in chosen:
            setattr(NodeSettings.of(obj), name, value)


def _set_width(_self: object, value: float) -> None:
    _set_gates("width", value)


def _set_bank(_self: object, radians: float) -> None:
    _refused.clear()
    if message := refuse(radians):
        _refused[_state()] = message
    else:
        _set_gates("bank", radians)


def pit_speed(top_speed: float) -> float:
    """A limit that suits such a vehicle, and is a round number on screen. Both are in m/s."""
    unit = speed_unit()[1]
    return float(f"{_PIT_SPEED * top_speed / unit:.1g}") * unit


def _get_limit(_self: object) -> float:
    """The first that any of the nodes has had, or else one that suits the vehicle."""
    scene, nodes = bpy.context.scene, _nodes()
    for node in nodes:
        if node.use_speed_limit or node.is_property_set("speed_limit"):
            return node.speed_limit * unit_scale(scene)
    part = part_of(scene, nodes[0].id_data, TRACK) if nodes else None
    top = TrackSettings.of(part).vehicle.top_speed * unit_scale(scene) if part else 0.0
    return pit_speed(top)


def _set_limit(_self: object, speed: float) -> None:
    for node in _nodes():
        if is_local(node.id_data):
            write_fields(node, {"speed_limit": speed}, unit_scale(bpy.context.scene))


def _suggest_limit(on: bool) -> None:
    """A node that has never had a limit takes the one that the panel shows."""
    limit = _get_limit(None) / unit_scale(bpy.context.scene)
    for node in _nodes() if on and limit else ():
        unset = not (node.use_speed_limit or node.is_property_set("speed_limit"))
        if unset and is_local(node.id_data):
            node.speed_limit = limit


@stands_for(NodeSettings, _nodes, but=["name", "line_between"])
class SelectedNodes(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_selected_nodes"

    racing_line: float = mirror(NodeSettings, "racing_line", _nodes, get=_get_line, set=_set_line)
    checkpoint: bool
    span: str
    pinned: bool = mirror(NodeSettings, "pinned", _nodes, _keep_line)
    width: float = mirror(NodeSettings, "width", _nodes, set=_set_width)
    bank: float = mirror(NodeSettings, "bank", _nodes, set=_set_bank)
    manual_heading: bool = mirror(NodeSettings, "manual_heading", _nodes, _keep_headings)
    use_speed_limit: bool = mirror(NodeSettings, "use_speed_limit", _nodes, _suggest_limit)
    speed_limit: float = shown_speed(
        "Speed Limit", "The speed that cars keep to as far as the next node", _get_limit, _set_limit
    )


def _game_markers() -> list[GameMarkerSettings]:
    return [GameMarkerSettings.of(obj) for obj in selected_game_markers(bpy.context)]


@stands_for(GameMarkerSettings, _game_markers)
class SelectedGameMarkers(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_selected_markers"
