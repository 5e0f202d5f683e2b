"""The report in Chromium."""

import io
from dataclasses import replace
from itertools import combinations

import pygame
import pytest

from support.browser import browser, visiting  # noqa: F401 - A fixture.
from support.playtests import HOSTILE, eventful, middle, oval, raced, renamed
from trackwright import write_report
from trackwright.playtesting.heat import heat_scale
from trackwright.playtesting.results import MEASURES

pytestmark = pytest.mark.exhaustive


@pytest.fixture(scope="module")
def busy():
    return eventful(raced(oval()), cars=20, findings=8)


@pytest.fixture
def show(browser, tmp_path):  # noqa: F811 - A fixture.
    def opened(playtest, **options):
        write_report(playtest, tmp_path / "report.html")
        return visiting(browser, tmp_path / "report.html", **options)

    return opened


# Without the page's own policy too, which would hide a name that had become markup.
@pytest.mark.parametrize(("kind", "bypass"), [("markup", True), ("closers", False)])
def test_it_asks_for_nothing_and_a_name_runs_nothing(show, busy, kind, bypass):
    with show(renamed(busy, HOSTILE[kind]), bypass_csp=bypass) as visit:
        page = visit.page
        assert page.inner_text("h1") == HOSTILE[kind]
        assert HOSTILE[kind] in page.inner_text("#finding-1")
        assert page.is_visible(".map")
        assert page.evaluate("window.ran") is None
        assert (visit.requests, visit.errors) == ([page.url], [])


def test_choosing_a_measure_recolours_the_road_without_scripts(show, busy):
    counts = {"pass": 0, "contact": 1, "off": 3, "reset": 4}
    hot = replace(busy.stretches[1], counts=counts)
    others = (replace(x, counts=dict.fromkeys(MEASURES, 1)) for x in busy.stretches[2:])
    stretches = (replace(busy.stretches[0], counts=dict.fromkeys(MEASURES, 0)), hot, *others)
    playtest = replace(busy, stretches=stretches, exploit=None, tempting=(), findings=())
    with show(playtest, java_script_enabled=False) as visit:
        page = visit.page
        for kind, count in counts.items():
            page.click(f"label[for={kind}]")
            picture = pygame.image.load(io.BytesIO(page.locator(".off3").screenshot()))
            drawn = picture.get_at((picture.get_width() // 2, picture.get_height() // 3))
            wanted = heat_scale(each.counts[kind] for each in stretches).step(count).colour
            assert drawn == pygame.Color(wanted)
            assert page.locator(".legend:visible b").all_inner_texts() == [MEASURES[kind]]


def test_on_a_phone_all_fits_and_a_finding_leads_to_its_pin(show, busy):
    main = [each for each in busy.stretches if each.route == 0]
    places = tuple(
        replace(busy.places[0], name=f"Turn {count}", position=middle(each), station=each.start)
        for count, each in enumerate(main)
    )
    for playtest in (replace(busy, places=places), renamed(busy, HOSTILE["long"])):
        with show(playtest, width=360) as visit:
            page = visit.page
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            labels = page.locator(".map .badge, .map bdi:visible").all()
            boxes = [pygame.FRect(*each.bounding_box().values()) for each in labels]
            assert len(boxes) > len(busy.findings)
            assert not any(a.colliderect(b) for a, b in combinations(boxes, 2))
            page.click("#finding-8 a")
            assert 0 < page.locator(".pin:target .badge").bounding_box()["y"] < 780
            assert page.inner_text(".pin:target") == "8"
