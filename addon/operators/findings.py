"""Acting on what a playtest found: going to a place, fixing a cut, and watching a race."""

import math

import bpy
from bpy.props import FloatProperty, IntProperty

from ...core.errors import TrackwrightError
from ...core.playtesting.results import Finding, Moment
from ...core.race.simulation import Race
from ...core.scale import scale_of
from ..bake.draft import Job
from ..bake.freshness import level_digest
from ..bake.jobs import bake_race
from ..bake.keys import frame_rate
from ..bake.levers import lever_curves, with_levers
from ..bake.stored import cars_of, last_bake
from ..playtest.freshness import can_mend, why_no_replay
from ..playtest.stored import OwnRecord, PlaytestOptions, Result
from ..scene import journal
from ..scene.fields import unit_scale
from ..scene.framing import frame
from ..scene.ownership import why_fixed
from ..scene.parts import TRACK, select
from ..scene.reader import read_part
from .bakes import Baking
from .base import Action, Edit
from .playtest import active_result, no_result, required_result

_LEAD_IN = 2.0  # Seconds before a moment, for a full-size car.
_BEYOND = 0.6  # How much is framed after its place, as a share of the way there.
_AGAIN = "playtest it again"
_CHANGED = f"The track has changed; {_AGAIN}"


class _OnFinding(Action):
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    index: int = IntProperty(
        name="Index", description="The finding's place in the list", min=0, options={"HIDDEN"}
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return no_result(context) or super().obstacle(context)

    def finding(self, result: Result) -> Finding:
        found = result.playtest.findings
        if self.index >= len(found):
            raise TrackwrightError(f"There is no finding {self.index}, of {len(found)}.")
        return found[self.index]


class TRACKWRIGHT_OT_show_finding(_OnFinding):
    """Frame the place of this finding"""

    bl_idname = "trackwright.show_finding"
    bl_label = "Show Finding"
    bl_options = {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        _, result = required_result(context)
        finding = self.finding(result)
        (x, y, z), radius = finding.position, finding.radius
        journal.put(PlaytestOptions.of(context.scene), show=True)
        frame(context, [(x - radius, y, z), (x + radius, y, z)], width=result.width)


class TRACKWRIGHT_OT_fix_cut(_OnFinding):
    """Change the track so that this cut gains nothing"""

    bl_idname = "trackwright.fix_cut"
    bl_label = "Fix Cut"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        if found := active_result(context):
            if reason := why_fixed(found[0]):
                return reason
            if not can_mend(context.scene, *found):
                return _CHANGED
        return super().obstacle(context)

    def run(self, context: bpy.types.Context) -> str:
        part, result = required_result(context)
        finding, edit = self.finding(result), Edit(context, part, TRACK)
        if finding.cut is None or not finding.cut.fix.label:
            raise TrackwrightError(f"This needs your judgement: {finding.message}")
        if level_digest(edit.data) not in (result.basis.digest, OwnRecord.of(part).mended):
            raise TrackwrightError(f"{_CHANGED}.")  # The poll knows nothing of a drag.
        edit.write(finding.cut.fix.apply(edit.data))
        mended = level_digest(read_part(part, TRACK, edit.scale))
        journal.put(OwnRecord.of(part), mended=mended)
        return "Fixed. Playtest again to be sure"


def why_unwatchable(context: bpy.types.Context) -> str | None:
    found = active_result(context)
    reason = why_no_replay(context.scene, *found) if found else None
    return f"{reason}; {_AGAIN}" if reason else no_result(context)


def arguments_of(moment: Moment) -> dict[str, float]:
    """For `watch_moment`."""
    return {"race": moment.race, "time": moment.time, "car": moment.car}


class TRACKWRIGHT_OT_watch_moment(Baking):
    """Watch this happen: bake its race in place of the last one, and go to the moment"""

    bl_idname = "trackwright.watch_moment"
    bl_label = "Watch"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    race: int = IntProperty(
        name="Race", description="Which of the playtest's, from 0", min=0, options={"HIDDEN"}
    )
    time: float = FloatProperty(
        name="Time", description="Seconds into the race", min=0.0, options={"HIDDEN"}
    )
    car: int = IntProperty(name="Car", description="The car to select", min=0, options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return why_unwatchable(context) or super().obstacle(context)

    def job(self, context: bpy.types.Context) -> Job[str]:
        scene, (part, result) = context.scene, required_result(context)
        track, settings = read_part(part, TRACK, unit_scale(scene)), result.playtest.settings
        if self.race >= settings.races or self.car >= (settings.cars or 0):
            raise TrackwrightError(f"The playtest has no car {self.car} in race {self.race + 1}.")
        if level_digest(track) != result.basis.digest:
            raise TrackwrightError(f"{_CHANGED}.")
        race = Race(with_levers(track, result.basis.levers), result.playtest.race(self.race))
        if lever_curves(part, track):
            journal.warn("A playtest's race keeps each lever as it stands at the first frame")
        yield from bake_race(scene, part, track, race)
        recording, rate = race.recording(), frame_rate(scene)
        end = min(self.time, recording.duration)
        start = max(end - _LEAD_IN * scale_of(race.geometry.track.vehicle.length).seconds, 0.0)
        journal.hold(scene, "frame_current")
        scene.frame_set(scene.frame_start + math.floor(start * rate))
        if bake := last_bake(scene, "race"):
            select(context, [cars_of(bake)[self.car]])
        # A reset car is somewhere else at that very time.
        first, last = (round(each / recording.step) for each in (start, end))
        way = recording.positions[first : max(last, first + 1), self.car]
        beyond = way[-1] + (way[-1] - way[0]) * _BEYOND
        frame(context, [(x, y, z) for x, y, z in (*way, beyond)], width=result.width)
        when = scene.frame_start + round(end * rate)
        return f"Race {self.race + 1}: watch Car {self.car} at frame {when}. Space plays"

    def present(self, _context: bpy.types.Context) -> None:
        """Stay paused where the job left the timeline, or the moment would be over at once."""
