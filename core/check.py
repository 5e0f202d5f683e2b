"""Compiling and checking a whole level."""

from dataclasses import dataclass

from .city.network import RoadNetwork, compile_roads
from .diagnostics import Diagnostic
from .level import Level
from .track.geometry import TrackGeometry, compile_track


@dataclass(frozen=True, eq=False)
class CompiledLevel:
    level: Level
    tracks: tuple[TrackGeometry, ...]
    roads: RoadNetwork

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        found = [each for part in self.tracks for each in part.diagnostics]
        found += self.roads.diagnostics
        return tuple(sorted(found, key=lambda each: each.severity != "error"))


def compile_level(level: Level) -> CompiledLevel:
    return CompiledLevel(level, tuple(map(compile_track, level.tracks)), compile_roads(level.roads))


def check(level: Level) -> tuple[Diagnostic, ...]:
    """The diagnostics of every track and of the roads, errors first."""
    return compile_level(level).diagnostics
