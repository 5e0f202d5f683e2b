"""Fetch the real circuits that tests and benchmarks measure on: `uv run tools/circuits.py`.

They are the racetrack-database of the Technical University of Munich, under the LGPL-3.0, so the
project holds only their digests. TRACKWRIGHT_CIRCUITS_URL names a mirror of the publisher's tree.
"""

import hashlib
import http.client
import os
import sys
import urllib.request
from pathlib import Path

from build import ROOT

CIRCUITS = ("Austin", "IMS", "Monza", "Norisring", "Shanghai", "Spa", "Suzuka", "Zandvoort")
MISSING = "needs the real circuits: run `uv run tools/circuits.py`"

_COMMIT = "e59595d1f3573b30d1ded6a08984935b957688e0"
_PUBLISHER = f"https://raw.githubusercontent.com/TUMFTM/racetrack-database/{_COMMIT}"
_CACHE = ROOT / ".cache" / "circuits"
_BESIDE = ROOT.parent / "shared" / "circuits"  # A cache for several checkouts, which is only read.
_LISTING = Path(__file__).with_suffix(".sha256").read_text(encoding="ascii")
_DIGESTS = {file: digest for digest, file in map(str.split, _LISTING.splitlines())}


def find(name: str, kind: str = "tracks") -> Path | None:
    """A sound copy of a circuit's CSV, or with `kind="racelines"` of its published line."""
    return _cached(f"{kind}/{name}.csv")


def _cached(file: str) -> Path | None:
    paths = (folder / file for folder in (_CACHE, _BESIDE))
    return next((p for p in paths if p.is_file() and _is_sound(file, p.read_bytes())), None)


def _is_sound(file: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _DIGESTS[file]


def _download(file: str) -> None:
    url = f"{os.environ.get('TRACKWRIGHT_CIRCUITS_URL', _PUBLISHER).rstrip('/')}/{file}"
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
    wanted = [file for file in _DIGESTS if _cached(file) is None]
    for file in wanted:
        _download(file)
    print(f"The circuits are ready: {len(wanted)} of {len(_DIGESTS)} files were downloaded.")


if __name__ == "__main__":
    main()
