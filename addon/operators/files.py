"""Exporting levels, and what the operators that take a file share."""

import contextlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...core.errors import TrackwrightError
from ...core.formats import WRITE_SUFFIXES
from ...core.formats.destination import writer_for
from ...core.formats.format import Writer
from ...core.formats.kinds import FileKind, kind_of
from ...core.formats.options import Option
from ...core.formats.registry import WRITERS
from ..export.job import export
from ..export.settings import (
    EXPORT_OPTIONS,
    REMEMBERED,
    SWITCHES,
    ExportSettings,
    Holder,
    copy_remembered,
    folder_format,
    gives_point,
    read_options,
    switch_of,
    with_options,
)
from ..scene.fields import RELATIVE_PATH
from .base import Action, Outcome

_WRITERS = tuple(WRITERS.values())


def file_path() -> Any:
    options: set[Any] = {"SKIP_SAVE", *RELATIVE_PATH}
    return StringProperty(name="File", description="The file", subtype="FILE_PATH", options=options)


def file_filter(*suffixes: str) -> Any:
    return StringProperty(default=";".join(f"*{each}" for each in suffixes), options={"HIDDEN"})


def absolute(filepath: str) -> Path:
    if not filepath:
        raise TrackwrightError("No file was named; set filepath.")
    return Path(bpy.path.abspath(filepath)).absolute()


def _named_writer(holder: Holder) -> Writer | None:
    """By the extension, or else the folder's that was chosen."""
    path = Path(holder.filepath)
    if path.suffix.lower() in WRITE_SUFFIXES:
        return writer_for(path, None)
    return WRITERS.get(holder.folder_format)


def writer_of(holder: Holder) -> Writer | None:
    """The one that an export will use, which is a map's for a map that is named .json."""
    writer, path = _named_writer(holder), Path(bpy.path.abspath(holder.filepath))
    if writer and writer.file:
        with contextlib.suppress(OSError, ValueError):
            return writer_for(path, kind_at(path))
    return writer


def kind_at(path: Path) -> FileKind | None:
    """It raises OSError if there is no such file."""
    return _kind_of(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _kind_of(path: Path, _modified: int) -> FileKind | None:
    """A panel asks at every redraw."""
    return kind_of(path)


def draw_options(layout: bpy.types.UILayout, holder: Holder) -> None:
    """Those that the format takes, of an operator or of the scene's settings."""
    writer, switches = writer_of(holder), None
    for option in writer.options if writer else ():
        if not hasattr(holder, option.name):
            continue
        if option.remembered and option.type in SWITCHES:
            switches = switches or layout.column()
            switches.use_property_split = False
            switches.prop(holder, option.name)
            continue
        place, switches = layout, None
        if option.type == "point":
            layout.prop(holder, switch_of(option))
            place = layout.column()
            place.enabled = getattr(holder, switch_of(option))
        place.prop(holder, option.name)


class _Export(Action):
    bl_options = set()  # A redo panel would overwrite files unasked.

    @classmethod
    def obstacle(cls, _context: bpy.types.Context) -> str | None:
        return None

    def write(
        self,
        scene: bpy.types.Scene,
        holder: Holder,
        options: Iterable[Option],
        root: bpy.types.Collection | None = None,
    ) -> str:
        path, writer = absolute(holder.filepath), _named_writer(holder)
        format = writer.name if writer and not writer.file else None
        self.warn(export(scene, path, read_options(holder, options), format=format, root=root))
        return f"Exported {path.name}"


def _get_format(operator: Any) -> int:
    return _WRITERS.index(_named_writer(operator) or _WRITERS[0])


def _set_format(operator: Any, index: int) -> None:
    writer, suffix = _WRITERS[index], Path(operator.filepath).suffix
    operator.folder_format = "" if writer.file else writer.name
    if writer.file:
        operator.filepath = operator.filepath.removesuffix(suffix) + writer.file.suffix
    elif suffix.lower() in WRITE_SUFFIXES:
        operator.filepath = operator.filepath.removesuffix(suffix)


@with_options(EXPORT_OPTIONS)
class TRACKWRIGHT_OT_export_level(_Export):
    """Export the scene's tracks and roads, in the format that the extension names"""

    bl_idname = "trackwright.export_level"
    bl_label = "Export Level"

    filepath: str = file_path()
    filter_glob: str = file_filter(*WRITE_SUFFIXES)
    check_existing: bool = BoolProperty(default=True, options={"HIDDEN"})
    collection: str = StringProperty(
        name="Collection", description="Export only this one", options={"HIDDEN", "SKIP_SAVE"}
    )
    folder_format: str = folder_format({"HIDDEN", "SKIP_SAVE"})
    format: str = EnumProperty(
        name="Format",
        description="Sets the file's extension",
        items=[(each.name.upper(), each.label, each.description) for each in _WRITERS],
        get=_get_format,
        set=_set_format,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        for each in EXPORT_OPTIONS:
            if each.type == "point":
                setattr(self, switch_of(each), gives_point(self, each))
        # A menu's entry asks for one folder format, or for a file. The sidebar asks for neither.
        asked = self.folder_format if self.properties.is_property_set("folder_format") else None
        last = ExportSettings.of(context.scene)
        copy_remembered(last, self)
        beside = Path(bpy.data.filepath or "level").with_suffix(".json")
        self.filepath = str(absolute(last.filepath) if last.filepath else beside)
        if asked is not None and asked != self.folder_format:
            self.format = WRITERS.get(asked, _WRITERS[0]).name.upper()
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        """True makes the file browser show the name that a new format gave."""
        if Path(self.filepath).name and not (Path(self.filepath).suffix or self.folder_format):
            self.filepath += ".json"
        return True

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(self, "format")
        draw_options(column, self)

    def run(self, context: bpy.types.Context) -> str:
        root = bpy.data.collections.get(self.collection) if self.collection else None
        if self.collection and root is None:
            raise TrackwrightError(f"There is no collection named {self.collection!r}.")
        done = self.write(context.scene, self, EXPORT_OPTIONS, root)
        if root is None:
            last = ExportSettings.of(context.scene)
            copy_remembered(self, last)
            last.filepath = str(absolute(self.filepath))
            with contextlib.suppress(ValueError):  # On another drive.
                if bpy.data.filepath:
                    last.filepath = bpy.path.relpath(last.filepath)
        return done


class TRACKWRIGHT_OT_export_again(_Export):
    """Export to the same file, with the settings that the scene remembers"""

    bl_idname = "trackwright.export_again"
    bl_label = "Export Again"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if ExportSettings.of(context.scene).filepath else "Export the level once first"

    def run(self, context: bpy.types.Context) -> str:
        return self.write(context.scene, ExportSettings.of(context.scene), REMEMBERED)
