"""Keying a car: its body along the simulated path, and its wheels on the road under it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, running_total
from ...core.level import Vehicle
from ...core.motion import rules
from ...core.scale import scale_of
from .cars import Car
from .draft import Draft
from .footing import Footing
from .keys import Keys
from .sampling import Motion, axes_of, smoothed
from .thinning import thin
from .wheels import LOCK, Wheel, steered, wheelbase_of

_TOLERANCE = 0.02  # Metres that any corner of a touring car may stray. A shorter car has less.
# The shares of that for x, y and z, and for roll, pitch and heading at the body's furthest corner.
_SHARES = np.array([0.25, 0.25, 0.15, 0.1, 0.1, 0.46])
_TYRES = 0.045  # Seconds: the deviation of the blur that takes the kinks out of the heading.
_ROLL, _DIVE = math.radians(2.5), math.radians(1.2)  # Of a touring car that uses all of its grip.
_FULL_BANK = math.radians(30.0)  # It presses the springs flat, and leaves no travel to lean with.
_SPRINGS, _HANDS = 0.18, 0.1  # Seconds: the deviations of the blurs of lean and of steering.
_CAMBER = math.radians(20.0)  # At most.
_CRAWL = 0.02  # Car lengths a second, below which the steering stays as it is.
_ROUGH, _MOST_TRAVEL = 0.08, 4.0  # In a wheel's radii.
_TREAD = (-0.8, -0.5, -0.25, 0.0, 0.25, 0.5, 0.8)  # Radians from straight down.
_WHEEL_CHANNELS = (("location", 2), *(("rotation_euler", axis) for axis in range(3)))
_SPIN = _WHEEL_CHANNELS[2]


class Detail(NamedTuple):
    """How closely a car is keyed, beside its path."""

    leans: bool
    """Whether its body leans in bends, and its wheels with the road."""
    travel: float
    """Of its wheels, up and down, as a share of the tolerance."""
    spin: float
    """Radians, as is `steering`."""
    steering: float


CLOSE = Detail(True, 0.15, 0.05, 0.005)
CROWD = Detail(False, 0.7, 0.4, 0.06)
"""Town cars drive too gently for a lean to show, and it would double their keys.

