"""The ways that are raced on, cut into pieces at their junctions and sorted into circuits."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...diagnostics import name_ids
from ...errors import TrackwrightError
from ...level import Origin
from .. import globe
from ..limits import MOST_NAMED, limit_nodes
from ..lines.joined_lines import Piece, groups_of
from . import tags
from .data import MapData, Relation, Tags

WAY = 2
"""The column of a piece's rows that, like its `owner`, is an index in `Raceways.ways`."""

_LAP_ROLES = {"": 0, "forward": 1, "backward": -1}
_START_ROLES = ("start", "start-finish", "start_finish", "start/finish")


class Raceway(NamedTuple):
    id: int
    tags: Tags
    direction: int
    is_pit_lane: bool
    relation: int | None
    """The circuit that has it as a member. A way of several circuits is listed for each."""
    on_lap: bool
    """Whether the lap may take it."""


@dataclass(slots=True)
class Circuit:
    name: str
    pieces: list[Piece]
    """Those that the lap may take."""
    others: list[Piece] = field(default_factory=list)
    """Those that can only be branches."""
    starts: Sequence[int] = ()
    """The nodes that its relation gives as the start."""


class Raceways:
    def __init__(self, data: MapData) -> None:
        self._data = data
        self._relations = {
            id_: each for id_, each in data.relations.items() if each.tags.get("type") == "circuit"
        }
        self.ways = list(self._listed())
        self.incomplete = [
            member.id
            for relation in self._relations.values()
            for member in relation.members
            if member.kind == "way" and member.id not in data.ways
        ]
        """The ids of ways that the file lacks, or lacks nodes of."""
        if not self.ways:
            raise TrackwrightError(_why_none(data))
        limit_nodes(sum(len(data.ways[way.id].nodes) for way in self.ways))
        places = [data.places(data.ways[way.id].nodes[:: way.direction or 1]) for way in self.ways]
        every = np.concatenate(places)
        if not len(known := every[~np.isnan(every[:, 0])]):
            raise TrackwrightError(
                f"it lacks the nodes of way {self.ways[0].id}; download the ways with their nodes"
            )
        self.origin: Origin = globe.middle_of(*known.T)
        lines = np.split(self._in_metres(every), np.cumsum([len(each) for each in places])[:-1])
        self.incomplete += [x.id for x, at in zip(self.ways, lines, strict=True) if _has_gap(at)]
        self._pieces = list(self._cut(lines))

    def places(self, nodes: Sequence[int]) -> Floats:
        """Those of the nodes that the file has, in metres."""
        places = self._in_metres(self._data.places(np.array(nodes, np.int64)))
        known: Floats = places[~np.isnan(places[:, 0])]
        return known

    def circuits(self) -> list[Circuit]:
        """One for each relation, and for each other group of raceways that hang together."""
        members = defaultdict(list)
        for piece in self._pieces:
            members[self.ways[piece.owner].relation].append(piece)
        loose = members.pop(None, [])
        circuits = []
        at: dict[Hashable, Circuit] = {}
        for id_, pieces in members.items():
            assert id_ is not None
            circuits.append(circuit := self._circuit(pieces, self._relations[id_]))
            at |= {end: circuit for piece in circuit.pieces for end in piece.ends}
        for group in groups_of(loose):
            if touched := next((at[end] for x in group for end in x.ends if end in at), None):
                touched.others += group
            else:
                circuits.append(self._circuit(group, Relation((), {})))
        return circuits

    def _circuit(self, pieces: list[Piece], relation: Relation) -> Circuit:
        return Circuit(
            relation.tags.get("name", ""),
            [piece for piece in pieces if self.ways[piece.owner].on_lap],
            [piece for piece in pieces if not self.ways[piece.owner].on_lap],
            [x.id for x in relation.members if x.kind == "node" and x.role in _START_ROLES],
        )

    def _listed(self) -> Iterator[Raceway]:
        ways, members = self._data.ways, set()
        for id_, relation in self._relations.items():
            roles = {x.id: x.role for x in relation.members if x.kind == "way" and x.id in ways}
            for way, role in roles.items():
                said = ways[way].tags
                if said.get("area") == "yes":
                    continue
                # A race pays no heed to a street's one-way signs.
                direction = _LAP_ROLES.get(role) or tags.direction(said) * tags.is_raceway(said)
                members.add(way)
                yield Raceway(way, said, direction, "pit" in role, id_, role in _LAP_ROLES)
        for way, (_, said) in ways.items():
            if way not in members and tags.is_raceway(said):
                is_pit_lane = tags.is_pit_lane(said)
                yield Raceway(way, said, tags.direction(said), is_pit_lane, None, not is_pit_lane)

    def _in_metres(self, places: Floats) -> Floats:
        known, points = ~np.isnan(places[:, 0]), np.full(places.shape, np.nan)
        points[known] = globe.to_metres(places[known, 0], places[known, 1], self.origin)
        return points.round(3)

    def _cut(self, lines: list[Floats]) -> Iterator[Piece]:
        """Ways meet where they share a place: Overpass gives some nodes no id."""
        runs = [(i, run) for i, line in enumerate(lines) for run in _runs(line)]
        keys = [(run[:, 0] + 1j * run[:, 1]).tolist() for _, run in runs]
        uses = Counter(key for each in keys for key in each)
        for (i, run), along in zip(runs, keys, strict=True):
            rows = np.column_stack([run, np.full(len(run), i)])
            inner = (k for k in range(1, len(run) - 1) if uses[along[k]] > 1)
            for a, b in pairwise([0, *inner, len(run) - 1]):
                yield Piece(rows[a : b + 1], (along[a], along[b]), i, self.ways[i].direction != 0)


def has_raceways(data: MapData) -> bool:
    """Whether anything is tagged as a circuit, however badly."""
    return any(way.tags.get("highway") == "raceway" for way in data.ways.values()) or any(
        relation.tags.get("type") == "circuit" for relation in data.relations.values()
    )


def way_names(ids: Iterable[int]) -> str:
    return name_ids("way", list(dict.fromkeys(ids)), MOST_NAMED)


def _has_gap(line: Floats) -> bool:
    return bool(np.isnan(line).any())


def _runs(line: Floats) -> Iterator[Floats]:
    """Its stretches between missing nodes, without repeats."""
    for run in np.split(line, np.flatnonzero(np.isnan(line[:, 0]))):
        known = run[~np.isnan(run[:, 0])]
        if len(known) > 1 and (moves := np.diff(known, axis=0).any(axis=1)).any():
            yield known[np.append(True, moves)]


def _why_none(data: MapData) -> str:
    areas = [id_ for id_, way in data.ways.items() if way.tags.get("highway") == "raceway"]
    if areas:
        return (
            f"it has a raceway only as an area, in {way_names(areas)}; "
            "draw a line along its middle, and tag that highway=raceway"
        )
    return (
        "it has no race circuit; tag the lap's ways highway=raceway, "
        "or put them in a relation with type=circuit"
    )
