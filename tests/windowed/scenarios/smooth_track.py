"""Building a smooth, banked track by hand."""

import itertools
import math
import runpy
from pathlib import Path

import bpy
import numpy as np
from bake import running, until
from track_tool import add_terrain, at, geometry, ground, hills, node, route

DOZEN = [
    *((-20, -60), (40, -62), (92, -45), (105, 5), (75, 45), (35, 35)),
    *((5, 15), (-25, 45), (-65, 60), (-105, 35), (-110, -15), (-75, -52)),
]
FIRST_PORT = Path(__file__).parents[2] / "fixtures" / "version1" / "porting.txt"


def lift(stage, pixels):
    x, y = stage.handle("BANK")
    yield from stage.drag((x, y), (x, y + round(pixels * bpy.context.preferences.system.ui_scale)))


def settle(stage):
    yield from until(lambda: not stage.module("addon.scene.drags").current())
    yield from stage.wait()


def assert_the_mesh_is_the_road(stage):
    """Each corner of each sector has a vertex, and no vertex is far from the road."""
    road, part = geometry(stage), bpy.data.collections["Track"]
    obj, width = part.trackwright_track.mesh, road.widths.max()
    points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    edges = np.concatenate([road.left, road.right])
    assert np.linalg.norm(edges[:, None] - points, axis=2).min(axis=1).max() < 0.01 * width
    assert not stage.module("addon.scene.live_mesh").is_outdated(bpy.context.scene, part)


def assert_labels_are_clear_of_each_other(stage):
    """The overlay's, the cars' and the board, as they are drawn."""
    overlay, seen = stage.module("addon.viewport.overlay"), []
    paint = overlay.paint_labels

    def watched(context, drawing, covered, handles):
        seen[:] = paint(context, drawing, covered, handles), covered

    overlay.paint_labels = watched
    for frame in range(30, 130, 10):
        bpy.context.scene.frame_set(frame)
        stage.area.tag_redraw()
        yield from stage.wait()
        labels, race = seen
        assert (len(labels) > 2, len(race) > 4) == (True, True), seen
        for a, b in [*itertools.combinations(labels, 2), *itertools.product(labels, race)]:
            assert (np.maximum(a[:2], b[:2]) >= np.minimum(a[2:], b[2:])).any(), (frame, a, b)
    overlay.paint_labels = paint


def ranked_by_the_first_port(path, laps):
    """As a game would, from the export and from where the baked cars are on each frame."""
    port, scene = runpy.run_path(str(FIRST_PORT)), bpy.context.scene
    track, cars = port["read_track"](path), {}
    objects = [obj for obj in scene.objects if obj.trackwright_role == "car" and not obj.parent]
    for frame in [*range(scene.frame_start, scene.frame_end, 3), scene.frame_end]:
        scene.frame_set(frame)
        time = (frame - scene.frame_start) / scene.render.fps
        for obj in objects:
            slot, point = obj["car"], obj.matrix_world.translation[:]
            if slot not in cars:
                cars[slot] = port["Car"](track, slot, laps, time, point)
            cars[slot].update(time, point)
    return port["standings"](cars.values())


def scenario_draw_bank_move_and_bake(stage):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    yield from stage.open_sidebar()
    yield from stage.button("trackwright.use_tool")
    yield from stage.look((25, 0), 290, 0.6)
    for point in DOZEN[:2]:
        yield from stage.click(stage.pixel(point))
    assert_the_mesh_is_the_road(stage)
    for point in [*DOZEN[2:], DOZEN[0]]:
        yield from stage.click(stage.pixel(point))
    track = stage.level().track()
    assert (route(stage), track.shape, track.keep_optimal) == ([*range(1, 13)], "smooth", True)

    yield from stage.click(at(stage, 4))
    yield from lift(stage, 47)
    assert node(stage, 4).bank == 25, node(stage, 4)
    line = geometry(stage).line[9]
    yield from stage.drag(at(stage, 10), stage.pixel((-120, 55)))
    assert math.dist(node(stage, 10).position, (-120, 55, 0)) < 1
    yield from settle(stage)
    assert math.dist(geometry(stage).line[9], line) > 15
    assert (geometry(stage).closed, geometry(stage).diagnostics) == (True, ())
    assert abs(geometry(stage).across).max() > 0.5, "the racing line uses the road"
    assert_the_mesh_is_the_road(stage)
    yield from stage.photograph("smooth-drawn.png")

    yield from stage.button("trackwright.bake_race", "TOOL_HEADER")
    yield from until(lambda: stage.window.screen.is_animation_playing and not running(stage), 300)
    yield from stage.move(stage.pixel((0, -20)))
    yield from stage.press("SPACE")
    assert_the_mesh_is_the_road(stage)
    assert sum(obj.type == "EMPTY" for obj in bpy.data.collections["Track"].objects) == 12

    path, stored = str(Path(bpy.app.tempdir, "level.json")), stage.module("addon.bake.stored")
    with stage.viewport():
        bpy.ops.trackwright.export_level(filepath=path)
    results = stored.results_of(stored.last_bake(bpy.context.scene, "race"))
    ranked = ranked_by_the_first_port(path, results["laps"])
    order = [car["car"] for car in results["cars"]]
    assert order != sorted(order), "with no overtaking, the grid's order would pass"
    assert [car.slot for car in ranked] == order
    gaps = [car.finish_time - own["time"] for car, own in zip(ranked, results["cars"], strict=True)]
    print("Ranked", order, "within", max(map(abs, gaps)))
    assert max(map(abs, gaps)) < 0.02, gaps
    bpy.context.scene.frame_set(260)
    yield from stage.photograph("smooth-race.png")


