"""TMX and its templates and tilesets, put in the shape of Tiled's JSON.

Values that are not what they should be stay text, for the reader to refuse by name.
"""

from typing import Any
from xml.etree.ElementTree import Element

from ...errors import TrackwrightError
from ..limits import MOST_OBJECTS, limit
from ..values import parse_number
from ..xml_text import parse_xml

LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
_NUMBERS = {
    *("id", "x", "y", "width", "height", "rotation", "offsetx", "offsety", "gid", "firstgid"),
    *("tilewidth", "tileheight", "hexsidelength", "nextlayerid", "nextobjectid"),
}


def map_record(data: bytes) -> dict[str, Any]:
    limit(data.count(b"<object "), MOST_OBJECTS, "objects")
    objects: dict[Element, dict[str, Any]] = {}

    def closed(element: Element) -> None:
        if element.tag == "object":
            objects[element] = _object_record(element)
            element.clear()

    def layer_record(element: Element) -> dict[str, Any]:
        return _record(element) | {
            "type": element.tag,
            "objects": [objects[each] for each in element.findall("object")],
            "layers": [layer_record(each) for each in element if each.tag in LAYER_TAGS],
        }

    root = parse_xml(data, closed).root
    if root.tag != "map":
        raise TrackwrightError(f"it is not a Tiled map, but XML that starts with <{root.tag:.40}>")
    return layer_record(root) | {"tilesets": list(map(_tileset_record, root.findall("tileset")))}


def side_record(data: bytes) -> dict[str, Any]:
    """A file that a map refers to: a tileset or a template."""
    root = parse_xml(data).root
    if root.tag == "tileset":
        return _tileset_record(root)
    readers = {"object": _object_record, "tileset": _tileset_record}
    return {each.tag: readers[each.tag](each) for each in root if each.tag in readers}


def _record(element: Element) -> dict[str, Any]:
    record = {key: parse_number(text) if key in _NUMBERS else text for key, text in element.items()}
    return record | {"properties": _property_records(element)}


def _tileset_record(element: Element) -> dict[str, Any]:
    record = _record(element)
    for offset in element.findall("tileoffset"):
        record["tileoffset"] = _record(offset)
    record["tiles"] = [
        _record(tile) | {f"image{key}": value for key, value in _record(image).items()}
        for tile in element.findall("tile")
        for image in tile.findall("image")
    ]
    return record


def _object_record(element: Element) -> dict[str, Any]:
    record = _record(element)
    for child in element:
        if child.tag in ("point", "text", "ellipse"):
            record[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            points = child.get("points", "").split(maxsplit=MOST_OBJECTS)
            limit(len(points), MOST_OBJECTS, "points in an object")
            pairs = (each.partition(",") for each in points)
            record[child.tag] = [{"x": parse_number(x), "y": parse_number(y)} for x, _, y in pairs]
    return record


def _property_records(owner: Element) -> list[dict[str, Any]]:
    return [
        _entry(each)
        for holder in owner.findall("properties")
        for each in holder.findall("property")
    ]


def _entry(element: Element) -> dict[str, Any]:
    return {"name": element.get("name"), "type": element.get("type"), "value": _value(element)}


def _value(element: Element) -> Any:
    kind, text = element.get("type"), element.get("value", element.text or "")
    if kind in ("int", "float", "object"):
        return parse_number(text)
    if kind == "bool":
        return {"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text)
    if kind == "class":
        return {each["name"]: each["value"] for each in _property_records(element)}
    if kind == "list":
        return [_entry(each) for each in element.findall("item")]
    return text
