"""Planting an error in one of the calls that the add-on makes during an edit."""

import contextlib
import inspect
import sys
from pathlib import Path

from support.blender import bpy, installed

addon, journal = installed("addon"), installed("addon.scene.journal")

_FOLDER = str(Path(addon.__file__).parent)


def callbacks():
    """What Blender calls itself. It prints what they raise, instead of passing it on."""
    classes = addon._classes(addon._modules())
    bases = {base for cls in classes for base in cls.__mro__}
    declared = [each for base in bases for each in inspect.get_annotations(base).values()]
    found = [value for each in declared for value in getattr(each, "keywords", {}).values()]
    found += [each for added in bpy.app.handlers if isinstance(added, list) for each in added]
    found += [getattr(cls, "poll", None) for cls in classes]
    return [each.__code__ for each in found if hasattr(each, "__code__")]


_CALLBACKS = {id(each): each for each in callbacks()}  # Hashing code is slow.


@contextlib.contextmanager
def failing(at=None):
    """Record the add-on's calls during an edit, and break the one numbered `at`."""
    calls = []

    def watch(frame, _event, _argument):
        code = frame.f_code
        if not code.co_filename.startswith(_FOLDER) or code.co_filename == journal.__file__:
            return
        if not journal.is_open() or code.co_flags & inspect.CO_GENERATOR:
            return
        while frame and "_pytest" not in frame.f_code.co_filename:
            if id(frame.f_code) in _CALLBACKS:
                return
            frame = frame.f_back
        calls.append(code)
        if len(calls) - 1 == at:
            raise MemoryError("on purpose")

    sys.settrace(watch)
    try:
        yield calls
    finally:
        sys.settrace(None)
