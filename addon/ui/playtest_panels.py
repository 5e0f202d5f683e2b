"""The sidebar's panels for playtests."""

import bpy

from ...core.playtesting.results import Estimate, Playtest
from ..operators.findings import arguments_of
from ..operators.lengthy import under_way
from ..operators.playtest import active_result, verdict
from ..playtest.freshness import is_mended, why_outdated
from ..playtest.stored import FindingList, PlaytestOptions, Result, record_of
from ..scene import live
from ..scene.parts import TRACK, active_part
from ..viewport.playtest_overlay import title_of
from ..wording import counted, gain, lap_time
from .layout import Sidebar, facts, fits, form, outdated, paged, paragraph, progress

_PAGE = 3
_MOST_ROWS = 12


class TRACKWRIGHT_PT_playtest(Sidebar):
    bl_label = "Playtest"
    bl_order = 18  # Above Race, whose results would push it away when a finding is watched.

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(active_part(context, TRACK) or under_way("playtest"))

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        part, found = active_part(context, TRACK), active_result(context)
        if running := under_way("playtest"):
            self.layout.label(text=f"{running.fraction:.0%}  ")
        elif part and why_outdated(context.scene, part):
            self.layout.label(text="Outdated  ")
        elif found:
            row, playtest = self.layout.row(), found[1].playtest
            row.alert = any(each.severity == "problem" for each in playtest.findings)
            row.label(text=f"{verdict(playtest)}  ")

    def draw(self, context: bpy.types.Context) -> None:
        layout, part, row = self.layout, active_part(context, TRACK), self.layout.row(align=True)
        row.scale_y = 1.3
        if running := under_way("playtest"):
            row = row.split(factor=0.65, align=True)
            row.progress(factor=running.fraction, text=f"{running.fraction:.0%}")
            row.operator("trackwright.cancel_playtest")
        else:
            row.operator("trackwright.playtest", icon="VIEWZOOM")
            if part and record_of(context.scene, part):
                row.operator("trackwright.clear_playtest", text="", icon="TRASH")
        if part and (reason := why_outdated(context.scene, part)):
            outdated(context, layout, f"{reason}. Playtest again.")
        if watching := under_way("watch_moment"):
            progress(layout, watching.fraction)
        elif found := active_result(context):
            options, row = PlaytestOptions.of(context.scene), layout.row(align=True)
            row.prop(options, "show", text="", icon="HIDE_OFF" if options.show else "HIDE_ON")
            row.prop(options, "measure", text="")
            row.operator("trackwright.pick_moment", text="", icon="EYEDROPPER")
        if found := active_result(context):
            _findings(context, layout, *found)
            layout.operator("trackwright.save_playtest_report", text="Save Report…", icon="EXPORT")


def _findings(
    context: bpy.types.Context,
    layout: bpy.types.UILayout,
    part: bpy.types.Collection,
    result: Result,
) -> None:
    found, view = result.playtest.findings, live.view_of(context.scene, part, TRACK)
    if not found:
        races = counted(result.playtest.settings.races, "race")
        paragraph(context, layout, f"Nothing stood out in {races}, and no cheat was found.")
    for index in paged(layout, FindingList.of(context.window_manager), len(found), _PAGE):
        finding, box = found[index], layout.box().column()
        row = box.row(align=True)
        row.operator(
            "trackwright.show_finding",
            text=f"{index + 1}. {title_of(finding.code)}",
            icon="ERROR" if finding.severity == "problem" else "INFO",
        ).index = index
        if finding.moment:
            watch = row.operator("trackwright.watch_moment", text="", icon="PLAY")
            for name, value in arguments_of(finding.moment).items():
                setattr(watch, name, value)
        paragraph(context, box, finding.message)
        if finding.cut and (label := finding.cut.fix.label):
            done = is_mended(view, result, index)
            if not fits(context, text := f"Done: {label}" if done else label, icon=True):
                paragraph(context, box, f"The fix: {label.lower()}.")
                text = "Done" if done else "Fix It"
            if done:
                box.label(text=text, icon="CHECKMARK")
            else:
                box.operator("trackwright.fix_cut", text=text, icon="MODIFIER").index = index


class PlaytestSubpanel(Sidebar):
    bl_parent_id = "TRACKWRIGHT_PT_playtest"
    bl_options = {"DEFAULT_CLOSED"}


class TRACKWRIGHT_PT_playtest_figures(PlaytestSubpanel):
    bl_label = "Figures"
    bl_order = 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_result(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        if (found := active_result(context)) is None:
            return
        layout, playtest = self.layout, found[1].playtest
        _wins(context, layout.box().column(), playtest)
        if playtest.skill or playtest.grid:
            box = layout.box().column()
            paragraph(context, box, "What decides places (1 is wholly)")
            causes = ("Skill", playtest.skill), ("Grid Slot", playtest.grid)
            facts(box, [(name, _estimate(each)) for name, each in causes if each], 0.35)
        _lap_times(context, layout.box().column(), playtest)
        for branch in playtest.branches:
            box = layout.box().column()
            paragraph(context, box, branch.name)
            rows = [("Taken", f"{branch.taken:,} of {branch.visits:,}")]
            rows += [("Free Road", gain(branch.gain)), ("Of a Lap", f"{abs(branch.share):.1%}")]
            facts(box, [*rows, ("In the Races", gain(branch.raced_gain))])


def _wins(context: bpy.types.Context, layout: bpy.types.UILayout, playtest: Playtest) -> None:
    wins, (low, high) = playtest.wins_by_slot, playtest.fair_wins
    paragraph(context, layout, "Wins by grid slot")
    rows = [(f"Slot {slot}" if slot > 1 else "Pole", count) for slot, count in enumerate(wins, 1)]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS - 1 :] = [("The Rest", sum(wins[_MOST_ROWS - 1 :]))]
    column, most = layout.column(align=True), max(count for _, count in rows)
    column.scale_y = 0.8
    for name, count in rows:
        column.progress(factor=count / max(most, 1), text=f"{name}: {count}")
    paragraph(context, layout, f"Chance alone gives each {low} to {high}.")


def _estimate(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def _lap_times(context: bpy.types.Context, layout: bpy.types.UILayout, playtest: Playtest) -> None:
    drivers = playtest.drivers
    named = {0: "Worst Driver", len(drivers) // 2: "Middling", len(drivers) - 1: "Best Driver"}
    if len(drivers) == 1:
        named = {0: "Each Driver"}
    times = [(name, drivers[i].median_lap) for i, name in named.items()]
    times.append(("At the Limit", playtest.road_lap))
    if playtest.exploit:
        times.append(("Cheating", playtest.exploit.lap_time))
    paragraph(context, layout, "Usual lap times")
    facts(layout, [(name, lap_time(time) if time else "No lap") for name, time in times])


class TRACKWRIGHT_PT_playtest_settings(PlaytestSubpanel):
    bl_label = "Settings"
    bl_order = 2

    def draw(self, context: bpy.types.Context) -> None:
        column = form(self.layout).column(align=True)
        for name in ("races", "seed"):
            column.prop(PlaytestOptions.of(context.scene), name)
        paragraph(context, self.layout, "Cars, laps and drivers are those under Race.")
