"""Remake the picture of the web game: `uv run tools/web_picture.py`."""

import shutil
import tempfile
from pathlib import Path

import chromium
import node
from build import ROOT
from throwaway import start_blender

PICTURE = ROOT / "docs" / "images" / "web.png"
_TO_THE_BRIDGE = """() => {
  const { game, race } = playing;
  const { sectors, derived, rules } = race.track;
  const bridge = sectors.filter(({ index }) => derived.sectors[index].span === "bridge");
  const isNear = ({ point }) =>
    bridge.some((each) => each.gap(point) < rules.width && each.middle[2] > point[2] + 3);
  game.loop.stop();
  while (!isNear(race.player) && race.time < 200) game.headlessStep(0, 1000 / 60);
  game.step(0, 0);
}"""


def main() -> None:
    bpy = start_blender(ROOT / "dist")
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    with tempfile.TemporaryDirectory() as folder, chromium.browser() as browser:
        bpy.ops.trackwright.export_game(directory=folder, target="WEB")
        shutil.copy(node.MODULES / "phaser" / "dist" / "phaser.min.js", folder)
        page = browser.new_page(viewport={"width": 1200, "height": 700})
        page.set_default_timeout(120_000)
        page.goto(f"{Path(folder, 'index.html').as_uri()}?autopilot")
        page.wait_for_function("playing.race")
        page.evaluate(_TO_THE_BRIDGE)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
