"""Race tracks and city roads for games."""
