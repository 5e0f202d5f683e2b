"""Following cars round a track: progress, laps, cuts and standings."""
