"""The numerics of a line through gates. They know nothing of tracks or of cars."""
