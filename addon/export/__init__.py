"""Exporting a scene: the remembered settings, the top-down picture and the command line."""
