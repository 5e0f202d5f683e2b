"""The sidebar's panels for exporting."""

import bpy

from ...core.level import Origin
from ..export.choice import GameUse, is_prop, use_of
from ..export.settings import ExportSettings
from ..operators.files import draw_options
from ..operators.games import NEXT_STEPS, last_folder
from ..scene.origins import origins_in
from ..scene.parts import KINDS, parts
from ..wording import listed
from .layout import Sidebar, facts, form, paragraph
from .subject import has_level

_EXPORT = "trackwright.export_game"


class TRACKWRIGHT_PT_export(Sidebar):
    bl_label = "Export"
    bl_order = 80

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return has_level(context)

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        """Only the first export for a target asks for a folder."""
        row, target = self.step(), ExportSettings.of(context.scene).target
        known = last_folder(context.scene, target)
        row.operator_context = "EXEC_DEFAULT" if known else "INVOKE_DEFAULT"
        row.operator(_EXPORT, text="Export for Game" if known else "Export for Game…")

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, ExportSettings.of(context.scene)
        layout.prop(settings, "target", text="")
        if folder := last_folder(context.scene, settings.target):
            row = layout.row(align=True)
            other = row.operator(_EXPORT, text=folder.name, icon="FILE_FOLDER", translate=False)
            other.directory = str(folder)
            row.operator_context = "EXEC_DEFAULT"
            row.operator("wm.path_open", text="", icon="WINDOW").filepath = str(folder)
            draw_options(form(layout), settings, settings.target)
            if step := NEXT_STEPS.get(settings.target):
                paragraph(context, layout, f"{step}.")
        _draw_choice(context, layout)


class TRACKWRIGHT_PT_level_file(Sidebar):
    bl_label = "Level File"
    bl_parent_id = "TRACKWRIGHT_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, ExportSettings.of(context.scene)
        layout.operator("trackwright.export_level", text="Export…", icon="EXPORT")
        if settings.filepath:
            layout.prop(settings, "filepath", text="")
            draw_options(form(layout), settings)
            layout.operator("trackwright.export_again", icon="FILE_REFRESH").file = True


def _draw_choice(context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
    """For the artist's own selected object."""
    obj = context.view_layer.objects.active
    if obj is None or not obj.select_get() or obj.type in {"CAMERA", "LIGHT"} or is_prop(obj):
        return
    roads = (kind.settings(x).mesh for kind in KINDS for x in parts(context.scene.collection, kind))
    if any(kind.is_marker(obj) for kind in KINDS) or obj in roads:
        return
    box, own = layout.box().column(), GameUse.of(obj)
    box.label(text=obj.name, icon="OBJECT_DATA", translate=False)
    form(box).prop(own, "use")
    if own.use == "auto" and (use := use_of(obj)) != "auto":
        paragraph(context, box, f"It is {layout.enum_item_name(own, 'use', use)}.")


class TRACKWRIGHT_PT_origin(Sidebar):
    bl_label = "Origin"
    bl_parent_id = "TRACKWRIGHT_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(origins_in(context.scene.collection))

    def draw(self, context: bpy.types.Context) -> None:
        found = origins_in(context.scene.collection)
        if len(found) > 1:
            paragraph(context, self.layout, "These differ, so an export of all records no origin.")
        for origin, placed in found.items():
            box, names = self.layout.box(), [part.name for part, _ in placed]
            if len(found) > 1:
                box.label(text=listed(names), icon="OUTLINER_COLLECTION", translate=False)
            facts(box, _whereabouts(origin), names=0.4)
            if origin.credit:
                paragraph(context, box, origin.credit)
            box.operator("trackwright.forget_origin", icon="X").collection = names[0]


def _whereabouts(origin: Origin) -> list[tuple[str, str]]:
    """In the file's own metres, whatever the scene's units."""
    x, y, z = (f"{each:,.2f} m" for each in origin.position)
    rows = []
    if origin.latitude is not None and origin.longitude is not None:
        rows += [("Latitude", f"{origin.latitude:.6f}°"), ("Longitude", f"{origin.longitude:.6f}°")]
    if any(origin.position[:2]):
        rows += [("X", x), ("Y", y)]
    if origin.position[2]:
        rows.append(("Height", z))
    if origin.scale != 1.0:
        rows.append(("Scale", f"{origin.scale:g}"))
    return rows or [("Place", "Not given")]
