"""What one step of dragging a waypoint costs in a large town, against a small one.

The towns are grids of 5 by 5 and 30 by 30 waypoints with lights, and the middle one is dragged. A
step moves it by 2 m and runs Blender's view-layer update with the add-on's handlers. It then gets
all the overlay's arrays and the problems, and runs the code of every panel of the sidebar, folded
or not, on a layout that reads each field. There is no mouse here, so the add-on is told that an
operator holds it.

There is no GPU either. So the time leaves out uploading the shapes that are new, whose points are
counted instead, and painting the frame, which costs what it does when the view turns.

Three more times are given apart: Blender's own update, which is part of a step; the first step of
a drag; and the release, with the whole town's diagnostics. The jobs take turns, and each one's
best time counts.
"""

import itertools
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from inspect import getattr_static
from typing import Any
from unittest.mock import patch

from measure import Figure, report, without_handlers

from throwaway import installed, start_blender

bpy = start_blender()
drags, overlay = installed("addon.scene.drags"), installed("addon.viewport.overlay")
parts, level = installed("addon.scene.parts"), installed("core.level")
addon, layout = installed("addon"), installed("addon.ui.layout")
PANELS = [x for x in addon._classes(addon._modules()) if issubclass(x, layout.Sidebar)]

BLOCK = 80.0
STEPS = 4
ROUNDS = 5


class Layout:
    """Takes whatever a panel asks of it, and reads each field as Blender would."""

    def prop(self, owner: Any, name: str, **_options: Any) -> None:
        getattr(owner, name)

    def __getattr__(self, _name: str) -> Callable[..., "Layout"]:
        return lambda *_arguments, **_options: Layout()


class Panel:
    """Stands for an instance of a panel's class, which only Blender can make."""

    def __init__(self, panel: Any) -> None:
        self._panel, self.layout = panel, Layout()

    def __getattr__(self, name: str) -> Any:
        found = getattr_static(self._panel, name)
        return found.__get__(self, self._panel) if hasattr(found, "__get__") else found


def grid(size: int, shape: str) -> Any:
    """Each waypoint is a little off its place, as in a drawn town."""
    waypoints, links = [], []
    for id_, (row, column) in enumerate(itertools.product(range(size), repeat=2), 1):
        position = column * BLOCK + id_ * 7 % 5, row * BLOCK + id_ * 3 % 7, 0.0
        waypoints.append(level.Waypoint(id_, position, "light"))
        links += [level.Link(id_ - 1, id_)] if column else []
        links += [level.Link(id_ - size, id_)] if row else []
    return replace(level.Roads("right", tuple(waypoints), tuple(links)), shape=shape)


class Drag:
    """A town in a scene of its own."""

    def __init__(self, roads: Any, id_: int) -> None:
        self.scene = bpy.data.scenes.new("Town")
        self.layer = self.scene.view_layers[0]
        self.layer.update()  # Blender calls no handler for a scene's first update.
        (part,) = installed("addon.scene.writer").add_level(self.scene, level.Level(roads=roads))
        self.waypoint = parts.markers_by_id(part, parts.ROADS)[id_]
        self.shifts = itertools.cycle((2.0,) * (STEPS + 2) + (-2.0,) * (STEPS + 2))
        self.drawn: list[Any] = []
        self.new_points = self.uploaded = 0
        self.best: dict[str, float] = {}
        with bpy.context.temp_override(scene=self.scene, view_layer=self.layer):
            parts.select(bpy.context, [self.waypoint])
            self.look()

    def look(self) -> None:
        before, self.drawn = set(self.drawn), list(overlay.drawings(bpy.context))
        fresh = [each for each in self.drawn if each not in before and hasattr(each, "width")]
        self.new_points = sum(len(each.points) for each in fresh)
        for panel in PANELS:
            if _is_shown(panel):
                for name in ("draw_header", "draw_header_preset", "draw"):
                    if hasattr(panel, name):
                        getattr(Panel(panel), name)(bpy.context)

    def move(self) -> None:
        self.waypoint.location.x += next(self.shifts)
        self.layer.update()

    def step(self) -> None:
        self.move()
        self.look()
        if not self.new_points:
            raise RuntimeError("The overlay did not follow the move.")

    def release(self) -> None:
        drags._end()
        self.look()

    def time(self, name: str, job: Callable[[], None]) -> None:
        start = time.perf_counter()
        job()
        self.best[name] = min(self.best.get(name, 1e9), time.perf_counter() - start)

    def once(self) -> None:
        with bpy.context.temp_override(scene=self.scene, view_layer=self.layer):
            with patch.object(drags, "is_held", lambda: True):
                self.time("first", self.step)
                with without_handlers(bpy):
                    self.time("blender", self.move)
                for _ in range(STEPS):
                    self.time("step", self.step)
                self.uploaded = self.new_points
            self.time("release", self.release)

    def describe(self) -> str:
        ms = {name: f"{seconds * 1e3:.1f} ms" for name, seconds in self.best.items()}
        return (
            f"{ms['step']} (Blender's update {ms['blender']}, {self.uploaded:,} new points; "
            f"first step {ms['first']}, release {ms['release']})"
        )


def _is_shown(panel: Any) -> bool:
    parents = (x for x in PANELS if x.__name__ == getattr(panel, "bl_parent_id", None))
    return all(map(_is_shown, parents)) and (not hasattr(panel, "poll") or panel.poll(bpy.context))


def compared(shape: str) -> Figure:
    small, large = (Drag(grid(size, shape), size // 2 * (size + 1) + 1) for size in (5, 30))
    for _ in range(ROUNDS):
        small.once()
        large.once()
    return Figure(
        f"A step on 30 by 30 {shape} roads, over 5 by 5",
        large.best["step"] / small.best["step"],
        f"{large.describe()} against {small.describe()}",
        at_most=2.0,
    )


def main() -> int:
    # Text is fitted to a sidebar, and there is none.
    with patch.object(layout, "fits", lambda *_arguments, **_options: True):
        return report(map(compared, ("straight", "smooth")))


if __name__ == "__main__":
    sys.exit(main())
