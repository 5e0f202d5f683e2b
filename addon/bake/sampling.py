"""From a recording's fixed step to the scene's frames."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.recording import Recording

_SUSPENSION = 0.08  # Seconds: the deviation of the blur that takes kinks out of slope and bank.


@dataclass(frozen=True, eq=False)
class Motion:
    """One car at each frame."""

    positions: Floats
    headings: Floats
    """Unwrapped."""
    pitches: Floats
    rolls: Floats
    speeds: Floats
    holds: Bools
    """True at the last frame before a reset, and before it leaves by a portal or comes back."""
    aloft: Floats
    """From 0 on the road to 1 in the air."""


def frame_times(recording: Recording, rate: float) -> Floats:
    """Seconds at each frame, up to the first one that is not before the recording's end."""
    return np.arange(math.ceil(recording.duration * rate - 1e-6) + 1) / rate


def rows_at(recording: Recording, times: Floats) -> Ints:
    """The last row that is not after each time."""
    rows = (times / recording.step + 1e-6).astype(np.int64)
    return np.minimum(rows, len(recording.positions) - 1)


def motion_of(recording: Recording, car: int, times: Floats, tempo: float = 1.0) -> Motion:
    """A smooth curve through the recorded positions, broken only by resets.

    `tempo` is the share of a full-size car's time that this one takes to settle.
    """
    pitches = recording.pitches[:, car]
    rolls = np.zeros_like(pitches) if recording.rolls is None else recording.rolls[:, car]
    angles = np.unwrap(recording.headings[:, car]), recording.speeds[:, car], pitches, rolls
    table = np.column_stack([recording.positions[:, car], *angles])
    jumps = recording.jumps[:, car]
    if recording.away is not None and (away := recording.away[:, car]).any():
        table, jumps = _waiting(table, away), jumps | np.diff(away, prepend=away[0])
    starts = np.union1d(0, np.flatnonzero(jumps))
    stints = np.searchsorted(starts, rows_at(recording, times), "right") - 1
    poses = np.empty((len(times), 7))
    for stint, rows in enumerate(np.split(table, starts[1:])):
        rows[:, 5:] = _blurred(rows[:, 5:], _SUSPENSION * tempo / recording.step)
        frames = slice(*np.searchsorted(stints, (stint, stint + 1)))
        poses[frames] = _spline(rows, times[frames] / recording.step - starts[stint])
    holds = np.diff(stints, append=stints[-1]) > 0
    headings, speeds, pitches, rolls = poses[:, 3:].T
    flying = np.zeros(len(table)) if recording.airborne is None else recording.airborne[:, car]
    aloft = np.interp(times, recording.times, flying.astype(np.float64))
    return Motion(poses[:, :3], headings, pitches, rolls, speeds, holds, aloft)


def _waiting(table: Floats, away: Bools) -> Floats:
    """A car that is away waits where it will come back, or else turns round where it left.

    So a camera that follows it looks into the town, and not off the map.
    """
    present = np.flatnonzero(~away)
    if not len(present):
        return table
    following = np.searchsorted(present, np.arange(len(table))).clip(max=len(present) - 1)
    waiting: Floats = table.take(present[following], axis=0)
    waiting[away, 4] = 0.0
    gone = slice(present[-1] + 1, None)
    waiting[gone, 3] += math.pi
    waiting[gone, 5:] *= -1.0
    return waiting


def axes_of(angles: Floats) -> Floats:
    """(frames, 3, 3) from Euler angles in the order XYZ. The columns are ahead, left and up."""
    (sx, sy, sz), (cx, cy, cz) = np.sin(angles.T), np.cos(angles.T)
    rows = (
        (cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz),
        (cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz),
        (-sy, sx * cy, cx * cy),
    )
    return np.array(rows).transpose(2, 0, 1)


def stints_of(holds: Bools) -> list[slice]:
    """The frames from each reset to the next."""
    bounds = [0, *(np.flatnonzero(holds[:-1]) + 1).tolist(), len(holds)]
    return [slice(*each) for each in pairwise(bounds)]


def smoothed(rows: Floats, holds: Bools, deviation: float) -> Floats:
    """Blurred over about so many frames, but not across a reset."""
    return np.concatenate([_blurred(rows[each], deviation) for each in stints_of(holds)])


def blur_reach(deviation: float) -> int:
    return math.ceil(2.5 * deviation)


def _blurred(rows: Floats, deviation: float) -> Floats:
    reach = blur_reach(deviation)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    padded = np.pad(rows, ((reach, reach), (0, 0)), "edge")
    # Blurring the differences from each row leaves a steady value exactly as it is.
    pulls = (weight * (padded[i : i + len(rows)] - rows) for i, weight in enumerate(weights))
    blurred: Floats = rows + sum(pulls) / weights.sum()
    return blurred


def _spline(rows: Floats, places: Floats) -> Floats:
    """Catmull-Rom, since straight lines between rows would beat against the frame rate."""
    places = np.clip(places, 0.0, len(rows) - 1.0)
    first = places.astype(np.int64)
    padded = np.pad(rows, ((1, 2), (0, 0)), "reflect", reflect_type="odd")
    before, start, end, after = (padded[first + i] for i in range(4))
    t, rise = (places - first)[:, None], end - start
    bow = (1.0 - t) * (start - before - rise) - t * (after - end - rise)
    return start + t * (rise + (1.0 - t) * bow / 2.0)
