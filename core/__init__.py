"""Race tracks and city roads for games."""

from . import interrupts as _interrupts  # noqa: F401 - It must act before the slow imports.
from .check import check
from .city.closures import open_roads
from .city.network import RoadNetwork, compile_roads
from .city.street_circuit import track_from_roads
from .diagnostics import Diagnostic
from .errors import TrackwrightError
from .formats import MapFrame, load, map_frame, save
from .formats.runs import read_run, write_run, write_trace
from .level import (
    LOOKS,
    VEHICLES,
    Branch,
    Level,
    Link,
    Look,
    Marker,
    Node,
    Origin,
    Roads,
    Track,
    Vehicle,
    Waypoint,
)
from .line.learn import LearnedLap, LearnedLine, learn_line
from .line.optimise import OptimisedLine, optimise_line
from .line.speed import SpeedProfile, speed_profile
from .mending.changes import Change
from .mending.whole import Fixed, fix_all
from .playtesting.results import Playtest
from .playtesting.running import playtest
from .playtesting.settings import PlaytestSettings
from .progress.score import Score, score
from .progress.standings import standings
from .progress.tracker import Crossing, Tracker
from .race.branches import BranchResult
from .race.results import CarResult, Results
from .race.settings import RaceSettings
from .race.simulation import CarState, Race
from .race.vehicle import Controls
from .recording import Event, Recording, Run
from .report import write_report
from .track.geometry import TrackGeometry, compile_track
from .track.lookup import Location, Locations, Locator
from .track.poses import Pose, grid_slots, pose_at
from .traffic.obstacles import Obstacle
from .traffic.report import TrafficReport
from .traffic.settings import TrafficSettings
from .traffic.simulation import CarPoses, Traffic, cars_that_fit

__version__ = "1.1.0"

__all__ = [
    "LOOKS",
    "VEHICLES",
    "Branch",
    "BranchResult",
    "CarPoses",
    "CarResult",
    "CarState",
    "Change",
    "Controls",
    "Crossing",
    "Diagnostic",
    "Event",
    "Fixed",
    "LearnedLap",
    "LearnedLine",
    "Level",
    "Link",
    "Location",
    "Locations",
    "Locator",
    "Look",
    "MapFrame",
    "Marker",
    "Node",
    "Obstacle",
    "OptimisedLine",
    "Origin",
    "Playtest",
    "PlaytestSettings",
    "Pose",
    "Race",
    "RaceSettings",
    "Recording",
    "Results",
    "RoadNetwork",
    "Roads",
    "Run",
    "Score",
    "SpeedProfile",
    "Track",
    "TrackGeometry",
    "Tracker",
    "TrackwrightError",
    "Traffic",
    "TrafficReport",
    "TrafficSettings",
    "Vehicle",
    "Waypoint",
    "cars_that_fit",
    "check",
    "compile_roads",
    "compile_track",
    "fix_all",
    "grid_slots",
    "learn_line",
    "load",
    "map_frame",
    "open_roads",
    "optimise_line",
    "playtest",
    "pose_at",
    "read_run",
    "save",
    "score",
    "speed_profile",
    "standings",
    "track_from_roads",
    "write_report",
    "write_run",
    "write_trace",
]
