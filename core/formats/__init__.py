"""Level files: one `load` and one `save`, with the format chosen by the extension."""

from pathlib import Path

from ..check import check
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..level import Level
from .axes import AxesName
from .circuit_csv import read_circuit
from .files import PathLike, naming, read_bytes, write_atomically
from .json_text import parse_json
from .level_json import read_level, write_level


def load(path: PathLike, *, pixels_per_metre: float | None = None) -> Level:
    file = Path(path)
    with naming("read", path):
        if file.suffix.lower() == ".json":
            return read_level(parse_json(read_bytes(file)))
        if file.suffix.lower() == ".csv":
            return read_circuit(read_bytes(file), file.stem)
        raise TrackwrightError("its name must end in .json or .csv")


def save(
    level: Level, path: PathLike, *, allow_errors: bool = False, axes: AxesName = "blender"
) -> None:
    if not allow_errors:
        refuse_errors(check(level), "export a level")
    with naming("write", path):
        if Path(path).suffix.lower() != ".json":
            raise TrackwrightError("its name must end in .json")
        data = write_level(level, axes)
    write_atomically(path, data)
