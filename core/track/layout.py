"""Laying a track out: its gates, sectors, stations and lengths."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, wraps
from itertools import count, islice
from operator import attrgetter
from typing import TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from .. import inputs, line_text
from ..arrays import Bools, Floats, Ints, clamped, norm
from ..fields import field_of
from ..level import Node, Track
from ..limits import STEEPEST_BANK
from .easing import through
from .gates import Gates, smooth_gates, straight_gates, with_gates
from .links import Links, over_gates
from .routes import Topology
from .seating import seated
from .sectors import Sectors, corners_of
from .spacing import BANK, LINE
from .stations import measure
from .tangents import Aims

STEER, HEADING, TURNED, CORNER = range(6, 10)
"""The rows that the nodes' measures have beyond those in `spacing`. The last two are 0 or 1."""
LARGEST_ID = 2**31 - 1

Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    """Where a track lies.

    Arrays have one row per gate: the nodes' in the order of `track.nodes`, then the derived ones.
    """

    track: Track
    topology: Topology
    """Of the gates. Its `index` has only the nodes."""
    node_topology: Topology
    centres: Floats
    """(gates, 3), as are `left` and `right`, and midway between those."""
    forward: Floats
    """(gates, 2) unit vectors, square to the gates."""
    widths: Floats
    """In plan. A pinched gate is shorter than the road is wide, and a corner's is longer."""
    left: Floats
    right: Floats
    pinched: Bools
    stations: Floats
    """NaN for a gate on no complete route."""
    sectors: Sectors
    length: float
    """Of the main route's centre line in 2D: the measure of progress."""
    length_3d: float
    links: Links = field(repr=False)
    """From node to node, in the order of their sectors."""
    gates: Gates = field(repr=False)
    far_off: list[int] = field(repr=False)
    """The routes that go round the start line without passing beside it."""

    @property
    def banks(self) -> Floats:
        """In degrees."""
        return self.gates.measures[BANK]  # type: ignore[no-any-return]  # A row is an array.

    @cached_property
    def ids(self) -> list[int]:
        """Of each gate. A derived gate's is one that no node has, and may change with any edit."""
        ids = [node.id for node in self.track.nodes]
        first, wanted = max(ids, default=0) + 1, len(self.centres) - len(ids)
        if first + wanted <= LARGEST_ID:
            return [*ids, *range(first, first + wanted)]
        return [*ids, *islice((x for x in count(1) if x not in self.topology.index), wanted)]

    @cached_property
    def rows(self) -> dict[int, int]:
        """The row of each of `ids`."""
        nodes = len(self.track.nodes)
        return self.topology.index | {x: row for row, x in enumerate(self.ids[nodes:], nodes)}

    @cached_property
    def link_rows(self) -> dict[tuple[int, int], int]:
        """The row in `links` of each, by its nodes' rows."""
        ends = zip(self.links.source.tolist(), self.links.target.tolist(), strict=True)
        return {link: row for row, link in enumerate(ends)}

    @cached_property
    def first_gates(self) -> Ints:
        """The row of each link's first derived gate, if it has any."""
        return len(self.track.nodes) + np.cumsum(self.gates.counts) - self.gates.counts

    @cached_property
    def authored_across(self) -> Floats:
        """Where the track's stored racing line crosses each gate, from -1 to 1."""
        across: Floats = self.gates.measures[LINE].copy()
        nodes, links, counts = self.track.nodes, self.links, self.gates.counts
        if len(across) > len(nodes) and nodes_with(self, "line_between"):
            columns = links.source, links.leads_on, self.first_gates, counts
            for source, onward, first, gates in zip(*(x.tolist() for x in columns), strict=True):
                if gates and (text := nodes[source].line_between):
                    across[first : first + gates] += _offsets(text, onward, gates)
            np.clip(across[len(nodes) :], -1.0, 1.0, out=across[len(nodes) :])
        return across

    @cached_property
    def authored_line(self) -> Floats:
        return points_at(self, self.authored_across)


def per_layout(function: Function) -> Function:
    """Keep what it gives for as long as its first argument, a layout, lives."""
    kept: WeakKeyDictionary[Layout, dict[tuple[str, ...], object]] = WeakKeyDictionary()

    @wraps(function)
    def remembered(layout: Layout, *names: str) -> object:
        if (results := kept.get(layout)) is None:
            results = kept[layout] = {}
        if names not in results:
            results[names] = function(layout, *names)
        return results[names]

    return cast(Function, remembered)


@per_layout
def _rows_by_field(_layout: Layout) -> dict[str, list[int]]:
    return {}


def nodes_with(layout: Layout, name: str) -> list[int]:
    """The rows of the nodes whose field of this name differs from its default."""
    if name not in (known := _rows_by_field(layout)):
        default = field_of(Node, name).default
        values = list(map(attrgetter(name), layout.track.nodes))
        some = values.count(default) < len(values)
        known[name] = [row for row, each in enumerate(values) if each != default] if some else []
    return known[name]


