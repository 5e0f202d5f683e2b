"""Which quad leads to which, and which of those ways the game's AI takes.

The game crashes on a graph with a loop that misses quad 0. A pit lane round the start and a failure
path both make one, so they get stand-in edges, which the AI is kept from.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ....level import Branch
from ....track.layout import Layout
from .frame import Frame, add, text
from .quads import Quad, narrowed, quads_of

# The AI takes a branch never, on half of its laps or always. A probability goes to the nearest.
_SELDOM, _MOSTLY = 0.25, 0.75


class Edge(NamedTuple):
    source: int
    target: int
    road: tuple[int, int] | None = None
    """The quads that the road really joins, if this only stands in for that."""


@dataclass(frozen=True)
class Graph:
    quads: list[Quad]
    edges: list[Edge]
    """The main route's first."""
    ignored: set[int]
    """The quads that the AI does not turn into."""

    @cached_property
    def _arriving(self) -> dict[int, list[int]]:
        """For each quad in driving order, those that lead to it within a lap."""
        before = defaultdict(list)
        for source, target, _ in self.edges:
            if target:
                before[target].append(source)
        return {quad: before[quad] for quad in TopologicalSorter(before).static_order()}

    @cached_property
    def distances(self) -> dict[int, float]:
        """From the start to each quad as the game measures it, which is by the longest way."""
        centres, found = [each.centre for each in self.quads], dict[int, float]()
        for quad, before in self._arriving.items():
            ways = (found[x] + math.dist(centres[x], centres[quad]) for x in before)
            found[quad] = max(ways, default=0.0)
        return found

    @property
    def ways(self) -> dict[int, int]:
        """How many ways lead from the start to each quad."""
        found: dict[int, int] = {}
        for quad, before in self._arriving.items():
            found[quad] = sum(found[each] for each in before) or 1
        return found


def graph_of(layout: Layout) -> Graph:
    quads = quads_of(layout)
    main, *branches = (
        list(run) for _, run in groupby(range(len(quads)), lambda each: quads[each].route)
    )
    edges = [Edge(*each) for each in pairwise([*main, 0])]
    # By gate, the quads before and after it on the first route that has it.
    into, out_of = {quads[x].target: x for x in main}, {quads[x].source: x for x in main}
    laps = set(layout.sectors.target[layout.sectors.ends_lap].tolist())
    ignored = set()
    for own, path in zip(branches, layout.topology.branches, strict=True):
        fork, merge = path[0], path[-1]
        added = []
        for a, b in pairwise([into[fork], *own, out_of[merge]]):
            if b and quads[a].target in laps:
                added += [Edge(a, 0, (a, b)), Edge(0, b, (a, b))]
            else:
                added.append(Edge(a, b))
        if _leads(edges + added, added[0].target, added[0].source):
            # A kart on a failure path then ranks just behind those at its merge.
            added[0] = Edge(into[merge], own[0], (into[fork], own[0]))
        share = _share(layout.track.nodes[fork].branch)
        if share < _SELDOM or any(each.road for each in added):
            ignored |= {own[0], *(each.target for each in added if each.road and each.target)}
        elif share > _MOSTLY:
            ignored.add(out_of[fork])
        edges += added
        into = {quads[x].target: x for x in own} | into
        out_of = {quads[x].source: x for x in own} | out_of
    return Graph(quads, edges, ignored)


def _share(branch: Branch | None) -> float:
    """Of the laps on which a car takes it. The game has no way to ask who leads."""
    assert branch
    return {"lever": float(branch.open), "chance": branch.probability, "lead": 0.5}[branch.mode]


def _leads(edges: list[Edge], source: int, target: int) -> bool:
    """Whether one quad leads to another without passing the start."""
    after = defaultdict(list)
    for edge in edges:
        after[edge.source].append(edge.target)
    reached, waiting = {0}, [source]
    while waiting:
        if (quad := waiting.pop()) not in reached:
            reached.add(quad)
            waiting += after[quad]
    return target in reached - {0}


def quads_xml(graph: Graph, frame: Frame) -> Element:
    root = Element("quads")
    add(root, "height-testing", min=-1, max=5)
    for number, quad in enumerate(frame.place(narrowed(graph.quads))):
        corners = {f"p{i}": text(each) for i, each in enumerate(quad)}
        add(root, "quad", **corners, **{"ai_ignore": "yes"} if number in graph.ignored else {})
    return root


def graph_xml(graph: Graph) -> Element:
    root, main = Element("graph"), sum(not each.route for each in graph.quads)
    add(root, "node-list", from_quad=0, to_quad=len(graph.quads) - 1)
    add(root, "edge-loop", from_=0, to=main - 1)
    for source, target, road in dict.fromkeys(graph.edges[main:]):
        real = {"road_from": road[0], "road_to": road[1]} if road else {}
        add(root, "edge", from_=source, to=target, **real)
    return root
