"""A real browser. A test module imports the `browser` fixture, and marks its tests `exhaustive`."""

from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest

from .shared import require


@pytest.fixture(scope="module")
def browser():
    import chromium  # Not at the top: the other Blenders' environments have no Playwright.

    require(chromium.find(), chromium.MISSING)
    with chromium.browser() as started:
        yield started


@dataclass
class Visit:
    page: object
    requests: list = field(default_factory=list)
    """Every address that was asked for, the page's own too."""
    errors: list = field(default_factory=list)
    """Uncaught exceptions, and errors on the console."""


@contextmanager
def visiting(browser, path, width=1280, **options):
    """Open a file. `options` are those of Playwright's `new_page`."""
    with browser.new_page(viewport={"width": width, "height": 800}, **options) as page:
        visit = Visit(page)
        page.on("request", lambda request: visit.requests.append(request.url))
        page.on("pageerror", lambda error: visit.errors.append(error.message))
        page.on("console", lambda said: said.type == "error" and visit.errors.append(said.text))
        page.goto(path.as_uri())
        yield visit
