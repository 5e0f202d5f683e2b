"""Exports that play: a folder for each engine, and what those share."""
