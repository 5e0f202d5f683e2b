"""Where a game goes when the artist has picked a folder in the dialog."""

import itertools
import re
import unicodedata
from pathlib import Path

from ...core.errors import TrackwrightError
from ...core.formats.folders import check_folder

_LITTER = {"desktop.ini", "thumbs.db"}
_SHARED = {"desktop", "documents", "downloads"}  # No game fills these, even if they are empty.


def game_folder(picked: Path, format: str, name: str, last: Path | None) -> Path:
    """The picked one if it is meant for this game, and otherwise a new one inside it.

    `last` is where the scene's game went before.
    """
    if _is_for(picked, format):
        return picked
    if _holds_another(picked, format):  # The dialog opens in the last game's folder.
        picked = picked.parent
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = "_".join(re.findall("[a-z0-9]+", plain))[:40] or "track"
    # SuperTuxKart knows a track by its folder's name.
    stem += "" if format == "supertuxkart" else f"_{format}"
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    if last and last.parent == picked and _is_for(last, format):
        return last
    return next(picked / each for each in names if _is_free(picked / each))


def _is_for(folder: Path, format: str) -> bool:
    try:
        if check_folder(folder, format):
            return True
    except TrackwrightError:
        return not folder.is_dir()  # The export will say what is wrong with it.
    if format == "godot" and (folder / "project.godot").is_file():
        return True
    shared = _SHARED | ({"tracks"} if format == "supertuxkart" else set())
    return _is_free(folder) and folder != Path.home() and folder.name.lower() not in shared


def _holds_another(folder: Path, format: str) -> bool:
    try:
        check_folder(folder, format)
    except TrackwrightError:
        return True
    return False


def _is_free(folder: Path) -> bool:
    try:
        return all(x.name[0] == "." or x.name.lower() in _LITTER for x in folder.iterdir())
    except OSError:
        return not folder.exists()
