"""Reading a Tiled map. TMX is first put in the shape of Tiled's JSON, so one reader checks both."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import TrackwrightError
from . import values
from .files import read_bytes
from .json_text import parse_json
from .limits import MOST_OBJECTS, limit
from .tiled import Layer, MapObject, Pixel, Reference, Shape, TiledMap
from .tmx import template_record

_FARTHEST = 1e12  # Pixels.
_LARGEST_TEMPLATE = 1_000_000  # Bytes.


def read_map(document: Any, folder: Path | None) -> TiledMap:
    """`folder` is where the map's templates are looked for. None leaves them unread."""
    if not is_map(document):
        raise TrackwrightError("it is not a Tiled map")
    objects = _Objects(folder)
    layers = list(_layers(document, (0.0, 0.0), objects))

    def count(key: str, least: int = 1) -> int:
        return max(least, values.integer(document.get(key, least), f"the map's {key}"))

    ids = (each.id for layer in layers for each in layer.objects)
    return TiledMap(
        size=(count("width"), count("height")),
        tile=(count("tilewidth"), count("tileheight")),
        layers=layers,
        properties=_properties(document, "the map"),
        next_layer_id=count("nextlayerid", max((layer.id for layer in layers), default=0) + 1),
        next_object_id=count("nextobjectid", max(ids, default=0) + 1),
    )


def is_map(document: Any) -> bool:
    return isinstance(document, dict) and "layers" in document and "format" not in document


def _layers(parent: dict[str, Any], offset: Pixel, objects: "_Objects") -> Iterator[Layer]:
    for record in values.listing(parent.get("layers", []), "layers"):
        name = values.text(values.mapping(record, "a layer").get("name", ""), "a layer's name")
        where = f"layer {name[:60]!r}"
        layer = Layer(
            id=values.integer(record.get("id", 0), f"the id of {where}"),
            name=name,
            kind=record["type"] if record.get("type") in ("objectgroup", "imagelayer") else "other",
            offset=(
                offset[0] + _pixels(record, "offsetx", where),
                offset[1] + _pixels(record, "offsety", where),
            ),
            properties=_properties(record, where),
        )
        for each in values.listing(record.get("objects", []), f"the objects of {where}"):
            layer.objects.append(objects.read(each, where))
        yield from _layers(record, layer.offset, objects)
        yield layer


class _Objects:
    """Reads a map's objects, filling them in from their templates."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._templates: dict[Path, dict[str, Any]] = {}
        self._ids: set[int] = set()
        self._copied = 0

    def read(self, record: Any, layer: str) -> MapObject:
        values.mapping(record, f"an object in {layer}")
        id_ = values.integer(record.get("id", 0), f"the id of an object in {layer}")
        where = f"object {id_} in {layer}"
        if id_ and id_ in self._ids:
            raise TrackwrightError(f"{where} repeats the id of another object")
        self._ids.add(id_)
        properties = _properties(record, where)
        if "template" in record:
            template = self._template(values.text(record["template"], f"the template of {where}"))
            properties = _properties(template, f"the template of {where}") | properties
            record = template | record
        shape = _shape(record)
        points = _points(record[shape], where) if shape in ("polygon", "polyline") else ()
        if "template" in record:  # A small file could otherwise hold a large one many times over.
            self._copied += len(points) + len(properties)
            limit(self._copied, MOST_OBJECTS, "points and properties from templates")
        found = MapObject(
            id=id_,
            name=values.text(record.get("name", ""), f"the name of {where}"),
            type=values.text(record.get("class") or record.get("type", ""), f"the type of {where}"),
            shape=shape,
            x=_pixels(record, "x", where),
            y=_pixels(record, "y", where),
            width=_pixels(record, "width", where),
            height=_pixels(record, "height", where),
            rotation=_pixels(record, "rotation", where),
            points=points,
            properties=properties,
        )
        if "gid" in record:  # A tile hangs from its bottom left corner.
            found.x, found.y = found.place((0.0, -found.height))
        return found

    def _template(self, name: str) -> dict[str, Any]:
        if self._folder is None:
            return {}
        try:
            path = Path(os.path.realpath(self._folder / name))
            if path not in self._templates:
                limit(path.stat().st_size, _LARGEST_TEMPLATE, "bytes in a template")
                data = read_bytes(path)
                is_json = path.suffix.lower() in (".tj", ".json")
                document = parse_json(data) if is_json else template_record(data)
                record = values.mapping(document, "its content").get("object")
                self._templates[path] = values.mapping(record, "its object")
        except (OSError, ValueError):
            raise TrackwrightError(f"its template {name[:200]!r} cannot be opened") from None
        except TrackwrightError as error:
            raise TrackwrightError(f"in its template {name[:200]!r}, {error}") from None
        return self._templates[path]


def _shape(record: dict[str, Any]) -> Shape:
    shapes: tuple[Shape, ...] = ("polygon", "polyline", "point", "text")
    return next((each for each in shapes if record.get(each) not in (None, False)), "rectangle")


def _pixels(record: dict[str, Any], key: str, where: str) -> float:
    value = record.get(key, 0.0)
    if type(value) not in (int, float) or not abs(value) <= _FARTHEST:
        values.refuse(value, f"{key} of {where}", "a finite number of pixels")
    return float(value)


def _points(points: Any, owner: str) -> tuple[Pixel, ...]:
    where = f"a point of {owner}"
    return tuple(
        (_pixels(values.mapping(each, where), "x", where), _pixels(each, "y", where))
        for each in values.listing(points, f"the points of {owner}")
    )


def _properties(record: dict[str, Any], owner: str) -> dict[str, Any]:
    entries = record.get("properties", [])
    if isinstance(entries, dict):  # As Tiled wrote JSON before 1.2.
        return entries
    found: dict[str, Any] = {}
    where, name_of = f"a property of {owner}", f"a property's name in {owner}"
    for entry in values.listing(entries, f"the properties of {owner}"):
        name = values.text(values.mapping(entry, where).get("name"), name_of)
        value, kind = entry.get("value"), entry.get("type")
        if kind == "object":
            value = Reference(values.integer(value, f"{name[:40]} of {owner}"))
        elif kind == "float" and type(value) is int:
            value = values.number(value, f"{name[:40]} of {owner}")
        found[name] = value
    return found
