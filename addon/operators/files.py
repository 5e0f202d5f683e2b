"""Importing and exporting levels."""

import contextlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from ...core.check import check
from ...core.errors import TrackwrightError
from ...core.formats import READ_SUFFIXES, WRITE_SUFFIXES, load
from ...core.formats.kinds import FileKind, kind_of
from ..export.job import export
from ..export.settings import OPTIONS, ExportOptions
from ..scene.fields import RELATIVE_PATH, pick
from ..scene.framing import frame, positions_in
from ..scene.parts import KINDS, markers, select
from ..scene.writer import add_level
from ..wording import counted
from .base import Action

_MAP_SUFFIXES = (".tmx", ".tmj")


def file_path() -> Any:
    options = {"SKIP_SAVE", *RELATIVE_PATH}
    return StringProperty(name="File", description="The file", subtype="FILE_PATH", options=options)


def file_filter(*suffixes: str) -> Any:
    return StringProperty(default=";".join(f"*{each}" for each in suffixes), options={"HIDDEN"})


def absolute(filepath: str) -> Path:
    if not filepath:
        raise TrackwrightError("No file was named; set filepath.")
    return Path(bpy.path.abspath(filepath)).absolute()


def _is_map(filepath: str) -> bool:
    """Whether an export there writes a map, as it does into one that is named .json."""
    path = Path(bpy.path.abspath(filepath))
    if path.suffix.lower() == ".json":
        with contextlib.suppress(OSError, ValueError):
            return _kind_of(path, path.stat().st_mtime_ns) is FileKind.TMJ
    return path.suffix.lower() in _MAP_SUFFIXES


@lru_cache(maxsize=8)
def _kind_of(path: Path, _modified: int) -> FileKind | None:
    """A panel asks at every redraw."""
    return kind_of(path)


def draw_options(layout: bpy.types.UILayout, options: Any) -> None:
    """Those that the format takes."""
    if _is_map(options.filepath):
        layout.prop(options, "profile")
        layout.prop(options, "pixels_per_metre")
        switches = layout.column()
        switches.use_property_split = False
        switches.prop(options, "image")
        switches.prop(options, "merge")
    elif Path(options.filepath).suffix.lower() == ".json":
        layout.prop(options, "axes")


