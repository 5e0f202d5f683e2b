"""A Godot 4 project: the add-on, a game that is the user's to change, and the level."""

import re
from collections.abc import Mapping

from ..format import Export, Format, Output, Writer
from .gltf import glb
from .level import game_json
from .level_warnings import level_warnings
from .models import model_of
from .shipped import shipped

_ADDON = "addons/trackwright/"
_LEVEL = "trackwright/level.trackwright"
_MODEL = "trackwright/level.glb"
_CLASSES = ".godot/global_script_class_cache.cfg"

# Jolt races as well, but on a busy machine its threads can fall behind a hurried autopilot.
_PROJECT = """\
config_version=5

[application]

config/name={name}
run/main_scene="res://trackwright/game/main.tscn"
run/print_header=false
config/features=PackedStringArray("4.6", "GL Compatibility")

[display]

window/size/viewport_width=1280
window/size/viewport_height=720
window/stretch/mode="canvas_items"
window/stretch/aspect="expand"

[editor_plugins]

enabled=PackedStringArray("res://addons/trackwright/plugin.cfg")

[physics]

3d/physics_engine="GodotPhysics3D"
common/physics_interpolation=true

[rendering]

renderer/rendering_method="gl_compatibility"
renderer/rendering_method.mobile="gl_compatibility"
anti_aliasing/quality/msaa_3d=2
"""

# Godot would round a long road's points to centimetres and thin it out, and paint would sink in.
_MODEL_SETTINGS = """\
[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

meshes/generate_lods=false
meshes/force_disable_compression=true
"""

_CLASS = """{{
"base": &"{base}",
"class": &"{name}",
"icon": "",
"is_abstract": false,
"is_tool": {tool},
"language": &"GDScript",
"path": "res://{path}"
}}"""


def _write(export: Export) -> Output:
    compiled, level = export.compiled(), export.level
    files = shipped("godot")
    name = level.tracks[0].name if level.tracks else "Town"
    files["project.godot"] = _PROJECT.format(name=_quoted(name)).encode()
    files[f"{_MODEL}.import"] = _MODEL_SETTINGS.encode()
    files[_CLASSES] = _class_list(files).encode()
    starters = frozenset(path for path in files if not path.startswith(_ADDON))
    files[_LEVEL] = game_json(compiled, "godot")
    files[_MODEL] = glb(model_of(export, compiled))
    return Output(files, level_warnings(compiled), starters)


def _quoted(text: str) -> str:
    """On one line, since it names a window and the folder of saved games."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return '"{}"'.format((line[:60] or "Track").replace("\\", "\\\\").replace('"', '\\"'))


def _class_list(files: Mapping[str, bytes]) -> str:
    """What the editor writes when it first opens a project. With it, the game runs before that."""
    entries = []
    for path, data in files.items():
        text = data.decode() if path.endswith(".gd") else ""
        if found := re.search(r"^class_name (\w+)\s+extends (\w+)", text, re.MULTILINE):
            tool = "true" if text.startswith("@tool") else "false"
            entries.append(_CLASS.format(name=found[1], base=found[2], tool=tool, path=path))
    return f"list=[{', '.join(entries)}]\n"


_WRITER = Writer(
    name="godot",
    label="Godot Project",
    description="A Godot 4 project that plays the level, with an add-on for your own game",
    write=_write,
)
FORMAT = Format("godot", "Godot", writers=(_WRITER,))
