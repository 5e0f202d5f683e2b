"""Writing TMX, Tiled's XML. A map that is already there is revised in place."""

import itertools
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent

from ..xml_text import Document, format_xml, parse_xml
from .model import NEW_MAP, OBJECT_LOOKS, PREFIX, Kept, Layer, MapObject, Revision, typed
from .tmx_reader import LAYER_TAGS

_OUR_ATTRIBUTES = ("id", "name", "offsetx", "offsety")
"""Of a layer. Its others are the artist's."""


def write_tmx(revision: Revision, earlier: bytes | None) -> bytes:
    blank = Document(Element("map", _attributes(NEW_MAP)))
    document = parse_xml(earlier, remarks=True) if earlier else blank
    root = document.root
    root.attrib |= _attributes(revision.counts)
    holder = root.find("properties")
    if holder is None:
        root.insert(root.find("editorsettings") is not None, holder := Element("properties"))
    holder[:] = [each for each in holder if not each.get("name", "").startswith(PREFIX)]
    holder.extend(_properties(revision.properties, None))
    _line_up(holder, 1)
    _revise(root, revision, itertools.count(), 1)
    root.extend([_layer(each, None, 1) for each in revision.added])
    _line_up(root, 0)
    return format_xml(document)


def _revise(parent: Element, revision: Revision, indices: Iterator[int], depth: int) -> None:
    """Replace layers where they stand, counting them in the order of `TiledMap.layers`."""
    children: list[Element] = []
    for child in parent:
        replacements = None
        if child.tag in LAYER_TAGS:
            _revise(child, revision, indices, depth + 1)
            replacements = revision.replaced.get(next(indices))
        if replacements is None:
            children.append(child)
        elif replacements:
            children += [_layer(each, None, depth) for each in replacements[:-1]]
            children.append(_layer(replacements[-1], child, depth))
        else:
            children += _remarks(child)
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


def _layer(layer: Layer, old: Element | None, depth: int) -> Element:
    attributes: dict[str, Any] = {"id": layer.id, "name": layer.name}
    if old is not None:
        attributes |= {key: text for key, text in old.items() if key not in _OUR_ATTRIBUTES}
    elif layer.colour:
        attributes["color"] = layer.colour
    if any(layer.own_offset):
        attributes |= dict(zip(("offsetx", "offsety"), layer.own_offset, strict=True))
    element: Element = Element(layer.kind, _attributes(attributes))
    element.extend([] if old is None else old.findall("image")[:1])
    if layer.image:
        image = element[0] if len(element) else SubElement(element, "image")
        width, height = layer.image_size
        image.attrib |= {"source": layer.image, "width": str(width), "height": str(height)}
    if layer.properties:
        SubElement(element, "properties").extend(_properties(layer.properties, old))
    earlier = [] if old is None else old.findall("object")
    successors: dict[Element, Element] = {}
    for each in layer.objects:
        forerunner = None if each.forerunner is None else earlier[each.forerunner]
        element.append(_object(each, forerunner))
        if forerunner is not None:
            successors[forerunner] = element[-1]
    successors |= {earlier[index]: earlier[index] for index in layer.kept_objects}
    element.extend([earlier[index] for index in layer.kept_objects])
    if old is not None:
        _carry_remarks(old, element, successors)
    indent(element, " ", depth)
    return element


def _remarks(element: Element) -> list[Element]:
    """The comments and processing instructions in it, at any depth."""
    return [each for each in element.iter() if not isinstance(each.tag, str)]


def _carry_remarks(old: Element, new: Element, successors: Mapping[Element, Element]) -> None:
    """A remark above or in an object goes above its successor, and any other to the next one."""
    present = set(_remarks(new))
    above: dict[Element, list[Element]] = {}
    waiting: list[Element] = []
    for child in old:
        waiting += [each for each in _remarks(child) if each not in present]
        if waiting and child in successors:
            above[successors[child]], waiting = waiting, []
    new[:] = [each for child in new for each in (*above.get(child, ()), child)] + waiting


def _object(source: MapObject, old: Element | None) -> Element:
    attributes = {"id": source.id, "name": source.name, "type": source.type}
    attributes |= {"x": source.x, "y": source.y}
    if source.shape == "rectangle":
        attributes |= {"width": source.width, "height": source.height}
    if old is not None:
        attributes |= {key: text for key, text in old.items() if key in OBJECT_LOOKS}
    element = Element("object", _attributes(attributes))
    if source.properties:
        SubElement(element, "properties").extend(_properties(source.properties, old))
    if source.shape == "point":
        SubElement(element, "point")
    elif source.points:
        points = " ".join(f"{_text(x)},{_text(y)}" for x, y in source.points)
        SubElement(element, source.shape, points=points)
    return element


def _properties(properties: Mapping[str, Any], old: Element | None) -> list[Element]:
    holders = [] if old is None else old.findall("properties")
    earlier = {each.get("name"): each for holder in holders for each in holder.findall("property")}
    elements = []
    for name in sorted(properties):  # As Tiled does, so that saving there changes few lines.
        value = properties[name]
        if not isinstance(value, Kept):
            kind, value = typed(value)
            attributes = {"name": name} if kind == "string" else {"name": name, "type": kind}
            element = Element("property", attributes, value=_text(value))
        elif value.value is None:
            element = copy(earlier[value.name])
            element.attrib = element.attrib | {"name": name}
        else:
            attributes = earlier[value.name].attrib | {"name": name}
            element = Element("property", attributes, value=_text(value.value))
        elements.append(element)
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
