import re

import pytest

import trackwright
from support.shared import ROOT
from trackwright.city import checks as road_checks
from trackwright.city import fixes as road_fixes
from trackwright.line import optimise
from trackwright.mending import roads as road_steps
from trackwright.mending import tracks as track_steps
from trackwright.track import checks as track_checks
from trackwright.track import fixes as track_fixes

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


@pytest.mark.parametrize(
    ("part", "codes", "fixes", "steps"),
    [
        ("track", track_checks.CODES, track_fixes.FIXES, track_steps.STEPS),
        ("town", road_checks.CODES, road_fixes.FIXES, road_steps.STEPS),
        ("line", optimise.CODES, {}, ()),
    ],
)
def test_each_diagnostic_has_its_row(part, codes, fixes, steps):
    row = rf"^\| `(\w+)` \| (\w+) \| {part} \|.*\|(.*)\| (yes|no) \|$"
    rows = re.findall(row, text(ROOT / "docs" / "diagnostics.md"), re.M)
    assert {code: severity for code, severity, _, _ in rows} == codes
    tried = {*fixes, *(code for step in steps for code in step.codes)}
    for code, _, how, fix_all in rows:
        assert code not in fixes or f"**{fixes[code].label}**" in how
        assert (fix_all == "yes") == (code in tried), code
