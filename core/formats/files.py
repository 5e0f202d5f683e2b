"""Reading files within limits, writing them whole or not at all, and naming them in errors."""

import codecs
import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import inputs
from ..errors import TrackwrightError
from .limits import MOST_BYTES, limit

PathLike = str | os.PathLike[str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


@contextmanager
def naming(action: str, path: PathLike) -> Iterator[None]:
    """Make a sentence, "Cannot <action> <path>: <cause>.", of a failure inside the block."""
    if not isinstance(path, str | os.PathLike):
        inputs.refuse(path, f"Cannot {action} a file: its name", "text or a path")
    try:
        check_name(path, "its name")
        yield
    except TrackwrightError as error:
        raise TrackwrightError(f"Cannot {action} {path}: {str(error).rstrip('.')}.") from None
    except OSError as error:
        cause = error.strerror or str(error)
        raise TrackwrightError(f"Cannot {action} {path}: {cause.lower()}.") from error


def check_name(path: object, where: str) -> None:
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        inputs.refuse(name, where, "text or a path")
    if "\0" in name:
        raise TrackwrightError(f"{where} holds a null character")
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise TrackwrightError(f"{where} holds a character that no file's name can") from None


def read_bytes(path: Path) -> bytes:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise TrackwrightError("it is not a file")
    limit(status.st_size, MOST_BYTES, "bytes")
    data = path.read_bytes()
    if not data or data.isspace() or data in dict(_MARKS):
        raise TrackwrightError("it is empty")
    return data


def encoding_of(data: bytes) -> str:
    """By the byte order mark, or else by where ASCII text would leave zeros."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:2] and data[:2] != b"\0\0":
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"


def with_line_ends_of(earlier: bytes | None, data: bytes) -> bytes:
    """UTF-8 text whose lines end in LF, with the line ends of the file that it replaces."""
    first = re.search(rb"\r\0?\n|\n", earlier or b"")  # UTF-16 has a zero between the two.
    return data.replace(b"\n", b"\r\n") if first and len(first[0]) > 1 else data


def writable(path: PathLike) -> Path:
    """The file that a write replaces, beyond any symbolic link, which thus stays one."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise TrackwrightError("its folder does not exist")
    if os.path.lexists(target) and not target.is_file():
        raise TrackwrightError("it is not a file")
    if target.exists() and not os.access(target, os.W_OK):
        raise TrackwrightError("it is read-only")
    return target


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves an earlier one whole."""
    with naming("write", path):
        data = content.encode("utf-8", "replace") if isinstance(content, str) else content
        target = writable(path)
        with drafted(target, data) as draft:
            draft.replace(target)


def spare_name(target: Path) -> Path:
    """Beside the target, so that a rename never crosses to another disk."""
    return target.with_name(f".trackwright-{secrets.token_hex(8)}.tmp")


@contextmanager
def drafted(target: Path, data: bytes) -> Iterator[Path]:
    """A whole file, ready to take the target's place. It is removed if the block leaves it."""
    draft = spare_name(target)
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # There is no earlier file, or the disk keeps no modes.
            shutil.copymode(target, draft)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
