"""SuperTuxKart's files: small ones to test with, and the game's own."""

import math
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np

from support.shared import package_folder
from trackwright import Run


def gates_of(points, width=10.0, *, closed=True):
    """(gates, 2, 3): the left and right ends of a level road's gates, on Blender's axes."""
    points = np.array([(*each, 0.0)[:3] for each in points], dtype=float)
    ahead = (
        np.roll(points, -1, 0) - np.roll(points, 1, 0) if closed else np.gradient(points, axis=0)
    )
    right = np.stack([ahead[:, 1], -ahead[:, 0], 0.0 * ahead[:, 0]], axis=1)
    right *= width / 2.0 / np.linalg.norm(right, axis=1, keepdims=True)
    return np.stack([points - right, points + right], axis=1)


def quads_between(gates, *, closed=True):
    """(quads, 4, 3)."""
    return np.array([[*a, *b[::-1]] for a, b in pairwise([*gates, *gates[: int(closed)]])])


def ring_gates(count=36, radius=60.0):
    """Anticlockwise from (radius, 0)."""
    angles = np.arange(count) * math.tau / count
    return gates_of(radius * np.stack([np.cos(angles), np.sin(angles)], axis=1))


def ring_quads(count=36, radius=60.0):
    return quads_between(ring_gates(count, radius))


def road_quads(start, end, count=8, width=8.0):
    return quads_between(
        gates_of(np.linspace(start, end, count + 1), width, closed=False), closed=False
    )


def in_game(point):
    x, y, z = point
    return f"{x:.3f} {z:.3f} {y:.3f}"


def write_track(folder, quads, graph=None, scene=None, flags=()):
    """`graph` and `scene` are what those files' roots hold, and `flags` is text by quad."""
    rows = [
        " ".join([dict(flags).get(i, ""), *(f'p{k}="{in_game(x)}"' for k, x in enumerate(quad))])
        for i, quad in enumerate(quads)
    ]
    files = {"quads": "".join(f"<quad {x}/>\n" for x in rows), "graph": graph, "scene": scene}
    for tag, content in files.items():
        if content is not None:
            (folder / f"{tag}.xml").write_text(f"<{tag}>\n{content}</{tag}>\n")
    return folder / "quads.xml"


def edges(count, *branches):
    """A main loop of so many quads, and branches as (fork, first, last, merge)."""
    return f'<edge-loop from="0" to="{count - 1}"/>' + "".join(
        f'<edge from="{fork}" to="{first}"/><edge-line from="{first}" to="{last}"/>'
        f'<edge from="{last}" to="{merge}"/>'
        for fork, first, last, merge in branches
    )


def game_track(name):
    return package_folder("supertuxkart-data") / "tracks" / name / "quads.xml"


def game_circuits():
    paths = package_folder("supertuxkart-data").glob("tracks/*/quads.xml")
    return sorted({each.parent.name for each in paths} - {"overworld", "tutorial"})


def game_edges(name):
    """The graph's edges, as pairs of quads, and the last quad of its main loop."""
    graph = ElementTree.parse(game_track(name).with_name("graph.xml")).getroot()
    ends = [(x.tag, int(x.get("from")), int(x.get("to"))) for x in graph if x.get("to")]
    pairs = {(a, b) for tag, a, b in ends if tag == "edge"}
    pairs |= {(i, i + 1) for tag, a, b in ends if tag != "edge" for i in range(a, b)}
    last = next(b for tag, _, b in ends if tag == "edge-loop")
    return pairs | {(last, 0)}, last


def game_quads(name):
    """(quads, 4, 3) on Blender's axes."""
    quads = []
    for element in ElementTree.parse(game_track(name)).iter("quad"):
        texts = [element.get(f"p{k}") for k in range(4)]
        quads.append(
            [
                quads[int(x[:-2])][int(x[-1])] if ":" in x else [float(y) for y in x.split()]
                for x in texts
            ]
        )
    return np.array(quads)[..., [0, 2, 1]]


def game_replays(*, reverse):
    """The header and the run of each race, on Blender's axes."""
    for path in sorted(package_folder("supertuxkart-data").glob("replay/*.replay")):
        head, rows = path.read_text().split("\nsize:")
        header = dict(line.split(": ", 1) for line in head.splitlines() if ": " in line)
        if header["reverse"] == str(int(reverse)) and "egg" not in header["mode"]:
            table = np.loadtxt(rows.splitlines()[1:], usecols=(0, 1, 3, 2))
            yield header, Run(table[:, 0], table[:, 1:], name=path.stem)
