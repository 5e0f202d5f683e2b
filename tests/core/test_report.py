"""The report, as html5lib reads it."""

import os
import pickle
import re
import subprocess
import sys
from dataclasses import replace

import html5lib
import numpy as np
import pytest

from support.playtests import HOSTILE, eight, eventful, oval, raced, renamed
from support.shared import circuit_path
from support.tracks import sprint
from trackwright import TrackwrightError, load, write_report
from trackwright.cli import _parser
from trackwright.playtesting.results import MEASURES
from trackwright.report import check_report
from trackwright.report.page import render_page


@pytest.fixture(scope="module")
def quiet():
    return raced(oval())


@pytest.fixture(scope="module")
def busy(quiet):
    return eventful(quiet)


def parsed(playtest):
    """Any breach of HTML's syntax raises."""
    data = render_page(playtest).encode()
    return html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(data)


def text(element):
    return " ".join(" ".join(element.itertext()).split())


def part(page, name):
    return page.find(f".//*[@id='{name}']")


def having(element, kind):
    return [each for each in element.iter() if kind in each.get("class", "").split()]


def rows(element):
    return [[text(cell) for cell in row] for row in element.findall(".//tbody/tr")]


def share(value):
    return float(value.removesuffix("%")) / 100.0


def place(element):
    """Of a pin or a name, as shares of the map."""
    return np.array([share(x) for x in re.findall(r"(?:left|top):([^;]+)", element.get("style"))])


def test_the_findings_come_first_and_lead_to_their_pins(busy):
    page = parsed(busy)
    assert page.find(".//section").get("id") == "findings"
    for count, finding in enumerate(busy.findings, 1):
        item, pin = part(page, f"finding-{count}"), part(page, f"pin-{count}")
        assert text(item).startswith(f"{count} {finding.message} {finding.severity.capitalize()}")
        assert (item[0].get("href"), text(pin)) == (f"#pin-{count}", str(count))
    assert text(part(page, "finding-1")).endswith(
        "Fix: Add a Checkpoint · See car 0 in race 1 at 12.5 s"
    )


def test_the_page_refers_only_to_itself(busy):
    page = parsed(busy)
    ids = [each.get("id") for each in page.iter() if each.get("id")]
    links = [x for each in page.iter() for key, x in each.items() if key.endswith(("href", "src"))]
    assert len(ids) == len(set(ids))
    assert links
    assert set(links) <= {f"#{each}" for each in ids}
    assert not re.search(r"<script|url\(|@import|//", render_page(busy))


def test_the_map_has_y_up_and_one_scale(busy):
    corners = [(-130.0, 0.0, 0.0), (130.0, 0.0, 0.0), (-130.0, 100.0, 0.0)]
    findings = tuple(replace(busy.findings[0], position=each) for each in corners)
    page = parsed(replace(busy, findings=findings))
    size = np.array(having(page, "map")[0][0].get("viewBox").split()[2:], float)
    origin, east, north = (place(part(page, f"pin-{count}")) * size for count in (1, 2, 3))
    bar = having(page, "scale")[0]
    metre = share(bar.get("style").removeprefix("width:")) * size[0] / float(text(bar).split()[0])
    assert east - origin == pytest.approx((260.0 * metre, 0.0), abs=1.0)
    assert north - origin == pytest.approx((0.0, -100.0 * metre), abs=1.0)


def test_a_name_with_no_room_on_a_phone_shows_on_a_wider_screen(quiet):
    page = parsed(renamed(quiet, "The Old Harbour Wall"))
    assert [text(each) for each in having(page, "named")] == ["The Old Harbour Wall"] * 2


def only(playtest, hot):
    """With counts on those stretches alone."""
    zero = dict.fromkeys(MEASURES, 0)
    counted = (replace(x, counts=zero | hot.get(i, {})) for i, x in enumerate(playtest.stretches))
    return replace(playtest, stretches=tuple(counted))


def test_a_stretch_has_its_step_of_each_measure(quiet):
    page = parsed(only(quiet, {2: {"off": 2}, 5: {"off": 900, "reset": 1}}))
    assert [x.get("class") for x in having(page, "heat")] == ["heat off2", "heat off5 reset1"]
    assert [text(x) for x in having(page, "of-off")[0].iter("li")] == [*"01234", "5 to 900"]
    assert [x.get("id") for x in page.iter("input") if "checked" in x.attrib] == ["off"]
    said, mean = rows(part(page, "glance"))[2]
    assert said.startswith(f"Off the Road Most: 900 {quiet.stretches[5].place} (")
    assert mean == "902.0"


