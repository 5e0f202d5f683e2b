"""Importing a level."""

import contextlib
import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

import bpy
from bpy.props import BoolProperty, EnumProperty

from ...core.check import check
from ...core.city.network import compile_roads
from ...core.errors import TrackwrightError
from ...core.formats import READ_SUFFIXES, read_file
from ...core.formats.format import Loaded, Reader
from ...core.formats.kinds import FileKind
from ...core.formats.registry import FORMATS, READERS
from ...core.formats.tiled.maps import PROFILE
from ...core.inputs import either
from ...core.level import Level, Origin, Roads
from ...core.mending.changes import Change
from ..export.settings import IMPORT_OPTIONS, ExportSettings, read_options, with_options
from ..scene import arrival, journal
from ..scene.framing import corners_of, frame, positions_in
from ..scene.origins import origins_in, recorded_origin, why_mixed
from ..scene.ownership import is_local
from ..scene.parts import KINDS, ROADS, TRACK, markers, select
from ..scene.properties import TrackSettings
from ..scene.town_mesh import build_town_mesh
from ..scene.writer import add_level
from ..wording import counted
from .base import Action, Outcome
from .files import absolute, file_filter, file_path, kind_at, writer_of

_LINE = 38  # Letters, in the redo panel.
_MOST_NOTES = 4


@dataclass(frozen=True)
class _Arrived:
    """What an import found. The redo panel shows it, and reading the file again would be slow."""

    filepath: str
    scale: float
    has_widths: bool
    has_tracks: bool
    has_roads: bool
    changes: list[str]
    notes: list[str]
    summary: str
    is_sound: bool


def usual_suffixes(reader: Reader) -> tuple[str, ...]:
    """For menus and drops. A format with no extension of its own makes do with a common one."""
    return reader.suffixes or reader.other_suffixes


def _in_our_words(sentence: str) -> str:
    """With the dialog's labels for the command line's flags."""
    for option in IMPORT_OPTIONS:
        flag = f"--{option.name.replace('_', '-')}"
        for word, label, _ in option.choices:
            sentence = sentence.replace(f"{flag} {word}", f'{option.label} "{label}"')
        sentence = re.sub(rf"(?<!\S){flag}\b", option.label, sentence)
    return sentence


def _is_last_export(scene: bpy.types.Scene, filepath: str) -> bool:
    """Rectangles lose too much to stand in for the scene's own track, so they do not count."""
    last = ExportSettings.of(scene)
    if not (filepath and last.filepath):
        return False
    is_map = (writer := writer_of(last.filepath)) and PROFILE in writer.options
    whole = read_options(last, [PROFILE])["profile"] == "full" or not is_map
    return whole and absolute(last.filepath).resolve() == absolute(filepath).resolve()


def options_for(filepath: str) -> list[str]:
    """Those that may suit a file, as far as can be told without reading it."""
    path, kind = Path(bpy.path.abspath(filepath)), None
    with contextlib.suppress(OSError, ValueError):
        kind = kind_at(path)
    suffix = path.suffix.lower()
    unsuited = {option.name for each in READERS for option in each.options}
    if kind is FileKind.LEVEL:
        unsuited.add("width")
    else:
        for each in READERS:
            if suffix in usual_suffixes(each) + (
                each.other_suffixes if kind is FileKind.TMJ else ()
            ):
                unsuited -= {option.name for option in each.options}
    return [each.name for each in IMPORT_OPTIONS if each.name not in unsuited]


def _draw_notes(layout: bpy.types.UILayout, notes: list[str]) -> None:
    if len(notes) > _MOST_NOTES:
        first, rest = notes[: _MOST_NOTES - 1], notes[_MOST_NOTES - 1 :]
        notes = [*first, f"The Info log has {counted(len(rest), 'more note')}."]
    for note in notes:
        lines = layout.column(align=True)
        lines.scale_y = 0.8
        for row, line in enumerate(textwrap.wrap(note, _LINE)):
            lines.label(text=line, icon="BLANK1" if row else "INFO", translate=False)


