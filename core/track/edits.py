"""Changing how a track's nodes are linked. Each edit returns a new Track."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, pairwise
from typing import Any

from ..errors import TrackwrightError
from ..level import Branch, Node, Track, Vec3
from . import along, stored_line
from .following import follow_road
from .geometry import compile_track
from .insertion import inserted, unsteered
from .names import node_label, node_name
from .routes import trace


def node_of(track: Track, node_id: int) -> Node:
    for node in track.nodes:
        if node.id == node_id:
            return node
    raise TrackwrightError(f"{track.name} has no node {node_id}.")


def change(track: Track, node_id: int, **values: Any) -> Track:
    return with_nodes(track, replace(node_of(track, node_id), **values))


def with_nodes(track: Track, *nodes: Node) -> Track:
    """The track with these nodes added, or in place of those with their ids."""
    merged = {node.id: node for node in (*track.nodes, *nodes)}
    return replace(track, nodes=tuple(merged.values()))


def markers_carried(old: Track, new: Track) -> Track:
    """The new track with the old one's markers, each at its place on the road."""
    if not old.markers or (new.nodes == old.nodes and new.shape == old.shape):
        return new if new.markers is old.markers else replace(new, markers=old.markers)
    before = compile_track(old)
    if len(before.track.markers) < len(old.markers):  # One is too malformed to have a place.
        return replace(new, markers=old.markers)
    return replace(new, markers=follow_road(before, compile_track(new)))


def carried(old: Track, new: Track) -> Track:
    """The new track, whose nodes are others, with the old one's racing line and markers."""
    return markers_carried(old, stored_line.carried(old, new))


def targets(node: Node) -> list[int]:
    """The ids that the node leads to."""
    ways = node.next, node.branch.to if node.branch else None
    return [each for each in ways if each is not None]


def is_end(track: Track, node_id: int) -> bool:
    """Whether the road stops at the node, ahead or behind."""
    return node_of(track, node_id).next is None or _is_head(track, node_id)


def extend(track: Track, end: int, position: Vec3, new_id: int) -> Track:
    """Add a node after an end that leads nowhere, or before one that nothing leads to."""
    node = node_of(track, end)
    new = along.beyond(node, new_id, position)
    if node.next is None:
        return with_nodes(track, replace(node, next=new_id), new)
    if not _is_head(track, end):
        raise TrackwrightError(
            f"Node {node_label(node)} is no end of the track; insert or fork there instead."
        )
    track = with_nodes(track, replace(new, next=end))
    return replace(track, start=new_id) if track.start == end else track


def fork(track: Track, source: int, position: Vec3, new_id: int) -> Track:
    """Start a branch. It is taken by chance, so that the first race already shows it in use."""
    node = node_of(track, source)
    if node.next is None:
        raise TrackwrightError(
            f"Node {node_label(node)} is an end; extend the track before forking there."
        )
    return join(with_nodes(track, along.beyond(node, new_id, position)), source, new_id)


def join(track: Track, source: int, target: int) -> Track:
    """Lead one node to another: as its way on if it has none, or else as its branch."""
    node = node_of(track, source)
    if source == target or target in targets(node):
        raise TrackwrightError(f"Node {node_label(node)} already leads to node {target}.")
    if source in targets(node_of(track, target)):
        raise TrackwrightError(
            f"Node {target} leads to {node_name(node)}; a loop needs three nodes."
        )
    if node.next is None:
        return change(track, source, next=target)
    if node.branch:
        raise TrackwrightError(
            f"Node {node_label(node)} already has a branch; fork from another node."
        )
    return change(track, source, branch=Branch(target, "chance"))


def connect(track: Track, first: int, second: int) -> Track:
    """Join two nodes the way round that their loose ends call for, or else as given."""
    if node_of(track, first).next is not None and (
        node_of(track, second).next is None or _is_head(track, first)
    ):
        first, second = second, first
    return join(track, first, second)


def close_loop(track: Track) -> Track:
    topology = trace(track)
    if topology.closed:
        raise TrackwrightError(f"{track.name} is already closed.")
    if len(topology.main) < 3:
        raise TrackwrightError(f"A loop needs three nodes; extend {track.name} first.")
    return change(track, track.nodes[topology.main[-1]].id, next=track.nodes[topology.main[0]].id)


def links_among(track: Track, ids: Collection[int]) -> list[tuple[int, int]]:
    chosen = set(ids)
    links = [(n.id, to) for n in track.nodes if n.id in chosen for to in targets(n) if to in chosen]
    if not links:
        raise TrackwrightError("The selected nodes are not neighbours; select two that are linked.")
    return links


def redirect(node: Node, old: int, new: int | None) -> Node:
    """The node with its link to `old` leading to `new`. A branch left alone becomes the way on."""
    if node.branch and node.branch.to == old:
        led = replace(node, branch=None if new is None else replace(node.branch, to=new))
    elif new is None and node.branch:
        led = replace(node, next=node.branch.to, branch=None)
    else:
        led = replace(node, next=new)
    return stored_line.relinked(node, led)


def disconnect(track: Track, links: Collection[tuple[int, int]]) -> Track:
    """Remove links. A circuit that is cut once becomes a sprint that starts after the cut."""
    nodes = {node.id: node for node in track.nodes}
    for source, target in links:
        old, new = nodes[source], redirect(nodes[source], target, None)
        if new.next != old.next and new.next in nodes:  # Its branch has become the way on.
            new = replace(new, **along.stretch(old, nodes[new.next]))
        nodes[source] = new
    cut = replace(track, nodes=tuple(nodes.values()))
    if len(links) == 1 and trace(track).closed and not trace(cut).closed:
        return replace(cut, start=next(iter(links))[1])
    return cut


