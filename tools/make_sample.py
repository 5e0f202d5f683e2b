# /// script
# requires-python = "==3.11.*"
# dependencies = ["bpy==4.2.23", "numpy==1.24.3"]
# ///
"""Make sample.blend: `uv run tools/make_sample.py`.

It runs on the oldest Blender that is supported, since that cannot open what the newest saves.
"""

from build import ROOT
from throwaway import start_blender


def main() -> None:
    bpy = start_blender()
    bpy.ops.trackwright.add_sample_level()
    camera = bpy.context.scene.camera
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        for space in area.spaces:
            if space.type == "VIEW_3D":
                space.clip_start, space.clip_end = 1.0, 5000.0
                space.overlay.show_floor = space.overlay.show_relationship_lines = False
                space.overlay.show_axis_x = space.overlay.show_axis_y = False
                space.shading.background_type = "WORLD"
                space.overlay.show_cursor = False
                view = space.region_3d
                view.view_rotation = camera.rotation_euler.to_quaternion()
                view.view_location, view.view_distance = (45.0, 20.0, 20.0), 620.0
            elif space.type == "FILE_BROWSER" and space.params:
                space.params.directory = b"//"
    screen = bpy.context.window.screen
    timeline = next(area for area in screen.areas if area.ui_type == "TIMELINE")
    frames = next(region for region in timeline.regions if region.type == "WINDOW")
    with bpy.context.temp_override(area=timeline, region=frames):
        bpy.ops.action.view_all()
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(ROOT / "sample.blend"), compress=True)


if __name__ == "__main__":
    main()
