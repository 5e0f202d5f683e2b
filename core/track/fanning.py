"""Making the gates of a straight track fit round its tight bends.

A sector is convex just if neither of its gates reaches the line of the other. So the gates are
first fanned out, to spread the turn over more road, and then each stops short of those lines.
"""

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Complexes, Floats, running_total
from ..level import Node
from ..precision import stored_heading, stored_number, stored_numbers
from .tangents import wrapped

_Kind = TypeVar("_Kind", bound=np.generic)

_MOST_SKEW = math.radians(35.0)  # Of a gate, from square across the road.
_MOST_SLANT = math.radians(60.0)  # Of a gate, from square across either of its links.
# These are shares of the way to where two gates' lines cross.
_AIMED, _TAKEN, _ALLOWED = 0.85, 0.9, 0.97
_FLARE = 0.25  # How fast an edge comes back out, per metre along the road.
_OUTSIDE_KEPT = (1.0, 0.75, 0.5, 0.25, 0.0)
_LEAST_SHARE = 0.4  # Of its width: a road keeps so much of its outside, whatever that costs.
_LEAST_CARS = 2.5


@dataclass(frozen=True, eq=False)
class Chain:
    """Nodes in driving order. Link `i` leaves node `i`, and an open chain's last link is unused."""

    points: Complexes
    angles: Floats
    """The way that each gate faces."""
    halves: Floats
    closed: bool

    @property
    def chords(self) -> Complexes:
        chords: Complexes = _next(self.points) - self.points
        if not self.closed:
            chords[-1] = chords[-2]
        return chords

    @property
    def used(self) -> Bools:
        return np.arange(len(self.points)) < len(self.points) - (not self.closed)

    def length(self, points: Complexes) -> float:
        return float(np.abs(_next(points) - points)[self.used].sum())


def fanned(
    nodes: list[Node], angles: Floats, faulty: Bools, *, closed: bool, car: float, slack: float
) -> list[Node]:
    """The nodes that must change for the `faulty` links to fit.

    `car` is its width, and `slack` is how many metres longer the road may become.
    """
    x, y, halves = stored_numbers(np.array([(*n.position[:2], n.width) for n in nodes], float)).T
    chain = Chain(x + 1j * y, angles, halves / 2.0, closed)
    turns = _turning(chain, faulty)
    turned = np.abs(turns) > 1e-5
    chain = replace(chain, angles=angles + turns * turned)
    reaches = _reaches(chain, (faulty | turned | _next(turned)) & chain.used)
    left, right = _balanced(chain, reaches, car, slack)
    narrowed, moved = left + right < 2.0 * chain.halves, left != right
    # A gate that is left to face its own way would follow a neighbour that moves.
    held = turned | moved | (_next(moved) & chain.used) | np.roll(moved & chain.used, 1)
    changed = []
    for i in np.flatnonzero(held | narrowed).tolist():
        node, angle, shift = nodes[i], float(chain.angles[i]), float(right[i] - left[i]) / 2.0
        if turned[i] or (held[i] and node.heading is None):
            node = replace(node, heading=stored_heading(math.degrees(angle)))
        if narrowed[i]:
            node = replace(node, width=max(stored_number(float(left[i] + right[i])), 1e-3))
        if shift:
            way = math.sin(angle), -math.cos(angle), math.tan(math.radians(node.bank))
            a, b, c = (
                stored_number(at + shift * step) if step else at
                for at, step in zip(node.position, way, strict=True)
            )
            node = replace(node, position=(a, b, c))
        changed.append(node)
    return changed


def _next(values: NDArray[_Kind]) -> NDArray[_Kind]:
    return np.roll(values, -1)


def _cut(values: Floats, steps: Floats, closed: bool, rise: float = 0.0) -> Floats:
    """Each lowered until it is at most a link's step above its neighbour.

    Round a closed chain, the values carry on `rise` higher with each lap.
    """
    count = len(values)
    if closed:
        values, steps = np.concatenate([values - rise, values, values + rise]), np.tile(steps, 3)
    along = running_total(steps)[:-1]
    onward = np.minimum.accumulate(values - along) + along
    back = np.minimum.accumulate((values + along)[::-1])[::-1] - along
    lowest: Floats = np.minimum(onward, back)
    return lowest[count : 2 * count] if closed else lowest