def insert(track: Track, links: Mapping[tuple[int, int], int], share: float | None = None) -> Track:
    """Put a node on each link, with the id that it maps to: about halfway, or at that share."""

    def with_rows(rows: Mapping[tuple[int, int], Sequence[float]]) -> Track:
        nodes = {node.id: node for node in track.nodes}
        for (source, target), row in rows.items():
            a, b, new_id = nodes[source], nodes[target], links[source, target]
            nodes[new_id] = along.between(a, b, new_id, row, target)
            nodes[source] = redirect(a, target, new_id)
        return replace(track, nodes=tuple(nodes.values()))

    return carried(track, inserted(track, links, with_rows, share))


def dissolve(track: Track, ids: Collection[int]) -> Track:
    """Remove nodes, and link their neighbours."""
    gone = set(ids)
    nodes = unsteered(track, gone).nodes
    kept = replace(track, nodes=tuple(node for node in nodes if node.id not in gone))
    bridged = bridge_gaps(kept, lambda: {node.id: node.next for node in track.nodes})
    return carried(track, bridged)


def remove_branch(track: Track, source: int) -> Track:
    """Remove a fork's branch, with the nodes that only it reached."""
    node = node_of(track, source)
    cut = with_nodes(track, stored_line.relinked(node, replace(node, branch=None)))
    lost = zip(track.nodes, trace(track).reached, trace(cut).reached, strict=True)
    gone = [node.id for node, before, after in lost if before and not after]
    return markers_carried(track, dissolve(cut, gone))


def bridge_gaps(track: Track, former_links: Callable[[], Mapping[int, int | None]]) -> Track:
    """Lead links past nodes that are gone, given where those led. Unknown ids stay dangling."""
    present = {None, *[node.id for node in track.nodes]}
    broken = [
        node
        for node in track.nodes
        if node.next not in present or (node.branch and node.branch.to not in present)
    ]
    if not broken and track.start in present:
        return track
    former = former_links()

    def onward(target: int | None) -> int | None:
        for _ in range(len(former) + 1):
            if target in present or target is None or target not in former:
                return target
            target = former[target]
        return None  # A whole loop is gone.

    followed = {onward(node.next) for node in track.nodes}
    mended = {}
    for node in broken:
        following, branch = onward(node.next), node.branch
        if branch and branch.to not in present:
            to = onward(branch.to)
            # A branch with no node of its own left goes with them.
            branch = None if to is None or to in followed else replace(branch, to=to)
        following = None if following == node.id else following
        mended[id(node)] = stored_line.relinked(node, replace(node, next=following, branch=branch))
    nodes = tuple(mended.get(id(node), node) for node in track.nodes)
    return replace(track, start=onward(track.start), nodes=nodes)


def reverse(track: Track, new_ids: Iterator[int] | None = None) -> Track:
    """Drive the other way: forks become merges, and merges forks.

    A branch's first two links share their values, such as the surface. So one whose last two
    differ gains a node.
    """
    turned = _reversed(track)
    old, new = ({node.id: node for node in each.nodes} for each in (track, turned))
    lasts = [(track.nodes[x[-2]].id, track.nodes[x[-1]].id) for x in trace(track).branches]
    lost = [
        (a, b)
        for a, b in lasts
        if along.stretch(new[b], new[a]) != along.stretch_back(old[a], old[b])
    ]
    if lost:
        new_ids = new_ids or count(max(old) + 1)
        turned = _reversed(insert(track, {link: next(new_ids) for link in lost}))
    return markers_carried(track, turned)


def _reversed(track: Track) -> Track:
    topology, nodes = trace(track), list(track.nodes)
    if topology.dead_ends or not topology.main:
        raise TrackwrightError(f"{track.name} is unfinished; mend its problems before reversing.")
    for i, node in enumerate(nodes):
        if topology.reached[i]:
            nodes[i] = replace(node, next=None, branch=None, **along.turned_round(node))

    def lead_back(at: int, to: int) -> None:
        stretch = along.stretch_back(track.nodes[to], track.nodes[at])
        nodes[at] = replace(nodes[at], next=nodes[to].id, **stretch)

    main = topology.main
    for before, at in pairwise([*main, main[0]] if topology.closed else main):
        lead_back(at, before)
    for path in topology.branches:
        for before, at in pairwise(path[:-1]):
            lead_back(at, before)
        merge, branch = nodes[path[-1]], track.nodes[path[0]].branch
        if merge.branch or branch is None:
            raise TrackwrightError(
                f"Two branches merge at {node_name(merge)}, and a node can fork only once; "
                "merge one elsewhere before reversing."
            )
        nodes[path[-1]] = replace(merge, branch=replace(branch, to=nodes[path[-2]].id))
    start = nodes[main[0] if topology.closed else main[-1]].id
    return stored_line.turned_round(track, replace(track, start=start, nodes=tuple(nodes)))


def renumber(track: Track) -> Track:
    """Number the nodes from 1 in driving order: the main route, each branch, then the rest."""
    topology = trace(track)
    order = dict.fromkeys(chain(topology.main, *topology.branches, range(len(track.nodes))))
    ids = {track.nodes[i].id: new for new, i in enumerate(order, 1)}
    return with_ids(replace(track, nodes=tuple(track.nodes[i] for i in order)), ids)


def with_ids(track: Track, ids: Mapping[Any, int]) -> Track:
    """With each node's id replaced by the one that it maps to."""
    nodes = [
        replace(
            node,
            id=ids[node.id],
            next=ids.get(node.next),
            branch=node.branch and replace(node.branch, to=ids[node.branch.to]),
        )
        for node in track.nodes
    ]
    return replace(track, start=ids.get(track.start), nodes=tuple(nodes))


def _is_head(track: Track, node_id: int) -> bool:
    return not any(node_id in targets(node) for node in track.nodes)
