from dataclasses import replace

import numpy as np
import pytest

from support.towns import TOWNS, grid, road, star, town
from trackwright import compile_roads
from trackwright.arrays import cross
from trackwright.city.paving import paving


def polygons(roads, *names):
    """The faces of those materials, as (faces, sides, 3) for each number of sides."""
    mesh, found = paving(compile_roads(roads)), {}
    for face, slot in zip(mesh.faces, mesh.slots, strict=True):
        if mesh.materials[slot].name in names:
            found.setdefault(len(face), []).append(face)
    return [mesh.vertices[np.array(faces)] for faces in found.values()]


def heights_under(points, groups):
    """The height of the highest polygon at each point, or -inf where there is none."""
    fans = [x[:, [0, i, i + 1]] for x in groups for i in range(1, x.shape[1] - 1)]
    triangles = np.concatenate(fans)
    triangles = triangles[cross(*(triangles[:, i] - triangles[:, 0] for i in (1, 2))) > 1e-6]
    normals = np.cross(*(triangles[:, i] - triangles[:, 0] for i in (1, 2)))
    found = []
    for point in points:
        a, b, c = (triangles[:, i, :2] - point[:2] for i in range(3))
        on = np.minimum.reduce([cross(a, b), cross(b, c), cross(c, a)]) >= -1e-6
        z = triangles[on, 0, 2] + (a[on] * normals[on, :2]).sum(axis=1) / normals[on, 2]
        found.append(z[np.abs(z - point[2]) < 2.0].max(initial=-np.inf))
    return np.array(found)


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("name", TOWNS)
def test_cars_and_paint_stay_on_the_paving(name, side):
    roads = TOWNS[name](side)
    network, ground = compile_roads(roads), polygons(roads, "Asphalt", "Dirt")
    driven = np.concatenate([each.points for each in (*network.lanes, *network.turns)])[::5]
    assert np.isfinite(heights_under(driven, ground)).all()
    groups = polygons(roads, "White Paint", "Yellow Paint")
    paint = np.concatenate([x[:, [0, 1, 2, -1]] for x in groups])  # Cut paint is triangles.
    assert (cross(paint[:, 2] - paint[:, 0], paint[:, 3] - paint[:, 1]) > 0).all(), "faces up"
    middles = paint.mean(axis=1)[::7]
    clearance = middles[:, 2] - heights_under(middles, ground)
    assert 0.0 < clearance.min() <= clearance.max() < 0.1
    lanes = np.concatenate([each.points for each in network.lanes])[::5]
    assert heights_under(lanes, ground) - lanes[:, 2] == pytest.approx(0.01, abs=0.01)


def on_hills(roads):
    points = [replace(x, position=(*x.position[:2], x.id * 7 % 5 * 3)) for x in roads.waypoints]
    return replace(roads, waypoints=tuple(points))


@pytest.mark.parametrize("side", ["right", "left"])
def test_turns_lie_on_a_hilly_junction_and_meet_their_lanes(side):
    roads = on_hills(grid(3, 80.0, side=side))
    network = compile_roads(roads)
    points = np.concatenate([turn.points for turn in network.turns])
    gaps = heights_under(points, polygons(roads, "Asphalt")) - points[:, 2]
    assert gaps == pytest.approx(0.006, abs=1e-4)
    for turn in network.turns:
        assert turn.points[0] == pytest.approx(network.lanes[turn.from_lane].points[-1])
        assert turn.points[-1] == pytest.approx(network.lanes[turn.to_lane].points[0])


def test_turns_in_a_level_town_have_its_height_exactly():
    roads = grid(3)
    points = [replace(x, position=(*x.position[:2], 7.3)) for x in roads.waypoints]
    turns = compile_roads(replace(roads, waypoints=tuple(points))).turns
    assert {z for turn in turns for z in turn.points[:, 2]} == {7.3}


def test_crossings_stay_above_the_folds_of_a_hilly_junction():
    roads = on_hills(grid(3, 80.0, control="light"))
    paint = np.concatenate(polygons(roads, "White Paint"))
    points = np.concatenate([paint[:, corners].mean(axis=1) for corners in ([0, 2], [1, 3])])
    assert (points[:, 2] > heights_under(points, polygons(roads, "Asphalt"))).all()


def test_the_materials_come_in_one_order_whatever_is_paved():
    orders = {
        paving(compile_roads(roads)).materials
        for roads in (star(type="dirt"), star(median=2.0), star(one_way=True))
    }
    assert len(orders) == 1


def test_dirt_has_no_paint_and_one_way_roads_no_centre_line():
    assert not polygons(
        star(control="light", type="dirt"), "White Paint", "Yellow Paint", "Asphalt"
    )
    assert not polygons(star(one_way=True), "Yellow Paint")
    assert polygons(star(), "Yellow Paint")


@pytest.mark.parametrize(("side", "y"), [("right", 1.75), ("left", -1.75)])
def test_a_stop_line_crosses_only_the_arriving_lane(side, y):
    roads = star(control="stop", side=side)
    x = max(line.ends[0][0] for line in compile_roads(roads).stop_lines) + 0.2
    found = heights_under(np.array([(x, y, 0), (x, -y, 0)]), polygons(roads, "White Paint"))
    assert np.isfinite(found).tolist() == [True, False]


def test_lanes_are_parted_by_dashes():
    roads = town([(0, 0), (200, 0)], road([1, 2], lanes=2))
    points = np.array([(x / 4, 3.5, 0) for x in range(80, 720)])
    painted = np.isfinite(heights_under(points, polygons(roads, "White Paint")))
    assert painted.mean() == pytest.approx(3 / 8, abs=0.04)
