"""Real Tiled, and the libraries that games read its maps with."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytiled_parser
import pytmx

import debian13

from .shared import require

VERSIONS = ("1.8", "1.11")
READERS = ("Tiled 1.8", "Tiled 1.11", "PyTMX", "pytiled-parser")


def run_tiled(version, program, *arguments, folder, launcher=()):
    """Run `tiled` or `tmxrasterizer` in `folder`, which is one of the few that 1.11 sees."""
    if version == "1.8":
        require(shutil.which(program), f"needs {program} on the PATH: run `.ci/run install`")
        command = [program]
    else:
        require(debian13.is_ready(), debian13.MISSING)
        command = debian13.command(program, folder=Path(folder))
    done = subprocess.run(
        [*launcher, *command, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode == 0, f"{program} {version} failed: {done.stdout}{done.stderr}"
    return done.stdout


def resave(version, source, target):
    """Open a map in Tiled and save it, in the format of `target`."""
    source, target = Path(source).resolve(), Path(target).resolve()
    kind = "tmx" if target.suffix == ".tmx" else "json"
    run_tiled(version, "tiled", "--export-map", kind, source, target, folder=source.parent)
    return target


_RESIZE = """
tiled.assetOpened.connect(map => {
    map.resize(Qt.size(%d, %d), Qt.point(%d, %d));
    tiled.trigger("Save");
    Qt.callLater(() => tiled.trigger("Quit"));
});
"""


def resize(path, size, offset):
    """Resize Map in Tiled 1.8, in tiles. Only the editor has it, so an extension asks for it."""
    # The editor looks for news and updates as it starts, so it gets no network.
    require(shutil.which("bwrap"), "needs bubblewrap: run `.ci/run install`")
    with tempfile.TemporaryDirectory() as settings:
        extensions = Path(settings, "tiled", "extensions")
        extensions.mkdir(parents=True)
        (extensions / "resize.js").write_text(_RESIZE % (*size, *offset))
        homes = [f"XDG_{each}_HOME={settings}" for each in ("CONFIG", "DATA", "CACHE")]
        launcher = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "env", *homes]
        run_tiled("1.8", "tiled", "--new-instance", path, folder=path.parent, launcher=launcher)


def read_with(reader, path):
    """The map's properties, and `(type, x, y, properties)` for each object."""
    if reader == "PyTMX":
        tiled = pytmx.TiledMap(str(path))
        return tiled.properties, [(o.type, o.x, o.y, o.properties) for o in tiled.objects]
    if reader == "pytiled-parser":
        tiled = pytiled_parser.parse_map(Path(path))
        objects = [o for layer in tiled.layers for o in getattr(layer, "tiled_objects", ())]
        return tiled.properties, [(o.class_, *o.coordinates, o.properties) for o in objects]
    with tempfile.TemporaryDirectory() as folder:
        saved = resave(reader.removeprefix("Tiled "), path, Path(folder) / "saved.json")
        document = json.loads(saved.read_text(encoding="utf-8"))

    def properties(owner):
        return {each["name"]: each["value"] for each in owner.get("properties", ())}

    objects = [o for layer in document["layers"] for o in layer.get("objects", ())]
    return properties(document), [(o["type"], o["x"], o["y"], properties(o)) for o in objects]


def node_coordinates(path, readers=READERS, kind="node"):
    """For each reader, `(id, x, y, z)` in world metres of every node, or every "waypoint".

    They come from the objects' pixels, in the map's order. PyTMX is left out for TMJ, which it
    does not read.
    """
    found = {}
    for reader in readers:
        if reader == "PyTMX" and Path(path).suffix != ".tmx":
            continue
        frame, objects = read_with(reader, path)
        scale = frame["tw_pixels_per_metre"]
        left, top = frame["tw_origin_x"], frame["tw_origin_y"]
        found[reader] = [
            (int(properties["tw_id"]), left + x / scale, top - y / scale, properties["tw_z"])
            for type_, x, y, properties in objects
            if type_ == kind
        ]
    return found
