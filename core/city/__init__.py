"""The road network of a city: lanes, turns, signals, paving, checks and edits."""
