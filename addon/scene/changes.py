"""Which datablocks have changed since the live views were last compiled."""

from dataclasses import dataclass, field

import bpy


@dataclass
class Changes:
    revision: int = 0
    """Grows with every change, so that an equal revision means that nothing needs a look."""
    arrangement: int = 0
    """Grows when objects may have come, gone or been hidden, and not when they only move."""
    uids: set[int] = field(default_factory=set)

    def add(self, uid: int) -> None:
        self.revision += 1
        self.uids.add(uid)


CHANGES = Changes()


def touch(group: bpy.types.bpy_struct, _context: bpy.types.Context) -> None:
    """A property's update callback. The depsgraph reports nothing about hidden objects."""
    CHANGES.add(group.id_data.session_uid)


def redraw(_group: object = None, _context: bpy.types.Context | None = None) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
