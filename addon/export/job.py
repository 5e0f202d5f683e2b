"""One export, as the operators and the command line both run it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...core.check import check
from ...core.diagnostics import refuse_errors
from ...core.errors import TrackwrightError
from ...core.formats.destination import destination
from ...core.formats.files import naming, writable, write_atomically
from ...core.formats.kinds import FileKind, kind_of
from ...core.formats.model import Model
from ...core.formats.origins import restored
from ...core.formats.overwriting import check_output, keep_apart
from ...core.formats.tiled.export import refuse_picture
from ...core.formats.tiled.maps import IMAGE, EarlierMap
from ...core.formats.tiled.model import TiledMap
from ...core.formats.tiled.origin import export_frame
from ...core.level import Level
from ..scene.origins import why_mixed
from ..scene.parts import TRACK, active_part
from ..scene.problems import scene_problems
from ..scene.reader import read_level
from .left_out import left_out
from .model import read_model
from .picture import is_signed, render_top_down


def export(
    scene: bpy.types.Scene,
    path: Path,
    options: Mapping[str, Any],
    *,
    format: str | None = None,
    inputs: Iterable[Path] = (),
    root: bpy.types.Collection | None = None,
) -> list[str]:
    """Write the level in the scene, or in one of its collections. Return any warnings."""
    target = destination(path, {**options, "image": None}, format, inputs)
    first = None if root else active_part(bpy.context, TRACK)
    # A game races the active track. A file keeps the scene's order.
    level = read_level(scene, root, first=None if target.writer.file else first)
    if not (level.tracks or level.roads.waypoints):
        raise TrackwrightError(f"{(root or scene).name} has no track and no roads to export.")
    notes: list[str] = []

    def scene_model() -> Model:
        model, said = read_model(
            bpy.context, root or scene.collection, first, screenshot=target.writer.wants_screenshot
        )
        notes.extend(said)
        return model

    with ExitStack() as undo:
        image = None
        if options.get("image") and IMAGE in target.writer.options:
            image = path.with_name(f"{path.stem}-top.png")
            earlier = (target.earlier or EarlierMap()).tiled
            _check_before_render(level, path, earlier, image)
            scale, origin = target.options["pixels_per_metre"], target.options["origin"]
            back = level.origin if target.options["source_coordinates"] else None
            with naming("frame", path):
                frame = export_frame(restored(level) if back else level, earlier, scale, origin)
            if back:  # The scene is where it was.
                x, y, _ = back.position
                frame = replace(frame, left=frame.left - x, top=frame.top - y)
            undo.enter_context(_provisionally(image, render_top_down(scene, frame)))
        warnings = target.write(level, scene_model, image=image)
    found = [str(each.diagnostic) for each in scene_problems(scene)]
    if mixed := why_mixed(root or scene.collection):
        found.append(mixed)
    return [*found, *left_out(scene, root), *notes, *warnings]


def _check_before_render(level: Level, path: Path, earlier: TiledMap, image: Path) -> None:
    refuse_errors(check(level), "export a level")
    with naming("write", path):
        refuse_picture(earlier)
    keep_apart([], [path, image])
    check_output(image, FileKind.PNG)
    with naming("write", image):
        # An unsigned picture is one of ours if the map already lies on it.
        shown = path.is_file() and image.name.encode() in path.read_bytes()
        if kind_of(image) and not (is_signed(image.read_bytes()) or shown):
            raise TrackwrightError("it is a picture that Trackwright did not render; rename it")


@contextmanager
def _provisionally(path: Path, content: bytes) -> Iterator[None]:
    """Write a file, and put back what was there if the block fails."""
    with naming("write", path):
        path = writable(path)
        earlier = path.read_bytes() if path.is_file() else None
    write_atomically(path, content)
    try:
        yield
    except BaseException:
        if earlier is None:
            path.unlink()
        else:
            write_atomically(path, earlier)
        raise
