"""Running a playtest, clearing its result and saving its report."""

from dataclasses import replace

import bpy
from bpy.props import BoolProperty

from ...core.errors import TrackwrightError
from ...core.playtesting.results import Playtest
from ...core.playtesting.running import playtesting
from ...core.report import write_report
from ...core.track.geometry import compile_track
from ...core.track.section import usual_width
from ..bake.draft import Job
from ..bake.levers import levers_at_start, with_levers
from ..playtest.freshness import basis_of, why_outdated
from ..playtest.stored import FindingList, PlaytestOptions, Result, keep, record_of, result_of
from ..scene import drags, journal
from ..scene.fields import unit_scale
from ..scene.ownership import is_local, why_fixed
from ..scene.parts import TRACK, active_part, parts, required_part
from ..scene.reader import read_part
from ..scene.track_kind import track_name
from ..wording import counted
from .base import Action, Outcome, missing
from .files import absolute, file_filter, file_path
from .lengthy import Lengthy, setting, stop_running, under_way

_TURN = 0.015  # Seconds. The races run elsewhere, so a short look at them is enough.
_NO_RESULT = "Playtest the track first"


def active_result(context: bpy.types.Context) -> tuple[bpy.types.Collection, Result] | None:
    part = active_part(context, TRACK)
    result = result_of(context.scene, part) if part else None
    return (part, result) if part and result else None


def required_result(context: bpy.types.Context) -> tuple[bpy.types.Collection, Result]:
    if found := active_result(context):
        return found
    raise TrackwrightError(f"{_NO_RESULT}.")


def no_result(context: bpy.types.Context) -> str | None:
    return None if active_result(context) else _NO_RESULT


def _verdict(playtest: Playtest) -> str:
    problems = sum(each.severity == "problem" for each in playtest.findings)
    return counted(problems, "problem") if problems else "No problems"


def _is_at_work() -> bool:
    """Whether the artist is in a drag or a stroke. Another add-on's operator may run for ever."""
    running = (
        each for x in bpy.context.window_manager.windows for each in x.modal_operators if each
    )
    return drags.is_held() or any(not hasattr(each, "modal") for each in running)


class TRACKWRIGHT_OT_playtest(Lengthy):
    """Run many races on the active track and search it for cheats, while you go on working"""

    bl_idname = "trackwright.playtest"
    bl_label = "Playtest"

    # Hidden from the redo panel, which would run it all again with no progress and no way out.
    races: int = setting(PlaytestOptions, "races", "HIDDEN")
    seed: int = setting(PlaytestOptions, "seed", "HIDDEN")

    outlasts_saving = True

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return missing(context, TRACK) or super().obstacle(context)

    def turn(self, _rested: float) -> float:
        return _TURN

    def lets_pass(self, _event: bpy.types.Event) -> bool:
        return True

    def ended(self, context: bpy.types.Context, *, done: bool) -> None:
        if done:
            FindingList.of(context.window_manager).page = 1

    def job(self, context: bpy.types.Context) -> Job[str]:
        scene, part = context.scene, required_part(context, TRACK)
        self.fall_back(PlaytestOptions.of(scene), "races", "seed")
        levers = levers_at_start(scene, part, track := read_part(part, TRACK, unit_scale(scene)))
        basis, uids = basis_of(scene, track, levers), (scene.session_uid, part.session_uid)
        settings = replace(basis.settings, races=self.races, seed=self.seed)
        found = yield from playtesting(with_levers(track, levers), settings)
        while self.options.is_invoke and _is_at_work():  # The undo step would split theirs.
            yield 1.0
        # The artist may have deleted either meanwhile.
        for scene in (each for each in bpy.data.scenes if each.session_uid == uids[0]):
            for part in (x for x in parts(scene.collection, TRACK) if x.session_uid == uids[1]):
                keep(scene, part, Result(found, basis, usual_width(compile_track(track))))
                journal.put(PlaytestOptions.of(scene), show=True)
                return f"{_verdict(found)} in {counted(self.races, 'race')} on {track.name}"
        raise TrackwrightError(f"{track.name} is gone, so its playtest was not kept.")


class TRACKWRIGHT_OT_cancel_playtest(Action):
    """Stop the playtest, and change nothing"""

    bl_idname = "trackwright.cancel_playtest"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    @classmethod
    def obstacle(cls, _context: bpy.types.Context) -> str | None:
        return None if under_way("playtest") else "No playtest is running"

    def run(self, _context: bpy.types.Context) -> None:
        stop_running()


class TRACKWRIGHT_OT_clear_playtest(Action):
    """Remove the active track's playtest from the file"""

    bl_idname = "trackwright.clear_playtest"
    bl_label = "Clear Playtest"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        part = active_part(context, TRACK)
        if part is None or record_of(context.scene, part) is None:
            return _NO_RESULT
        if not (is_local(part) or part.name_full in PlaytestOptions.of(context.scene).linked):
            return why_fixed(part)
        return super().obstacle(context)

    def run(self, context: bpy.types.Context) -> None:
        keep(context.scene, required_part(context, TRACK), None)


class TRACKWRIGHT_OT_save_playtest_report(Action):
    """Write the playtest as one web page, with its map and its charts"""

    bl_idname = "trackwright.save_playtest_report"
    bl_label = "Save Report"
    bl_options = set()

    filepath: str = file_path()
    filter_glob: str = file_filter(".html")
    check_existing: bool = BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return no_result(context)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        if not self.filepath:
            name = bpy.path.clean_name(required_part(context, TRACK).name)
            self.filepath = bpy.path.abspath(f"//{name}-playtest.html")
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        """True makes the file browser show the name with its extension."""
        if name := bpy.path.basename(self.filepath):
            self.filepath += "" if name.lower().endswith((".html", ".htm")) else ".html"
        return True

    def run(self, context: bpy.types.Context) -> str:
        (part, result), path = required_result(context), absolute(self.filepath)
        write_report(replace(result.playtest, track=track_name(part)), path)
        if reason := why_outdated(context.scene, part):
            journal.warn(f"The report is outdated: {reason[0].lower()}{reason[1:]}")
        return f"Saved {path.name}"
