"""The game's XML files, and the numbers and points in their attributes."""

from pathlib import Path
from xml.etree.ElementTree import Element

from ...errors import TrackwrightError
from ...level import Vec3
from ...limits import FARTHEST
from .. import values
from ..files import read_bytes
from ..xml_text import parse_xml


def root_beside(path: Path, tag: str) -> Element | None:
    """The root of the file beside `path` that is named after its tag, if there is such a file."""
    try:
        root = parse_xml(read_bytes(path.with_name(f"{tag}.xml"))).root
    except FileNotFoundError:
        return None
    except OSError:
        raise TrackwrightError("it cannot be opened") from None
    if root.tag != tag:
        raise TrackwrightError(f"it holds <{root.tag:.40}> and not <{tag}>")
    return root


def numbers(text: str | None, counts: tuple[int, ...], where: str, need: str) -> list[float]:
    """`counts` are how many there may be, with spaces between them."""
    try:
        found = [float(each) for each in (text or "").split(maxsplit=max(counts))]
    except ValueError:
        found = []
    if len(found) not in counts or not all(abs(each) <= FARTHEST for each in found):
        values.refuse(text, where, f"{need} within ±{FARTHEST:,.0f}")
    return found


def number(element: Element, name: str, where: str) -> float:
    return numbers(element.get(name), (1,), f"{name} of {where}", "a number")[0]


def from_game(x: float, y: float, z: float) -> Vec3:
    """The game's axes are left-handed, with Y up."""
    return x, z, y


def is_set(element: Element, name: str) -> bool:
    """The game goes by a flag's first letter."""
    return element.get(name, "").lower().startswith(("y", "t", "1"))
