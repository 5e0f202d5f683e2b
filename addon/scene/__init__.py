"""The level as Blender data: properties, one reader, one writer, and a live compiled view."""
