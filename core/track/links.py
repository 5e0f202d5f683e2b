"""A track's links as arrays, and the topology that results when gates are put along them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Ints
from .routes import NONE, Topology


@dataclass(frozen=True, eq=False)
class Links:
    """The main route's in driving order, then each branch's, then loose ones."""

    source: Ints
    target: Ints
    routes: Ints
    """0 on the main route, `i + 1` on branch `i`, and -1 on no complete route."""
    leads_on: Bools
    """Whether it is its source's `next`, and not its branch."""
    leads_in: Bools
    """Whether it comes from its target's `prev`, and does not merge there."""

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def at_junction(self) -> Bools:
        """Those that leave another road, or join one."""
        return ~(self.leads_on & self.leads_in)

    def only(self, rows: Bools) -> "Links":
        ends = self.source[rows], self.target[rows]
        return Links(*ends, self.routes[rows], self.leads_on[rows], self.leads_in[rows])

    def divided(self, counts: Ints, first: int) -> "Links":
        """With so many new rows along each link, numbered in order from `first`."""
        owner = np.repeat(np.arange(len(self)), counts + 1)
        target = first + np.arange(len(owner)) - owner
        source = target - 1
        lasts = np.cumsum(counts + 1) - 1
        firsts = lasts - counts
        source[firsts], target[lasts] = self.source, self.target
        leads_on, leads_in = np.ones((2, len(owner)), np.bool_)
        leads_on[firsts], leads_in[lasts] = self.leads_on, self.leads_in
        return Links(source, target, self.routes[owner], leads_on, leads_in)

    def neighbours(self, rows: int) -> tuple[Ints, Ints]:
        """For each row, the link by which its own road arrives and the one by which it leaves."""
        arriving, leaving = np.full((2, rows), NONE)
        arriving[self.target[self.leads_in]] = np.flatnonzero(self.leads_in)
        leaving[self.source[self.leads_on]] = np.flatnonzero(self.leads_on)
        return arriving, leaving


def indices(numbers: list[int]) -> Ints:
    return np.fromiter(numbers, np.int64, len(numbers))


def paths_of(topology: Topology) -> list[Ints]:
    """The main route, back to its start on a circuit, and then each branch."""
    main = topology.main + topology.main[:1] if topology.closed else topology.main
    return [indices(path) for path in (main, *topology.branches)]


def links_of(topology: Topology) -> Links:
    paths, following = paths_of(topology), indices(topology.next)
    sources = [path[:-1] for path in paths]
    targets = [path[1:] for path in paths]
    routes = [np.full(len(each), number) for number, each in enumerate(sources)]
    routed_sources, routed_targets = np.concatenate(sources), np.concatenate(targets)
    for ends in (following.copy(), indices(topology.alternate)):
        ends[routed_sources[ends[routed_sources] == routed_targets]] = NONE
        loose = np.flatnonzero(ends != NONE)
        sources.append(loose)
        targets.append(ends[loose])
        routes.append(np.full(len(loose), -1))
    source, target = np.concatenate(sources), np.concatenate(targets)
    leads_on, leads_in = following[source] == target, indices(topology.prev)[target] == source
    return Links(source, target, np.concatenate(routes), leads_on, leads_in)


def over_gates(nodes: Topology, links: Links, sectors: Links) -> Topology:
    """The nodes' topology with the rows that dividing `links` into `sectors` has added."""
    added = len(sectors) - len(links)
    if not added:
        return nodes
    following, alternate, prev = np.full((3, len(nodes.next) + added), NONE)
    source, target = sectors.source, sectors.target
    following[source[sectors.leads_on]] = target[sectors.leads_on]
    alternate[source[~sectors.leads_on]] = target[~sectors.leads_on]
    prev[target[sectors.leads_in]] = source[sectors.leads_in]
    routed = np.count_nonzero(sectors.routes >= 0)
    bounds = np.searchsorted(sectors.routes[:routed], np.arange(len(nodes.branches) + 2)).tolist()
    main, *branches = (
        source[first:stop].tolist() + path[-1:]
        for first, stop, path in zip(
            bounds, bounds[1:], (nodes.main, *nodes.branches), strict=False
        )
    )
    reached = nodes.reached + [True] * added
    if not all(nodes.reached):
        for before, row in zip(source[routed:].tolist(), target[routed:].tolist(), strict=True):
            if row >= len(nodes.reached):
                reached[row] = reached[before]
    return Topology(
        nodes.index,
        following.tolist(),
        alternate.tolist(),
        prev.tolist(),
        main[:-1] if nodes.closed else main,
        nodes.closed,
        branches,
        nodes.dead_ends,
        reached,
    )
