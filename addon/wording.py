"""Measures as text, in the scene's system of units, and counts."""

import re
from collections.abc import Sequence

import bpy

_FOOT = 0.3048
_MILE = 1609.344
_SPEED = re.compile(r"(\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?) m/s(?![²\w])")


def _imperial() -> bool:
    return bpy.context.scene.unit_settings.system == "IMPERIAL"


def distance(metres: float, decimals: int = 0) -> str:
    """A small one gets more decimals, so that two of its digits show."""
    value, unit = (metres / _FOOT, "ft") if _imperial() else (metres, "m")
    if 0.005 <= abs(value) < 9.95:
        decimals = max(decimals, 2 if abs(value) < 0.995 else 1)
    return f"{value:,.{decimals}f} {unit}"


def speed_unit() -> tuple[str, float]:
    """The name of the scene's unit of road speed, and the m/s in one of it."""
    return ("mph", _MILE / 3600.0) if _imperial() else ("km/h", 1.0 / 3.6)


def speed(metres_per_second: float) -> str:
    name, size = speed_unit()
    return f"{metres_per_second / size:.0f} {name}"


def with_scene_speeds(message: str) -> str:
    """A message of the core, whose speeds are in m/s. A decimal tells close speeds apart."""
    name, size = speed_unit()
    return _SPEED.sub(
        lambda found: f"{round(float(found[1].replace(',', '')) / size, 1):,.10g} {name}", message
    )


def ordinal(place: int) -> str:
    """A place is always written "2nd", so that it cannot be taken for a car's number."""
    suffixes = {} if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{suffixes.get(place % 10, 'th')}"


def lap_time(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100.0), 6000)
    return f"{minutes}:{hundredths / 100.0:05.2f}"


def gain(seconds: float | None) -> str:
    if seconds is None:
        return "Unknown"
    return f"{'Gains' if seconds >= 0.0 else 'Loses'} {abs(seconds):.1f} s"


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith("x") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def listed(names: Sequence[str]) -> str:
    """Words such as "Mast" or "Mast and 3 more"."""
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"
