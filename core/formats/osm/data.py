"""OpenStreetMap's XML as nodes, ways and relations, whatever they stand for."""

import math
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from sys import intern
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Floats, Ints
from ...errors import TrackwrightError
from ..xml_text import parse_xml

CREDIT = "© OpenStreetMap contributors, under the ODbL: openstreetmap.org/copyright"

Tags = Mapping[str, str]
Box = tuple[float, float, float, float]
"""South, west, north and east, in degrees."""

LARGEST_ID = 2**62
"""Ids beyond it are ours, for places that the file gives none."""


class Way(NamedTuple):
    nodes: Ints
    tags: Tags


class Member(NamedTuple):
    kind: str
    """node, way or relation."""
    id: int
    role: str


class Relation(NamedTuple):
    members: tuple[Member, ...]
    tags: Tags


@dataclass(frozen=True, eq=False)
class MapData:
    """Each by its id, in the file's order. Ids may be negative, and may name what is not here."""

    node_ids: Ints
    """Sorted, unlike the others."""
    node_places: Floats
    node_tags: Mapping[int, Tags]
    """Of the nodes that have any."""
    ways: Mapping[int, Way]
    relations: Mapping[int, Relation]
    bounds: tuple[Box, ...] = ()
    """The areas that were asked for, if the file says."""

    def places(self, ids: Ints) -> Floats:
        """(n, 2) latitudes and longitudes, with NaN for a node that the file lacks."""
        found = np.full((len(ids), 2), np.nan)
        if len(self.node_ids):
            rows = np.searchsorted(self.node_ids, ids, "right") - 1
            known = self.node_ids[rows] == ids
            found[known] = self.node_places[rows[known]]
        return found


def parse_osm(data: bytes) -> MapData:
    """What is marked as deleted is left out. Overpass's inline geometry becomes nodes and ways."""
    parser = _Parser()
    root = parse_xml(data, parser.take).root
    if root.tag != "osm":
        raise TrackwrightError(f"it is not OpenStreetMap data: it begins with <{root.tag[:40]}>")
    return parser.data(root)


def data_of(elements: Iterable[Element], head: Iterable[Element] = ()) -> MapData:
    parser = _Parser()
    for each in elements:
        parser.take(each)
    return parser.data(head)


def _boxes(elements: Iterable[Element]) -> Iterator[Box]:
    """One that makes no sense is passed over, since the streets can do without."""
    for each in elements:
        if each.tag in ("bounds", "bound"):
            sides = [each.get(key, "") for key in ("minlat", "minlon", "maxlat", "maxlon")]
            with suppress(ValueError):
                texts = each.get("box", "").split(",") if each.tag == "bound" else sides
                south, west, north, east = map(float, texts)
                if -90.0 <= south < north <= 90.0 and max(abs(west), abs(east)) <= 180.0:
                    yield south, west, north, east


class _Parser:
    def __init__(self) -> None:
        self.ids, self.places = array("q"), array("d")
        self.node_tags: dict[int, Tags] = {}
        self.ways: dict[int, Way] = {}
        self.relations: dict[int, Relation] = {}
        self._spare_ids = count(LARGEST_ID + 1)

    def data(self, head: Iterable[Element]) -> MapData:
        ids = np.array(self.ids, np.int64)
        order = np.argsort(ids, kind="stable")
        places = np.array(self.places).reshape(-1, 2)[order]
        bounds = tuple(_boxes(head))
        return MapData(ids[order], places, self.node_tags, self.ways, self.relations, bounds)

    def take(self, element: Element) -> None:
        kind = element.tag
        if kind == "remark" and "error" in (element.text or ""):
            raise TrackwrightError("the server stopped before it was complete; download it again")
        if kind not in ("node", "way", "relation"):
            return
        if element.get("action") != "delete" and element.get("visible") != "false":
            id_ = _id(element, "id", f"a {kind}")
            owner = f"{kind} {id_}"
            tags = {intern(x.get("k", "")): intern(x.get("v", "")) for x in element.findall("tag")}
            if kind == "way":
                self.ways[id_] = Way(self._nodes(element, owner), tags)
            elif kind == "relation":
                members = (self._member(each, owner) for each in element.findall("member"))
                self.relations[id_] = Relation(tuple(members), tags)
            else:
                self._place(element, id_, owner)
                if tags:
                    self.node_tags[id_] = tags
        element.clear()

    def _member(self, element: Element, owner: str) -> Member:
        member = Member(
            element.get("type", ""),
            _id(element, "ref", f"a member of {owner}"),
            element.get("role", ""),
        )
        if member.kind == "node":
            self._place(element, member.id, owner)
        elif member.kind == "way" and len(element):
            known = self.ways.get(member.id)
            if known is None:
                self.ways[member.id] = Way(self._nodes(element, owner), {})
        return member

    def _nodes(self, way: Element, owner: str) -> Ints:
        ids, what = [], f"a node of {owner}"
        for each in way.findall("nd"):
            ids.append(_id(each, "ref", what) if "ref" in each.attrib else next(self._spare_ids))
            self._place(each, ids[-1], what)
        return np.array(ids, np.int64)

    def _place(self, element: Element, id_: int, owner: str) -> None:
        texts = element.get("lat"), element.get("lon")
        if texts == (None, None):
            return
        for key, text, most in zip(("lat", "lon"), texts, (90.0, 180.0), strict=True):
            try:
                degrees = float(text or "")
            except ValueError:
                degrees = math.nan
            if not abs(degrees) <= most:
                raise TrackwrightError(
                    f"{key} of {owner} must be degrees within ±{most:g}, not {(text or '')[:40]!r}"
                )
            self.places.append(degrees)
        self.ids.append(id_)


def _id(element: Element, key: str, owner: str) -> int:
    text = element.get(key, "")
    try:
        if abs(id_ := int(text)) <= LARGEST_ID:
            return id_
    except ValueError:
        pass
    raise TrackwrightError(f"the {key} of {owner} must be a whole number, not {text[:40]!r}")
