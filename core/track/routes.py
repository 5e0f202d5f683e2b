"""A track's topology: the main route, and the branches that leave and rejoin it."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from ..level import Track

NONE = -1
"""The index of a node that is not there."""


@dataclass(frozen=True, slots=True)
class Topology:
    """How the nodes connect. Every number is an index into `Track.nodes`, not an id."""

    index: dict[int, int]
    """Id to index. Of nodes that share an id, the first owns it."""
    next: list[int]
    alternate: list[int]
    prev: list[int]
    """At a merge, the node before it on the route that the branch joins."""
    main: list[int]
    """From the start, in driving order. A circuit's start is not repeated."""
    closed: bool
    branches: list[list[int]]
    """Each runs from its fork to its merge, both included, and follows the routes it hangs on."""
    dead_ends: list[list[int]]
    """Branches that never merge, from the fork on."""
    reached: list[bool]


def trace(track: Track) -> Topology:
    """Follow the links from the start. A link to a missing node, or to itself, counts as none."""
    nodes = track.nodes
    index: dict[Any, int] = {node.id: i for i, node in enumerate(nodes)}
    if len(index) < len(nodes):
        index = {nodes[i].id: i for i in reversed(range(len(nodes)))}
    find = index.get
    following = [NONE if (j := find(x.next, NONE)) == i else j for i, x in enumerate(nodes)]
    alternate = [NONE] * len(nodes)
    for i, j in [(i, find(x.branch.to, NONE)) for i, x in enumerate(nodes) if x.branch]:
        alternate[i] = NONE if j in (i, following[i]) else j
    prev = [NONE] * len(nodes)
    reached = [False] * len(nodes)

    def walk(path: list[int], at: int) -> int:
        """Add the nodes not yet reached to `path`, and return the node that stopped it."""
        while at != NONE and not reached[at]:
            reached[at] = True
            if path:
                prev[at] = path[-1]
            path.append(at)
            at = following[at]
        return at

    start = (0 if nodes else NONE) if track.start is None else index.get(track.start, NONE)
    main: list[int] = []
    closed = walk(main, start) == start and start != NONE
    if closed:
        prev[start] = main[-1]

    branches: list[list[int]] = []
    dead_ends: list[list[int]] = []
    forks = deque(i for i in main if alternate[i] != NONE)
    while forks:
        path = [forks.popleft()]
        merge = walk(path, alternate[path[0]])
        forks.extend(i for i in path[1:] if alternate[i] != NONE)
        if merge == NONE or merge in path[1:]:
            dead_ends.append(path)
        else:
            branches.append([*path, merge])

    # Loose chains have neighbours too, so that they face the right way while they are being drawn.
    for targets in () if all(reached) else (following, alternate):
        for i, j in enumerate(targets):
            if j != NONE and not reached[j] and prev[j] == NONE:
                prev[j] = i
    return Topology(index, following, alternate, prev, main, closed, branches, dead_ends, reached)


def branch_through(topology: Topology, node: int) -> list[int]:
    """The fork and the own nodes of the branch that a node is on, finished or not, or nothing."""
    paths = [*(path[:-1] for path in topology.branches), *topology.dead_ends]
    return next((path for path in paths if node in path[1:]), [])


def with_approaches(topology: Topology, branch: list[int]) -> tuple[list[int], slice]:
    """A branch with any node before its fork and after its merge, and its own part of that."""
    before, after = topology.prev[branch[0]], topology.next[branch[-1]]
    first = int(before != NONE)
    nodes = [node for node in (before, *branch, after) if node != NONE]
    return nodes, slice(first, first + len(branch))
