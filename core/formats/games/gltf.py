"""A model as one binary glTF 2.0 file."""

import json
import re
import struct
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...materials import Material
from ..axes import AXES
from ..model import Model, Part, Picture, Solid
from .batches import Batch, batches

GENERATOR = "Trackwright"

_VERTICES, _INDICES = 34962, 34963
_COMPONENTS = {"<f4": 5126, "<u2": 5123, "<u4": 5125}
_GLOW = "KHR_materials_emissive_strength"
_TABLES = "nodes", "meshes", "materials", "textures", "images", "accessors", "bufferViews"

# Godot acts on these words after a $ anywhere in a name, and after - or _ at its end. It first
# turns some other signs into _, and looks past a number.
_HINT = "(?:noimp|(?:conv)?col(?:only)?|occ(?:only)?|navmesh|rigid|vehicle|wheel|alpha|vcol)"
_SIGNS = '_.:@/"%'
_HINTS = re.compile(rf"\$(?={_HINT})|[-{_SIGNS}](?={_HINT}[\d\s{_SIGNS}]*$)", re.IGNORECASE)
_LONGEST_NAME = 48


def glb(model: Model) -> bytes:
    """Y is up. Each node holds the faces of one part that are of one solid."""
    file = _File(model)
    for part in model.parts:
        groups: dict[Solid | None, list[Batch]] = {}
        for batch in batches(part):
            groups.setdefault(batch.solid, []).append(batch)
        for solid, group in groups.items():
            file.add_node(part, solid, group, alone=len(groups) == 1)
    return file.packed()


class _Names:
    """Gives each name once, as a line of text in which Godot finds no hint."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._counts: Counter[str] = Counter()

    def take(self, wanted: str, ending: str = "") -> str:
        text = "".join(each if each.isprintable() else " " for each in wanted)[:_LONGEST_NAME]
        stem = name = " ".join(_HINTS.sub(" ", f"{text.strip() or 'Unnamed'} {ending}").split())
        while (key := re.sub(f"[ {_SIGNS}]", "_", name.casefold())) in self._taken:
            self._counts[stem] += 1
            name = f"{stem} {self._counts[stem] + 1}"
        self._taken.add(key)
        return name


class _File:
    def __init__(self, model: Model) -> None:
        self._model, self._data = model, bytearray()
        self._tables: dict[str, list[dict[str, Any]]] = {name: [] for name in _TABLES}
        self._materials: dict[Material, int] = {}
        self._textures: dict[bytes, int] = {}
        self._node_names, self._material_names = _Names(), _Names()

    def add_node(self, part: Part, solid: Solid | None, group: list[Batch], *, alone: bool) -> None:
        name = self._node_names.take(part.name, "" if alone else solid or "details")
        mesh = self._add("meshes", name=name, primitives=list(map(self._primitive, group)))
        extras = {"role": part.role} | ({"surface": solid} if solid else {})
        self._add("nodes", name=f"{name}-col" if solid else name, mesh=mesh, extras=extras)

    def packed(self) -> bytes:
        nodes = list(range(len(self._tables["nodes"])))
        glows = any("extensions" in each for each in self._tables["materials"])
        lists = {
            "extensionsUsed": [_GLOW] if glows else [],
            "scenes": [{"name": "Level"} | ({"nodes": nodes} if nodes else {})],
            **self._tables,
            "buffers": [{"byteLength": len(self._data)}] if self._data else [],
        }
        document = {"asset": {"generator": GENERATOR, "version": "2.0"}, "scene": 0}
        document |= {name: each for name, each in lists.items() if each}
        text = json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self._data))
        body = b"".join(struct.pack("<I4s", len(x), kind) + x for kind, x in chunks if x)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _add(self, table: str, **entry: Any) -> int:
        self._tables[table].append(entry)
        return len(self._tables[table]) - 1

    def _view(self, data: bytes, **more: Any) -> int:
        offset = len(self._data)
        self._data += data + bytes(-len(data) % 4)
        return self._add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **more)

    def _accessor(self, values: NDArray[Any], type_: str = "<f4", **more: Any) -> int:
        indices = values.ndim == 1
        view = self._view(values.astype(type_).tobytes(), target=_INDICES if indices else _VERTICES)
        return self._add(
            "accessors",
            bufferView=view,
            componentType=_COMPONENTS[type_],
            count=len(values),
            type="SCALAR" if indices else f"VEC{values.shape[1]}",
            **more,
        )

    def _primitive(self, batch: Batch) -> dict[str, Any]:
        points, normals = (AXES["gltf"].turn(x) + 0.0 for x in (batch.positions, batch.normals))
        low, high = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        attributes = {
            "POSITION": self._accessor(points, min=low, max=high),
            "NORMAL": self._accessor(normals),
            "TEXCOORD_0": self._accessor(np.column_stack([batch.uvs[:, 0], 1.0 - batch.uvs[:, 1]])),
        }
        if batch.colours is not None:
            attributes["COLOR_0"] = self._accessor(batch.colours)
        indices = self._accessor(batch.triangles.ravel(), "<u2" if len(points) < 2**16 else "<u4")
        if batch.material not in self._materials:
            self._materials[batch.material] = self._material(batch.material)
        material = self._materials[batch.material]
        return {"attributes": attributes, "indices": indices, "material": material}

    def _material(self, material: Material) -> int:
        """Both sides of a face show, as they do in Blender."""
        colour = np.nan_to_num(material.colour).clip(0.0, 1.0).round(6).tolist()
        sheen = self._model.sheen_of(material)
        shading = {
            "baseColorFactor": [*colour, 1.0],
            "metallicFactor": sheen.metallic,
            "roughnessFactor": sheen.roughness,
        }
        entry: dict[str, Any] = {"pbrMetallicRoughness": shading, "doubleSided": True}
        if sheen.glow > 0.0:
            entry["emissiveFactor"] = [each * min(sheen.glow, 1.0) for each in colour]
        if sheen.glow > 1.0:
            entry["extensions"] = {_GLOW: {"emissiveStrength": sheen.glow}}
        if picture := self._model.pictures.get(material):
            shading["baseColorTexture"] = texture = {"index": self._texture(picture)}
            entry |= {"alphaMode": "MASK"} if picture.cut_out else {}
            entry |= {"emissiveTexture": texture} if sheen.glow > 0.0 else {}
        return self._add("materials", name=self._material_names.take(material.name), **entry)

    def _texture(self, picture: Picture) -> int:
        """Godot makes a file's name of an image's, so that holds none of the user's text."""
        if picture.data not in self._textures:
            image = self._add(
                "images",
                name=f"picture_{len(self._textures) + 1}",
                bufferView=self._view(picture.data),
                mimeType="image/png" if picture.suffix == ".png" else "image/jpeg",
            )
            self._textures[picture.data] = self._add("textures", source=image)
        return self._textures[picture.data]
