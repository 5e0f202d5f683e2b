"""City roads: lanes, turns, junction control, checks and traffic."""
