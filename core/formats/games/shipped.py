"""The files of `runtimes/`, which exports copy."""

from pathlib import Path

_CORE = Path(__file__).resolve().parents[2]
# The wheel has them inside the package. A checkout and the add-on have them beside it.
RUNTIMES = _CORE / "runtimes" if (_CORE / "runtimes").is_dir() else _CORE.parent / "runtimes"


def shipped(folder: str) -> dict[str, bytes]:
    """All the files in a folder of the runtimes, by their paths in it, but for hidden ones."""
    root = RUNTIMES / folder
    names = sorted(each.relative_to(root).as_posix() for each in root.rglob("*") if each.is_file())
    return {name: (root / name).read_bytes() for name in names if "/." not in f"/{name}"}
