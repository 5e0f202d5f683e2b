"""The middle of the road, link by link."""

from itertools import pairwise

from ..level import Link, Roads, Vec3
from . import paths
from .centre_line import centre_line
from .graph import Graph


class LinkLines:
    """Each road's centre line is laid out when it is first asked for."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._chains = {link: chain for chain in graph.chains() for link in chain.links}
        self._paths: dict[int, paths.Path] = {}
        self._starts: dict[int, int] = {}

    def path(self, link: int, start: int) -> paths.Path:
        """From one of its ends. It is empty for a faulty link, or one that a bend passes by."""
        if link not in self._chains:
            return ()
        if link not in self._paths:
            chain = self._chains[link]
            self._starts.update(zip(chain.links, chain.waypoints, strict=False))
            self._paths.update(dict.fromkeys(chain.links, ()))
            for piece in centre_line(self.graph, chain)[0]:
                self._paths[piece.link] += (piece,)
        path = self._paths[link]
        return path if self._starts[link] == start else paths.backwards(path)


class Places:
    """Where a waypoint goes on a link, so that the road stays where it is."""

    def __init__(self, roads: Roads) -> None:
        self._at = {each.id: each.position for each in roads.waypoints}
        self._lines = LinkLines(Graph(roads)) if roads.shape == "smooth" else None
        self._rows = {link: i for i, link in enumerate(roads.links)} if self._lines else {}

    def at(self, link: Link, share: float) -> Vec3:
        if path := self._curve(link):
            return paths.point_at(path, share * paths.length_of(path))[:3]
        return between(self._at[link.source], self._at[link.target], share)

    def chords(self, link: Link, most: int) -> list[tuple[Vec3, Vec3]]:
        """Of equal length, from its source. A straight link has one."""
        count = most if any(piece.turn for piece in self._curve(link)) else 1
        return list(pairwise(self.at(link, i / count) for i in range(count + 1)))

    def _curve(self, link: Link) -> paths.Path:
        return self._lines.path(self._rows[link], link.source) if self._lines else ()


def between(start: Vec3, end: Vec3, share: float) -> Vec3:
    x, y, z = (a + (b - a) * share for a, b in zip(start, end, strict=True))
    return x, y, z
