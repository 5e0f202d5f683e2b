"""What a raceway's tags say."""

import re

from ...level import Span, Surface
from .data import Tags

_WIDTH = re.compile(r"\s*(\d{1,3}(?:[.,]\d{1,20})?)\s*(m|metres|meters|ft|feet|'|)\s*", re.ASCII)
_FOOT = 0.3048
_PIT = re.compile(r"\bpits?\b|pit_?lane|boxengasse|\bstands\b|\bbox(es)?\b|pitstraat|ピット")
_STRAIGHT = re.compile(r"straight|ligne droite|recta|rettilineo|reta\b|corner|curve|bend")
_SURFACES: dict[str, Surface] = {
    **dict.fromkeys(("dirt", "earth", "ground", "unpaved", "compacted", "clay", "mud"), "dirt"),
    **dict.fromkeys(("gravel", "fine_gravel", "sand"), "dirt"),
    **dict.fromkeys(("ice", "snow"), "ice"),
    "grass": "grass",
}
NO = ("no", "false", "0")


def is_raceway(tags: Tags) -> bool:
    """A line along the middle of one: an area is its outline."""
    return tags.get("highway") == "raceway" and tags.get("area", "no") in NO


def is_pit_lane(tags: Tags) -> bool:
    name = tags.get("name", "").lower()
    kinds = f"{tags.get('raceway', '')} {tags.get('service', '')}"
    return bool(_PIT.search(kinds) or (_PIT.search(name) and not _STRAIGHT.search(name)))


def is_start(tags: Tags) -> bool:
    return tags.get("raceway", "").startswith("start")


def direction(tags: Tags) -> int:
    """1 for one way as it is drawn, -1 for one way against that, and 0 for both."""
    word = tags.get("oneway")
    return 1 if word in ("yes", "true", "1") else -1 if word in ("-1", "reverse") else 0


def width(tags: Tags) -> float | None:
    """In metres. None where the tag is missing, or is no single length."""
    if not (match := _WIDTH.fullmatch(tags.get("width", ""))):
        return None
    metres = float(match[1].replace(",", ".")) * (_FOOT if match[2] in ("ft", "feet", "'") else 1)
    return metres if metres >= 0.1 else None


def surface(tags: Tags) -> Surface:
    return _SURFACES.get(tags.get("surface", ""), "asphalt")


def span(tags: Tags) -> Span:
    if tags.get("bridge", "no") not in NO:
        return "bridge"
    return "tunnel" if tags.get("tunnel", "no") not in (*NO, "building_passage") else "ground"


def layer(tags: Tags) -> int:
    """Of two ways that cross, the one with the higher layer is on top."""
    if re.fullmatch(r"[+-]?[0-9]", text := tags.get("layer", "")):
        return int(text)
    return {"bridge": 1, "tunnel": -1}.get(span(tags), 0)
