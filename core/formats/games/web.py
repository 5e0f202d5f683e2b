"""A folder whose index.html plays the level: a Phaser game on its Tiled map."""

import json

from ...level import Vehicle
from ..axes import AXES
from ..format import Export, Format, Output, Writer
from ..records import to_record
from ..tiled.maps import new_tmj
from .layers import layered
from .level import game_json
from .level_warnings import level_warnings
from .models import model_of
from .shipped import RUNTIMES, shipped

_STARTERS = frozenset(
    {"index.html", "game.js", "race.js", "car.js", "view.js", "hud.js", "package.json"}
)
_ONLY_FOR_CHECKS = "globals.d.ts"


def _write(export: Export) -> Output:
    compiled, level = export.compiled(), export.level
    files = shipped("web")
    del files[_ONLY_FOR_CHECKS]
    files |= {f"typescript/{name}": data for name, data in shipped("typescript").items()}
    files["typescript/LICENSE"] = (RUNTIMES / "LICENSE").read_bytes()
    files["level.json"] = game_json(compiled, "blender")
    files["level.tmj"] = new_tmj(compiled)
    vehicle = level.tracks[0].vehicle if level.tracks else Vehicle()
    data = {
        "level": json.loads(files["level.json"]),
        "map": json.loads(files["level.tmj"]),
        "vehicle": to_record(vehicle, "", AXES["blender"]),
        "scenery": layered(model_of(export, compiled), vehicle.length),
    }
    files["level.js"] = _script(data)
    return Output(files, level_warnings(compiled), _STARTERS)


def _script(data: object) -> bytes:
    """A page that is opened from a disk may run scripts, but may read no other file.

    The data is one string of ASCII with no `<`, so it stays text even if it is pasted into HTML.
    """
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    quoted = text.replace("\\", "\\\\").replace("'", "\\'").replace("<", "\\x3c")
    return (
        f"// Each export writes this file again.\nconst DATA = JSON.parse('{quoted}');\n".encode()
    )


_WRITER = Writer(
    name="web",
    label="Web Page",
    description="A page that plays the level in a browser, with Phaser",
    write=_write,
)
FORMAT = Format("web", "Web", writers=(_WRITER,))
