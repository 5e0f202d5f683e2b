"""Forgetting where a level came from."""

import bpy
from bpy.props import StringProperty

from ...core.errors import TrackwrightError
from ..scene.origins import origins_in, set_origin
from ..scene.ownership import require_local
from .base import Action


class TRACKWRIGHT_OT_forget_origin(Action):
    """Leave this origin and its credit out of exports. Nothing moves"""

    bl_idname = "trackwright.forget_origin"
    bl_label = "Forget Origin"

    collection: str = StringProperty(
        name="Collection",
        description="Forget only the origin that this one has",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> str:
        chosen = [
            each
            for placed in origins_in(context.scene.collection).values()
            if not self.collection or any(part.name == self.collection for part, _ in placed)
            for each in placed
        ]
        if not chosen:
            raise TrackwrightError(f"{self.collection or 'The level'} has no origin.")
        for part, kind in chosen:
            require_local(part)
            set_origin(part, kind, None)
        return f"Forgot the origin of {', '.join(part.name for part, _ in chosen)}"
