"""The tools' keys: in the status bar, T on the keyboard, and keeping clear of the keymap's own."""

from collections.abc import Iterator
from typing import Literal

import bpy

from ..viewport.gestures import PenTool
from ..viewport.pointer import active_tool
from ..viewport.tools import TOOLS, TRACKWRIGHT_OT_switch_tool

_SWITCH_KEYMAP = "3D View Generic"  # Where Blender's own T is. An add-on's keys come first.
_SWITCH_KEY: Literal["T"] = "T"
_STAND_INS = {"Industry_Compatible": {"E": "L", "F": "K", "P": "J", "T": "U"}}
"""By keymap: our keys that it needs, here for Rotate, Frame Selected, Parent and Transform."""
_LOOK_EVERY = 0.25  # Seconds. Blender tells nobody when the keymap changes.


def bindings(
    context: bpy.types.Context, tool: type[PenTool] | None = None
) -> Iterator[bpy.types.KeyMapItem]:
    """The artist's keymap item for each key of a tool, or for the key that switches tools."""
    return _items(context.window_manager.keyconfigs.user, tool)


def _items(
    config: bpy.types.KeyConfig | None, tool: type[PenTool] | None
) -> Iterator[bpy.types.KeyMapItem]:
    name = f"3D View Tool: Object, {tool.bl_label}" if tool else _SWITCH_KEYMAP
    keymap = config.keymaps.get(name) if config else None
    for item in reversed(keymap.keymap_items[:]) if keymap else ():
        if item.idname.startswith("trackwright.") and item.map_type == "KEYBOARD":
            yield item


def _suit_keymap() -> float:
    """Change the add-on's defaults, over which the artist's own choices still win."""
    configs = bpy.context.window_manager.keyconfigs
    stand_ins = _STAND_INS.get(configs.active.name, {}) if configs.active else {}
    usual = {new: old for each in _STAND_INS.values() for old, new in each.items()}
    for tool in (None, *TOOLS.values()):
        for item in _items(configs.addon, tool):
            key = usual.get(item.type, item.type)
            if item.type != stand_ins.get(key, key):
                item.type = stand_ins.get(key, key)  # type: ignore[assignment]  # Each is a key's name.
    return _LOOK_EVERY


def _draw_status(header: bpy.types.Header, context: bpy.types.Context) -> None:
    current = active_tool(context)
    for tool in (each for each in TOOLS.values() if each.bl_idname == current):
        for item in bindings(context, tool):
            if item.active:
                header.layout.row(align=True).template_event_from_keymap_item(item, text=item.name)


def register() -> None:
    bpy.types.STATUSBAR_HT_header.prepend(_draw_status)
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = config.keymaps.new(_SWITCH_KEYMAP, space_type="VIEW_3D")
        keymap.keymap_items.new(TRACKWRIGHT_OT_switch_tool.bl_idname, _SWITCH_KEY, "PRESS")
    bpy.app.timers.register(_suit_keymap, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_suit_keymap):
        bpy.app.timers.unregister(_suit_keymap)
    if config := bpy.context.window_manager.keyconfigs.addon:
        items = config.keymaps.new(_SWITCH_KEYMAP, space_type="VIEW_3D").keymap_items
        for item in [each for each in items if each.idname.startswith("trackwright.")]:
            items.remove(item)
    bpy.types.STATUSBAR_HT_header.remove(_draw_status)
