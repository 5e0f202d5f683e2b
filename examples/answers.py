"""What Python's tracker gives for a run, and whether another tracker's answer agrees with it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

import trackwright as tw
from trackwright.track.poses import pose_in
from trackwright.track.section import JUMP, stretches

Answer = dict[str, Any]
LOOK_EVERY = 10  # Rows between two looks at the respawn.
GRID_SLOTS = 32
SECONDS = 0.002
WRONG_WAY_SECONDS = 0.1  # Python interpolates that time over as much as a whole update.
WIDTHS = 0.001  # How far a place may be off, in road widths.


@dataclass(frozen=True)
class Drive:
    """A run on a named track. A reset is the row that it comes before, and perhaps a grid slot."""

    track: str
    run: tw.Run
    resets: tuple[tuple[int, int | None], ...] = ()
    laps: int = 2


def play(
    geometry: tw.TrackGeometry, drive: Drive, car: int = 0, rows: int | None = None, **options: Any
) -> tuple[tw.Tracker, Answer]:
    tracker = tw.Tracker(geometry, car=car, laps=drive.laps, **options)
    times, points, resets = drive.run.times.tolist(), drive.run.points.tolist(), dict(drive.resets)
    seen: Answer = {key: [] for key in ("events", "progress", "off_track", "wrong_way", "respawns")}
    for row, time in enumerate(times[:rows]):
        if row in resets:
            slot = resets[row]
            slots = tw.grid_slots(geometry, GRID_SLOTS)
            tracker.reset(respawn_pose(tracker) if slot is None else slots[slot])
        events = tracker.update(time, *points[row])
        seen["events"] += [{"time": round(x.time, 4), "kind": x.kind} for x in events]
        seen["progress"].append(round(tracker.progress, 4))
        seen["off_track"].append(int(tracker.off_track))
        seen["wrong_way"].append(int(tracker.wrong_way))
        is_parked = tracker.finish_time is not None and not geometry.closed
        if (len(times) - 1 - row) % LOOK_EVERY == 0 and not is_parked:
            seen["respawns"].append({"row": row, **_respawn(tracker)})
    seen["lap_times"] = [round(each, 4) for each in tracker.lap_times]
    seen["finish_time"] = tracker.finish_time and round(tracker.finish_time, 4)
    return tracker, seen


def respawn_pose(tracker: tw.Tracker) -> tw.Pose:
    """Where the car was last on the track. If that is over a jump's gap, a car's length beyond."""
    geometry, pose = tracker.geometry, tracker.last_legal
    sectors, gaps, row = geometry.sectors, stretches(geometry, "span") == JUMP, pose.sector
    while gaps[row]:
        onward = np.flatnonzero(sectors.source == sectors.target[row])
        if not len(onward) or onward[0] == pose.sector:
            break
        row = int(onward[0])
    if row == pose.sector:
        return pose
    u = min(geometry.track.vehicle.length / sectors.lengths[row], 0.5)
    station = (1.0 - u) * sectors.entry_stations[row] + u * sectors.exit_stations[row]
    laps = round((pose.progress - station) / geometry.length) if geometry.closed else 0
    return pose_in(geometry, row, u, float(station + laps * geometry.length))


def _respawn(tracker: tw.Tracker) -> Answer:
    pose = respawn_pose(tracker)
    forward = math.cos(math.radians(pose.heading)), math.sin(math.radians(pose.heading)), 0.0
    numbers = {"point": pose.position, "forward": forward, "up": pose.up}
    lengths = {"progress": pose.progress, "height": tracker.height}
    rounded = {key: (np.round(x, 4) + 0.0).tolist() for key, x in (numbers | lengths).items()}
    return {"sector": pose.sector, **rounded}


def differences(expected: Answer, seen: Answer, width: float) -> list[str]:
    """Where an answer is further from the expected one than is allowed. `width` is the road's."""
    kinds = [[each["kind"] for each in answer["events"]] for answer in (expected, seen)]
    if kinds[0] != kinds[1]:
        return [f"The events are {kinds[1]}, not {kinds[0]}."]
    found = []
    metres = WIDTHS * width
    allowed: Answer = {"progress": metres, "off_track": 0, "wrong_way": 0, "lap_times": SECONDS}
    seconds = np.array([WRONG_WAY_SECONDS if x == "wrong_way" else SECONDS for x in kinds[0]])
    allowed |= {"finish_time": SECONDS, "events.time": seconds, "respawns.sector": 0}
    allowed |= {f"respawns.{key}": metres for key in ("point", "progress", "height")}
    allowed |= {f"respawns.{key}": 0.002 for key in ("forward", "up")}
    for key, most in allowed.items():
        wanted, got = _column(expected, key), _column(seen, key)
        if wanted.shape != got.shape:
            found.append(f"{key} has {len(got)} values, not {len(wanted)}.")
        elif len(wrong := np.argwhere(~(np.abs(wanted - got) <= most))):
            index = wrong[0][0]
            found.append(f"{key}[{index}] is {got[index]}, not {wanted[index]}.")
    return found


def _column(answer: Answer, key: str) -> np.ndarray:
    name, _, part = key.partition(".")
    if part:
        return np.array([each[part] for each in answer[name]])
    return np.array([] if answer[name] is None else answer[name], ndmin=1)
