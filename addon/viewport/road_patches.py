"""Drawing changed roads as the earlier ones, with a patch over the vicinity of the change."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.arrays import Bools
from ...core.city.network import RoadNetwork
from ...core.city.streets import Streets
from ...core.city.vicinity import Vicinity
from ..scene.live import RoadsView
from .road_layers import Owned, Sheet
from .shapes import Drawing

Layer = Callable[[Sheet], list[Owned]]


class _Picture:
    """The layers of all of one state."""

    def __init__(self, network: RoadNetwork, layers: dict[Layer, list[Owned]]) -> None:
        self._network, self.layers = network, layers

    @cached_property
    def _sheet(self) -> Sheet:
        return Sheet(self._network)

    def layer(self, layer: Layer) -> list[Owned]:
        if layer not in self.layers:
            self.layers[layer] = layer(self._sheet)
        return self.layers[layer]


class _Hole:
    """A state's picture without a vicinity. It lasts from step to step, and so do its batches."""

    def __init__(self, view: RoadsView) -> None:
        self._picture, self._streets = view.derive(_picture), view.derive(streets_of)
        self._vicinity: Vicinity | None = None
        self._cut: dict[Layer, tuple[frozenset[int], list[Owned]]] = {}

    def vicinity(self, changed: frozenset[int]) -> Vicinity:
        if self._vicinity is None or self._vicinity.changed != changed:
            self._vicinity = Vicinity(self._streets, changed)
        return self._vicinity

    def outside(self, layer: Layer, ids: frozenset[int]) -> list[Owned]:
        if layer not in self._cut or self._cut[layer][0] != ids:
            self._cut[layer] = ids, [_without(each, ids) for each in self._picture.layer(layer)]
        return self._cut[layer][1]


class _Patch:
    def __init__(self, base: RoadsView, view: RoadsView) -> None:
        self._hole = base.derive(_Hole)
        self.vicinity = self._hole.vicinity(view.changed)
        self.network = self.vicinity.compile(view.data)
        self._ids = self.vicinity.ids
        self._sheet = Sheet(self.network, self._ids)

    def halves(self, layer: Layer) -> list[tuple[Owned, Owned]]:
        """Each shape outside the vicinity, and in it."""
        return list(zip(self._hole.outside(layer, self._ids), layer(self._sheet), strict=True))


def streets_of(view: RoadsView) -> Streets:
    return Streets(view.compiled)


def _patch(view: RoadsView) -> _Patch | None:
    return _Patch(view.base, view) if view.base else None


def _picture(view: RoadsView) -> _Picture:
    """The patch stays for good only where that is sure to be what drawing it all would give."""
    base, network = view.base, view.compiled
    drawn = base.derive(_picture).layers if base and base.has_derived(_picture) else {}
    patch = _patch(view) if drawn else None
    if patch and patch.vicinity.is_all_that_differs(patch.network, network):
        return _Picture(network, {x: [_joined(*pair) for pair in patch.halves(x)] for x in drawn})
    return _Picture(network, {})


def whole(layer: Layer) -> Callable[[RoadsView], Drawing]:
    return lambda view: [each.shape for each in view.derive(_picture).layer(layer)]


def patched(layer: Layer) -> Callable[[RoadsView], Drawing]:
    """For a step of a drag."""

    def draw(view: RoadsView) -> Drawing:
        if view.base is None or (patch := view.derive(_patch)) is None:
            return whole(layer)(view)
        return [each.shape for pair in patch.halves(layer) for each in pair]

    return draw


def _without(owned: Owned, ids: frozenset[int]) -> Owned:
    shape, owners = owned
    kept: Bools = np.isin(owners, list(ids)).sum(axis=1) == 0
    if kept.all():
        return owned
    points, colours = (
        each.reshape(len(kept), -1).compress(kept, axis=0).reshape(-1, each.shape[1])
        for each in (shape.points, shape.colours)
    )
    return Owned(replace(shape, points=points, colours=colours), owners[kept])


def _joined(one: Owned, other: Owned) -> Owned:
    points = np.concatenate([one.shape.points, other.shape.points])
    colours = np.concatenate([one.shape.colours, other.shape.colours])
    shape = replace(one.shape, points=points, colours=colours)
    return Owned(shape, np.concatenate([one.owners, other.owners]))
