"""Measuring a road across: its middle, width, height and bank, from a rough line along it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, norm, rightward, running_total, unit
from ..errors import TrackwrightError
from ..track.shapes import polyline_length, spread
from .openings import SPACING, bridged, doubtful_edges, runs, windows
from .sheet import Sheet, step_between

# Lengths are in road widths.
_STRIDE = 1.0 / 20.0
_REACH = 2.5
_SEAM_STRIDES = 2  # A gap of so many strides is paint or a joint, if the road goes on beyond it.
_LONGEST_GAP = 3.0  # Along the road. A line that is off it for longer has lost it.
_STEP = 0.01
_CREASE = np.radians(20.0)
_HALVINGS = 5
_END = 1.6  # How far an open line is carried on.
_FINE = 20
_FACET = 0.22  # How far the finished line is smoothed.
_TEETH = 10.0  # The largest step in an edge, in median steps.
_LEAST_TEETH, _MOST_TEETH = 0.03, 0.4
_BLUR, _WIDTH_BLUR = 1.6, 6.0  # How much further teeth are smoothed, times their square root.
_TIGHTEST = 0.82  # Half of the width, as a share of a bend's radius.
_MOST_ROUNDS = 12
_EASINGS = (0.6, 0.3, 0.2, 0.15)  # How far the line is smoothed before each pass.


@dataclass(frozen=True, eq=False)
class Sections:
    """A row for each of many places along a road."""

    rows: Floats
    """A ribbon: x, y, z, the width, and the bank in degrees."""
    edged: Bools
    """Whether an edge was seen, and not only inferred."""


def measure(sheet: Sheet, line: Floats, *, closed: bool) -> Sections:
    """Each pass looks square to the middle line that the last one found."""
    width = sheet.width
    if not closed:
        line = _clear_of_ends(sheet, line)
    for easing in _EASINGS:
        count = max(8, round(polyline_length(line, closed=closed) / (SPACING * width)))
        line = eased(spread(line, count, closed=closed), easing / SPACING, closed=closed)
        across = _across(line, closed)
        offsets, heights, middles = _edges(sheet, line, across, np.full(count, _REACH * width))
        on_road = ~np.isnan(middles)
        unbounded = offsets > 0.99 * _REACH * width
        turns = eased(_turns(line, closed)[:, None], 0.4 / SPACING, closed=closed)[:, 0]
        teeth = _teeth(offsets / width, closed)
        doubts = doubtful_edges(offsets / width, turns, unbounded, teeth, closed=closed)
        if not teeth:
            nearest = _nearest(line, across, offsets, doubts, closed)
            # Outside a bend, the nearest edge cuts off each facet's corner. The last pass gives
            # that back smoothly. An earlier one would carry the facets' kinks into the line.
            if easing == _EASINGS[-1]:
                cut = np.where([turns < 0.0, turns > 0.0], offsets - nearest, 0.0)
                nearest += eased(cut.T, 0.4 / SPACING, closed=closed).T
            offsets = nearest
        sure = np.asarray(~doubts.any(axis=0))
        widths = _filled(offsets.sum(axis=0), sure, closed, width)
        shifts = np.where(doubts[1], widths / 2.0 - offsets[0], offsets[1] - widths / 2.0)
        edged = np.asarray(~doubts.all(axis=0))
        line[:, :2] += across * np.where(edged, shifts, 0.0)[:, None]
        line[:, 2] = _filled(middles, on_road, closed, line[:, 2])
        line[:, :2] = bridged(line[:, :2], edged, closed=closed)
        line[:, 2] = _filled(_under(sheet, line, across)[0], on_road, closed, line[:, 2])
    line[:, :2], widths = _fair(line[:, :2], widths, teeth, closed)
    offsets, heights, middles = _edges(sheet, line, _across(line, closed), 0.48 * widths)
    _refuse_astray(line, np.isnan(middles), closed)
    whole = offsets.min(axis=0) > 0.35 * widths
    slopes = (heights[1] - heights[0]) / np.where(whole, offsets.sum(axis=0), 1.0)
    line[:, 2] = _filled(heights[0] + slopes * offsets[0], whole, closed, line[:, 2])
    banks = np.degrees(np.arctan(_filled(slopes, whole, closed, 0.0)))
    rows = np.column_stack([line, widths, banks])
    if closed:
        return Sections(rows, edged)
    before, after = _onwards(sheet, rows[::-1])[::-1], _onwards(sheet, rows)
    return Sections(np.vstack([before, rows, after]), np.pad(edged, (len(before), len(after))))


def _teeth(offsets: Floats, closed: bool) -> float:
    """How far the edges step in and out, as on a road that is painted on a grid's faces."""
    ripples = offsets.T - eased(offsets.T, 0.3 / SPACING, closed=closed)
    teeth = _TEETH * float(np.median(np.abs(ripples)))
    if teeth > _MOST_TEETH:
        raise TrackwrightError(
            "The surface's edges are too ragged for a road; name the road's object or material."
        )
    return teeth if teeth > _LEAST_TEETH else 0.0


