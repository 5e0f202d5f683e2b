"""The artist's own custom properties on a marker, and on a road."""

import contextlib
import json
from typing import Any

import bpy

from ...core.level import Properties
from . import journal
from .changes import CHANGES
from .properties import LinkSettings, MarkerSettings


def read_custom(obj: bpy.types.Object, marker: MarkerSettings) -> dict[str, Any]:
    values = json.loads(marker.extra) if marker.extra else {}
    values.update({name: _plain(obj[name]) for name in custom_names(obj)})
    return dict(sorted(values.items()))


def write_custom(obj: bpy.types.Object, marker: MarkerSettings, values: Properties) -> None:
    """What Blender refuses or would alter, such as a mixed list, is kept aside as JSON."""
    CHANGES.add(obj.session_uid)
    for name in set(custom_names(obj)) - set(values):
        hold_custom(obj, name)
        del obj[name]
    extra = {}
    for name, value in values.items():
        if _is_custom(obj, name):
            if not _has(obj, name) or not _same(obj[name], value):
                hold_custom(obj, name)
                with contextlib.suppress(KeyError, TypeError, ValueError, OverflowError):
                    obj[name] = value
            if _has(obj, name) and _same(obj[name], value):
                continue
            obj.pop(name, None)
        extra[name] = value
    journal.put(marker, extra=json.dumps(extra) if extra else "")


def link_properties(link: LinkSettings) -> dict[str, Any]:
    """A road is no object, so all of its properties are kept as JSON."""
    return json.loads(link.extra) if link.extra else {}


def set_link_properties(link: LinkSettings, values: Properties) -> None:
    if (text := json.dumps(dict(values)) if values else "") != link.extra:
        journal.put(link, extra=text)


def hold_custom(obj: bpy.types.Object, name: str) -> None:
    """Note a custom property that is about to change, with its limits and tooltip."""
    value, settings = obj.get(name), None
    with contextlib.suppress(KeyError, TypeError):  # A group has none.
        settings = obj.id_properties_ui(name).as_dict()
    if hasattr(value, "to_dict") or hasattr(value, "to_list"):
        value = value.to_dict() if hasattr(value, "to_dict") else value.to_list()
    journal.on_failure(_restore, obj, name, _has(obj, name), value, settings)


def _restore(obj: bpy.types.Object, name: str, present: bool, value: Any, settings: Any) -> None:
    obj.pop(name, None)
    if present:
        obj[name] = value
        if settings:
            obj.id_properties_ui(name).update(**settings)


def custom_names(obj: bpy.types.Object) -> list[str]:
    return [name for name in obj.keys() if _is_custom(obj, name)]  # noqa: SIM118


def _has(obj: bpy.types.Object, name: str) -> bool:
    return name in obj  # type: ignore[operator]  # The stubs lack `__contains__`.


def _is_custom(obj: bpy.types.Object, name: str) -> bool:
    """Before Blender 5.0, add-ons' settings are stored among the custom properties."""
    registered = obj.bl_rna.properties.get(name)
    return not (registered and registered.is_runtime) and name not in {"cycles", "_RNA_UI"}


def _same(stored: Any, value: Any) -> bool:
    return json.dumps(_plain(stored), sort_keys=True) == json.dumps(value, sort_keys=True)


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "items"):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list) or hasattr(value, "to_list"):
        return [_plain(each) for each in value]
    return value
