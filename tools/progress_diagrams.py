"""Redraw the diagrams of docs/progress.md: `uv run tools/progress_diagrams.py`.

Each road is a compiled track, and each event and figure is what a `Tracker` gave for the drawn car.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

import trackwright as tw
from build import ROOT
from trackwright.arrays import Floats
from trackwright.report.frame import evenly, line
from trackwright.report.markup import Markup, tag

FOLDER = ROOT / "docs" / "images"
Points = Sequence[Sequence[float]] | Floats

_WIDTH, _MARGIN, _ROW = 720, 56, 17  # Pixels. A row is a line of text.
_STEP = 0.25  # Metres from one update to the next.
# Each picture has its own background, so it does not depend on the page's.
_STYLE = """
svg{--page:#fff;--ink:#1a1e26;--soft:#667085;--road:#d5d9e0;--run-off:#e7f2dc;--sector:#ffe08a;
--tracked:#0a5fe0;--off:#b86200;--cut:#d0213a;font:14px sans-serif}
@media(prefers-color-scheme:dark){svg{--page:#161b22;--ink:#e9ecf2;--soft:#a2aab9;--road:#3f4756;
--run-off:#22331f;--sector:#7a6416;--tracked:#6cb2ff;--off:#ffb347;--cut:#ff7b88}}
rect{fill:var(--page)}
path{fill:none;stroke-linejoin:round}
text{fill:var(--ink);stroke:var(--page);stroke-width:3;stroke-linejoin:round;paint-order:stroke}
.run-off{fill:var(--run-off);stroke:var(--run-off)}
.road{fill:var(--road);stroke:var(--road)}
.sector{fill:var(--sector)}
.gate{stroke:var(--soft);stroke-width:.6}
.pointer,.edge{stroke:var(--ink)}
.node{stroke:var(--ink);stroke-width:1.5}
.line{stroke:var(--ink);stroke-width:5;stroke-dasharray:4 3}
.tracked,.off,.cut{stroke:currentColor;stroke-width:2.5}
.tracked{color:var(--tracked)}
.off{color:var(--off);stroke-dasharray:6 3}
.cut{color:var(--cut);stroke-dasharray:2 3}
.arrow{fill:currentColor;stroke:none}
circle{fill:var(--ink);stroke:var(--page)}
"""
_KEY = {"tracked": "tracked", "off": "off track: progress holds", "cut": "after a cut"}


class Update(NamedTuple):
    point: Floats
    progress: float
    state: str
    events: list[str]


class Diagram:
    """A track from above. Points are in metres, and a label's offset is in pixels, with y down."""

    def __init__(self, track: tw.Track, *, run_off: bool = False, margin: int = _MARGIN) -> None:
        self.geometry = geometry = tw.compile_track(track)
        corners = geometry.sectors.corners.reshape(-1, 3)
        self._low, self._high = corners.min(axis=0), corners.max(axis=0)
        across, up, _ = (self._high - self._low).tolist()
        self._scale, self._margin = (_WIDTH - 2 * margin) / across, margin
        self._height = round(up * self._scale) + 2 * _MARGIN
        self._shapes: list[Markup] = []
        self._labels: list[Markup] = []
        self._states: set[str] = set()
        if run_off:
            breadth = 2.0 * track.run_off * self._scale
            self.draw("run-off", *geometry.sectors.corners, stroke_width=breadth)
        self.draw("road", *geometry.sectors.corners)

    def _pixels(self, points: Points) -> Floats:
        metres = np.asarray(points, float)[:, :2] - (self._low[0], self._high[1])
        pixels: Floats = metres * (self._scale, -self._scale) + (self._margin, _MARGIN)
        return pixels

    def draw(self, kind: str, *lines: Points, stroke_width: float | None = None) -> None:
        closing = "z" * (kind in ("road", "run-off"))
        data = "".join(line(self._pixels(each)) + closing for each in lines)
        self._shapes.append(tag("path", class_=kind, d=data, stroke_width=stroke_width))

    def gates(self, kind: str, rows: Sequence[int]) -> None:
        self.draw(kind, *([self.geometry.left[row], self.geometry.right[row]] for row in rows))

    def label(self, point: Sequence[float] | Floats, dx: float, dy: float, *rows: str) -> None:
        """A dot, and a line from it to the text."""
        x, y = self._pixels(np.array([point]))[0].tolist()
        anchor = "start" if dx > 0 else "end" if dx < 0 else "middle"
        top = y + dy + 5 - _ROW * (len(rows) - 1) / 2
        if not dx:
            top += np.sign(dy) * (_ROW * len(rows) / 2 + 1)
        self._labels += [
            tag("path", class_="pointer", d=line(np.array([(x, y), (x + dx, y + dy)]))),
            tag("circle", cx=x, cy=y, r=4),
            *(
                tag("text", text, x=x + dx + 4 * np.sign(dx), y=top + _ROW * i, text_anchor=anchor)
                for i, text in enumerate(rows)
            ),
        ]

    def drive(self, points: Points) -> list[Update]:
        """Draw a car's path, in the colours of what its tracker makes of it."""
        tracker, updates, cut = tw.Tracker(self.geometry), [], False
        for time, point in enumerate(evenly(np.asarray(points, float), _STEP)):
            events: list[str] = [each.kind for each in tracker.update(time, *point)]
            cut = tracker.off_track and (cut or "cut" in events)
            state = "cut" if cut else "off" if tracker.off_track else "tracked"
            updates.append(Update(point, tracker.progress, state, events))
        for state, run in groupby(updates, lambda each: each.state):
            self.draw(state, np.array([each.point for each in run]))
            self._states.add(state)
        tail, tip = self._pixels(np.array([each.point for each in updates[-2:]]))
        ahead = 6.0 * (tip - tail) / np.linalg.norm(tip - tail)
        side = ahead[::-1] * (1.0, -1.0)
        head = line(np.array([tip + 2.0 * ahead, tip + side, tip - side]))
        self._shapes.append(tag("path", class_=f"{updates[-1].state} arrow", d=head))
        return updates

    def label_events(self, updates: list[Update], *offsets: tuple[float, float]) -> None:
        eventful = [each for each in updates if each.events]
        for each, offset in zip(eventful, offsets, strict=True):
            self.label(each.point, *offset, f"{each.events[-1]}: {_metres(each.progress)}")

    def label_progress(self, updates: list[Update], x: float, y: float, dx: int, dy: int) -> None:
        """At the update that is nearest to a point."""
        update = min(updates, key=lambda each: np.hypot(*(each.point[:2] - (x, y))))
        self.label(update.point, dx, dy, _metres(update.progress))

    def svg(self) -> str:
        key, x = [], 20
        for state, words in _KEY.items() if len(self._states) > 1 else ():
            if state in self._states:
                key.append(tag("path", class_=state, d=f"M{x} {self._height + 4}h30"))
                key.append(tag("text", words, x=x + 38, y=self._height + 9))
                x += 70 + 7 * len(words)
        height = self._height + 26 * bool(key)
        picture = tag(
            "svg",
            tag("style", Markup(_STYLE)),
            tag("rect", width=_WIDTH, height=height, rx=8),
            self._shapes,
            self._labels,
            key,
            xmlns="http://www.w3.org/2000/svg",
            width=_WIDTH,
            viewBox=f"0 0 {_WIDTH} {height}",
        )
        return picture.replace("><", ">\n<") + "\n"


def _metres(value: float) -> str:
    return f"{value:z.0f} m".replace("-", "\N{MINUS SIGN}")


def _track(*points: Sequence[float], closed: bool = False) -> tw.Track:
    """Smooth, and 10 m wide. Its nodes are numbered from 1."""
    following = [*range(2, len(points) + 1), 1 if closed else None]
    nodes = (
        tw.Node(id_, (x, y, sum(z)), next=after)
        for id_, ((x, y, *z), after) in enumerate(zip(points, following, strict=True), 1)
    )
    return tw.Track("Diagram", 1, tuple(nodes), shape="smooth")


def _changed(track: tw.Track, node: tw.Node) -> tw.Track:
    return replace(track, nodes=tuple(node if x.id == node.id else x for x in track.nodes))


def _curve(*points: Sequence[float]) -> Floats:
    """A smooth path through the points."""
    geometry = tw.compile_track(_track(*points))
    return geometry.centres[geometry.topology.main]


def _along(geometry: tw.TrackGeometry, start: float, end: float, *across: float) -> Floats:
    """A path on the main route, which moves evenly from the first `across` to the last."""
    places = zip(np.linspace(start, end, 300), np.linspace(across[0], across[-1], 300), strict=True)
    return np.array([tw.pose_at(geometry, at, across=side).position for at, side in places])


def sectors() -> Diagram:
    diagram = Diagram(_track((0, 0), (35, 14), (70, 2), (100, 10)))
    geometry = diagram.geometry
    row = int(np.searchsorted(geometry.sectors.entry_stations, 52.0))
    diagram.draw("sector", geometry.sectors.corners[row])
    diagram.gates("gate", geometry.topology.main)
    diagram.gates("node", range(4))
    for node, dy in enumerate((30, -44, 42, -44)):
        station = f"station {_metres(geometry.stations[node])}"
        diagram.label(geometry.centres[node], 0, dy, f"Node {node + 1}", station)
    diagram.label(geometry.sectors.corners[row].mean(axis=0), 40, -66, "A sector")
    gate = geometry.topology.main[3]
    diagram.label(geometry.left[gate], -10, -40, "across \N{MINUS SIGN}1")
    diagram.label(geometry.right[gate], 30, 24, "across 1, on a derived gate")
    return diagram


def laps() -> Diagram:
    oval = (0, 0), (45, 0), (68, 20), (45, 40), (-45, 40), (-68, 20), (-45, 0)
    diagram = Diagram(_track(*oval, closed=True), margin=90)
    diagram.gates("line", [0])
    length = diagram.geometry.length
    run = diagram.drive(_along(diagram.geometry, -20.0, length + 40.0, 0.7, -0.7))
    diagram.label(run[0].point, 0, 24, f"On the grid: {_metres(run[0].progress)}")
    diagram.label_events(run, (0, -30))
    diagram.label_progress(run[: len(run) // 2], 30, 0, 0, 24)
    for x, y, dx, dy in ((68, 20, 30, 0), (0, 40, 0, -34), (-68, 20, -34, 0)):
        diagram.label_progress(run, x, y, dx, dy)
    diagram.label(run[-30].point, 0, -26, f"Second lap: {_metres(run[-30].progress)}")
    return diagram


def fork() -> Diagram:
    track = _track((-5, 0), (25, 0), (50, 32), (80, 48), (110, 32), (135, 0), (165, 0))
    track = _changed(track, replace(track.nodes[1], branch=tw.Branch(8)))
    diagram = Diagram(replace(track, nodes=(*track.nodes, tw.Node(8, (80, -6, 0), next=6))))
    geometry = diagram.geometry
    main = diagram.drive(_along(geometry, 2.0, geometry.length - 6.0, 0.0))
    branch = diagram.drive(geometry.centres[geometry.topology.branches[0]][:-4])
    for row, name in ((1, "Fork"), (5, "Merge")):
        diagram.label(geometry.centres[row], 0, 40, f"{name}: {_metres(geometry.stations[row])}")
    diagram.label_progress(main, 80, 48, 0, -30)
    diagram.label_progress(branch, 80, -6, 0, 30)
    return diagram


def run_off() -> Diagram:
    diagram = Diagram(_track((0, 0), (50, 0), (100, 0)), run_off=True)
    run = diagram.drive(_curve((2, 0), (18, 6.5), (34, 1), (48, 6), (66, 11.5), (84, 5), (97, 0)))
    diagram.label_progress(run, 18, 6.5, 0, -18)
    diagram.label_events(run, (-24, -18), (24, -18))
    diagram.label((8, -6.5), 20, 28, "The run-off, 3 m wide")
    return diagram


def wrong_way() -> Diagram:
    diagram = Diagram(_track((0, 0), (35, 0), (70, 0)))
    run = diagram.drive(_curve((2, -2.5), (40, -2.5), (52, -2), (54, 1), (50, 2.5), (24, 2.5)))
    furthest = max(run, key=lambda each: each.progress)
    diagram.label(furthest.point, 0, 64, f"The car turns round: {_metres(furthest.progress)}")
    diagram.label_events(run, (0, -38))
    return diagram


def bridge() -> Diagram:
    eight = (-60, -22, 0), (0, 0, 0), (60, 22, 1), (82, 0, 3), (60, -22, 5), (0, 0, 6)
    diagram = Diagram(_track(*eight, (-60, 22, 5), (-82, 0, 2), closed=True))
    geometry = diagram.geometry
    diagram.gates("line", [0])
    under, over = geometry.stations[[1, 5]].tolist()
    run = diagram.drive(_along(geometry, 0.0, over + 40.0, 0.0))
    left, right = (_along(geometry, over - 24.0, over + 24.0, side) for side in (-1.0, 1.0))
    diagram.draw("road", np.concatenate([left, right[::-1]]))
    diagram.draw("edge", left, right)
    diagram.draw("tracked", _along(geometry, over - 25.0, over + 25.0, 0.0))
    for station, name, dy in ((under, "Under the bridge", 80), (over, "On the bridge", -80)):
        update = run[round(station / _STEP)]
        diagram.label(update.point, 0, dy, f"{name}: {_metres(update.progress)}")
    return diagram


def _two_loops() -> tw.Track:
    first = (0, 0), (25, 0), (42, 18), (60, 40), (78, 18), (95, 0)
    return _track(*first, (115, 0), (132, 18), (150, 40), (168, 18), (185, 0), (215, 0))


def cut_by_distance() -> Diagram:
    diagram = Diagram(_two_loops(), run_off=True)
    first = (2, 0), (25, 0), (42, 16), (60, 25), (78, 16), (95, 0)
    run = diagram.drive(_curve(*first, (115, -1), (150, 0), (185, -1), (208, 0)))
    diagram.label_events(run, (-52, -34), (48, -34), (0, 44), (0, 44))
    return diagram


def cut_by_checkpoints() -> Diagram:
    track = replace(_two_loops(), cut_rule="checkpoints")
    for row in (5, 8):
        track = _changed(track, replace(track.nodes[row], checkpoint=True))
    diagram = Diagram(track, run_off=True)
    diagram.gates("line", [5, 8])
    for row in (5, 8):
        diagram.label(diagram.geometry.left[row], 0, -22, "Checkpoint")
    run = diagram.drive([(2, 0, 0), (208, 0, 0)])
    diagram.label_events(run, (-10, 44), (0, 44), (0, 44), (0, 44))
    return diagram


def cut_by_nodes() -> Diagram:
    diagram = Diagram(replace(_two_loops(), cut_rule="classic"), run_off=True)
    geometry = diagram.geometry
    diagram.gates("node", range(len(geometry.track.nodes)))
    first = (2, 0), (25, 0), (42, 18), (40, 36), (48, 44), (60, 40), (78, 18), (95, 0)
    run = diagram.drive(_curve(*first, (115, -1), (150, 0), (185, -1), (208, 0)))
    diagram.label_events(run, (-20, 0), (24, -34), (0, 44), (0, 44))
    return diagram


def diagrams() -> Iterator[tuple[str, str]]:
    """Each file's name and its text."""
    cuts = cut_by_distance, cut_by_checkpoints, cut_by_nodes
    for make in (sectors, laps, fork, run_off, wrong_way, bridge, *cuts):
        yield f"progress-{make.__name__.replace('_', '-')}.svg", make().svg()


if __name__ == "__main__":
    for file, svg in diagrams():
        (FOLDER / file).write_text(svg, encoding="utf-8", newline="\n")