def _refuse_astray(line: Floats, astray: Bools, closed: bool) -> None:
    for first, last in runs(astray, closed=closed):
        if (last - first) * SPACING > _LONGEST_GAP:
            x, y = line[first, :2]
            raise TrackwrightError(
                f"The road's edges cannot be followed from x = {x:.1f} m, y = {y:.1f} m; "
                "name the road's object or material."
            )


def _nearest(line: Floats, across: Floats, offsets: Floats, doubts: Bools, closed: bool) -> Floats:
    """How near each edge comes, in any direction. A look straight across may miss an apex."""
    reach, nearest = round(1.0 / SPACING), offsets.copy()
    for side, sign in enumerate((-1.0, 1.0)):
        edge = line[:, :2] + sign * offsets[side, :, None] * across
        edge[doubts[side]] = np.nan
        around = windows(edge.T, reach, closed).transpose(1, 2, 0) - line[:, None, :2]
        starts, spans = around[:, :-1], np.diff(around, axis=1)
        shares = np.clip(-dot(starts, spans) / np.maximum(dot(spans, spans), 1e-18), 0.0, 1.0)
        distances = np.fmin.reduce(norm(starts + shares[..., None] * spans), axis=1)
        nearest[side] = np.fmin(offsets[side], distances)
    return nearest


def _fair(plan: Floats, widths: Floats, teeth: float, closed: bool) -> tuple[Floats, Floats]:
    """Without the kinks of the model's facets and teeth, and with no bend that is pinched."""
    rows = eased(
        np.column_stack([plan, widths]), (_FACET + _BLUR * teeth**0.5) / SPACING, closed=closed
    )
    plan, widths = rows[:, :2], rows[:, 2]
    if teeth:
        widths = eased(widths[:, None], _WIDTH_BLUR * teeth**0.5 / SPACING, closed=closed)[:, 0]
    for _ in range(_MOST_ROUNDS):
        tight = widths > _widest(plan, closed)
        if not tight.any():
            break
        around = eased(tight[:, None].astype(np.float64), 0.4 / SPACING, closed=closed)
        shares = np.clip(3.0 * around, 0.0, 1.0)
        plan = plan + shares * (eased(plan, 0.3 / SPACING, closed=closed) - plan)
        plan += eased(rows[:, :2] - plan, 0.6 / SPACING, closed=closed)  # Or a hairpin shrinks.
    return plan, widths


def in_tight_bends(rows: Floats, *, closed: bool) -> Bools:
    """Whether each row of a ribbon is within a width of a bend that it half fills, or more."""
    tight = 2.0 * rows[:, 3] > _widest(rows[:, :2], closed)
    return np.asarray(windows(tight[None], round(1.0 / SPACING), closed)[0].any(axis=1))


def _widest(plan: Floats, closed: bool) -> Floats:
    """The width that the bend at each row has room for."""
    spans = norm(np.roll(plan, -1, axis=0) - np.roll(plan, 1, axis=0))
    widths: Floats = _TIGHTEST * spans / np.maximum(np.abs(_turns(plan, closed)), 1e-9)
    return widths


def _turns(line: Floats, closed: bool) -> Floats:
    """The angle at each row, positive to the left."""
    ahead = np.roll(line, -1, axis=0) - line
    behind = np.roll(ahead, 1, axis=0)
    turns: Floats = np.arctan2(cross(behind, ahead), dot(behind, ahead))
    if not closed:
        turns[[0, -1]] = 0.0
    return turns


def _clear_of_ends(sheet: Sheet, line: Floats) -> Floats:
    """Without the last half width at each end, where a rough line may veer to a corner."""
    along = running_total(norm(np.diff(line, axis=0)))
    margin = min(0.6 * sheet.width, along[-1] / 4.0)
    inner: Floats = line[(along >= margin) & (along <= along[-1] - margin)]
    return inner if len(inner) > 1 else line