@pytest.mark.parametrize("rise", [7.0, -7.0])
def test_a_bridge_is_drawn_over_the_road_beneath(rise):
    playtest = raced(eight(rise))
    centres = [np.mean([*each.left, *each.right], axis=0) for each in playtest.stretches]
    half = len(centres) // 2
    crossing = [
        min(each, key=lambda i: np.hypot(*centres[i][:2]))
        for each in (range(half), range(half, len(centres)))
    ]
    lower, upper = sorted(crossing, key=lambda i: centres[i][2])
    page = parsed(only(playtest, {lower: {"off": 1}, upper: {"pass": 1}}))
    decks = [[x.get("class") for x in having(deck, "heat")] for deck in having(page, "deck")]
    assert decks == [["heat off1"], ["heat pass1"]]


def test_a_branch_and_a_hill_are_no_bridges(quiet):
    hill = raced(sprint([(0, 0, 0), (100, 0, 20), (150, 30, 30)]))
    assert [len(having(parsed(each), "deck")) for each in (quiet, hill)] == [1, 1]


def test_only_a_sprint_has_a_finish_and_arrows_point_its_way(quiet):
    page = parsed(raced(sprint([(200, 0), (100, 0), (0, 0)])))
    start, finish = having(page, "line")
    assert (text(start), text(finish), place(start)[0] > place(finish)[0]) == (
        "Start",
        "Finish",
        True,
    )
    # Each is drawn from its tip back to its tail.
    backs = [
        re.search(r"l(-?[\d.]+)", x.get("d"))[1] for x in having(having(page, "map")[0], "arrow")
    ]
    assert backs
    assert all(float(each) > 0.0 for each in backs)
    assert [text(each) for each in having(parsed(quiet), "line")] == ["Start"]


def test_cheats_are_drawn_only_where_there_are_some(quiet, busy):
    def trails(playtest):
        return [x.get("class") for x in having(having(parsed(playtest), "map")[0], "trail")]

    assert (trails(quiet), trails(busy)) == ([], ["trail lap", "trail tempting", "trail cut"])
    assert trails(replace(quiet, minor=busy.tempting)) == ["trail minor"]


def test_minor_cuts_are_not_passed_off_as_no_gain(quiet, busy):
    cuts = (replace(busy.tempting[0], gain=1.25),) * 2
    assert "Cheats found None" in text(part(parsed(quiet), "glance"))
    assert "Minor cuts gain 2.50 s" in text(part(parsed(replace(quiet, minor=cuts)), "glance"))


def test_wins_are_drawn_against_chance(busy):
    wins = part(parsed(replace(busy, wins_by_slot=(16, 0, 8, 6), fair_wins=(3, 12))), "wins")
    bars, band = having(wins, "bar"), having(wins, "band")[0]
    unit = float(bars[0][0].get("height")) / 16
    assert [float(x[0].get("height")) / unit for x in bars] == pytest.approx([16, 0, 8, 6])
    assert float(band.get("height")) == pytest.approx(9 * unit)
    assert float(band.get("y")) - float(bars[0][0].get("y")) == pytest.approx(4 * unit)
    assert having(wins, "odd") == bars[:2]
    assert text(wins).endswith("3 to 12 wins. Outside it: slots 1, 2.")


def test_ranges_lie_where_their_axis_says(busy):
    page, worst = parsed(busy), busy.drivers[0]
    for name, values in (
        ("deciders", (busy.skill.low, busy.skill.value, busy.skill.high)),
        ("laps", (worst.best_lap, worst.median_lap, worst.worst_lap)),
    ):
        axis, line, dot = (having(part(page, name), x)[0] for x in ("axis", "range", "dot"))
        ticks = [float(text(x).split()[0].replace("\N{MINUS SIGN}", "-")) for x in axis]
        scale = np.polyfit([share(x.get("x")) for x in axis], ticks, 1)
        drawn = [share(each) for each in (line.get("x1"), dot.get("cx"), line.get("x2"))]
        assert np.polyval(scale, drawn) == pytest.approx(values, abs=0.01)


def test_a_branch_has_its_use_and_its_gain(busy):
    used = replace(busy.branches[0], visits=80, taken=20, gain=2.5, share=0.125, raced_gain=-0.001)
    unused = replace(used, visits=0, taken=0, gain=-1.0, share=-0.05, raced_gain=None)
    minus = "\N{MINUS SIGN}"
    assert rows(part(parsed(replace(busy, branches=(used, unused))), "branches")) == [
        ["Harbour Chance", "25% 20 of 80", "+2.50 s", "+12.5%", "0.00 s"],
        ["Harbour Chance", "0% 0 of 0", f"{minus}1.00 s", f"{minus}5.0%", "\N{EN DASH}"],
    ]


