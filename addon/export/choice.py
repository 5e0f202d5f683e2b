"""What an object is in a game, if the artist does not leave that to the export."""

from typing import Literal

import bpy

from ..scene.fields import choice
from ..scene.game_markers import is_game_marker
from ..scene.tags import role_of
from ..scene.transforms import lineage
from ..scene.typed import Attached

Use = Literal["auto", "out", "seen", "wall", "asphalt", "dirt", "grass", "ice"]


class GameUse(Attached[bpy.types.Object]):
    attached = bpy.types.Object, "trackwright_in_game"

    use: Use = choice(
        "In Game",
        "What this object and its children are in an exported game",
        ("auto", "Automatic", "Solid, unless it stands on a road, is tiny, or is cut out by alpha"),
        ("out", "Left Out", "Not in the game"),
        ("seen", "Seen Only", "Cars pass through it"),
        ("wall", "Solid", "Cars hit it, even on the road"),
        ("asphalt", "Asphalt", "Cars drive on it as on asphalt"),
        ("dirt", "Dirt", "Cars drive on it as on dirt"),
        ("grass", "Grass", "Cars drive on it as on grass"),
        ("ice", "Ice", "Cars drive on it as on ice"),
        update=lambda _settings, _context: None,
    )


def is_prop(obj: bpy.types.Object) -> bool:
    """Whether a bake made it, or it rides on something that a bake made."""
    return any(role_of(each) not in {"", "road", "scenery"} for each in lineage(obj))


def use_of(obj: bpy.types.Object) -> Use:
    """Its own, or else its nearest parent's. A game shows markers in its own way."""
    if is_prop(obj):
        return "out"
    for each in lineage(obj):
        if GameUse.is_on(each) and (use := GameUse.of(each).use) != "auto":
            return use
        if is_game_marker(each):
            return "out"
    return "auto"
