"""`blender -c trackwright export SCENE.blend OUT`, for build scripts."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...core import __version__, interrupts
from ...core.cli.arguments import given
from ...core.cli.exits import run_to_exit
from ...core.cli.options import add_options, add_output, flag_of, help_of
from ...core.cli.outputs import print_warnings
from ...core.errors import TrackwrightError
from ...core.formats.overwriting import keep_apart
from ...core.formats.registry import WRITE_OPTIONS
from .job import export
from .settings import EXPORT_OPTIONS, REMEMBERED, SWITCHES, ExportSettings, read_options

_handles: list[Any] = []


def main(argv: list[str]) -> int:
    """The exit status: 0, 1 for a faulty level or file, or 2 for wrong usage."""
    try:
        return run_to_exit(lambda: _export(_parser().parse_args(argv)))
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return interrupts.STATUS


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="blender -c trackwright")
    parser.add_argument("--version", action="version", version=f"trackwright {__version__}")
    command = parser.add_subparsers(required=True).add_parser(
        "export", help="export a scene's level", epilog="Other options are as the scene remembers."
    )
    command.add_argument("blend", type=Path, metavar="SCENE.blend")
    add_output(command)
    command.add_argument("--scene", metavar="NAME", help="default: the file's active scene")
    for each in EXPORT_OPTIONS:
        if each.remembered and each.type in SWITCHES:
            either_way, tip = argparse.BooleanOptionalAction, help_of(replace(each, help=""))
            command.add_argument(f"--{flag_of(each)}", action=either_way, help=tip)
        else:
            add_options(command, [each])
    command.set_defaults(**{each.name: None for each in REMEMBERED})
    return parser


def _export(arguments: argparse.Namespace) -> int:
    out = Path(arguments.output)
    keep_apart([arguments.blend], [out])
    try:
        bpy.ops.wm.open_mainfile(filepath=str(arguments.blend.resolve()), load_ui=False)
    except RuntimeError as error:
        cause = str(error).removeprefix("Error: ").strip()
        raise TrackwrightError(f"Cannot open {arguments.blend}: {cause}.") from error
    scene = bpy.data.scenes.get(arguments.scene) if arguments.scene else bpy.context.scene
    if scene is None:
        raise TrackwrightError(f"{arguments.blend} has no scene named {arguments.scene!r}.")
    options = read_options(ExportSettings.of(scene), REMEMBERED) | {
        name: value for name, value in given(arguments, WRITE_OPTIONS).items() if value is not None
    }
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    with bpy.context.temp_override(scene=scene, view_layer=layer):
        bpy.context.view_layer.update()
        warnings = export(scene, out, options, format=arguments.format, inputs=[arguments.blend])
    print_warnings(warnings)
    print(f"Exported {out}")
    return 0


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("trackwright", main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
