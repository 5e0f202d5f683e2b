"""Keeping a race's poses, step by step, and making a `Recording` of them."""

import math
from collections.abc import Sequence
from functools import cached_property
from struct import Struct

import numpy as np

from ..arrays import Floats
from ..recording import Event, Recording
from ..track.geometry import TrackGeometry
from ..track.stance import Stances
from .racer import Racer
from .vehicle import STEP

_COLUMNS = 9
_pack = Struct(f"{_COLUMNS}d").pack


class Recorder:
    def __init__(self, geometry: TrackGeometry, racers: Sequence[Racer], hilly: bool) -> None:
        self._geometry, self._racers, self._hilly = geometry, racers, hilly
        self._poses = bytearray()
        self._steps = 0
        self._resets: list[tuple[int, int]] = []
        self._flights: list[tuple[int, int, float]] = []
        """The step, the car and the slope of its nose, whenever one is in the air."""

    def note_reset(self, car: int) -> None:
        """For the step that is recorded next."""
        self._resets.append((self._steps, car))

    def record(self) -> None:
        for racer in self._add_poses(self._poses):
            self._flights.append((self._steps, racer.car, racer.flight.nose))
        self._steps += 1

    def forget(self) -> None:
        del self._poses[:], self._resets[:], self._flights[:]

    def angles(self) -> list[list[float]]:
        """Each car's pitch and roll just now, in degrees."""
        flying = self._add_poses(poses := bytearray())
        angles = self._stance(np.frombuffer(poses).reshape(-1, _COLUMNS))
        for racer in flying:
            angles[0, racer.car] = math.atan(racer.flight.nose)
        found: list[list[float]] = np.degrees(angles).T.tolist()
        return found

    def recording(self, events: Sequence[Event], laps: int) -> Recording:
        rows = np.frombuffer(self._poses.copy()).reshape(-1, len(self._racers), _COLUMNS)
        dx, dy, speeds, _, progress, places = np.moveaxis(rows[..., 3:], -1, 0)
        pitches, rolls = self._stance(rows.reshape(-1, _COLUMNS)).reshape(2, *speeds.shape)
        jumps, airborne = np.zeros((2, *speeds.shape), dtype=np.bool_)
        for row, car in self._resets:
            jumps[row, car] = True
        for row, car, nose in self._flights:
            airborne[row, car], pitches[row, car] = True, math.atan(nose)
        on_lap = np.ones(speeds.shape)
        for event in events:
            since = math.ceil(event.time / STEP - 1e-9)
            if event.kind == "lap" and event.detail is not None:
                on_lap[since:, event.car] = min(event.detail + 1, laps)
            elif event.kind == "finish":
                progress[since:, event.car] = laps * self._geometry.length
        return Recording(
            step=STEP,
            positions=rows[..., :3],
            headings=np.unwrap(np.arctan2(dy, dx), axis=0),
            pitches=pitches,
            rolls=rolls,
            speeds=speeds,
            jumps=jumps,
            airborne=airborne,
            channels={"place": places, "lap": on_lap, "progress": progress},
            events=tuple(sorted(events, key=lambda each: each.time)),
        )

    def _add_poses(self, poses: bytearray) -> list[Racer]:
        """The result is the cars that are in the air."""
        flying = []
        for racer in self._racers:
            body = racer.body
            poses += _pack(
                body.x, body.y, body.z, body.dx, body.dy, body.speed,
                racer.sector, racer.tracker.progress, racer.place,
            )  # fmt: skip
            if body.airborne:
                flying.append(racer)
        return flying

    @cached_property
    def _stances(self) -> Stances:
        return Stances(self._geometry)

    def _stance(self, rows: Floats) -> Floats:
        """(2, rows): the pitch and the roll of cars on the road."""
        if not self._hilly:
            return np.zeros((2, len(rows)))
        return self._stances.angles(rows[:, :2], rows[:, 3:5], rows[:, 6].astype(np.int64))