def _onwards(sheet: Sheet, rows: Floats) -> Floats:
    """A few more rows after the last, as far as the deck goes.

    They are not measured, because a line across the road's very end would leave it through the end.
    """
    known = rows[-round(1.5 / SPACING) :]
    terms = np.polyfit(np.arange(1 - len(known), 1), known, 2)
    terms[-1], terms[0, 3:] = known[-1], 0.0
    steps = np.arange(1, _FINE * round(_END / SPACING) + 1) / _FINE
    ahead = np.vander(steps, 3) @ terms
    ahead[:, 3] = np.clip(ahead[:, 3], 0.8 * known[-1, 3], 1.2 * known[-1, 3])
    on_deck = np.abs(sheet.deck(ahead)[1] - ahead[:, 2]) < 0.05 * sheet.width
    count = int(np.append(on_deck, False).argmin())
    onwards: Floats = ahead[np.arange(count - 1, _FINE // 2, -_FINE)[::-1]]
    return onwards


def eased(rows: Floats, reach: float, *, closed: bool) -> Floats:
    """Rows smoothed over about `reach` of them, without cutting bends as an average would."""
    pad = min(int(3.0 * reach) + 1, len(rows) - 1)
    weights = np.exp(-0.5 * (np.arange(-pad, pad + 1) / reach) ** 2)

    def blurred(values: Floats) -> Floats:
        around = ((pad, pad), (0, 0))
        if closed:
            padded = np.pad(values, around, "wrap")
        else:
            padded = np.pad(values, around, "reflect", reflect_type="odd")
        columns = [np.convolve(each, weights / weights.sum(), "valid") for each in padded.T]
        return np.asarray(np.column_stack(columns), np.float64)

    once = blurred(rows)
    return once + blurred(rows - once)


def _across(line: Floats, closed: bool) -> Floats:
    fair = eased(line[:, :2], 0.4 / SPACING, closed=closed)
    if closed:
        return rightward(unit(np.roll(fair, -1, axis=0) - np.roll(fair, 1, axis=0)))
    return rightward(unit(np.gradient(fair, axis=0)))


def _filled(values: Floats, known: Bools, closed: bool, otherwise: Floats | float) -> Floats:
    """With what is not known drawn straight between what is."""
    rows = np.arange(len(values))
    known = known & ~np.isnan(values)
    if not known.any():
        return np.zeros(len(rows)) + otherwise
    filled: Floats = np.interp(
        rows, rows[known], values[known], period=len(rows) if closed else None
    )
    return filled


def _under(sheet: Sheet, line: Floats, across: Floats) -> tuple[Floats, Floats]:
    """The deck's height at each row, or NaN, and its slope across."""
    heights, slopes = np.full(len(line), np.nan), np.zeros(len(line))
    # The line itself may run on paint, or in a slot.
    for shift in _STRIDE * sheet.width * np.array([0.0, 1.0, -1.0]):
        rows = np.flatnonzero(np.isnan(heights))
        faces, found = sheet.deck(line[rows] + np.pad(across[rows] * shift, ((0, 0), (0, 1))))
        near = np.abs(found - line[rows, 2]) < 0.3 * sheet.width
        rows = rows[near]
        slopes[rows] = dot(sheet.slopes[faces[near]], across[rows])
        heights[rows] = found[near] - slopes[rows] * shift
    return heights, slopes


def _edges(
    sheet: Sheet, line: Floats, across: Floats, limits: Floats
) -> tuple[Floats, Floats, Floats]:
    """How far the deck goes to the left and the right, its heights there, and that at the line.

    The first two are (2, places). The last is NaN where there is no deck.
    """
    count, stride = len(line), _STRIDE * sheet.width
    origins, ways = np.concatenate([line, line]), np.concatenate([-across, across])
    seed, slope = _under(sheet, line, across)
    limits, offsets = np.tile(limits, 2), np.zeros(2 * count)
    heights, slopes = np.tile(seed, 2), np.concatenate([-slope, slope])
    walled = np.zeros(2 * count, np.bool_)

    def advance(rows: Ints, steps: Floats) -> Bools:
        """Move on by these steps where the deck does, with no ledge or crease on the way."""
        plan = origins[rows, :2] + ways[rows] * (offsets[rows] + steps)[:, None]
        faces, found = sheet.deck(np.column_stack([plan, heights[rows] + slopes[rows] * steps]))
        slope = dot(sheet.slopes[faces], ways[rows])
        ledge = step_between(found - heights[rows], slopes[rows] * steps, slope * steps)
        crease = np.abs(np.arctan(slope) - np.arctan(slopes[rows]))
        goes: Bools = (ledge < _STEP * sheet.width) & (crease < _CREASE)
        walled[rows[~goes & (found > heights[rows] + slopes[rows] * steps)]] = True
        rows = rows[goes]
        offsets[rows] += steps[goes]
        heights[rows], slopes[rows] = found[goes], slope[goes]
        return goes

    rows = started = np.flatnonzero(~np.isnan(heights))
    strides = np.ones(2 * count)
    while len(rows):
        goes = advance(rows, np.minimum(strides[rows] * stride, limits[rows] - offsets[rows]))
        strides[rows] = np.where(goes, 1.0, strides[rows] + 1.0)
        rows = rows[~walled[rows]]
        rows = rows[(strides[rows] <= _SEAM_STRIDES + 1) & (offsets[rows] < limits[rows] - 1e-9)]
    rows = started[offsets[started] < limits[started] - 1e-9]
    for halving in range(1, _HALVINGS + 1):
        advance(rows, np.full(len(rows), stride / 2.0**halving))
    offsets[rows] += stride / 2.0 ** (_HALVINGS + 1)
    return offsets.reshape(2, -1), heights.reshape(2, -1), seed
