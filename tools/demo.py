"""The whole job, from the zip to the exports: `uv run tools/demo.py`."""

from build import ROOT
from throwaway import installed, start_blender

OUT = ROOT / "out"


def main() -> None:
    bpy = start_blender(ROOT / "dist")
    OUT.mkdir(exist_ok=True)
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    scene, ops = bpy.context.scene, bpy.ops.trackwright
    ops.bake_race(cars=8, laps=2, seed=2)
    ops.bake_traffic(cars=24, seconds=120, seed=1)
    ops.export_level(filepath=str(OUT / "sample.json"))
    ops.export_level(filepath=str(OUT / "sample.tmx"), merge=False)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "sample.blend"), compress=True)

    # Cycles on the CPU is the one engine that needs no display.
    scene.render.engine, scene.cycles.samples = "CYCLES", 12
    scene.cycles.use_denoising, scene.cycles.max_bounces = False, 1
    scene.render.resolution_x, scene.render.resolution_y = 1280, 720
    scene.render.filepath = str(OUT / "sample.png")
    scene.frame_set(scene.frame_start + 16 * scene.render.fps)
    bpy.ops.render.render(write_still=True)

    for kind in ("race", "traffic"):
        print(f"\n{installed('addon.bake.stored').last_report(scene, kind)}")
    print("\nThe add-on is in dist/. The exports, a picture and the baked scene are in out/.")


if __name__ == "__main__":
    main()
