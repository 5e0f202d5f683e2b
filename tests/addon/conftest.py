import pytest


@pytest.fixture(autouse=True)
def _empty_scene():
    from support.blender import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
