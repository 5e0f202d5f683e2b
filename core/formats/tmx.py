"""TMX, Tiled's XML: read into the shape of Tiled's JSON, and revised in place."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent

from ..errors import TrackwrightError
from .limits import MOST_OBJECTS, limit
from .tiled import NEW_MAP, PREFIX, VIEW_SETTINGS, Layer, MapObject, Pixel, Revision, typed
from .values import parse_number
from .xml_text import format_xml, parse_xml

_LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
_NUMBERS = {
    *("id", "x", "y", "width", "height", "rotation", "offsetx", "offsety"),
    *("tilewidth", "tileheight", "nextlayerid", "nextobjectid"),
}


def map_record(data: bytes) -> dict[str, Any]:
    """Values that are not what they should be stay text, for the reader to refuse by name."""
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
            "layers": [layer_record(each) for each in element if each.tag in _LAYER_TAGS],
        }

    root = parse_xml(data, closed)
    if root.tag != "map":
        raise TrackwrightError(f"it is not a Tiled map, but XML that starts with <{root.tag:.40}>")
    return layer_record(root)


def template_record(data: bytes) -> dict[str, Any]:
    found = parse_xml(data).find("object")
    return {} if found is None else {"object": _object_record(found)}


def _record(element: Element) -> dict[str, Any]:
    record = {key: parse_number(text) if key in _NUMBERS else text for key, text in element.items()}
    return record | {"properties": _property_records(element)}


def _object_record(element: Element) -> dict[str, Any]:
    record = _record(element)
    for child in element:
        if child.tag in ("point", "text"):
            record[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            points = child.get("points", "").split(maxsplit=MOST_OBJECTS)
            limit(len(points), MOST_OBJECTS, "points in an object")
            pairs = (each.partition(",") for each in points)
            record[child.tag] = [{"x": parse_number(x), "y": parse_number(y)} for x, _, y in pairs]
    return record


def _property_records(owner: Element) -> list[dict[str, Any]]:
    return [
        {"name": each.get("name"), "type": each.get("type"), "value": _property_value(each)}
        for holder in owner.findall("properties")
        for each in holder.findall("property")
    ]


def _property_value(element: Element) -> Any:
    kind, text = element.get("type"), element.get("value", element.text or "")
    if kind in ("int", "float", "object"):
        return parse_number(text)
    if kind == "bool":
        return {"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text)
    if kind == "class":
        return {each["name"]: each["value"] for each in _property_records(element)}
    if kind == "list":
        return [_property_value(each) for each in element.findall("item")]
    return text


def write_tmx(revision: Revision, earlier: bytes | None) -> bytes:
    root = parse_xml(earlier) if earlier else Element("map", _attributes(NEW_MAP))
    root.attrib |= _attributes(revision.counts)
    holder = root.find("properties")
    if holder is None:
        root.insert(root.find("editorsettings") is not None, holder := Element("properties"))
    holder[:] = [each for each in holder if not each.get("name", "").startswith(PREFIX)]
    holder.extend(_properties(revision.properties))
    _line_up(holder, 1)
    _revise(root, revision, itertools.count(), (0.0, 0.0), 1)
    root.extend([_layer(each, (0.0, 0.0), 1) for each in revision.added])
    _line_up(root, 0)
    return format_xml(root)


def _revise(
    parent: Element, revision: Revision, indices: Iterator[int], offset: Pixel, depth: int
) -> None:
    """Replace layers where they stand, counting them in the order of `TiledMap.layers`."""
    children: list[Element] = []
    for child in parent:
        replacements = None
        if child.tag in _LAYER_TAGS:
            x, y = (float(child.get(key, 0)) for key in ("offsetx", "offsety"))
            _revise(child, revision, indices, (offset[0] + x, offset[1] + y), depth + 1)
            replacements = revision.replaced.get(next(indices))
        if replacements is None:
            children.append(child)
            continue
        children += [_layer(each, offset, depth) for each in replacements]
        if replacements:
            children[-1].attrib |= {
                key: text for key, text in child.items() if key in VIEW_SETTINGS
            }
    if children != list(parent):
        parent[:] = children
        _line_up(parent, depth - 1)


def _line_up(parent: Element, depth: int) -> None:
    """Give each child a line, and leave what is inside the children as it is."""
    parent.text = "\n" + " " * (depth + 1)
    for child in parent:
        child.tail = parent.text
    if len(parent):
        parent[-1].tail = "\n" + " " * depth


def _layer(layer: Layer, group_offset: Pixel, depth: int) -> Element:
    attributes: dict[str, Any] = {"id": layer.id, "name": layer.name}
    if layer.colour:
        attributes["color"] = layer.colour
    if any(group_offset):
        attributes |= {"offsetx": 0.0 - group_offset[0], "offsety": 0.0 - group_offset[1]}
    element: Element = Element(layer.kind, _attributes(attributes))
    if layer.image:
        width, height = layer.image_size
        SubElement(element, "image", source=layer.image, width=str(width), height=str(height))
    SubElement(element, "properties").extend(_properties(layer.properties))
    element.extend([_object(each) for each in layer.objects])
    indent(element, " ", depth)
    return element


def _object(source: MapObject) -> Element:
    attributes = {"id": source.id, "name": source.name, "type": source.type}
    attributes |= {"x": source.x, "y": source.y}
    if source.shape == "rectangle":
        attributes |= {"width": source.width, "height": source.height}
    element = Element("object", _attributes(attributes))
    if source.properties:
        SubElement(element, "properties").extend(_properties(source.properties))
    if source.shape == "point":
        SubElement(element, "point")
    elif source.points:
        points = " ".join(f"{_text(x)},{_text(y)}" for x, y in source.points)
        SubElement(element, source.shape, points=points)
    return element


def _properties(properties: Mapping[str, Any]) -> Iterable[Element]:
    elements = []
    for name in sorted(properties):  # As Tiled does, so that saving there changes few lines.
        kind, value = typed(properties[name])
        attributes = {"name": name} if kind == "string" else {"name": name, "type": kind}
        elements.append(Element("property", attributes, value=_text(value)))
    return elements


def _attributes(attributes: Mapping[str, Any]) -> dict[str, str]:
    return {
        key: _text(int(value) if isinstance(value, bool) else value)
        for key, value in attributes.items()
    }


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
