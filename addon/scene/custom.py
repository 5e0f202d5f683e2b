"""The artist's own custom properties on a marker."""

import contextlib
import json
from typing import Any

import bpy

from ...core.level import Properties


def read_custom(obj: Any, marker: Any) -> dict[str, Any]:
    values = json.loads(marker.extra) if marker.extra else {}
    values.update({name: _plain(obj[name]) for name in _names(obj)})
    return dict(sorted(values.items()))


def write_custom(obj: Any, marker: Any, values: Properties) -> None:
    """What Blender refuses or would alter, such as a mixed list, is kept aside as JSON."""
    for name in set(_names(obj)) - set(values):
        del obj[name]
    extra = {}
    for name, value in values.items():
        if _is_custom(obj, name):
            if name not in obj or not _same(obj[name], value):
                with contextlib.suppress(KeyError, TypeError, ValueError, OverflowError):
                    obj[name] = value
            if name in obj and _same(obj[name], value):
                continue
            obj.pop(name, None)
        extra[name] = value
    marker.extra = json.dumps(extra) if extra else ""


def _names(obj: Any) -> list[str]:
    return [name for name in obj.keys() if _is_custom(obj, name)]  # noqa: SIM118


def _is_custom(obj: Any, name: str) -> bool:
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
