"""Which material slot of a road mesh each finish wears: asphalt, a line, a verge.

The artist may put a material of their own into a slot, and add, sort or remove slots.
"""

import bpy
import numpy as np
from bpy.props import StringProperty

from ...core.arrays import Ints
from ...core.materials import SHEEN
from ...core.mesh import Mesh
from . import journal
from .paint import FINISH, finishes_of
from .stamps import slots_of
from .surfaces import material
from .typed import Attached


class SlotRecord(Attached[bpy.types.Mesh]):
    attached = bpy.types.Mesh, "trackwright_slots"

    last: str = StringProperty(
        name="Last", description="Each finish's slot or -1, for when it comes back to the road"
    )


def slots_for(mesh: bpy.types.Mesh, road: Mesh) -> Ints:
    """The slot for each of the road's materials. Those that the mesh lacks are added."""
    usual = len(road.materials) - road.spare
    last = [int(each) for each in SlotRecord.of(mesh).last.split()]
    slots = (last or list(range(usual))) + [-1] * len(road.materials)
    del slots[len(road.materials) :]
    wearing, worn = _wearing(mesh)
    wanted = np.bincount(road.slots, None, len(slots)) > 0
    for finish, each in enumerate(road.materials):
        names = [found and found.name for found in mesh.materials]
        if finish in wearing and FINISH in mesh.attributes:
            slots[finish] = wearing[finish]
        elif f"Trackwright {each.name}" in names:
            slots[finish] = names.index(f"Trackwright {each.name}")
        elif finish in wearing or (0 <= slots[finish] < len(names) and slots[finish] not in worn):
            continue
        elif wanted[finish] or (finish < usual and not last and not worn):
            slots[finish] = len(names)
            mesh.materials.append(material(each.name, each.colour, **SHEEN.get(each, {})))
            journal.on_failure(mesh.materials.pop)
        else:
            slots[finish] = -1
    if slots != last:
        journal.put(SlotRecord.of(mesh), last=" ".join(map(str, slots)))
    return np.array(slots)


def _wearing(mesh: bpy.types.Mesh) -> tuple[dict[int, int], set[int]]:
    """For each finish that the mesh has, the slot that most such faces wear. Then all worn."""
    if not mesh.polygons:
        return {}, set()
    slots, finishes = slots_of(mesh).clip(0), finishes_of(mesh).clip(0, 255)
    count = int(slots.max()) + 1
    table = np.bincount(finishes * count + slots, None, (finishes.max() + 1) * count)
    rows = table.reshape(-1, count)
    worn, had = (np.flatnonzero(rows.any(axis)).tolist() for axis in (0, 1))
    return {finish: int(rows[finish].argmax()) for finish in had}, set(worn)
