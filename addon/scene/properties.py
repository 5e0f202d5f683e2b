"""What a .blend file stores of a level. Renaming a property needs a migration.

The fields that `core/level.py` declares are added by `holds`. Here is what only a scene needs.
"""

import bpy
from bpy.props import CollectionProperty, PointerProperty, StringProperty

from ...core.level import (
    LOOKS,
    VEHICLE_CHOICES,
    VEHICLES,
    Branch,
    BranchMode,
    CutRule,
    Link,
    Look,
    Node,
    Roads,
    Side,
    Track,
    TrackShape,
    TrafficRule,
    Vehicle,
    Waypoint,
)
from .bank_limit import BankRecord, get_bank, set_bank
from .changes import touch
from .declared import Declared, holds, preset_choice
from .fields import NO_ID, integer, reference, shown_speed, switch, unit_scale, write_fields
from .mirroring import MirrorRecord, side_keeper
from .ownership import is_local
from .sizing import SizeRecord, follow_width
from .typed import Attached, Items


class MarkerSettings(Attached[bpy.types.Object]):
    """What nodes, waypoints and the game's markers share."""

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
    next_id: int = integer("Next Id", "The id that the next new node or waypoint gets", 1)
    mesh: bpy.types.Object | None = PointerProperty(
        type=bpy.types.Object, name="Road Mesh", description="The object that a rebuild refreshes"
    )
    origin: str = StringProperty(
        name="Origin", description="Where an imported part lies in the world, as JSON"
    )


@holds(
    Branch,
    lead={"min": 0.0},
    open={
        "description": "Send cars down the branch. Key it to switch in mid-race",
        "options": {"ANIMATABLE"},
    },
)
class BranchSettings(Declared):
    to: int = reference("To", "The id of the branch's first node")
    mode: BranchMode
    open: bool


# The heading is the empty's own rotation.
@holds(
    Node,
    but=["heading"],
    on_change=side_keeper,
    width={"step": 10, "update": follow_width},
    bank={"get": get_bank, "set": set_bank},
)
class NodeSettings(MarkerSettings, MirrorRecord, SizeRecord, BankRecord, Declared):
    attached = bpy.types.Object, "trackwright_node"

    next: int = reference("Next", "The id of the next node")
    branch: BranchSettings = PointerProperty(
        type=BranchSettings, name="Branch", description="The other way on"
    )
    width: float
    racing_line: float
    bank: float
    pinned: bool
    corner: bool
    speed_limit: float
    use_speed_limit: bool
    manual_heading: bool = switch(
        "Manual Heading", "Face along the empty's X axis, not along the road"
    )


# Custom stays fourth, since a script may know a preset by its number.
_PRESETS = (*VEHICLE_CHOICES[:3], ("custom", "Custom", "Limits of your own"), *VEHICLE_CHOICES[3:])


def _get_top_speed(group: "VehicleSettings") -> float:
    return group.top_speed * unit_scale(bpy.context.scene)


def _set_top_speed(group: "VehicleSettings", speed: float) -> None:
    if is_local(group.id_data):
        write_fields(group, {"top_speed": speed}, unit_scale(bpy.context.scene))


@holds(Vehicle)
class VehicleSettings(Declared):
    preset: str = preset_choice("Vehicle", "The kind of car that races here", _PRESETS, VEHICLES)
    top_speed: float
    shown_top_speed: float = shown_speed(
        "Top Speed", "The fastest that the vehicle goes", _get_top_speed, _set_top_speed
    )


_LOOKS = (
    ("circuit", "Circuit", "Wide verges, kerbs at the apexes and exits, and a starting grid"),
    ("kart", "Kart Track", "Narrow verges, kerbs, a starting grid, and walls for barriers"),
    ("country", "Country Road", "A centre line and edge lines, with no kerbs and no start line"),
    ("rally", "Rally Stage", "Gravel verges, no lines or kerbs, and fences for barriers"),
    ("plain", "Plain", "A thin ribbon with lines and kerbs, and nothing beside it"),
    ("custom", "Custom", "Options of your own"),
)


@holds(Look)
class LookSettings(Declared):
    preset: str = preset_choice("Look", "The kind of road", _LOOKS, LOOKS)
    verge: float


# The name is the collection's.
@holds(
    Track,
    but=["name"],
    cut_tolerance={"default": 10.0},
    use_cut_tolerance={"description": "Allow this distance, not one track width"},
)
class TrackSettings(PartSettings, Declared):
    attached = bpy.types.Collection, "trackwright_track"

    start: int = reference("Start", "The id of the start node")
    next_marker_id: int = integer(
        "Next Marker Id", "The next new marker's id, once there are any", 0
    )
    full_name: str = StringProperty(
        name="Full Name", description="An imported name that is too long for a collection"
    )
    links: str = StringProperty(
        name="Links", description="Where each node last led, as JSON, to bridge deleted nodes"
    )
    live_mesh: bool = switch("Live Mesh", "Keep the road mesh in step with every edit of the track")
    had_mesh: bool = switch(
        "Had Mesh", "Tells a road mesh that was deleted from one yet to be built"
    )
    shape: TrackShape
    cut_rule: CutRule
    traffic: TrafficRule
    keep_optimal: bool
    use_cut_tolerance: bool
    vehicle: VehicleSettings = PointerProperty(
        type=VehicleSettings, name="Vehicle", description="The car that races here"
    )
    look: LookSettings = PointerProperty(
        type=LookSettings, name="Look", description="What the road's mesh shows"
    )


@holds(Link, lanes={"soft_max": 6})
class LinkSettings(Declared):
    target: int = reference("Target", "The id of the waypoint that the road leads to")
    one_way: bool
    extra: str = StringProperty(
        name="Properties", description="The artist's own values, as JSON", update=touch
    )


@holds(Waypoint)
class WaypointSettings(MarkerSettings, Declared):
    attached = bpy.types.Object, "trackwright_waypoint"

    links: Items[LinkSettings] = CollectionProperty(
        type=LinkSettings, name="Roads", description="Roads that start here"
    )


@holds(Roads, turn_points={"soft_max": 32})
class RoadsSettings(PartSettings, Declared):
    attached = bpy.types.Collection, "trackwright_roads"

    side: Side
