"""How a car moves, on plain arrays: its path, its limits and its speeds."""
