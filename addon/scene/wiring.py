"""Writing Geometry Nodes as expressions.

Sockets are found by name, among those that a node shows, since their order differs by version.
"""

from dataclasses import dataclass
from typing import Any

import bpy

_COLUMN, _ROW = 220.0, 260.0


@dataclass(frozen=True)
class Wire:
    """A node's output. Arithmetic on it adds nodes."""

    tree: "Wiring"
    socket: Any

    def __getitem__(self, name: str) -> "Wire":
        """Another output of the same node."""
        return Wire(self.tree, _shown(self.socket.node.outputs, name)[0])

    def choosing(self, menu: str, item: str) -> "Wire":
        """Set one of the node's menus, which from Blender 5.0 are inputs."""
        node = self.socket.node
        if menu in node.inputs:
            node.inputs[menu].default_value = item
        else:
            setattr(node, menu.lower().replace(" ", "_"), item.upper().replace(" ", "_"))
        return self

    def math(self, operation: str, *others: "Wire | float") -> "Wire":
        kind = "VectorMath" if self.socket.type == "VECTOR" else "Math"
        return self.tree.node(f"ShaderNode{kind}", self, *others, operation=operation)

    def __add__(self, other: "Wire | float") -> "Wire":
        return self.math("ADD", other)

    def __sub__(self, other: "Wire | float") -> "Wire":
        return self.math("SUBTRACT", other)

    def __mul__(self, other: "Wire | float") -> "Wire":
        return self.math("MULTIPLY", other)

    def __lt__(self, other: "Wire | float") -> "Wire":
        return self.tree.node("FunctionNodeCompare", self, other, operation="LESS_THAN")

    def __gt__(self, other: "Wire | float") -> "Wire":
        return self.tree.node("FunctionNodeCompare", self, other, operation="GREATER_THAN")

    def __and__(self, other: "Wire") -> "Wire":
        return self.tree.node("FunctionNodeBooleanMath", self, other, operation="AND")

    def __or__(self, other: "Wire") -> "Wire":
        return self.tree.node("FunctionNodeBooleanMath", self, other, operation="OR")

    def __invert__(self) -> "Wire":
        return self.tree.node("FunctionNodeBooleanMath", self, operation="NOT")

    def parts(self) -> tuple["Wire", "Wire", "Wire"]:
        x = self.tree.node("ShaderNodeSeparateXYZ", self)
        return x, x["Y"], x["Z"]

    def at(self, index: "Wire", domain: str = "POINT") -> "Wire":
        """This field's value at another element."""
        return self.tree.node(
            "FieldAtIndex", Index=index, Value=self, domain=domain, data_type=self.data_type
        )

    def on(self, domain: str) -> "Wire":
        """This field as worked out on another domain, and averaged from there."""
        return self.tree.node("FieldOnDomain", self, domain=domain, data_type=self.data_type)

    def any(self, source: str, target: str) -> "Wire":
        """On the target domain: whether this holds at any neighbour in the source domain."""
        return (self + 0.0).on(source).on(target) > 0.0

    def pick(self, if_so: "Wire | float", if_not: "Wire") -> "Wire":
        kind = "FLOAT" if if_not.socket.type == "VALUE" else if_not.socket.type
        return self.tree.node("Switch", self, if_not, if_so, input_type=kind)

    @property
    def data_type(self) -> str:
        return {"VALUE": "FLOAT", "VECTOR": "FLOAT_VECTOR"}.get(self.socket.type, self.socket.type)


class Wiring:
    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree: Any = tree

    def node(self, kind: str, *inputs: object, **named: object) -> Wire:
        """Its first output. Names in lower case are settings, and the others are inputs."""
        node = self.tree.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        for name, value in named.items():
            if name.islower():
                setattr(node, name, value)
        self.feed(node, *inputs, **{k: v for k, v in named.items() if not k.islower()})
        return Wire(self, next(iter(_shown(node.outputs)), None))

    def feed(self, node: Any, *inputs: object, **named: object) -> None:
        by_name = ((_shown(node.inputs, name)[0], value) for name, value in named.items())
        for socket, value in (*zip(_shown(node.inputs), inputs, strict=False), *by_name):
            for each in reversed(value) if isinstance(value, list) else [value]:
                if isinstance(each, Wire):
                    self.tree.links.new(each.socket, socket)
                else:
                    socket.default_value = each

    def vector(self, x: Wire | float, y: Wire | float, z: Wire | float) -> Wire:
        return self.node("ShaderNodeCombineXYZ", x, y, z)

    def read(self, name: str, data_type: str) -> Wire:
        return self.node("InputNamedAttribute", name, data_type=data_type)

    def store(self, mesh: Wire, name: str, value: Wire, **more: object) -> Wire:
        more = {"data_type": value.data_type, **more}
        return self.node("StoreNamedAttribute", mesh, Name=name, Value=value, **more)

    def arrange(self) -> None:
        """Each node to the left of all that it feeds, so that the tree can be read."""
        links = [(link.from_node.name, link.to_node.name) for link in self.tree.links]
        depths = dict.fromkeys(self.tree.nodes.keys(), 0)
        for _ in range(3):
            for source, target in reversed(links):
                depths[source] = max(depths[source], depths[target] + 1)
        rows: dict[int, int] = {}
        places: list[float] = []
        for depth in depths.values():
            rows[depth] = rows.get(depth, -1) + 1
            places += -_COLUMN * depth, -_ROW * rows[depth]
        # Moving them one by one would make Blender update the whole tree for each.
        self.tree.nodes.foreach_set("location", places)


def _shown(sockets: Any, name: str | None = None) -> list[Any]:
    wanted = name and name.replace("_", " ")
    return [each for each in sockets if each.enabled and wanted in {None, each.name}]
