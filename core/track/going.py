"""What each sector of a track lets its car do."""

from typing import NamedTuple, get_args

import numpy as np

from ..arrays import Floats
from ..level import Surface
from ..limits import FARTHEST
from ..motion.rules import SURFACES
from .layout import Layout, nodes_with, per_layout
from .markers import marker_places
from .section import owners, stretches


class Goings(NamedTuple):
    """By sector."""

    grips: Floats
    """m/s², before bank and slope."""
    tops: Floats
    """The top speed on its surface."""
    limits: Floats
    """Its speed limit, or infinity."""
    boosts: list[tuple[int, Floats, float]]
    """Each boost's sector, its place in plan, and its size."""


@per_layout
def going_of(layout: Layout) -> Goings:
    vehicle = layout.track.vehicle
    shares = np.array([SURFACES[word] for word in get_args(Surface)])
    grips, speeds = shares.T.take(stretches(layout, "surface"), axis=1)
    return Goings(
        vehicle.grip * grips, vehicle.top_speed * speeds, speed_limits(layout), _boosts(layout)
    )


@per_layout
def speed_limits(layout: Layout) -> Floats:
    """m/s by sector. It is infinite where there is none, or one that is out of range."""
    if not nodes_with(layout, "speed_limit"):
        return np.full(len(layout.sectors), np.inf)
    given = [node.speed_limit for node in layout.track.nodes]
    own = np.array([each if each is not None and each > 1e-9 else np.inf for each in given])
    limits: Floats = own[owners(layout)]
    return limits


def _boosts(layout: Layout) -> list[tuple[int, Floats, float]]:
    """Those that a car on the road can touch."""
    markers, reach = layout.track.markers, layout.track.vehicle.width / 2.0
    if all(each.kind != "boost" for each in markers):
        return []
    places = marker_places(layout)
    return [
        (sector, np.array(marker.position[:2]), marker.size)
        for marker, sector, beside in zip(
            markers, places.sectors.tolist(), places.beside.tolist(), strict=True
        )
        if marker.kind == "boost" and sector >= 0 and beside < marker.size / 2.0 + reach < FARTHEST
    ]
