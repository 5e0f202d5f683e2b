"""What one step of a drag costs on a smooth track, with the overlay and the road mesh both fresh.

Spa is simplified to about 100 smooth nodes, and keeps its racing line optimal. A step moves a node
by 2 m, runs Blender's view-layer update, in which the add-on rebuilds the mesh, and gets all the
overlay's arrays and the problems. The racing line and the diagnostics wait, as they do in any drag.
There is no mouse here, so the add-on is told that an operator holds it. Uploading to the GPU is
not included. The yardstick is the first release on Spa's 1,401 straight nodes, with no mesh. The
jobs take turns, and each one's best time counts.

The long track is ten laps of that Spa, each a little to the side of the last, so it has ten times
the length, the nodes and the bends.
"""

import itertools
import math
import sys
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from first_release import overlay_timer
from measure import Figure, best_times, circuit_path, report
from overlay import TRACK, bpy, drags, live, overlay, problems

from throwaway import installed

NODES = 100
STEPS = 4
DRIFT = 300.0  # Metres: the radius of the circle round which the laps wander.


def simplified(track: Any) -> Any:
    """With the tolerance that comes nearest to `NODES`."""
    simplify = installed("core.track.simplify").simplify
    tracks = (simplify(track, tolerance) for tolerance in (0.3, 0.5, 0.7, 1.0, 1.5))
    best = min(tracks, key=lambda each: abs(len(each.nodes) - NODES))
    return replace(best, name="Smooth", keep_optimal=True)


def ten_laps(track: Any) -> Any:
    geometry = installed("core.track.geometry").compile_track(track)
    rows = [row for row in geometry.topology.main if row < len(track.nodes)]
    nodes = []
    for i, (lap, row) in enumerate(itertools.product(range(10), rows)):
        angle = math.tau * (lap + geometry.stations[row] / geometry.length) / 10.0
        x, y, z = track.nodes[row].position
        position = x + DRIFT * math.cos(angle), y + DRIFT * math.sin(angle), z
        following = (i + 1) % (10 * len(rows)) + 1
        nodes.append(replace(track.nodes[row], id=i + 1, position=position, next=following))
    return replace(track, name="Long", start=1, nodes=tuple(nodes))


class Drag:
    """A track in a scene of its own."""

    def __init__(self, track: Any) -> None:
        self.scene = bpy.data.scenes.new(track.name)
        self.layer, level = self.scene.view_layers[0], installed("core.level").Level((track,))
        self.layer.update()  # Blender calls no handler for a scene's first update.
        (self.part,) = installed("addon.scene.writer").add_level(self.scene, level)
        self.node = self.part.objects[len(track.nodes) // 2]
        self.shifts = itertools.cycle((2.0, 2.0, -2.0, -2.0))
        with bpy.context.temp_override(scene=self.scene, view_layer=self.layer):
            self.layer.update()
            self.look()

    def look(self) -> Any:
        if not list(overlay.drawings(bpy.context)) or problems(self.scene) is None:
            raise RuntimeError("There is no overlay.")
        return live.view_of(self.scene, self.part, TRACK)

    def steps(self, count: int = STEPS) -> None:
        mesh = TRACK.settings(self.part).mesh.data
        with bpy.context.temp_override(scene=self.scene, view_layer=self.layer):
            for _ in range(count):
                view, shape = live.view_of(self.scene, self.part, TRACK), mesh.trackwright_stamp
                self.node.location.x += next(self.shifts)
                self.layer.update()
                if self.look() is view or mesh.trackwright_stamp == shape:
                    raise RuntimeError("The overlay or the mesh did not follow the move.")

    def describe(self) -> str:
        geometry = live.view_of(self.scene, self.part, TRACK).compiled
        faces = len(TRACK.settings(self.part).mesh.data.polygons)
        return f"{len(geometry.track.nodes):,} nodes, {len(geometry.ids):,} gates, {faces:,} faces"


def step_time(drag: Drag) -> float:
    with patch.object(drags, "is_held", lambda: True):
        return best_times(drag.steps, repeats=3)[0] / STEPS


def main() -> int:
    smooth = simplified(installed("core.formats").load(circuit_path("Spa")).track())
    short, long = Drag(smooth), Drag(ten_laps(smooth))
    with overlay_timer(circuit_path("Spa")) as yardstick:
        rounds = [(yardstick(), step_time(short), step_time(long)) for _ in range(12)]
    straight, step, long_step = map(min, zip(*rounds, strict=True))
    return report(
        [
            Figure(
                "A step on the smooth Spa, over the first release's overlay",
                step / straight,
                f"{step * 1e3:.1f} ms against {straight * 1e3:.1f} ms; {short.describe()}",
                at_most=1.0,
            ),
            Figure(
                "A step on ten times the length, over the first release's overlay",
                long_step / straight,
                f"{long_step * 1e3:.1f} ms; {long.describe()}",
                at_most=3.0,
            ),
            Figure(
                "The same, over the smooth Spa's step",
                long_step / step,
                f"{long_step * 1e3:.1f} ms against {step * 1e3:.1f} ms",
                at_most=3.0,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
