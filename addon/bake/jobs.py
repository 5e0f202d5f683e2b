"""Baking a race, traffic or a ghost: simulate, key the cars, and only then change the scene."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict

import bpy
import numpy as np

from ...core.city.driving import CAR_LENGTH
from ...core.errors import TrackwrightError
from ...core.level import Roads, Track, Vehicle
from ...core.line.speed import speed_profile
from ...core.materials import Material
from ...core.race.results import results_table
from ...core.race.simulation import Race
from ...core.recording import Recording
from ...core.scale import scale_of
from ...core.track.geometry import TrackGeometry
from ...core.traffic.simulation import Traffic
from ..scene import journal
from ..scene.surfaces import material
from ..wording import counted
from .absence import key_absence
from .cars import GLOSS, Car, Garage, artists_model
from .draft import Draft, Job
from .driving import CLOSE, CROWD, Detail, key_car
from .footing import Footing, seated, town_footing, track_footing
from .freshness import race_digest, traffic_digest
from .handover import posts_worked_on
from .keys import frame_rate
from .models import paint_of, racing_car, town_cars
from .naming import car_name
from .publishing import publish
from .sampling import frame_times, motion_of, rows_at
from .signals import add_signals, key_lamps
from .stored import BakeKind, RaceBakeSettings, TrafficBakeSettings
from .thinning import thin

_SIMULATING = 0.85  # The share of the progress bar.
_LAST_FRAME = 1_048_574  # Blender's.
_MOST_POSES = 25_000_000  # Cars times frames.
_DISTANCE_TOLERANCE = np.array([5e-4])  # Metres.
_NO_ROADS = Roads()
_GHOST = Material("Ghost", (0.55, 0.8, 1.0))
_GHOST_ALPHA = 0.45


def bake_race(
    scene: bpy.types.Scene,
    part: bpy.types.Collection,
    track: Track,
    race: Race,
    roads: Roads = _NO_ROADS,
) -> Job[None]:
    """With its traffic, if it has any. `roads` are the scene's."""
    artists_model(RaceBakeSettings.of(scene))  # Refuse a missing one before the wait.
    seconds, traffic = race.laps * speed_profile(race.geometry).lap_time, race.traffic
    if traffic:
        artists_model(TrafficBakeSettings.of(scene))
        seconds = max(seconds, traffic.settings.seconds)
        _refuse_too_long(scene, seconds, traffic.settings.cars)
    _refuse_too_long(scene, seconds, race.settings.cars)
    yield from _simulate(race, traffic)
    recording, results = seated(race.recording(), race.geometry), race.results()
    with Draft(scene, "race") as draft, ExitStack() as stack:
        bake = draft.bake
        bake.track, bake.digest = part, race_digest(scene, part, track, bool(traffic))
        bake.results = json.dumps({**asdict(results), "laps": race.laps})
        bake.report = results_table(results)
        vehicle = race.geometry.track.vehicle
        garage, footing = race_garage(draft, vehicle), track_footing(race.geometry)

        def racer(number: int) -> Car:
            return garage.build(car_name(number), number, paint_of(number))

        keying = _key_cars(draft, recording, racer, footing, vehicle)
        if traffic is None:
            yield from keying
            _publish(draft, "race", recording)
            return
        yield from (_SIMULATING for _ in keying)
        town = stack.enter_context(Draft(scene, "traffic"))
        town.bake.track = part
        driven = yield from _key_traffic(town, traffic, roads)
        with journal.transaction():
            _publish(town, "traffic", driven)
            _publish(draft, "race", recording)


def bake_traffic(scene: bpy.types.Scene, traffic: Traffic, roads: Roads) -> Job[None]:
    """`roads` are the scene's, of which the traffic has those that are open."""
    artists_model(TrafficBakeSettings.of(scene))
    _refuse_too_long(scene, traffic.settings.seconds, traffic.settings.cars)
    yield from _simulate(traffic)
    with Draft(scene, "traffic") as draft:
        recording = yield from _key_traffic(draft, traffic, roads)
        _publish(draft, "traffic", recording)


def _key_traffic(draft: Draft, traffic: Traffic, roads: Roads) -> Job[Recording]:
    recording, report, bake = traffic.recording(), traffic.report(), draft.bake
    bake.digest = traffic_digest(draft.scene, roads)
    bake.results, bake.report = json.dumps(asdict(report)), str(report)
    footing = town_footing(traffic.network)
    yield from _key_cars(draft, recording, town_car_maker(draft), footing, Vehicle(), CROWD)
    if recording.signals is not None:
        rows = rows_at(recording, frame_times(recording, draft.rate))
        lamps = add_signals(draft, traffic.network, posts_worked_on(draft.scene))
        key_lamps(draft, lamps, recording.signals[rows])
    return recording