def _pave(context: bpy.types.Context, part: bpy.types.Collection, roads: Roads) -> None:
    """Roads that are too much for one mesh are still worth having."""
    try:
        if (network := compile_roads(roads)).lanes:
            build_town_mesh(context.scene, part, network)
    except TrackwrightError as error:
        journal.warn(str(error))


@with_options(IMPORT_OPTIONS)
class TRACKWRIGHT_OT_import_level(Action):
    bl_idname = "trackwright.import_level"
    bl_label = "Import Level"
    bl_description = (
        f"Import tracks and roads from {either([x.label for x in FORMATS if x.reader])}"
    )

    filepath: str = file_path()
    filter_glob: str = file_filter(*READ_SUFFIXES)
    mode: Literal["AUTO", "ADD", "UPDATE"] = EnumProperty(
        name="Mode",
        description="What happens to the tracks and roads that are already in the scene",
        items=(
            ("AUTO", "Automatic", "Update if this is the scene's own last export, or else add"),
            ("ADD", "Add", "Import into new collections"),
            ("UPDATE", "Update", "Replace the tracks of the same names, and the roads"),
        ),
    )
    fix: bool = BoolProperty(
        name="Fix All",
        description="Fix every problem that can be fixed. Unfinished parts are not deleted",
        options={"SKIP_SAVE"},
    )
    simplify: bool = BoolProperty(
        name="Simplify",
        description="Make each track smooth, with as few nodes as keep its shape",
        options={"SKIP_SAVE"},
    )
    mesh: bool = BoolProperty(
        name="Road Mesh",
        description="Build the roads' mesh, and give each track one that follows its edits",
        options={"SKIP_SAVE"},
    )

    _last: ClassVar[_Arrived | None] = None
    _offered: tuple[tuple[str, bool], ...] = ()
    """The switches that the interface has set, and that the artist has not changed since."""

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        unset = [each for each in ("fix", "mesh") if not self.properties.is_property_set(each)]
        self._offered, type(self)._last = tuple((each, False) for each in unset), None
        self.check(context)
        if self.filepath:  # A dropped file.
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """Turn those switches on, except for an update from the scene's own export."""
        on = not self._comes_back(context)
        names = [name for name, offered in self._offered if getattr(self, name) == offered]
        for name in names:
            setattr(self, name, on)
        before, self._offered = self._offered, tuple((name, on) for name in names)
        return self._offered != before

    def draw(self, _context: bpy.types.Context) -> None:
        layout, names = self.layout, options_for(self.filepath)
        layout.use_property_split, layout.use_property_decorate = True, False
        last = self._last if self._last and self._last.filepath == self.filepath else None
        unsuited = ["width"] if last and last.has_widths else []
        unsuited += ["vehicle", "simplify"] if last and not last.has_tracks else []
        unsuited += ["drive_on"] if last and not last.has_roads else []
        layout.prop(self, "mode")
        for name in (each for each in names if each not in unsuited):
            if name == "width" and not self.properties.width:
                layout.prop(self, name, text="Width (Auto)")
            else:
                layout.prop(self, name)
        switches = layout.column(align=True)
        for name in (each for each in ("fix", "simplify", "mesh") if each not in unsuited):
            switches.prop(self, name)
        _draw_notes(layout, last.notes if last else [])

    def run(self, context: bpy.types.Context) -> None:
        self.check(context)
        self._offered = ()
        comes_back = self._comes_back(context)
        update = comes_back or self.mode == "UPDATE"
        loaded = self._read(recentre=not comes_back)
        level, notes = self._placed(context, loaded, update=update)
        level, changes = self._reworked(level, keep_ids=update or loaded.own)
        changes = [*loaded.fixed, *changes]
        level = arrival.dressed(level) if self.mesh and not loaded.own else level
        parts = add_level(context.scene, level, update=update)
        for part in parts if self.mesh else ():
            if TRACK.is_part(part) and is_local(part):
                journal.put(TrackSettings.of(part), live_mesh=True)
            elif ROADS.is_part(part) and is_local(part):
                _pave(context, part, level.roads)
        select(context, [obj for kind in KINDS for obj in markers(parts[0], kind)][:1])
        if not update and not self._is_in_view(loaded):
            frame(context, corners_of(level), from_above=True)
        if not comes_back and (mixed := why_mixed(context.scene.collection)):
            journal.warn(mixed)
        summary = f"{'Updated' if update else 'Imported'} {', '.join(x.name for x in parts)}"
        if changes:
            summary += f" and made {counted(len(changes), 'fix')}"
        if found := check(level):
            summary += f", with {counted(len(found), 'problem')}: {found[0]}"
        elif notes:
            summary += f". {notes[0]}" + (" The Info log has more." if notes[1:] else "")
        facts = self.filepath, loaded.scale, loaded.has_widths
        holds = bool(level.tracks), bool(level.roads.links)
        type(self)._last = _Arrived(
            *facts, *holds, list(map(str, changes)), notes, summary, not found
        )

    def conclude(self, _context: bpy.types.Context) -> None:
        if last := self._last:
            for line in (*last.notes, *last.changes):
                if line not in last.summary:
                    self.tell("INFO", line)
            self.tell("INFO" if last.is_sound else "WARNING", last.summary)

    def _comes_back(self, context: bpy.types.Context) -> bool:
        return self.mode != "ADD" and _is_last_export(context.scene, self.filepath)

    def _read(self, *, recentre: bool) -> Loaded:
        path, options = absolute(self.filepath), read_options(self, IMPORT_OPTIONS)
        # A property is a float32, whose error a map's coordinates would magnify.
        options |= {"scale": float(f"{options['scale']:.7g}"), "recentre": recentre}
        try:
            loaded = read_file(path, options, to_mend=self.fix)
        except TrackwrightError as error:
            raise TrackwrightError(_in_our_words(str(error))) from error
        if not positions_in(loaded.level):
            raise TrackwrightError(f"{path} has no nodes and no waypoints to import.")
        return loaded

    def _reworked(self, level: Level, *, keep_ids: bool) -> tuple[Level, list[Change]]:
        """Simplify needs a mended track, and may itself pinch a tight bend."""
        level, changes = arrival.mended(level) if self.fix else (level, [])
        if not self.simplify:
            return level, changes
        level = arrival.simplified(level, keep_ids=keep_ids)
        level, later = arrival.mended(level) if self.fix else (level, [])
        return level, changes + later

    def _placed(
        self, context: bpy.types.Context, loaded: Loaded, *, update: bool
    ) -> tuple[Level, list[str]]:
        """Against what the scene has already, and with the notes on it."""
        level, notes = loaded.level, list(map(_in_our_words, loaded.notes))
        if level.origin and level.origin.credit and not loaded.own:
            notes.insert(0, f"Publish it with this credit: {level.origin.credit.rstrip('.')}.")
        origins = origins_in(root := context.scene.collection)
        if update and len(origins) > 1 and level.origin == recorded_origin(root):
            return replace(level, origin=None), notes  # Each part keeps its own.
        if placed := arrival.placed_among(level, origins):
            if any(loaded.offset):  # The last note names a point that is not the origin after all.
                notes.pop()
            if level.origin and not update:
                notes.append("It lies where it belongs beside what the scene has already.")
            return placed, notes
        if origins and not (update or level.origin):  # Or it would pass for lying at the scene's.
            level = replace(level, origin=Origin())
        keeps_place = update or (loaded.own and not origins)
        if not keeps_place and (aside := arrival.moved_aside(level, context.scene)):
            notes.insert(1, "It is moved east, clear of what the scene has already.")
            return aside, notes
        return level, notes

    def _is_in_view(self, loaded: Loaded) -> bool:
        """A change in the redo panel leaves the view where the artist has put it since."""
        return bool(self.options.is_repeat and self._last and self._last.scale == loaded.scale)
