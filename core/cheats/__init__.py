"""The search for the quickest lap that a track's own rules accept."""
