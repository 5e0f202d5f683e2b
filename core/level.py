"""The authored data. Nothing here is derived, and nothing is checked until it is compiled.

Units are metres, seconds and m/s, with Z up. Angles are degrees, anticlockwise from +X.
This is the one place where a field is declared: `fields.Field` explains the options.
"""
# ruff: noqa: RUF009 - `declare` makes a dataclass field.

from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from operator import neg
from typing import Any, Literal, cast

from . import inputs
from .errors import TrackwrightError
from .fields import declare
from .limits import FARTHEST, STEEPEST_BANK
from .line_text import mirrored
from .ranges import NOT_NEGATIVE, POSITIVE, Range

Vec3 = tuple[float, float, float]
BranchMode = Literal["lever", "lead", "chance"]
Metric = Literal["station", "classic"]
CutRule = Literal["distance", "classic", "checkpoints"]
TrackShape = Literal["straight", "smooth"]
Surface = Literal["asphalt", "dirt", "grass", "ice"]
Span = Literal["ground", "bridge", "tunnel", "jump"]
Barrier = Literal["none", "left", "right", "both"]
Control = Literal["none", "stop", "light", "minor_stop"]
RoadType = Literal["dirt", "street", "highway"]
RoadSpan = Literal["ground", "bridge", "tunnel"]
TrafficRule = Literal["ignore", "keep_off", "share"]
Side = Literal["right", "left"]
Properties = Mapping[str, Any]
"""The artist's own values by name: text, numbers, booleans, and lists or mappings of them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Vehicle:
    """A car's size and limits. The defaults are the touring car."""

    length: float = declare(4.5, "The body's length", unit="m", range=POSITIVE)
    width: float = declare(1.8, "The body's width", unit="m", range=POSITIVE)
    wheelbase: float = declare(2.7, "The distance between the axles", unit="m", range=POSITIVE)
    grip: float = declare(
        12.0, "The most that the tyres give, in any direction", unit="m/s²", range=POSITIVE
    )
    acceleration: float = declare(
        6.0, "The most that the engine gives", unit="m/s²", range=POSITIVE
    )
    braking: float = declare(11.0, "The most that the brakes give", unit="m/s²", range=POSITIVE)
    top_speed: float = declare(
        70.0, "The speed at the end of a long straight", unit="m/s", range=POSITIVE
    )
    steering: float = declare(
        35.0,
        "The front wheels' angle at full lock",
        unit="°",
        range=Range(0.0, 90.0, above=True, below=True),
    )


VEHICLE_CHOICES = (
    ("kart", "Kart", "Small, slow and nimble"),
    ("touring", "Touring Car", "A racing saloon"),
    ("formula", "Formula", "An open-wheeler with great grip and power"),
    ("model", "Model", "A 1:10 car, for a slot-car or radio-control track"),
)
"""Each of `VEHICLES`, with its label and its description."""

