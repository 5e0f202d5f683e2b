"""Test Drive runs, as the scene keeps them."""

import base64
import itertools
import zlib

import bpy
import numpy as np
from bpy.props import (
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.arrays import Floats
from ...core.recording import Recording, Run
from .typed import Attached, Items

_COLUMNS = 7  # x, y, z, heading, pitch, speed, and 1 after a reset or -1 in the air.
_NUMBER = np.dtype("<f4")


class KeptRun(bpy.types.PropertyGroup):
    name: str = StringProperty(name="Name", description="What the run is called")
    track: bpy.types.Collection | None = PointerProperty(
        type=bpy.types.Collection, name="Track", description="The track that it was driven on"
    )
    step: float = FloatProperty(
        name="Step", description="The time between rows", unit="TIME_ABSOLUTE"
    )
    rows: str = StringProperty(name="Rows", description="The car's poses, packed")
    rolls: str = StringProperty(name="Rolls", description="The car's roll in each row, packed")
    best_lap: float = FloatProperty(
        name="Best Lap", description="The quickest lap, or 0 if none", unit="TIME_ABSOLUTE"
    )


class KeptRuns(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_runs"

    runs: Items[KeptRun] = CollectionProperty(
        type=KeptRun, name="Runs", description="The Test Drive runs"
    )
    active: int = IntProperty(
        name="Run", description="The chosen run. Double-click to rename it", min=0
    )


def stored_runs(scene: bpy.types.Scene, part: bpy.types.Collection) -> list[Run]:
    """The runs that were driven on a track, oldest first."""
    return [run_of(each) for each in KeptRuns.of(scene).runs if each.track == part]


def active_run(scene: bpy.types.Scene) -> KeptRun | None:
    kept = KeptRuns.of(scene)
    return kept.runs[kept.active] if kept.active < len(kept.runs) else None


def keep_run(
    scene: bpy.types.Scene,
    part: bpy.types.Collection,
    recording: Recording,
    car: int,
    best_lap: float | None,
) -> str:
    """Keep one car's part of a recording, and return the run's name."""
    kept = KeptRuns.of(scene)
    names = (f"Run {number}" for number in itertools.count(len(kept.runs) + 1))
    name = next(each for each in names if each not in kept.runs)
    columns = ("positions", "headings", "pitches", "speeds", "jumps")
    table = np.column_stack([getattr(recording, each)[:, car] for each in columns])
    if recording.airborne is not None:
        table[recording.airborne[:, car], -1] = -1.0
    run = kept.runs.add()
    run.name, run.track, run.step, run.best_lap = name, part, recording.step, best_lap or 0.0
    run.rows = _packed(table)
    if recording.rolls is not None and recording.rolls[:, car].any():
        run.rolls = _packed(recording.rolls[:, car])
    kept.active = len(kept.runs) - 1
    return name


def recording_of(run: KeptRun) -> Recording:
    table = _unpacked(run.rows).reshape(-1, 1, _COLUMNS)
    return Recording(
        step=round(run.step, 6),
        positions=table[..., :3],
        headings=table[..., 3],
        pitches=table[..., 4],
        rolls=_unpacked(run.rolls)[:, None] if run.rolls else None,
        speeds=table[..., 5],
        jumps=table[..., 6] > 0.0,
        airborne=table[..., 6] < 0.0,
    )


def run_of(run: KeptRun) -> Run:
    recording = recording_of(run)
    return Run(recording.times, recording.positions[:, 0], run.name)


def _packed(numbers: Floats) -> str:
    return base64.b64encode(zlib.compress(numbers.astype(_NUMBER).tobytes())).decode()


def _unpacked(text: str) -> Floats:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), _NUMBER).astype(np.float64)
