"""CSV that gives a road by its sides: two edges, or cones."""

import math
import re
from dataclasses import replace
from enum import IntEnum

import numpy as np

from ...arrays import Floats, Ints, cross, norm
from ...errors import TrackwrightError
from ...level import VEHICLES, Track
from ..lines.edge_lines import EdgeError, track_between
from ..lines.going_round import goes_round
from ..lines.polylines import feet, gaps_to, places_of, turns_of
from .columns import WIDTHS
from .cones import edges_of, extended
from .doubts import REVERSAL
from .table import Table, left_out

_MOST_UNKNOWN = 0.2  # Of the rows, in a column that is taken to give sides.
_KART_WIDTHS = 2.0, 6.0  # Metres. Cones that are closer are for a model car.
_PINCHED = 0.4  # Of the usual width.
_START_AREA = 3.0  # Widths.


class Role(IntEnum):
    """What a row stands for."""

    UNKNOWN = 0
    LEFT = 1
    RIGHT = 2
    BIG_ORANGE = 3
    ORANGE = 4
    CAR = 5
    MIDDLE = 6


_COLOURS = {
    "blue|^b$": Role.LEFT,
    "yellow|^y$": Role.RIGHT,
    "(big|large).*orange|orange.*(big|large)|^start$": Role.BIG_ORANGE,
    "orange|^o$": Role.ORANGE,
    "^car": Role.CAR,
    "^(mid|cent)": Role.MIDDLE,
}
_SIDES = {
    "left|inner|inside|^l$|^in$": Role.LEFT,
    "right|outer|outside|^r$|^out$": Role.RIGHT,
    "^start$": Role.BIG_ORANGE,
    "^(mid|cent)|^c$": Role.MIDDLE,
}


def cone_roles(table: Table) -> Ints | None:
    """Each row's, if they are cones: by colour, or else by flags of 0 and 1."""
    colours = _roles(table, "colour", _COLOURS)
    if not table.columns.keys() & WIDTHS:
        return colours if _has_sides(colours) else None
    if not table.columns.keys() >= {"left width", "right width"}:
        return None
    left, right = table.columns["left width"], table.columns["right width"]
    flags = [(left == 1.0) & (right == 0.0), (left == 0.0) & (right == 1.0)]
    flagged = np.select(flags, [Role.LEFT, Role.RIGHT], Role.UNKNOWN)
    roles = np.where((flagged != Role.UNKNOWN) & (colours <= Role.RIGHT), flagged, colours)
    agreed = (flagged != Role.UNKNOWN) & (flagged == colours)
    return roles if agreed.any() or (_has_sides(roles) and np.any(flags)) else None


def edge_roles(table: Table) -> Ints | None:
    """Each row's, if a column says which edge it is of. A column of turns has straights too."""
    if table.columns.keys() & WIDTHS:
        return None
    for name in ("side", "colour"):
        roles = _roles(table, name, _SIDES)
        if _has_sides(roles) and "straight" not in map(str.lower, table.labels[name]):
            return roles
    for name in table.labels.keys() & {"side", "colour"}:
        if re.search("side|cone", table.titles[name].lower()) and len(table.labels[name]) > 1:
            raise TrackwrightError(
                f"the column {table.titles[name]!r} does not say which rows are on each side; "
                "write 'left' and 'right' in it, or 'blue' and 'yellow'"
            )
    coloured = np.isin(_roles(table, "colour", _COLOURS), (Role.LEFT, Role.RIGHT))
    if coloured.mean() > _MOST_UNKNOWN and re.search("tag|cone", table.titles["colour"].lower()):
        raise TrackwrightError(
            "its cones are all of one side, or of unknown colours; "
            "call the left ones 'blue', and the right ones 'yellow'"
        )
    return None


def _roles(table: Table, name: str, words: dict[str, Role]) -> Ints:
    if name not in table.labels:
        return np.zeros(len(table.rows), dtype=np.int64)
    roles = [
        next((role for word, role in words.items() if re.search(word, label)), Role.UNKNOWN)
        for label in (each[:40].lower() for each in table.labels[name])
    ]
    return np.array(roles, dtype=np.int64)[table.columns[name].astype(np.int64)]


def _has_sides(roles: Ints) -> bool:
    both = Role.LEFT in roles and Role.RIGHT in roles
    return both and (roles == Role.UNKNOWN).mean() <= _MOST_UNKNOWN


