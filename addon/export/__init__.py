"""Exporting a scene: the remembered settings, a game's model, pictures and the command line."""
