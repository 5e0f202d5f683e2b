import math
import time
from dataclasses import replace

import bpy
import numpy as np

POINTS = [(0, -60), (70, -55), (105, 0), (70, 50), (20, 45), (6, 8), (-4, 8), (-25, 55), (-90, 20)]


BRANCHES = [(40, -30), (75, -10), (-30, -80), (25, -78), (-45, -15), (-20, -25)]


def on_its_low_edge(node):
    x, y, z = node.position
    return replace(node, position=(x, y, z + node.width / 2 * math.tan(math.radians(node.bank))))


def add_track(stage, scale=1.0):
    """A circuit with a banked bend, a pinched one, a corner, a hill, a pit lane and branches."""
    level = stage.module("core.level")
    points = [*POINTS, (-75, -55), *BRANCHES]
    nodes = [
        level.Node(i + 1, (x * scale, y * scale, 0.0), width=10.0 * scale, next=(i + 1) % 10 + 1)
        for i, (x, y) in enumerate(points)
    ]
    changes = {
        1: {"name": "Grandstand", "branch": level.Branch(11, name="Short Cut")},
        2: {"bank": 10.0},
        3: {"bank": 25.0, "position": (105 * scale, 0.0, 1.0 * scale)},
        8: {"bank": 15.0, "branch": level.Branch(15, "chance")},
        9: {"position": (-90 * scale, 20 * scale, 8.0 * scale)},
        10: {"corner": True, "branch": level.Branch(13, name="Pit Lane")},
        11: {"next": 12},
        12: {"next": 4},
        13: {"next": 14, "width": 6.0 * scale},
        14: {"next": 2, "width": 6.0 * scale},
        15: {"next": 16},
        16: {"next": 1},
    }
    nodes = [replace(node, **changes.get(node.id, {})) for node in nodes]
    nodes = tuple(map(on_its_low_edge, nodes))
    vehicle = level.VEHICLES["model" if scale < 1 else "touring"]
    track = level.Track("Harbour", 1, nodes, vehicle=vehicle, shape="smooth", keep_optimal=True)
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.mesh.primitive_plane_add(size=400 * scale)
        bpy.context.object.hide_select = True
        bpy.context.object.data.materials.append(grass := bpy.data.materials.new("Grass"))
        grass.diffuse_color = 0.15, 0.3, 0.1, 1.0
        bpy.context.object.select_set(False)
        stage.module("addon.scene.writer").add_level(bpy.context.scene, level.Level((track,)))
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()


def part():
    return bpy.data.collections["Harbour"]


def view(stage):
    kind = stage.module("addon.scene.parts").TRACK
    return stage.module("addon.scene.live").view_of(bpy.context.scene, part(), kind)


def points():
    obj = part().trackwright_track.mesh.evaluated_get(bpy.context.view_layer.depsgraph)
    return np.array([each.co for each in obj.data.vertices])


def is_fresh(stage):
    geometry = stage.module("core.track.geometry").compile_track(stage.level().track())
    wanted = stage.module("core.track.ribbon").track_surfaces(geometry).vertices
    return points().shape == wanted.shape and np.allclose(points(), wanted, atol=1e-3)


def has_profile(stage):
    return stage.module("addon.viewport.track_overlay").profile_of in view(stage)._derived


def pause(stage):
    end = time.monotonic() + 0.5
    while time.monotonic() < end:
        yield
    yield from stage.wait(4)


def scenario_the_mesh_follows_a_drag_and_its_undo(stage):
    add_track(stage)
    yield from stage.open_sidebar()
    yield from stage.look((15, 0, 0), 300)
    yield from pause(stage)
    yield from stage.photograph("live-before.png")
    first = points()
    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="trackwright.track")
    yield from stage.move(stage.pixel((-25, 55)))
    yield from stage.send("LEFTMOUSE", "PRESS")
    for place in ((-30, 65), (-35, 85)):
        yield from stage.move(stage.pixel(place))
        yield from pause(stage)
        assert is_fresh(stage)
        assert not has_profile(stage), "the line waits while the mouse is held, even if still"
    yield from stage.photograph("live-dragging.png")
    yield from stage.send("LEFTMOUSE", "RELEASE")
    yield from pause(stage)
    assert has_profile(stage), "and then appears with no further event"
    dragged = points()
    assert dragged[:, 1].max() > 85

    yield from stage.press("G")
    yield from stage.move(stage.pixel((-60, 95)))
    assert is_fresh(stage)
    assert not has_profile(stage)
    yield from stage.click(stage.mouse)
    yield from stage.press("DEL")
    yield from pause(stage)
    assert len(stage.level().track().nodes) == 15
    assert is_fresh(stage)

    for _ in range(2):
        yield from stage.press("Z", ctrl=True)
        assert is_fresh(stage)
    assert np.array_equal(points(), dragged)
    yield from stage.press("Z", ctrl=True)
    assert np.array_equal(points(), first), "each edit was one undo step"
    yield from stage.press("Z", ctrl=True, shift=True)
    assert np.array_equal(points(), dragged)

    yield from pause(stage)
    revision = stage.module("addon.scene.changes").CHANGES.revision
    yield from pause(stage)
    assert stage.module("addon.scene.changes").CHANGES.revision == revision, "all is at rest"


def tour(stage, name, scale):
    add_track(stage, scale)
    places = {"whole": (10, 0, 230), "bank": (85, -15, 90), "pinch": (0, 20, 60)}
    places |= {"fork": (5, -55, 70), "corner": (-70, -50, 55), "merge": (68, -55, 55)}
    places |= {"sharp": (-28, 48, 55)}
    for place, (x, y, distance) in places.items():
        yield from stage.look((x * scale, y * scale, 0), distance * scale)
        for show in (True, False):
            bpy.context.scene.trackwright_overlay.show = show
            yield from pause(stage)
            yield from stage.photograph(f"live-{name}-{place}{'' if show else '-mesh'}.png")
    assert is_fresh(stage)


def scenario_pictures_of_a_full_size_road(stage):
    yield from tour(stage, "large", 1.0)


def scenario_pictures_of_a_slot_car_road(stage):
    yield from tour(stage, "small", 0.05)
