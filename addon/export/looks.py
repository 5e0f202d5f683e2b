"""What a game can show of a material: one colour, times one image, times one colour attribute."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

from ...core.formats.model import Sheen

Colour = tuple[float, float, float]
Groups = tuple[Any, ...]
"""The group nodes that a node lies inside, the outermost first."""

_SURFACE_COLOURS = ("Base Color", "Color")
_ADJUSTING = {"HUE_SAT", "GAMMA", "BRIGHTCONTRAST", "CURVE_RGB", "AMBIENT_OCCLUSION"}
_UNSEEN = 0.05  # Alpha.
_MOST_STEPS = 2_000  # Nodes that feed several others are visited once for each way to them.


@dataclass(frozen=True)
class Texture:
    image: bpy.types.Image
    space: str
    """Or Generated, Object or Position, as the nodes' sockets are named."""
    uv_map: str
    """Empty for the one that renders."""
    mapping: Matrix
    boxed: bool
    """Whether each face takes it along the axis that it faces most."""


@dataclass(frozen=True)
class Look:
    colour: Colour = (1.0, 1.0, 1.0)
    texture: Texture | None = None
    attribute: str | None = None
    """The name of a colour attribute, or empty for the one that renders."""
    tinted: bool = False
    """Whether it takes the object's own colour."""
    mask: tuple[bpy.types.Image, bool] | None = None
    """The image that cuts it out, and whether by its alpha and not by its brightness."""
    sheen: Sheen = field(default_factory=Sheen)

    @property
    def is_plain(self) -> bool:
        return not (self.texture or self.tinted) and self.attribute is None


def look_of(material: bpy.types.Material | None) -> Look | None:
    """None for one with no surface to see, such as fog."""
    if material is None:
        return Look((0.8, 0.8, 0.8))
    viewport = Look(
        _rgb(material.diffuse_color), sheen=Sheen(material.roughness, material.metallic)
    )
    tree: Any = material.node_tree
    if tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        return viewport
    output = tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")
    if output is None or not output.inputs["Surface"].is_linked:
        return None if output and output.inputs["Volume"].is_linked else viewport
    return _Reader(viewport).shader(output.inputs["Surface"], ())


def _rgb(value: Any) -> Colour:
    red, green, blue = [value] * 3 if isinstance(value, int | float) else value[:3]
    return float(red), float(green), float(blue)


def _blend(first: Look, second: Look, share: float) -> Look:
    """Of two that are more than a colour, the one that shows most."""
    if first.is_plain and second.is_plain:
        mixed = np.multiply(first.colour, 1.0 - share) + np.multiply(second.colour, share)
        return replace(first, colour=_rgb(mixed))
    if share in (0.0, 1.0) or not (first.is_plain or second.is_plain):
        return second if share > 0.5 else first
    return second if first.is_plain else first


def _times(first: Look, second: Look) -> Look:
    return Look(
        _rgb(np.multiply(first.colour, second.colour)),
        first.texture or second.texture,
        second.attribute if first.attribute is None else first.attribute,
        first.tinted or second.tinted,
    )