def test_the_command_repeats_the_settings(busy):
    settings = replace(busy.settings, races=7, seed=-3, laps=2, competence=(1 / 3, 0.9))
    command = text(parsed(replace(busy, settings=settings)).find(".//code")).split()
    given = vars(_parser().parse_args(command[1:]))
    names = ("races", "seed", "cars", "laps", "competence")
    assert type(settings)(**{name: given[name] for name in names}) == settings


def test_a_chart_without_data_says_why(quiet, busy):
    page = parsed(replace(quiet, findings=()))
    assert "Nothing stands out" in text(part(page, "findings"))
    assert all("lone car" in text(part(page, name)) for name in ("wins", "deciders"))
    lapless = replace(busy.drivers[0], best_lap=None, median_lap=None, worst_lap=None)
    page = parsed(replace(busy, wins_by_slot=(0,) * 8, drivers=(lapless,), skill=None))
    assert "No car finished" in text(part(page, "wins"))
    assert "No driver completed a lap" in text(part(page, "laps"))
    assert rows(part(page, "deciders"))[0] == ["Skill", "Nothing to compare", ""]
    page = parsed(replace(busy, drivers=(lapless, busy.drivers[1])))
    assert rows(part(page, "laps"))[0][1] == "No lap"


SHOWN = HOSTILE | {
    "controls": "a\ufffdb\ufffdc\ufffd\ufffdd  e\ufffd\ufffd",
    "surrogates": "\ufffd and \ufffd",
    "right to left": HOSTILE["right to left"][2:],
    "long": "W" * 79 + "…",
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_name_stays_text(busy, kind):
    def vocabulary(page):
        return {(each.tag, key) for each in page.iter() for key in (None, *each.keys())}

    plain, page = parsed(renamed(busy, "Harbour")), parsed(renamed(busy, HOSTILE[kind]))
    assert vocabulary(page) == vocabulary(plain)
    assert page.find(".//style").text == plain.find(".//style").text
    assert page.find(".//title").text == f"Playtest: {SHOWN[kind]}"
    for element in (page.find(".//h1"), *(part(page, x) for x in ("finding-1", "branches"))):
        assert SHOWN[kind] in "".join(element.itertext())
    for element in (having(page, "heat")[0], having(page, "named")[0], having(page, "names")[0]):
        assert SHOWN[kind][:15] in "".join(element.itertext())
    assert len(render_page(renamed(busy, HOSTILE[kind]))) < 1.2 * len(render_page(busy))


def test_a_right_to_left_name_is_set_apart_in_its_sentence(busy):
    item = part(parsed(renamed(busy, "נמל 2")), "finding-1")
    assert [(each.text, each.tail[:6]) for each in item.iter("bdi")] == [("נמל 2", " in 12")]


def test_another_process_writes_the_same_bytes(busy, tmp_path):
    playtest = renamed(busy, HOSTILE["right to left"])
    write_report(playtest, tmp_path / "here.html")
    script = (
        "import pickle, sys, trackwright as t; t.write_report(pickle.load(sys.stdin.buffer), 'b')"
    )
    subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps(playtest),
        cwd=tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "7", "LC_ALL": "C"},
        check=True,
    )
    assert (tmp_path / "b").read_bytes() == (tmp_path / "here.html").read_bytes()


def test_a_long_circuit_with_counts_everywhere_stays_small():
    spa = raced(load(circuit_path("Spa")).track())
    assert len(render_page(eventful(spa, cars=20)).encode()) < 100_000


def test_a_huge_field_stays_small(quiet):
    page = parsed(eventful(quiet, cars=1000))
    laps = part(page, "laps")
    assert (rows(laps)[0][0], rows(laps)[-1][0], len(rows(laps))) == ("0.60", "1.00", 24)
    assert "24 of 1,000 drivers" in text(laps)


def test_a_path_is_checked_without_writing(tmp_path):
    (tmp_path / "index.html").write_text("<!DOCTYPE html><html><p>Trackwright playtest</html>")
    check_report(tmp_path / "new.html")
    for name, cause in (("index.html", "another program's data"), ("no/a.html", "does not exist")):
        with pytest.raises(TrackwrightError, match=cause):
            check_report(tmp_path / name)
    assert [each.name for each in tmp_path.iterdir()] == ["index.html"]


def test_only_a_playtest_is_written(tmp_path):
    with pytest.raises(TrackwrightError, match="The playtest must be a Playtest"):
        write_report(oval(), tmp_path / "a.html")
