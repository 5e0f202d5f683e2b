"""The game's axes and its XML."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent

import numpy as np
from numpy.typing import ArrayLike

from ....arrays import Floats
from ....precision import far_axes
from ...xml_text import Document, format_xml

_FAR = 1000.0  # Metres. The game's physics is in single precision.


@dataclass(frozen=True, slots=True)
class Frame:
    """From the level's places to the game's, which are left-handed with Y up."""

    origin: Floats

    @classmethod
    def around(cls, points: Floats) -> "Frame":
        """A far-off track is moved to the game's origin, by whole metres."""
        middle = np.round((points.min(axis=0) + points.max(axis=0)) / 2.0)
        return cls(middle * far_axes(points, _FAR))

    def place(self, points: ArrayLike) -> Floats:
        return turned(np.asarray(points) - self.origin)

    def attributes(self, point: ArrayLike) -> dict[str, str]:
        return dict(zip("xyz", map(text, self.place(point)), strict=True))


def turned(vectors: Floats) -> Floats:
    return vectors[..., [0, 2, 1]]


def text(numbers: ArrayLike) -> str:
    """To three decimals, with spaces between."""
    rounded = np.round(np.atleast_1d(numbers), 3) + 0.0
    return " ".join(f"{each:.3f}".rstrip("0").rstrip(".") for each in rounded.tolist())


def add(parent: Element, tag: str, **attributes: object) -> Element:
    """An underscore in a name stands for a hyphen, or at the end for nothing."""
    named = {name.rstrip("_").replace("_", "-"): str(x) for name, x in attributes.items()}
    return SubElement(parent, tag, named)


def xml_file(root: Element) -> bytes:
    indent(root)
    return format_xml(Document(root))
