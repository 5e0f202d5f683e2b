"""Mending all that has a fix, in one step."""

from contextlib import suppress

import bpy

from ...core.diagnostics import refuse_errors
from ...core.errors import TrackwrightError
from ..scene import journal
from ..scene.adoption import adopt
from ..scene.claims import claimed
from ..scene.kind import AnyKind
from ..scene.migrations import why_behind
from ..scene.ownership import is_local, why_fixed
from ..scene.parts import KINDS, markers, parts
from ..scene.problems import Problem, problems, strays
from ..wording import counted, listed
from .base import Action, Edit
from .problems import gather, remedy_for


def fixes_all(problem: Problem) -> bool:
    """Whether Fix All tries it. An instanced part may be meant as scenery, so that stays out."""
    return problem.diagnostic.code != "instanced_part" and remedy_for(problem) is not None


def _why_skipped(part: bpy.types.Collection, kind: AnyKind) -> str | None:
    reasons = (why_fixed(each) for each in (part, *markers(part, kind)))
    return next(filter(None, reasons), None) or why_behind(part, kind)


def _renumber(context: bpy.types.Context, part: bpy.types.Collection, kind: AnyKind) -> list[str]:
    ids = [kind.marker(obj).id for obj in markers(part, kind)]
    if not (copies := len(ids) - len(set(ids))):
        return []
    adopt(part, kind, set(context.scene.objects))
    return [f"{part.name}: Renumbered {counted(copies, f'copied {kind.noun}')}."]


def _mend(context: bpy.types.Context, part: bpy.types.Collection, kind: AnyKind) -> list[str]:
    edit, spared = Edit(context, part, kind), claimed(part, kind)
    data, changes = kind.mend(edit.data, edit.new_ids, spared)
    if changes:
        edit.write(data, spared=spared)
    return list(map(str, changes))


def _gather(context: bpy.types.Context, kind: AnyKind) -> list[str]:
    """Strays are only a warning, so they stay as they are if their part would have an error."""
    if any(map(is_local, strays(context.scene, kind))):
        with suppress(TrackwrightError), journal.transaction():
            part = gather(context, kind)
            edit = Edit(context, part, kind)
            data, changes = kind.mend(edit.data, edit.new_ids, {each.id for each in edit.items})
            refuse_errors(kind.compile(data).diagnostics, "gather")
            edit.write(data)
            done = f"{part.name}: Gathered {counted(len(edit.items), f'stray {kind.noun}')} here."
            return [done, *map(str, changes)]
    return []


class TRACKWRIGHT_OT_fix_all(Action):
    """Fix every problem that can be fixed, in all tracks and roads, with the least change"""

    bl_idname = "trackwright.fix_all"
    bl_label = "Fix All"

    def run(self, context: bpy.types.Context) -> None:
        changes, skipped = [], {}
        faulty = {each.part for each in problems(context.scene) if fixes_all(each)}
        for kind in KINDS:
            for part in parts(context.scene.collection, kind):
                if reason := _why_skipped(part, kind):
                    if part.session_uid in faulty:
                        skipped[part.name] = reason.rstrip(".")
                elif markers(part, kind):
                    changes += _renumber(context, part, kind)
                    changes += _mend(context, part, kind)
            changes += _gather(context, kind)
        self._done = changes, skipped

    def conclude(self, context: bpy.types.Context) -> None:
        changes, skipped = self._done
        for change in changes:
            self.tell("INFO", change)
        for name, reason in skipped.items():
            self.tell("WARNING", f"Skipped {name}: {reason}")
        words = [f"Made {counted(len(changes), 'fix')}" if changes else "Fixed nothing"]
        if skipped:
            words.append(f"skipped {listed(list(skipped))}, which cannot be edited here")
        context.view_layer.update()
        left = [each.diagnostic for each in problems(context.scene)]
        words.append(
            f"{counted(len(left), 'problem')} left: {left[0]}" if left else "no problems left"
        )
        self.tell("WARNING" if left else "INFO", "; ".join(words))