VEHICLES: Mapping[str, Vehicle] = {
    "kart": Vehicle(
        length=1.9,
        width=1.3,
        wheelbase=1.05,
        grip=14.0,
        acceleration=5.0,
        braking=9.0,
        top_speed=30.0,
    ),
    "touring": Vehicle(),
    "formula": Vehicle(
        length=5.2,
        width=1.9,
        wheelbase=3.3,
        grip=25.0,
        acceleration=11.0,
        braking=24.0,
        top_speed=90.0,
        steering=30.0,
    ),
    "model": Vehicle(
        length=0.45,
        width=0.18,
        wheelbase=0.27,
        grip=9.0,
        acceleration=5.0,
        braking=7.0,
        top_speed=8.0,
    ),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Look:
    """What a track's mesh shows. Sizes are shares of the road's width, so they suit any scale."""

    thickness: float = declare(
        0.0,
        "How far the road's sides go down, as a share of its width",
        range=Range(0.0, 1.0),
        since=2,
    )
    verge: float = declare(
        0.0,
        "The level strip on each side, as a share of the road's width",
        range=Range(0.0, 1.0),
        since=2,
    )
    verge_style: Literal["grass", "gravel"] = declare(
        "grass", "What the verges are made of", since=2
    )
    kerbs: Literal["inside", "racing", "none"] = declare(
        "inside",
        "Where asphalt gets kerbs",
        wording={
            "inside": ("Inside", "Along the inside of every bend"),
            "racing": ("Apex and Exit", "Inside the tighter bends, and outside where cars leave"),
            "none": ("None", "Nowhere"),
        },
        since=2,
    )
    edge_lines: bool = declare(True, "Paint a line along each edge of the asphalt", since=2)
    centre_line: bool = declare(False, "Paint dashes along the middle of the asphalt", since=2)
    start_line: bool = declare(True, "Paint the start line, and a sprint's finish", since=2)
    grid_marks: bool = declare(False, "Paint the cars' places on the starting grid", since=2)
    barrier_style: Literal["rail", "wall", "fence"] = declare(
        "rail",
        "What stands along the stretches that have a barrier",
        label="Barriers",
        wording={
            "rail": ("Rail", "A steel rail on posts"),
            "wall": ("Wall", "Low blocks in blue and white"),
            "fence": ("Fence", "Wooden rails on posts"),
        },
        since=2,
    )
    uvs: Literal["auto", "metres", "widths"] = declare(
        "auto",
        "What one unit of the road's UV map stands for. U runs across the road, and V along it",
        label="UVs",
        wording={
            "auto": ("Automatic", "Metres on a smooth track, and road widths on a straight one"),
            "metres": ("Metres", "For a texture that repeats, such as asphalt"),
            "widths": ("Road Widths", "For a picture of the whole road, from edge to edge"),
        },
        since=2,
    )
    structures: bool = declare(
        True,
        "Build the decks of bridges and the tubes of tunnels. A town's streets have their own",
        label="Bridges and Tunnels",
        since=2,
    )
    surface: bool = declare(
        True,
        "Build the road's own surface. Without it, the paint lies on a road that is there already",
        since=2,
    )


LOOKS: Mapping[str, Look] = {
    "plain": Look(),
    "circuit": Look(thickness=0.05, verge=0.3, kerbs="racing", grid_marks=True, uvs="metres"),
    "kart": Look(
        thickness=0.04,
        verge=0.25,
        kerbs="racing",
        grid_marks=True,
        barrier_style="wall",
        uvs="metres",
    ),
    "country": Look(
        thickness=0.05, verge=0.15, kerbs="none", centre_line=True, start_line=False, uvs="metres"
    ),
    "rally": Look(
        thickness=0.04,
        verge=0.2,
        verge_style="gravel",
        kerbs="none",
        edge_lines=False,
        barrier_style="fence",
        uvs="metres",
    ),
}


def _other_side(barrier: Barrier) -> Barrier:
    return "left" if barrier == "right" else "right" if barrier == "left" else barrier


@dataclass(frozen=True, slots=True)
class Branch:
    """A fork's alternate way on, and what sends a car down it."""

    to: int
    mode: BranchMode = declare(
        "lever",
        "What sends a car down the branch",
        wording={
            "lever": ("Lever", "A switch, set by the game or keyed in the timeline"),
            "lead": ("Lead", "Opens to cars that the player leads by a distance"),
            "chance": ("Chance", "Taken at random"),
        },
    )
    probability: float = declare(
        0.5, "The share of cars that take the branch", range=Range(0.0, 1.0)
    )
    lead: float = declare(50.0, "How far ahead the player must be to open the branch", unit="m")
    # A bake goes by a lever's keys, where it has any, so it looks at levers by itself.
    open: bool = declare(False, "Whether a lever sends cars down the branch", baked=False)
    name: str = declare("", "What messages and results call the branch", baked=False, since=2)


USUAL_WIDTH = 10.0


@dataclass(frozen=True, slots=True)
class Node:
    """A point on a track's centre line, with a gate across it."""

    id: int
    position: Vec3
    width: float = declare(USUAL_WIDTH, "The road's width at this node", unit="m", range=POSITIVE)
    racing_line: float = declare(
        0.0,
        "Where the racing line crosses the gate, from -1 at the left edge to 1 at the right",
        range=Range(-1.0, 1.0),
        carried=False,
        reverse=neg,
        mirror=neg,
    )
    heading: float | None = declare(
        None,
        "Which way the gate faces, anticlockwise from +X as seen from above. "
        "The default is the bisector of its neighbours",
        unit="°",
        range=Range(-FARTHEST),
        reverse=lambda degrees: degrees + 180.0,
    )
    next: int | None = None
    branch: Branch | None = None
    pinned: bool = declare(
        False,
        "Keep this racing-line point when optimising or learning the line",
        label="Pin",
        baked=False,
    )
    properties: Properties = declare({}, "The artist's own values", baked=False)
    name: str = declare("", "What messages and results call the node", baked=False, since=2)
    corner: bool = declare(False, "Keep a sharp turn here, on a smooth track", since=2)
    bank: float = declare(
        0.0,
        "The road's tilt. A positive bank raises the right edge, which suits a left turn",
        unit="°",
        range=Range(-STEEPEST_BANK, STEEPEST_BANK),
        reverse=neg,
        mirror=neg,
        since=2,
    )
    steer: float = declare(
        0.0,
        "Turn a smooth road to the left here, from its automatic heading. "
        "Insert sets it where that keeps the road as it was",
        unit="°",
        range=Range(-90.0, 90.0),
        along="node",
        mirror=neg,
        since=2,
    )
    line_between: str = declare(
        "",
        "What the racing line does between this node and the next, as it was optimised or learned",
        mirror=mirrored,
        since=2,
    )
    surface: Surface = declare(
        "asphalt",
        "What the road is made of, as far as the next node",
        along="stretch",
        since=2,
    )
    span: Span = declare(
        "ground",
        "What carries the road as far as the next node",
        wording={
            "ground": ("Ground", "It lies on the terrain"),
            "bridge": ("Bridge", "A deck on piers, with the terrain left as it is"),
            "tunnel": ("Tunnel", "A tube through the terrain"),
            "jump": ("Jump", "A gap with no road"),
        },
        along="stretch",
        since=2,
    )
    barrier: Barrier = declare(
        "none",
        "The side that has a barrier, as far as the next node",
        along="stretch",
        reverse=_other_side,
        mirror=_other_side,
        since=2,
    )
    speed_limit: float | None = declare(
        None,
        "The speed that cars keep to, as far as the next node",
        unit="m/s",
        range=POSITIVE,
        along="stretch",
        since=2,
    )
    checkpoint: bool = declare(
        False, "Cars must pass this gate, where the cut rule is Checkpoints", since=2
    )


@dataclass(frozen=True, slots=True)
class Marker:
    """A thing of the game's on a track, such as an item box."""

    id: int
    """Its own among the track's markers. A node may have the same."""
    kind: str = declare(
        cast(str, MISSING), "A boost speeds cars up. An item, or any other word, is for the game"
    )
    position: Vec3 = declare(cast(Vec3, MISSING), "Where its middle is")
    heading: float = declare(
        0.0,
        "Which way it faces, anticlockwise from +X as seen from above",
        unit="°",
        range=Range(-FARTHEST),
    )
    size: float = declare(3.0, "How wide it is", unit="m", range=POSITIVE)
    properties: Properties = declare({}, "The artist's own values", baked=False)


@dataclass(frozen=True, slots=True)
class Track:
    """A circuit, where `next` leads back to the start, or else a sprint."""

    name: str = declare("Track", "What messages and results call it", baked=False)
    start: int | None = None
    """None starts at the first node listed."""
    nodes: tuple[Node, ...] = ()
    run_off: float = declare(
        3.0,
        "How far outside the edges a car is still tracked",
        label="Run-off",
        unit="m",
        range=NOT_NEGATIVE,
    )
    cut_tolerance: float | None = declare(
        None,
        "The distance that a car may save by leaving the road. The default is one track width",
        unit="m",
        range=NOT_NEGATIVE,
    )
    metric: Metric = declare(
        "station",
        "How race progress is measured",
        label="Progress",
        wording={
            "station": ("Station", "Interpolate between gates: continuous through corners"),
            "classic": ("Classic", "Project onto the link, as node-chain games do"),
        },
    )
    cut_rule: CutRule = declare(
        "distance",
        "What counts as cutting the track",
        wording={
            "distance": ("Distance", "Saving more than the tolerance by leaving the road"),
            "classic": ("Classic", "Touching a node that is no neighbour of the last"),
            "checkpoints": ("Checkpoints", "Missing a checkpoint. Any way between them counts"),
        },
        words_since={"checkpoints": 2},
    )
    vehicle: Vehicle = Vehicle()
    """The car that races here, whose limits give the speed profile."""
    shape: TrackShape = declare(
        "straight",
        "How the road runs from node to node",
        wording={
            "straight": ("Straight", "A straight link from each node to the next"),
            "smooth": ("Smooth", "One curve through the nodes"),
        },
        since=2,
    )
    keep_optimal: bool = declare(
        False,
        "Find the smoothest racing line again whenever the track changes. Pinned nodes stay",
        since=2,
    )
    look: Look = declare(Look(), "What the road's mesh shows", baked=False, since=2)
    off_road: Surface = declare(
        "grass", "What the ground beside the road is like to drive on", label="Off Road", since=2
    )
    markers: tuple[Marker, ...] = declare((), "The game's things on and beside the road", since=2)
    traffic: TrafficRule = declare(
        "ignore",
        "What a town's traffic does where this track runs along its streets",
        wording={
            "ignore": ("Ignore", "Traffic and racers do not see each other"),
            "keep_off": ("Keep Off", "The streets are closed to traffic"),
            "share": ("Share", "Traffic and racers drive the streets together, and see each other"),
        },
        since=2,
    )


def _has_lights(waypoint: "Waypoint") -> bool:
    return waypoint.control == "light"


@dataclass(frozen=True, slots=True)
class Waypoint:
    """A point on the middle of a road."""

    id: int
    position: Vec3
    control: Control = declare(
        "none",
        "What governs the junction",
        wording={
            "none": ("None", "Minor roads, and turns across traffic, yield"),
            "stop": ("Stop Sign", "Every car stops, then goes in order of arrival"),
            "light": ("Traffic Light", "The arms take turns"),
            "minor_stop": ("Stop on Minor Roads", "Minor roads stop, and the major road drives on"),
        },
        words_since={"minor_stop": 2},
    )
    spawn: bool = declare(
        True, "Let cars start on the roads that leave this waypoint", label="Cars Start Here"
    )
    green: float = declare(
        15.0, "How long each phase is green", unit="s", range=Range(1.0), applies=_has_lights
    )
    yellow: float = declare(
        3.0, "How long each phase is yellow", unit="s", range=NOT_NEGATIVE, applies=_has_lights
    )
    all_red: float = declare(
        2.0,
        "How long all arms are red between phases",
        unit="s",
        range=NOT_NEGATIVE,
        applies=_has_lights,
    )
    properties: Properties = declare({}, "The artist's own values", baked=False)
    portal: bool = declare(
        False, "At a road's end, cars leave the map here and others enter it", since=2
    )
    corner: bool = declare(False, "Keep a sharp turn here, on smooth roads", since=2)


@dataclass(frozen=True, slots=True)
class Link:
    """A road between two waypoints. A one-way road runs from `source` to `target`."""

    source: int
    target: int
    lanes: int = declare(1, "Lanes in each direction", range=Range(1, 16))
    lane_width: float = declare(3.5, "The width of one lane", unit="m", range=POSITIVE)
    median: float = declare(0.0, "The gap between the two directions", unit="m", range=NOT_NEGATIVE)
    speed_limit: float = declare(
        13.9, "The speed that traffic keeps to", unit="m/s", range=Range(0.0, 150.0, above=True)
    )
    type: RoadType = declare(
        "street",
        "The class of road. Minor roads yield to major ones",
        wording={
            "dirt": ("Dirt", "A slow, narrow road"),
            "street": ("Street", "A town street"),
            "highway": ("Highway", "A fast road of several lanes"),
        },
    )
    one_way: bool = declare(
        False, "Carry traffic in the road's own direction only", label="One-Way"
    )
    name: str = declare("", "The street's name", baked=False, since=2)
    priority: int = declare(
        0,
        "Where roads meet with no light, the one with the higher number has right of way",
        range=Range(-100, 100),
        since=2,
    )
    span: RoadSpan = declare(
        "ground",
        "What carries the road",
        wording={
            "ground": ("Ground", "It lies on the terrain"),
            "bridge": ("Bridge", "A deck on piers, with the terrain left as it is"),
            "tunnel": ("Tunnel", "A tube through the terrain"),
        },
        since=2,
    )
    pavement: float = declare(
        0.0,
        "The width of the raised footway on each side",
        unit="m",
        range=NOT_NEGATIVE,
        baked=False,
        since=2,
    )
    properties: Properties = declare({}, "The artist's own values", baked=False, since=2)


@dataclass(frozen=True, slots=True)
class Roads:
    """A level's road network."""

    side: Side = declare(
        "right",
        "The side of the road that traffic keeps to",
        label="Drive On",
        wording={"right": ("Right", "Right-hand traffic"), "left": ("Left", "Left-hand traffic")},
    )
    waypoints: tuple[Waypoint, ...] = ()
    links: tuple[Link, ...] = ()
    turn_points: int = declare(
        9, "How many points draw each turn", range=Range(2, 256), baked=False
    )
    shape: TrackShape = declare(
        "straight",
        "How the roads run from waypoint to waypoint",
        wording={
            "straight": ("Straight", "Straight links, with each bend rounded"),
            "smooth": ("Smooth", "One curve through the waypoints"),
        },
        since=2,
    )


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a level's (0, 0, 0) lies in the file that it came from. It is never rounded."""

    position: Vec3 = (0.0, 0.0, 0.0)
    """Add this to a place in the level to get the file's own. On the globe it is only a height."""
    latitude: float | None = declare(
        None, "Of the origin on the globe, where +Y is north", unit="°", range=Range(-90.0, 90.0)
    )
    longitude: float | None = declare(
        None, "Of the origin on the globe, where +X is east", unit="°", range=Range(-180.0, 180.0)
    )
    scale: float = declare(
        1.0, "Metres in the level for each metre on the globe", range=POSITIVE, since=2
    )
    credit: str = declare("", "What the licence of the data asks you to show with it", since=2)


@dataclass(frozen=True, slots=True)
class Level:
    """Everything that an artist authors."""

    tracks: tuple[Track, ...] = ()
    roads: Roads = Roads()
    origin: Origin | None = declare(
        None, "Where it lies, if it came from a map or from far-off coordinates", since=2
    )

    def track(self, name: str | None = None) -> Track:
        """The track of that name, or the first one."""
        if not isinstance(name, str | None):
            inputs.refuse(name, "A track's name", "text")
        tracks = inputs.require_each(self.tracks, Track, "the level's tracks")
        if not tracks:
            raise TrackwrightError("The level has no track.")
        for track in tracks:
            if name is None or (isinstance(track.name, str) and track.name == name):
                return track
        names = ", ".join(repr(track.name) for track in tracks)
        raise TrackwrightError(f"The level has no track named {name!r}; it has {names}.")
