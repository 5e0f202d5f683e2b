"""What a track's scene says of the race: its check lines, its cannons and its items."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Complexes, Floats
from ...level import Marker
from ..limits import limit, limit_nodes
from .elements import from_game, number, numbers
from .gates import Gate

ITEMS = ("item", "banana", "small-nitro", "big-nitro")
_ITEM_SIZE = 1.5
_MOST_CHECKS = 1_000
# A line reaches from 1 m below to 4 m above, and a driveline is only near the ground.
_BELOW, _ABOVE = 3.0, 6.0
_FAR = 3.0  # Road widths from its middle.
_ROUNDING = 0.01  # Of a link, so that a line on a gate crosses the road.


@dataclass(frozen=True, slots=True)
class CheckLine:
    number: int
    ends: tuple[complex, complex]
    height: float | None


@dataclass(frozen=True, slots=True)
class Scene:
    checks: tuple[list[CheckLine], ...] = ()
    """In the order of a lap. A kart must cross one line of each."""
    cannons: int = 0
    markers: tuple[Marker, ...] = ()


@dataclass(slots=True)
class Checkpoints:
    gates: set[Gate] = field(default_factory=set)
    missed: list[int] = field(default_factory=list)
    """The numbers of the check lines that the main route does not cross."""
    shortened: list[int] = field(default_factory=list)
    """Of those that reach far from the road, where a checkpoint does not."""


def read_scene(root: Element) -> Scene:
    checks = root.findall("checks/*")
    limit(len(checks), _MOST_CHECKS, "checks")
    items = [each for each in root if each.tag in ITEMS]
    limit_nodes(len(items))
    return Scene(
        _in_order(checks),
        sum(each.tag == "cannon" for each in checks),
        tuple(_marker(id_, each) for id_, each in enumerate(items, 1)),
    )


def _marker(id_: int, item: Element) -> Marker:
    where = f"item {id_}"
    if "xyz" in item.attrib:
        point = numbers(item.get("xyz"), (3,), f"xyz of {where}", "three numbers")
    else:
        point = [number(item, axis, where) for axis in "xyz"]
    return Marker(id_, item.tag, from_game(*point), size=_ITEM_SIZE)


def _in_order(checks: list[Element]) -> tuple[list[CheckLine], ...]:
    """The lap's check arms the first lines, and each of those the next."""
    unseen = {str(row): row for row, each in enumerate(checks) if each.get("kind") == "activate"}
    armed = [each for each in checks if each.get("kind") == "lap"]
    groups = []
    while armed:
        ids = (id_ for each in armed for id_ in each.get("other-ids", "").split())
        rows = [unseen.pop(id_) for id_ in ids if id_ in unseen]
        armed = [checks[row] for row in rows]
        groups.append([_line(row, checks[row]) for row in rows if checks[row].tag == "check-line"])
    return tuple(filter(None, groups))


def _line(row: int, element: Element) -> CheckLine:
    """An older file gives the ends in plan, and the height apart."""
    where = f"check {row}"
    ends = [
        numbers(element.get(name), (2, 3), f"{name} of {where}", "two or three numbers")
        for name in ("p1", "p2")
    ]
    height = min((end[1] for end in ends if len(end) == 3), default=None)
    if height is None and "min-height" in element.attrib:
        height = number(element, "min-height", where)
    a, b = (complex(end[0], end[-1]) for end in ends)
    return CheckLine(row, (a, b), height)


def checkpoints_on(main: list[Gate], scene: Scene) -> Checkpoints:
    """The gates that are nearest to where the main route crosses the check lines, in turn.

    Of lines on several roads the main route's is enough, since a checkpoint has counterparts.
    """
    gates = [*main, main[0]]
    points, heights = np.array([x.centre for x in gates]), np.array([x.height for x in gates])
    found, passed = Checkpoints(), 0
    for lines in scene.checks:
        crossings = [
            (passed + place, line)
            for line in lines
            for place in _crossings(line, points[passed:], heights[passed:])[:1].tolist()
        ]
        if not crossings:
            found.missed += [line.number for line in lines]
            continue
        place, line = min(crossings, key=lambda each: each[0])
        gate, passed = gates[round(place)], int(place)
        found.gates.add(gate)
        if max(abs(end - gate.centre) for end in line.ends) > _FAR * gate.width:
            found.shortened.append(line.number)
    return found


def _crossings(line: CheckLine, points: Complexes, heights: Floats) -> Floats:
    """Where a path crosses the line, in links from its first point."""
    start, end = line.ends
    local = (points - start) * (end - start).conjugate()
    before, after = local[:-1], local[1:]
    closing, slack = (before - after).imag, _ROUNDING * np.abs(before - after)
    near = np.minimum(np.abs(before.imag), np.abs(after.imag)) <= slack
    rows = np.flatnonzero(((before.imag * after.imag <= 0.0) | near) & (np.abs(closing) > slack))
    shares = np.clip(before.imag[rows] / closing[rows], 0.0, 1.0)
    along = (before[rows] + shares * (after - before)[rows]).real
    crossed = (along >= 0.0) & (along <= abs(end - start) ** 2)
    if line.height is not None:
        over = heights[rows] + shares * np.diff(heights)[rows] - line.height
        crossed &= (over >= -_BELOW) & (over <= _ABOVE)
    places: Floats = (rows + shares)[crossed]
    return places
