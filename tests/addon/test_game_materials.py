"""What a game shows of the artist's materials."""

from itertools import pairwise

import numpy as np
import pytest

from support import blender
from support.blender import bpy
from support.scene_models import Game, box
from support.tracks import ring
from trackwright import Level

RED, BLUE = (1.0, 0.0, 0.0, 1.0), (0.0, 0.0, 1.0, 1.0)
FLAG = np.array([[RED, RED], [BLUE, BLUE]])
"""From the bottom row up."""


class Shader:
    """A box, and its material's nodes."""

    def __init__(self):
        blender.add(Level((ring(6, 30.0),)))
        self.material = bpy.data.materials.new("Paint")
        if self.material.node_tree is None:
            self.material.use_nodes = True
        self.tree, self.obj = self.material.node_tree, box(material=self.material)
        self.bsdf = self.tree.nodes["Principled BSDF"]

    def feed(self, socket, kind, output=0, **settings):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        socket = self.bsdf.inputs[socket] if isinstance(socket, str) else socket
        self.tree.links.new(node.outputs[output], socket)
        return node

    def read(self):
        self.game = Game()
        (batch,) = self.game.of("Box")
        return batch, self.game.model.pictures.get(batch.material)


@pytest.fixture
def shader(_empty_scene):
    return Shader()


def image(pixels=FLAG, **more):
    made = bpy.data.images.new("Flag", *pixels.shape[1::-1], alpha=True, **more)
    made.pixels = pixels.ravel()
    return made


def decoded(picture, folder):
    """By Blender, and not by the code that wrote it."""
    path = folder / f"decoded{picture.suffix}"
    path.write_bytes(picture.data)
    loaded = bpy.data.images.load(str(path))
    return np.reshape(loaded.pixels, (*loaded.size[:][::-1], 4))


def test_the_base_colour_and_the_sheen_are_the_shaders_not_the_viewports(shader):
    for name, value in {"Base Color": (0.1, 0.2, 0.3, 1), "Roughness": 0.25, "Metallic": 1}.items():
        shader.bsdf.inputs[name].default_value = value
    batch, picture = shader.read()
    assert (batch.material.colour, picture, batch.colours) == ((0.1, 0.2, 0.3), None, None)
    assert shader.game.model.sheen_of(batch.material) == (0.25, 1.0, 0.0)


@pytest.mark.parametrize(
    "kept", ["generated", "float", "PNG", "packed", "JPEG", "TARGA", "painted"]
)
def test_an_image_arrives_wherever_it_is_kept(shader, kept, tmp_path):
    pixels = FLAG.repeat(16, 0).repeat(16, 1)
    source, file = image(pixels, float_buffer=kept == "float"), tmp_path / "flag"
    if kept not in {"generated", "float"}:
        source.filepath_raw, source.file_format = str(file), kept if kept.isupper() else "PNG"
        source.save()
        source = bpy.data.images.load(str(file))
    if kept == "packed":
        source.pack()
        file.unlink()
    if kept == "painted":
        source.pixels = (pixels := pixels[::-1]).ravel()
    shader.feed("Base Color", "TexImage", image=source)
    batch, picture = shader.read()
    assert (batch.material.colour, picture.cut_out, shader.game.warnings) == ((1, 1, 1), False, [])
    assert decoded(picture, tmp_path)[4::20] == pytest.approx(pixels[4::20], abs=0.03)
    assert picture.mean == pytest.approx((0.5, 0, 0.5), abs=0.1)
    if kept in {"PNG", "JPEG"}:
        assert picture.data == file.read_bytes()


def test_a_missing_image_is_named_and_gives_the_viewports_colour(shader):
    lost = image()
    lost.source, lost.filepath = "FILE", "//nowhere.png"
    shader.feed("Base Color", "TexImage", image=lost)
    shader.material.diffuse_color = 0.5, 0.25, 0, 1
    batch, picture = shader.read()
    assert (batch.material.colour, picture) == ((0.5, 0.25, 0), None)
    assert "Paint has a plain colour in the game, because its image Flag" in shader.game.warnings[0]


