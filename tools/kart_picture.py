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
_FRAMES = 25


@contextmanager
def running(folder: Path, home: Path, *words: str) -> Iterator[Path]:
    """Race on the track in that folder. It gives the file of the game's screen."""
    race = f"--trackdir={folder.parent}/", f"--track={folder.name}", "--numkarts=4"
    look = "--screensize=800x450", "--enable-dynamic-lights", "--shadows=1024", "--xmas=2"
    command = engines.supertuxkart(home, *race, *look, *words, screen=True)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True) as game:
        try:
            yield home / engines.SCREEN
        finally:
            os.killpg(game.pid, signal.SIGKILL)


def pixels_of(screen: Path) -> Pixels:
    """Those of the game's window, round which the screen is black. None may be left."""
    data = screen.read_bytes() if screen.exists() else b""
    if not data:
        return np.zeros((0, 0, 3), np.uint8)
    width, height = struct.unpack_from(">2I", data, 16)
    whole = np.frombuffer(data[-4 * width * height :], np.uint8).reshape(height, width, 4)
    rgb = whole[..., 2::-1]
    return rgb[rgb.any(axis=(1, 2))][:, rgb.any(axis=(0, 2))]


def _shows_sky(pixels: Pixels) -> bool:
    return bool(pixels.size and np.median(pixels[0, :, 2]) > np.median(pixels[0, :, 0]) + 15)


def grid_picture(screen: Path) -> Pixels:
    """Once the camera has come to rest behind the karts."""
    seen, frames, end = b"", 0, time.monotonic() + _PATIENCE
    while time.monotonic() < end:
        time.sleep(0.2)
        if _shows_sky(pixels := pixels_of(screen)) and pixels.tobytes() != seen:
            seen, frames = pixels.tobytes(), frames + 1
            if frames == _FRAMES:
                return pixels
    sys.exit("The game did not reach the grid.")


def main() -> None:
    bpy = start_blender()
    bpy.ops.trackwright.add_sample_level()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "tracks", "valley")
        folder.parent.mkdir()
        bpy.ops.trackwright.export_game(directory=str(folder), target="SUPERTUXKART")
        with running(folder, Path(scratch, "home"), "--no-start-screen", "--kart=tux") as screen:
            PICTURE.write_bytes(png(grid_picture(screen)))


if __name__ == "__main__":
    main()
