"""The glTF file that may go beside a level's JSON."""

import re
from pathlib import Path

from ...errors import TrackwrightError
from ..files import PathLike, naming, writable
from ..kinds import kind_of
from .gltf import GENERATOR

# As `glb` begins. A program that saves the file again puts its own name there.
_OURS = re.compile(rb'glTF.{12}JSON\{"asset":\{"generator":"%s"' % GENERATOR.encode(), re.DOTALL)


def place_beside(path: PathLike) -> Path:
    """NAME.glb for NAME.json. Refuses one that is there already, unless an export wrote it."""
    file = Path(path).with_suffix(".glb")
    with naming("write", file):
        if kind_of(writable(file)):
            with file.open("rb") as stream:
                if not _OURS.match(stream.read(100)):
                    raise TrackwrightError(
                        "it is not from an earlier export; move it away, or choose another name"
                    )
    return file
