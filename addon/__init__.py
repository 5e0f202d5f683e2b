"""The Blender add-on: the only code that imports `bpy`.

Every module here is found and registered: first the Blender classes that it defines, in their
order, then its own `register()` if it has one. A class that others derive from is only a base.
A property group with `attached = owner, name` becomes that property of that type.
"""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

import bpy

from .scene.typed import annotate

EXTENSION = __package__.rpartition(".")[0]
"""The name by which Blender knows the extension."""

_REGISTERED_TYPES = (
    bpy.types.PropertyGroup,
    bpy.types.Operator,
    bpy.types.AddonPreferences,
    bpy.types.FileHandler,
    bpy.types.GizmoGroup,
    bpy.types.Menu,
    bpy.types.UIList,
    bpy.types.Panel,
)


def register() -> None:
    modules = _modules()
    for cls in _classes(modules):
        annotate(cls)
        bpy.utils.register_class(cls)
        if hasattr(cls, "attached"):
            owner, name = cls.attached
            setattr(owner, name, bpy.props.PointerProperty(type=cls))
    for module in modules:
        _release_bpy_at_exit(module)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    modules = _modules()
    for module in reversed(modules):
        if hasattr(module, "unregister"):
            module.unregister()
    for cls in reversed(_classes(modules)):
        if hasattr(cls, "attached"):
            delattr(*cls.attached)
        bpy.utils.unregister_class(cls)


def _release_bpy_at_exit(module: ModuleType) -> None:
    """The `bpy` wheel hangs or crashes at exit if anything still refers to `bpy`.

    Blender and `typing` never let go of some classes, and so of their modules' globals. Python
    empties those at exit only if the module itself is still alive, which this makes sure of.
    """
    vars(module)["_this_module"] = module


def _modules() -> list[ModuleType]:
    found = pkgutil.walk_packages(__path__, f"{__name__}.")
    return [importlib.import_module(each.name) for each in found]


def _classes(modules: list[ModuleType]) -> list[Any]:
    classes = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, _REGISTERED_TYPES)
        and value.__module__ == module.__name__
    ]
    bases = {base for cls in classes for base in cls.__mro__[1:]}
    # A subpanel needs its parent, and anything may need a property group.
    return sorted(
        (cls for cls in classes if cls not in bases),
        key=lambda cls: (
            not issubclass(cls, bpy.types.PropertyGroup),
            hasattr(cls, "bl_parent_id"),
        ),
    )
