"""A renderer draws black where a face looks down, or lies on another."""

import numpy as np
import pytest

from support.junction_towns import motorway, seeds, tangle, with_portals
from support.overlaps import overlaps, triangles
from support.shared import TOWNS, slow_except, town_path
from support.towns import hilly, polar, town
from trackwright import compile_roads, load
from trackwright.arrays import cross
from trackwright.city.markings import markings
from trackwright.city.paving import paving
from trackwright.materials import ASPHALT


def faults(roads):
    mesh = paving(compile_roads(roads))
    found, faces = triangles(mesh)
    found = found[mesh.slots[faces] < 5].astype(np.float32).astype(float)  # As Blender keeps it.
    down = areas(found) <= 0.0
    return [("down", x.tolist()) for x in found[down]] + overlaps(found[~down])


def areas(found):
    return cross(found[:, 1] - found[:, 0], found[:, 2] - found[:, 0]) / 2.0


@pytest.mark.parametrize("name", slow_except(TOWNS, "kingsway_junction"))
def test_a_real_town_is_one_layer_that_looks_up(name):
    assert faults(load(town_path(name)).roads) == []


@pytest.mark.parametrize("seed", seeds(10, 100))
def test_a_random_junction_is_one_layer_that_looks_up(seed):
    assert faults(tangle(seed)) == []


@pytest.mark.parametrize("bearing", range(5, 360, 50))
def test_a_portal_has_no_folded_face(bearing):
    assert faults(with_portals(town([(3, 1), polar(90, bearing)], [(1, 2)]), 1, 2)) == []


def test_no_paint_lies_on_paint_at_a_merge():
    assert faults(motorway()) == faults(hilly(motorway(1))) == []


@pytest.mark.parametrize(("height", "shared"), [(0.0, 49.0), (6.0, 0.0)])
def test_roads_that_cross_with_no_junction_pave_the_ground_once(height, shared):
    points = [(-50, 0), (50, 0), (0, -50, height), (0, 50, height)]
    roads = with_portals(town(points, [(1, 2), (3, 4)]), 1, 2, 3, 4)
    mesh = paving(compile_roads(roads))
    found, faces = triangles(mesh)
    asphalt = found[mesh.slots[faces] == mesh.materials.index(ASPHALT)]
    assert areas(asphalt).sum() == pytest.approx(2 * 700.0 - shared)
    assert faults(roads) == []


def test_the_blocks_of_a_yield_line_are_whole_between_the_solid_lines():
    network = compile_roads(town([(0, 0), (-80, 0), (80, 0), (0, 80)], [(1, 2), (1, 3), (1, 4)]))
    assert [line.control for line in network.stop_lines] == ["yield"]
    quads = np.concatenate([each for _, each in markings(network)])
    assert overlaps(np.concatenate([quads[:, :3], quads[:, [2, 3, 0]]])) == []
