"""Fetch the real circuits that tests and benchmarks measure on: `uv run tools/circuits.py`.

The CSV files are the racetrack-database of the Technical University of Munich, under the LGPL-3.0,
and the GeoJSON files are Tomislav Bacinger's f1-circuits, under the MIT licence. The project holds
only their digests. TRACKWRIGHT_CIRCUITS_URL names a mirror that has both publishers' folders.
"""

import hashlib
import http.client
import os
import sys
import urllib.request
from pathlib import Path

from build import ROOT

CIRCUITS = ("Austin", "IMS", "Monza", "Norisring", "Shanghai", "Spa", "Suzuka", "Zandvoort")
MAPPED = ("az-2016", "jp-1962", "mc-1929")
MISSING = "needs the real circuits: run `uv run tools/circuits.py`"

_COMMIT = "e59595d1f3573b30d1ded6a08984935b957688e0"
_PUBLISHER = f"https://raw.githubusercontent.com/TUMFTM/racetrack-database/{_COMMIT}"
_MAP_PUBLISHER = "https://raw.githubusercontent.com/bacinger/f1-circuits"
_MAP_COMMITS = {
    "circuits/az-2016.geojson": "bf06de14c762d2f8c00ac81542e79f6efce1e415",
    "circuits/jp-1962.geojson": "aa0e5ba634bc287b4941231c8c105a1413074631",
    "circuits/mc-1929.geojson": "b8c7e17c528d54b65b3aa3b0e14a3278bf96b5ac",
}
_CACHE = ROOT / ".cache" / "circuits"
_BESIDE = ROOT.parent / "shared"  # Has copies for several checkouts, and is only read.
_LISTING = Path(__file__).with_suffix(".sha256").read_text(encoding="ascii")
# Baku has two digests: its points were published in one order, and later in the other.
_DIGESTS = {(file, digest) for digest, file in map(str.split, _LISTING.splitlines())}
_FILES = sorted({file for file, _ in _DIGESTS})


def find(name: str, kind: str = "tracks") -> Path | None:
    """A sound copy of a circuit's CSV, or with `kind="racelines"` of its published line."""
    return _cached(f"{kind}/{name}.csv")


def find_mapped(name: str) -> Path | None:
    """A sound copy of a circuit's GeoJSON."""
    return _cached(f"circuits/{name}.geojson")


def _cached(file: str) -> Path | None:
    paths = _CACHE / file, _BESIDE / "circuits" / file, _BESIDE / "real" / Path(file).name
    return next((p for p in paths if p.is_file() and _is_sound(file, p.read_bytes())), None)


def _is_sound(file: str, content: bytes) -> bool:
    return (file, hashlib.sha256(content).hexdigest()) in _DIGESTS


def _download(file: str) -> None:
    publisher = f"{_MAP_PUBLISHER}/{_MAP_COMMITS[file]}" if file in _MAP_COMMITS else _PUBLISHER
    url = f"{os.environ.get('TRACKWRIGHT_CIRCUITS_URL', publisher).rstrip('/')}/{file}"
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            content = response.read()
    except (OSError, ValueError, http.client.HTTPException) as error:
        sys.exit(f"Cannot download {url}: {error}")
    if not _is_sound(file, content):
        sys.exit(f"{url} does not have the SHA-256 in tools/circuits.sha256, so it was not kept.")
    path = _CACHE / file
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


def main() -> None:
    wanted = [file for file in _FILES if _cached(file) is None]
    for file in wanted:
        _download(file)
    print(f"The circuits are ready: {len(wanted)} of {len(_FILES)} files were downloaded.")


if __name__ == "__main__":
    main()
