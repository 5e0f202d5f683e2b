"""Going to a problem, and fixing it."""

from collections.abc import Callable
from typing import NamedTuple

import bpy
from bpy.props import IntProperty

from ...core.errors import TrackwrightError
from ...core.level import USUAL_WIDTH
from ..scene import journal
from ..scene.adoption import adopt
from ..scene.claims import claimed
from ..scene.fields import unit_scale
from ..scene.framing import frame
from ..scene.game_markers import game_markers
from ..scene.kind import AnyKind
from ..scene.ownership import is_local, require_local
from ..scene.parts import markers, select
from ..scene.problems import Problem, problems, strays
from ..scene.transforms import position_of, world_matrix
from ..scene.writer import new_part
from .base import Action, Edit


class Remedy(NamedTuple):
    label: str
    apply: Callable[[bpy.types.Context, Problem], None]


def _part(problem: Problem) -> bpy.types.Collection:
    return next(each for each in bpy.data.collections if each.session_uid == problem.part)


def _renumber(context: bpy.types.Context, problem: Problem) -> None:
    part = _part(problem)
    require_local(part)
    adopt(part, problem.kind, set(context.scene.objects))


def _gather(context: bpy.types.Context, problem: Problem) -> None:
    gather(context, problem.kind)


def gather(context: bpy.types.Context, kind: AnyKind) -> bpy.types.Collection:
    """Make a new part of the stray markers."""
    lost = [obj for obj in strays(context.scene, kind) if is_local(obj)]
    if not lost:
        raise TrackwrightError(f"The {kind.noun}s are linked; link their whole collection instead.")
    part = new_part(context.scene, kind, kind.name.title())
    for collection in (context.scene.collection, *context.scene.collection.children_recursive):
        for obj in set(collection.objects).intersection(lost):
            journal.unlink(collection.objects, obj)
    for obj in lost:
        part.objects.link(obj)
    adopt(part, kind, set())
    edit = Edit(context, part, kind)
    if (whole := kind.gathered(edit.data)) != edit.data:
        edit.write(whole)
    return part


def _link(context: bpy.types.Context, problem: Problem) -> None:
    journal.link(context.scene.collection.children, _part(problem))


def _edit(context: bpy.types.Context, problem: Problem) -> None:
    edit = Edit(context, _part(problem), problem.kind)
    fix = problem.kind.fixes[problem.diagnostic.code]
    spared = () if fix.deletes else claimed(edit.part, edit.kind)
    edit.write(fix.mend(edit.data, problem.diagnostic.nodes, edit.new_ids), spared=spared)


_SCENE_REMEDIES = {
    "duplicate_id": Remedy("Renumber the Copies", _renumber),
    "stray_markers": Remedy("Gather", _gather),
    "instanced_part": Remedy("Add to the Scene", _link),
}


def remedy_for(problem: Problem) -> Remedy | None:
    code = problem.diagnostic.code
    fix = problem.kind.fixes.get(code)
    return _SCENE_REMEDIES.get(code) or (Remedy(fix.label, _edit) if fix else None)


class _OnProblem(Action):
    index: int = IntProperty(
        name="Index", description="The problem's place in the list", min=0, options={"HIDDEN"}
    )

    def problem(self, context: bpy.types.Context) -> Problem:
        found = problems(context.scene)
        if self.index >= len(found):
            raise TrackwrightError(f"There is no problem {self.index}; the scene has {len(found)}.")
        return found[self.index]


class TRACKWRIGHT_OT_show_problem(_OnProblem):
    """Select and frame the place of this problem"""

    bl_idname = "trackwright.show_problem"
    bl_label = "Show Problem"

    def run(self, context: bpy.types.Context) -> None:
        problem = self.problem(context)
        kind, ids = problem.kind, problem.diagnostic.nodes
        scale, spot = unit_scale(context.scene), problem.diagnostic.position
        if not problem.part:
            objects = found = strays(context.scene, kind)
        else:
            found = markers(_part(problem), kind)
            objects = [obj for obj in found if not ids or kind.marker(obj).id in ids]
            # A game marker's id is no node's, so its diagnostic has only its position.
            placed = game_markers(_part(problem), kind) if spot and not ids else []
            objects = [x for x in placed if position_of(world_matrix(x), scale) == spot] or objects
        select(context, objects)
        points = [spot] if spot else [position_of(world_matrix(x), scale) for x in objects]
        sized = objects if ids or not spot else found
        widths = [getattr(kind.marker(obj), "width", 0.0) * scale for obj in sized]
        frame(context, points, width=max(widths, default=0.0) or USUAL_WIDTH)


class TRACKWRIGHT_OT_fix_problem(_OnProblem):
    """Fix only this problem"""

    bl_idname = "trackwright.fix_problem"
    bl_label = "Fix Problem"

    def run(self, context: bpy.types.Context) -> None:
        problem = self.problem(context)
        remedy = remedy_for(problem)
        if remedy is None:
            raise TrackwrightError(f"This needs your judgement: {problem.diagnostic.message}")
        remedy.apply(context, problem)
