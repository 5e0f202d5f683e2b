"""Operators. Each reads the scene, calls the core, writes the scene and reports."""
