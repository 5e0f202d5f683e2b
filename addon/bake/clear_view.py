"""Keeping empties and other editing aids out of a viewport that looks through a bake's camera.

The artist can leave that view in many ways, so each redraw checks, and no file saves the change.
"""

from collections.abc import Iterator

import bpy
from bpy.app import handlers

from ..scene.tags import role_of
from .filming import CAMERA_ROLES

_AIDS = (
    *("show_extras", "show_relationship_lines", "show_object_origins", "show_outline_selected"),
    *("show_cursor", "show_floor", "show_axis_x", "show_axis_y"),
)

_hidden: dict[int, list[str]] = {}
"""By a viewport's address: the aids that it showed before."""
_handles: list[object] = []


def is_filming(scene: bpy.types.Scene, space: bpy.types.SpaceView3D) -> bool:
    """Whether the viewport looks through the chase camera or a trackside one."""
    camera = space.camera if space.use_local_camera else scene.camera
    through = space.region_3d is not None and space.region_3d.view_perspective == "CAMERA"
    return through and camera is not None and role_of(camera) in CAMERA_ROLES


def refresh() -> None:
    manager = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for space in _viewports(window.screen):
            _show_aids(space, not is_filming(window.scene, space))


def _viewports(screen: bpy.types.Screen) -> Iterator[bpy.types.SpaceView3D]:
    spaces = (space for area in screen.areas for space in area.spaces)
    return (space for space in spaces if isinstance(space, bpy.types.SpaceView3D))


def _show_aids(space: bpy.types.SpaceView3D, wanted: bool) -> None:
    key, overlay = space.as_pointer(), space.overlay
    if wanted:
        for name in _hidden.pop(key, ()):
            setattr(overlay, name, True)
    elif key not in _hidden:
        _hidden[key] = [name for name in _AIDS if getattr(overlay, name)]
        for name in _hidden[key]:
            setattr(overlay, name, False)


def _notice() -> None:
    """Nothing may be written during a redraw."""
    scene, space = bpy.context.scene, bpy.context.space_data
    if isinstance(space, bpy.types.SpaceView3D):
        stale = is_filming(scene, space) != (space.as_pointer() in _hidden)
        if stale and not bpy.app.timers.is_registered(refresh):
            bpy.app.timers.register(refresh)


@handlers.persistent
def _give_back(*_arguments: object) -> None:
    for screen in bpy.data.screens if _hidden else ():
        for space in _viewports(screen):
            _show_aids(space, True)
    _hidden.clear()


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_notice, (), "WINDOW", "POST_PIXEL"))
    for listeners in (handlers.save_pre, handlers.load_pre):
        listeners.append(_give_back)


def unregister() -> None:
    _give_back()
    for listeners in (handlers.save_pre, handlers.load_pre):
        listeners.remove(_give_back)
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    if bpy.app.timers.is_registered(refresh):
        bpy.app.timers.unregister(refresh)
