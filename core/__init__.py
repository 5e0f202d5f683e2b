"""Race tracks and city roads for games."""

from .check import check
from .diagnostics import Diagnostic
from .errors import TrackwrightError
from .formats import load, save
from .formats.runs import read_run, write_run
from .level import VEHICLES, Branch, Level, Link, Node, Roads, Track, Vehicle, Waypoint
from .line.speed import SpeedProfile, speed_profile
from .race.score import Score, score
from .race.standings import standings
from .race.tracker import Crossing, Tracker
from .recording import Event, Recording, Run
from .track.geometry import TrackGeometry, compile_track
from .track.lookup import Location, Locations, Locator
from .track.poses import Pose, grid_slots, pose_at

__all__ = [
    "VEHICLES",
    "Branch",
    "Crossing",
    "Diagnostic",
    "Event",
    "Level",
    "Link",
    "Location",
    "Locations",
    "Locator",
    "Node",
    "Pose",
    "Recording",
    "Roads",
    "Run",
    "Score",
    "SpeedProfile",
    "Track",
    "TrackGeometry",
    "Tracker",
    "TrackwrightError",
    "Vehicle",
    "Waypoint",
    "check",
    "compile_track",
    "grid_slots",
    "load",
    "pose_at",
    "read_run",
    "save",
    "score",
    "speed_profile",
    "standings",
    "write_run",
]
