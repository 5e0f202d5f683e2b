"""The paths that a game's cars follow, and where they change from one to another."""
