"""How the Problems and Playtest panels share the room that the others leave."""

import bpy

from ..operators.playtest import active_result
from ..playtest.freshness import why_outdated
from ..playtest.stored import Result
from ..scene.game_markers import selected_game_markers
from ..scene.parts import TRACK, active_marker
from ..scene.problems import problems
from .subject import shows


def shown_result(context: bpy.types.Context) -> tuple[bpy.types.Collection, Result] | None:
    """The active track's playtest, unless it is outdated and there are errors to mend first."""
    found = active_result(context) if shows(context, TRACK) else None
    errors = (each.diagnostic.severity == "error" for each in problems(context.scene))
    return None if found and why_outdated(context.scene, found[0]) and any(errors) else found


def is_crowded(context: bpy.types.Context) -> bool:
    """Whether a selection, a problem and a playtest are all shown."""
    selection = active_marker(context, TRACK) or selected_game_markers(context)
    return bool(selection and problems(context.scene) and shown_result(context))


def message_lines(context: bpy.types.Context) -> int:
    return 2 if is_crowded(context) else 5
