"""A Blender, from the `bpy` wheel, with the built zip installed in a throw-away profile."""

import atexit
import importlib
import os
import shutil
import tempfile
from pathlib import Path
from types import ModuleType

from build import build

PACKAGE = "bl_ext.user_default.trackwright"


def start_blender(dist: Path | None = None) -> ModuleType:
    """Return `bpy`. Call this before anything else imports it, or the user's profile is used."""
    profile = Path(tempfile.mkdtemp(prefix="trackwright-"))
    atexit.register(shutil.rmtree, profile, ignore_errors=True)
    os.environ["BLENDER_USER_RESOURCES"] = str(profile)
    archive = build(dist or profile)
    bpy = importlib.import_module("bpy")
    if profile.resolve() not in Path(bpy.utils.user_resource("EXTENSIONS")).resolve().parents:
        raise RuntimeError("bpy was imported before its throw-away profile was set.")
    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    if PACKAGE not in bpy.context.preferences.addons:
        raise RuntimeError(f"Blender could not enable {archive.name}; its output says why.")
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy


def installed(name: str) -> ModuleType:
    """A module of the installed extension, such as "addon.scene.reader"."""
    return importlib.import_module(f"{PACKAGE}.{name}")
