"""How messages speak of nodes, branches and markers."""

from collections.abc import Sequence

from ..diagnostics import name_ids
from ..level import Marker, Node, Track


def labelled(id_: int, name: str) -> str:
    """An id with any name: "3" or "3 (Grandstand)"."""
    return f"{id_} ({name})" if name else str(id_)


def node_label(node: Node) -> str:
    return labelled(node.id, node.name)


def node_name(node: Node) -> str:
    return f"node {node_label(node)}"


def node_names(track: Track, ids: Sequence[int]) -> str:
    """Words such as "nodes 3 (Grandstand) and 4"."""
    labels = {node.id: node_label(node) for node in track.nodes if node.name}
    return name_ids("node", [labels.get(each, each) for each in ids])


def branch_name(fork: Node) -> str:
    """Words such as "branch from node 3" or "branch Pit Lane from node 3"."""
    name = f" {fork.branch.name}" if fork.branch and fork.branch.name else ""
    return f"branch{name} from {node_name(fork)}"


def marker_label(marker: Marker) -> str:
    return labelled(marker.id, marker.kind.strip())
