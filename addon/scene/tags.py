"""What Trackwright leaves on what it builds: an object's role, and a stamp on its data."""

import bpy
from bpy.props import StringProperty

ROLE = "trackwright_role"
STAMP = "trackwright_stamp"

Stamped = bpy.types.Mesh | bpy.types.Material

_STAMPED = (bpy.types.Mesh, bpy.types.Material)


def role_of(obj: bpy.types.Object) -> str:
    """Empty for an object of the artist's."""
    return str(getattr(obj, ROLE))


def set_role(obj: bpy.types.Object, role: str) -> None:
    """For a new object. On any other, `journal.hold(obj, ROLE)` comes first."""
    setattr(obj, ROLE, role)


def stamp_of(data: Stamped) -> str:
    return str(getattr(data, STAMP))


def set_stamp(data: Stamped, stamp: str) -> None:
    """For new data. On any other, `journal.hold(data, STAMP)` comes first."""
    setattr(data, STAMP, stamp)


def register() -> None:
    role = "What Trackwright built this object as, such as a road or a car"
    setattr(bpy.types.Object, ROLE, StringProperty(name="Role", description=role))
    stamp = "Stands for this as Trackwright made it, before any edit"
    for owner in _STAMPED:
        setattr(owner, STAMP, StringProperty(name="Stamp", description=stamp))


def unregister() -> None:
    delattr(bpy.types.Object, ROLE)
    for owner in _STAMPED:
        delattr(owner, STAMP)
