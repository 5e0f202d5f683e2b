"""Playing an exported page. The test steps the game's clock, so no result depends on speed."""

import shutil
from contextlib import contextmanager

import node
from trackwright import save

from .browser import Visit
from .shared import require

PHASER = node.MODULES / "phaser" / "dist" / "phaser.min.js"
# Phaser's own loop waits for animation frames, and never gets one.
_OWN_CLOCK = """
window.requestAnimationFrame = () => 0;
window.run = (seconds, done = () => false) => {
  for (let i = 0; i < seconds * 60 && !done(playing.race); i++) {
    playing.game.headlessStep(0, 1000 / 60);
  }
};
window.draw = () => playing.game.step(0, 0);
"""


def exported(level, folder, phaser="phaser.min.js"):
    """`phaser` is where in the folder a copy of it goes, if anywhere."""
    require(PHASER.is_file(), node.MISSING)
    save(level, folder, format="web")
    if phaser:
        (folder / phaser).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PHASER, folder / phaser)
    return folder


@contextmanager
def opened(browser, address, routes=(), size=(640, 400)):
    """Until the game runs or says why it cannot. `routes` answer in the place of servers."""
    with browser.new_page(viewport={"width": size[0], "height": size[1]}) as page:
        visit = Visit(page)
        page.on("request", lambda request: visit.requests.append(request.url))
        page.on("pageerror", lambda error: visit.errors.append(error.stack))
        page.on("console", lambda said: said.type == "error" and visit.errors.append(said.text))
        page.add_init_script(_OWN_CLOCK)
        for pattern, answer in routes:
            page.route(pattern, answer)
        page.goto(address)
        ready = """() => {
          if (playing.game?.isRunning) playing.game.headlessStep(0, 0);
          return Boolean(playing.race || document.getElementById("problem").textContent);
        }"""
        page.wait_for_function(ready, polling=20, timeout=120_000)
        yield visit


@contextmanager
def playing(browser, folder, query="", **options):
    """The page, opened as a file. It must run with no error."""
    with opened(browser, f"{(folder / 'index.html').as_uri()}?{query}", **options) as visit:
        assert visit.errors == []
        yield visit.page
        assert visit.errors == []


def shown(page, id_):
    page.evaluate("draw()")
    return page.locator(f"#{id_}").text_content()
