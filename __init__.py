"""The extension's entry point. It imports the add-on late, since only Blender has `bpy`."""


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