class _Reader:
    def __init__(self, fallback: Look) -> None:
        self._fallback, self._steps = fallback, 0

    def shader(self, socket: Any, groups: Groups) -> Look | None:
        source, groups = self._source(socket, groups)
        if not source.is_output:
            return None
        node = source.node
        if source.type != "SHADER":
            return self._colour(source, groups)
        if node.type in {"BSDF_TRANSPARENT", "HOLDOUT"}:
            return None
        if node.type in {"MIX_SHADER", "ADD_SHADER"}:
            first, second = (self.shader(each, groups) for each in node.inputs[-2:])
            factor = node.inputs[0] if node.type == "MIX_SHADER" else None
            if first and second:
                return _blend(first, second, self._share(factor, groups) if factor else 0.5)
            seen = first or second
            return seen and replace(seen, mask=seen.mask or (factor and self._mask(factor, groups)))
        colour = next((node.inputs[x] for x in _SURFACE_COLOURS if x in node.inputs), None)
        look = self._colour(colour, groups) if colour else self._fallback
        if node.type == "EMISSION":
            return replace(
                look, sheen=Sheen(glow=self._number(node.inputs["Strength"], groups, 1.0))
            )
        if node.type != "BSDF_PRINCIPLED":
            return look
        roughness = self._share(node.inputs["Roughness"], groups)
        metallic = min(self._number(node.inputs["Metallic"], groups, 0.0), 1.0)
        light = self._colour(node.inputs["Emission Color"], groups)
        glow = self._number(node.inputs["Emission Strength"], groups, 0.0) * max(light.colour)
        if glow >= 0.5 and light.is_plain and look.is_plain:  # A model glows in its own colour.
            look = Look(_rgb(np.divide(light.colour, max(light.colour))))
        look = replace(look, sheen=Sheen(roughness, metallic, glow * light.is_plain))
        alpha = node.inputs["Alpha"]
        if self._share(alpha, groups) < _UNSEEN:
            return None
        return replace(look, mask=self._mask(alpha, groups))

    def _source(self, socket: Any, groups: Groups) -> tuple[Any, Groups]:
        """The output that feeds a socket, or else the input whose own value it gets."""
        while self._steps < _MOST_STEPS:
            self._steps += 1
            if not socket.is_output:
                link = next((x for x in socket.links if x.is_valid and not x.is_muted), None)
                if link is None:
                    break
                socket = link.from_socket
            node, onward = socket.node, None
            if node.mute or node.type == "REROUTE":
                passed = (x.from_socket for x in node.internal_links if x.to_socket == socket)
                onward = node.inputs[0] if node.type == "REROUTE" else next(passed, None)
            elif node.type == "GROUP" and node.node_tree:
                ends = (x for x in node.node_tree.nodes if x.type == "GROUP_OUTPUT")
                end = next((x for x in ends if x.is_active_output), None)
                if onward := end and _twin(socket, end.inputs):
                    groups = (*groups, node)
            elif node.type == "GROUP_INPUT" and groups:
                onward, groups = _twin(socket, groups[-1].inputs), groups[:-1]
            if onward is None:
                break
            socket = onward
        return socket, groups

    def _colour(self, socket: Any, groups: Groups) -> Look:
        source, groups = self._source(socket, groups)
        node, kind = source.node, source.node.type
        if not source.is_output or kind in {"RGB", "VALUE"}:
            return Look(_rgb(source.default_value))
        if self._steps >= _MOST_STEPS:
            return self._fallback
        if kind == "TEX_IMAGE" and node.image:
            return Look(texture=self._texture(node, groups))
        if kind == "VERTEX_COLOR":
            return Look(attribute=node.layer_name)
        if kind == "ATTRIBUTE" and node.attribute_type == "GEOMETRY":
            return Look(attribute=node.attribute_name)
        if kind == "OBJECT_INFO" and source.name == "Color":
            return Look(tinted=True)
        if kind in _ADJUSTING:
            return self._colour(node.inputs["Color"], groups)
        if kind == "VALTORGB":
            shades = [node.color_ramp.evaluate(at)[:] for at in np.linspace(0.25, 0.75, 11)]
            return Look(_rgb(np.mean(shades, axis=0)))
        if kind in {"TEX_CHECKER", "TEX_BRICK"}:
            first, second = (self._colour(node.inputs[x], groups) for x in ("Color1", "Color2"))
            return _blend(first, second, 0.5)
        if kind == "MIX_RGB" or (kind == "MIX" and node.data_type == "RGBA"):
            return self._mix(node, groups)
        return self._fallback

    def _mix(self, node: Any, groups: Groups) -> Look:
        first, second = (self._colour(x, groups) for x in node.inputs if x.type == "RGBA")
        if node.blend_type == "MULTIPLY":
            second = _times(first, second)
        elif node.blend_type != "MIX":
            return second if first.is_plain and not second.is_plain else first
        share = self._share(node.inputs[0], groups)
        if (first.texture, first.attribute) == (second.texture, second.attribute):
            mixed = _blend(Look(first.colour), Look(second.colour), share)
            return replace(second, colour=mixed.colour)
        return _blend(first, second, share)

    def _share(self, socket: Any, groups: Groups) -> float:
        """A half, if it varies."""
        return min(self._number(socket, groups, 0.5), 1.0)

    def _number(self, socket: Any, groups: Groups, if_varied: float) -> float:
        source = self._source(socket, groups)[0]
        if source.is_output and source.node.type != "VALUE":
            return if_varied
        return max(float(np.mean(source.default_value)), 0.0)

    def _mask(self, socket: Any, groups: Groups) -> tuple[bpy.types.Image, bool] | None:
        """Through any nodes that sharpen it on the way."""
        source, groups = self._source(socket, groups)
        node = source.node
        if not source.is_output or self._steps >= _MOST_STEPS:
            return None
        if node.type == "TEX_IMAGE":
            return (node.image, source.name == "Alpha") if node.image else None
        found = (self._mask(each, groups) for each in node.inputs if each.is_linked)
        return next(filter(None, found), None)

    def _texture(self, node: Any, groups: Groups) -> Texture:
        mapping = Matrix()
        source, groups = self._source(node.inputs["Vector"], groups)
        while source.is_output and source.node.type == "MAPPING" and self._steps < _MOST_STEPS:
            mapping @= self._mapping(source.node, groups)
            source, groups = self._source(source.node.inputs["Vector"], groups)
        return Texture(
            node.image,
            source.name if source.name in {"Generated", "Object", "Position"} else "UV",
            getattr(source.node, "uv_map", getattr(source.node, "attribute_name", "")),
            mapping,
            node.projection == "BOX",
        )

    def _mapping(self, node: Any, groups: Groups) -> Matrix:
        def given(name: str, usual: float) -> Vector:
            socket = next(each for each in node.inputs if each.name == name)
            source = self._source(socket, groups)[0]
            varies = source.is_output and source.node.type != "VALUE"
            return Vector(_rgb(usual if varies else source.default_value))

        moves = node.vector_type in {"POINT", "TEXTURE"}
        matrix = Matrix.LocRotScale(
            given("Location", 0.0) * moves, Euler(given("Rotation", 0.0)[:]), given("Scale", 1.0)
        )
        return matrix.inverted_safe() if node.vector_type == "TEXTURE" else matrix


def _twin(socket: Any, others: Sequence[Any]) -> Any:
    """The same socket, on the other side of a group's edge."""
    return next((each for each in others if each.identifier == socket.identifier), None)
