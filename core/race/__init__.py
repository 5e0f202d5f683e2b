"""Races: vehicles, AI drivers and the simulation."""
