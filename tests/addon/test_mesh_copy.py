"""The core's meshes, as Blender holds them."""

import numpy as np
import pytest

from support import blender, towns
from support.blender import bpy, installed, ops, own
from support.tracks import ring
from trackwright import Level


def track_mesh(track):
    geometry = installed("core.track.geometry").compile_track(own(track))
    return installed("core.track.ribbon").track_surfaces(geometry)


def town_mesh(roads):
    network = installed("core.city.network").compile_roads(own(roads))
    return installed("core.city.paving").paving(network)


SOURCES = {
    "collapsed faces": lambda: track_mesh(ring(12, 5.0, width=10.0)),
    "doubled faces": lambda: track_mesh(ring(24, 1.0, width=0.2)),
    "town": lambda: town_mesh(towns.star(control="light", median=2.0)),
    "car": lambda: installed("addon.bake.models").town_cars()["Van"].body,
}


@pytest.mark.parametrize("name", SOURCES)
def test_blender_holds_a_welded_mesh_as_it_is_and_finds_nothing_to_mend(name):
    source, mesh = SOURCES[name](), bpy.data.meshes.new(name)
    installed("addon.scene.surfaces").fill_mesh(mesh, source, 0.5)
    assert not mesh.validate()
    assert np.allclose([each.co for each in mesh.vertices], 2.0 * source.vertices)
    assert tuple(each.vertices[:] for each in mesh.polygons) == source.faces
    assert np.allclose([each.vector for each in mesh.uv_layers["UVMap"].uv], source.uvs)
    assert [mesh.materials[each.material_index].name for each in mesh.polygons] == [
        f"Trackwright {source.materials[slot].name}" for slot in source.slots
    ]
    assert {each.use_smooth for each in mesh.polygons} == {name != "car"}, "roads are smooth"


def test_each_edge_attribute_stays_on_its_edge():
    blender.add(Level((ring(12, 60),)))
    ops.build_track_mesh()
    mesh, edges = bpy.data.objects["Circuit Surface"].data, {"Rail": 3, "Fence": 8}
    for name, edge in edges.items():
        mesh.attributes.new(name, "FLOAT", "EDGE").data[edge].value = 1.0
    mesh.edges[5].use_seam = True
    ops.build_track_mesh()
    for name, edge in edges.items():
        assert np.flatnonzero([x.value for x in mesh.attributes[name].data]).tolist() == [edge]
    assert [each.index for each in mesh.edges if each.use_seam] == [5]


def test_a_road_mesh_that_was_converted_to_a_curve_stays_beside_a_new_one():
    blender.add(Level((ring(12, 60),)))
    ops.build_track_mesh()
    obj = bpy.data.objects["Circuit Surface"]
    blender.parts.select(bpy.context, [obj])
    bpy.ops.object.convert(target="CURVE")
    assert obj.type == "CURVE"
    ops.build_track_mesh()
    assert (obj.type, bpy.data.objects["Circuit Surface.001"].type) == ("CURVE", "MESH")
