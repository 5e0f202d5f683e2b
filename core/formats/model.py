"""A level as a game shows it and collides with it: meshes in metres, on Blender's axes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..arrays import Floats
from ..level import Surface
from ..materials import SHEEN, Material
from ..mesh import Mesh

Role = Literal["road", "terrain", "scenery"]
Solid = Surface | Literal["wall"]
"""What a car finds a face to be."""


class Picture(NamedTuple):
    """A material's image texture, which is multiplied by its colour."""

    data: bytes
    """A PNG or a JPEG file."""
    suffix: Literal[".png", ".jpg"]
    cut_out: bool = False
    """Whether its alpha leaves holes, as between leaves."""
    mean: tuple[float, float, float] = (0.35, 0.35, 0.35)
    """Its mean colour in linear RGB, for a view that does not draw it."""


class Sheen(NamedTuple):
    """How a material takes the light, besides its colour."""

    roughness: float = 0.8
    metallic: float = 0.0
    glow: float = 0.0
    """How strongly it gives off its own colour."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    name: str
    """Any text, and not always unique."""
    role: Role
    mesh: Mesh
    solids: tuple[Solid | None, ...]
    """For each of the mesh's materials. A car passes through one with None, such as paint."""
    normals: Floats | None = None
    """(corners, 3). None leaves them to the mesh's `smooth`."""
    colours: Floats | None = None
    """(corners, 3), in linear RGB, which is multiplied by the material's."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    parts: tuple[Part, ...]
    pictures: Mapping[Material, Picture] = field(default_factory=dict)
    screenshot: bytes | None = None
    """A PNG file."""
    sheens: Mapping[Material, Sheen] = field(default_factory=dict)
    """Our own materials need none."""

    def sheen_of(self, material: Material) -> Sheen:
        own = {name: x for name, x in SHEEN.get(material, {}).items() if name in Sheen._fields}
        return self.sheens.get(material, Sheen(**own))
