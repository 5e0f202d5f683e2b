"""What can be done with a Test Drive run."""

import bpy
from bpy_extras.io_utils import ExportHelper

from ...core.errors import TrackwrightError
from ...core.formats.runs import write_run
from ...core.race.vehicle import with_a_car_that_fits
from ...core.track.geometry import compile_track
from ..bake.draft import Job
from ..bake.jobs import bake_ghost
from ..scene.fields import unit_scale
from ..scene.parts import TRACK
from ..scene.reader import read_part
from ..scene.runs import KeptRun, KeptRuns, active_run, recording_of, run_of
from .bakes import Baking
from .base import Action, Outcome
from .files import file_filter

_NO_RUN = "Take a Test Drive first"


class RunAction(Action):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return super().obstacle(context) if active_run(context.scene) else _NO_RUN

    def chosen(self, context: bpy.types.Context) -> KeptRun:
        if run := active_run(context.scene):
            return run
        raise TrackwrightError(f"{_NO_RUN}.")


class TRACKWRIGHT_OT_bake_ghost(RunAction, Baking):
    """Key the chosen run into the timeline as a see-through car"""

    bl_idname = "trackwright.bake_ghost"
    bl_label = "Replay as Ghost"

    def job(self, context: bpy.types.Context) -> Job[str]:
        scene, run = context.scene, self.chosen(context)
        track = read_part(run.track, TRACK, unit_scale(scene)) if run.track else None
        geometry = compile_track(with_a_car_that_fits(track)) if track else None
        name = run.name
        yield from bake_ghost(scene, name, recording_of(run), run.track, geometry)
        return f"Baked the ghost of {name}"


class TRACKWRIGHT_OT_save_run(RunAction, ExportHelper):
    """Write the chosen run's times and positions to a file"""

    bl_idname = "trackwright.save_run"
    bl_label = "Save as CSV"
    bl_options = set()

    filename_ext = ".csv"
    filter_glob: str = file_filter(".csv")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not self.properties.is_property_set("filepath"):
            self.properties.filepath = f"{bpy.path.clean_name(self.chosen(context).name)}.csv"
        return ExportHelper.invoke(self, context, event)

    def run(self, context: bpy.types.Context) -> str:
        run = run_of(self.chosen(context))
        write_run(run, bpy.path.abspath(self.properties.filepath))
        return f"Saved {run.name} as {bpy.path.basename(self.properties.filepath)}"


class TRACKWRIGHT_OT_remove_run(RunAction):
    """Remove the chosen run from the scene"""

    bl_idname = "trackwright.remove_run"
    bl_label = "Remove Run"

    def run(self, context: bpy.types.Context) -> None:
        kept = KeptRuns.of(context.scene)
        kept.runs.remove(kept.active)
        kept.active = min(kept.active, len(kept.runs) - 1)
