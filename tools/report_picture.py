"""Remake the picture of a playtest's report: `uv run tools/report_picture.py`."""

import tempfile
from pathlib import Path

import chromium
import trackwright
from build import ROOT
from trackwright import Branch, Node, Track

PICTURE = ROOT / "docs" / "images" / "playtest-report.png"
_LAP = [
    (0, 0, 0, ""),
    (110, 0, 0, ""),
    (190, 10, 1, "Harbour"),
    (205, 70, 3, ""),
    (130, 115, 7, ""),
    (55, 165, 8, "Bridge"),
    (20, 235, 7, "Lookout"),
    (80, 275, 6, ""),
    (200, 270, 4, ""),
    (235, 240, 3, "Hairpin"),
    (200, 215, 2, ""),
    (125, 205, 1, ""),
    (55, 130, 0, ""),
    (-30, 125, 0, ""),
    (-90, 190, 0, "Quarry"),
    (-150, 150, 0, ""),
    (-140, 60, 0, ""),
    (-95, 5, 0, ""),
]
_FORK, _MERGE, _CHECKPOINTS = 14, 17, (3, 7, 9, 13, 17)


def track() -> Track:
    """A figure of eight with a shortcut, and with too few checkpoints."""
    lane = len(_LAP) + 1
    nodes = [
        Node(
            id_,
            (x, y, z),
            next=id_ % len(_LAP) + 1,
            name=name,
            checkpoint=id_ in _CHECKPOINTS,
            branch=Branch(lane, mode="chance", name="Mill Lane") if id_ == _FORK else None,
        )
        for id_, (x, y, z, name) in enumerate(_LAP, 1)
    ]
    nodes.append(Node(lane, (-95.0, 110.0, 0.0), next=_MERGE))
    return Track("Harbour Circuit", 1, tuple(nodes), shape="smooth", cut_rule="checkpoints")


def main() -> None:
    result = trackwright.playtest(track())
    with tempfile.TemporaryDirectory() as folder, chromium.browser() as browser:
        report = Path(folder, "report.html")
        trackwright.write_report(result, report)
        page = browser.new_page(viewport={"width": 1200, "height": 800})
        page.goto(report.as_uri())
        height = page.evaluate("document.getElementById('along').offsetTop")
        clip = {"x": 0, "y": 0, "width": 1200, "height": height}
        page.screenshot(path=PICTURE, clip=clip, full_page=True)


if __name__ == "__main__":
    main()
