"""Seeing every car from one way, including those on the roads that leave it and join it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from .racer import Racer
from .ways import Point, Way

# In car lengths.
_MERGE_ZONE = 30.0  # Before a merge, where two streams sort themselves into one.
_FORK_ZONE = 60.0  # After a fork, where the two roads may still overlap.
_BESIDE_THE_ROAD = 2.0  # A car further out than this is in nobody's way.
_PARTING = 4.0  # After a fork, where it shows to which side a road leaves.
_SIGNAL_SECONDS = 3.0  # Before a fork, from when others know which way a car goes.
_GUESS_SECONDS = 0.5  # For which a human is expected to go straight on.


@dataclass(slots=True)
class Sighting:
    distance: float
    point: Point
    """The way's, at that distance."""
    across: float
    """From the divide."""
    shift: float
    """How far to the left it is about to move."""
    pace: float
    """Its speed along the way."""
    breadth: float
    """Half of the width that it takes up."""
    racer: Racer
    leaving: float = 0.0
    """Positive if it is about to turn off to the left, and negative to the right."""
    merge: float | None = None
    """For a car still on a road that joins this way: the distance of the merge."""


def links_of(racers: Sequence[Racer]) -> list[tuple[Racer, int]]:
    """Each with where in its own way its link begins."""
    return [(each, each.navigator.way.link_at(each.navigator.distance)) for each in racers]


def sightings(way: Way, links: list[tuple[Racer, int]]) -> list[Sighting]:
    """A car appears once for each time that the way passes it."""
    first, gates = links[0][0].body, way.gates
    length, width, seconds = first.vehicle.length, first.vehicle.width, first.scale.seconds
    signal, parting = _SIGNAL_SECONDS * seconds, _PARTING * length
    margin = _BESIDE_THE_ROAD * length
    seen = []
    for racer, row in links:
        navigator, body = racer.navigator, racer.body
        own, travelled, point = navigator.way, navigator.distance, navigator.point
        across = navigator.offset - point.divide
        if racer.driver:
            shift = racer.driver.plan.lane - across
        else:
            shift = body.speed * (navigator.sin - point.veer) * _GUESS_SECONDS * seconds
        if own is way:
            pace = body.speed * navigator.cos
            breadth = (width + length * abs(navigator.sin - point.veer)) * 0.5
            for each in way.passes[row]:
                distance = travelled + (gates[each] - gates[row])
                seen.append(Sighting(distance, point, across, shift, pace, breadth, racer))
            continue
        rows, theirs = way.links.get(own.pairs[row]), row
        if not (meetings := rows):
            meetings, theirs = _junction(way, own, travelled, length)
        for mine in meetings:
            near = gates[mine] + travelled - own.gates[theirs]
            distance, offset, dx, dy, point = way.project(body.x, body.y, near)
            across = offset - point.divide
            if not rows and near < gates[mine] and abs(offset - navigator.offset) > width / 2.0:
                merge = gates[mine]
                point = way.point_at(near)
                seen.append(
                    Sighting(near, point, 0.0, 0.0, body.speed, width / 2.0, racer, merge=merge)
                )
            elif point.lowest - margin < across < point.highest + margin and (
                rows or abs(point.middle + way.lift(distance, body.x, body.y) - body.z) < width
            ):
                pace = body.speed * (dx * body.dx + dy * body.dy)
                breadth = (width + length * abs(dx * body.dy - dy * body.dx - point.veer)) * 0.5
                leaving, horizon = 0.0, travelled + body.speed * signal + parting
                if own.next_junctions[row] < horizon:
                    leaving = _leaving(way, mine - theirs, racer, horizon)
                seen.append(Sighting(distance, point, across, shift, pace, breadth, racer, leaving))
    return seen


def _junction(way: Way, own: Way, travelled: float, length: float) -> tuple[list[int], int]:
    """For a car on another road: the nearest junction of the two ways, as rows in each."""
    nearest, least = None, math.inf
    for row in own.junctions:
        if (ahead := own.gates[row] - travelled) >= _MERGE_ZONE * length:
            break
        if ahead > -_FORK_ZONE * length and own.nodes[row] in way.nodes_at and abs(ahead) < least:
            nearest, least = row, abs(ahead)
    return ([], 0) if nearest is None else (way.nodes_at[own.nodes[nearest]], nearest)


def _leaving(way: Way, shift: int, racer: Racer, horizon: float) -> float:
    """The side to which the car turns off the way, whose rows are `shift` after its own."""
    body, own, travelled = racer.body, racer.navigator.way, racer.navigator.distance
    length, gates = body.vehicle.length, own.junction_gates
    for row in own.junctions[bisect_right(gates, travelled - length) : bisect_left(gates, horizon)]:
        if (
            0 <= row + shift < len(way.nodes) - 1
            and way.nodes[row + shift] == own.nodes[row]
            and way.nodes[row + shift + 1] != own.nodes[row + 1]
        ):
            there = own.point_at(own.gates[row] + _PARTING * length)
            near = way.gates[row + shift] + _PARTING * length
            return math.copysign(1.0, way.project(there.x, there.y, near)[1])
    return 0.0
