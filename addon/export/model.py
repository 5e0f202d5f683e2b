"""A scene as a game's model: its roads, its terrain and its scenery."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...core.arrays import Bools, Ints
from ...core.formats.games.road_parts import solids_of, with_shoulders
from ...core.formats.model import Model, Part, Role
from ...core.mesh import Mesh
from ..bake.stored import RaceBakeSettings, TrafficBakeSettings
from ..scene import journal, live_terrain
from ..scene.ownership import is_local
from ..scene.terrain import fits_of, fitted
from ..scene.terrain_choice import obvious_terrains
from ..wording import listed
from .bed import Bed
from .collision import SOLIDS, clear_road, usual_solids
from .palette import Palette
from .picture import render_view
from .roads import Road, current_roads
from .things import Thing, read_things
from .ways import SURFACES

_WHOLE = 0.995  # The share of a road that a mesh must carry, to be that road's.


def read_model(
    context: bpy.types.Context,
    root: bpy.types.Collection,
    first: bpy.types.Collection | None,
    *,
    screenshot: bool,
) -> tuple[Model, list[str]]:
    """The model of all that is in `root`, and warnings. `first` is the track that is raced."""
    scene, palette = context.scene, Palette()
    with _in_object_mode(context), journal.rehearsal() as warnings:
        _fit_terrains(scene)
        roads = sorted(
            current_roads(context, root, first), key=lambda x: not first or x.name != first.name
        )
        if not roads:
            return Model(parts=()), []
        outside = set(scene.objects) - set(root.all_objects)
        things = read_things(context, palette, outside | _car_models(scene))
        terrains = fitted(scene) or obvious_terrains(context, [road.works for road in roads])
        sorter = _Sorter(things, roads, terrains, palette)
        shown = screenshot and not sorter.generated  # A render would lack such a road.
        picture = render_view(scene, roads[0].ways.centres) if shown else None
        parts = (*sorter.roads, *sorter.generated, *sorter.others())
    model = Model(parts=parts, pictures=palette.pictures, sheens=palette.sheens, screenshot=picture)
    return model, warnings


@contextmanager
def _in_object_mode(context: bpy.types.Context) -> Iterator[None]:
    """In any other, Blender leaves out some modifiers."""
    active = context.view_layer.objects.active
    mode = active.mode if active and active.visible_get() else "OBJECT"
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


def _fit_terrains(scene: bpy.types.Scene) -> None:
    """A fit is often turned off in the viewport alone, for speed."""
    for fit in (each for obj in filter(is_local, fitted(scene)) for each in fits_of(obj)):
        if fit.show_render and not fit.show_viewport:
            journal.put(fit, show_viewport=True)
    live_terrain.follow(scene)


def _car_models(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The artist's cars that bakes copy."""
    found: set[bpy.types.Object] = set()
    for group in (RaceBakeSettings, TrafficBakeSettings):
        if not group.is_on(scene):
            continue
        cars = group.of(scene)
        if cars.model == "OBJECT" and cars.object:
            found.update([cars.object, *cars.object.children_recursive])
        elif cars.model == "COLLECTION" and cars.collection:
            found.update(cars.collection.all_objects)
    return found


