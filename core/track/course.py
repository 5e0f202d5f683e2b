"""The path that cars drive through a row of gates, what the road is like there, and its speeds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, cross
from ..motion.gravity import tilts_of
from ..motion.pace import fastest, lap_time, sample_path
from ..motion.path import GRID, lengths, rounded_line, snapped
from ..scale import scale_of
from .layout import Layout
from .quads import quads_of

_SPEED_GRID = 64.0  # Per m/s.


class Shares(NamedTuple):
    """How much of its car's limits a driver plans with."""

    grip: float
    braking: float
    top_speed: float


NOVICE = Shares(0.52, 0.45, 0.80)
EXPERT = Shares(0.88, 0.85, 1.0)
"""It keeps some in hand, to steer round other cars."""


class Boost(NamedTuple):
    distance: float
    offset: float
    """Of its middle, to the left of the path."""
    radius: float


class Course:
    """Arrays have a row for each of its evenly spaced points, unless they say otherwise."""

    def __init__(
        self, layout: Layout, line: Floats, gates: Sequence[int], run_out: float = 0.0
    ) -> None:
        """`line` has the racing line's point on every gate of the layout.

        `run_out` adds a straight of that length after a sprint's last gate.
        """
        self.vehicle = vehicle = layout.track.vehicle
        grid, rows = GRID / scale_of(vehicle.length).metres, list(gates)
        ends = snapped(np.stack([x[rows] for x in (layout.left, layout.right, line)]), grid)
        ends = np.concatenate([ends, snapped(layout.centres[None, rows], grid)])
        links = zip(layout.sectors.source.tolist(), layout.sectors.target.tolist(), strict=True)
        sectors = {link: i for i, link in enumerate(links)}
        self.sectors = [sectors[link] for link in pairwise(rows)]
        """The sector of each link. A run-out carries the last one on."""
        if run_out:
            link = ends[3, -1, :2] - ends[3, -2, :2]
            ends = np.concatenate([ends, ends[:, -1:]], axis=1)
            ends[:, -1, :2] += link * (run_out / lengths(link))
            self.sectors.append(self.sectors[-1])
        self.left, self.right, line, centres = ends
        """(gates, 3)."""
        self.curved = len(layout.centres) > len(layout.track.nodes)
        self.places, self.spacing, self.gates = rounded_line(
            self.left[:, :2], self.right[:, :2], line[:, :2], vehicle, self.curved
        )
        self.along = along = np.arange(len(self.places)) * self.spacing
        self.directions, self.curvatures = _bearings(self.places)
        self.links: Ints = np.clip(
            np.searchsorted(self.gates, along, "right") - 1, 0, len(self.gates) - 2
        )
        self.middles = heights = np.interp(along, self.gates, centres[:, 2])
        self.tilts = np.interp(along, self.gates, tilts_of(self.left, self.right))
        if layout.sectors.tilted.any():
            lifts = quads_of(layout).lifts(np.array(self.sectors)[self.links], self.places)
            heights = heights + snapped(lifts, grid)
        axle = vehicle.wheelbase / 2.0
        front, rear = (np.interp(along + each, along, heights) for each in (axle, -axle))
        self.grades = (front - rear) / vehicle.wheelbase
        self.boosts: list[Boost] = []
        self._samples = sample_path(
            np.column_stack([self.places, (front + rear) / 2.0]), vehicle, False, self.tilts
        )

    def targets(self, shares: Shares) -> Floats:
        """The speeds to aim for, which limit only braking and cornering."""
        vehicle = self.vehicle
        planned = replace(
            vehicle,
            grip=vehicle.grip * shares.grip,
            acceleration=vehicle.grip,
            braking=min(vehicle.braking, vehicle.grip) * shares.braking,
            top_speed=vehicle.top_speed * shares.top_speed,
        )
        grid = _SPEED_GRID / scale_of(vehicle.length).speed
        return snapped(fastest(self._samples, planned)[self._samples.rows], grid)

    @property
    def time(self) -> float:
        """From a standstill, at the vehicle's limits."""
        return lap_time(self._samples, self.vehicle)


def _bearings(places: Floats) -> tuple[Floats, Floats]:
    """The direction and the curvature at each point."""
    steps = np.diff(places, axis=0)
    spans = lengths(steps)
    units = np.pad(steps / spans[:, None], ((1, 1), (0, 0)), "edge")
    spans = np.pad(spans, 1, "edge")
    directions = units[:-1] + units[1:]
    curvatures = 2.0 * cross(units[:-1], units[1:]) / (spans[:-1] + spans[1:])
    return directions / lengths(directions)[:, None], curvatures
