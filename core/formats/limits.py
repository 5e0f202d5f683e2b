"""How much the readers take. Each limit is far above real use."""

from ..errors import TrackwrightError
from ..level import Level

MOST_BYTES = 200_000_000
MOST_NODES = 200_000
"""Nodes, markers and waypoints together."""
MOST_MAP_NODES = 100_000
"""In a map that we write: so many fill it to the limit on bytes."""
MOST_ROWS = 5_000_000
"""Of a run: 23 hours at 60 Hz."""
MOST_OBJECTS = 1_000_000
"""In a Tiled map, and the points of any one of them."""
MOST_DEPTH = 64
MOST_PARTS = 10_000_000
"""JSON arrays and objects, or XML elements: empty ones cost far more memory than file."""
MOST_NAMED = 5
"""Rows, ways or the like, in one note."""


def limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise TrackwrightError(f"it is past the limit of {most:,} {what}")


def limit_nodes(count: int) -> None:
    limit(count, MOST_NODES, "nodes and waypoints, counting markers")


def count_nodes(level: Level) -> int:
    on_tracks = sum(len(track.nodes) + len(track.markers) for track in level.tracks)
    return on_tracks + len(level.roads.waypoints)
