"""Tiled maps, as TMX or as Tiled's JSON."""
