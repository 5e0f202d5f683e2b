"""Fetch the real tracks that Debian packages hold, for tests: `python3 tools/packaged.py`.

They are SuperTuxKart's circuits and replays, and a circuit in OpenStreetMap data from SUMO. Only
those files are unpacked, and nothing is installed. It needs Debian's apt, but not root.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

MISSING = "needs the tracks in Debian's packages: run `python3 tools/packaged.py`"

_CACHE = Path(__file__).resolve().parents[1] / ".cache" / "packaged"
# The folder in each package, and the files that are wanted from it.
_PACKAGES = {
    "supertuxkart-data": ("usr/share/games/supertuxkart/data", ("tracks/*.xml", "replay/*")),
    "sumo-tools": ("usr/share/sumo/tools/game/racing", ("spreewaldring.osm",)),
}


def find(package: str) -> Path | None:
    """The folder of what was unpacked from a package."""
    return _CACHE / package if (_CACHE / package).is_dir() else None


def _fetch(package: str, scratch: Path) -> None:
    folder, patterns = _PACKAGES[package]
    subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
    wanted = [f"./{folder}/{each}" for each in patterns]
    archive = next(scratch.glob("*.deb"))
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", archive], stdout=subprocess.PIPE) as files:
        command = ["tar", "-x", "--wildcards", *wanted]
        subprocess.run(command, stdin=files.stdout, cwd=scratch, check=True)
    (scratch / folder).rename(_CACHE / package)


def main() -> None:
    wanted = [each for each in _PACKAGES if find(each) is None]
    if wanted and not shutil.which("apt-get"):
        sys.exit("The packages come through Debian's apt, which this machine does not have.")
    _CACHE.mkdir(parents=True, exist_ok=True)
    for package in wanted:
        with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
            try:
                _fetch(package, Path(scratch))
            except subprocess.CalledProcessError as error:
                sys.exit(f"Cannot fetch {package}: {error}")
    print(f"The packaged tracks are ready: {len(wanted)} of {len(_PACKAGES)} were downloaded.")


if __name__ == "__main__":
    main()
