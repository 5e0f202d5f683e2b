"""All of the faces that the game draws or collides with."""

from collections.abc import Iterator

import numpy as np

from ....arrays import Floats
from ....track.layout import Layout
from ...games.batches import batches
from ...model import Model
from .pads import Jump, boost_pad, floor_of_gap, launch_pad, lowest_floor
from .spm import Faces
from .surfaces import Surfaces

_GRAIN_METRES = 6.0


def faces_of(model: Model, layout: Layout, jumps: list[Jump], surfaces: Surfaces) -> list[Faces]:
    faces = list(_modelled(model, surfaces))
    for marker in layout.track.markers:
        if marker.kind == "boost":
            faces.append(_sheet(surfaces.boost(), boost_pad(layout, marker)))
    for jump in jumps:
        pad = launch_pad(layout, jump)
        across = round(float(np.linalg.norm(pad[0, -1] - pad[0, 0])) / 3.0)
        faces.append(_sheet(surfaces.launch(*jump.launch), pad, max(across, 1)))
        if (floor := floor_of_gap(layout, jump)) is not None:
            faces.append(_sheet(surfaces.rescue(), floor))
    points = np.concatenate([layout.left, layout.right, *(x.points.reshape(-1, 3) for x in faces)])
    return [*faces, _sheet(surfaces.rescue(), lowest_floor(points.min(axis=0), points.max(axis=0)))]


def _modelled(model: Model, surfaces: Surfaces) -> Iterator[Faces]:
    for batch in (each for part in model.parts for each in batches(part)):
        picture, corners = model.pictures.get(batch.material), batch.triangles
        points, normals = batch.positions[corners], batch.normals[corners]
        tints = np.ones_like(points) if batch.colours is None else batch.colours[corners]
        uvs = batch.uvs[corners] if picture else points[..., :2] / _GRAIN_METRES
        texture = surfaces.of(batch.solid, picture)
        yield (front := Faces(texture, points, normals, tints * batch.material.colour, uvs))
        if picture and picture.cut_out:  # The game draws only a face's front.
            back = (each[:, ::-1] for each in (points, -normals, front.colours, uvs))
            yield Faces(texture, *back)


def _sheet(texture: str, grid: Floats, repeats: int = 1) -> Faces:
    """`grid` is (along, across, 3), from the back left. The texture `repeats` across it."""
    along, across, _ = grid.shape
    uvs = np.stack(np.meshgrid(np.linspace(0, repeats, across), np.linspace(0, 1, along)), axis=-1)
    firsts = np.arange(along * across).reshape(along, across)[:-1, :-1].reshape(-1, 1, 1)
    corners = (firsts + np.array([[0, 1, across + 1], [0, across + 1, across]])).reshape(-1, 3)
    points = grid.reshape(-1, 3)[corners]
    ups = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    ups /= np.linalg.norm(ups, axis=1, keepdims=True).clip(1e-12)
    normals = np.repeat(ups[:, None], 3, axis=1)
    return Faces(texture, points, normals, np.ones_like(points), uvs.reshape(-1, 2)[corners])
