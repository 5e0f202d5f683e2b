"""Bake Race against `keyframe_insert`.

Method. Spa is given hills, so that height and pitch need keys too, and is put in a Blender that
has the built zip installed. One lap lasts about 5,000 frames at 24 a second, and the frame rate is
trimmed to make it exactly that for 20 cars. The bake is the whole operator: reading the scene,
simulating, building the cars and keying them. The baseline only writes the same keys, already
worked out, to as many empties, with one `keyframe_insert` for a whole location.

The cost per car is the bake's time over cars and frames, since a longer grid takes longer to get
round. "Flat" allows a quarter more at 200 cars than at 20.
"""

import math
import sys
from dataclasses import replace
from typing import Any

from measure import Figure, best_times, circuit_path, report

from throwaway import installed, start_blender

FRAMES = 5000
FEW, MANY = 20, 200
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
    """Each keyed frame's location, and the frames and values of the other curves."""
    find = installed("addon.scene.animation").find_curve
    axes = [find(car, "location", axis) for axis in range(3)]
    frames = sorted(set.intersection(*({key.co.x for key in c.keyframe_points} for c in axes)))
    locations = [(frame, [curve.evaluate(frame) for curve in axes]) for frame in frames]
    return locations, {
        (path, index): [key.co[:] for key in find(car, path, max(index, 0)).keyframe_points]
        for path, index in OTHER_CURVES
    }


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
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
