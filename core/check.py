"""Compiling and checking a whole level."""

from dataclasses import dataclass

from .city.network import RoadNetwork, compile_roads
from .diagnostics import Diagnostic, diagnose
from .level import Level
from .malformed import well_formed
from .out_of_range import bad_settings
from .track.geometry import TrackGeometry, compile_track


@dataclass(frozen=True, eq=False)
class CompiledLevel:
    level: Level
    tracks: tuple[TrackGeometry, ...]
    roads: RoadNetwork
    strays: tuple[Diagnostic, ...] = ()
    """For whatever the level holds in the place of a track or of roads, and for its origin."""

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        found = [*self.strays, *(each for part in self.tracks for each in part.diagnostics)]
        found += self.roads.diagnostics
        return tuple(sorted(found, key=lambda each: each.severity != "error"))


def compile_level(level: Level) -> CompiledLevel:
    level, found = well_formed(level, Level)
    if level.origin:
        found += bad_settings(level.origin, "origin's ")
    return CompiledLevel(
        level,
        tuple(map(compile_track, level.tracks)),
        compile_roads(level.roads),
        diagnose(found, {"bad_value": "error"}, "Level"),
    )


def check(level: Level) -> tuple[Diagnostic, ...]:
    """The diagnostics of every track and of the roads, errors first."""
    return compile_level(level).diagnostics
