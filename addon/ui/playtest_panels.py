"""The sidebar's panels for playtests."""

import bpy

from ...core.playtesting.results import Estimate, Playtest
from ..operators.findings import arguments_of
from ..operators.lengthy import under_way
from ..operators.playtest import active_result
from ..playtest.freshness import can_mend, is_mended, why_outdated
from ..playtest.stored import FindingList, PlaytestOptions, Result, record_of
from ..scene import live
from ..scene.parts import TRACK, active_part
from ..viewport.playtest_overlay import title_of
from ..wording import counted, gain, lap_time
from .layout import (
    Popover,
    Sidebar,
    facts,
    fits,
    form,
    options_button,
    outdated,
    page_buttons,
    paragraph,
    progress,
    shown_index,
)
from .room import is_crowded, message_lines, shown_result
from .subject import shows

_MOST_ROWS = 12


class TRACKWRIGHT_PT_playtest(Sidebar):
    bl_label = "Playtest"
    bl_order = 50

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        shown = shows(context, TRACK) and active_part(context, TRACK)
        return bool(shown or under_way("playtest"))

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        row = self.step()
        if running := under_way("playtest"):
            row.operator("trackwright.cancel_playtest", text=f"Cancel ({running.fraction:.0%})")
        else:
            row.operator("trackwright.playtest", icon="VIEWZOOM")
            options_button(row, "playtest_settings")

    def draw(self, context: bpy.types.Context) -> None:
        part, found = active_part(context, TRACK), shown_result(context)
        if part is None or record_of(context.scene, part) is None:
            return
        layout = self.layout.column()
        if reason := why_outdated(context.scene, part):
            outdated(context, layout, reason)
        if found is None:
            return
        _draw_finding(context, layout, *found)
        if watching := under_way("watch_moment"):
            progress(layout, watching.fraction)
        elif not is_crowded(context):
            options, row = PlaytestOptions.of(context.scene), layout.row(align=True)
            row.prop(options, "show", text="", icon="HIDE_OFF" if options.show else "HIDE_ON")
            row.prop(options, "measure", text="")
            row.operator("trackwright.pick_moment", text="", icon="EYEDROPPER")
            row.separator()
            row.popover("TRACKWRIGHT_PT_playtest_figures")


def _draw_finding(
    context: bpy.types.Context,
    layout: bpy.types.UILayout,
    part: bpy.types.Collection,
    result: Result,
) -> None:
    found, shown = result.playtest.findings, FindingList.of(context.window_manager)
    if not found:
        races = counted(result.playtest.settings.races, "race")
        layout.label(text=f"Nothing found in {races}", icon="CHECKMARK")
        return
    index, row = shown_index(shown, len(found)), layout.row(align=True)
    finding = found[index]
    row.operator(
        "trackwright.show_finding",
        text=f"{index + 1}/{len(found)} {title_of(finding.code)}",
        icon="ERROR" if finding.severity == "problem" else "INFO",
    ).index = index
    if finding.moment:
        watch = row.operator("trackwright.watch_moment", text="", icon="RENDER_ANIMATION")
        for name, value in arguments_of(finding.moment).items():
            setattr(watch, name, value)
    page_buttons(row, shown, len(found))
    paragraph(context, layout, finding.message, most_lines=message_lines(context))
    if finding.cut and (label := finding.cut.fix.label):
        if is_mended(live.view_of(context.scene, part, TRACK), result, index):
            layout.label(text=f"Done: {label}", icon="CHECKMARK")
        elif can_mend(context.scene, part, result):
            text = label if fits(context, label, icon=True) else "Fix It"
            layout.operator("trackwright.fix_cut", text=text, icon="MODIFIER").index = index


class TRACKWRIGHT_PT_playtest_figures(Popover):
    """The playtest's figures, and its report as a web page"""

    bl_label = "Report"

    def draw(self, context: bpy.types.Context) -> None:
        if (found := active_result(context)) is None:
            return
        layout, playtest = self.layout, found[1].playtest
        layout.operator("trackwright.save_playtest_report", text="Save Report…", icon="EXPORT")
        _wins(layout.box().column(), playtest)
        if playtest.skill or playtest.grid:
            box = layout.box().column()
            box.label(text="What decides places (1 is entirely)")
            causes = ("Skill", playtest.skill), ("Grid Slot", playtest.grid)
            facts(box, [(name, _estimate(each)) for name, each in causes if each], 0.35)
        _lap_times(layout.box().column(), playtest)
        for branch in playtest.branches:
            box = layout.box().column()
            paragraph(context, box, branch.name, popover=True)
            rows = [("Taken", f"{branch.taken:,} of {branch.visits:,}")]
            rows += [("Free Road", gain(branch.gain)), ("Of a Lap", f"{abs(branch.share):.1%}")]
            facts(box, [*rows, ("In the Races", gain(branch.raced_gain))])


def _wins(layout: bpy.types.UILayout, playtest: Playtest) -> None:
    wins, (low, high) = playtest.wins_by_slot, playtest.fair_wins
    layout.label(text="Wins by grid slot")
    rows = [(f"Slot {slot}" if slot > 1 else "Pole", count) for slot, count in enumerate(wins, 1)]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS - 1 :] = [("The Rest", sum(wins[_MOST_ROWS - 1 :]))]
    column, most = layout.column(align=True), max(count for _, count in rows)
    column.scale_y = 0.8
    for name, count in rows:
        column.progress(factor=count / max(most, 1), text=f"{name}: {count}")
    layout.label(text=f"Chance alone gives each {low} to {high}.")


def _estimate(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def _lap_times(layout: bpy.types.UILayout, playtest: Playtest) -> None:
    drivers = playtest.drivers
    named = {0: "Worst Driver", len(drivers) // 2: "Middling", len(drivers) - 1: "Best Driver"}
    if len(drivers) == 1:
        named = {0: "Each Driver"}
    times = [(name, drivers[i].median_lap) for i, name in named.items()]
    times.append(("At the Limit", playtest.road_lap))
    if playtest.exploit:
        times.append(("Cheating", playtest.exploit.lap_time))
    layout.label(text="Usual lap times")
    facts(layout, [(name, lap_time(time) if time else "No lap") for name, time in times])


class TRACKWRIGHT_PT_playtest_settings(Popover):
    """How many races a playtest runs"""

    bl_label = "Playtest Settings"

    def draw(self, context: bpy.types.Context) -> None:
        column = form(self.layout).column(align=True)
        for name in ("races", "seed"):
            column.prop(PlaytestOptions.of(context.scene), name)
        hint = "The Race panel sets the cars, the laps and the drivers."
        paragraph(context, self.layout, hint, popover=True)
        if (part := active_part(context, TRACK)) and record_of(context.scene, part):
            self.layout.operator("trackwright.clear_playtest", icon="TRASH")
