"""Remake the picture of the sample in SuperTuxKart: `uv run tools/kart_picture.py`."""

import os
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import engines
from build import ROOT
from throwaway import start_blender
from trackwright.formats.games.picture import Pixels, png

PICTURE = ROOT / "docs" / "images" / "supertuxkart.png"
_PATIENCE = 600  # Seconds. With no graphics card, the game takes a while to reach the grid.


@contextmanager
def running(folder: Path, home: Path, *words: str) -> Iterator[Path]:
    """Race on the track in that folder. It gives the file of the game's screen."""
    race = f"--trackdir={folder.parent}/", f"--track={folder.name}", "--numkarts=4"
    look = "--screensize=1280x720", "--enable-dynamic-lights", "--shadows=1024"
    command = engines.supertuxkart(home, *race, *look, *words, screen=True)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True) as game:
        try:
            yield home / engines.SCREEN
        finally:
            os.killpg(game.pid, signal.SIGKILL)


def pixels_of(screen: Path) -> Pixels:
    data = screen.read_bytes()
    width, height = struct.unpack_from(">2I", data, 16)
    return np.frombuffer(data[-4 * width * height :], np.uint8).reshape(height, width, 4)[
        ..., 2::-1
    ]


def _shows_sky(pixels: Pixels) -> bool:
    red, _, blue = np.median(pixels[:20].reshape(-1, 3), axis=0)
    return bool(blue > 150 and blue > red + 15)


def main() -> None:
    bpy = start_blender()
    bpy.ops.trackwright.add_sample_level()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "tracks", "valley")
        folder.parent.mkdir()
        bpy.ops.trackwright.export_game(directory=str(folder), target="SUPERTUXKART")
        with running(folder, Path(scratch, "home"), "--race-now", "--kart=tux") as screen:
            for _ in range(_PATIENCE):
                time.sleep(1.0)
                if screen.exists() and screen.stat().st_size and _shows_sky(pixels_of(screen)):
                    break
            else:
                sys.exit("The game did not reach the grid.")
            time.sleep(1.0)
            halved = pixels_of(screen).reshape(360, 2, 640, 2, 3).mean(axis=(1, 3))
    PICTURE.write_bytes(png(halved.round().astype(np.uint8)))


if __name__ == "__main__":
    main()
