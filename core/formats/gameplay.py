"""A track's rules of play, ready-made, so that a game needs none of ours. Version 2 has them."""

from typing import Any

import numpy as np

from ..fields import field_of
from ..level import Node, Surface
from ..motion.rules import BOOST_PUSH, BOOST_SPEED, KERB, SURFACES, boost_reach, travel
from ..roadside.walls import wall_lines
from ..scale import GRAVITY
from ..track.checkpoints import checkpoints_of
from ..track.geometry import TrackGeometry
from ..track.going import speed_limits
from ..track.markers import marker_places, positions_of
from ..track.poses import pose_in
from ..track.section import stretches
from . import values
from .axes import Axes
from .derived import in_units, on_axes, records_of, rounded

Record = dict[str, Any]


def sector_rules(geometry: TrackGeometry, axes: Axes) -> list[Record]:
    """What each sector is like to drive on."""
    surfaces, spans, barriers = (
        np.array(field_of(Node, name).words)[stretches(geometry, name)].tolist()
        for name in ("surface", "span", "barrier")
    )
    limits = speed_limits(geometry)
    limits = in_units(np.where(np.isinf(limits), np.nan, limits), axes)
    others = records_of({"speed_limit": limits, "span": spans, "barrier": barriers})
    return [_going(surface) | each for surface, each in zip(surfaces, others, strict=True)]


def track_rules(geometry: TrackGeometry, axes: Axes) -> dict[str, Record]:
    """What the ground beside the road, a boost and a crest do to the track's car."""
    vehicle = geometry.track.vehicle
    margin = in_units(KERB * vehicle.width, axes)
    return {
        "off_road": _going(geometry.track.off_road) | {"margin": margin},
        "boost": {
            "acceleration": in_units(BOOST_PUSH * vehicle.acceleration, axes),
            "speed_share": 1.0 + BOOST_SPEED,
            "reach": in_units(boost_reach(vehicle), axes),
        },
        "flight": {"gravity": in_units(GRAVITY, axes), "travel": in_units(travel(vehicle), axes)},
    }


def _going(surface: Surface) -> Record:
    going = SURFACES[surface]
    return {"surface": surface, "grip_share": going.grip, "speed_share": going.speed}


def derive_markers(geometry: TrackGeometry, axes: Axes) -> list[Record]:
    markers, places = geometry.track.markers, marker_places(geometry)
    angles = np.radians([each.heading for each in markers])
    ups = [
        (0.0, 0.0, 1.0) if beside else pose_in(geometry, row, along, across).up
        for row, along, across, beside in zip(*(x.tolist() for x in places[:4]), strict=True)
    ]
    return records_of(
        {
            "id": [int(each.id) for each in markers],
            "kind": [each.kind for each in markers],
            "point": on_axes(positions_of(markers), axes),
            "forward": rounded(axes.turn(np.column_stack([np.cos(angles), np.sin(angles)]))),
            "up": rounded(axes.turn(np.reshape(ups, (-1, 3)))),
            "size": in_units([each.size for each in markers], axes),
            "sector": places.sectors.tolist(),
            "progress": in_units(places.progress, axes),
            "across": rounded(places.across),
            "above": in_units(places.above, axes),
            "properties": [
                values.plain(each.properties or {}, f"marker {each.id}'s properties", depth=2)
                for each in markers
            ],
        }
    )


def derive_checkpoints(geometry: TrackGeometry, axes: Axes) -> list[Record]:
    return [
        {
            "station": in_units(each.station, axes),
            "node": each.node,
            "lines": [
                {"sector": x.sector, "points": on_axes(np.array([x.left, x.right]), axes)}
                for x in each.lines
            ],
        }
        for each in checkpoints_of(geometry)
    ]


def derive_walls(geometry: TrackGeometry, axes: Axes) -> list[Record]:
    return [
        {
            "kind": wall.kind,
            "side": wall.side,
            "height": in_units(wall.height, axes),
            "points": on_axes(wall.points, axes),
            "backs": on_axes(wall.backs, axes),
            "sectors": wall.sectors.tolist(),
        }
        for wall in wall_lines(geometry)
    ]


def add_gameplay(derived: Record, geometry: TrackGeometry, axes: Axes) -> None:
    """To a track's derived data."""
    for sector, rules in zip(derived["sectors"], sector_rules(geometry, axes), strict=True):
        sector |= rules
    derived |= track_rules(geometry, axes)
    derived["markers"] = derive_markers(geometry, axes)
    derived["checkpoints"] = derive_checkpoints(geometry, axes)
    derived["walls"] = derive_walls(geometry, axes)
