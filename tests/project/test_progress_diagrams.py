"""The diagrams of the progress rules show what the tracker does today."""

import re

import progress_diagrams


def labels(svg):
    return re.findall(r">([^<>]+)</text>", svg)


def test_the_diagrams_are_up_to_date():
    drawn = {name: labels(svg) for name, svg in progress_diagrams.diagrams()}
    files = progress_diagrams.FOLDER.glob("progress-*.svg")
    assert all(drawn.values())
    assert {each.name: labels(each.read_text("utf-8")) for each in files} == drawn
