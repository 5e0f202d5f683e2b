"""The whole job, from the zip to the exports: `uv run tools/demo.py`."""

import sys

from build import ROOT
from throwaway import installed, start_blender

OUT = ROOT / "out"
_WRITTEN = {
    "sample.blend": "The scene, with the race, the traffic and the playtest",
    "sample.png": "A picture of it",
    "playtest.html": "The playtest's report: open it in a browser",
    "godot/project.godot": "The Godot game: import it in Godot 4, and press F5",
    "supertuxkart": "The SuperTuxKart track: copy the folder into the game's addons/tracks",
    "web/index.html": "The web game: open it in a browser",
    "sample.json": "The level, for any engine",
    "sample.tmx": "The level as a Tiled map",
}


def main() -> None:
    bpy = start_blender(ROOT / "dist")
    OUT.mkdir(exist_ok=True)
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    scene, ops = bpy.context.scene, bpy.ops.trackwright
    ops.bake_race(cars=8, laps=2, seed=2)
    ops.bake_traffic(cars=24, seconds=120, seed=1)
    ops.export_level(filepath=str(OUT / "sample.json"))
    ops.export_level(filepath=str(OUT / "sample.tmx"), merge=False)
    ops.playtest(races=8)  # Each driver starts once from each place on the grid.
    ops.save_playtest_report(filepath=str(OUT / "playtest.html"))
    for target in ("GODOT", "SUPERTUXKART", "WEB"):
        ops.export_game(directory=str(OUT / target.lower()), target=target)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "sample.blend"), compress=True)

    # Cycles on the CPU is the one engine that needs no display.
    scene.render.engine, scene.cycles.samples = "CYCLES", 6
    scene.cycles.use_denoising, scene.cycles.max_bounces = False, 1
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    scene.render.filepath = str(OUT / "sample.png")
    scene.frame_set(scene.frame_start + 16 * scene.render.fps)
    bpy.ops.render.render(write_still=True)

    for kind in ("race", "traffic"):
        print(f"\n{installed('addon.bake.stored').last_report(scene, kind)}")
    print("\nThe add-on is in dist/. These are in out/:")
    for name, what in _WRITTEN.items():
        if not (OUT / name).exists():
            sys.exit(f"out/{name} was not written.")
        print(f"  {name:21}{what}")


if __name__ == "__main__":
    main()
