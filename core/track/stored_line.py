"""Writing a racing line into a track's nodes, and keeping it through edits."""

from collections.abc import Sequence
from dataclasses import fields, make_dataclass, replace
from itertools import starmap
from operator import attrgetter

import numpy as np

from .. import line_text
from ..arrays import Floats, dot
from ..level import Node, Track
from .easing import through
from .geometry import TrackGeometry, compile_track
from .routes import NONE
from .spacing import LINE
from .stations import distances

_CROSSING_ROUNDS = 8
_SLIGHT = 0.4  # Of the road's half: a road that has moved further takes its line along.
_NAMES = [each.name for each in fields(Node)]
_VALUES, _Draft = attrgetter(*_NAMES), make_dataclass("_Draft", _NAMES, slots=True)


def with_line(geometry: TrackGeometry, across: Floats) -> Track:
    """The track with this line, which has a position for each gate, and no longer kept optimal.

    NaN keeps a gate's own position, as does a node's pin.
    """
    track, count = geometry.track, len(geometry.track.nodes)
    unset, across = np.isnan(across), np.clip(across, -1.0, 1.0)
    if unset.any():
        across = np.where(unset, geometry.across, across)
    kept = unset & (not track.keep_optimal)
    columns = track.nodes, _placed(track.nodes, across[:count].tolist()), kept[:count].tolist()
    nodes = [x if x.pinned or keep else new for x, new, keep in zip(*columns, strict=True)]
    track = replace(track, nodes=tuple(nodes), keep_optimal=False)
    ways: dict[int, list[list[float]]] = {
        i: [[], []] for i, x in enumerate(nodes) if x.line_between
    }
    if len(across) > count:
        offsets = (across - compile_track(track).gates.measures[LINE]).tolist()
        links = geometry.links
        table = np.stack(
            [links.source, ~links.leads_on, geometry.first_gates, geometry.gates.counts]
        )
        for source, way, first, gates in table[:, table[-1] > 0].T.tolist():
            ways.setdefault(source, [[], []])[way] = offsets[first : first + gates]
    for row, (onward, branch) in ways.items():
        nodes[row] = replace(nodes[row], line_between=line_text.spell(onward, branch))
    return replace(track, nodes=tuple(nodes))


def frozen(track: Track) -> Track:
    """With the line that it has now stored, and no longer kept optimal."""
    geometry = compile_track(track)
    return with_line(geometry, geometry.across) if track.keep_optimal else track


def centred(track: Track) -> Track:
    """With the line in the middle of the road, but for pinned nodes."""
    nodes = [
        replace(node, racing_line=node.racing_line if node.pinned else 0.0, line_between="")
        for node in track.nodes
    ]
    return replace(track, nodes=tuple(nodes), keep_optimal=False)


def carried(old: Track, new: Track) -> Track:
    """The new track with the old one's stored line, after an edit that added or removed nodes."""
    if new.shape != "smooth" or not any(x.racing_line or x.line_between for x in old.nodes):
        return new
    before, after = compile_track(old), compile_track(replace(new, keep_optimal=False))
    common = before.topology.index.keys() & after.topology.index.keys()
    across = after.authored_across.copy()
    for id_ in common:
        for way in (0, 1):
            was, now = (_run(each, id_, way, common) for each in (before, after))
            if was and now and before.ids[was[-1]] == after.ids[now[-1]]:
                across[now[1:-1]] = _crossings(before, was, after, now)[1:-1]
    return replace(with_line(after, across), keep_optimal=new.keep_optimal)


def turned_round(old: Track, new: Track) -> Track:
    """The reversed track with the line between its nodes, which each link's other end now holds."""
    lines: dict[tuple[int | None, int | None], list[float]] = {}
    for node in old.nodes:
        for to, offsets in zip(_ways(node), line_text.parse(node.line_between) or (), strict=False):
            lines[node.id, to], lines[to, node.id] = offsets, [-x for x in reversed(offsets)]
    nodes = []
    for node in new.nodes:
        onward, branch = (lines.get((node.id, to), []) for to in _ways(node))
        nodes.append(replace(node, line_between=line_text.spell(onward, branch)))
    return replace(new, nodes=tuple(nodes))


def _ways(node: Node) -> tuple[int | None, int | None]:
    return node.next, node.branch.to if node.branch else None


def relinked(old: Node, new: Node) -> Node:
    """The new node, with the line of only those links that it has kept."""
    if not old.line_between:
        return new
    offsets = line_text.parse(old.line_between) or ([], [])
    lines = dict(zip(_ways(old), offsets, strict=True))
    lines.pop(None, None)
    onward, branch = (lines.get(to, []) for to in _ways(new))
    return replace(new, line_between=line_text.spell(onward, branch))


def _run(geometry: TrackGeometry, start: int, way: int, ends: set[int]) -> list[int]:
    """The gates from a node to the next of `ends`, if there is one. Way 1 is its branch."""
    topology = geometry.topology
    run = [row := topology.index[start], (topology.next, topology.alternate)[way][row]]
    while run[-1] != NONE and len(run) <= len(topology.next) + 1:
        if run[-1] < len(geometry.track.nodes) and geometry.ids[run[-1]] in ends:
            return run
        run.append(topology.next[run[-1]])
    return []


def _crossings(
    before: TrackGeometry, was: list[int], after: TrackGeometry, now: list[int]
) -> Floats:
    """Where the line along the gates that `was` crosses those of the same road `now`.

    It stays where it is on the ground, unless the road has moved from under it.
    """
    known, shares = _shares(before, was), _shares(after, now)
    own = before.authored_across[was]
    relative = through(known, own, shares)
    line = (before.centres[was] + before.gates.halves[was] * own[:, None])[:, :2]
    centres, halves = after.centres[now, :2], after.gates.halves[now, :2]
    length = distances(before.centres, np.array(was))[-1] or 1.0
    for _ in range(_CROSSING_ROUNDS):
        offsets = np.stack([through(known, each, shares) for each in line.T], axis=1) - centres
        shares = np.clip(shares - dot(offsets, after.forward[now]) / length, 0.0, 1.0)
    grounded = dot(offsets, halves) / np.maximum(dot(halves, halves), 1e-18)
    return grounded if np.abs(grounded - relative).max() < _SLIGHT else relative


def _shares(geometry: TrackGeometry, run: list[int]) -> Floats:
    along = distances(geometry.centres, np.array(run))
    shares: Floats = along / (along[-1] or 1.0)
    return shares


def _placed(nodes: Sequence[Node], positions: list[float]) -> list[Node]:
    """`replace` at several times its speed: a frozen class is slow to fill, so a twin is filled."""
    drafts = list(starmap(_Draft, map(_VALUES, nodes)))
    for draft, position in zip(drafts, positions, strict=True):
        draft.racing_line = position
        draft.__class__ = Node
    return drafts
