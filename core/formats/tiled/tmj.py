"""Writing TMJ, Tiled's JSON."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from ...errors import TrackwrightError
from ..json_text import Block, format_json, parse_json
from .model import NEW_MAP, OBJECT_LOOKS, PREFIX, Kept, Layer, MapObject, Revision, typed

_OUR_KEYS = ("id", "name", "type", "offsetx", "offsety", "properties", "objects", "layers")
"""Of a layer. Its others are the artist's."""

_Record = Mapping[str, Any]


def write_tmj(revision: Revision, earlier: bytes | None) -> bytes:
    root = Block(parse_json(earlier) if earlier else {"type": "map", **NEW_MAP, "tilesets": []})
    root |= revision.counts
    kept = [each for each in _entries(root) if not each["name"].startswith(PREFIX)]
    root["properties"] = kept + _properties(revision.properties, {})
    layers = _revised(root.get("layers", []), revision, itertools.count())
    root["layers"] = layers + [_layer(each, {}) for each in revision.added]
    try:
        return format_json(root)
    except ValueError:
        raise TrackwrightError("it holds NaN or an infinity, which JSON does not allow") from None


def _revised(layers: list[_Record], revision: Revision, indices: Iterator[int]) -> list[Block]:
    """Replace layers where they stand, counting them in the order of `TiledMap.layers`."""
    revised: list[Block] = []
    for layer in map(Block, layers):
        if "layers" in layer:
            layer["layers"] = _revised(layer["layers"], revision, indices)
        replacements = revision.replaced.get(next(indices))
        if replacements is None:
            revised.append(layer)
        elif replacements:
            revised += [_layer(each, {}) for each in replacements[:-1]]
            revised.append(_layer(replacements[-1], layer))
    return revised


def _layer(layer: Layer, old: _Record) -> Block:
    record = Block(id=layer.id, name=layer.name, type=layer.kind, x=0, y=0, opacity=1, visible=True)
    if any(layer.own_offset):
        record |= zip(("offsetx", "offsety"), layer.own_offset, strict=True)
    record["properties"] = _properties(layer.properties, old)
    if layer.kind == "objectgroup":
        earlier = old.get("objects", [])
        objects = [
            _object(each, {} if each.forerunner is None else earlier[each.forerunner])
            for each in layer.objects
        ]
        objects += [earlier[index] for index in layer.kept_objects]
        if not old or "color" in old:
            record["color"] = layer.colour
        record |= {"draworder": "topdown", "objects": objects}
    record |= {key: value for key, value in old.items() if key not in _OUR_KEYS}
    if layer.image:
        width, height = layer.image_size
        record |= {"image": layer.image, "imagewidth": width, "imageheight": height}
    return record


def _object(source: MapObject, old: _Record) -> dict[str, Any]:
    keys = ("id", "name", "type", "x", "y", "width", "height", "rotation")
    record = {key: getattr(source, key) for key in keys} | {"visible": True}
    record |= {key: old[key] for key in OBJECT_LOOKS if key in old}
    if source.shape == "point":
        record["point"] = True
    elif source.points:
        record[source.shape] = [{"x": x, "y": y} for x, y in source.points]
    if source.properties:
        record["properties"] = _properties(source.properties, old)
    return record


def _entries(owner: _Record) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = owner.get("properties", [])
    if isinstance(entries, dict):
        raise TrackwrightError("it is from a Tiled older than 1.2; save it in a newer one first")
    return entries


def _properties(properties: Mapping[str, Any], old: _Record) -> list[dict[str, Any]]:
    inherits = any(isinstance(each, Kept) for each in properties.values())
    earlier = {each["name"]: each for each in _entries(old)} if inherits else {}
    entries = []
    for name in sorted(properties):
        value = properties[name]
        if isinstance(value, Kept):
            changed = {} if value.value is None else {"value": value.value}
            entries.append(earlier[value.name] | {"name": name} | changed)
        else:
            kind, value = typed(value)
            entries.append({"name": name, "type": kind, "value": value})
    return entries
