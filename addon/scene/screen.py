"""The parts of the interface that a context may lack, as it does in a script."""

import bpy

from ...core.errors import TrackwrightError

NO_VIEWPORT = "Point at a 3D viewport"


def viewport_in(area: bpy.types.Area | None) -> bpy.types.SpaceView3D | None:
    space = area.spaces.active if area else None
    return space if isinstance(space, bpy.types.SpaceView3D) else None


def space_of(context: bpy.types.Context) -> bpy.types.SpaceView3D:
    if isinstance(space := context.space_data, bpy.types.SpaceView3D):
        return space
    raise TrackwrightError(f"{NO_VIEWPORT}.")


def region_of(context: bpy.types.Context) -> bpy.types.Region:
    if region := context.region:
        return region
    raise TrackwrightError(f"{NO_VIEWPORT}.")


def eye_of(context: bpy.types.Context) -> bpy.types.RegionView3D:
    """How the region looks at the scene."""
    if eye := context.region_data:
        return eye
    raise TrackwrightError(f"{NO_VIEWPORT}.")


def is_playing(context: bpy.types.Context) -> bool:
    return context.screen is not None and context.screen.is_animation_playing


def set_header(context: bpy.types.Context, text: str | None) -> None:
    """None gives the area's header back to Blender."""
    if context.area:
        context.area.header_text_set(text)


def set_status(context: bpy.types.Context, text: str | None) -> None:
    """None gives the status bar back to Blender."""
    if context.workspace:
        context.workspace.status_text_set(text)
