"""Where a level is saved: which writer the place takes, whether it may, and the write itself."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import TrackwrightError
from ..inputs import either
from ..level import Level
from ..malformed import refuse_malformed
from . import values
from .documents import suffix_of
from .files import PathLike, naming, writable, write_atomically
from .folders import check_folder, write_folder, write_together
from .format import Export, Writer
from .games.beside import place_beside
from .kinds import FileKind, kind_of
from .limits import count_nodes, limit_nodes
from .model import Model
from .options import SOURCE_COORDINATES, own, settle
from .origins import restored
from .overwriting import keep_apart, refuse_replacing
from .registry import FOLDER_FORMATS, WRITE_OPTIONS, WRITE_SUFFIXES, WRITERS

_OR_A_FOLDER = f", or the format must be {either(FOLDER_FORMATS)}"


@dataclass(frozen=True, slots=True)
class Destination:
    path: PathLike
    writer: Writer
    options: Mapping[str, Any]
    inputs: tuple[PathLike, ...]
    earlier: Any
    """What the writer has read of the file there."""
    stamp: tuple[int, ...]

    def write(
        self, level: Level, read_model: Callable[[], Model] | None = None, **options: Any
    ) -> tuple[str, ...]:
        """Return any warnings. `options` are those that were not known before the work."""
        if self.stamp != _stamp(self.path):  # Someone saved there during the work.
            afresh = destination(self.path, self.options, self.writer.name, self.inputs)
            return afresh.write(level, read_model, **options)
        with naming("write", self.path):
            refuse_malformed(level)
            limit_nodes(count_nodes(level))
            chosen = own(self.writer.options, {**self.options, **options})
            if chosen.get(SOURCE_COORDINATES.name):
                if level.origin and any(level.origin.position) and self.writer.writes_glb(chosen):
                    raise TrackwrightError(
                        "glTF is too coarse for the far-off coordinates that the level came from; "
                        "turn off either the glTF or the source coordinates"
                    )
                level = restored(level)
            export = Export(level, Path(self.path), chosen, self.earlier, read_model)
            output = self.writer.write(export)
        if not isinstance(output.content, bytes):
            write_folder(self.path, self.writer.name, output.content, self.inputs, output.starters)
        elif output.glb is None:
            write_atomically(self.path, output.content)
        else:
            beside = _beside(self.path, self.inputs)
            write_together({Path(self.path): output.content, beside: output.glb})
        return output.warnings


def destination(
    path: PathLike,
    options: Mapping[str, Any],
    format: str | None = None,
    inputs: Iterable[PathLike] = (),
) -> Destination:
    """Refuses a place that cannot take a level, so call it before long work.

    `inputs` are the files that the work reads, which the write must not replace.
    """
    with naming("write", path):
        settled = settle(WRITE_OPTIONS, options, "save")
        named = None if format is None else WRITERS[values.choice(tuple(WRITERS), format, "format")]
    pictures = (settled[name] for name, each in WRITE_OPTIONS.items() if each.type == "picture")
    read = (*inputs, *filter(None, pictures))
    keep_apart(read, [path])
    with naming("write", path):
        stamp, file = _stamp(path), Path(path)
        if named and not named.file:
            check_folder(path, named.name)
            return Destination(path, named, settled, read, None, stamp)
        if named:
            suffix_of(file, _suffixes(named))
        else:
            suffix_of(file, WRITE_SUFFIXES, _OR_A_FOLDER)
        found = kind_of(writable(path))
        writer = named or writer_for(file, found)
        earlier = None
        if found and writer.file:
            if not writer.file.matches(file, found):
                refuse_replacing(found, writer.file.noun)
            earlier = writer.read_earlier(file, own(writer.options, settled))
    if writer.writes_glb(settled):
        _beside(path, read)
    return Destination(path, writer, settled, read, earlier, stamp)


def _beside(path: PathLike, inputs: Iterable[PathLike]) -> Path:
    keep_apart(inputs, [path, file := place_beside(path)])
    return file


def writer_for(file: Path, found: FileKind | None) -> Writer:
    """For a name with one of WRITE_SUFFIXES: the writer of what is there, or of the suffix."""
    suffix = file.suffix.lower()
    able = [(each, each.file) for each in WRITERS.values() if each.file]
    there = (
        each
        for each, type_ in able
        if found and suffix in _suffixes(each) and type_.matches(file, found)
    )
    return next(there, None) or next(each for each, type_ in able if type_.suffix == suffix)


def _suffixes(writer: Writer) -> tuple[str, ...]:
    return (writer.file.suffix, *writer.file.other_suffixes) if writer.file else ()


def _stamp(path: PathLike) -> tuple[int, ...]:
    """Changes when the file does."""
    try:
        status = Path(path).stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size
