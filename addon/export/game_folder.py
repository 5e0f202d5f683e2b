"""Where a game goes when the artist has picked a folder in the dialog."""

import itertools
import re
import unicodedata
from pathlib import Path

from ...core.errors import TrackwrightError
from ...core.formats.folders import check_folder

_LITTER = {"desktop.ini", "thumbs.db"}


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
    if format == "supertuxkart" and folder.name.lower() == "tracks":
        return False
    try:
        if check_folder(folder, format):
            return True
    except TrackwrightError:
        return not folder.is_dir()  # The export will say what is wrong with it.
    return _is_free(folder) or (format == "godot" and (folder / "project.godot").is_file())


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
