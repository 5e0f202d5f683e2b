"""Reading a SuperTuxKart track from its quads.xml, and from the files beside that."""

import cmath
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import count, groupby
from pathlib import Path
from typing import Any, TypeVar
from xml.etree.ElementTree import Element

from ...errors import TrackwrightError
from ...level import VEHICLES, Branch, Level, Node, Track
from ...limits import STEEPEST_BANK
from ...precision import stored, stored_heading
from ...track.checks import sector_faults
from ...track.geometry import compile_track
from ...track.untangling import untangle
from ..format import Format, Loaded, Reader, Source
from ..xml_text import parse_xml
from .driveline import Quad, Route, read_edges, read_quads, routes_through
from .elements import root_beside
from .gates import Gate, Oddities
from .junctions import Network, join
from .scene import Checkpoints, Scene, checkpoints_on, read_scene
from .writing.writer import WRITER

T = TypeVar("T")

_OPEN_QUADS = "open the quads.xml beside it"
_OTHER_FILES = {
    "graph": f"it is a SuperTuxKart track's graph; {_OPEN_QUADS}",
    "scene": f"it is a SuperTuxKart track's scene; {_OPEN_QUADS}",
    "track": f"it is a SuperTuxKart track's description; {_OPEN_QUADS}",
    "materials": f"it is a SuperTuxKart track's materials; {_OPEN_QUADS}",
    "navmesh": "it is a SuperTuxKart arena, which has no lap; open a race track's quads.xml",
}
_MOST_NAMED = 6


def _read(source: Source, _options: Mapping[str, Any]) -> Loaded:
    root = parse_xml(source.data).root
    if root.tag != "quads":
        other = f"it holds <{root.tag:.40}>, and a SuperTuxKart track's quads.xml holds <quads>"
        raise TrackwrightError(_OTHER_FILES.get(root.tag, other))
    quads = read_quads(root)
    try:
        graph = root_beside(source.path, "graph")
        routes = routes_through(quads, read_edges([] if graph is None else graph, len(quads)))
    except TrackwrightError as error:
        raise TrackwrightError(f"in the graph.xml beside it, {error}") from None
    notes: list[str] = []
    scene = _optional(source.path, "scene", read_scene, notes) or Scene()
    name = _optional(source.path, "track", lambda x: x.get("name", "").strip(), notes)
    network = join(quads, routes, odd := Oddities())
    checkpoints = checkpoints_on(network.main, scene)
    track = Track(
        name=name or source.path.absolute().parent.name or "Track",
        start=1,
        nodes=_nodes(network, checkpoints.gates),
        cut_rule="checkpoints",
        vehicle=VEHICLES["kart"],
        markers=scene.markers,
    )
    track, faulty = _untangled(stored(track))
    odd.faulty += [gate.quad for id_, gate in enumerate(network.next, 1) if id_ in faulty]
    notes += _road_notes(quads, routes, odd)
    notes += _scene_notes(scene, checkpoints)
    return Loaded(Level((track,)), notes=tuple(notes))


def _optional(path: Path, tag: str, read: Callable[[Element], T], notes: list[str]) -> T | None:
    """The road is whole without such a file, so a faulty one is only noted."""
    try:
        root = root_beside(path, tag)
        return None if root is None else read(root)
    except TrackwrightError as error:
        notes.append(f"The {tag}.xml beside it is left out: {error}.")
        return None


def _nodes(network: Network, checkpoints: Collection[Gate]) -> tuple[Node, ...]:
    ids = {gate: id_ for id_, gate in enumerate(network.next, 1)}
    branches = {
        gate: Branch(ids[fork.to], "chance", fork.probability)
        for gate, fork in network.forks.items()
    }
    return tuple(
        Node(
            id_,
            (gate.centre.real, gate.centre.imag, gate.height),
            width=gate.width,
            heading=stored_heading(math.degrees(cmath.phase(gate.forward))),
            bank=gate.bank,
            next=ids[network.next[gate]],
            branch=branches.get(gate),
            checkpoint=gate in checkpoints,
        )
        for gate, id_ in ids.items()
    )


def _untangled(track: Track) -> tuple[Track, set[int]]:
    """With no faulty sector, and the ids of the nodes at which one began."""
    geometry = compile_track(track)
    faulty = {int(geometry.sectors.from_nodes[row]) + 1 for row in sector_faults(geometry)}
    if faulty:
        track = stored(untangle(track, sorted(faulty), count(len(track.nodes) + 1)))
    return track, faulty


def _road_notes(quads: list[Quad], routes: list[Route], odd: Oddities) -> Iterator[str]:
    if unused := set(range(len(quads))).difference(*(route.quads for route in routes)):
        yield f"No route of a forward race reaches {_named('quad', unused)}, left out here."
    if odd.loops:
        yield (
            f"The road loops upside down at {_named('quad', odd.loops)}, which Trackwright cannot "
            "hold, so it goes straight on there."
        )
    if odd.walls:
        yield (
            f"The road is a wall at {_named('quad', odd.walls)}, so its bank is eased to "
            f"{STEEPEST_BANK:g}°."
        )
    if odd.faulty:
        yield f"The road is concave or twisted at {_named('quad', odd.faulty)}, and is untangled."
    if odd.swapped:
        yield f"Left and right were swapped at {_named('quad', odd.swapped)}, and are put right."


def _scene_notes(scene: Scene, checkpoints: Checkpoints) -> Iterator[str]:
    if missed := checkpoints.missed:
        yield f"The main route does not cross {_named('check line', missed)}, left out here."
    if far := checkpoints.shortened:
        yield (
            f"The game lets a kart cross {_named('check line', far)} far from the road, but a "
            "checkpoint ends with the run-off."
        )
    if scene.cannons:
        yield "Cannons are left out, so cars drive along the driveline instead of flying."


def _named(noun: str, numbers: Collection[int]) -> str:
    """Such as "quads 3 to 7, 12"."""
    ordered = sorted(set(numbers))
    runs = [[x for _, x in run] for _, run in groupby(enumerate(ordered), lambda x: x[1] - x[0])]
    named = [f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_NAMED]]
    more = " and more" * (len(runs) > _MOST_NAMED)
    return f"{noun}{'s' * (len(ordered) > 1)} {', '.join(named)}{more}"


_READER = Reader(
    noun="a SuperTuxKart track's quads.xml",
    suffixes=(),
    other_suffixes=(".xml",),
    read=_read,
)
FORMAT = Format("supertuxkart", "SuperTuxKart", _READER, (WRITER,))
