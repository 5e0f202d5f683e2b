"""Measuring along and between lines of (n, 3) points, in time that grows with their length."""

import numpy as np

from ...arrays import Floats, Ints, cross, dot, norm, running_total


def places_of(line: Floats) -> Floats:
    """How far along it each point is, in plan."""
    return running_total(norm(np.diff(line, axis=0)))


def at_places(line: Floats, places: Floats) -> Floats:
    known = places_of(line)
    return np.column_stack([np.interp(places, known, values) for values in line.T])


def spread(line: Floats, count: int) -> Floats:
    """Points at the middles of `count` equal parts."""
    return at_places(line, (np.arange(count) + 0.5) * (places_of(line)[-1] / count))


def turns_between(before: Floats, after: Floats) -> Floats:
    """Radians from each direction to the other, in plan. A left turn is positive."""
    turns: Floats = np.arctan2(cross(before, after), dot(before, after))
    return turns


def turns_of(line: Floats) -> Floats:
    """Radians either way, at each point but the ends."""
    steps = np.diff(line, axis=0)
    steps = steps[norm(steps) > 0.0]
    return np.abs(turns_between(steps[:-1], steps[1:]))


def feet(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """The place on each step that is nearest in plan to its point."""
    steps = ends - starts
    shares = np.clip(dot(points - starts, steps) / np.maximum(dot(steps, steps), 1e-18), 0.0, 1.0)
    found: Floats = starts + steps * shares[..., None]
    return found


def gaps_to(line: Floats, point: Floats) -> Floats:
    """From the point to each step of the line, counting height."""
    gaps: Floats = np.linalg.norm(feet(point, line[:-1], line[1:]) - point, axis=-1)
    return gaps


def nearest_around(line: Floats, points: Floats, rows: Ints, reach: int, closed: bool) -> Floats:
    """For each point, the nearest place on the line within `reach` steps of its row.

    A closed line ends on its first point again.
    """
    best, count = line[rows], len(line) - 1
    for shift in range(-reach, reach):
        steps = (rows + shift) % count if closed else np.clip(rows + shift, 0, count - 1)
        found = feet(points, line[steps], line[steps + 1])
        best = np.where((norm(found - points) < norm(best - points))[:, None], found, best)
    return best
