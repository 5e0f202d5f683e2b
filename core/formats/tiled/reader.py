"""Reading a Tiled map. TMX is first put in the shape of Tiled's JSON, so one reader checks both."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

from ...errors import TrackwrightError
from .. import values
from ..limits import MOST_OBJECTS, limit
from ..values import pixels
from .linked_files import SideFiles
from .model import PREFIX, Colour, Layer, MapObject, Pixel, Reference, Shape, TiledMap
from .tile_objects import Tilesets

_IDENTITY = [PREFIX + key for key in ("id", "x", "y", "from", "to", "kind")]


def read_map(document: Any, folder: Path, *, merging: bool = False) -> TiledMap:
    """`folder` is where templates and tilesets are looked for.

    For `merging`, a template only tells which of our objects an instance is, and may be missing.
    """
    if not is_map(document):
        raise TrackwrightError("it is not a Tiled map")

    def count(key: str, least: int = 1) -> int:
        return max(least, values.integer(document.get(key, least), f"the map's {key}"))

    orientation = str(document.get("orientation") or "orthogonal")
    across, down = count("tilewidth"), count("tileheight")
    diamond = (across, down) if orientation == "isometric" else None
    if diamond:
        across = down
    elif orientation in ("staggered", "hexagonal"):  # Each row or column overlaps the last.
        side = count("hexsidelength", 0) if orientation == "hexagonal" else 0
        if document.get("staggeraxis") == "x":
            across = (across + side + 1) // 2
        else:
            down = (down + side + 1) // 2
    layers = list(_layers(document, Layer(name=""), _Objects(document, folder, diamond, merging)))
    ids = (each.id for layer in layers for each in layer.objects)
    return TiledMap(
        size=(count("width"), count("height")),
        tile=(across, down),
        orientation=orientation,
        infinite=document.get("infinite") in (True, "1"),
        layers=layers,
        properties=_properties(document, "the map"),
        next_layer_id=count("nextlayerid", max((layer.id for layer in layers), default=0) + 1),
        next_object_id=count("nextobjectid", max(ids, default=0) + 1),
    )


def is_map(document: Any) -> bool:
    return isinstance(document, dict) and "layers" in document and "format" not in document


def _layers(parent: dict[str, Any], group: Layer, objects: "_Objects") -> Iterator[Layer]:
    for record in values.listing(parent.get("layers", []), "layers"):
        kind = values.mapping(record, "a layer").get("type")
        layer = Layer(
            name=str(record.get("name", "")),
            kind=kind if kind in ("objectgroup", "imagelayer") else "other",
            group_offset=group.offset,
            fault=group.fault,
        )
        where = f"layer {layer.name[:60]!r}"
        with _noting_fault(layer):
            x, y = (pixels(record, key, where) for key in ("offsetx", "offsety"))
            layer.offset = group.offset[0] + x, group.offset[1] + y
        yield from _layers(record, layer, objects)  # They share a fault only of its offset.
        with _noting_fault(layer):
            layer.id = values.integer(record.get("id", 0), f"the id of {where}")
        with _noting_fault(layer):
            # One by one, so that a faulty property does not hide that the layer is ours.
            entries = record.get("properties", [])
            for entry in [[each] for each in entries] if isinstance(entries, list) else [entries]:
                with _noting_fault(layer):
                    layer.properties |= _properties({"properties": entry}, where)
        with _noting_fault(layer):
            records = values.listing(record.get("objects", []), f"the objects of {where}")
            objects.fill(layer, records, where)
        yield layer


@contextmanager
def _noting_fault(layer: Layer) -> Iterator[None]:
    try:
        yield
    except TrackwrightError as error:
        layer.fault = layer.fault or str(error)


class _Objects:
    """Reads a map's objects, filling them in from their templates and tilesets."""

    def __init__(
        self, document: dict[str, Any], folder: Path, diamond: Pixel | None, merging: bool
    ) -> None:
        self._files = SideFiles(folder)
        self._tilesets = Tilesets(document.get("tilesets"), PurePath(), self._files)
        self._template_tilesets: dict[str, Tilesets] = {}
        self._diamond = diamond
        self._merging = merging
        self._copied = 0

    def fill(self, layer: Layer, records: list[Any], where: str) -> None:
        ids: set[int] = set()
        for record in records:
            try:
                found = self._read(record, where)
                if found.id and found.id in ids:
                    repeat = f"object {found.id} in {where} repeats the id of another object"
                    raise TrackwrightError(repeat)
            except TrackwrightError as error:
                layer.fault, found = layer.fault or str(error), _stand_in(record)
            ids.add(found.id)
            layer.objects.append(found)

    def _read(self, record: Any, layer: str) -> MapObject:
        values.mapping(record, f"an object in {layer}")
        id_ = values.integer(record.get("id", 0), f"the id of an object in {layer}")
        where = f"object {id_} in {layer}"
        properties, tilesets = _properties(record, where), self._tilesets
        if "template" in record:
            name = values.text(record["template"], f"the template of {where}")
            template, inherited = self._template(name, f"the template of {where}")
            properties = inherited | properties
            if "gid" in template and "gid" not in record:
                tilesets = self._template_tilesets[name]
            record = template | record
        shape = _shape(record)
        found = MapObject(
            id=id_,
            name=values.text(record.get("name", ""), f"the name of {where}"),
            type=values.text(record.get("class") or record.get("type", ""), f"the type of {where}"),
            shape=shape,
            x=pixels(record, "x", where),
            y=pixels(record, "y", where),
            width=pixels(record, "width", where),
            height=pixels(record, "height", where),
            rotation=pixels(record, "rotation", where),
            is_ellipse=record.get("ellipse") not in (None, False),
            points=_points(record[shape], where) if shape in ("polygon", "polyline") else (),
            properties=properties,
        )
        return tilesets.drawn(found, record["gid"], self._diamond) if "gid" in record else found

    def _template(self, name: str, owner: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its object, and the properties that an instance takes from it."""
        try:
            template = self._template_object(name)
            properties = _properties(template, owner)
        except TrackwrightError:
            if not self._merging:
                raise
            return {}, {}
        if self._merging:
            properties = {key: properties[key] for key in _IDENTITY if key in properties}
        return template, properties

    def _template_object(self, name: str) -> dict[str, Any]:
        document = self._files.read("template", name)
        where = f"in its template {name[:200]!r}, its object"
        template = values.mapping(document.get("object"), where)
        # A small file could otherwise hold a large one many times over.
        parts = (template.get(key) for key in ("polygon", "polyline", "properties"))
        self._copied += sum(len(each) for each in parts if isinstance(each, list | dict))
        limit(self._copied, MOST_OBJECTS, "points and properties from templates")
        if name not in self._template_tilesets:
            entries = [document.get("tileset")]
            self._template_tilesets[name] = Tilesets(entries, PurePath(name).parent, self._files)
        return template


def _stand_in(record: Any) -> MapObject:
    """Enough of a faulty object to keep its id taken, and to tell if its layer is the track."""
    known = record if isinstance(record, dict) else {}
    found = MapObject(name=str(known.get("name", "")), type="", shape=_shape(known), x=0.0, y=0.0)
    with suppress(TrackwrightError):
        found.id = values.integer(known.get("id"), "its id")
    return found


def _shape(record: dict[str, Any]) -> Shape:
    shapes: tuple[Shape, ...] = ("polygon", "polyline", "point", "text")
    return next((each for each in shapes if record.get(each) not in (None, False)), "rectangle")


def _points(points: Any, owner: str) -> tuple[Pixel, ...]:
    where = f"a point of {owner}"
    return tuple(
        (pixels(values.mapping(each, where), "x", where), pixels(each, "y", where))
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
        found[name] = _value(entry, name, owner)
    return found


def _value(entry: dict[str, Any], name: str, owner: str) -> Any:
    value, kind = entry.get("value"), entry.get("type")
    if kind == "object":
        return Reference(values.integer(value, f"{name[:40]} of {owner}"))
    if kind == "float" and type(value) is int:
        return values.number(value, f"{name[:40]} of {owner}")
    if kind == "color" and isinstance(value, str):
        return Colour(value)
    return _members(value, name, owner) if kind in ("class", "list") else value


def _members(value: Any, name: str, owner: str) -> Any:
    """Each item of a list comes with its type, and the members of a class come bare."""
    if isinstance(value, dict):
        return {key: _members(each, name, owner) for key, each in value.items()}
    if isinstance(value, list):
        return [
            _value(each, name, owner) if isinstance(each, dict) and "value" in each else each
            for each in value
        ]
    return value
