"""Uses of the trial format. Each runs in a process of its own, on the tree that has the format."""

import contextlib
import io
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

DOTS = "dots\n0.0 0.0\n40.0 0.0\n80.0 5.0\n"


def game(folder):
    assert Path(folder, "data", "road.dots").read_text() == DOTS
    return Path(folder, "game.txt").read_text()


def python():
    from trackwright import TrackwrightError, load, save

    assert [each.width for each in load("in.dots").track().nodes] == [6, 6, 6]
    level = load("in.dots", gauge=8)
    assert [each.width for each in level.track().nodes] == [8, 8, 8]
    assert save(level, "py", format="trial") == ("A trial.",)
    assert game("py") == "hello 3  True None"
    save(level, "py", format="trial", greeting="oi", rounds=5, designer="Al", camera=(1, 2))
    assert game("py") == "oi 5 Al True (1.0, 2.0)"
    for name, value in {"greeting": "hi", "rounds": 1.5, "designer": 3, "camera": (1,)}.items():
        with pytest.raises(TrackwrightError, match=f"Cannot write py: {name} must be"):
            save(level, "py", format="trial", **{name: value})
    with pytest.raises(TrackwrightError, match="gauge must be a number above 0, not -1"):
        load("in.dots", gauge=-1)
    for _ in range(2):
        save(level, "out.dots", greeting="oi")
    assert Path("out.dots").read_text() == DOTS
    Path("notes.dots").write_text("Mine.")
    with pytest.raises(TrackwrightError, match="which a list of dots may not replace"):
        save(level, "notes.dots")


def command_line():
    from trackwright.cli import main

    def run(line):
        said = io.StringIO()
        with (
            contextlib.redirect_stdout(said),
            contextlib.redirect_stderr(said),
            contextlib.suppress(SystemExit),
        ):
            main(line.split())
        return " ".join(said.getvalue().split())

    for part in (",trial,dots}", r"a folder for --format [\w, ]*trial", " or dots", "--gauge N"):
        assert re.search(part, run("convert --help"))
    assert re.search(
        r"must end in .*\.dots, or the format must be .*trial", run("convert in.dots a")
    )
    assert "--greeting {hello,oi} What the game says first" in run("convert --help")
    said = run("convert in.dots cli --format trial --greeting oi --rounds 2 --no-music --json")
    assert '"output": "cli", "format": "trial", "warnings": [ "A trial." ]' in said
    assert game("cli") == "oi 2  False None"
    assert "narrow" in run("check in.dots --gauge 1")
    assert "same file as the input" in run("convert cli/data/road.dots cli --format trial")
    run("convert in.dots cli.json --gauge 7")
    assert json.loads(Path("cli.json").read_text())["tracks"][0]["nodes"][0]["width"] == 7


class Layout:
    """Notes what is drawn, since a Blender without a window gives no layout to draw in."""

    def __init__(self):
        self.entries, self.shown = {}, []

    def operator(self, name, text):
        return self.entries.setdefault(text, SimpleNamespace())

    def prop(self, holder, name):
        self.shown.append(name)

    def column(self):
        return self


def blender():
    from throwaway import installed, start_blender

    bpy = start_blender()
    ops, layout = bpy.ops.trackwright, Layout()
    for menu in (bpy.types.TOPBAR_MT_file_import, bpy.types.TOPBAR_MT_file_export):
        menu.draw._draw_funcs[-1](SimpleNamespace(layout=layout), bpy.context)
    imports, exports, *_, folder = layout.entries
    assert (imports[-7:], exports[-7:]) == ("/.dots)", "/.dots)")
    assert folder == "Trackwright Trial Game (folder)"
    handler = bpy.types.FileHandler.bl_rna_get_subclass_py("TRACKWRIGHT_FH_trial")
    assert (handler.is_registered, handler.bl_file_extensions) == (True, ".dots")

    ops.import_level(filepath="in.dots", gauge=9)
    level = installed("addon.scene.reader").read_level(bpy.context.scene)
    assert [each.width for each in level.track().nodes] == [9, 9, 9]
    ops.export_game(directory="named", target="TRIAL", music=False)
    assert game("named") == "hello 3  False None"
    entry = vars(layout.entries[folder])
    ops.export_game(directory="my.game", greeting="oi", music=True, camera=(3, 4), **entry)
    assert game("my.game") == "oi 3  True (3.0, 4.0)"

    blend = str(Path("scene.blend").absolute())
    bpy.ops.wm.save_as_mainfile(filepath=blend)
    bpy.ops.wm.open_mainfile(filepath=blend)
    settings = bpy.context.scene.trackwright_export
    installed("addon.operators.files").draw_options(layout, settings, settings.target)
    assert layout.shown == ["greeting", "rounds", "designer", "music", "use_camera", "camera"]
    settings.designer = "Bo"
    ops.export_again()
    assert game("my.game") == "oi 3 Bo True (3.0, 4.0)"
    main = installed("addon.export.command").main
    assert main(["export", blend, "built", "--format", "trial", "--rounds", "7", "--no-music"]) == 0
    assert game("built") == "oi 7  False (3.0, 4.0)"
    ops.export_level(filepath="my.dots")
    assert Path("my.dots").read_text() == DOTS


if __name__ == "__main__":
    Path("in.dots").write_text(DOTS)
    globals()[sys.argv[1]]()
