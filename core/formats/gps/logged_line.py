"""A track from a line that may be a drawing, or a noisy log of one lap or several."""

from dataclasses import replace

import numpy as np

from ...arrays import Complexes, Floats, Ints
from ...level import Track
from ...limits import FARTHEST
from ...series import covered, filled, headings, stretches
from ..lines.drawn_line import track_along
from . import fixes
from .averaging import Average, Course, average
from .drawings import is_sketch, repeats
from .fairing import faired
from .laps import best_lap, closed_up, nearest
from .trail import Trail, trail_of

_MOSTLY = 0.6  # Of a log. A loop that is less of it may be a roundabout on the way.
_SEVERAL = 2.5  # Laps, which make a circuit however far the way to it.
_DRAWN_LAPS = 1.15  # A drawing may pass its start by this much.
_WIDEST_GAP = 0.1  # Of a lap, between the ends of a log that faces its own start.
_SPARSE = 3.0  # Reaches between fixes.
_RETRACED = 0.75  # Of a way back, for it to be the same road as the way out.
_SHORTEST, _LONGEST = 0.98, 1.1  # Of the distance from fix to fix, which cuts every bend.
_ONE_LAP = "The circuit is the log's one lap, smoothed; a log of more laps gives a truer one."
_WAY_OUT = "The log comes back along the same road, so the track is a sprint along the way out."


def track_from_line(
    name: str, points: Floats, widths: float | Floats, times: Floats | None = None
) -> tuple[Track, tuple[str, ...]]:
    """The track along (n, 3) points, and sentences on what was used and left out.

    A height may be NaN. A drawing that goes round once at most is followed as it is.
    """
    points = np.column_stack([points[:, :2], filled(points[:, 2])])
    if len(points) < fixes.FEWEST or not (np.abs(points) <= FARTHEST).all():
        return track_along(name, points, widths), ()
    if times is not None and (np.diff(times) >= 0.0).all() and times[-1] > times[0]:
        times, fresh = fixes.ticked(times, points)
        times = times[fresh]
    else:
        times, fresh = None, fixes.fresh(points)
    if np.count_nonzero(fresh) < fixes.FEWEST:
        return track_along(name, points, widths), ()
    noisy = fixes.is_noisy(points[fresh], times)
    if (not noisy or is_sketch(points[fresh], times is not None)) and not repeats(points[fresh]):
        return track_along(name, points, widths), ()
    trail = trail_of(points[fresh], np.broadcast_to(widths, len(points))[fresh], times)
    mean = _circuit(trail)
    if not noisy and (mean is None or mean.laps < _DRAWN_LAPS):
        return track_along(name, points, widths), ()
    if mean is None:
        course, notes = _one_pass(trail)
        notes += _disagreement(trail.places, trail.driven[-1] - trail.driven[0], "in all")
    elif way_out := _half_of(mean.course, trail):
        course, notes = way_out, [_WAY_OUT]
    else:
        course, notes = mean.course, _notes_on(mean, trail)
    rows = faired(course, trail.reach)
    track = track_along(name, rows[:, :3], rows[:, 3], course.closed)
    return track, (*notes, *_left_out(trail))


def _circuit(trail: Trail) -> Average | None:
    lap = best_lap(trail)
    mean = average(trail, *lap) if lap else None
    if mean is None:
        return None
    if mean.laps < _DRAWN_LAPS and mean.used.mean() < 0.97 and _shut(trail):
        return None  # One lap, with two stretches side by side that were taken for the same.
    return mean if mean.laps >= _SEVERAL or mean.used.mean() >= _MOSTLY else None


def _notes_on(mean: Average, trail: Trail) -> list[str]:
    laps = f"{max(mean.laps, 1.0):.1f}".removesuffix(".0")
    notes = [f"The circuit is the average of {laps} laps of the log." if laps != "1" else _ONE_LAP]
    count, away = len(mean.used), {"before": 0.0, "between": 0.0, "after": 0.0}
    for first, stop in stretches(~mean.used).tolist():
        when = "before" if not first else "after" if stop == count else "between"
        away[when] += trail.step * float(trail.seen[first:stop].sum())
    parts = [f"{size:,.0f} m {when} the laps" for when, size in away.items() if size > trail.reach]
    if parts:
        notes.append(f"Driving off the circuit is left out: {', '.join(parts)}.")
    ring = np.append(mean.course.places, mean.course.places[0])
    return notes + _bridged(mean.unseen, trail) + _disagreement(ring, mean.driven, "in a lap")


def _disagreement(places: Complexes, driven: float, over: str) -> list[str]:
    """A check of the result against the fixes themselves."""
    length = float(covered(places)[-1])
    if _SHORTEST * driven <= length <= _LONGEST * driven:
        return []
    return [
        f"The log drove {driven:,.0f} m {over}, but smoothing made that {length:,.0f} m; "
        "check the track's tight bends."
    ]


