"""Whole levels for the tests of file formats."""

from dataclasses import replace

from trackwright.level import VEHICLES, Level

from .towns import irregular_town
from .tracks import ring, sprint, with_branch, with_node

HOSTILE_NAMES = (
    "He said \"go\" & 'left' <b>]]> />",
    "two\nlines\tand a tab",
    "鈴鹿 Нюрбург حلبة 🏁",
    '=HYPERLINK("x"),+1',
    "{name} %s &amp; \\",
)
CUSTOM = {
    "surface": "wet & <dry>\nsecond line",
    "bank": 2.0,
    "lap": 3,
    "pit": False,
    "width": 7,
    "big": 2**40,
    "empty": "",
    "odd: name": " padded\r\x01",
    "tags": ["a", 1, {"deep": [None, 0.1]}],
}


def rich_level():
    """No setting is left at its default everywhere, and ids are out of order."""
    circuit = with_branch(
        ring(24, 100.0),
        3,
        [(40, 45, 3.25), (0, 50, 4), (-40, 45, 1 / 3)],
        11,
        mode="chance",
        probability=0.3,
        lead=20.0,
        open=True,
    )
    circuit = with_node(circuit, 7, heading=178.5, width=12.5, racing_line=-0.4, pinned=True)
    circuit = with_node(circuit, 8, properties=CUSTOM)
    circuit = replace(circuit, start=2, nodes=circuit.nodes[::-1], run_off=2.0, cut_tolerance=5.0)
    hill = sprint([(-100, -150, 0), (0, -160, 5), (90, -150, 12)])
    hill = replace(hill, start=None, metric="classic", cut_rule="classic", vehicle=VEHICLES["kart"])
    town = irregular_town("left")
    changes = {
        2: {"control": "light", "green": 20.0, "yellow": 4.0, "all_red": 1.0},
        5: {"control": "stop", "spawn": False, "properties": CUSTOM},
    }
    waypoints = tuple(
        replace(each, position=(each.position[0] + 350.0, *each.position[1:]))
        for each in town.waypoints
    )
    waypoints = tuple(replace(each, **changes.get(each.id, {})) for each in waypoints)
    links = tuple(
        replace(each, lanes=2, median=1.0) if each.target == 9 else each for each in town.links
    )
    return Level((circuit, hill), replace(town, waypoints=waypoints, links=links, turn_points=5))


def moved(level, node_id, dx, dy):
    """The level with a node of its first track somewhere else."""
    track, *others = level.tracks
    x, y, z = next(node.position for node in track.nodes if node.id == node_id)
    return replace(level, tracks=(with_node(track, node_id, position=(x + dx, y + dy, z)), *others))
