import re

import pytest

import trackwright
from support.shared import ROOT
from trackwright.city import checks as road_checks
from trackwright.track import checks as track_checks

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", text(page), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    level = trackwright.load(ROOT / "tests" / "fixtures" / "version1" / "level.json")
    monkeypatch.chdir(tmp_path)
    trackwright.save(level, "level.json")
    race = trackwright.Race(level.track(), trackwright.RaceSettings(cars=1, laps=2))
    race.run()
    recording = race.recording()
    trackwright.write_run(trackwright.Run(recording.times, recording.positions[:, 0]), "run.csv")
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(path), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    names = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [name for name in names if f"({name})" not in text(PAGES[0])] == []


def test_the_api_page_names_everything_public():
    page = text(ROOT / "docs" / "api.md")
    assert [name for name in trackwright.__all__ if f"`{name}`" not in page] == []


@pytest.mark.parametrize(("heading", "checks"), [("Tracks", track_checks), ("Roads", road_checks)])
def test_each_diagnostic_has_its_row(heading, checks):
    section = text(ROOT / "docs" / "diagnostics.md").split(f"## {heading}\n")[1].split("\n## ")[0]
    assert dict(re.findall(r"^\| `(\w+)` \| (\w+) \|", section, re.M)) == checks.CODES