def inherit(layout: Layout, before: Layout, rows: list[int]) -> None:
    """Keep what still holds of `nodes_with`, from a layout whose other nodes are the same.

    So a step of a drag need not read every field of every node again.
    """
    known = _rows_by_field(layout)
    known.update(_rows_by_field(before))
    for row in rows:
        old, new = before.track.nodes[row], layout.track.nodes[row]
        for name in [each for each in known if getattr(old, each) != getattr(new, each)]:
            del known[name]


def points_at(layout: Layout, across: Floats) -> Floats:
    """A point on each gate, from -1 at its left end to 1 at its right."""
    return layout.centres + layout.gates.halves * across[:, None]


def nearest_nodes(layout: Layout, rows: Ints) -> list[int]:
    """The ids of the nodes that these gates are at or nearest to, each once."""
    owners = dict.fromkeys(nearest_rows(layout, rows).tolist())
    return [layout.track.nodes[row].id for row in owners]


def nearest_rows(layout: Layout, rows: Ints) -> Ints:
    """For each of these gates, the row of that node."""
    nodes, owners = len(layout.track.nodes), rows.copy()
    derived = rows[rows >= nodes]
    link = np.searchsorted(layout.first_gates, derived, "right") - 1
    ends = layout.links.source[link], layout.links.target[link]
    behind, ahead = (norm(layout.centres[each] - layout.centres[derived]) for each in ends)
    owners[rows >= nodes] = np.where(behind <= ahead, *ends)
    return owners


def lay_out(track: Track, topology: Topology, measures: Floats, links: Links) -> Layout:
    """`measures` is (10, nodes), with angles in degrees."""
    # Zero stands in for a value that would overflow. The checks report those.
    sound = np.abs(measures) < inputs.LARGEST
    tame = measures.copy() if sound.all() else np.where(sound, measures, 0.0)
    tame[BANK] = clamped(tame[BANK], -STEEPEST_BANK, STEEPEST_BANK)
    given = np.where(tame[TURNED] > 0.0, np.radians(tame[HEADING]), np.nan)
    if track.shape == "smooth":
        corners = tame[CORNER] > 0.0
        jumps = np.array([node.span == "jump" for node in track.nodes], np.bool_)
        aims = Aims(given, np.radians(tame[STEER]), corners)
        gates = smooth_gates(tame[:STEER], links, aims, jumps[links.source] & links.leads_on)
    else:
        gates = straight_gates(tame[:STEER], links, given)
    gates = seated(gates, links, smooth=track.shape == "smooth")
    stations = measure(whole := over_gates(topology, links, gates.sectors), gates)
    if stations.lacking:
        rows, shares = zip(*stations.lacking.items(), strict=True)
        gates = with_gates(gates, links, np.array(rows), np.array(shares))
        stations = measure(whole := over_gates(topology, links, gates.sectors), gates)

    centres, source, target = gates.centres, gates.sectors.source, gates.sectors.target
    left, right = centres - gates.halves, centres + gates.halves
    spans = centres.take(target, axis=0) - centres.take(source, axis=0)
    lengths = norm(spans)
    divisors = np.where(lengths > 0.0, lengths, 1.0)
    sectors = Sectors(
        source=source,
        target=target,
        from_nodes=np.repeat(links.source, gates.counts + 1),
        to_nodes=np.repeat(links.target, gates.counts + 1),
        directions=np.stack([spans[:, 0] / divisors, spans[:, 1] / divisors], axis=1),
        lengths=lengths,
        corners=corners_of(left, right, source, target),
        entry_stations=stations.entries,
        exit_stations=stations.exits,
        ends_lap=stations.ends_lap,
        routes=gates.sectors.routes,
        creases=gates.creases,
    )
    main_spans = spans[: np.count_nonzero(sectors.routes == 0)].T
    return Layout(
        track=track,
        topology=whole,
        node_topology=topology,
        centres=centres,
        forward=gates.forward,
        widths=gates.widths,
        left=left,
        right=right,
        pinched=gates.pinched,
        stations=stations.gates,
        sectors=sectors,
        length=stations.length,
        length_3d=float(np.sqrt(sum(each * each for each in main_spans)).sum()),
        links=links,
        gates=gates,
        far_off=stations.far_off,
    )


@lru_cache(4096)
def _offsets(text: str, onward: bool, gates: int) -> Floats:
    """A link's part of `line_between`, spread over as many gates as the link has by now."""
    stored = (line_text.parse(text) or ([], []))[0 if onward else 1]
    if len(stored) == gates:
        return np.array(stored)
    known, wanted = (np.linspace(0.0, 1.0, each + 2) for each in (len(stored), gates))
    return through(known, np.array([0.0, *stored, 0.0]), wanted[1:-1])
