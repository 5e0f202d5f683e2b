"""`blender -c trackwright export SCENE.blend OUT`, for build scripts."""

import argparse
import sys
from pathlib import Path
from typing import Any, get_args

import bpy

from ...core import __version__, interrupts
from ...core.cli.arguments import positive_number
from ...core.cli.exits import run_to_exit
from ...core.cli.outputs import add_origin_option, print_warnings
from ...core.errors import TrackwrightError
from ...core.formats.axes import AXES
from ...core.formats.overwriting import keep_apart
from ...core.formats.tiled.export import Profile
from ..scene.fields import pick
from .job import export
from .settings import OPTIONS

_handles: list[Any] = []


def main(argv: list[str]) -> int:
    """The exit status: 0, 1 for a faulty level or file, or 2 for wrong usage."""
    try:
        return run_to_exit(lambda: _command(argv))
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return interrupts.STATUS


def _command(argv: list[str]) -> int:
    try:
        _export(_parser().parse_args(argv))
    except TrackwrightError as error:
        print(f"trackwright: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="blender -c trackwright")
    parser.add_argument("--version", action="version", version=f"trackwright {__version__}")
    command = parser.add_subparsers(required=True).add_parser(
        "export", help="export a scene's level", epilog="Other options are as the scene remembers."
    )
    command.add_argument("blend", type=Path, metavar="SCENE.blend")
    command.add_argument("out", type=Path, metavar="OUT", help=".json, .tmx, .tmj or .svg")
    command.add_argument("--scene", metavar="NAME", help="default: the file's active scene")
    command.add_argument("--axes", choices=tuple(AXES))
    command.add_argument("--pixels-per-metre", type=positive_number, metavar="N")
    command.add_argument("--profile", choices=get_args(Profile))
    command.add_argument("--image", action=argparse.BooleanOptionalAction)
    command.add_argument("--merge", action=argparse.BooleanOptionalAction)
    command.add_argument("--allow-errors", action="store_true", help="for JSON only")
    add_origin_option(command)
    return parser


def _export(arguments: argparse.Namespace) -> None:
    keep_apart([arguments.blend], [arguments.out])
    try:
        bpy.ops.wm.open_mainfile(filepath=str(arguments.blend.resolve()), load_ui=False)
    except RuntimeError as error:
        cause = str(error).removeprefix("Error: ").strip()
        raise TrackwrightError(f"Cannot open {arguments.blend}: {cause}.") from error
    scene = bpy.data.scenes.get(arguments.scene) if arguments.scene else bpy.context.scene
    if scene is None:
        raise TrackwrightError(f"{arguments.blend} has no scene named {arguments.scene!r}.")
    given = {name: value for name, value in pick(arguments, OPTIONS).items() if value is not None}
    options = pick(scene.trackwright_export, OPTIONS) | given
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        bpy.context.view_layer.update()
        once = pick(arguments, ("allow_errors", "origin"))
        print_warnings(export(scene, arguments.out, options, **once))
    print(f"Exported {arguments.out}")


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("trackwright", main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
