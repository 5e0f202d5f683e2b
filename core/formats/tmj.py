"""Writing TMJ, Tiled's JSON."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import TrackwrightError
from .json_text import Block, format_json, parse_json
from .tiled import NEW_MAP, PREFIX, VIEW_SETTINGS, Layer, MapObject, Pixel, Revision, typed


def write_tmj(revision: Revision, earlier: bytes | None) -> bytes:
    root = Block(parse_json(earlier) if earlier else {"type": "map", **NEW_MAP, "tilesets": []})
    root |= revision.counts
    entries = root.get("properties", [])
    if isinstance(entries, dict):
        raise TrackwrightError("it is from a Tiled older than 1.2; save it in a newer one first")
    kept = [each for each in entries if not each["name"].startswith(PREFIX)]
    root["properties"] = kept + _properties(revision.properties)
    layers = _revised(root.get("layers", []), revision, itertools.count(), (0.0, 0.0))
    root["layers"] = layers + [_layer(each, (0.0, 0.0)) for each in revision.added]
    try:
        return format_json(root)
    except ValueError:
        raise TrackwrightError("it holds NaN or an infinity, which JSON does not allow") from None


def _revised(
    layers: list[dict[str, Any]], revision: Revision, indices: Iterator[int], offset: Pixel
) -> list[Block]:
    """Replace layers where they stand, counting them in the order of `TiledMap.layers`."""
    revised: list[Block] = []
    for layer in map(Block, layers):
        if "layers" in layer:
            inner = offset[0] + layer.get("offsetx", 0), offset[1] + layer.get("offsety", 0)
            layer["layers"] = _revised(layer["layers"], revision, indices, inner)
        replacements = revision.replaced.get(next(indices))
        if replacements is None:
            revised.append(layer)
        elif replacements:
            revised += [_layer(each, offset) for each in replacements]
            revised[-1] |= {key: layer[key] for key in VIEW_SETTINGS if key in layer}
    return revised


def _layer(layer: Layer, group_offset: Pixel) -> Block:
    record = Block(id=layer.id, name=layer.name, type=layer.kind, x=0, y=0, opacity=1, visible=True)
    if any(group_offset):
        record |= {"offsetx": 0.0 - group_offset[0], "offsety": 0.0 - group_offset[1]}
    record["properties"] = _properties(layer.properties)
    if layer.image:
        width, height = layer.image_size
        record |= {"image": layer.image, "imagewidth": width, "imageheight": height}
    else:
        objects = [_object(each) for each in layer.objects]
        record |= {"color": layer.colour, "draworder": "topdown", "objects": objects}
    return record


def _object(source: MapObject) -> dict[str, Any]:
    keys = ("id", "name", "type", "x", "y", "width", "height", "rotation")
    record = {key: getattr(source, key) for key in keys} | {"visible": True}
    if source.shape == "point":
        record["point"] = True
    elif source.points:
        record[source.shape] = [{"x": x, "y": y} for x, y in source.points]
    if source.properties:
        record["properties"] = _properties(source.properties)
    return record


def _properties(properties: Mapping[str, Any]) -> list[dict[str, Any]]:
    entries = ((name, *typed(properties[name])) for name in sorted(properties))
    return [{"name": name, "type": kind, "value": value} for name, kind, value in entries]
