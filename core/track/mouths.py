"""The mouth of a branch: the stretch on which it overlaps the road that it leaves or joins.

A flat face cannot meet a banked bend. So the mesh has small ones there, which take that road's
height, and are cut off at its edge.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, smoothstep
from .height import road_height
from .overlaps import covered
from .seating import surface_near
from .sectors import Sectors

# All in road widths.
_BLEND = 0.03, 0.6  # The least and the most of `Mouth.blend`.
_EASE = 10.0  # In times the height of the ledge.
_HEADROOM = 0.3, 0.5  # Between these gaps a mouth becomes a bridge.
_TOUCH = 0.002
_LEVEL = 1e-4
_STRIDE = 0.25  # Between the probes for a ledge.
_TUCK = 0.005  # How far a branch goes in under the other road, so that no crack opens on a curve.

_PROBES = np.linspace(0.02, 0.98, 4)
_MOST_PROBES = 100


class Mouth(NamedTuple):
    rows: Ints
    """The branch's sectors, in order."""
    road: Floats
    """The corners of the other road's."""
    terms: Floats
    """Their `height_terms`."""
    blend: float
    """Metres from that road's edge to where the branch has its own height."""
    fade: tuple[float, float]
    """The marks at which the overlap is over, and at which the mouth is."""

    def has_ledge(self, width: float) -> bool:
        """Whether the true heights have one, so that the mesh must leave them to close it."""
        return self.blend > _BLEND[0] * width


def find_mouths(
    sectors: Sectors, pairs: tuple[Ints, Ints], width: float, *, level: bool
) -> list[Mouth]:
    """`pairs` are the sectors that are near each other. A branch gives way to earlier routes.

    Without `level`, a branch simply lies under a road where both are flat.
    """
    routes = sectors.routes
    earlier = (routes[pairs[1]] >= 0) & (routes[pairs[1]] < routes[pairs[0]])
    rows, others = pairs[0][earlier], pairs[1][earlier]
    if not len(rows):
        return []
    overlaps = np.zeros(len(sectors), np.bool_)
    for across in (0.0, 0.5, 1.0):
        line = np.full((len(sectors), 2), across)
        overlaps[covered(sectors, (rows, others), line, _TOUCH * width)[:, 0].astype(int)] = True
    found = []
    for own, fade in _ends(sectors, overlaps, _BLEND[1] * width):
        near = np.unique(others[(rows >= own[0]) & (rows <= own[-1])])
        if not level and np.ptp(sectors.columns[2][:, np.append(own, near)]) <= _LEVEL * width:
            continue
        corners, terms = sectors.corners[near], sectors.height_terms[near]
        blend = np.clip(_EASE * _ledge(sectors, own, corners, terms, width), *_BLEND) * width
        found.append(Mouth(own, corners, terms, float(blend), fade))
    return found


def _ledge(sectors: Sectors, own: Ints, corners: Floats, terms: Floats, width: float) -> float:
    """In widths: about how far the branch's true height is from the other road's, on that road."""
    # On a long sector, the roads part within a small share of it.
    count = np.clip(sectors.lengths[own].max() / (_STRIDE * width), len(_PROBES), _MOST_PROBES)
    u, v = np.meshgrid(np.linspace(_PROBES[0], _PROBES[-1], int(count)), _PROBES)
    u, v = u.reshape(-1, 1), v.reshape(-1, 1)
    weights = np.hstack([(1 - u) * (1 - v), (1 - u) * v, u * v, u * (1 - v)])
    points = (weights @ sectors.corners[own]).reshape(-1, 3)
    heights = road_height(sectors.height_terms[own].T[..., None], u.T, 2.0 * v.T - 1.0).ravel()
    surface = surface_near(corners, points, terms)
    return float(np.abs(surface.heights - heights)[surface.outside < 0.0].max(initial=0.0)) / width


def _ends(
    sectors: Sectors, overlaps: Bools, blend: float
) -> Iterator[tuple[Ints, tuple[float, float]]]:
    """From each end of each branch, the sectors that overlap and a few more."""
    routes = sectors.routes[sectors.routed]
    bounds = np.searchsorted(routes, np.arange(1, routes[-1] + 2)).tolist()
    for first, stop in pairwise(bounds):
        for start, step in ((first, 1), (stop, -1)):
            rows = np.arange(first, stop)[::step]
            count = int(np.append(overlaps[rows], False).argmin())
            if count == len(rows):
                yield rows, (stop, stop + 1.0)
                break
            if count:
                more = int(np.searchsorted(np.cumsum(sectors.lengths[rows[count:]]), blend)) + 1
                own = rows[: count + more]
                yield own[::step], (start + step * count, start + step * len(own))


def drape(
    mouths: Sequence[Mouth], vertices: Floats, marks: Floats, width: float, asphalt: int
) -> Floats:
    """Move the vertices, which lie at these marks and have no lift yet.

    So many of them are `asphalt`, and the rest are paint. The result is how far each is from where
    the asphalt is cut off, and negative past that.
    """
    showing = np.full(len(vertices), width)
    order = np.argsort(marks, kind="stable")
    ordered = marks[order]
    for rows, road, terms, blend, (full, none) in mouths:
        own = order[slice(*np.searchsorted(ordered, (rows[0], rows[-1] + 1.0)))]
        heights, outside, floors, downhill = surface_near(road, vertices[own], terms)
        gaps = np.maximum(heights, floors) - vertices[own, 2]
        weights = _eased(outside, 0.0, blend) * _eased(marks[own], full, none)
        weights *= _eased(np.abs(gaps) / width, *_HEADROOM)
        # A face across the foot of a bank would stand out of it, so the asphalt goes under, level.
        gaps -= np.maximum(heights - floors, 0.0) * (downhill & (own < asphalt))
        vertices[own, 2] += weights * gaps
        cut = (own < asphalt) & ((outside > 0.0) | (weights == 1.0))
        showing[own[cut]] = np.minimum(showing[own[cut]], outside[cut] + _TUCK * width)
    return showing


def _eased(values: Floats, full: float, none: float) -> Floats:
    return 1.0 - smoothstep((values - full) / (none - full))
