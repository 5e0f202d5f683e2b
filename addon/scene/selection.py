"""Properties that show the active marker's value, and set it on all the selected ones."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import bpy
import numpy as np

from . import live
from .animation import ROTATION_PATHS, is_animated
from .changes import redraw
from .declared import Declared, add_property
from .fields import unit_scale
from .kind import AnyKind
from .ownership import is_local
from .parts import TRACK, part_of
from .placing import Spot, place
from .properties import NodeSettings
from .typed import Attached, declaration

_Shared = TypeVar("_Shared")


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
) -> Any:
    """A property like `group`'s of that name, which stands for it in all the `sources()`."""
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

    return original.function(**{**original.keywords, "update": redraw}, get=get, set=set_)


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


@stands_for(NodeSettings, _nodes)
class SelectedNodes(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_selected_nodes"

    pinned: bool
    manual_heading: bool = mirror(NodeSettings, "manual_heading", _nodes, _keep_headings)
