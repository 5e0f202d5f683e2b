"""The level as every game's runtime reads it."""

from ...check import compile_level
from ...diagnostics import refuse_errors
from ...level import Level
from ..level_json import level_json


def game_json(level: Level, axes_name: str) -> bytes:
    """Level JSON with all the keys for games, whatever its version. Refuses a level with errors."""
    compiled = compile_level(level)
    refuse_errors(compiled.diagnostics, "export a level")
    return level_json(level, axes_name, compiled, all_keys=True)
