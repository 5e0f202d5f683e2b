"""Our glTF, as Blender's own importer reads it."""

import json

import numpy as np
import pytest

from support.blender import bpy
from support.dressed import hill_circuit
from support.levels import HOSTILE_NAMES
from support.models import gallery, sheet, square
from trackwright import Level, save
from trackwright.formats.games.gltf import glb
from trackwright.formats.model import Model


def imported(model, folder):
    (folder / "a.glb").write_bytes(glb(model))
    bpy.ops.import_scene.gltf(filepath=str(folder / "a.glb"))
    return bpy.data.objects


def test_the_road_lies_under_the_jsons_sectors_and_faces_up(tmp_path):
    save(Level((hill_circuit(1, branch=False),)), tmp_path / "a.json", gltf=True, axes="gltf")
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert {x.name: (x["role"], x.get("surface")) for x in bpy.data.objects} == {
        "Circuit asphalt-col": ("road", "asphalt"),
        "Circuit grass-col": ("road", "grass"),
        "Circuit wall-col": ("road", "wall"),
        "Circuit details": ("road", None),
        "Ground-col": ("terrain", "grass"),
    }
    bpy.context.view_layer.update()
    road = bpy.data.objects["Circuit asphalt-col"]
    for sector in json.loads((tmp_path / "a.json").read_bytes())["tracks"][0]["derived"]["sectors"]:
        x, up, z = np.mean(sector["corners"], axis=0)
        hit, place, normal, _ = road.ray_cast((x, -z, up + 1.0), (0, 0, -1))
        assert hit
        assert place.z == pytest.approx(up, abs=0.02)
        assert normal.z > 0.9


def test_pictures_are_upright_and_colours_and_sheens_arrive(tmp_path):
    objects = imported(gallery(), tmp_path)
    tree = objects["Tree"].data
    for loop in tree.loops:
        assert tree.uv_layers[0].data[loop.index].uv[:] == tree.vertices[loop.vertex_index].co[:2]
    nodes = tree.materials[0].node_tree.nodes
    (image,) = (each.image for each in nodes if each.type == "TEX_IMAGE")
    assert image.pixels[:] == (0, 0, 1, 0, 1, 0, 0, 1)  # From the bottom.
    assert nodes["Principled BSDF"].inputs["Alpha"].is_linked

    lamp = objects["Lamp-col"].data.materials[0].node_tree.nodes["Principled BSDF"].inputs
    assert lamp["Base Color"].default_value[:3] == (1.0, 0.5, 0.25)
    values = [lamp[x].default_value for x in ("Roughness", "Metallic", "Emission Strength")]
    assert values == [0.25, 1.0, 4.0]
    colour = objects["Painted-col"].data.color_attributes[0].data[0].color
    assert colour[:3] == pytest.approx((0.25, 0.5, 1.0), abs=0.01)


def test_names_stay_text_and_differ(tmp_path):
    names = (*HOSTILE_NAMES, "Rock", "Rock", "Rock 2", "", "\ud800\x00")
    parts = tuple(sheet(name, [square()], solids=(None,)) for name in names)
    assert set(imported(Model(parts=parts), tmp_path).keys()) == {
        *(" ".join(each.split()) for each in HOSTILE_NAMES),
        *("Rock", "Rock 2", "Rock 2 2", "Unnamed", "Unnamed 2"),
    }
