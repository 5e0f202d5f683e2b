"""The Blender half of Trackwright."""
