"""Traffic: the cars that drive the roads of a city."""
