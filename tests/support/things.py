"""Things that an artist makes, and looking at where they are."""

import numpy as np

from support import blender
from support.blender import bpy

LEVER = "trackwright_node.branch.open"


def thing(name="Mine", data=None, parent=None, location=(0, 0, 0)):
    """An object in the scene's own collection. `location` is from its parent."""
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.parent, obj.location = parent, location
    bpy.context.view_layer.update()
    return obj


def camera(name="My Camera", **more):
    return thing(name, bpy.data.cameras.new(name), **more)


def hang(child, parent):
    """Parent it and leave it where it is, as Ctrl+P does."""
    bpy.context.view_layer.update()
    child.parent, child.matrix_parent_inverse = parent, parent.matrix_world.inverted()
    bpy.context.view_layer.update()


def bob(obj):
    """Key it to rise."""
    for frame in (1, 20):
        obj.keyframe_insert("location", frame=frame)
        obj.location.z += 3
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return obj


def constrain(obj, kind, target):
    obj.constraints.new(kind).target = target
    bpy.context.view_layer.update()
    return obj


def key_lever(fork, *frames):
    """Closed at the first frame, open at the next, and so on."""
    for i, frame in enumerate(frames):
        fork.trackwright_node.branch.open = bool(i % 2)
        fork.keyframe_insert(LEVER, frame=frame)


def terrain(height):
    mesh = bpy.data.meshes.new("Ground")
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    mesh.from_pydata([(2e3 * x, 2e3 * y, height) for x, y in corners], [], [range(4)])
    return thing("Ground", mesh)


def worlds(objects, frames=(1, 9, 20)):
    """(frames, objects, 4, 4), as Blender plays them. The scene ends at the frame that it had."""
    scene, found = bpy.context.scene, []
    now = scene.frame_current
    for frame in frames:
        scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()  # A hidden original's matrix is stale.
        matrices = [obj.evaluated_get(depsgraph).matrix_world for obj in objects]
        found.append([[row[:] for row in each] for each in matrices])
    scene.frame_set(now)
    return np.array(found)


def paint(obj, faces):
    """Give some faces of a mesh a material, a colour, a group and smooth shading; add a UV map."""
    mesh = obj.data
    mesh.materials.append(bpy.data.materials.new("Gravel"))
    colours = mesh.color_attributes.new("Dirt", "FLOAT_COLOR", "CORNER").name
    plan = mesh.uv_layers.new(name="Lightmap")
    for loop in mesh.loops:
        plan.uv[loop.index].vector = mesh.vertices[loop.vertex_index].co.xy / 100
    group = obj.vertex_groups.new(name="Bumps")
    for face in (mesh.polygons[each] for each in faces):
        face.material_index, face.use_smooth = len(mesh.materials) - 1, True
        for corner in face.loop_indices:
            mesh.color_attributes[colours].data[corner].color = (0.5, 0.25, 0, 1)
        group.add(face.vertices[:], 0.75, "REPLACE")


def override(folder, *, editable=True):
    """Replace the scene with one that overrides its first collection. Return the override."""
    name, library = bpy.context.scene.collection.children[0].name, str(folder / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = [name]
    scene, layer = bpy.context.scene, bpy.context.view_layer
    wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=editable)
    blender.save_and_reopen(folder)
    return bpy.context.scene.collection.children[0]
