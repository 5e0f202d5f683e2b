"""Bringing a map's own properties to the newest version, for an import and a merge alike."""

from typing import Any

from ...level import Level, Link, Marker, Node, Roads, Track, Waypoint
from ..migrations import Step, check_version, migrate, steps_from
from .model import PREFIX, TiledMap
from .own_level import AUTHORED_ROLES
from .properties import field_properties, from_properties, to_properties

VERSION_KEY = f"{PREFIX}version"
_PARTS = {"node": Node, "marker": Marker, "waypoint": Waypoint, "road": Link}


def migrate_map(tiled: TiledMap) -> None:
    """Refuses a newer version. A map that records none counts as version 1."""
    version = tiled.properties.get(VERSION_KEY)
    steps = steps_from(1 if version is None else check_version(version, VERSION_KEY))
    if not steps:
        return
    for kind in (Level, Roads):
        tiled.properties = _migrated(kind, tiled.properties, steps)
    for layer in tiled.layers:
        if layer.role == "nodes":
            layer.properties = _migrated(Track, layer.properties, steps)
        for each in layer.objects:
            if each.type == AUTHORED_ROLES.get(layer.role or ""):
                each.properties = _migrated(_PARTS[each.type], each.properties, steps)


def _migrated(kind: type, flat: dict[str, Any], steps: list[Step]) -> dict[str, Any]:
    ours = field_properties(flat)
    record = from_properties(ours, "")
    if record.keys() >= set("xyz"):
        record["position"] = [record.pop(axis) for axis in "xyz"]
    theirs = {name: value for name, value in flat.items() if name not in ours}
    return to_properties(migrate(kind, record, steps)) | theirs
