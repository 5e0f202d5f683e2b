"""Remake the manual's pictures: `uv run tools/screenshots.py [track small city ...]`."""

import sys

from build import ROOT
from window import play

if __name__ == "__main__":
    for script in sorted((ROOT / "tools" / "tutorials").glob("*.py")):
        if script.stem in sys.argv[1:] or not sys.argv[1:]:
            play(script, "tutorial", ROOT / "docs" / "images")
