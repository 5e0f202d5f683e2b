"""Races: progress, standings, vehicles, drivers and the simulation."""