def _one_pass(trail: Trail) -> tuple[Course, list[str]]:
    """A log that drives no road twice in the same direction."""
    course = Course(trail.places, trail.heights, trail.widths, closed=False)
    bridged = _bridged(trail.step * np.count_nonzero(trail.seen == 0.0), trail)
    if turn := _turning_point(trail):
        way_out = Course(trail.places[:turn], trail.heights[:turn], trail.widths[:turn], False)
        return way_out, [_WAY_OUT, *bridged]
    if ring := _shut(trail):
        return ring, [_ONE_LAP, *bridged]
    if (loop := _without_stem(trail)) and (ring := _shut(loop)):
        metres = trail.step * (len(trail.places) - len(loop.places))
        note = f"The way to the circuit and back is left out: {metres:,.0f} m."
        return ring, [_ONE_LAP, note, *bridged]
    return course, ["The log drives no whole lap, so the track is a sprint, smoothed.", *bridged]


def _turning_point(trail: Trail) -> int | None:
    """The row at which the log turns round, if the rest of it is on the road that it came by."""
    places, twins = trail.places, _twins(trail.places, trail)
    back = np.flatnonzero((twins >= 0) & (twins < np.arange(len(places))))
    if len(back) < 4 * trail.span:
        return None
    turn = int(np.median(back + twins[back]) / 2.0)
    retraced = np.count_nonzero(back > turn) / (len(places) - turn)
    return turn - trail.span // 3 if retraced > _RETRACED and turn > trail.span else None


def _without_stem(trail: Trail) -> Trail | None:
    """The loop, if the log begins and ends on one short road that leads to it."""
    twins, count = _twins(trail.places, trail), len(trail.places)
    stem = np.flatnonzero(twins - np.arange(count) > _MOSTLY * count)
    if len(stem) < trail.span or stem[0] > 2 * trail.span:
        return None
    rows = slice(stem[-1] + trail.span, twins[stem[-1]] - trail.span)
    return replace(
        trail, places=trail.places[rows], heights=trail.heights[rows], widths=trail.widths[rows]
    )


def _half_of(ring: Course, trail: Trail) -> Course | None:
    """From one turn to the other, if the laps go to and fro on one road."""
    count, twins = len(ring.places), _twins(ring.places, trail)
    rows = np.flatnonzero(twins >= 0)
    # A place and its twin are as far from a turn as each other, so their sum is always the same.
    middle = np.exp(2j * np.pi * (rows + twins[rows]) / count).sum() / count
    if abs(middle) < 0.5 + _RETRACED / 2.0:
        return None
    turn = round(np.angle(middle) / (4.0 * np.pi) * count)
    half = (turn + np.arange(count // 2)[2:-2]) % count
    return Course(ring.places[half], ring.heights[half], ring.widths[half], closed=False)


def _twins(places: Complexes, trail: Trail) -> Ints:
    """For each place, the row that is on the same road and goes the other way, or -1."""
    ways = headings(places, max(trail.span // 2, 1))
    reach = min(float(np.median(trail.widths)) + 2.0 * trail.noise, 0.6 * trail.reach)
    return nearest(places, -ways, places, ways, reach)


def _shut(trail: Trail) -> Course | None:
    """One lap, if the log ends at its start, or a little short of it and heading for it."""
    places, span = trail.places, trail.span
    if len(places) < 5 * span:
        return None
    start, end = headings(places, span)[[0, -1]].tolist()
    way = (start + end) / max(abs(start + end), 1e-9)
    gap = (places[0] - places[-1]) * way.conjugate()
    widest = min(_WIDEST_GAP * trail.step * len(places), 6.0 * trail.reach)
    facing = (
        (start * end.conjugate()).real > -0.2
        and -2.0 * trail.reach < gap.real < max(widest, trail.reach)
        and abs(gap.imag) < max(0.7 * trail.reach, 0.3 * gap.real)
    )
    # In a hairpin the ends meet facing any way, but they are not on one road.
    apart = np.abs(places[2 * span] - places[-4 * span :]).min() > 0.4 * trail.reach
    if not (facing or (apart and abs(gap) < 0.7 * trail.reach)):
        return None
    extra = round(gap.real / trail.step)
    count = len(places) + min(extra, 0)
    onward = places[-1] + way * trail.step * np.arange(1, extra + 1)
    ring = closed_up(np.append(places[:count], onward), 4 * span)
    heights, widths = (
        np.pad(each[:count], (0, max(extra, 0)), "edge")[:-1]
        for each in (trail.heights, trail.widths)
    )
    drift = np.median(heights[-span:]) - np.median(heights[:span])
    return Course(ring, heights - np.linspace(0.0, drift, len(ring)), widths, closed=True)


def _bridged(metres: float, trail: Trail) -> list[str]:
    note = f"The log has no points along {metres:,.0f} m of the track; check its shape there."
    return [note] if metres > 2.0 * trail.reach else []


def _left_out(trail: Trail) -> list[str]:
    counts = ((trail.spikes, "stray point"), (trail.stops, "standstill"))
    parts = [f"{count:,} {noun}{'s' * (count > 1)}" for count, noun in counts if count]
    notes = [f"Left out of the log: {' and '.join(parts)}."] if parts else []
    if trail.spacing > _SPARSE * trail.reach:
        notes.append(f"The log's points are {trail.spacing:.0f} m apart, so tight bends are lost.")
    return notes
