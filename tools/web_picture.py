"""Remake the picture of the web game from the sample that `uv run tools/demo.py` exports."""

import shutil
import tempfile
from pathlib import Path

import chromium
import node
import trackwright
from build import ROOT

PICTURE = ROOT / "docs" / "images" / "web.png"
_TO_THE_BRIDGE = """() => {
  const { game, race } = playing;
  const isNear = ({ point: [x, y, z] }) => z < 2 && Math.hypot(x - 10, y - 35) < 20;
  game.loop.stop();
  while (!isNear(race.player) && race.time < 200) game.headlessStep(0, 1000 / 60);
  game.step(0, 0);
}"""


def main() -> None:
    level = trackwright.load(ROOT / "out" / "sample.json")
    with tempfile.TemporaryDirectory() as folder, chromium.browser() as browser:
        trackwright.save(level, folder, format="web")
        shutil.copy(node.MODULES / "phaser" / "dist" / "phaser.min.js", folder)
        page = browser.new_page(viewport={"width": 1200, "height": 700})
        page.set_default_timeout(120_000)
        page.goto(f"{Path(folder, 'index.html').as_uri()}?autopilot")
        page.wait_for_function("playing.race")
        page.evaluate(_TO_THE_BRIDGE)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
