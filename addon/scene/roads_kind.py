"""How a scene holds roads."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import bpy

from ...core.city.fixes import FIXES
from ...core.city.network import RoadNetwork, compile_roads
from ...core.city.vicinity import changed_waypoints
from ...core.level import Link, Roads, Vec3, Waypoint
from ...core.mending.changes import Change
from ...core.mending.whole import fix_roads
from ...core.precision import stored as rounded
from ...core.terrain.town import town_works
from ...core.terrain.works import Works
from . import journal
from .changes import CHANGES
from .custom import link_properties, read_custom, set_link_properties, write_custom
from .declared import read_declared, write_declared
from .kind import ById, Kind
from .properties import LinkSettings, RoadsSettings, WaypointSettings
from .transforms import position_of, world_matrix

_Held = tuple[Waypoint, tuple[Link, ...]]
"""A waypoint and the links that start at it: what one empty holds."""
_LINK_NAMES = ("target", "extra", *LinkSettings.declared_names)


class RoadsKind(Kind[Roads, RoadNetwork]):
    name, noun = "roads", "waypoint"
    display = "CUBE"
    colour = "COLOR_05"
    part_settings = RoadsSettings
    marker_settings = WaypointSettings
    fixes = FIXES

    def items(self, data: Roads) -> Sequence[Waypoint]:
        return data.waypoints

    def moved(self, data: Roads, positions: Mapping[int, Vec3]) -> Roads:
        found = (replace(x, position=positions.get(x.id, x.position)) for x in data.waypoints)
        return replace(data, waypoints=tuple(sorted(found, key=lambda each: each.id)))

    def read_marker(self, obj: bpy.types.Object, scale: float) -> _Held:
        marker = WaypointSettings.of(obj)
        waypoint = Waypoint(
            marker.id,
            position_of(world_matrix(obj), scale),
            properties=read_custom(obj, marker),
            **read_declared(marker, scale),
        )
        return waypoint, tuple(
            Link(marker.id, x.target, properties=link_properties(x), **read_declared(x, scale))
            for x in marker.links
        )

    def assemble(self, part: bpy.types.Collection, found: Iterable[_Held], scale: float) -> Roads:
        """A deleted waypoint takes its roads with it, as a vertex does its edges."""
        held = sorted(found, key=lambda each: each[0].id)
        ids = {waypoint.id for waypoint, _ in held}
        return Roads(
            waypoints=tuple(waypoint for waypoint, _ in held),
            links=tuple(link for _, links in held for link in links if link.target in ids),
            **read_declared(RoadsSettings.of(part), scale),
        )

    def amend(self, data: Roads, old: _Held, new: _Held, /) -> Roads | None:
        (was, had), (waypoint, links) = old, new
        row = bisect_left(data.waypoints, was.id, key=attrgetter("id"))
        if data.waypoints[row] is not was or was.id != waypoint.id:
            return None
        waypoints = (*data.waypoints[:row], waypoint, *data.waypoints[row + 1 :])
        if had == links:
            return replace(data, waypoints=waypoints)
        start, end = (
            find(data.links, was.id, key=attrgetter("source"))
            for find in (bisect_left, bisect_right)
        )
        if data.links[start:end] != had or [x.target for x in had] != [x.target for x in links]:
            return None
        return replace(
            data, waypoints=waypoints, links=(*data.links[:start], *links, *data.links[end:])
        )

    def changed(self, before: Roads, after: Roads, /) -> frozenset[int] | None:
        return changed_waypoints(before, after)

    def compile(self, data: Roads) -> RoadNetwork:
        return compile_roads(data)

    def mend(
        self, data: Roads, new_ids: Iterator[int] | None, spared: Collection[int]
    ) -> tuple[Roads, tuple[Change, ...]]:
        return fix_roads(data, new_ids, spared)

    def works(self, compiled: RoadNetwork) -> Works:
        return town_works(compiled)

    def write(self, part: bpy.types.Collection, objects: ById, data: Roads, scale: float) -> None:
        leaving = defaultdict(list)
        for link in data.links:
            leaving[link.source].append(link)
        for waypoint in data.waypoints:
            self._write_waypoint(objects[waypoint.id], waypoint, tuple(leaving[waypoint.id]), scale)
        write_declared(RoadsSettings.of(part), data, scale)

    def _write_waypoint(
        self, obj: bpy.types.Object, waypoint: Waypoint, links: tuple[Link, ...], scale: float
    ) -> None:
        old, old_links = self.read_marker(obj, scale)
        marker = WaypointSettings.of(obj)
        if old != waypoint:
            waypoint = rounded(waypoint)
            if old.properties != waypoint.properties:
                write_custom(obj, marker, waypoint.properties)
            write_declared(marker, waypoint, scale)
        if old_links != links:
            CHANGES.add(obj.session_uid)
            journal.hold_items(marker.links, _LINK_NAMES)
            marker.links.clear()
            with journal.unrecorded():
                for link in rounded(links):
                    added = marker.links.add()
                    added.target = link.target
                    write_declared(added, link, scale)
                    set_link_properties(added, link.properties)

    def relink(
        self,
        part: bpy.types.Collection,
        objects: Sequence[bpy.types.Object],
        ids: Mapping[int, int],
    ) -> None:
        for links in (WaypointSettings.of(obj).links for obj in objects):
            journal.hold_items(links, _LINK_NAMES)
            for index, link in reversed(list(enumerate(links))):
                if link.target in ids:
                    link.target = ids[link.target]
                else:
                    links.remove(index)
