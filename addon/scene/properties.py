"""What a .blend file stores of a level. Renaming a property needs a migration."""

import math
from dataclasses import asdict, fields

import bpy
from bpy.props import CollectionProperty, PointerProperty, StringProperty

from ...core.level import VEHICLES, BranchMode, Control, CutRule, Metric, RoadType, Side, Vehicle
from .fields import (
    NO_ID,
    choice,
    integer,
    number,
    read_fields,
    reference,
    switch,
    unit_scale,
    write_fields,
)
from .mirroring import MirrorRecord, note_side
from .ownership import is_local
from .typed import Attached, Items

NODE_FIELDS = ("width", "racing_line", "pinned")
BRANCH_FIELDS = ("to", "mode", "probability", "lead", "open")
TRACK_FIELDS = ("run_off", "metric", "cut_rule")
VEHICLE_FIELDS = tuple(each.name for each in fields(Vehicle))
WAYPOINT_FIELDS = ("control", "spawn", "green", "yellow", "all_red")
LINK_FIELDS = ("target", "lanes", "lane_width", "median", "speed_limit", "type", "one_way")
ROADS_FIELDS = ("side", "turn_points")


class MarkerSettings(Attached[bpy.types.Object]):
    """What nodes and waypoints share."""

    id: int = integer("Id", "Identity within the collection, or -1 for an ordinary object", NO_ID)
    owner: int = integer("Owner", "The token of the collection that gave out the id", 0)
    extra: str = StringProperty(
        name="Extra", description="Imported custom properties that Blender cannot hold, as JSON"
    )
    given_name: str = StringProperty(
        name="Given Name", description="What Trackwright called it. Any other name is the artist's"
    )


class PartSettings(Attached[bpy.types.Collection]):
    """What the collections of a track and of roads share."""

    version: int = integer("Data Version", "Zero for an ordinary collection", 0)
    token: int = integer(
        "Token", "Tells this collection's markers from ones that were pasted in", 0
    )
    next_id: int = integer("Next Id", "The id that the next new marker gets", 1)
    mesh: bpy.types.Object | None = PointerProperty(
        type=bpy.types.Object, name="Road Mesh", description="The object that a rebuild refreshes"
    )


class BranchSettings(bpy.types.PropertyGroup):
    to: int = reference("To", "The id of the branch's first node")
    mode: BranchMode = choice(
        "Mode",
        "What sends a car down the branch",
        ("lever", "Lever", "A switch, set by the game or keyed in the timeline"),
        ("lead", "Lead", "Opens to cars that the player leads by a distance"),
        ("chance", "Chance", "Taken at random"),
    )
    probability: float = number(
        "Probability", "The share of cars that take the branch", 0.5, max=1.0, subtype="FACTOR"
    )
    lead: float = number(
        "Lead", "How far ahead the player must be to open the branch", 50.0, "LENGTH"
    )
    open: bool = switch(
        "Open", "Send cars down the branch. Key it to switch in mid-race", options={"ANIMATABLE"}
    )


class NodeSettings(MarkerSettings, MirrorRecord):
    attached = bpy.types.Object, "trackwright_node"

    next: int = reference("Next", "The id of the next node")
    branch: BranchSettings = PointerProperty(
        type=BranchSettings, name="Branch", description="The other way on"
    )
    width: float = number("Width", "The road's width at this node", 10.0, "LENGTH", step=10)
    racing_line: float = number(
        "Racing Line",
        "Where the racing line crosses the gate, from -1 at the left edge to 1 at the right",
        0.0,
        min=-1.0,
        max=1.0,
        subtype="FACTOR",
        update=note_side,
    )
    pinned: bool = switch("Pin", "Keep this racing-line point when optimising or learning the line")
    manual_heading: bool = switch(
        "Manual Heading", "Face along the empty's X axis, not along the road"
    )


def _get_preset(group: "VehicleSettings") -> int:
    vehicle = Vehicle(**read_fields(group, VEHICLE_FIELDS, unit_scale(bpy.context.scene)))
    return [*VEHICLES.values(), vehicle].index(vehicle)


def _set_preset(group: "VehicleSettings", index: int) -> None:
    if index < len(VEHICLES) and is_local(group.id_data):
        write_fields(group, asdict([*VEHICLES.values()][index]), unit_scale(bpy.context.scene))


