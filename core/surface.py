"""A road surface, ready to become a mesh."""

from dataclasses import dataclass

from .arrays import Floats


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
