"""The game's karts, and the tracks that they cannot race on."""

import math
import re
from dataclasses import replace

from ....errors import TrackwrightError
from ....level import VEHICLES
from ....track.geometry import TrackGeometry
from ....track.names import node_name
from ....track.poses import Pose, grid_slots
from ....track.section import JUMP, stretches

KART = VEHICLES["kart"]
TOP_SPEED = 25.0
"""In m/s, at the hardest level."""
SLOWEST = 0.6 * TOP_SPEED
"""The top speed at the easiest."""

_MOST_KARTS = 20
_NARROWEST = 3.0  # Metres.
_ROOMY = 8.0


def refuse_unfit(geometry: TrackGeometry) -> None:
    track = geometry.track
    if not geometry.closed:
        raise TrackwrightError(
            f"{track.name} is a sprint, and SuperTuxKart races only laps; close it into a circuit"
        )
    node = min(track.nodes, key=lambda each: each.width)
    if node.width < _NARROWEST:
        raise TrackwrightError(
            f"the road is {node.width:.3g} m wide at {node_name(node)}, and SuperTuxKart's karts "
            f"need {_NARROWEST:g} m; widen it, or {_enlarge(_ROOMY / node.width)}"
        )


def starts_of(geometry: TrackGeometry) -> list[Pose]:
    """The track's own grid, which may be painted on the road, or else one that suits karts."""
    own, gaps = geometry.track.vehicle, stretches(geometry, "span") == JUMP
    roomy = own.length >= KART.length and own.width >= KART.width
    for vehicle in (own, KART) if roomy else (KART,):
        sized = replace(geometry, track=replace(geometry.track, vehicle=vehicle))
        slots = [x for x in grid_slots(sized, 2 * _MOST_KARTS) if not gaps[x.sector]]
        if len(slots) >= _MOST_KARTS:
            return slots[:_MOST_KARTS]
    raise TrackwrightError(
        f"the grid of {geometry.track.name} has room for {len(slots)} karts, and SuperTuxKart "
        f"starts up to {_MOST_KARTS}; lengthen the lap, or "
        f"{_enlarge(_MOST_KARTS / max(len(slots), 1))}"
    )


def _enlarge(factor: float) -> str:
    return f"enlarge the whole level, as `--scale {math.ceil(factor)}` does"


def one_line(name: str) -> str:
    """The game's menus show no control characters, and end a name at a bar."""
    return re.sub(r"[\x00-\x20\x7f]+", " ", name).replace("|", "\N{BROKEN BAR}").strip()
