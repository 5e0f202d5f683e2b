"""The exported page, in Chromium."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import node
from support.browser import browser as browser
from support.gameplay import gameplay_level
from support.hand_drawn import hand_drawn
from support.sample import sample_level
from support.shared import ROOT, circuit_path, require
from support.street_races import grid_circuit
from support.towns import flyover
from support.tracks import circuit, ring, with_node
from support.web_pages import PHASER, exported, opened, playing, shown
from trackwright import Level, Marker, load

pytestmark = pytest.mark.slow
CDN = "https://cdn.jsdelivr.net/**"
ARROWS = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight")
# A player: it runs the game until it wants other keys, which are up, down, left and right.
PLAYER = """held => {
  const { player, track } = playing.race;
  if (!window.guide) {
    window.guide = new Trackwright.Driver(track, 0, 0.3, 0);
    guide.place(player.point, player.tracker.sector);
  }
  while (playing.race.time < 300 && player.tracker.finishTime === null) {
    run(0.1);
    const { aim, speed } = guide.update(0.1, player.point, player.speed);
    const turn = Math.atan2(aim[1] - player.point[1], aim[0] - player.point[0]) - player.heading;
    const [side, fast] = [Math.sin(turn), player.speed - speed];
    const keys = [fast < (held[0] ? 0 : -2), fast > (held[1] ? 0 : 2), side > 0.05, side < -0.05];
    if (keys.some((key, i) => key !== held[i])) return keys;
  }
}"""


def drive_a_lap(page, keys):
    held = [False] * 4
    while wanted := page.evaluate(PLAYER, held):
        for key, was, now in zip(keys, held, wanted, strict=True):
            if was != now:
                (page.keyboard.down if now else page.keyboard.up)(key)
        held = wanted
    times, ideal = page.evaluate(
        "[playing.race.player.tracker.lapTimes, playing.race.track.derived.lap_time]"
    )
    assert len(times) == 1
    assert ideal < times[0] < 2.0 * ideal
    assert "Press Enter" in shown(page, "banner")
    assert re.search(rf"You{int(times[0] // 60)}:\d\d\.\d\d", page.text_content("#rows"))


def hold(page, key, seconds):
    page.keyboard.down(key)
    page.evaluate("run", seconds)
    page.keyboard.up(key)


def player(page, *names):
    return page.evaluate(f"[{', '.join(f'playing.race.player.{name}' for name in names)}]")


def put(page, point, forward=(1, 0, 0)):
    place = "([point, forward]) => playing.race.player.place({point, forward})"
    page.evaluate(place, [list(point), list(forward)])


def as_cdn(body):
    headers = {"access-control-allow-origin": "*"}
    return CDN, lambda route: route.fulfill(
        body=body, headers=headers, content_type="text/javascript"
    )


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return exported(sample_level(), tmp_path_factory.mktemp("sample"))


def test_the_sample_opens_from_disk_and_counts_a_lap_driven_by_arrow_keys(browser, sample):
    with playing(browser, sample, "laps=1") as page:
        start = player(page, "point")
        hold(page, "ArrowUp", 2.5)
        assert (shown(page, "banner"), player(page, "point")) == ("1", start)
        page.evaluate("run(1.5)")
        assert player(page, "speed") == [0]
        drive_a_lap(page, ARROWS)
        page.evaluate("run(20)")
        assert page.evaluate("playing.race.racers.every(x => x.tracker.laps && !x.resets)")
        assert page.evaluate("playing.race.traffic.cars.filter(x => x.odometer > 50).length") == 40
        assert player(page, "tracker.offTrack") == [False]  # The computer drives it on.
        page.keyboard.press("Enter")
        assert (shown(page, "banner"), player(page, "point")) == ("3", start)


def test_a_real_circuit_is_served_and_counts_a_lap_driven_by_wasd(browser, tmp_path):
    folder = exported(load(circuit_path("Norisring")), tmp_path / "game")
    site = "https://game.test/"
    server = (
        f"{site}**",
        lambda x: x.fulfill(path=folder / x.request.url[len(site) :].split("?")[0]),
    )
    with opened(browser, f"{site}index.html?laps=1", [server]) as visit:
        drive_a_lap(visit.page, "wsad")
        assert visit.errors == []
        assert all(each.startswith((site, "blob:")) for each in visit.requests)


def test_a_bridge_hides_the_car_beneath_and_not_the_one_on_it(browser, sample):
    redness = """([x, y]) => {
      draw();
      const { canvas, scene } = playing.game;
      const map = new LevelMap(scene.scenes[0].make.tilemap({ key: "level" }));
      const [at, view] = [map.toMap([x, y]), scene.scenes[0].cameras.main];
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      const left = (at.x - view.midPoint.x) * view.zoom + canvas.width / 2;
      pen.drawImage(canvas, -left, (view.midPoint.y - at.y) * view.zoom - canvas.height / 2);
      const [red, green] = pen.getImageData(0, 0, 1, 1).data;
      return red - green;
    }"""
    with playing(browser, sample, "cars=1") as page:
        put(page, (40, 40, 18))
        assert page.evaluate(redness, [40, 40]) > 130
        put(page, (40, 40, 5))
        assert 20 < page.evaluate(redness, [40, 40]) < 70  # Only its faint copy shows.
        assert abs(page.evaluate(redness, [40, 43])) < 10


def test_walls_surfaces_markers_and_resets(browser, tmp_path):
    """The track runs east on dirt, with a barrier on its left, and later on asphalt."""
    with playing(browser, exported(gameplay_level(), tmp_path / "game"), "cars=1") as page:
        page.evaluate("run(3.1)")
        put(page, (30, 0, 0), (1, 2, 0))
        page.evaluate("playing.race.player.velocity = [25, 50, 0]")
        highest = """() => {
          let most = 0;
          run(1, (race) => void (most = Math.max(most, race.player.point[1])));
          return most;
        }"""
        wall = page.evaluate("playing.race.track.derived.walls[0].points[0][1]")
        assert page.evaluate(highest) == pytest.approx(wall - 1.5, abs=0.7)
        speeds = []
        for y in (2.5, -2.5):
            put(page, (45, y, 0))
            hold(page, "w", 2)
            speeds += player(page, "speed")
        assert speeds[0] == pytest.approx(12.0, abs=0.3)
        assert speeds[1] > speeds[0] + 8.0
        assert player(page, "going.grip", "items") == [0.7, 0]
        put(page, (140, 0, 4))
        hold(page, "w", 2.5)
        assert player(page, "going.grip", "items") == [1, 1]
        put(page, (180, 0, 8), (-1, 0, 0))
        hold(page, "w", 3)
        assert shown(page, "banner") == "Wrong way"
        put(page, (150, 0, 5), (0, -1, 0))
        hold(page, "w", 3)
        assert "Off the track" in shown(page, "banner")
        page.keyboard.press("r")
        point, heading = player(page, "point", "heading")
        assert [*point, heading] == pytest.approx([150, 0, 5, 0], abs=0.1)
        assert shown(page, "banner") == ""


def with_jump():
    points = [
        (0, 0),
        (150, 0),
        (200, 0, 4),
        (220, 0, 2),
        (400, 0),
        (400, 100),
        (-80, 100),
        (-80, 0),
    ]
    return Level((with_node(circuit(points, width=14.0), 3, span="jump"),))


def shared_streets():
    track, roads = grid_circuit("share", blocks=3)
    return Level((track,), roads)


LEVELS = {
    "hand-drawn model": lambda: Level((hand_drawn(2, "sparse", preset="model"),)),
    "sprint": gameplay_level,
    "jump": with_jump,
    "shared streets": shared_streets,
}


@pytest.mark.parametrize("name", LEVELS)
def test_rivals_finish(name, browser, tmp_path):
    folder = exported(LEVELS[name](), tmp_path / "game")
    race = """() => {
      let flew = false;
      run(400, ({ racers }) => {
        flew ||= racers[0].flying;
        return racers.every((x) => x.tracker.finishTime);
      });
      draw();
      return [flew, playing.race.racers.map((x) => [x.tracker.finishTime, x.resets])];
    }"""
    with playing(browser, folder, "autopilot&laps=1&traffic=20") as page:
        flew, results = page.evaluate(race)
        times, resets = zip(*results, strict=True)
        assert len(times) == 6
        assert all(times)
        assert flew == (name == "jump")
        assert name == "shared streets" or sum(resets) == 0


def test_items_stop_counting_at_the_finish(browser, tmp_path):
    track = replace(ring(), markers=(Marker(1, "item", ring().nodes[3].position, size=20.0),))
    folder = exported(Level((track,)), tmp_path / "game")
    with playing(browser, folder, "autopilot&cars=1&laps=1") as page:
        page.evaluate("run(100, (race) => race.player.tracker.finishTime)")
        items, time = player(page, "items", "tracker.finishTime")
        page.evaluate("run", time)
        assert player(page, "items") == [items] == [1]


@pytest.mark.parametrize("name", ["jump", "sprint"])
def test_better_rivals_start_further_back(name, browser, tmp_path):
    grid = "playing.race.racers.map((x) => [x.tracker.progress, x.driver.competence])"
    with playing(browser, exported(LEVELS[name](), tmp_path / "game")) as page:
        page.evaluate("run(3.1)")
        skills = [skill for _, skill in sorted(page.evaluate(grid), key=lambda x: (-x[0], x[1]))]
        assert skills == sorted(set(skills))
        assert len(skills) == 6


def test_a_car_that_falls_short_of_a_jump_is_put_beyond_it(browser, tmp_path):
    with playing(browser, exported(with_jump(), tmp_path / "game"), "cars=1") as page:
        page.evaluate("run(3.1)")
        put(page, (150, 0, 0))
        page.evaluate("run(0.1)")
        put(page, (196, 0, 3.68))
        hold(page, "w", 3)
        (x, _, _), resets = player(page, "point", "resets")
        assert (220 < x < 235, resets) == (True, 1)


def test_a_town_alone_is_driven_about_over_its_bridge(browser, tmp_path):
    with playing(browser, exported(Level((), flyover()), tmp_path / "game"), "traffic=0") as page:
        put(page, (-140, -1.75, 0.6))
        page.keyboard.down("w")
        page.evaluate("run(20, (race) => race.player.point[0] > 0)")
        (_, _, z), grip = player(page, "point", "going.grip")
        assert (z, grip) == (pytest.approx(6.5, abs=0.2), 1)
        put(page, (-10, -30, 0), (1, 3, 0))
        page.evaluate("run(20, (race) => race.player.point[1] > 0)")
        assert player(page, "point")[0][2] == pytest.approx(0.0, abs=0.2)
        assert shown(page, "speed") != "0 km/h"


def test_names_stay_text(browser, tmp_path):
    name = "</script><img src=x>'\"\\ &amp; 東京"
    odd = f"{name}\n\u2028\0 ${{x}} %s ../ <!--"
    markers = (Marker(1, odd, (100.0, 0.0, 0.0), properties={"__proto__": odd}),)
    markers += (Marker(2, "constructor", (0.0, 100.0, 0.0)),)
    track = replace(with_node(ring(), 1, name=odd), name=name, markers=markers)
    with playing(browser, exported(Level((track,)), tmp_path / "game")) as page:
        assert name in shown(page, "status")
        assert page.title() == name
        assert page.evaluate("playing.race.markers[0].kind") == odd
        assert page.locator("img").count() == 0


def test_phaser_comes_from_the_folder_or_its_cdn_or_the_page_says_what_to_do(browser, tmp_path):
    folder = exported(Level((ring(),)), tmp_path / "game", "node_modules/phaser/dist/phaser.min.js")
    address, phaser = (folder / "index.html").as_uri(), PHASER.read_bytes()
    with opened(browser, address, [as_cdn(phaser)]) as visit:
        assert shown(visit.page, "banner") == "3"
        assert not any(each.startswith("http") for each in visit.requests)
    shutil.rmtree(folder / "node_modules")
    with opened(browser, address, [as_cdn(phaser)]) as visit:
        assert shown(visit.page, "banner") == "3"
        # The browser notes each of the two copies that the folder does not have.
        assert visit.errors == ["Failed to load resource: net::ERR_FILE_NOT_FOUND"] * 2
    for answer in ((CDN, lambda route: route.abort()), as_cdn(phaser + b"// changed")):
        with opened(browser, address, [answer]) as visit:
            assert visit.page.is_visible("#problem")
            assert "npm install" in visit.page.text_content("#problem")


def test_a_bad_setting_in_the_address_is_named(browser, sample):
    with opened(browser, f"{(sample / 'index.html').as_uri()}?laps=many") as visit:
        assert "laps=many" in visit.page.text_content("#problem")


def test_the_bundle_is_built_from_the_source_as_it_is():
    require(node.is_ready(), node.MISSING)
    script = json.loads((ROOT / "package.json").read_text("utf-8"))["scripts"]["build"]
    words = [each for each in script.split()[1:] if not each.startswith("--outfile")]
    esbuild = shutil.which("esbuild", path=node.MODULES / ".bin")
    built = subprocess.run([esbuild, *words], cwd=ROOT, capture_output=True, check=True).stdout
    is_fresh = built == (ROOT / "runtimes/web/trackwright.js").read_bytes()
    assert is_fresh, "runtimes/web/trackwright.js is stale: run `npm run build`."
