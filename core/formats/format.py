"""What a format declares, and what its functions take and give. `registry.py` lists the formats."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..check import CompiledLevel, compile_level
from ..diagnostics import refuse_errors
from ..level import USUAL_WIDTH, Level, Vec3
from ..mending.changes import Change
from .documents import parse_document
from .kinds import FileKind
from .model import Model
from .options import Option


@dataclass(frozen=True)
class Source:
    """A file to read. It is not empty, and within the limit on bytes."""

    path: Path
    data: bytes
    width: float = USUAL_WIDTH
    """For a road that the file gives no width, in the file's own metres."""
    width_given: bool = False
    """Whether somebody asked for that width."""

    @cached_property
    def document(self) -> Any:
        """Its JSON or TMX as plain records, parsed once however many readers look at it."""
        return parse_document(self.data, self.path.suffix.lower())


@dataclass(frozen=True, slots=True)
class Loaded:
    level: Level
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of `save` that write an edited level as the file had it, such as its axes."""
    notes: tuple[str, ...] = ()
    """Whole sentences on what the reader left out, or had to decide."""
    has_widths: bool = True
    """False if any of the road took the source's `width`."""
    own: bool = False
    """Whether it is a level as Trackwright writes them, and so holds all that a level can."""
    scale: float = 1.0
    offset: Vec3 = (0.0, 0.0, 0.0)
    """A place in the level is the file's times `scale`, less `offset`. No reader sets these."""
    fixed: tuple[Change, ...] = ()
    """The cars that were changed to fit their roads, if it was read to be mended."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reader:
    noun: str
    """What it reads, as a sentence names it."""
    suffixes: tuple[str, ...]
    other_suffixes: tuple[str, ...] = ()
    """Read too, but mostly used for other things, so Blender takes no such file by a drop."""
    read: Callable[[Source, Mapping[str, Any]], Loaded]
    """Takes the values of its options."""
    claims: Callable[[Source], bool] = lambda _: False
    """Of readers that share a suffix, the first to claim the file reads it, or else the first."""
    options: tuple[Option, ...] = ()


@dataclass(frozen=True, slots=True)
class Export:
    """A level to write. It is well formed and within the limits, but may have errors."""

    level: Level
    path: Path
    options: Mapping[str, Any]
    earlier: Any = None
    """What the writer's `read_earlier` gave, if there was a file to read."""
    read_model: Callable[[], Model] | None = None
    """Reads the level as a Blender scene shows it. That is slow, so refuse a level first."""

    def compiled(self) -> CompiledLevel:
        """Refuses a level with errors."""
        compiled = compile_level(self.level)
        refuse_errors(compiled.diagnostics, "export a level")
        return compiled


@dataclass(frozen=True, slots=True)
class Output:
    content: bytes | Mapping[str, bytes]
    """A file, or a folder's files by their paths in it, with / between the parts."""
    warnings: tuple[str, ...] = ()
    starters: frozenset[str] = frozenset()
    """A folder's files that are there to be edited. Once they have been, an export keeps them."""
    glb: bytes | None = None
    """Goes beside a file whose writer `writes_glb`. Both are written, or neither is."""


@dataclass(frozen=True, slots=True, kw_only=True)
class FileType:
    """The single file that a writer makes, and which earlier files it may replace."""

    noun: str
    suffix: str
    other_suffixes: tuple[str, ...] = ()
    """A file so named is written if it is of this type already, or if the format is named."""
    matches: Callable[[Path, FileKind], bool]
    """Whether the file there, which is not blank, is of this type."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Writer:
    name: str
    """For `format=` and `--format`, and in capitals for Blender."""
    label: str
    description: str
    write: Callable[[Export], Output]
    """Makes the content, and touches no file."""
    file: FileType | None = None
    """None writes a folder."""
    options: tuple[Option, ...] = ()
    read_earlier: Callable[[Path, Mapping[str, Any]], Any] = lambda _path, _options: None
    """Reads the file to be replaced, for a format that keeps some of it."""
    writes_glb: Callable[[Mapping[str, Any]], bool] = lambda _options: False
    """Whether, with these options, a glTF model goes beside its file."""
    wants_screenshot: bool = False
    """Whether Blender renders a `screenshot` as it reads the model."""


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    """Names its file handler in Blender, which scenes store."""
    label: str
    reader: Reader | None = None
    writers: tuple[Writer, ...] = ()
