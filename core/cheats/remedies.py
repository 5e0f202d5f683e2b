"""What stops a cut: checkpoints, a tighter tolerance, or a barrier."""

import numpy as np

from ..arrays import Ints
from ..level import Barrier
from ..track.adjacency import adjacency_of
from ..track.checkpoints import checkpoints_of
from ..track.section import GROUND, owners, stretches
from .found import Remedy, both
from .minor import RUN_OFF
from .proof import Attempt
from .trials import Field

_RUN_OFF = 0.3  # Road widths, as a new track has.
_MARGIN = 2.0  # Road widths by which a barrier reaches beyond a cut, or that a cut may save.
_TIGHT = 20.0  # A bend's radius, in road widths.
_SLOWED = 1.15  # How much longer a cut takes than a straight line at top speed, at the least.


def remedy_for(field: Field, cut: Attempt) -> Remedy:
    """For a cheat. A rule that refuses it is better than a wall in its way."""
    track, width = field.geometry.track, field.width
    if track.cut_rule != "classic" and (track.cut_tolerance or 0.0) > width and cut.saved > width:
        return Remedy(tolerance=width)
    # The first that is marked would take the automatic ones away.
    marked = any(not each.automatic and each.station for each in checkpoints_of(field.geometry))
    if marked and (ids := _checkpoints(field, cut)):
        return Remedy(checkpoints=ids)
    if track.run_off > RUN_OFF * width:
        return Remedy(run_off=_RUN_OFF * width)
    return wall_for(field, cut)


def wall_for(field: Field, cut: Attempt) -> Remedy:
    """Along all the road that it leaves out. A chicane could be cut on either side."""
    rows = np.arange(cut.first, cut.last)
    tight = field.lap.curvatures[rows] * _TIGHT * field.width
    found = _barriers(field, cut, np.inf)
    if tight.min() < -1.0 and tight.max() > 1.0:
        first, *_, last = rows[np.abs(tight) > 1.0]
        found |= _beside(field, field.lap.sectors[first : last + 1], "both")
    return found


def barrier_for(field: Field, cut: Attempt) -> Remedy:
    """For a tempting one: only where a driver sees the other stretch."""
    astray = float(cut.paths.steps[cut.going.astray].sum())
    return _barriers(field, cut, astray / 2.0 + _MARGIN * field.width)


def _checkpoints(field: Field, cut: Attempt) -> tuple[int, ...]:
    """The node that is farthest out of its way, and so on until no straight line would gain."""
    geometry, lap = field.geometry, field.lap
    nodes, rows = geometry.track.nodes, np.arange(cut.first + 1, cut.last)
    gates = geometry.sectors.source[lap.sectors[rows]]
    entered = (lap.sectors[rows] != lap.sectors[rows - 1]) & (gates < len(nodes))
    entered[entered] = [not nodes[gate].checkpoint for gate in gates[entered]]
    rows, gates = rows[entered], gates[entered]
    # One that it passes anyway would not stop it.
    missed = cut.apart(lap.places[rows]) > geometry.widths[gates] + geometry.track.run_off
    ids = {
        row: nodes[gate].id
        for row, gate in zip(rows[missed].tolist(), gates[missed].tolist(), strict=True)
    }
    rows, found = rows[missed], list[int]()
    waiting = [(cut.first, cut.last)]
    while waiting:
        first, last = waiting.pop()
        direct = abs(lap.places[last] - lap.places[first])
        hopeless = (
            lap.times[last] - lap.times[first] < _SLOWED * direct / field.ground.top
            or (last - first) * lap.spacing < direct + _MARGIN * field.width
        )
        between = rows[(rows > first) & (rows < last)]
        if len(between) and not (found and hopeless):
            detours = np.abs(lap.places[between, None] - lap.places[[first, last]]).sum(axis=1)
            row = int(between[detours.argmax()])
            found.append(ids[row])
            waiting += [(first, row), (row, last)]
    return tuple(sorted(found))


def _barriers(field: Field, cut: Attempt, reach: float) -> Remedy:
    """Beside the road that it leaves out, so far from where it leaves and from where it is back."""
    lap = field.lap
    rows, margin = np.arange(cut.first, cut.last + 1), field.rows(_MARGIN)
    found = Remedy()
    for stray in cut.strays:
        before, after = (cut.paths.places[each] for each in stray)
        ends = [_nearest(field, rows, each) for each in (before, after)]
        stretch = np.arange(max(min(ends) - margin, 0), min(max(ends) + margin, lap.last) + 1)
        outsides = cut.paths.places[np.add(stray, (1, -1))]
        for end, outside in zip(ends, outsides, strict=True):
            aside = ((outside - lap.places[end]) * np.exp(-1j * lap.headings[end])).imag
            side: Barrier = "left" if aside > 0.0 else "right"
            near = stretch[np.abs(stretch - end) * lap.spacing < reach]
            found |= _beside(field, lap.sectors[near], side)
        for row, outside in zip(stray, outsides, strict=True):
            found |= _across_the_way(field, int(cut.going.sectors[row]), outside.real, outside.imag)
    return found


def _across_the_way(field: Field, sector: int, x: float, y: float) -> Remedy:
    """Beside a point just off that sector. In a branch's mouth, the edge is the branch's."""
    adjacency, found = adjacency_of(field.geometry), Remedy()
    own = adjacency.quads[sector]
    for quad in (own, *adjacency.siblings(own)):
        if quad.distance(x, y) < field.width / 2.0:
            side: Barrier = "right" if quad.across(quad.along(x, y), x, y) > 0.0 else "left"
            found |= _beside(field, np.array([quad.row]), side)
    return found


def _beside(field: Field, sectors: Ints, side: Barrier) -> Remedy:
    geometry = field.geometry
    sectors = sectors[stretches(geometry, "span")[sectors] == GROUND]
    nodes = [geometry.track.nodes[row] for row in np.unique(owners(geometry)[sectors])]
    return Remedy(barriers=tuple((x.id, side) for x in nodes if both(x.barrier, side) != x.barrier))


def _nearest(field: Field, rows: Ints, place: complex) -> int:
    return int(rows[np.abs(field.lap.places[rows] - place).argmin()])