class TRACKWRIGHT_OT_import_level(Action, bpy.types.Operator):
    """Import level JSON, a Tiled map, or a circuit's CSV"""

    bl_idname = "trackwright.import_level"
    bl_label = "Import Level"

    filepath: file_path()
    filter_glob: file_filter(*READ_SUFFIXES)
    mode: EnumProperty(
        name="Mode",
        description="What happens to the tracks and roads that are already in the scene",
        items=(
            ("AUTO", "Automatic", "Update if this is the scene's own last export, or else add"),
            ("ADD", "Add", "Import into new collections"),
            ("UPDATE", "Update", "Replace the tracks of the same names, and the roads"),
        ),
    )
    pixels_per_metre: FloatProperty(
        name="Pixels / Metre",
        description="The scale of a Tiled map that records none. Zero uses 4",
        min=0.0,
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if self.filepath:  # A dropped file.
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> str | None:
        path, last = absolute(self.filepath), context.scene.trackwright_export
        level = load(path, pixels_per_metre=self.pixels_per_metre or None)
        points = positions_in(level)
        if not points:
            raise TrackwrightError(f"{path} has no nodes and no waypoints to import.")
        # Rectangles lose too much to stand in for the scene's own track.
        own = last.filepath and absolute(last.filepath).resolve() == path.resolve()
        whole = last.profile == "full" or not _is_map(self.filepath)
        update = self.mode == "UPDATE" or (self.mode == "AUTO" and bool(own) and whole)
        parts = add_level(context.scene, level, update=update)
        select(context, [obj for kind in KINDS for obj in markers(parts[0], kind)][:1])
        if not update:
            frame(context, points, from_above=True)
        done = f"{'Updated' if update else 'Imported'} {', '.join(part.name for part in parts)}"
        if found := check(level):
            self.report({"WARNING"}, f"{done}, with {counted(len(found), 'problem')}: {found[0]}")
            return None
        return done


class _Export(Action):
    bl_options = set()  # A redo panel would overwrite files unasked.

    @classmethod
    def obstacle(cls, _context: bpy.types.Context) -> str | None:
        return None

    def write(self: Any, scene: bpy.types.Scene, options: Any, **more: Any) -> str:
        path = absolute(options.filepath)
        for warning in export(scene, path, pick(options, OPTIONS), **more):
            self.report({"WARNING"}, warning)
        return f"Exported {path.name}"


def _get_format(operator: Any) -> int:
    suffix = Path(operator.filepath).suffix.lower()
    return WRITE_SUFFIXES.index(suffix) if suffix in WRITE_SUFFIXES else 0


def _set_format(operator: Any, index: int) -> None:
    suffix = Path(operator.filepath).suffix
    operator.filepath = operator.filepath.removesuffix(suffix) + WRITE_SUFFIXES[index]


class TRACKWRIGHT_OT_export_level(_Export, ExportOptions, bpy.types.Operator):
    """Export the scene's tracks and roads, in the format that the extension names"""

    bl_idname = "trackwright.export_level"
    bl_label = "Export Level"

    filepath: file_path()
    filter_glob: file_filter(*WRITE_SUFFIXES)
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    collection: StringProperty(
        name="Collection", description="Export only this one", options={"HIDDEN", "SKIP_SAVE"}
    )
    format: EnumProperty(
        name="Format",
        description="Sets the file's extension",
        items=(
            ("JSON", "Level JSON", "Lossless, with all that a game needs ready-made"),
            ("TMX", "Tiled TMX", "A Tiled map of object layers"),
            ("TMJ", "Tiled JSON", "The same map as JSON"),
            ("SVG", "SVG Minimap", "A picture with the racing line"),
        ),
        get=_get_format,
        set=_set_format,
        options={"SKIP_SAVE"},
    )
    allow_errors: BoolProperty(
        name="Work in Progress",
        description="Save a level that has errors, without the data for games",
        options={"SKIP_SAVE"},
    )
    # The scene does not remember these: the map does, and resizing it in Tiled moves its origin.
    use_origin: BoolProperty(
        name="Set Origin",
        description="Choose where the map lies in the world, instead of leaving it where it is",
        options={"SKIP_SAVE"},
    )
    origin: FloatVectorProperty(
        name="Origin",
        description="Where the map's top left corner lies in the world, in metres",
        size=2,
        subtype="XYZ",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.use_origin = self._sets_origin()
        last = context.scene.trackwright_export
        for name in OPTIONS:
            setattr(self, name, getattr(last, name))
        beside = Path(bpy.data.filepath or "level").with_suffix(".json")
        self.filepath = str(absolute(last.filepath) if last.filepath else beside)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        """True makes the file browser show the name that a new format gave."""
        if Path(self.filepath).name and not Path(self.filepath).suffix:
            self.filepath += ".json"
        return True

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(self, "format")
        draw_options(column, self)
        if _is_map(self.filepath):
            column.prop(self, "use_origin")
            corner = column.column()
            corner.enabled = self.use_origin
            corner.prop(self, "origin")
        elif self.format == "JSON":
            column.prop(self, "allow_errors")

    def _sets_origin(self) -> bool:
        """A script need only give the origin."""
        given = self.properties.is_property_set
        return self.use_origin if given("use_origin") else given("origin")

    def run(self, context: bpy.types.Context) -> str:
        root = bpy.data.collections.get(self.collection) if self.collection else None
        if self.collection and root is None:
            raise TrackwrightError(f"There is no collection named {self.collection!r}.")
        origin = tuple(self.origin) if self._sets_origin() else None
        once = {"allow_errors": self.allow_errors, "origin": origin}
        done = self.write(context.scene, self, root=root, **once)
        if root is None:
            last = context.scene.trackwright_export
            for name in OPTIONS:
                setattr(last, name, getattr(self, name))
            last.filepath = str(absolute(self.filepath))
            with contextlib.suppress(ValueError):  # On another drive.
                if bpy.data.filepath:
                    last.filepath = bpy.path.relpath(last.filepath)
        return done


class TRACKWRIGHT_OT_export_again(_Export, bpy.types.Operator):
    """Export to the same file, with the settings that the scene remembers"""

    bl_idname = "trackwright.export_again"
    bl_label = "Export Again"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.trackwright_export.filepath else "Export the level once first"

    def run(self, context: bpy.types.Context) -> str:
        return self.write(context.scene, context.scene.trackwright_export)


class _Dropped:
    bl_import_operator = TRACKWRIGHT_OT_import_level.bl_idname

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return context.area is not None and context.area.type in {"VIEW_3D", "OUTLINER"}


class TRACKWRIGHT_FH_json(_Dropped, bpy.types.FileHandler):
    bl_label = "Trackwright JSON"
    bl_export_operator = TRACKWRIGHT_OT_export_level.bl_idname
    bl_file_extensions = ".json"


class TRACKWRIGHT_FH_tiled(_Dropped, bpy.types.FileHandler):
    bl_label = "Trackwright Tiled Map"
    bl_export_operator = TRACKWRIGHT_OT_export_level.bl_idname
    bl_file_extensions = ";".join(_MAP_SUFFIXES)


class TRACKWRIGHT_FH_circuit(_Dropped, bpy.types.FileHandler):
    bl_label = "Trackwright Circuit"
    bl_file_extensions = ".csv"
