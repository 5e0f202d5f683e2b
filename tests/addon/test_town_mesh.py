"""A town's bridges and tunnels in Blender: on the artist's terrain, and only when asked for."""

import numpy as np
import pytest

from support import blender, terrains
from support.blender import ops
from support.terrains import Surface, grid
from support.towns import flyover
from trackwright import Level


def spans():
    return [link.span for link in blender.level().roads.links]


def lowest():
    (obj,) = terrains.road_meshes()
    return min(each.co.z for each in obj.data.vertices)


def test_a_flyover_gets_piers_on_the_terrain_when_asked():
    blender.add(Level(roads=flyover("ground")))
    grid(lambda x, _y: 0.0 * x - 10.0, faces=4)
    ops.build_road_mesh()
    assert "bridge" not in spans()
    assert lowest() > -1.0
    ops.build_road_mesh(bridge_flyovers=True)
    assert spans() == ["ground", "bridge", "ground", "ground"]
    assert lowest() == pytest.approx(-13.0)


def test_a_new_material_takes_a_slot_after_the_others():
    blender.add(Level(roads=flyover("ground")))
    ops.build_road_mesh()
    (obj,) = terrains.road_meshes()
    before = [each.name for each in obj.data.materials]
    ops.build_road_mesh(bridge_flyovers=True)
    assert [each.name for each in obj.data.materials] == [*before, "Trackwright Stone"]
    assert not obj.data.validate()


@pytest.mark.slow
def test_a_tunnel_is_covered_and_its_mouths_are_open():
    blender.add(Level(roads=flyover("tunnel", -6.5, pavement=2.0)))
    terrain = grid(lambda x, _y: 0.0 * x, faces=20)
    ops.fit_terrain(terrain=terrain.name)
    ground = Surface(terrain)
    assert ground.heights(np.array([(-30.0, 0.0), (30.0, 2.0)])) == pytest.approx(0.0, abs=1e-3)
    x, y, z = ground.triangles.mean(axis=1).T
    inside = (np.abs(x) < 46.0) & (np.abs(y) < 4.5) & (z > -6.3) & (z < -2.5)
    assert not inside.any()
