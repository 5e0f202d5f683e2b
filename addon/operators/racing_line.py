"""Setting the racing line: optimised, or learned from runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import bpy
import numpy as np
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty

from ...core.diagnostics import name_ids
from ...core.errors import TrackwrightError
from ...core.formats.placed_runs import read_run_for
from ...core.level import Track
from ...core.line.learn import learn_line
from ...core.line.optimise import Objective, optimise_line
from ...core.line.speed import speed_profile
from ...core.recording import Run
from ...core.track.geometry import compile_track
from ...core.track.stored_line import centred, frozen
from ..scene import journal
from ..scene.fields import unit_scale
from ..scene.game_markers import is_game_marker
from ..scene.origins import origin_of, shared_origin
from ..scene.parts import TRACK
from ..scene.runs import KeptRuns, stored_runs
from ..scene.transforms import world_matrix
from ..scene.typed import Items, description_of
from ..wording import counted, lap_time
from .base import Edit, Outcome, TrackAction, length
from .files import absolute, file_filter, file_path


def _lap_change(old: Track, new: Track) -> str:
    before, after = (speed_profile(compile_track(each)).lap_time for each in (old, new))
    return f"ideal lap {lap_time(after)} ({after - before:+.2f} s)"


class TRACKWRIGHT_OT_optimise_line(TrackAction):
    """Find the best racing line. Pinned nodes stay"""

    bl_idname = "trackwright.optimise_line"
    bl_label = "Optimise Racing Line"

    objective: Objective = EnumProperty(
        name="Objective",
        description="What the line is best at",
        items=(
            ("curvature", "Least Curvature", "The smoothest line, for any vehicle"),
            ("time", "Fastest", "The quickest line for the track's vehicle"),
        ),
    )
    clearance: float = length(
        "Clearance", "The line's least distance from an edge. Zero suits the vehicle", 0.0, 0.0
    )

    @classmethod
    def description(
        cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties
    ) -> str:
        return f"{description_of(cls, 'objective', properties.objective)}. Pinned nodes stay"

    def edit(self, edit: Edit[Track]) -> str:
        clearance = self.metres(edit.context, "clearance") or None
        found = optimise_line(edit.data, clearance=clearance, objective=self.objective)
        places = [node for each in found.diagnostics for node in each.nodes]
        edit.write(found.track, then_select=places or None)
        done = f"Optimised: {_lap_change(edit.data, found.track)}"
        for diagnostic in found.diagnostics:
            self.tell("WARNING", f"{done}. {diagnostic.message}")
        return "" if found.diagnostics else done


class TRACKWRIGHT_OT_centre_line(TrackAction):
    """Put the racing line back in the middle of the road. Pinned nodes stay"""

    bl_idname = "trackwright.centre_line"
    bl_label = "Centre Racing Line"

    def edit(self, edit: Edit[Track]) -> None:
        edit.write(centred(edit.data))


class TRACKWRIGHT_OT_keep_optimal(TrackAction):
    """Find the smoothest racing line again after every edit. Turned off, the line stays as it is"""

    bl_idname = "trackwright.keep_optimal"
    bl_label = "Keep Optimal"

    on: bool = BoolProperty(name="On", description="Whether the line follows edits", default=True)

    def edit(self, edit: Edit[Track]) -> None:
        edit.write(replace(edit.data, keep_optimal=True) if self.on else frozen(edit.data))


class _Learn(TrackAction):
    blend: bool = BoolProperty(
        name="Blend Laps", description="Use every lap, faster ones more, and not only the best"
    )

    def runs(self, edit: Edit[Track]) -> Sequence[Run]:
        raise NotImplementedError

    def edit(self, edit: Edit[Track]) -> str:
        learned = learn_line(edit.data, self.runs(edit), blend=self.blend)
        edit.write(learned.track)
        done = f"Learned from {counted(len(learned.laps), 'lap')}"
        kept = (
            f"; no run crossed {name_ids('node', learned.uncrossed)}" if learned.uncrossed else ""
        )
        return f"{done}: {_lap_change(edit.data, learned.track)}{kept}"


class TRACKWRIGHT_OT_learn_from_runs(_Learn):
    """Put the racing line where your Test Drive runs went"""

    bl_idname = "trackwright.learn_from_runs"
    bl_label = "Learn from Runs"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        driven = KeptRuns.of(context.scene).runs
        return super().obstacle(context) if driven else "There are no runs; take a Test Drive first"

    def runs(self, edit: Edit[Track]) -> Sequence[Run]:
        if found := stored_runs(edit.context.scene, edit.part):
            return found
        raise TrackwrightError(f"{edit.part.name} has no runs; take a Test Drive first.")


class TRACKWRIGHT_OT_learn_from_object(_Learn):
    """Put the racing line where the selected objects go in the scene's frame range"""

    bl_idname = "trackwright.learn_from_object"
    bl_label = "Learn from Object"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return super().obstacle(context) if _movers(context) else "Select an animated object"

    def runs(self, edit: Edit[Track]) -> Sequence[Run]:
        scene, objects = edit.context.scene, _movers(edit.context)
        back = partial(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        frames, rows = range(scene.frame_start, scene.frame_end + 1), []
        journal.on_failure(back)
        for frame in frames:
            scene.frame_set(frame)
            rows.append([world_matrix(obj).translation for obj in objects])
        back()
        times = np.array(frames) * scene.render.fps_base / scene.render.fps
        paths = np.array(rows, dtype=np.float64) * unit_scale(scene)
        return [Run(times, paths[:, i], obj.name) for i, obj in enumerate(objects)]


def _movers(context: bpy.types.Context) -> list[bpy.types.Object]:
    selected = context.view_layer.objects.selected
    return [obj for obj in selected if not (TRACK.is_marker(obj) or is_game_marker(obj))]


class TRACKWRIGHT_OT_learn_from_files(_Learn):
    """Put the racing line where logs went: a game's CSV, or a GPS receiver's GPX or CSV"""

    bl_idname = "trackwright.learn_from_files"
    bl_label = "Learn from Log"

    filepath: str = file_path()
    filter_glob: str = file_filter(".csv", ".tsv", ".txt", ".gpx")
    directory: str = StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: Items[bpy.types.OperatorFileListElement] = CollectionProperty(
        type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def runs(self, edit: Edit[Track]) -> Sequence[Run]:
        paths = [absolute(self.directory) / each.name for each in self.files if each.name]
        origin = origin_of(edit.part, TRACK) or shared_origin(edit.context.scene.collection)
        read = [read_run_for(x, edit.data, origin) for x in paths or [absolute(self.filepath)]]
        for note in dict.fromkeys(note for each in read for note in each.notes):
            self.tell("INFO", note)
        return [each.run for each in read]
