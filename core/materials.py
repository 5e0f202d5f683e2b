"""What a face is made of, and the materials of tracks and roads."""

from typing import NamedTuple


class Material(NamedTuple):
    name: str
    colour: tuple[float, float, float]
    """Linear RGB."""


ASPHALT = Material("Asphalt", (0.045, 0.047, 0.052))
DIRT = Material("Dirt", (0.24, 0.16, 0.09))
MEDIAN = Material("Median", (0.09, 0.19, 0.05))
RED_PAINT = Material("Red Paint", (0.62, 0.03, 0.02))
WHITE_PAINT = Material("White Paint", (0.8, 0.8, 0.78))
YELLOW_PAINT = Material("Yellow Paint", (0.8, 0.52, 0.04))
