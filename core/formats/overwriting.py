"""What a write may replace: an earlier file of its own kind, and never one of its inputs."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from ..errors import TrackwrightError
from .files import PathLike, naming, writable, write_atomically
from .kinds import FileKind, kind_of


def refuse_replacing(found: FileKind, noun: str) -> NoReturn:
    raise TrackwrightError(
        f"it holds {found.value}, which {noun} may not replace; choose another name"
    )


def check_output(path: PathLike, kind: FileKind) -> None:
    """Raise now what `write_output` would, so that no long work goes before the refusal."""
    with naming("write", path):
        found = kind_of(writable(path))
        if found and found is not kind:
            refuse_replacing(found, kind.value)


def write_output(path: PathLike, kind: FileKind, content: str | bytes) -> None:
    check_output(path, kind)
    write_atomically(path, content)


def keep_apart(inputs: Iterable[PathLike | None], outputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is an input or another output. Those not given are passed over."""
    taken = [(each, "input") for each in inputs if each]
    for output in filter(None, outputs):
        with naming("write", output):
            for other, role in taken:
                if _same_file(output, other):
                    raise TrackwrightError(
                        f"it is the same file as the {role} {other}; choose another name"
                    )
        taken.append((output, "other output"))


def _same_file(a: PathLike, b: PathLike) -> bool:
    try:
        return Path(a).samefile(b)
    except ValueError:  # No file has such a name, as whoever opens it will say.
        return False
    except OSError:  # One is not there yet, so only the names can tell.
        return os.path.normcase(os.path.realpath(a)) == os.path.normcase(os.path.realpath(b))
