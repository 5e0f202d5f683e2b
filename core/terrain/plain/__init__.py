"""A plain ground that meets the roads, for a game whose level has no terrain."""
