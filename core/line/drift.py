"""Bringing a GPS run, which jitters and drifts by metres, back onto the road."""

from dataclasses import replace

import numpy as np

from ..arrays import Complexes, Floats, norm
from ..recording import Run
from ..scale import scale_of
from ..series import covered, slow_offsets, stretches
from ..track.geometry import TrackGeometry
from ..track.nearest import Nearest, nearest_road
from .smoothing import smoothed

_MOST_DRIFT = 12.0  # m. A car that is further from the road has left it.
_TICK = 0.5  # s between the places that are compared with the road.
_STEADY = 6  # Ticks, within which drift hardly changes.
_ROUNDS = 6
_JOINED = 8.0  # Widths that a car drives along the road, if it is not just crossing it.
_LOST = 1.9  # Times the usual interval, and at least a second, between fixes round a dropout.
_LONGEST_LOST = 15.0  # s.
_ON_ROAD = 0.15  # The weight of a place that needs no shift, beside one that does.


def steadied(geometry: TrackGeometry, run: Run) -> Run:
    """The same rows, smoothed, and shifted by the least slow drift that keeps them on the road."""
    times = run.times - run.times[0]
    if not times[-1] > 0.0:
        return run
    size = scale_of(geometry.track.vehicle.length).metres
    path = smoothed(Run(times, run.points[:, :2]), 4.0 * size)
    places = np.interp(times, path.times, path.points[:, 0] + 1j * path.points[:, 1])
    rows = np.unique(times // _TICK, return_index=True)[1]
    most = max(_MOST_DRIFT * size, float(np.median(geometry.widths)))
    places -= np.interp(times, times[rows], _drift(geometry, places[rows], most))
    return replace(run, points=np.column_stack([places.real, places.imag]))


def _drift(geometry: TrackGeometry, places: Complexes, most: float) -> Complexes:
    drift = np.zeros_like(places)
    if len(places) < 2:
        return drift
    moves = np.gradient(places)
    for _ in range(_ROUNDS):
        near, ways = _road_at(geometry, places - drift)
        # Beside a road that runs the other way, the car is nearer to the wrong one.
        counts = (near.beside < most) & ((moves * ways.conj()).real >= 0.0)
        misses = np.where(counts, near.beside * np.sign(near.across), 0.0)
        weights = np.where(misses != 0.0, 1.0, _ON_ROAD)
        drift += slow_offsets(misses, -1j * ways, weights, _STEADY)
        drift *= most / np.maximum(np.abs(drift), most)
    return drift


def on_the_road(geometry: TrackGeometry, run: Run) -> Run:
    """From where a steadied run joins the track, and along the road through each short dropout.

    To a tracker, a way from the paddock across the road is a cut, and so is a dropout's chord.
    """
    times, places = run.times, run.points[:, 0] + 1j * run.points[:, 1]
    rows = np.unique((times - times[0]) // _TICK, return_index=True)[1]
    if len(rows) < 3:
        return run
    near, ways = _road_at(geometry, places[rows])
    moves, along = np.gradient(places[rows]), covered(places[rows])
    astray = np.abs(np.angle(moves * ways.conj())) > 1.0
    fast = np.abs(moves) > np.abs(moves).max() / 20.0
    spells = stretches((near.beside <= geometry.track.run_off) & ~(astray & fast))
    long = along[spells[:, 1] - 1] - along[spells[:, 0]] > _JOINED * np.median(geometry.widths)
    # A run that begins on the road is whole, however soon it slides off.
    if long.any() and (near.beside[0] > geometry.track.run_off):
        first = rows[spells[long.argmax(), 0]]
        times, places = times[first:], places[first:]
    intervals = np.diff(times)
    shortest = max(_LOST * float(np.median(intervals)), 1.0)
    gaps = np.flatnonzero((intervals > shortest) & (intervals < _LONGEST_LOST))
    top = 1.3 * float((np.abs(np.diff(along)) / np.diff(run.times[rows])).max())
    ends = _road_at(geometry, np.column_stack([places[gaps], places[gaps + 1]]).ravel())[0]
    table = [np.column_stack([times, places.real, places.imag])]
    for i, row in enumerate(gaps.tolist()):
        pair = Nearest._make(each[2 * i : 2 * i + 2] for each in ends)
        table.append(_bridge(geometry, pair, times[row : row + 2], top))
    joined = np.concatenate(table)
    joined = joined[np.argsort(joined[:, 0], kind="stable")]
    return replace(run, times=joined[:, 0], points=joined[:, 1:])


def _bridge(geometry: TrackGeometry, ends: Nearest, times: Floats, top: float) -> Floats:
    """Rows of t, x and y at the main route's gates between two places, if there was time for it."""
    sectors, main = geometry.sectors, np.array(geometry.topology.main)
    if ends.beside.max() > geometry.track.run_off or sectors.routes[ends.sectors].any():
        return np.empty((0, 3))
    entries, exits = sectors.source[ends.sectors], sectors.target[ends.sectors]
    lengths = norm(geometry.centres[exits] - geometry.centres[entries])
    start, stop = geometry.stations[entries] + ends.along * lengths
    ahead, whole = geometry.stations[main] - start, stop - start
    if geometry.closed:
        ahead, whole = ahead % geometry.length, whole % geometry.length
    if not 0.0 < whole < top * (times[1] - times[0]):
        return np.empty((0, 3))
    between = (ahead > 0.01 * whole) & (ahead < 0.99 * whole)
    gates, shares = main[between], ahead[between] / whole
    across = np.interp(shares, [0.0, 1.0], np.clip(ends.across, -1.0, 1.0))
    points = geometry.centres[gates] + geometry.gates.halves[gates] * across[:, None]
    return np.column_stack([np.interp(shares, [0.0, 1.0], times), points[:, :2]])


def _road_at(geometry: TrackGeometry, places: Complexes) -> tuple[Nearest, Complexes]:
    """The nearest road to each place, and the way that it goes."""
    height = np.full(len(places), np.median(geometry.centres[:, 2]))
    points = np.column_stack([places.real, places.imag, height])
    near = nearest_road(geometry, points, len(geometry.sectors))
    forward = geometry.forward[geometry.sectors.source[near.sectors]]
    return near, forward[:, 0] + 1j * forward[:, 1]
