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
    FILE_OPTIONS,
    FILE_WRITERS,
    SWITCHES,
    ExportSettings,
    copy_remembered,
    gives_point,
    read_options,
    switch_of,
    with_options,
)
from ..scene import journal
from ..scene.fields import RELATIVE_PATH
from .base import Action, Outcome


def file_path() -> Any:
    options: set[Any] = {"SKIP_SAVE", *RELATIVE_PATH}
    return StringProperty(name="File", description="The file", subtype="FILE_PATH", options=options)


def file_filter(*suffixes: str) -> Any:
    return StringProperty(default=";".join(f"*{each}" for each in suffixes), options={"HIDDEN"})


def absolute(filepath: str) -> Path:
    if not filepath:
        raise TrackwrightError("No file was named; set filepath.")
    return Path(bpy.path.abspath(filepath)).absolute()


def relative(path: Path) -> str:
    """To the .blend, where that can be, so that the two may move together."""
    with contextlib.suppress(ValueError):  # On another drive.
        if bpy.data.filepath:
            return bpy.path.relpath(str(path))
    return str(path)


def _named_writer(filepath: str) -> Writer | None:
    path = Path(filepath)
    return writer_for(path, None) if path.suffix.lower() in WRITE_SUFFIXES else None


def writer_of(filepath: str) -> Writer | None:
    """The one that an export will use, which is a map's for a map that is named .json."""
    writer, path = _named_writer(filepath), Path(bpy.path.abspath(filepath))
    if writer:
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


def draw_options(layout: bpy.types.UILayout, holder: Any, game: str = "") -> None:
    """Those that a game or else the file takes, of an operator or of the scene's settings."""
    writer, switches = WRITERS[game.lower()] if game else writer_of(holder.filepath), None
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


class Exporting(Action):
    bl_options = set()  # A redo panel would overwrite files unasked.

    @classmethod
    def obstacle(cls, _context: bpy.types.Context) -> str | None:
        return None

    def write(
        self,
        scene: bpy.types.Scene,
        path: Path,
        holder: object,
        options: Iterable[Option],
        *,
        format: str | None = None,
        root: bpy.types.Collection | None = None,
    ) -> None:
        """`holder` has the options' values. Warnings come after the report, and so are seen."""
        for warning in export(scene, path, read_options(holder, options), format=format, root=root):
            journal.warn(warning)


def _get_format(operator: Any) -> int:
    return FILE_WRITERS.index(_named_writer(operator.filepath) or FILE_WRITERS[0])


def _set_format(operator: Any, index: int) -> None:
    if file := FILE_WRITERS[index].file:
        operator.filepath = (
            operator.filepath.removesuffix(Path(operator.filepath).suffix) + file.suffix
        )


@with_options(FILE_OPTIONS)
class TRACKWRIGHT_OT_export_level(Exporting):
    """Export the scene's tracks and roads, in the format that the extension names"""

    bl_idname = "trackwright.export_level"
    bl_label = "Export Level"

    filepath: str = file_path()
    filter_glob: str = file_filter(*WRITE_SUFFIXES)
    check_existing: bool = BoolProperty(default=True, options={"HIDDEN"})
    collection: str = StringProperty(
        name="Collection", description="Export only this one", options={"HIDDEN", "SKIP_SAVE"}
    )
    format: str = EnumProperty(
        name="Format",
        description="Sets the file's extension",
        items=[(each.name.upper(), each.label, each.description) for each in FILE_WRITERS],
        get=_get_format,
        set=_set_format,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        for each in FILE_OPTIONS:
            if each.type == "point":
                setattr(self, switch_of(each), gives_point(self, each))
        last = ExportSettings.of(context.scene)
        copy_remembered(last, self, FILE_OPTIONS)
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

    def run(self, context: bpy.types.Context) -> str:
        root = bpy.data.collections.get(self.collection) if self.collection else None
        if self.collection and root is None:
            raise TrackwrightError(f"There is no collection named {self.collection!r}.")
        path = absolute(self.filepath)
        self.write(context.scene, path, self, FILE_OPTIONS, root=root)
        if root is None:
            last = ExportSettings.of(context.scene)
            copy_remembered(self, last, FILE_OPTIONS)
            last.filepath, last.game_was_last = relative(path), False
        return f"Exported {path.name}"
