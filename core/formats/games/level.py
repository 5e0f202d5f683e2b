"""The level as every game's runtime reads it."""

from dataclasses import replace

from ...check import CompiledLevel
from ...city.closures import open_roads
from ...city.network import compile_roads
from ...errors import TrackwrightError
from ...level import Level, Roads, Track
from ..level_json import level_json

_TURN_POINTS = 25  # With fewer, a car would cut across the island of a roundabout.


def game_json(compiled: CompiledLevel, axes_name: str) -> bytes:
    """A level with no errors, as JSON with all the keys for games, whatever its version.

    Refuses a level with nothing to drive on, or whose first track the runtimes could not race.
    """
    level = compiled.level
    if not (level.tracks or level.roads.links):
        raise TrackwrightError("the level has no track and no roads to drive on")
    if level.tracks:
        _refuse_classic(level.tracks[0])
    if level.roads.links:
        level = replace(level, roads=_roads_to_drive(level))
        compiled = replace(compiled, roads=compile_roads(level.roads))
    return level_json(level, axes_name, compiled, all_keys=True)[0]


def _refuse_classic(track: Track) -> None:
    """Now, and not when the game starts: the runtimes have neither of those rules."""
    for value, name, instead in (
        (track.metric, "Progress (metric)", "Station"),
        (track.cut_rule, "Cut Rule (cut_rule)", "Distance or Checkpoints"),
    ):
        if value == "classic":
            raise TrackwrightError(
                f"the {name} of {track.name} is Classic, which a game cannot track cars by; "
                f"set it to {instead}"
            )


def _roads_to_drive(level: Level) -> Roads:
    """Without the streets that a track closes to traffic."""
    try:
        roads = open_roads(level)
    except TrackwrightError:  # The tracks close every street, and the race needs none.
        return Roads()
    return replace(roads, turn_points=max(roads.turn_points, _TURN_POINTS))
