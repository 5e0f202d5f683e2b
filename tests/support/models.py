"""A game's model, and what rays from above meet on it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from support.dressed import hill_circuit, road_points, upward, with_all
from support.faces import heights_on
from support.tracks import with_node
from trackwright import Level
from trackwright.check import compile_level
from trackwright.formats.format import Export
from trackwright.formats.games.batches import batches
from trackwright.formats.games.models import model_of
from trackwright.formats.games.picture import png
from trackwright.formats.model import Model, Part, Picture, Sheen
from trackwright.materials import WOOD, Material
from trackwright.mesh import Mesh
from trackwright.track.section import GROUND, section_of, stretches


def modelled(level, scene=None):
    """The model and the compiled level, of a level or of one track."""
    level = level if isinstance(level, Level) else Level((level,))
    compiled = compile_level(level)
    export = Export(level, Path("level"), {}, read_model=scene and (lambda: scene))
    return model_of(export, compiled), compiled


def colliders(model, role=None, solids=("asphalt", "dirt", "grass", "ice")):
    """(triangles, 3, 3)."""
    found = [
        batch.positions[batch.triangles]
        for part in model.parts
        for batch in batches(part)
        if batch.solid in solids and role in (None, part.role)
    ]
    return np.concatenate([np.empty((0, 3, 3)), *found])


def met(triangles, points, reach=np.inf):
    """How far above each point a ray from `reach` over it first meets a triangle."""
    rows, heights = heights_on(upward(triangles), points)
    found, rises = np.full(len(points), -np.inf), heights - points[rows, 2]
    np.maximum.at(found, rows[rises < reach], rises[rises < reach])
    return found


def worst_poke(model, geometry):
    """How far the ground stands above the track, in road widths."""
    count = max(2, 6000 // len(geometry.sectors))
    rises = met(colliders(model, "terrain"), road_points(geometry, count))
    assert np.isfinite(rises).all()
    return rises.max() / section_of(geometry).width


def steps_at_edges(model, geometry):
    """For wheels that leave the road on the ground: the worst step of each, in road widths."""
    section, corners = section_of(geometry), geometry.sectors.corners
    corners = corners[stretches(geometry, "span") == GROUND]
    shares = np.random.default_rng(1).uniform(0.05, 0.95, (1 + 500 // len(corners), 1, 1))
    left, right = (
        (corners[:, a] + shares * (corners[:, b] - corners[:, a])).reshape(-1, 3)
        for a, b in ((0, 3), (1, 2))
    )
    edges, ways = np.concatenate([left, right]), np.concatenate([left - right, right - left])
    ways = ways * (1.0, 1.0, 0.0) / np.hypot(ways[:, :1], ways[:, 1:2])
    offsets = np.add.outer([0.0, section.verge], np.array([-0.003, 0.003]) * section.width).ravel()
    points = edges + offsets[:, None, None] * ways
    rises = met(colliders(model), points.reshape(-1, 3), 0.25 * section.width).reshape(2, 2, -1)
    return np.abs(np.diff(rises.clip(-1e9), axis=1)).max(axis=(0, 1)) / section.width


def with_look(track, **changes):
    return replace(track, look=replace(track.look, **changes))


def sheet(name, faces, materials=(WOOD,), solids=("wall",), uvs=None, **more):
    """Scenery of separate faces, which wear the materials in turn."""
    vertices = np.concatenate(faces).astype(float)
    mesh = Mesh(
        vertices=vertices,
        corners=np.arange(len(vertices)),
        uvs=vertices[:, :2] if uvs is None else np.array(uvs, float),
        sides=np.array([len(each) for each in faces]),
        slots=np.arange(len(faces)) % len(materials),
        materials=materials,
    )
    return Part(**{"name": name, "role": "scenery", "mesh": mesh, "solids": solids} | more)


def square(x=0.0, y=0.0, z=0.0, size=1.0):
    return np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]) * size + (x, y, z)


def spanned(look="circuit", scale=1.0):
    """Hills, with barriers, a bridge, a tunnel and a jump."""
    track = with_all(hill_circuit(5, look, scale=scale), barrier="both")
    for node, span in ((6, "bridge"), (8, "tunnel"), (10, "jump")):
        track = with_node(track, node, span=span)
    return track


def gallery():
    """A picture that is red above and blue below, a lamp, and vertex colours."""
    leaves, lamp = Material("Leaves", (1.0, 1.0, 1.0)), Material("Lamp", (1.0, 0.5, 0.25))
    pixels = np.array([[(255, 0, 0, 255)], [(0, 0, 255, 0)]], np.uint8)
    parts = (
        sheet("Tree", [square()], (leaves,), (None,)),
        sheet("Lamp", [square(2.0)], (lamp,)),
        sheet("Painted", [square(4.0)], colours=np.array([(0.25, 0.5, 1.0)] * 4)),
    )
    pictures = {leaves: Picture(png(pixels), ".png", cut_out=True)}
    return Model(parts=parts, pictures=pictures, sheens={lamp: Sheen(0.25, 1.0, 4.0)})
