"""An export's options, which the operator takes and the scene remembers."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ..scene.fields import RELATIVE_PATH

OPTIONS = ("axes", "pixels_per_metre", "profile", "image", "merge")


class ExportOptions:
    axes: EnumProperty(
        name="Axes",
        description="The axes and units of the engine that reads the JSON",
        items=(
            ("blender", "Blender", "Z up, right-handed, in metres"),
            ("godot", "Godot", "Y up, right-handed, in metres"),
            ("gltf", "glTF", "Y up, right-handed, in metres"),
            ("unity", "Unity", "Y up, left-handed, in metres"),
            ("unreal", "Unreal", "Z up, left-handed, in centimetres"),
        ),
        options=set(),
    )
    pixels_per_metre: FloatProperty(
        name="Pixels / Metre",
        description="The map's scale. Zero keeps that of a map that is already there, or uses 4",
        min=0.0,
        soft_max=64.0,
        options=set(),
    )
    profile: EnumProperty(
        name="Profile",
        description="What the map holds",
        items=(
            ("full", "Full", "Every layer, and all that is needed to import it again"),
            ("numbered", "Rectangles", "A Waypoints layer of numbered rectangles"),
        ),
        options=set(),
    )
    image: BoolProperty(
        name="Top-Down Picture",
        description="Render the scene from above, as an image layer beside the map",
        options=set(),
    )
    merge: BoolProperty(
        name="Keep Other Layers",
        description="In a map that is already there, replace only Trackwright's layers",
        default=True,
        options=set(),
    )


class ExportSettings(ExportOptions, bpy.types.PropertyGroup):
    attached = bpy.types.Scene, "trackwright_export"

    filepath: StringProperty(
        name="File",
        description="Where the level was last exported. The extension sets the format",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
