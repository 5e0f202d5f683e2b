"""What a fitted terrain of 250,000 vertices adds to one step of a drag.

Three scenes hold the smooth Spa of live.py, whose step this times: one with no terrain, one with
hills, and one with the same hills fitted. They take turns, and each one's best time counts. The
fit follows once the drag is over, and that pause is given too.
"""

import sys
import time
from typing import Any

import numpy as np
from live import Drag, bpy, drags, simplified, step_time
from measure import Figure, circuit_path, report

from throwaway import installed

SIDE = 500  # Vertices.
NOISE = 1.1
"""Two runs of the same step differ by up to this."""


def add_hills(drag: Drag) -> Any:
    centres = np.array([node.location[:2] for node in drag.part.objects if node.type == "EMPTY"])
    spans = zip(centres.min(axis=0) - 200.0, centres.max(axis=0) + 200.0, strict=True)
    x, y = (each.ravel() for each in np.meshgrid(*(np.linspace(*span, SIDE) for span in spans)))
    firsts = (np.arange(SIDE - 1)[:, None] * SIDE + np.arange(SIDE - 1)).reshape(-1, 1)
    points = np.column_stack([x, y, 12.0 * np.sin(x / 90.0) * np.cos(y / 70.0)])
    mesh = bpy.data.meshes.new("Hills")
    mesh.from_pydata(points.tolist(), [], (firsts + np.array((0, 1, SIDE + 1, SIDE))).tolist())
    drag.scene.collection.objects.link(obj := bpy.data.objects.new("Hills", mesh))
    return obj


def pause(drag: Drag, hills: Any) -> float:
    """From the end of a drag until the terrain has followed."""

    def heights() -> float:
        vertices = hills.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        return float(installed("addon.scene.stamps").column(vertices, "co", 3, np.float32).sum())

    with bpy.context.temp_override(scene=drag.scene, view_layer=drag.layer):
        before, start = heights(), time.perf_counter()
        drags.forget()
        drag.node.location.z += 5.0
        drag.layer.update()
        seconds = time.perf_counter() - start
        if heights() == before:
            raise RuntimeError("The terrain did not follow the move.")
    return seconds


def main() -> int:
    track = simplified(installed("core.formats").load(circuit_path("Spa")).track())
    bare, plain, fitted = (Drag(track) for _ in range(3))
    add_hills(plain)
    hills = add_hills(fitted)
    with bpy.context.temp_override(scene=fitted.scene, view_layer=fitted.layer):
        bpy.ops.trackwright.fit_terrain(terrain=hills.name)
    rounds = [[step_time(each) for each in (bare, plain, fitted)] for _ in range(12)]
    without, unfitted, step = map(min, zip(*rounds, strict=True))
    seconds = min(pause(fitted, hills) for _ in range(3))
    return report(
        [
            Figure(
                "A step with a fitted terrain, over one with no terrain",
                step / without,
                f"{step * 1e3:.1f} ms against {without * 1e3:.1f} ms; {fitted.describe()}",
                at_most=NOISE,
            ),
            Figure(
                "The same, over one with that terrain unfitted",
                step / unfitted,
                f"against {unfitted * 1e3:.1f} ms; the fit then follows in {seconds:.1f} s",
                at_most=NOISE,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
