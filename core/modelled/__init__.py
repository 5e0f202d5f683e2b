"""Tracks from roads that are already modelled, given as plain vertices and faces."""
