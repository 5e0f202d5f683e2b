"""A route's gates: the edges at which its quads begin and end, as far as a plan can hold them."""

import cmath
import math
from dataclasses import dataclass, field
from itertools import groupby

from ...level import Vec3
from ...limits import STEEPEST_BANK, STEEPEST_GRADIENT
from .driveline import Quad

_STEEPEST = math.radians(STEEPEST_BANK)
_SAME = 0.01  # Of a gate's width. Gates that are nearer than this are one.


@dataclass(eq=False, slots=True)
class Gate:
    """Points and directions in plan are complex numbers."""

    quad: int
    place: int
    """How many of its route's quads lie behind it."""
    centre: complex
    height: float
    across: complex
    """From its left end to its right."""
    rise: float
    """Of its right end over its left."""

    @property
    def forward(self) -> complex:
        return self.across * 1j

    @property
    def is_wall(self) -> bool:
        return math.atan2(abs(self.rise), abs(self.across)) > _STEEPEST + 1e-3

    @property
    def width(self) -> float:
        return abs(self.across)

    @property
    def bank(self) -> float:
        degrees = math.degrees(math.atan2(self.rise, abs(self.across)))
        return min(max(degrees, -STEEPEST_BANK), STEEPEST_BANK)

    def is_at(self, other: "Gate") -> bool:
        return abs(self.centre - other.centre) <= _SAME * min(self.width, other.width)

    def has_ahead(self, other: "Gate") -> bool:
        return ((other.centre - self.centre) * self.forward.conjugate()).real > 0.0


@dataclass(slots=True)
class Oddities:
    """The numbers of the quads that could not be taken as they are."""

    loops: list[int] = field(default_factory=list)
    walls: list[int] = field(default_factory=list)
    swapped: list[int] = field(default_factory=list)
    faulty: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Piece:
    """A quad, as its two gates."""

    entry: Gate
    exit: Gate

    @property
    def chord(self) -> complex:
        return self.exit.centre - self.entry.centre

    @property
    def pitch(self) -> float:
        return math.atan2(abs(self.exit.height - self.entry.height), abs(self.chord))

    @property
    def faces_down(self) -> bool:
        return all(self.is_against(gate) and not gate.is_wall for gate in (self.entry, self.exit))

    def is_against(self, gate: Gate) -> bool:
        return (self.chord * gate.forward.conjugate()).real < 0.0


def gates_along(quads: list[Quad], route: list[int], odd: Oddities, *, closed: bool) -> list[Gate]:
    """In driving order. A gap between two quads becomes road."""
    pieces = []
    for place, number in enumerate(route):
        a, b, c, d = quads[number].corners
        pieces.append(_Piece(_gate(number, place, a, b), _gate(number, place + 1, d, c)))
    pieces = _without_loops(pieces, odd)
    for piece in pieces:
        _stand_up(piece, odd)
    gates: list[Gate] = []
    following = [each.entry for each in pieces[1:] + pieces[: int(closed)]]
    for index, piece in enumerate(pieces):
        overlapped = any(
            piece.exit.is_at(entry) or not piece.exit.has_ahead(entry)
            for entry in following[index : index + 1]
        )
        for gate in (piece.entry,) if overlapped else (piece.entry, piece.exit):
            if not (gates and gate.is_at(gates[-1])):
                gates.append(gate)
    if closed and len(gates) > 1 and gates[-1].is_at(gates[0]):
        gates.pop()
    return gates


def _gate(quad: int, place: int, left: Vec3, right: Vec3) -> Gate:
    a, b = complex(*left[:2]), complex(*right[:2])
    return Gate(quad, place, (a + b) / 2.0, (left[2] + right[2]) / 2.0, b - a, right[2] - left[2])


def _without_loops(pieces: list[_Piece], odd: Oddities) -> list[_Piece]:
    """A loop is a run of steep quads, in which the road climbs past upright onto its back."""
    kept: list[_Piece] = []
    foot = math.atan(STEEPEST_GRADIENT)
    for _, group in groupby(pieces, lambda each: each.pitch > foot or each.faces_down):
        run = list(group)
        down = sum(each.faces_down for each in run)
        if 0 < down < len(run) and any(each.pitch > _STEEPEST for each in run):
            # Its way in and its way out overlap, so the road leaves off earlier.
            for _ in range(min(len(run), len(kept))):
                if not kept[-1].exit.has_ahead(run[-1].exit):
                    odd.loops.append(kept.pop().entry.quad)
            odd.loops += [each.entry.quad for each in run]
        else:
            kept += run
    return kept


def _stand_up(piece: _Piece, odd: Oddities) -> None:
    """Make both gates face the way that the quad leads."""
    number = piece.entry.quad
    for gate in (piece.entry, piece.exit):
        if gate.is_wall:
            odd.walls.append(number)
            # It leans back to the steepest bank. What it had in plan says little of its heading.
            length = math.hypot(gate.width, gate.rise)
            gate.across = cmath.rect(length * math.cos(_STEEPEST), cmath.phase(piece.chord / 1j))
            gate.rise = math.copysign(length * math.sin(_STEEPEST), gate.rise)
        elif piece.is_against(gate) and not piece.entry.is_at(piece.exit):
            odd.swapped.append(number)
            gate.across, gate.rise = -gate.across, -gate.rise
