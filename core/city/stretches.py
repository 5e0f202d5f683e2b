"""The paving, cut into stretches that are each on the ground, on a bridge or in a tunnel."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats
from ..level import Roads
from . import paths
from .approaches import feet_of_ramps
from .cover import halved, triangles_of
from .network import RoadNetwork, ground_at, junctions_of, outer_roads
from .paths import Path, PathPoint
from .sheets import Kerb

Build = Literal["ground", "ramp", "bridge", "tunnel", "mouth"]
"""A ramp is a road on the ground that leads up to a bridge. A mouth is the end of a tunnel."""
BURIED: tuple[Build, ...] = "tunnel", "mouth"
MOUTH = 2.0
"""How deep a tunnel's mouth is, in metres."""
_ORDER: tuple[Build, ...] = "ramp", "ground", "bridge", "tunnel"  # A junction takes the first.


class Stretch(NamedTuple):
    """A part of a road that lies on one link."""

    path: Path
    half: float
    build: Build
    beyond: tuple[Build, Build]
    """What it comes from, and what it leads to."""

    @property
    def link(self) -> int:
        return self.path[0].link

    @property
    def rungs(self) -> Floats:
        """(rungs, 2, 3): its left edge and its right one, as the road's surface has them."""
        edges = -self.half, self.half
        points = [paths.beside(x, edge) for x in paths.drawn_points(self.path) for edge in edges]
        return paths.positions_of(points).reshape(-1, 2, 3)

    def ends(self) -> Iterator[tuple[PathPoint, Build]]:
        """Each facing into it, with what lies behind."""
        yield self.path[0].at(0.0), self.beyond[0]
        yield paths.about_turned(self.path[-1].at(1.0)), self.beyond[1]


class Patch(NamedTuple):
    """A junction's ground."""

    build: Build
    triangles: Floats
    kerbs: list[Kerb]
    link: int
    """One of those that meet it, and have its build."""


class Stretches:
    def __init__(self, network: RoadNetwork) -> None:
        self.links = network.roads.links
        self.feet = feet_of_ramps(network)
        """For each link of a bridge or a ramp, the height that its ramps rise from."""
        self._network = network
        self._leading: dict[int, int] = {}
        """By waypoint: the link whose build its junction takes."""
        for junction in junctions_of(network):
            links = [paths.between(x.outward, x.setback, math.inf)[0].link for x in junction.arms]
            links = links or [road.chain.links[0] for road in junction.inner]
            leading = min(links, key=lambda link: _ORDER.index(self._build(link)))
            self._leading.update(dict.fromkeys(junction.arms_at, leading))

    @cached_property
    def roads(self) -> list[Stretch]:
        found: list[Stretch] = []
        for road in outer_roads(self._network):
            runs = [tuple(run) for _, run in groupby(road.trimmed, lambda piece: piece.link)]
            first, last = (self._leading.get(x.waypoint, x.outward[0].link) for x in road.arms)
            builds = [self._build(link) for link in (first, *(run[0].link for run in runs), last)]
            for run, before, own, after in zip(runs, builds, builds[1:], builds[2:], strict=False):
                found += _with_mouths(Stretch(run, road.half_width, own, (before, after)))
        return found

    def cuts(self, *builds: Build) -> Floats:
        """(cuts, 2, 3): from left to right across each portal, as seen from beyond the map."""
        arms = (each.arms[0] for each in junctions_of(self._network) if each.portal)
        points = [
            paths.beside(arm.outward[0][:4], side * arm.road.half_width)
            for arm in arms
            if self._build(self._leading[arm.waypoint]) in builds
            for side in (-1.0, 1.0)
        ]
        return paths.positions_of(points).reshape(-1, 2, 3)

    @cached_property
    def junctions(self) -> list[Patch]:
        found = []
        for id_ in self._network.junctions:
            ground, link = ground_at(self._network, id_), self._leading[id_]
            found.append(
                Patch(self._build(link), triangles_of([ground.surface]), ground.kerbs, link)
            )
        return found

    def triangles(self, *builds: Build) -> Floats:
        """(triangles, 3, 3): the paving that is built in one of these ways."""
        rungs = [each.rungs for each in self.roads if each.build in builds]
        quads = [np.concatenate([x[:-1], x[1:, ::-1]], axis=1) for x in rungs]
        junctions = [each.triangles for each in self.junctions if each.build in builds]
        return np.concatenate([halved(np.concatenate([np.empty((0, 4, 3)), *quads])), *junctions])

    def _build(self, link: int) -> Build:
        span = self.links[link].span
        return "ramp" if span == "ground" and link in self.feet else span


def _with_mouths(stretch: Stretch) -> Iterator[Stretch]:
    path, half, build, (before, after) = stretch
    if build != "tunnel" or before == after == "tunnel":
        yield stretch
        return
    length = paths.length_of(path)
    start, end = MOUTH * (before != build), length - MOUTH * (after != build)
    if end - start < MOUTH / 4.0:
        yield stretch._replace(build="mouth")
        return
    if before != build:
        yield Stretch(paths.between(path, 0.0, start), half, "mouth", (before, build))
    yield Stretch(paths.between(path, start, end), half, build, (build, build))
    if after != build:
        yield Stretch(paths.between(path, end, length), half, "mouth", (build, after))


def has_roadside(roads: Roads) -> bool:
    """Whether the mesh is more than the paving and its paint."""
    return any(link.pavement or link.span != "ground" for link in roads.links)
