"""Takes the picture for docs/real-circuits.md, of an invented circuit in GeoJSON."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

if TYPE_CHECKING:
    from stage import Stage, Steps

_CORNERS = (
    *((-60, -170), (110, -170), (250, -170), (300, -110), (240, -50), (130, -70), (80, -10)),
    *((170, 50), (270, 90), (250, 180), (130, 170), (20, 80), (-60, 90), (-100, 190)),
    *((-220, 200), (-260, 110), (-180, 20), (-290, -70), (-250, -170)),
)


def _geojson(stage: "Stage") -> str:
    points = np.array(_CORNERS, np.float64)
    for _ in range(3):  # Cuts each corner, as somebody who traces a map would.
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + step / 4, points + 3 * step / 4], axis=1).reshape(-1, 2)
    origin = stage.module("core").Origin(latitude=46.5, longitude=-30.25)
    north, east = stage.module("core.formats.globe").to_degrees(points, origin)
    line = np.column_stack([east, north]).round(7).tolist()
    geometry = {"type": "LineString", "coordinates": [*line, line[0]]}
    return json.dumps({"type": "Feature", "properties": {"name": "Atlantis"}, "geometry": geometry})


def tutorial(stage: "Stage") -> "Steps":
    path = Path(bpy.app.tempdir, "atlantis.geojson")
    path.write_text(_geojson(stage))
    bpy.data.batch_remove(list(bpy.data.objects))
    overlay = stage.space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    panels = (f"TRACKWRIGHT_PT_{each}" for each in ("track", "export", "origin"))
    yield from stage.open_panels(*panels, alone=True)
    with stage.viewport():
        bpy.ops.ed.undo_push()
        bpy.ops.trackwright.import_level(
            "INVOKE_DEFAULT", True, filepath=str(path), width=12, simplify=True
        )
    yield from stage.wait(4)
    redo = stage.region("HUD")
    yield from stage.click((redo.x + 15, redo.y + 12))
    yield from stage.move((700, 20))
    yield from stage.look((25.0, -35.0), 900.0, 0.55)
    yield from stage.illustrate("real-circuit")