def bake_ghost(
    scene: bpy.types.Scene,
    name: str,
    recording: Recording,
    part: bpy.types.Collection | None,
    geometry: TrackGeometry | None,
) -> Job[None]:
    """`part` is the track that it was driven on, unless that is gone, and `geometry` is of that."""
    vehicle = geometry.track.vehicle if geometry else Vehicle()
    recording = seated(recording, geometry)
    with Draft(scene, "ghost") as draft:
        draft.bake.track = part
        garage = Garage(draft, {"Ghost Car": racing_car(vehicle)}, vehicle.length)

        def ghost(number: int) -> Car:
            veil = material(*_GHOST, GLOSS, alpha=_GHOST_ALPHA)
            car = garage.build(f"Ghost of {name}", number, _GHOST)
            for obj in (car.body, *car.wheels.values()):
                for slot in obj.material_slots:
                    slot.link = "OBJECT"
                    slot.material = veil
            return car

        yield from _key_cars(draft, recording, ghost, track_footing(geometry), vehicle)
        _publish(draft, "ghost", recording)


def race_garage(draft: Draft, vehicle: Vehicle) -> Garage:
    settings = RaceBakeSettings.of(draft.scene)
    return Garage(draft, {"Racing Car": racing_car(vehicle)}, vehicle.length, settings)


def town_car_maker(draft: Draft) -> Callable[[int], Car]:
    garage = Garage(draft, town_cars(), CAR_LENGTH, TrafficBakeSettings.of(draft.scene))
    return lambda number: garage.build(f"Town Car {number}", number, paint_of(number % 48))


def _refuse_too_long(scene: bpy.types.Scene, seconds: float, cars: int) -> None:
    frames = min(_LAST_FRAME - scene.frame_start, _MOST_POSES // cars)
    if seconds > (longest := frames / frame_rate(scene)):
        raise TrackwrightError(
            f"The timeline holds {longest:,.0f} s of {counted(cars, 'car')} at this frame rate, "
            f"not {seconds:,.0f} s; bake less time, or fewer cars."
        )


def _simulate(simulation: Race | Traffic, carried: Traffic | None = None) -> Iterator[float]:
    """A race that carries traffic goes on until both are over, so neither stands in the road."""
    both = [simulation, carried] if carried else [simulation]
    for each in both:
        each.check_limits()
    while not all(each.done for each in both) or simulation.time < both[-1].time - 1e-6:
        simulation.step()
        yield _SIMULATING * min(each.fraction for each in both)


def _key_cars(
    draft: Draft,
    recording: Recording,
    make: Callable[[int], Car],
    footing: Footing,
    vehicle: Vehicle,
    detail: Detail = CLOSE,
) -> Iterator[float]:
    _refuse_too_long(draft.scene, recording.duration, recording.cars)
    times = frame_times(recording, draft.rate)
    rows, channels = rows_at(recording, times), recording.channels
    tempo = scale_of(draft.bake.car_length).seconds
    for car in range(recording.cars):
        made, motion = make(car), motion_of(recording, car, times, tempo)
        obj, keys = made.body, key_car(draft, made, motion, footing, vehicle, detail)
        if recording.away is not None and (away := recording.away[rows, car]).any():
            key_absence(draft, made, away)
        if "progress" in channels:
            distances = np.interp(times, recording.times, channels["progress"][:, car])
            obj["distance"] = distances[0]
            keys.curve('["distance"]', thin(distances[None], _DISTANCE_TOLERANCE, motion.holds)[0])
            for name in ("place", "lap"):
                obj[name] = int(channels[name][0, car])
                keys.switch(f'["{name}"]', channels[name][rows, car])
        yield _SIMULATING + (1.0 - _SIMULATING) * (car + 1) / recording.cars


def _publish(draft: Draft, kind: BakeKind, recording: Recording) -> None:
    publish(draft, kind, len(frame_times(recording, draft.rate)), _markers(recording, draft.rate))


def _markers(recording: Recording, rate: float) -> list[tuple[str, int]]:
    """Where the leader starts each lap, and where the winner finishes."""
    if "lap" not in recording.channels:
        return []
    laps, times = recording.channels["lap"].max(), {"Start": 0.0}
    for event in recording.events:
        if event.kind == "lap" and event.detail is not None and event.detail < laps:
            times.setdefault(f"Lap {event.detail + 1}", event.time)
        elif event.kind == "finish":
            times.setdefault("Finish", event.time)
    return [(name, math.ceil(time * rate)) for name, time in times.items()]
