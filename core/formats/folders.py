"""Writing a folder of files, whole or not at all, among files that are the user's.

A script or a scene does not show who wrote it, so the folder holds a list of what an export wrote.
"""

import hashlib
import os
from collections.abc import Container, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path, PureWindowsPath
from typing import NoReturn

from ..errors import TrackwrightError
from . import values
from .files import PathLike, check_name, drafted, naming, read_bytes, spare_name, writable
from .json_text import Block, format_json, parse_json
from .kinds import kind_of
from .overwriting import keep_apart

LIST = ".trackwright-files.json"


def check_folder(path: PathLike, format: str) -> dict[str, str]:
    """Refuse a folder that cannot take the format. Give the digests of what exports wrote there."""
    if not os.fspath(path):
        raise TrackwrightError("it has no name")
    folder = Path(os.path.realpath(path))
    if not folder.parent.is_dir():
        raise TrackwrightError("its folder does not exist")
    if os.path.lexists(folder) and not folder.is_dir():
        raise TrackwrightError("it is not a folder")
    if not kind_of(folder / LIST):
        return {}
    try:
        listed = values.mapping(parse_json(read_bytes(folder / LIST)), "it")
        earlier = values.text(listed.get("export"), "export")
        digests = values.mapping(listed.get("files"), "files")
    except TrackwrightError as error:
        raise TrackwrightError(f"its {LIST} cannot be read, because {error}") from None
    if earlier != format:
        raise TrackwrightError(
            f"it holds an export as {earlier:.40}, which one as {format} may not replace; "
            "choose another name"
        )
    return digests


def write_folder(
    path: PathLike,
    format: str,
    files: Mapping[str, bytes],
    inputs: Iterable[PathLike] = (),
    starters: Container[str] = (),
) -> None:
    """Replace only files that are blank, or as an export left them. Remove none.

    Any other file in the way is refused, but for the `starters`, which are then left alone.
    """
    folder, inputs = Path(path), tuple(inputs)
    with naming("write", path):
        earlier = check_folder(path, format)
        _check_names(files)
    digests = {}
    for name, data in files.items():
        keep_apart(inputs, [folder / name])
        with naming("write", folder / name):
            if not _is_users(folder / name, digest := _digest(data), earlier.get(name)):
                digests[name] = digest
            elif name not in starters:
                _refuse_users_file(name in earlier)
    listed = format_json(Block(export=format, files=Block(sorted((earlier | digests).items()))))
    write_together({folder / name: files[name] for name in digests} | {folder / LIST: listed})


def _check_names(names: Iterable[str]) -> None:
    """A name may come from a track's, and the folder may be copied to any system."""
    taken = {LIST}
    for name in names:
        check_name(name, "the name of one of its files")
        if {"", ".", ".."} & set(name.split("/")) or "\\" in name or PureWindowsPath(name).drive:
            raise TrackwrightError(f"{name[:60]!r} is not the name of a file inside it")
        if name.casefold() in taken:
            raise TrackwrightError(f"two of its files would be named {name[:60]!r}")
        taken.add(name.casefold())


def _digest(data: bytes) -> str:
    """Git may change a file's line ends, and that is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _is_users(file: Path, new: str, exported: str | None) -> bool:
    return bool(kind_of(file)) and _digest(file.read_bytes()) not in (new, exported)


def _refuse_users_file(exported: bool) -> NoReturn:
    cause = "has been edited since its export" if exported else "is not from an earlier export"
    raise TrackwrightError(f"it {cause}; move it away, or choose another folder")


def write_together(files: Mapping[Path, bytes]) -> None:
    """Draft every file, then swap each in. After a failure, put back all that was there."""
    with ExitStack() as undo:
        drafts = []
        for path, data in files.items():
            with naming("write", path):
                _make_folder(Path(os.path.realpath(path.parent)), undo)
                target = writable(path)
                drafts.append((path, target, undo.enter_context(drafted(target, data))))
        aside = [spare_name(target) for _, target, _ in drafts]
        for (path, target, draft), earlier in zip(drafts, aside, strict=True):
            with naming("write", path):
                # Each is noted first, since Ctrl+C can come between any two steps.
                if target.exists():
                    undo.callback(_put_back, earlier, target)
                    target.replace(earlier)
                else:
                    undo.callback(target.unlink, missing_ok=True)
                draft.replace(target)
        undo.pop_all()
    for earlier in aside:
        with suppress(OSError):
            earlier.unlink()


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _put_back(earlier: Path, target: Path) -> None:
    if earlier.exists():
        earlier.replace(target)
