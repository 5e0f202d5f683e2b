"""Tracks from a mesh's edges and faces, given as vertex indices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, dot, norm, rightward, unit
from ..errors import TrackwrightError
from ..level import Track
from .geometry import compile_track
from .shapes import track_through

_SQUARE_ENOUGH = np.cos(np.radians(1.0))
_TOUCHING = 0.25  # A share of the width of a strip.


def chains(
    edges: Iterable[Sequence[int]], noun: str = "vertex"
) -> Iterator[tuple[list[int], bool]]:
    """Each run of edges in order, from its lowest index, and whether it is a loop."""
    neighbours = defaultdict(list)
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    for index, others in neighbours.items():
        if len(others) > 2:
            raise TrackwrightError(
                f"The road splits at {noun} {index}; select one edge loop or one strip of quads."
            )
    seen: set[int] = set()
    for first in sorted(neighbours, key=lambda index: (len(neighbours[index]), index)):
        path, ahead = [], [first]
        while fresh := [index for index in ahead if index not in seen]:
            path.append(min(fresh))
            seen.add(path[-1])
            ahead = neighbours[path[-1]]
        if path:
            yield path, len(neighbours[first]) == 2


def strip_tracks(name: str, vertices: Floats, faces: Sequence[Sequence[int]]) -> list[Track]:
    """A track along each strip of quads, with a gate on each edge across it."""
    return [_through_gates(name, gates, closed) for gates, closed in strips(vertices, faces)]


def strips(vertices: Floats, faces: Sequence[Sequence[int]]) -> list[tuple[Floats, bool]]:
    """For each strip of quads the edges across it, as (edges, 2, 3), and whether it is a loop."""
    users = defaultdict(list)
    for index, face in enumerate(faces):
        if len(face) != 4:
            raise TrackwrightError(f"Face {index} is no quad; select one strip of quads.")
        for corner in range(4):
            users[frozenset((face[corner - 1], face[corner]))].append(index)
    rungs = {frozenset(pair): edge for edge, pair in users.items() if len(pair) == 2}
    found = []
    for path, closed in chains([tuple(pair) for pair in rungs], "face"):
        across = [rungs[frozenset((path[i - 1], path[i]))] for i in range(not closed, len(path))]
        if not closed:
            ends = frozenset(faces[path[0]]) - across[0], frozenset(faces[path[-1]]) - across[-1]
            across = [ends[0], *across, ends[1]]
        if any(a & b for a, b in pairwise(across)):
            raise TrackwrightError("The quads turn a corner of a grid; select one straight strip.")
        found.append((vertices[[sorted(each) for each in across]], closed))
    if not found:
        raise TrackwrightError("A strip needs two quads that share an edge; select more faces.")
    return found


def touching(found: Sequence[tuple[Floats, bool]]) -> int:
    """How many strips touch the next one, as the unwelded pieces of one road do."""
    count = 0
    for (one, _), (other, _) in pairwise(found):
        # Pieces meet end to end, or side by side if each is one face long and several wide.
        ends, points = one[[0, -1]].reshape(-1, 1, 3), other.reshape(-1, 3)
        reach = _TOUCHING * np.linalg.norm(one[0, 0] - one[0, 1])
        count += int(
            np.count_nonzero(np.linalg.norm(ends - points, axis=2).min(axis=1) < reach) > 1
        )
    return count


def _through_gates(name: str, gates: Floats, closed: bool) -> Track:
    spans = gates[:, 1] - gates[:, 0]
    track = track_through(name, gates.mean(axis=1), norm(spans), closed=closed)
    square = rightward(unit(spans))
    agreement = dot(square, compile_track(track).forward)
    facing = square * np.where(agreement < 0.0, -1.0, 1.0)[:, None]
    headings = np.degrees(np.arctan2(facing[:, 1], facing[:, 0])).tolist()
    nodes = [
        node if abs(cosine) > _SQUARE_ENOUGH else replace(node, heading=heading)
        for node, cosine, heading in zip(track.nodes, agreement, headings, strict=True)
    ]
    return replace(track, nodes=tuple(nodes))
