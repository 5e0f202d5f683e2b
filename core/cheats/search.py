"""The search, from a track to its cheats."""

from collections.abc import Generator

from ..level import Track
from ..line.speed import speed_profile
from ..track.geometry import compile_track
from .found import Cheats


def search(track: Track) -> Generator[float, None, Cheats]:
    """It yields its progress, from 0 to 1. The track is the one that a race has."""
    yield 0.0
    lap = speed_profile(compile_track(track)).lap_time
    return Cheats(road_lap=lap, exploit=None, tempting=())