def _turning(chain: Chain, faulty: Bools) -> Floats:
    """How far to turn each gate. Half of a turn that is too quick comes earlier, and half later."""
    chords, halves = chain.chords, chain.halves
    bearings, lengths = np.angle(chords), np.abs(chords)
    entries, exits = wrapped(chain.angles - bearings), wrapped(_next(chain.angles) - bearings)
    steps = exits - entries
    total = running_total(steps)
    angles, rise = total[:-1], float(total[-1])
    arriving = np.roll(exits, 1)
    if not chain.closed:
        arriving[0], entries[-1] = entries[0], arriving[-1]
    least = np.minimum(-_MOST_SLANT - np.minimum(entries, arriving), 0.0)
    most = np.maximum(_MOST_SLANT - np.maximum(entries, arriving), 0.0)
    skews, turns = _skews(chain), np.zeros(len(angles))
    sines = np.full(len(angles), np.inf)
    for _ in range(4):  # A gate that is turned has less room, so the next round spreads further.
        room = np.minimum(
            np.cos(exits + _next(turns)) / halves, np.cos(entries + turns) / _next(halves)
        )
        sines = np.minimum(sines, _AIMED * lengths * np.maximum(room, 0.0))
        allowed = np.where(sines < 1.0, np.arcsin(np.minimum(sines, 1.0)), math.pi)
        allowed = np.where(faulty, allowed, np.maximum(allowed, np.abs(steps)))
        low, high = (x * _cut(x * angles, allowed, chain.closed, x * rise) for x in (1.0, -1.0))
        turns = (low + high) / 2.0 - angles
        turns = np.clip(turns * _shares(turns, skews, high - low > 1e-6, chain.closed), least, most)
    return turns


def _skews(chain: Chain) -> Floats:
    """How far each gate is turned already, from a road whose noise has been evened out."""
    along = running_total(np.abs(chain.chords))
    period = float(along[-1]) if chain.closed else None
    ahead, behind = (
        np.interp(along[:-1] + way * chain.halves, along[:-1], chain.points, period=period)
        for way in (0.5, -0.5)
    )
    return wrapped(chain.angles - np.angle(ahead - behind))


def _shares(turns: Floats, skews: Floats, inside: Bools, closed: bool) -> Floats:
    """For each gate, the share of these turns that its whole bend can take."""
    spare = np.maximum(_MOST_SKEW - np.sign(turns) * skews, 0.0)
    bends = np.cumsum((inside & ~np.roll(inside, 1)).astype(np.int64))
    if closed:
        bends %= max(int(bends[-1]), 1)
    shares = np.ones(len(turns) + 1)
    large = inside & (np.abs(turns) > _MOST_SKEW / 2.0)
    np.minimum.at(shares, bends[large], spare[large] / np.abs(turns[large]))
    return shares[bends] * inside


def _reaches(chain: Chain, links: Bools) -> Floats:
    """(2, nodes): how far each gate can reach to the left and right, for these links to fit."""
    chords, forward, halves = chain.chords, np.exp(-1j * chain.angles), chain.halves
    sines = (forward * _next(forward).conj()).imag
    rooms = np.stack([(chords * _next(forward)).real, (chords * forward).real])
    links = links & (rooms.min(axis=0) > 0.0)  # No reach mends one that runs backwards.
    rooms = np.where(links, rooms / np.maximum(np.abs(sines), 1e-12), np.inf)
    reaches = []
    for inside in (sines > 0.0, sines < 0.0):
        leaving, arriving = np.where(inside, rooms, np.inf)
        room = np.minimum(leaving, np.roll(arriving, 1))
        lost = np.where(_ALLOWED * room < halves, halves - _TAKEN * room, 0.0)
        eased = -_cut(-lost, _FLARE * np.abs(chords), chain.closed)
        eased = np.maximum(lost, np.minimum(eased, 0.9 * halves))
        reaches.append(halves - eased * (eased > 1e-6 * halves))
    return np.stack(reaches)


def _balanced(chain: Chain, reaches: Floats, car: float, slack: float) -> Floats:
    """With the outside edge kept, or as much of it as leaves the road about as long as it was."""
    inner, across = reaches.min(axis=0), -1j * np.exp(1j * chain.angles)
    least = np.maximum(_LEAST_SHARE * 2.0 * chain.halves, _LEAST_CARS * car) - inner
    before, kept = chain.length(chain.points), reaches
    for share in _OUTSIDE_KEPT:
        outer = np.maximum(inner + share * (reaches.max(axis=0) - inner), least)
        kept = np.minimum(reaches, outer)
        if chain.length(chain.points + across * (kept[1] - kept[0]) / 2.0) - before <= slack:
            break
    return kept
