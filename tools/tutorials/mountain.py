"""Builds a mountain kart circuit in a windowed Blender, with a tunnel, a bridge and a shortcut."""

import math
import random
from itertools import product
from typing import TYPE_CHECKING

import bmesh
import bpy
from mathutils import Matrix, noise

if TYPE_CHECKING:
    from stage import Pixel, Stage, Steps

_CORNERS = (
    *((-10, -85), (45, -85), (95, -68), (112, -25), (106, 12), (92, 56), (62, 84), (24, 90)),
    *((-34, 90), (-78, 82), (-102, 52), (-84, 22), (-56, 4), (-58, -26), (-92, -48), (-70, -82)),
)
_FRAME = 235
_SKY = (0.3, 0.45, 0.75, 1.0)
_SHORTCUT = (-118, 8), (-116, -36)


def _height(x: float, y: float) -> float:
    def hump(east: float, north: float, wide: float, long: float) -> float:
        return math.exp(-(((x - east) / wide) ** 2) - ((y - north) / long) ** 2)

    rim = max(math.hypot(x, y) - 150.0, 0.0)
    rough = noise.fractal((x / 70.0, y / 70.0, 0.4), 1.0, 2.0, 5)
    peaks = 110.0 * (1.0 - math.exp(-((rim / 130.0) ** 2))) * (0.75 + 0.45 * rough)
    ridge, gorge = 24.0 * hump(108, 36, 70, 15), 22.0 * hump(-5, 100, 17, 80)
    return 0.055 * y + 1.6 * rough + peaks + ridge - gorge + 14.0 * hump(15, -15, 35, 30)


def _ground(stage: "Stage", x: float, y: float) -> "Pixel":
    return stage.pixel((x, y, _height(x, y)))


def _node_near(stage: "Stage", x: float, y: float) -> "Pixel":
    places = [node.position for node in stage.level().track().nodes]
    return stage.pixel(min(places, key=lambda place: math.dist(place[:2], (x, y))))


def _sculpt(stage: "Stage") -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200, size=800)
    bpy.context.object.name = "Mountains"
    ground = bpy.context.object.data
    for vertex in ground.vertices:
        vertex.co.z = _height(*vertex.co.xy)
    ground.shade_smooth()
    material = stage.module("addon.scene.surfaces").material
    ground.materials.append(material("Meadow", (0.11, 0.21, 0.04), 1.0, grain=0.3))
    ground.materials.append(material("Rock", (0.2, 0.19, 0.18), 1.0, grain=3.0))
    for face in ground.polygons:
        face.material_index = face.center.z > 40.0 + 15.0 * noise.noise(face.center / 20.0)


def _plant(stage: "Stage") -> None:
    """Firs, away from the road."""
    geometry = stage.module("core.track.geometry").compile_track(stage.level().track())
    dice, feet = random.Random(1), []
    for x, y in ((dice.uniform(-230, 230), dice.uniform(-230, 230)) for _ in range(3500)):
        clear = min(math.dist((x, y), each) for each in geometry.centres[:, :2].tolist()) > 15.0
        if clear and noise.noise((x / 45.0, y / 45.0, 2.0)) > 0.05 and _height(x, y) < 35.0:
            feet.append((x, y, _height(x, y) - 0.5, dice.uniform(1.6, 2.8)))
    firs = bmesh.new()
    for (x, y, z, size), (up, radius) in product(feet, ((1.2, 1.0), (2.1, 0.75), (2.9, 0.5))):
        place = Matrix.Translation((x, y, z + up * size)) @ Matrix.Scale(size * radius, 4)
        bmesh.ops.create_cone(firs, segments=7, radius1=1.0, depth=2.2, matrix=place)
    mesh = bpy.data.meshes.new("Firs")
    firs.to_mesh(mesh)
    mesh.materials.append(stage.module("addon.scene.surfaces").material("Fir", (0.02, 0.09, 0.03)))
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Firs", mesh))


def _set(ids: range | list[int], **values: object) -> None:
    """As the node's panel does, for the selected nodes."""
    for obj in bpy.context.scene.objects:
        obj.select_set(obj.trackwright_node.id in ids)
    for name, value in values.items():
        setattr(bpy.context.scene.trackwright_selected_nodes, name, value)


def _settle(stage: "Stage") -> "Steps":
    yield from stage.wait()
    while stage.module("addon.scene.drags").current():
        yield


def _render(stage: "Stage") -> None:
    scene = bpy.context.scene
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color, sun.rotation_euler = 4.0, (1.0, 0.93, 0.8), (0.9, 0.0, -0.9)
    scene.collection.objects.link(sun)
    stage.module("addon.scene.surfaces").set_shader(scene.world, "BACKGROUND", {"Color": _SKY})
    scene.view_settings.view_transform, scene.render.engine = "Standard", "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 48, False
    scene.cycles.max_bounces, scene.cycles.sample_clamp_indirect = 3, 1.0
    scene.render.resolution_x, scene.render.resolution_y = 1120, 630
    scene.render.image_settings.file_format = "JPEG"
    scene.render.filepath = str(stage.pictures / "mountain.jpg")
    scene.frame_set(_FRAME)
    bpy.ops.render.render(write_still=True)


def tutorial(stage: "Stage") -> "Steps":
    ops = bpy.ops.trackwright
    with stage.viewport():
        _sculpt(stage)
        bpy.context.scene.trackwright_track_tool.width = 8.0
        ops.use_tool(kind="track")
    overlay = stage.space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    yield from stage.open_sidebar()
    yield from stage.look((28, -5), 330, 0.45)
    for corner in _CORNERS:
        yield from stage.click(_ground(stage, *corner))
    yield from stage.click(_node_near(stage, *_CORNERS[0]))
    yield from stage.click(_node_near(stage, *_CORNERS[10]))
    yield from stage.move(_ground(stage, *_SHORTCUT[0]))
    yield from stage.press("F")
    for corner in _SHORTCUT:
        yield from stage.click(_ground(stage, *corner))
    yield from stage.click(_node_near(stage, *_CORNERS[15]))
    track = bpy.data.collections["Track"].trackwright_track
    track.look.preset, track.vehicle.preset = "kart", "kart"
    _set([17, 18], surface="dirt", width=6.0)
    _set(range(2, 17), barrier="both")
    _set([5], span="tunnel")
    _set([8], span="bridge")
    _set([])
    with stage.viewport():
        ops.fit_terrain()
        ops.auto_bank()
    yield from _settle(stage)
    _plant(stage)
    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        ops.bake_race(cars=8, laps=2, seed=1)
        ops.chase_camera(kind="race", car=5)
    yield from stage.wait()
    _render(stage)
