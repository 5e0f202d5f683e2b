"""A road surface, ready to become a mesh."""

from dataclasses import dataclass

from .arrays import Floats

PAVING = {
    "Asphalt": (0.045, 0.047, 0.052),
    "White Paint": (0.8, 0.8, 0.78),
    "Yellow Paint": (0.8, 0.52, 0.04),
    "Dirt": (0.24, 0.16, 0.09),
    "Median": (0.09, 0.19, 0.05),
}
"""The colours of the materials that tracks and roads share."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Polygons of one material, facing up."""

    material: str
    colour: tuple[float, float, float]
    """Linear RGB."""
    corners: Floats
    """(polygons, sides, 3), anticlockwise."""
    uvs: Floats | None = None
    """(polygons, sides, 2). None maps the ground plane, one unit to ten metres."""
