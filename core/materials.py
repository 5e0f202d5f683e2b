"""What a face is made of, and the materials of tracks and roads."""

from typing import NamedTuple


class Material(NamedTuple):
    name: str
    colour: tuple[float, float, float]
    """Linear RGB."""


ASPHALT = Material("Asphalt", (0.045, 0.047, 0.052))
BLUE_PAINT = Material("Blue Paint", (0.02, 0.1, 0.45))
CONCRETE = Material("Concrete", (0.42, 0.41, 0.38))
DIRT = Material("Dirt", (0.24, 0.16, 0.09))
GRASS = Material("Grass Road", (0.11, 0.22, 0.04))
GRAVEL = Material("Gravel", (0.36, 0.3, 0.19))
ICE = Material("Ice", (0.55, 0.72, 0.82))
LAMP = Material("Tunnel Lamp", (1.0, 0.78, 0.45))
MEDIAN = Material("Median", (0.09, 0.19, 0.05))
PAVEMENT = Material("Pavement", (0.25, 0.24, 0.225))
RED_PAINT = Material("Red Paint", (0.62, 0.03, 0.02))
STEEL = Material("Steel", (0.5, 0.52, 0.55))
STONE = Material("Stone", (0.2, 0.17, 0.14))
VERGE = Material("Verge", (0.085, 0.2, 0.035))
WHITE_PAINT = Material("White Paint", (0.8, 0.8, 0.78))
WOOD = Material("Wood", (0.2, 0.11, 0.05))
YELLOW_PAINT = Material("Yellow Paint", (0.8, 0.52, 0.04))

SHEEN: dict[Material, dict[str, float]] = {
    ASPHALT: {"grain": 0.012},
    DIRT: {"roughness": 1.0, "grain": 0.25},
    GRASS: {"roughness": 1.0, "grain": 0.15},
    GRAVEL: {"roughness": 1.0, "grain": 0.08},
    ICE: {"roughness": 0.12},
    LAMP: {"glow": 25.0},
    PAVEMENT: {"grain": 0.02},
    STEEL: {"roughness": 0.35},
    STONE: {"grain": 0.6},
    VERGE: {"roughness": 1.0, "grain": 0.15},
}
"""How a few of them take the light, besides their colour. A grain is the size of bumps."""

TRACK_MATERIALS = (
    *(ASPHALT, WHITE_PAINT, RED_PAINT),
    *(DIRT, GRASS, ICE, VERGE, GRAVEL, CONCRETE, STEEL, WOOD, LAMP, BLUE_PAINT, STONE),
)
"""Scenes store a face's place here, so add new ones at the end. Every track has the first three."""

slot_of = TRACK_MATERIALS.index

TOWN_MATERIALS = (
    *(ASPHALT, WHITE_PAINT, YELLOW_PAINT, DIRT, MEDIAN),
    *(PAVEMENT, CONCRETE, STONE, LAMP),
)
"""The same for roads. Every town has the first five."""