def scenario_shape_a_track_on_hills(stage):
    add_terrain(stage)
    yield from stage.open_sidebar()
    with stage.viewport():
        bpy.ops.trackwright.use_tool(kind="track")
    yield from stage.look((25, 0), 290, 0.6)
    for point in DOZEN:
        yield from stage.click(ground(stage, point), ctrl=True)
    yield from stage.click(at(stage, 1))
    yield from stage.photograph("hills-drawn.png")

    yield from stage.click(at(stage, 4))
    before = node(stage, 4)
    yield from lift(stage, 400)
    assert node(stage, 4).bank == 60, "the handle stops at the limit"
    yield from stage.press("Z", ctrl=True)
    assert node(stage, 4) == before
    x, y = stage.handle("BANK")
    yield from stage.move((x, y))
    yield from stage.send("LEFTMOUSE", "PRESS")
    yield from stage.move((x, y + 40))
    assert node(stage, 4).bank > 15
    assert abs(geometry(stage).left[3, 2] - before.position[2]) < 0.01, "the low edge stays"
    yield from stage.photograph("hills-banking.png")
    yield from stage.press("ESC")
    yield from stage.send("LEFTMOUSE", "RELEASE")
    assert node(stage, 4) == before
    yield from lift(stage, 40)
    yield from stage.drag(at(stage, 4), ground(stage, (112, 5)))
    assert abs(geometry(stage).left[3, 2] - hills(112, 5)) < 0.4, "it slides on its low edge"

    road = geometry(stage)
    middle = road.centres[road.sectors.target[road.sectors.from_nodes == 8]]
    yield from stage.click(stage.pixel(middle[len(middle) // 2 - 1]))
    assert route(stage)[8:11] == [9, 13, 10]
    assert abs(geometry(stage).length - road.length) < 0.2, "a click on the road keeps its shape"

    before = {each.id: each.position for each in stage.level().track().nodes}
    yield from stage.move(at(stage, 1))
    yield from stage.send("LEFTMOUSE", "PRESS")
    yield from stage.move(ground(stage, (-20, -85)))
    assert node(stage, 2).position == before[2]
    yield from stage.send("WHEELDOWNMOUSE", "PRESS")
    yield from stage.photograph("hills-falloff.png")
    yield from stage.send("LEFTMOUSE", "RELEASE")
    moves = [before[each][1] - node(stage, each).position[1] for each in (1, 2, 3, 7)]
    assert moves[0] > moves[1] > moves[2] > moves[3] == 0, moves

    yield from stage.popover_button("TRACKWRIGHT_PT_shape_track", "trackwright.drop_track")
    yield from stage.popover_button("TRACKWRIGHT_PT_shape_track", "trackwright.auto_bank")
    yield from settle(stage)
    assert_the_mesh_is_the_road(stage)
    yield from stage.click(at(stage, 4))
    before = stage.level()
    with stage.viewport():
        bpy.context.scene.trackwright_selected_nodes.bank = math.radians(75)
    assert stage.level() == before
    yield from stage.photograph("hills-refused.png")


def scenario_a_slot_car_track(stage):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    yield from stage.open_sidebar()
    with stage.viewport():
        bpy.ops.trackwright.use_tool(kind="track")
        bpy.context.scene.trackwright_track_tool.width = 0.5
    assert stage.space.region_3d.view_distance < 30, "the view comes back for a narrow road"
    yield from stage.look((0.8, 0), 9.5, 0.6)
    for point in [*DOZEN, DOZEN[0]]:
        yield from stage.click(stage.pixel(np.divide(point, 30)))
    yield from stage.click(at(stage, 4))
    yield from lift(stage, 47)
    yield from settle(stage)
    track = stage.level().track()
    assert (len(track.nodes), node(stage, 4).bank, track.vehicle.length) == (12, 25, 0.45), track
    assert 19 < geometry(stage).length < 21
    assert_the_mesh_is_the_road(stage)
    with stage.viewport():
        bpy.ops.trackwright.bake_race(cars=4, laps=1)
    yield from assert_labels_are_clear_of_each_other(stage)
    bpy.context.scene.frame_set(50)
    yield from stage.photograph("slot-cars.png")
    yield from stage.look(node(stage, 4).position, 2.0, 1.0)
    stage.space.clip_start = 0.01
    yield from stage.photograph("slot-cars-near.png")
    with stage.viewport():
        bpy.ops.trackwright.chase_camera(car=2)
    camera = bpy.context.scene.camera
    assert math.dist(camera.matrix_world.translation, camera.parent.matrix_world.translation) < 1
    with stage.viewport():
        assert not bpy.ops.trackwright.drag_gate.poll(), "no handles through a camera"
    yield from stage.photograph("slot-cars-chase.png")
