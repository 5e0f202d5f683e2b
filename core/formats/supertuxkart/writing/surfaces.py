"""The game's materials. It knows one by its texture's name, so each needs a file of its own."""

from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from ....motion.rules import BOOST_SPEED, SURFACES
from ...games.picture import png
from ...model import Picture, Solid
from .frame import add, text
from .karts import SLOWEST, TOP_SPEED

_SIZE = 128  # Pixels.
_GRAIN = {"asphalt": 0.16, "dirt": 0.22, "grass": 0.2, "ice": 0.05}


class Surfaces:
    """Each method gives the name of a texture, which it adds to `files` and `root` if it is new."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.root = Element("materials")
        self._names: dict[tuple[Solid | None, Picture | None], str] = {}

    def of(self, solid: Solid | None, picture: Picture | None) -> str:
        """With no picture it is nearly white, for the faces' colours to tint."""
        if (solid, picture) not in self._names:
            rules = _rules(solid) | ({"shader": "alphatest"} if picture and picture.cut_out else {})
            name: str = solid or "decor"
            if picture:
                name, data = f"{name}_{len(self._names)}{picture.suffix}", picture.data
            else:
                name, data = f"{name}.png", png(_grain(_GRAIN.get(name, 0.0)))
            self._names[solid, picture] = self._add(name, data, **rules).attrib["name"]
        return self._names[solid, picture]

    def boost(self) -> str:
        more = text(BOOST_SPEED * TOP_SPEED)
        return self._zipper("zipper.png", duration=1.5, max_speed_increase=more, speed_gain=4.5)

    def launch(self, speed: int, seconds: int) -> str:
        """It brings a slower kart to that speed at once, and lets it keep that for so long."""
        more = text(max(speed - 0.9 * SLOWEST, 0.0))  # The lightest karts are slower still.
        rules = {"duration": seconds, "max_speed_increase": more, "min_speed": speed}
        return self._zipper(f"zipper_{speed}_{seconds}.png", **rules, speed_gain=0)

    def rescue(self) -> str:
        if _own(name := "rescue.png") not in self.files:
            clear = png(np.zeros((4, 4, 4), np.uint8))
            self._add(name, clear, shader="alphatest", reset="Y", collision_reaction="reset")
        return _own(name)

    def _zipper(self, name: str, **rules: object) -> str:
        if _own(name) not in self.files:
            material = self._add(name, png(_arrows()), shader="unlit", high_adhesion="Y")
            add(material, "zipper", **rules, fade_out_time=1)
        return _own(name)

    def _add(self, name: str, data: bytes, **rules: str) -> Element:
        self.files[_own(name)] = data
        return add(self.root, "material", name=_own(name), **rules)


def _own(name: str) -> str:
    """The game's shared textures have no such names."""
    return f"tw_{name}"


def _rules(solid: Solid | None) -> dict[str, str]:
    if solid is None:
        return {"ignore": "Y"}
    if solid == "wall":
        return {}
    # The game has one kind of grip: without it, a kart slides down a steep slope.
    going = SURFACES[solid]
    rules = {"high_adhesion": "Y"} if going.grip > SURFACES["grass"].grip else {}
    return rules | ({"max_speed": text(going.speed)} if going.speed < 1.0 else {})


def _grain(depth: float) -> NDArray[np.uint8]:
    """Specks and blotches, without which plain ground gives no sense of speed."""
    noise = np.random.RandomState(0).random_sample((2, _SIZE, _SIZE))
    blotches = noise[1]
    for axis in (0, 1, 0, 1):
        blotches = sum((np.roll(blotches, each, axis) for each in range(1, 8)), blotches)
    shade = 0.65 * noise[0] + 0.35 * (blotches - blotches.min()) / np.ptp(blotches)
    return np.repeat(np.round(255.0 * (1.0 - depth * shade)).astype(np.uint8)[..., None], 3, -1)


def _arrows() -> NDArray[np.uint8]:
    """Two chevrons that point up."""
    steps = (np.arange(_SIZE) + 0.5) / _SIZE
    across, down = np.meshgrid(np.abs(steps - 0.5), steps)
    lit = ((2.0 * (down - 0.7 * across)) % 1.0 < 0.45) & (across < 0.44)
    return np.where(lit[..., None], (235, 255, 255), (0, 150, 215)).astype(np.uint8)