def test_the_named_uv_map_and_its_mapping_are_applied(shader):
    shader.obj.data.uv_layers.new(name="Decal").uv.foreach_set("vector", [0.5, 0.25] * 24)
    texture = shader.feed("Base Color", "TexImage", image=image())
    mapping = shader.feed(texture.inputs["Vector"], "Mapping")
    for name, value in (("Location", (1, 0, 0)), ("Scale", (4, 2, 1))):
        mapping.inputs[name].default_value = value
    mapping.inputs["Rotation"].default_value.z = np.pi / 2
    shader.feed(mapping.inputs["Vector"], "UVMap", uv_map="Decal")
    assert np.unique(shader.read()[0].uvs, axis=0) == pytest.approx(np.array([[0.5, 2]]), abs=1e-5)

    shader.obj.location.x = 10
    for kind, name, span in (
        ("TexCoord", "Object", (-2, 2)),
        ("TexCoord", "Generated", (0, 1)),
        ("NewGeometry", "Position", (8, 12)),
    ):
        shader.feed(texture.inputs["Vector"], kind, name)
        assert np.unique(shader.read()[0].uvs[:, 0]) == pytest.approx(span)


@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_a_tint_a_texture_and_a_colour_attribute_multiply(shader, domain):
    paint = shader.obj.data.color_attributes.new("Grime", "FLOAT_COLOR", domain)
    paint.data.foreach_set("color", [0.5, 0.25, 1, 1] * len(paint.data))
    assert shader.read()[0].colours is None, "the material does not use it yet"
    socket = "Base Color"
    mixes = []
    for _ in range(2):
        mixes.append(shader.feed(socket, "Mix", 2, data_type="RGBA", blend_type="MULTIPLY"))
        mixes[-1].inputs[0].default_value, socket = 1.0, mixes[-1].inputs[6]
    mixes[0].inputs[7].default_value = 0.5, 0.5, 0.25, 1
    shader.feed(socket, "TexImage", image=image())
    shader.feed(mixes[1].inputs[7], "VertexColor", layer_name="Grime")
    batch, picture = shader.read()
    assert (batch.material.colour, picture.suffix) == ((0.5, 0.5, 0.25), ".png")
    assert np.unique(batch.colours, axis=0).tolist() == [[0.5, 0.25, 1]]


@pytest.mark.parametrize("way", ["own alpha", "another image", "transparent shader"])
def test_leaves_are_cut_out_and_stop_no_car(shader, way, tmp_path):
    holed = FLAG * (1, 1, 1, 0)
    holed[:, 1, 3] = 1
    texture = shader.feed("Base Color", "TexImage", image=image(holed))
    assert not shader.read()[1].cut_out, "the material does not use its alpha yet"
    if way == "own alpha":
        shader.tree.links.new(texture.outputs["Alpha"], shader.bsdf.inputs["Alpha"])
    elif way == "another image":
        shader.feed("Alpha", "TexImage", image=image(np.array([[(0, 0, 0, 1), (1, 1, 1, 1)]])))
    else:
        mix = shader.feed(shader.tree.nodes["Material Output"].inputs[0], "MixShader")
        shader.feed(mix.inputs[1], "BsdfTransparent")
        shader.tree.links.new(shader.bsdf.outputs[0], mix.inputs[2])
        shader.tree.links.new(texture.outputs["Alpha"], mix.inputs[0])
    batch, picture = shader.read()
    assert (picture.cut_out, batch.solid) == (True, None)
    assert decoded(picture, tmp_path)[..., 3].tolist() == [[0, 1], [0, 1]]


def test_a_procedural_colour_is_its_middle_one_even_inside_a_group(shader):
    ramp = shader.feed("Base Color", "ValToRGB")
    ramp.color_ramp.elements[0].color, ramp.color_ramp.elements[1].color = RED, BLUE
    shader.feed(ramp.inputs[0], "TexNoise")
    assert shader.read()[0].material.colour == pytest.approx((0.5, 0, 0.5), abs=0.01)

    group = bpy.data.node_groups.new("Toon", "ShaderNodeTree")
    group.interface.new_socket("Tint", in_out="INPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    kinds = "NodeGroupInput", "NodeReroute", "ShaderNodeBsdfDiffuse", "NodeGroupOutput"
    nodes = [group.nodes.new(each) for each in kinds]
    for first, second in pairwise(nodes):
        group.links.new(first.outputs[0], second.inputs[0])
    used = shader.feed(shader.tree.nodes["Material Output"].inputs[0], "Group", node_tree=group)
    used.inputs["Tint"].default_value = BLUE
    assert shader.read()[0].material.colour == (0, 0, 1)

    shader.feed(used.inputs["Tint"], "TexVoronoi", "Color")
    shader.material.diffuse_color = RED
    assert shader.read()[0].material.colour == (1, 0, 0)


def test_fog_is_no_box(shader):
    output = shader.tree.nodes["Material Output"]
    shader.tree.nodes.remove(shader.bsdf)
    shader.feed(output.inputs["Volume"], "VolumeScatter")
    assert Game().names == {"Circuit"}
