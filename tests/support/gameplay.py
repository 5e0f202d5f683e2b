"""A level with every piece of gameplay, whose measures are round numbers."""

from dataclasses import replace

from trackwright import Level, Marker

from .levels import CUSTOM
from .tracks import sprint, with_branch, with_node


def gameplay_level():
    """East along y = 0 for 600 m, climbing 10 m in the second hundred, with a lane to the north."""
    track = sprint([(0, 0, 0), (100, 0, 0), *((x, 0, 10) for x in range(200, 601, 100))])
    track = with_branch(track, 4, [(370, 40, 10), (430, 40, 10)], 6, name="Pit Lane")
    track = with_node(track, 1, surface="dirt", barrier="left")
    track = with_node(track, 5, checkpoint=True, surface="ice")
    track = with_node(track, 8, speed_limit=22.0)
    markers = (
        Marker(4, "boost", (50.0, -2.5, 0.0), 90.0, 4.0),
        Marker(1, "item", (150.0, 0.0, 6.0), properties=CUSTOM),
        Marker(9, "oil drum", (400.0, 47.5, 10.0), -30.0, 0.5, {"litres": 200}),
    )
    return Level((replace(track, markers=markers, cut_rule="checkpoints", off_road="dirt"),))
