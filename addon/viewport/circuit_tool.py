"""Track from Roads: clicking a way through a town."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...core.arrays import unit
from ...core.city.graph import Graph
from ...core.city.network import compile_roads
from ...core.city.street_circuit import street_route, track_along
from ...core.city.street_lines import StreetLines
from ...core.city.street_routes import Route, Router
from ...core.errors import TrackwrightError
from ...core.level import Level, Roads, TrafficRule
from ...core.track.geometry import compile_track
from ..operators.base import Action, Outcome
from ..scene import journal, live
from ..scene.fields import unit_scale
from ..scene.origins import origin_of
from ..scene.parts import ROADS, TRACK, active_part, markers, required_part, select
from ..scene.properties import TrackSettings
from ..scene.reader import read_part
from ..scene.screen import NO_VIEWPORT, set_header, viewport_in
from ..scene.typed import declaration
from ..scene.writer import add_level
from ..wording import distance, listed
from . import pointer, shapes
from .gestures import NAVIGATION
from .pointer import RoadAim
from .road_tool import road_at
from .shapes import Dots, Drawing, Drawn, Labels

_AGAINST: shapes.Colour = (1.0, 0.3, 0.75, 1.0)
_STEP = 3.0  # Metres between the preview's points.
_ARROWS = 12  # Of those, from one arrow to the next.
_FIRST_HINT = "Click the waypoint to start from.   Esc: cancel"
_HINT = (
    "Click the next waypoint, or the first for a circuit.   "
    "Enter: sprint   C: circuit   Backspace: take back   Esc: cancel"
)


class _Streets(NamedTuple):
    router: Router
    lines: StreetLines


def _streets(view: live.RoadsView) -> _Streets:
    graph = Graph(view.data)
    return _Streets(Router(graph), StreetLines(graph))


def _view(context: bpy.types.Context) -> live.RoadsView:
    return live.view_of(context.scene, required_part(context, ROADS), ROADS)


def _pointed(context: bpy.types.Context, event: bpy.types.Event) -> int | None:
    """The waypoint under the mouse, or the nearer end of the road there."""
    part = required_part(context, ROADS)
    if (found := pointer.marker_at(context, event, ROADS, part)) and found.part == part:
        return found.id
    aim = road_at(context, event, _view(context))
    if isinstance(aim, RoadAim):
        return aim.ends[aim.share > 0.5]
    return aim.marker if aim else None


def _route(streets: _Streets, stops: Sequence[int]) -> Route | None:
    """To end with the first stop closes it."""
    closed = len(stops) > 2 and stops[0] == stops[-1]
    if len(stops) < 2:
        return None
    return streets.router.route(stops[: len(stops) - closed], closed=closed)


def _way(streets: _Streets, route: Route) -> Drawing:
    points, links = streets.lines.along(route, _STEP)
    points = np.vstack([points, points[: route.closed]])
    against = np.isin(links[: len(points) - 1], route.against)[:, None]
    colours, steps = np.where(against, _AGAINST, shapes.PREVIEW), np.diff(points, axis=0)
    rows = slice(_ARROWS // 2, None, _ARROWS)
    return [
        shapes.segments(points[:-1], points[1:], colours, 5.0),
        shapes.chevrons(points[:-1][rows], unit(steps[rows]), 6.0, colours[rows], 3.0),
    ]


def _preview(streets: _Streets, stops: Sequence[int], pointed: int | None) -> Drawing:
    """The way so far, and on to the waypoint under the mouse, with what a click there does."""
    waypoints = streets.router.graph.waypoints
    at = np.reshape([waypoints[id_].position for id_ in stops if id_ in waypoints], (-1, 3))
    drawing: list[Drawn] = [Dots(at, shapes.WHITE, 12.0), Labels(at, _stop_name, shapes.WHITE)]
    route = None
    if pointed in waypoints and pointed not in stops[-1:]:
        try:
            route, colour = _route(streets, [*stops, pointed]), shapes.PREVIEW
            label = _told(route)
        except TrackwrightError as error:
            label, colour = str(error), shapes.FAULT
        here = np.array([waypoints[pointed].position])
        drawing += [Dots(here, colour, 12.0), shapes.caption(here, label, colour)]
    route = route or _route(streets, stops)
    return [*(_way(streets, route) if route else ()), *drawing]


def _stop_name(place: int) -> str:
    return f"Via {place}" if place else "Start"


def _told(route: Route | None) -> str:
    if route is None:
        return "Start here"
    closing = "Close the circuit: " if route.closed else ""
    against = ", against a one-way street" if route.against else ""
    return f"{closing}{distance(route.length)}{against}"


def _streets_named(roads: Roads, links: Sequence[int]) -> list[str]:
    found = [roads.links[i] for i in links]
    names = [link.name for link in found if link.name]
    nameless = [f"the road from waypoint {x.source} to {x.target}" for x in found if not x.name]
    return [*dict.fromkeys(names), *nameless]


class TRACKWRIGHT_OT_track_from_roads(Action):
    """Click waypoints, and get a circuit or a sprint along the streets between them"""

    bl_idname = "trackwright.track_from_roads"
    bl_label = "Track from Roads"

    waypoints: str = StringProperty(
        name="Waypoints",
        description="The ids of the waypoints to pass, in order, such as 1 4 16",
        options={"SKIP_SAVE"},
    )
    closed: bool = BoolProperty(
        name="Circuit",
        description="Go back to the first waypoint. Otherwise the track is a sprint",
        default=True,
        options={"SKIP_SAVE"},
    )
    traffic: TrafficRule = EnumProperty(
        name="Traffic",
        description=declaration(TrackSettings, "traffic").keywords["description"],
        items=declaration(TrackSettings, "traffic").keywords["items"],
        default="keep_off",
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        has_roads = active_part(context, ROADS) is not None
        return super().obstacle(context) if has_roads else "The scene has no roads"

    def run(self, context: bpy.types.Context) -> str:
        if not re.fullmatch(r"[\s,]*([0-9]{1,10}([\s,]+|$))+", self.waypoints):
            raise TrackwrightError('Give the ids of the waypoints in order, as in "1 4 16".')
        stops = [int(each) for each in re.findall(r"[0-9]+", self.waypoints)]
        town = required_part(context, ROADS)
        network = compile_roads(read_part(town, ROADS, unit_scale(context.scene)))
        route = street_route(network, stops, closed=self.closed)
        name = "Street Circuit" if route.closed else "Street Sprint"
        track = replace(track_along(network, route), name=name, traffic=self.traffic)
        (part,) = add_level(context.scene, Level((track,), origin=origin_of(town, ROADS)))
        select(context, markers(part, TRACK)[:1])
        if names := _streets_named(network.roads, route.against):
            journal.warn(f"{part.name} goes against the one-way traffic on {listed(names)}")
        return f"Added {part.name}, of {distance(compile_track(track).length)}"

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        if self.properties.is_property_set("waypoints"):
            return self.execute(context)
        if not (context.window and context.area and viewport_in(context.area)):
            self.report({"ERROR"}, f"{NO_VIEWPORT}.")
            return {"CANCELLED"}
        self._stops: list[int] = []
        self._shown: object = None
        # From a button, the context has the sidebar, and the mouse would be measured in that.
        region = next(each for each in context.area.regions if each.type == "WINDOW")
        with context.temp_override(region=region):
            context.window_manager.modal_handler_add(self)
            pointer.show_preview(context, ())
        context.window.cursor_modal_set("CROSSHAIR")
        set_header(context, _FIRST_HINT)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if event.type.startswith(NAVIGATION) and event.type != "NUMPAD_ENTER":
            return {"PASS_THROUGH"}
        key = event.type if event.value == "PRESS" else ""
        if key in {"ESC", "RIGHTMOUSE"} or self.obstacle(context):
            self.cancel(context)
            return {"CANCELLED"}
        if not key and event.type != "MOUSEMOVE":
            return {"RUNNING_MODAL"}
        streets, pointed = _view(context).derive(_streets), _pointed(context, event)
        try:
            if self._is_finished_by(key, event, streets, pointed):
                self.cancel(context)
                return self.execute(context)
            if self._shown != (shown := (tuple(self._stops), pointed)):
                self._shown = shown
                pointer.show_preview(context, _preview(streets, *shown), lasting=True)
                set_header(context, _HINT if self._stops else _FIRST_HINT)
        except TrackwrightError as error:
            self.report({"WARNING"}, str(error))
        return {"RUNNING_MODAL"}

    def _is_finished_by(
        self, key: str, event: bpy.types.Event, streets: _Streets, pointed: int | None
    ) -> bool:
        """Take in a key or a click. One that leads nowhere raises, and changes nothing."""
        stops, closing = self._stops, key == "C"
        if key == "BACK_SPACE" or (key == "Z" and (event.ctrl or event.oskey)):
            del stops[-1:]
        elif key == "LEFTMOUSE" and pointed is not None and pointed not in stops[-1:]:
            _route(streets, [*stops, pointed])
            if not (closing := pointed in stops[:1]):
                stops.append(pointed)
        if not (closing or key in {"RET", "NUMPAD_ENTER", "SPACE"}):
            return False
        streets.router.route(stops, closed=closing)
        self.waypoints, self.closed = " ".join(map(str, stops)), closing
        return True

    def cancel(self, context: bpy.types.Context) -> None:
        if context.window:
            context.window.cursor_modal_restore()
        if context.region:
            pointer.show_preview(context, ())
        set_header(context, None)
