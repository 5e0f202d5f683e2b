"""A driveline as the files have it: the quads, and the routes that the graph takes through them."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element

from ...errors import TrackwrightError
from ...level import Vec3
from .. import values
from ..limits import MOST_NODES, limit, limit_nodes
from .elements import from_game, is_set, numbers

_REFERENCE = re.compile(r"\s*([0-9]{1,9}):([0-3])\s*")
_MOST_EDGES = 2 * MOST_NODES


@dataclass(frozen=True, slots=True)
class Quad:
    corners: tuple[Vec3, ...]
    """Entry left, entry right, exit right and exit left, on our axes."""
    ai_ignores: bool
    reverse_only: bool


@dataclass(frozen=True, slots=True)
class Route:
    """Quads by their numbers. The main route forks from its last, and merges into its first."""

    fork: int
    quads: list[int]
    """Its own, of which a branch may have none."""
    merge: int

    @property
    def first(self) -> int:
        return self.quads[0] if self.quads else self.merge


def read_quads(root: Element) -> list[Quad]:
    elements = root.findall("quad")
    limit_nodes(len(elements))
    if len(elements) < 3:
        raise TrackwrightError(f"a circuit needs at least 3 quads, and it has {len(elements)}")
    quads: list[Quad] = []
    for each in elements:
        corners = tuple(_corner(each, f"p{corner}", quads) for corner in range(4))
        quads.append(Quad(corners, is_set(each, "ai-ignore"), each.get("direction") == "reverse"))
    return quads


def _corner(element: Element, name: str, earlier: list[Quad]) -> Vec3:
    text, where = element.get(name), f"{name} of quad {len(earlier)}"
    if not (reference := _REFERENCE.fullmatch(text or "")):
        need = 'a corner such as "0:3", or three numbers'
        return from_game(*numbers(text, (3,), where, need))
    if (quad := int(reference[1])) >= len(earlier):
        raise TrackwrightError(f"{where} refers to quad {quad}; it must refer to an earlier one")
    return earlier[quad].corners[int(reference[2])]


def read_edges(graph: Iterable[Element], count: int) -> list[list[int]]:
    """The ways on from each quad, the usual one first. Without any, it leads to the next."""
    ways: list[dict[int, None]] = [{} for _ in range(count)]
    edges = 0
    for element in graph:
        if element.tag == "node-list":
            _quad_number(element, "to-quad", count)
        if element.tag not in ("edge", "edge-line", "edge-loop"):
            continue
        # Where the game cannot follow the road, our export says which quads the road joins.
        ends = ("road-from", "road-to") if "road-from" in element.attrib else ("from", "to")
        first, last = (_quad_number(element, name, count) for name in ends)
        if element.tag == "edge":
            path = [first, last]
        elif first > last:
            raise TrackwrightError(f"an {element.tag} runs from {first} down to {last}; swap them")
        else:
            path = [*range(first, last + 1), *[first] * (element.tag == "edge-loop")]
        limit(edges := edges + len(path) - 1, _MOST_EDGES, "edges")
        for source, target in pairwise(path):
            ways[source][target] = None
    return [list(each) or [(quad + 1) % count] for quad, each in enumerate(ways)]


def _quad_number(element: Element, name: str, count: int) -> int:
    text = element.get(name)
    value = text and values.parse_number(text.strip())
    if not (isinstance(value, int) and 0 <= value < count):
        values.refuse(value, f"'{name}' of <{element.tag}>", f"a quad from 0 to {count - 1}")
    return value


def routes_through(quads: list[Quad], edges: list[list[int]]) -> list[Route]:
    """Those of a forward race. The main one is first, and a branch follows those it hangs on."""
    ways = [[x for x in each if not quads[x].reverse_only] or each[:1] for each in edges]
    routes: list[Route] = []
    reached: set[int] = set()
    waiting = deque([(0, 0)])
    while waiting:
        fork, at = waiting.popleft()
        own = []
        while at not in reached:
            reached.add(at)
            own.append(at)
            waiting += [(at, other) for other in ways[at][1:]]
            at = ways[at][0]
        if at in own if routes else at != 0:
            raise TrackwrightError(
                f"the road from quad {own[0]} goes round from quad {own[-1]} to quad {at}, and "
                f"never leads to the start; list an edge from quad {own[-1]} that leads on first"
            )
        routes.append(Route(fork if routes else own[-1], own, at))
    return routes
