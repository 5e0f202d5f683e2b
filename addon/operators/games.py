"""Exporting a game, which is any format that writes a folder, and repeating the last export."""

import os
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ...core.errors import TrackwrightError
from ..export.game_folder import game_folder
from ..export.settings import (
    FILE_OPTIONS,
    GAME_OPTIONS,
    ExportSettings,
    copy_remembered,
    folder_name,
    remembered,
    target_choice,
    with_options,
)
from ..scene.fields import RELATIVE_PATH
from ..scene.parts import TRACK, active_part
from .base import Outcome
from .files import Exporting, absolute, draw_options, relative

_FOLDER: set[Any] = {"SKIP_SAVE", *RELATIVE_PATH}
NEXT_STEPS = {
    "GODOT": "Import its project.godot in Godot 4, and press F5",
    "SUPERTUXKART": "Keep it in SuperTuxKart's addons/tracks, and race it from the Add-Ons tab",
    "WEB": "Open its index.html in a browser",
}


def last_folder(scene: bpy.types.Scene, target: str) -> Path | None:
    """Where the scene's game for that target went, unless this computer has no such place."""
    stored = getattr(ExportSettings.of(scene), folder_name(target), "")
    return absolute(stored) if stored and absolute(stored).parent.is_dir() else None


def _exported(folder: Path, target: str) -> str:
    shown = os.path.normpath(folder)  # A folder that is relative to the file has ".." in it.
    return ". ".join(filter(None, [f"Exported to {shown}", NEXT_STEPS.get(target)]))


@with_options(GAME_OPTIONS)
class TRACKWRIGHT_OT_export_game(Exporting):
    """Write a playable game with the active track, the town, the terrain and the scenery"""

    bl_idname = "trackwright.export_game"
    bl_label = "Export for Game"

    directory: str = StringProperty(
        name="Folder",
        description="Where the game goes. If empty, where it went last",
        subtype="DIR_PATH",
        options=_FOLDER,
    )
    target: str = target_choice({"SKIP_SAVE"})
    filter_folder: bool = BoolProperty(default=True, options={"HIDDEN"})

    _picked = False

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        """The sidebar's button for the folder is the one that names it."""
        if properties.directory:
            return f"The game goes to {properties.directory}\nClick to export to another folder"
        return cls.__doc__ or ""

    def _recall(self, scene: bpy.types.Scene) -> None:
        """Whatever was not given is as the scene remembers it."""
        last, given = ExportSettings.of(scene), self.properties.is_property_set
        if not given("target"):
            self.target = last.target
        copy_remembered(last, self, [each for each in GAME_OPTIONS if not given(each.name)])

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        self._recall(context.scene)
        folder = (
            absolute(self.directory) if self.directory else last_folder(context.scene, self.target)
        )
        if folder is None:
            folder = Path(bpy.data.filepath).parent if bpy.data.filepath else Path.home()
        self.directory = f"{folder if folder.is_dir() else folder.parent}{os.sep}"
        self._picked = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column()
        column.prop(self, "target", expand=True)
        options = column.column()
        options.use_property_split, options.use_property_decorate = True, False
        draw_options(options, self, self.target)
        browser = context.space_data
        if isinstance(browser, bpy.types.SpaceFileBrowser) and browser.params:
            folder = self._inside(context, os.fsdecode(browser.params.directory) or self.directory)
            box = self.layout.box().column(align=True)
            box.label(text="Goes into" if folder.is_dir() else "Goes into a new folder")
            box.label(text=folder.name, icon="FILE_FOLDER", translate=False)

    def _inside(self, context: bpy.types.Context, picked: str) -> Path:
        track, last = active_part(context, TRACK), last_folder(context.scene, self.target)
        name = Path(bpy.data.filepath).stem or (track.name if track else context.scene.name)
        return game_folder(absolute(picked), self.target.lower(), name, last)

    def _folder(self, context: bpy.types.Context) -> Path:
        if self.directory:
            return (
                self._inside(context, self.directory) if self._picked else absolute(self.directory)
            )
        if last := last_folder(context.scene, self.target):
            return last
        raise TrackwrightError("No folder was named; set directory.")

    def run(self, context: bpy.types.Context) -> str:
        self._recall(context.scene)
        folder, last = self._folder(context), ExportSettings.of(context.scene)
        self.write(context.scene, folder, self, GAME_OPTIONS, format=self.target.lower())
        copy_remembered(self, last, GAME_OPTIONS)
        setattr(last, folder_name(self.target), relative(folder))
        last.target, last.game_was_last = self.target, True
        return _exported(folder, self.target)


class TRACKWRIGHT_OT_export_again(Exporting):
    """Export to the same place, with the settings that the scene remembers"""

    bl_idname = "trackwright.export_again"
    bl_label = "Export Again"

    file: bool = BoolProperty(
        name="File",
        description="Write the level's file, even if a game was exported since",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        last = ExportSettings.of(context.scene)
        return None if last.filepath or last.game_was_last else "Export the level once first"

    def run(self, context: bpy.types.Context) -> str:
        scene, last = context.scene, ExportSettings.of(context.scene)
        if last.game_was_last and not self.file:
            if not (folder := last_folder(scene, last.target)):
                raise TrackwrightError("The game has no folder; choose one with Export for Game.")
            self.write(scene, folder, last, remembered(GAME_OPTIONS), format=last.target.lower())
            return _exported(folder, last.target)
        path = absolute(last.filepath)
        self.write(scene, path, last, remembered(FILE_OPTIONS))
        last.game_was_last = False
        return f"Exported {path.name}"
