"""Fitting a track to a road that is already modelled."""

from collections.abc import Iterator

import bpy
from bpy.props import BoolProperty, StringProperty

from ...core.errors import TrackwrightError
from ...core.level import Track
from ...core.modelled.fit import Fitted, fit_to_surface
from ..scene.modelled import give_way, read_scenery
from ..scene.parts import TRACK, required_part
from ..scene.tags import role_of
from ..wording import counted
from .base import Edit, Outcome, TrackAction, edge_tolerance

_SURFACES = {"MESH", "CURVE", "SURFACE"}


def _objects(_self: object, context: bpy.types.Context, _text: str) -> Iterator[str]:
    for obj in context.scene.objects:
        if (obj.type in _SURFACES or obj.is_instancer) and not role_of(obj):
            yield obj.name


def _materials(_self: object, _context: bpy.types.Context, _text: str) -> list[str]:
    return [each.name for each in bpy.data.materials]


class TRACKWRIGHT_OT_fit_to_surface(TrackAction):
    """Move the track onto the modelled road under its nodes: its middle, edges, height and bank"""

    bl_idname = "trackwright.fit_to_surface"
    bl_label = "Fit to Surface"

    surface: str = StringProperty(
        name="Object",
        description="Look only at this object and its children. If empty, at all that is visible",
        search=_objects,
    )
    material: str = StringProperty(
        name="Material",
        description="Take the faces that have this material as the road. If empty, it is guessed",
        search=_materials,
    )
    tolerance: float = edge_tolerance()
    hide_mesh: bool = BoolProperty(
        name="Hide Road Mesh",
        description="Hide the track's own road mesh, which would flicker through the modelled one",
        default=True,
    )

    _found: Fitted | None = None
    _problem = ""

    def _fit(self, edit: Edit[Track]) -> Fitted:
        scenery = read_scenery(edit.context, self.surface, self.material)
        tolerance = self.tolerance * edit.scale or None
        return fit_to_surface(
            edit.data, scenery, edit.new_ids, tolerance=tolerance, whole=bool(self.material)
        )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        """A failed operator has no redo panel in which to name the road, so this asks."""
        try:
            self._found = self._fit(Edit(context, required_part(context, TRACK), TRACK))
        except TrackwrightError as error:
            self._problem = str(error)
            return context.window_manager.invoke_props_dialog(self, width=440, confirm_text="Fit")
        return self.execute(context)

    def draw(self, _context: bpy.types.Context) -> None:
        layout = self.layout
        if self._problem:
            cause, _, way_out = self._problem.partition("; ")
            box = layout.box().column(align=True)
            box.label(text=cause.rstrip(".") + ".", icon="ERROR", translate=False)
            box.label(text=way_out[:1].upper() + way_out[1:], icon="BLANK1", translate=False)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "surface", icon="OBJECT_DATA")
        layout.prop(self, "material", icon="MATERIAL")
        layout.prop(self, "tolerance", text="Tolerance" if self.tolerance else "Tolerance (Auto)")
        layout.prop(self, "hide_mesh")

    def edit(self, edit: Edit[Track]) -> str:
        found, self._found, self._problem = self._found, None, ""
        fitted = found or self._fit(edit)
        edit.write(fitted.track)
        hidden = give_way(edit.part) if self.hide_mesh else None
        added = counted(len(fitted.track.nodes) - len(edit.items), "node")
        message = f"Fitted {edit.part.name} to {fitted.surface}, and added {added}"
        return f"{message}. {hidden.name} is now hidden" if hidden else message
