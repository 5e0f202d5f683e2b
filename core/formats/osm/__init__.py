"""OpenStreetMap data."""
