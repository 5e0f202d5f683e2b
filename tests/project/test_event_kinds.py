"""The manual lists the kinds of event that the type does."""

import re
from typing import get_args, get_type_hints

import pytest

from support.shared import ROOT
from trackwright import Event, recording

KINDS = {
    "progress.md": recording.TrackerEventKind,
    "racing.md": recording.RaceEventKind,
    "traffic.md": recording.TrafficEventKind,
}


@pytest.mark.parametrize("page", KINDS)
def test_each_kind_has_its_row(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    table = text.split("\n| Event |")[1].split("\n\n")[0]
    assert tuple(re.findall(r"^\| `(\w+)` \|", table, re.M)) == get_args(KINDS[page])


def test_an_event_has_one_of_those_kinds():
    listed = {kind for kinds in KINDS.values() for kind in get_args(kinds)}
    assert set(get_args(get_type_hints(Event)["kind"])) == listed
