"""What a game is told of a car."""

import math
from dataclasses import dataclass

from ..level import Surface, Vec3
from .racer import Racer


@dataclass(frozen=True, slots=True, kw_only=True)
class CarState:
    """A car just now."""

    position: Vec3
    heading: float
    """Degrees, anticlockwise from +X."""
    pitch: float
    """Degrees, positive with the nose up."""
    speed: float
    place: int
    lap: int
    """The lap that it is on, from 1, and the last one once it has finished."""
    lap_time: float
    """Seconds into that lap."""
    lap_times: tuple[float, ...]
    progress: float
    finished: bool
    off_track: bool
    wrong_way: bool
    roll: float = 0.0
    """Degrees about the car's length, positive with its right side up."""
    surface: Surface | None = "asphalt"
    """What is under it: the road's, or the ground's beside that. None over a gap."""
    speed_limit: float | None = None
    boost: float = 0.0
    """The share of a boost that is left."""
    airborne: bool = False


def state_of(racer: Racer, time: float, laps: int, pitch: float, roll: float) -> CarState:
    """At that time in a race of so many laps."""
    body, tracker = racer.body, racer.tracker
    finished = tracker.finish_time is not None
    return CarState(
        position=(body.x, body.y, body.z),
        heading=math.degrees(math.atan2(body.dy, body.dx)),
        pitch=pitch,
        roll=roll,
        speed=body.speed,
        place=racer.place,
        lap=min(tracker.laps + 1, laps),
        lap_time=tracker.lap_times[-1] if finished else time - math.fsum(tracker.lap_times),
        lap_times=tuple(tracker.lap_times),
        progress=laps * tracker.geometry.length if finished else tracker.progress,
        finished=finished,
        off_track=tracker.off_track,
        wrong_way=tracker.wrong_way,
        surface=body.footing.surface,
        speed_limit=body.footing.limit if body.footing.limit < math.inf else None,
        boost=body.boost,
        airborne=body.airborne,
    )