On hills, leaning wheels would take four more curves a car.
"""


def tolerance_of(length: float) -> float:
    """The metres by which keys may miss a car of that length."""
    return _TOLERANCE * min(length / Vehicle().length, 1.0)


def key_car(
    draft: Draft, car: Car, motion: Motion, footing: Footing, vehicle: Vehicle, detail: Detail
) -> Keys:
    """A body without wheels of its own does not lean, which would push its tyres into the road."""
    length, wheels = vehicle.length, list(car.wheels)
    upright = np.column_stack([0.0 - motion.rolls, -motion.pitches, motion.headings])
    road_axes = axes_of(upright)
    steps = np.sum(np.diff(motion.positions, axis=0) * road_axes[1:, :, 0], axis=1)
    steps, turns = (np.where(motion.holds[:-1], 0.0, x) for x in (steps, np.diff(motion.headings)))
    angles = upright + _lean(motion, draft.rate, vehicle) if detail.leans and wheels else upright

    reach = math.hypot(length, vehicle.width) / 2.0
    tolerances = tolerance_of(length) * _SHARES / np.repeat([1.0, reach], 3)
    units = np.repeat([draft.scale, 1.0], 3)
    table = np.column_stack([motion.positions, angles]) / units
    calm, deviation = table.copy(), _TYRES * scale_of(length).seconds * draft.rate
    calm[:, 5:] = smoothed(table[:, 5:], motion.holds, deviation)
    curves, keys = thin(table.T, tolerances / units, motion.holds, calm.T), draft.keys(car.body)
    car.body.location, car.body.rotation_euler = table[0, :3], table[0, 3:]
    for i, curve in enumerate(curves):
        keys.curve(("location", "rotation_euler")[i // 3], curve, i % 3)
    if wheels:
        played = np.column_stack([each.played for each in curves]) * units
        steering = _steering(steps, turns, motion, draft.rate, length, wheelbase_of(wheels))
        steers = np.array(steered(wheels))[:, None] * steering
        edges = _suspension(wheels, steers, played, motion.positions, road_axes, footing)
        edges = _hanging(edges, motion.aloft, rules.travel(vehicle))
        lifts, cambers = _cambered(edges, wheels, steers, _CAMBER if detail.leans else 0.0)
        _key_wheels(draft, car, motion, (lifts, cambers, running_total(steps), steers), detail)
    return keys


def _lean(motion: Motion, rate: float, vehicle: Vehicle) -> Floats:
    """(frames, 3): Euler angles that roll the body out of a bend, and dip its nose as it brakes."""
    changes = np.diff([motion.headings, motion.speeds], append=0.0) * rate
    changes[:, motion.holds], changes[:, -1] = 0.0, changes[:, max(len(motion.holds) - 2, 0)]
    loads = np.column_stack([changes[0] * motion.speeds, -changes[1], np.zeros_like(changes[0])])
    loads /= np.maximum(np.linalg.norm(loads, axis=1, keepdims=True), vehicle.grip)
    travel = np.clip(1.0 - np.abs(motion.rolls) / _FULL_BANK, 0.0, 1.0)
    loads *= travel[:, None] * min(Vehicle().grip / vehicle.grip, 1.0)  # More grip, stiffer.
    deviation = _SPRINGS * scale_of(vehicle.length).seconds * rate
    return smoothed(loads, motion.holds, deviation) * (_ROLL, _DIVE, 0.0)


def _steering(
    steps: Floats, turns: Floats, motion: Motion, rate: float, length: float, wheelbase: float
) -> Floats:
    sums = np.pad(np.column_stack([turns * steps, steps * steps]), ((0, 1), (0, 0)))
    turned, driven = smoothed(sums, motion.holds, _HANDS * scale_of(length).seconds * rate).T
    moving = np.flatnonzero(driven > (_CRAWL * length / rate) ** 2)
    if not len(moving):
        return np.zeros(len(driven))
    angles = np.arctan(wheelbase * turned[moving] / driven[moving]).clip(-LOCK, LOCK)
    steering: Floats = np.interp(np.arange(len(driven)), moving, angles)
    return steering


def _suspension(
    wheels: Sequence[Wheel],
    steers: Floats,
    poses: Floats,
    path: Floats,
    road: Floats,
    footing: Footing,
) -> Floats:
    """(2 * wheels, frames): the lifts that put the left edges on the road, then the right."""
    centres, radii, _ = (np.array(each) for each in zip(*wheels, strict=True))
    widths = np.array([_width_of(each) for each in wheels])
    axles = np.stack([-np.sin(steers.T), np.cos(steers.T), np.zeros_like(steers.T)], axis=-1)
    spans, reach = axles * widths[:, None] / 2.0, np.tile(radii, 2)[:, None]
    edges, body = np.hstack([centres + spans, centres - spans]), axes_of(poses[:, 3:])
    hubs = poses[:, None, :3] + edges @ body.swapaxes(1, 2)

    def gaps(frames: Ints | slice, lifts: Floats, angle: float) -> tuple[Floats, Floats]:
        """(frames, edges): the depth of the treads at that angle, in the road and in its plane."""
        normals = road[frames, None, :, 2]
        spoke = road[frames, None, :, 0] * math.sin(angle) - normals * math.cos(angle)
        points = hubs[frames] + lifts[..., None] * body[frames, None, :, 2] + spoke * reach
        found = (footing(path[frames], points) - points[..., 2]) * normals[..., 2]
        level = np.sum((path[frames, None] - points) * normals, axis=-1)
        # With no road in reach, as for the ghost of a track since moved, it keeps to the plane.
        return np.where(np.abs(found - level) < _MOST_TRAVEL * reach.T, found, level), level

    lifts, level = gaps(slice(None), np.zeros(hubs.shape[:2]), 0.0)
    # Where the road is far from the car's plane, a tyre may touch it ahead of its axle or behind.
    rough = np.flatnonzero((np.abs(lifts - level) > _ROUGH * reach.T).any(axis=1))
    for _ in range(2 if len(rough) else 0):
        lifts[rough] += np.max([gaps(rough, lifts[rough], each)[0] for each in _TREAD], axis=0)
    return lifts.T


def _hanging(edges: Floats, aloft: Floats, reach: float) -> Floats:
    """In the air the wheels let go of the road. Just before and after, they reach only so far."""
    flying = np.flatnonzero(aloft)
    edges[:, flying] = (1.0 - aloft[flying]) * edges[:, flying].clip(-reach, reach)
    return edges


def _width_of(wheel: Wheel) -> float:
    return max(wheel.width, wheel.radius / 4.0)


def _cambered(
    edges: Floats, wheels: Sequence[Wheel], steers: Floats, most: float
) -> tuple[Floats, Floats]:
    """(wheels, frames): the lift and the camber that come nearest to both edges' lifts."""
    left, right = np.split(edges, 2)
    across = np.array([[_width_of(each)] for each in wheels]) * np.cos(steers)
    cambers = np.arctan((left - right) / across).clip(-most, most)
    return np.maximum(left, right) - np.abs(np.sin(cambers)) * across / 2.0, cambers


def _key_wheels(
    draft: Draft, car: Car, motion: Motion, moves: tuple[Floats, ...], detail: Detail
) -> None:
    """Beside spin, only what moves gets a curve. An axle's wheels share any that are alike."""
    lifts, cambers, rolled, steers = moves
    travel = detail.travel * tolerance_of(draft.bake.car_length)
    rows: dict[bytes, tuple[Floats, float]] = {}
    wanted = []
    for i, wheel in enumerate(car.wheels):
        rests = wheel.centre[2] / draft.scale, 0.0, 0.0, 0.0
        changes = lifts[i] / draft.scale, cambers[i], rolled / wheel.radius, steers[i]
        tilt = travel / _width_of(wheel)
        tolerances = travel / draft.scale, tilt, detail.spin, detail.steering
        own = {}
        for channel, rest, change, tolerance in zip(
            _WHEEL_CHANNELS, rests, changes, tolerances, strict=True
        ):
            if channel == _SPIN or np.abs(change).max() > tolerance:
                own[channel] = (rest + change).tobytes()
                rows[own[channel]] = rest + change, tolerance
        wanted.append(tuple(own.items()))
    table, limits = (np.array(each) for each in zip(*rows.values(), strict=True))
    curves = dict(zip(rows, thin(table, limits, motion.holds), strict=True))
    written: dict[object, Keys] = {}
    for (wheel, hub), channels in zip(car.wheels.items(), wanted, strict=True):
        if (alike := (wheel.centre[0], channels)) in written:
            written[alike].share_with(hub)
        else:
            keys = written[alike] = draft.keys(hub)
            for (path, index), row in channels:
                keys.curve(path, curves[row], index)