class VehicleSettings(bpy.types.PropertyGroup):
    preset: str = choice(
        "Vehicle",
        "The kind of car that races here",
        ("kart", "Kart", "Small, slow and nimble"),
        ("touring", "Touring Car", "A racing saloon"),
        ("formula", "Formula", "An open-wheeler with great grip and power"),
        ("custom", "Custom", "Limits of your own"),
        get=_get_preset,
        set=_set_preset,
    )
    length: float = number("Length", "The body's length", 4.5, "LENGTH")
    width: float = number("Width", "The body's width", 1.8, "LENGTH")
    wheelbase: float = number("Wheelbase", "The distance between the axles", 2.7, "LENGTH")
    grip: float = number(
        "Grip", "The most that the tyres give, in any direction", 12.0, "ACCELERATION"
    )
    acceleration: float = number(
        "Acceleration", "The most that the engine gives", 6.0, "ACCELERATION"
    )
    braking: float = number("Braking", "The most that the brakes give", 11.0, "ACCELERATION")
    top_speed: float = number(
        "Top Speed", "The speed at the end of a long straight", 70.0, "VELOCITY"
    )
    steering: float = number(
        "Steering", "The front wheels' angle at full lock", math.radians(35.0), "ROTATION"
    )


class TrackSettings(PartSettings):
    attached = bpy.types.Collection, "trackwright_track"

    start: int = reference("Start", "The id of the start node")
    full_name: str = StringProperty(
        name="Full Name", description="An imported name that is too long for a collection"
    )
    links: str = StringProperty(
        name="Links", description="Where each node last led, as JSON, to bridge deleted nodes"
    )
    run_off: float = number(
        "Run-off", "How far outside the edges a car is still tracked", 3.0, "LENGTH"
    )
    use_cut_tolerance: bool = switch("Cut Tolerance", "Allow this distance, not one track width")
    cut_tolerance: float = number(
        "Cut Tolerance", "The progress that a car may gain by leaving the road", 10.0, "LENGTH"
    )
    metric: Metric = choice(
        "Progress",
        "How race progress is measured",
        ("station", "Station", "Interpolate between gates: continuous through corners"),
        ("classic", "Classic", "Project onto the link, as node-chain games do"),
    )
    cut_rule: CutRule = choice(
        "Cut Rule",
        "What counts as cutting the track",
        ("distance", "Distance", "Gaining more progress than the distance driven off track"),
        ("classic", "Classic", "Touching a node that is no neighbour of the last"),
    )
    vehicle: VehicleSettings = PointerProperty(
        type=VehicleSettings, name="Vehicle", description="The car that races here"
    )


class LinkSettings(bpy.types.PropertyGroup):
    target: int = reference("Target", "The id of the waypoint that the road leads to")
    lanes: int = integer("Lanes", "Lanes in each direction", 1, min=1, soft_max=6)
    lane_width: float = number("Lane Width", "The width of one lane", 3.5, "LENGTH")
    median: float = number("Median", "The gap between the two directions", 0.0, "LENGTH")
    speed_limit: float = number("Speed Limit", "The speed that traffic keeps to", 13.9, "VELOCITY")
    type: RoadType = choice(
        "Type",
        "The class of road. Minor roads yield to major ones",
        ("dirt", "Dirt", "A slow, narrow road"),
        ("street", "Street", "A town street"),
        ("highway", "Highway", "A fast road of several lanes"),
        default="street",
    )
    one_way: bool = switch("One-Way", "Carry traffic in the road's own direction only")


class WaypointSettings(MarkerSettings):
    attached = bpy.types.Object, "trackwright_waypoint"

    links: Items[LinkSettings] = CollectionProperty(
        type=LinkSettings, name="Roads", description="Roads that start here"
    )
    control: Control = choice(
        "Control",
        "What governs the junction",
        ("none", "None", "Minor roads, and turns across traffic, yield"),
        ("stop", "Stop Sign", "Every car stops, then goes in order of arrival"),
        ("light", "Traffic Light", "The arms take turns"),
    )
    spawn: bool = switch(
        "Cars Start Here", "Let cars start on the roads that leave this waypoint", True
    )
    green: float = number("Green", "How long each phase is green", 15.0, "TIME_ABSOLUTE")
    yellow: float = number("Yellow", "How long each phase is yellow", 3.0, "TIME_ABSOLUTE")
    all_red: float = number(
        "All Red", "How long all arms are red between phases", 2.0, "TIME_ABSOLUTE"
    )


class RoadsSettings(PartSettings):
    attached = bpy.types.Collection, "trackwright_roads"

    side: Side = choice(
        "Drive On",
        "The side of the road that traffic keeps to",
        ("right", "Right", "Right-hand traffic"),
        ("left", "Left", "Left-hand traffic"),
    )
    turn_points: int = integer(
        "Turn Points", "How many points draw each turn", 9, min=2, soft_max=32
    )
