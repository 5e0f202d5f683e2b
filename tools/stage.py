"""Runs inside a windowed Blender: plays a scenario with real clicks and keys.

A scenario is a generator function that takes a Stage. Each `yield` lets Blender handle events and
redraw, so write `yield from stage.click(...)`. window.py starts this.
"""

import importlib
import os
import runpy
import shutil
import subprocess
import sys
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

Steps = Iterator[None]
Pixel = tuple[int, int]

_PACKAGE = "bl_ext.user_default.trackwright"


class Stage:
    def __init__(self, pictures: Path) -> None:
        self.pictures = pictures
        self.mouse: Pixel = (700, 500)

    @property
    def window(self) -> bpy.types.Window:
        return bpy.context.window_manager.windows[0]

    @property
    def area(self) -> bpy.types.Area:
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    @property
    def space(self) -> bpy.types.SpaceView3D:
        return self.area.spaces.active

    def region(self, name: str = "WINDOW") -> bpy.types.Region:
        return next(region for region in self.area.regions if region.type == name)

    def viewport(self) -> Any:
        """A `with` block in which operators run as if from the 3D viewport."""
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region())

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"{_PACKAGE}.{name}")

    def level(self) -> Any:
        return self.module("addon.scene.reader").read_level(bpy.context.scene)

    def pixel(self, point: Sequence[float]) -> Pixel:
        """Where a 2D or 3D world point is in the window."""
        region = self.region()
        x, y = location_3d_to_region_2d(region, self.space.region_3d, Vector(point).to_3d())
        return round(region.x + x), round(region.y + y)

    def handle(self, name: str) -> Pixel:
        """Where one of the active node's handles is, such as "BANK"."""
        gizmos = self.module("addon.viewport.gizmos")
        with self.viewport():
            return self.pixel(gizmos.handle_places(bpy.context)[name])

    def wait(self, frames: int = 2) -> Steps:
        for _ in range(frames):
            yield

    def send(self, key: str, value: str, **modifiers: Any) -> Steps:
        self.window.event_simulate(key, value, x=self.mouse[0], y=self.mouse[1], **modifiers)
        yield from self.wait()

    def move(self, pixel: Pixel, **modifiers: bool) -> Steps:
        self.mouse = pixel
        yield from self.send("MOUSEMOVE", "NOTHING", **modifiers)

    def press(self, key: str, **modifiers: Any) -> Steps:
        yield from self.send(key, "PRESS", **modifiers)
        yield from self.send(key, "RELEASE", **modifiers)

    def click(self, pixel: Pixel, **modifiers: bool) -> Steps:
        yield from self.move(pixel, **modifiers)
        yield from self.press("LEFTMOUSE", **modifiers)

    def drag(self, start: Pixel, end: Pixel) -> Steps:
        yield from self.move(start)
        yield from self.send("LEFTMOUSE", "PRESS")
        yield from self.move(((start[0] + end[0]) // 2, (start[1] + end[1]) // 2))
        yield from self.move(end)
        yield from self.send("LEFTMOUSE", "RELEASE")

    def look(self, centre: Sequence[float], distance: float, tilt: float = 0.7) -> Steps:
        """Look north, `tilt` radians up from straight down."""
        view = self.space.region_3d
        view.view_location, view.view_distance = Vector(centre).to_3d(), distance
        view.view_rotation = Euler((tilt, 0.0, 0.0)).to_quaternion()
        self.space.clip_start, self.space.clip_end = 0.5, max(2000.0, 8.0 * distance)
        yield from self.wait()

    def open_sidebar(self) -> Steps:
        self.space.show_region_ui = True
        yield from self.wait(4)
        self.region("UI").active_panel_category = "Trackwright"
        self.area.tag_redraw()
        yield from self.wait(4)

    def button(
        self,
        operator: str,
        region: str = "UI",
        across: Sequence[float] = (1 / 4, 0.6),
        below: int = 30,
    ) -> Iterator[None]:
        """Click an operator's button, such as "trackwright.bake_race", found by hovering.

        A sidebar is searched at these shares of its width, from `below` pixels under its top.
        """
        where = self.region(region)
        wanted = f"bpy.ops.{operator}("
        if where.height > where.width:
            columns = [where.x + int(where.width * share) for share in across]
            rows = range(where.y + where.height - below, where.y, -15)
            places = [(x, y) for y in rows for x in columns]
        else:
            places = [(x, where.y + where.height // 2) for x in range(where.x, where.width, 40)]
        for place in places:
            self.mouse = place
            self.window.event_simulate("MOUSEMOVE", "NOTHING", x=place[0], y=place[1])
            yield from self.wait()
            with bpy.context.temp_override(window=self.window, area=self.area, region=where):
                if bpy.ops.ui.copy_python_command_button.poll():
                    bpy.ops.ui.copy_python_command_button()
                    if bpy.context.window_manager.clipboard.startswith(wanted):
                        break
        else:
            raise AssertionError(f"No enabled button for {operator} is in sight.")
        yield from self.press("LEFTMOUSE")

    def popover_button(self, panel: str, operator: str) -> Steps:
        """Open a popover, such as "TRACKWRIGHT_PT_markers", and click an operator's button."""
        x, top = self.area.x + self.area.width // 2, self.area.y + self.area.height - 150
        yield from self.move((x, top))
        with self.viewport():
            bpy.ops.wm.call_panel(name=panel)
        manager = bpy.context.window_manager
        manager.clipboard = ""
        for y in range(top, top - 300, -20):
            yield from self.move((x, y))
            yield from self.press("C", ctrl=True)  # Copies the hovered button's command.
            if manager.clipboard.startswith(f"bpy.ops.{operator}("):
                break
        else:
            raise AssertionError(f"{panel} has no enabled button for {operator}.")
        yield from self.press("LEFTMOUSE")
        yield from self.press("ESC")

    def open_panels(self, *names: str, alone: bool = False) -> Steps:
        """Expand the named panels, or all, by registering them anew before they are first drawn.

        With `alone`, the others are folded.
        """
        addon = self.module("addon")
        panels = [c for c in addon._classes(addon._modules()) if issubclass(c, bpy.types.Panel)]
        for panel in reversed(panels):
            bpy.utils.unregister_class(panel)
        for panel in panels:
            if not names or panel.__name__ in names:
                panel.bl_options = set(getattr(panel, "bl_options", ())) - {"DEFAULT_CLOSED"}
            elif alone and "HIDE_HEADER" not in getattr(panel, "bl_options", ()):
                panel.bl_options = {*getattr(panel, "bl_options", ()), "DEFAULT_CLOSED"}
            bpy.utils.register_class(panel)
        yield from self.open_sidebar()

    def photograph(self, name: str) -> Steps:
        yield from self.wait(4)
        path = str(self.pictures / name)
        if shutil.which("import"):  # Blender's own screenshot is black on a virtual screen.
            subprocess.run(["import", "-window", "root", path], check=True)
        else:
            with self.viewport():
                bpy.ops.screen.screenshot(filepath=path)

    def illustrate(self, name: str) -> Steps:
        """A picture for the manual: only the viewport, in a small file. It needs ImageMagick."""
        system = bpy.context.preferences.system
        system.viewport_aa = "FXAA"
        self.area.tag_redraw()
        yield from self.photograph(f"{name}.png")
        system.viewport_aa = "OFF"
        area, path = self.area, self.pictures / f"{name}.png"
        crop = f"{area.width}x{area.height}+{area.x}+{self.window.height - area.y - area.height}"
        options = ["-crop", crop, "+repage", "-strip", "+dither", "-colors", "255"]
        subprocess.run(["convert", path, *options, f"PNG8:{path}"], check=True)


def _install(archive: Path) -> None:
    """Keep a copy with its bytecode for window.py, since compiling the add-on takes seconds."""
    kept = archive.with_name("extensions")
    if kept.exists():
        bpy.ops.preferences.addon_enable(module=_PACKAGE)
        return
    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    shutil.copytree(bpy.utils.user_resource("EXTENSIONS"), kept)


def _perform(archive: str, script: str, name: str, pictures: str, draft: str = "") -> Steps:
    stage = Stage(Path(pictures))
    if draft:
        bpy.context.preferences.system.use_overlay_smooth_wire = False
        overlay = stage.space.overlay
        overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
        overlay.show_ortho_grid = False
    bpy.context.preferences.view.smooth_view = 0
    bpy.context.preferences.view.show_tooltips = False
    bpy.context.preferences.system.viewport_aa = "OFF"  # Each sample is a redraw, on the CPU.
    yield from stage.move(stage.mouse)
    yield from stage.press("ESC")  # Closes the splash screen.
    with stage.viewport():
        _install(Path(archive))
    assert _PACKAGE in bpy.context.preferences.addons, "Blender could not enable the add-on."
    yield from stage.wait()
    sys.path.insert(0, str(Path(script).parent))
    yield from runpy.run_path(script)[name](stage)


def _advance(steps: Steps) -> float:
    try:
        next(steps)
    except BaseException as error:  # noqa: BLE001  Blender would swallow it and stay open.
        complete = isinstance(error, StopIteration)
        print("Scenario complete" if complete else traceback.format_exc(), flush=True)
        sys.stderr.flush()
        os._exit(not complete)
    return 0.02


if __name__ == "__main__":
    _steps = _perform(*sys.argv[sys.argv.index("--") + 1 :])
    bpy.app.timers.register(lambda: _advance(_steps), first_interval=1.0, persistent=True)