def between_edges(name: str, points: Floats, roles: Ints, table: Table) -> tuple[Track, list[str]]:
    """In the order of the rows, if they have one."""
    rows = table.rows
    handed = not any("out" in x.lower() for labels in table.labels.values() for x in labels)
    left, right = points[roles == Role.LEFT], points[roles == Role.RIGHT]
    if any(_is_jumbled(each) for each in (left, right)):
        track, notes = _through_cones(name, points, roles, rows)
        return track, ["Its rows are not in driving order, so they were joined by place.", *notes]
    track = track_between(name, left, right, start=_start(points, roles, math.inf))
    notes = left_out(rows[roles == Role.UNKNOWN], "for being of neither edge")
    if handed and _side_of(left, track) < 0.0:
        notes.append(
            "The track runs in the order of the rows, which puts the left edge on the right; "
            "if that is wrong, reverse or mirror it."
        )
    return track, notes


def _is_jumbled(line: Floats) -> bool:
    """Whether it turns back twice, as it does to take in a point that is out of order."""
    if len(line) < 4:
        return False
    coarse = line[np.unique(places_of(line) // (np.ptp(line) / 500.0 + 1e-9), return_index=True)[1]]
    return bool((turns_of(coarse) > REVERSAL).sum() > 1 and len(line) > 5)


def _side_of(line: Floats, track: Track) -> float:
    """Above 0 if the line lies to the left of the track's first link."""
    a, b = (np.array(node.position) for node in track.nodes[:2])
    row = gaps_to(line, (a + b) / 2.0).argmin()
    return float(cross(b - a, feet((a + b) / 2.0, line[row], line[row + 1]) - a))


def between_cones(name: str, points: Floats, roles: Ints, table: Table) -> tuple[Track, list[str]]:
    """With a car that suits the gap between them."""
    track, notes = _through_cones(name, points, roles, table.rows)
    width = np.median([node.width for node in track.nodes])
    if width < _KART_WIDTHS[1]:
        track = replace(track, vehicle=VEHICLES["model" if width < _KART_WIDTHS[0] else "kart"])
    return track, notes


def _through_cones(name: str, points: Floats, roles: Ints, rows: Ints) -> tuple[Track, list[str]]:
    sided = np.isin(roles, (Role.LEFT, Role.RIGHT))
    edges = edges_of(points[sided], roles[sided] == Role.LEFT)
    left, right = edges.left, edges.right
    width = float(norm(right - left[len(left) // 2]).min())
    start = _start(points, roles, width)
    orange = points[np.isin(roles, (Role.ORANGE, Role.BIG_ORANGE))]
    if edges.closed:
        left, right = (np.vstack([each, each[:1]]) for each in (left, right))
    else:
        left, right = extended(edges, orange)
    first = points[roles == Role.LEFT][0]
    track = track_between(name, left, right, edges.closed, first if start is None else start)
    line = np.array([node.position for node in track.nodes])
    widths = np.array([node.width for node in track.nodes])
    if widths.min() < _PINCHED * np.median(widths):
        raise EdgeError(
            "a cone stands in the road near {}; remove it, or give it the other side's colour",
            line[widths.argmin()],
        )
    notes = left_out(rows[roles == Role.UNKNOWN], "for being of neither side")
    notes += left_out(rows[sided][edges.strays], "for lying away from the road")
    if not edges.closed and goes_round(line, width):
        # Orange cones at both ends make a start and a finish, however near each other.
        if not all(norm(orange - end).min(initial=np.inf) < 2.0 * width for end in line[[0, -1]]):
            raise EdgeError(
                "its lap of cones breaks off near {}, where some are missing or of the wrong "
                "colour, or roads cross; mend that, or mark a sprint's ends with orange cones",
                line[-1],
            )
        notes.append("The cones do not go all the way round, so the track is a sprint.")
    return track, notes


def _start(points: Floats, roles: Ints, width: float) -> Floats | None:
    """Amid the big orange cones, the small ones or the car: of several groups, the car's."""
    cars = points[roles == Role.CAR]
    for role in (Role.BIG_ORANGE, Role.ORANGE, Role.CAR):
        if len(marks := points[roles == role]):
            first = marks[norm(marks - cars[0]).argmin() if len(cars) else 0]
            middle: Floats = marks[norm(marks - first) <= _START_AREA * width].mean(axis=0)
            return middle
    return None