class _Sorter:
    """Gives each triangle its role and its solid."""

    def __init__(
        self,
        things: Sequence[Thing],
        roads: Sequence[Road],
        terrains: Sequence[bpy.types.Object],
        palette: Palette,
    ) -> None:
        self.roads: list[Part] = []
        self.generated: list[Part] = []
        own = {x: road for x in things for road in roads if x.owner == road.obj and not x.instanced}
        self._things = [each for each in things if each not in own]
        self._terrains = {x for x in self._things if x.owner in terrains and not x.instanced}
        for thing in self._terrains:
            if thing.facing[:, 2].sum() < -0.5 * np.abs(thing.facing[:, 2]).sum():
                thing.turn_over()
        self._solids = {
            thing: usual_solids(
                thing,
                roads[0].ground if thing in self._terrains else None,
                [palette.is_cut_out(each) for each in thing.materials],
                roads[0].ways,
            )
            for thing in self._things
        }
        self._driven = {thing: np.zeros(len(thing.slots), np.bool_) for thing in self._things}
        for road in roads:
            self._pave(road, [thing for thing, each in own.items() if each is road])
        self._clear(roads)

    def others(self) -> Iterator[Part]:
        for thing in self._things:
            driven, solids = self._driven[thing], self._solids[thing]
            role: Role = "terrain" if thing in self._terrains else "scenery"
            if driven.any():
                yield _part(thing, "road", solids, driven)
            if not driven.all():
                yield _part(thing, role, solids, ~driven)

    def _pave(self, road: Road, own: Sequence[Thing]) -> None:
        if own and road.doubtful and Bed(road.ways, own).carried.mean() < _WHOLE:
            journal.warn(
                f"{own[0].name} is not where {road.name} is now, and cannot be rebuilt, so the "
                "game has a new road in its place."
            )
            self.generated.append(road.generated())
        elif own:
            table = np.array([SOLIDS.index(x) for x in solids_of(road.finishes, road.beside)])
            for thing in own:
                solids = table[thing.finishes.clip(0, len(table) - 1)]
                self.roads.append(with_shoulders(_part(thing, "road", solids), road.beside))
        elif not self._take_modelled(road):
            self.generated.append(road.generated())

    def _take_modelled(self, road: Road) -> bool:
        bed = Bed(road.ways, [x for x in self._things if x.use != "seen" and not fits_of(x.owner)])
        if not bed.is_a_road(expected=road.gave_way):
            return False
        for thing, rows, surfaces in bed.road_faces():
            if thing.facing[rows, 2].sum() < 0.0:
                thing.turn_over()
            self._driven[thing][rows] = True
            if thing.use not in SURFACES:
                self._solids[thing][rows] = surfaces
        if bed.carried.mean() < _WHOLE:
            x, y, _ = road.ways.centres[bed.carried.argmin()]
            journal.warn(
                f"{road.name} leaves the modelled road near X {x:,.0f} m, Y {y:,.0f} m, so the "
                "game has Trackwright's own road there; use Fit to Surface, or model that stretch."
            )
            self.generated.append(_where_missing(road, bed.carried))
        return True

    def _clear(self, roads: Sequence[Road]) -> None:
        passed, burying = set(), set()
        for road, thing in ((road, thing) for road in roads for thing in self._things):
            solids, driven = self._solids[thing], self._driven[thing]
            if thing in self._terrains:
                hit = ~driven & (solids != SOLIDS.index(None))
                is_fitted = any(each.show_viewport for each in fits_of(thing.owner))
                if not is_fitted and road.ways.crossed_by(thing.triangles[hit]).any():
                    burying.add(thing.name)
            elif thing.use == "auto" and clear_road(thing, solids, ~driven, road.ways):
                passed.add(thing.source.name)
        if passed:
            journal.warn(
                f"Cars pass through what stands on the road: {listed(sorted(passed))}. For an "
                "obstacle, set its In Game to Solid."
            )
        if burying:
            journal.warn(
                f"{listed(sorted(burying))} rises through the road, and cars will hit it; "
                "use Fit Terrain."
            )


def _where_missing(road: Road, carried: Bools) -> Part:
    """The faces of the generated road that are within a road's width of a gap."""
    part, gaps = road.generated(), road.ways.centres[~carried]
    mesh, tree = part.mesh, KDTree(len(gaps))
    for index, point in enumerate(gaps.tolist()):
        tree.insert(point, index)
    tree.balance()
    points = mesh.vertices[mesh.corners]
    middles = np.add.reduceat(points, mesh.starts) / mesh.sides[:, None]
    spokes = np.linalg.norm(points - middles.repeat(mesh.sides, axis=0), axis=1)
    distances = np.array([tree.find(each)[2] for each in middles.tolist()])
    kept = distances < np.maximum.reduceat(spokes, mesh.starts) + road.ways.width / 2.0
    corners = kept.repeat(mesh.sides)
    mesh = replace(
        mesh,
        corners=mesh.corners[corners],
        uvs=mesh.uvs[corners],
        sides=mesh.sides[kept],
        slots=mesh.slots[kept],
        places=None,
    )
    return replace(part, mesh=mesh)


def _part(thing: Thing, role: Role, solids: Ints, rows: Bools | slice = slice(None)) -> Part:
    """A material has a slot for each solid that it serves as."""
    kinds, slots = np.unique(thing.slots[rows] * len(SOLIDS) + solids[rows], return_inverse=True)
    used, corners = np.unique(thing.corners[rows].ravel(), return_inverse=True)
    mesh = Mesh(
        vertices=thing.vertices[used],
        corners=corners,
        uvs=thing.uvs[rows].reshape(-1, 2),
        sides=np.full(len(slots), 3),
        slots=slots,
        materials=tuple(thing.materials[each] for each in kinds // len(SOLIDS)),
    )
    return Part(
        name=thing.name,
        role=role,
        mesh=mesh,
        solids=tuple(SOLIDS[each] for each in kinds % len(SOLIDS)),
        normals=thing.normals[rows].reshape(-1, 3),
        colours=None if thing.colours is None else thing.colours[rows].reshape(-1, 3),
    )
