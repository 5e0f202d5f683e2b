"""Track geometry: routes, gates, sectors, stations, checks, lookup and edits."""
