"""The cars of a Test Drive, and the town's traffic and lights round them."""

import math

import numpy as np
from mathutils import Euler, Vector

from ...core.arrays import norm
from ...core.traffic.simulation import Traffic
from ..bake.cars import Car
from ..bake.draft import Draft
from ..bake.jobs import town_car_maker
from ..bake.signals import add_signals
from ..bake.wheels import LOCK, steered, wheelbase_of
from .drive_session import Drive

_CRAWL = 1e-4  # Wheelbases in a step, below which the wheels stay as they are.
_NEAR = 200.0  # Metres from the player. Further cars take turns to move, to keep the frame rate.
_MOST_FAR = 25  # In one frame.
_SPECK = 1e-4  # The size of a car that is away. To hide it would rebuild the scene's relations.


def move(car: Car, position: Vector, rotation: Euler, scale: float) -> None:
    """Its wheels roll by the step that it takes, and ease towards the angle that its turn needs."""
    body, wheels = car.body, list(car.wheels)
    step = (position - body.location * scale).dot(rotation.to_matrix().col[0])
    turn = math.remainder(rotation.z - body.rotation_euler.z, math.tau)
    body.location, body.rotation_euler = position / scale, rotation
    if abs(step) > _CRAWL * (wheelbase := wheelbase_of(wheels)):
        angle = max(-LOCK, min(math.atan(wheelbase * turn / step), LOCK))
        for (wheel, hub), steers in zip(car.wheels.items(), steered(wheels), strict=True):
            hub.rotation_euler.y = (hub.rotation_euler.y + step / wheel.radius) % math.tau
            hub.rotation_euler.z += (angle * steers - hub.rotation_euler.z) / 2.0


class Townscape:
    def __init__(self, draft: Draft, traffic: Traffic) -> None:
        self._traffic, self._scale = traffic, draft.scale
        self.cars = list(map(town_car_maker(draft), range(traffic.settings.cars)))
        self._lamps = add_signals(draft, traffic.network)
        self._frames = 0

    def show(self, drive: Drive) -> None:
        poses, count = drive.town(), len(self.cars)
        away = np.zeros(count, np.bool_) if poses.away is None else poses.away
        due = norm(poses.positions - np.array(drive.state.position)) < _NEAR
        turns = 1 + count // _MOST_FAR if self._frames else 1
        due[self._frames % turns :: turns] = True
        for i in np.flatnonzero(due | away).tolist():
            car, size = self.cars[i], _SPECK if away[i] else 1.0
            if (car.body.scale.x < 0.5) != away[i]:
                car.body.scale = (size, size, size)
            if not away[i]:
                rotation = Euler((0.0, -poses.pitches[i], poses.headings[i]))
                move(car, Vector(poses.positions[i]), rotation, self._scale)
        signals = self._traffic.signals()
        for lamp in self._lamps:
            lamp.show(signals)
        self._frames += 1
