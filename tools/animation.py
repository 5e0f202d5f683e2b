# /// script
# requires-python = ">=3.11"
# dependencies = ["pillow>=11"]
# ///
"""Remake the README's animation, in a windowed Blender: `uv run tools/animation.py`."""

import json
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from build import ROOT
from window import play

ANIMATION = ROOT / "docs" / "images" / "circuit.webp"
_WIDTH = 960
_GLIDE = 0.04  # Seconds for each frame in which only the pointer moves.
_STRIDE = 60  # Pixels that it moves in one.
_ARROW = (0, 0), (0, 28), (7, 22), (12, 33), (17, 31), (12, 20), (21, 20)


def _frame(photograph: Image.Image, caption: str, pointer: complex | None) -> Image.Image:
    """A photograph of the screen has no pointer, so that is drawn here, with the caption."""
    picture = photograph.copy()
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(38)
    place = 0.42 * picture.width, picture.height - 55
    left, top, right, bottom = pen.textbbox(place, caption, font, "mm")
    pen.rounded_rectangle((left - 24, top - 16, right + 24, bottom + 16), 12, "#1d1d1d")
    pen.text(place, caption, "white", font, "mm")
    if pointer is not None:
        pen.polygon([(pointer.real + x, pointer.imag + y) for x, y in _ARROW], "white", "black", 2)
    size = _WIDTH, round(_WIDTH * picture.height / picture.width)
    return picture.resize(size, Image.Resampling.LANCZOS)


def _frames(folder: Path) -> Iterator[tuple[Image.Image, float]]:
    """Each with its seconds. Before a shot, the pointer glides to its place over the last one."""
    shots: list[dict[str, Any]] = json.loads((folder / "shots.json").read_bytes())
    last, start = None, None
    for shot in shots:
        photograph = Image.open(folder / shot["file"]).convert("RGB").crop(shot["box"])
        end = complex(*shot["pointer"]) if shot["pointer"] else None
        if last and start is not None and end is not None:
            steps = min(math.ceil(abs(end - start) / _STRIDE), 8)
            for step in range(1, steps):
                yield _frame(last, shot["caption"], start + (end - start) * step / steps), _GLIDE
        yield _frame(photograph, shot["caption"], end), shot["seconds"]
        last, start = photograph, end


def write(folder: Path) -> None:
    (first, *others), seconds = zip(*_frames(folder), strict=True)
    durations = [round(1000 * each) for each in seconds]
    first.save(ANIMATION, save_all=True, append_images=others, duration=durations, quality=72)
    print(f"{ANIMATION.name}: {sum(seconds):.1f} s, {ANIMATION.stat().st_size / 1e6:.2f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        play(Path(__file__).with_name("animation_scenario.py"), "perform", Path(folder))
        write(Path(folder))


if __name__ == "__main__":
    main()
