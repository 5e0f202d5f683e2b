"""OpenStreetMap data in JSON: as Overpass answers, and as GeoJSON with tags for properties."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from .. import values
from ..geojson_lines import Line
from .data import MapData, data_of

_WAY_ID = re.compile(r"way/(\d{1,18})", re.ASCII)


def is_overpass(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and isinstance(document.get("elements"), list)
        and ("osm3s" in document or "generator" in document)
        and "format" not in document
    )


def from_overpass(document: Mapping[str, Any]) -> MapData:
    remark = Element("remark")
    remark.text = str(document.get("remark"))
    box = document.get("bounds")
    head = [Element("bounds", texts_of(box))] if isinstance(box, dict) else []
    return data_of(chain([remark], map(_element, document["elements"])), head)


def from_features(lines: Sequence[Line], points: Sequence[Line]) -> MapData:
    """Both are in degrees. A line with no id of the map's has its number among the lines."""
    records: list[dict[str, Any]] = []
    relations: dict[str, dict[str, Any]] = {}
    found = (_WAY_ID.fullmatch(str(x.properties.get("@id"))) for x in lines)
    ids = [int(match[1]) for match in found if match]
    ids = ids if len(set(ids)) == len(lines) else list(range(1, len(lines) + 1))
    for id_, line in [*zip(ids, lines, strict=True), *enumerate(points, 1)]:
        places = [{"lon": x, "lat": y} for x, y in line.points[:, :2].tolist()]
        kind = "node" if line.kind == "point" else "way"
        shape: Mapping[str, Any] = places[0]
        if kind == "way":
            shape = {"geometry": places + places[:1] * (line.kind == "ring")}
        records.append({"type": kind, "id": id_, "tags": line.properties, **shape})
        for each in circuits_of(line):
            new = {"type": "relation", "id": each.get("rel"), "tags": each["reltags"]}
            members = relations.setdefault(str(new["id"]), new).setdefault("members", [])
            members.append({"type": kind, "ref": id_, "role": each.get("role")})
    return data_of(map(_element, [*records, *relations.values()]))


def circuits_of(line: Line) -> Iterator[dict[str, Any]]:
    """Overpass turbo lists a feature's relations in a property."""
    listed = line.properties.get("@relations")
    for each in listed if isinstance(listed, list) else ():
        said = each.get("reltags") if isinstance(each, dict) else None
        if isinstance(said, dict) and said.get("type") == "circuit":
            yield each


def texts_of(record: Mapping[str, Any]) -> dict[str, str]:
    return {key: str(x) for key, x in record.items() if type(x) in (str, int, float)}


def _element(record: Any) -> Element:
    """As the XML has it, so that one parser checks both."""
    said = texts_of(values.mapping(record, "an element"))
    element = Element(said.get("type", ""), said)
    where = f"element {said.get('id', '')[:40]}"
    tags = values.mapping(record.get("tags", {}), f"the tags of {where}")
    for key, value in texts_of(tags).items():
        SubElement(element, "tag", k=key, v=value)
    _add_nodes(element, record, where)
    for each in values.listing(record.get("members", []), f"the members of {where}"):
        member = values.mapping(each, f"a member of {where}")
        _add_nodes(SubElement(element, "member", texts_of(member)), member, where)
    return element


def _add_nodes(way: Element, record: Mapping[str, Any], where: str) -> None:
    """A place is null where the query cut it off."""
    key = "geometry" if "geometry" in record else "nodes"
    listed, ids = values.listing(record.get(key, []), f"the {key} of {where}"), record.get("nodes")
    has_ids = isinstance(ids, list) and len(ids) == len(listed)
    for i, each in enumerate(listed):
        place = {} if key == "nodes" else values.mapping(each or {}, f"a node of {where}")
        said = {**place, "ref": record["nodes"][i]} if has_ids else place
        SubElement(way, "nd", texts_of(said))
