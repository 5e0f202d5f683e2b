"""Bake Race against `keyframe_insert`, and the size of a town's bake.

Method. Spa is given hills, so that height and pitch need keys too, and is put in a Blender that
has the built zip installed. One lap lasts about 5,000 frames at 24 a second, and the frame rate is
trimmed to make it exactly that for 20 cars. The bake is the whole operator: reading the scene,
simulating, building the cars and keying them and their wheels. The baseline only writes the bodies'
motion, already worked out, to as many empties: a key at every frame, with one `keyframe_insert` for
a whole location. It neither thins keys nor turns wheels.

The cost per car is the bake's time over cars and frames, since a longer grid takes longer to get
round. "Flat" allows a quarter more at 200 cars than at 20.

The town is the tests' highway with its streets, where cars seldom stand still. With a key at every
frame and no wheels, 450 cars for a minute made a file of 113 MB there. It is saved uncompressed.

One car is baked for a second on grids with a light at each junction, baked again, and cleared.
"Linear" allows half as much again for each junction on 30 by 30 blocks as on 10 by 10.
"""

import math
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from measure import ROOT, Figure, best_times, circuit_path, report

from throwaway import installed, start_blender

sys.path.insert(0, str(ROOT / "tests"))
from support.towns import highway
from trackwright import Level, save

LARGE_FILE = 95e6  # Bytes.
FRAMES = 5000
FEW, MANY = 20, 200
SMALL, LARGE = 10, 30  # Blocks along a town's side.
OTHER_CURVES = [("rotation_euler", axis) for axis in range(3)]
OTHER_CURVES += [(f'["{name}"]', -1) for name in ("distance", "place", "lap")]


def add_hilly_spa(scene: Any) -> None:
    level = installed("core.formats").load(circuit_path("Spa"))
    nodes = [
        replace(node, position=(x, y, 20.0 * math.sin(x / 300.0) * math.cos(y / 400.0)))
        for node in level.track().nodes
        for x, y, _ in [node.position]
    ]
    track = replace(level.track(), nodes=tuple(nodes))
    installed("addon.scene.writer").add_level(scene, replace(level, tracks=(track,)))


def keys_of(car: Any) -> tuple[list[Any], dict[tuple[str, int], list[Any]]]:
    """Each frame's location, and the frames and values of the other curves."""
    find, frames = installed("addon.scene.animation").find_curve, range(1, FRAMES + 1)
    axes = [find(car, "location", axis) for axis in range(3)]
    locations = [(frame, [curve.evaluate(frame) for curve in axes]) for frame in frames]
    others = {}
    for path, index in OTHER_CURVES:
        curve = find(car, path, max(index, 0))
        values = [(frame, curve.evaluate(frame)) for frame in frames]
        others[path, index] = values[:1] + [b for a, b in pairwise(values) if a[1] != b[1]]
    return locations, others


def town_bytes(bpy: Any) -> int:
    bpy.ops.wm.read_homefile(use_empty=True)
    with tempfile.TemporaryDirectory() as folder:
        level, file = Path(folder, "town.json"), Path(folder, "town.blend")
        save(Level(roads=highway()), level)
        bpy.ops.trackwright.import_level(filepath=str(level))
        bpy.ops.trackwright.bake_traffic(cars=450, seconds=60, seed=1)
        bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=False)
        return file.stat().st_size


def town_times(bpy: Any, blocks: int) -> list[float]:
    """The seconds that baking, baking again and clearing take."""
    bpy.ops.wm.read_homefile(use_empty=True)
    ops = bpy.ops.trackwright
    ops.city_grid(columns=blocks, rows=blocks, control="light")
    bake = partial(ops.bake_traffic, cars=1, seconds=1)
    return best_times(bake, bake, partial(ops.clear_bake, kind="traffic"), repeats=2)


def town_figures(bpy: Any) -> Iterator[Figure]:
    times = zip(town_times(bpy, SMALL), town_times(bpy, LARGE), strict=True)
    for name, (small, large) in zip(("Baking", "Baking again", "Clearing"), times, strict=True):
        yield Figure(
            f"{name}, for each junction of {LARGE} by {LARGE} blocks against {SMALL} by {SMALL}",
            large / small * ((SMALL + 1) / (LARGE + 1)) ** 2,
            f"{large:.2f} s against {small:.2f} s",
            at_most=1.5,
        )


def insert_keys(bpy: Any, cars: list[Any]) -> None:
    for locations, others in cars:
        obj = bpy.data.objects.new("Baseline", None)
        for frame, location in locations:
            obj.location = location
            obj.keyframe_insert("location", frame=frame)
        for (path, index), keys in others.items():
            owner, key = (obj, path[2:-2]) if index < 0 else (obj.rotation_euler, index)
            for frame, value in keys:
                owner[key] = value
                obj.keyframe_insert(path, index=index, frame=frame)


def main() -> int:
    bpy = start_blender()
    scene, stored = bpy.context.scene, installed("addon.bake.stored")
    add_hilly_spa(scene)
    frames = {}

    def bake(cars: int) -> None:
        bpy.ops.trackwright.bake_race(cars=cars, laps=1, seed=1)
        frames[cars] = scene.frame_end - scene.frame_start + 1

    bake(FEW)
    scene.render.fps_base = (frames[FEW] - 1) / (FRAMES - 1.01)
    bake(FEW)
    keys = [keys_of(car) for car in stored.cars_of(stored.last_bake(scene, "race")).values()]
    few, baseline, many = best_times(
        lambda: bake(FEW), lambda: insert_keys(bpy, keys), lambda: bake(MANY), repeats=1
    )
    seconds = frames[FEW] * scene.render.fps_base / scene.render.fps
    costs = [1e6 * time / cars / frames[cars] for cars, time in ((FEW, few), (MANY, many))]
    size = town_bytes(bpy)
    return report(
        [
            Figure(
                "Bake Race against keyframe_insert",
                baseline / few,
                f"{FEW} cars for {frames[FEW]} frames in {few:.2f} s, {seconds / few:.0f} times "
                f"real time, against {baseline:.1f} s",
                at_least=15.0,
            ),
            Figure(
                f"Cost per car, {MANY} cars against {FEW}",
                costs[1] / costs[0],
                f"{costs[1]:.1f} against {costs[0]:.1f} microseconds for each car and frame",
                at_most=1.25,
            ),
            Figure(
                "A town's bake against 95 MB",
                size / LARGE_FILE,
                f"{size / 1e6:.1f} MB for 450 cars and a minute",
                at_most=0.25,
            ),
            *town_figures(bpy),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
