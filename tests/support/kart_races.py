"""Tracks for SuperTuxKart, and races of its own karts on them with no screen."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import engines
from trackwright import Level, Marker, compile_track
from trackwright.formats.destination import destination

from .engines import finished
from .shared import require
from .tracks import circuit, with_branch, with_node


class Result(NamedTuple):
    time: float
    top_speed: float
    rescues: int
    boxes: int
    bananas: int
    small_nitros: int
    big_nitros: int


def run_game(folder, *words, laps=3, karts=4, difficulty=2, seconds=120):
    """All that it printed. Its settings go beside the folder of tracks."""
    require(engines.find_supertuxkart(), engines.NO_SUPERTUXKART)
    home = folder.parent.with_name(f"{folder.parent.name}-home")
    race = f"--numkarts={karts}", f"--difficulty={difficulty}", f"--profile-laps={laps}"
    track = f"--trackdir={folder.parent}/", f"--track={folder.name}"
    return finished(engines.supertuxkart(home, *track, *race, *words), seconds)


def kart_race(folder, *words, karts=4, **settings):
    """Each kart's result. The game also exits with 0 if it finds no track."""
    said = run_game(folder, *words, karts=karts, **settings)
    rows = [line.partition("profile:")[2].split() for line in said.splitlines()]
    results = [
        Result(float(row[4]), float(row[6]), int(row[9]), *map(int, row[13:17]))
        for row in rows
        if row[1:2] == ["Skidding"]
    ]
    assert len(results) == karts, said[-6000:]
    return results


def oval(**settings):
    """About 950 m, anticlockwise from the origin along +X. Nodes 3 and 4 can make a jump."""
    straight = [(0, 0), (60, 0), (90, 0), (110, 0), (200, 0)]
    back = [(250, 30), (250, 90), (200, 120), (-100, 120), (-150, 90), (-150, 30), (-100, 0)]
    return replace(circuit(straight + back, **settings), shape="smooth")


def with_jump(track, lip=3.0, gap=20.0):
    track = with_node(track, 3, span="jump", position=(90.0, 0.0, lip))
    return with_node(track, 4, position=(90.0 + gap, 0.0, 0.0))


def with_bypass(track, **branch):
    """A branch outside the oval's back straight, whose middle is node 15."""
    way = [(150, 135), (100, 160), (50, 165), (0, 160), (-50, 135)]
    return with_branch(track, 8, way, 9, **branch)


def with_failure_path(track):
    """From the end of the oval's back straight, round the outside, and back to its beginning."""
    way = [(-135, 140), (-130, 180), (-80, 195), (200, 195), (300, 150), (310, 40), (270, 10)]
    return with_branch(track, 9, [*way, (255, 40)], 7, mode="chance")


def with_markers(track, *placed):
    """Each is a kind, a place, and maybe a heading and a size."""
    first = len(track.markers) + 1
    added = (Marker(id_, *each) for id_, each in enumerate(placed, first))
    return replace(track, markers=(*track.markers, *added))


def row_at(track, node, kind):
    """The track with markers so close across the road at that node that no kart slips between."""
    geometry = compile_track(track)
    row = geometry.rows[node]
    left, right = geometry.left[row], geometry.right[row]
    points = np.linspace(left, right, math.ceil(math.dist(left, right)) + 1)
    return with_markers(track, *((kind, tuple(each)) for each in points.tolist()))


def exported(folder, level, model=None, name="track"):
    """The track's folder, inside `folder`."""
    path = folder / "tracks" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    level = level if isinstance(level, Level) else Level((level,))
    destination(path, {}, "supertuxkart").write(level, model and (lambda: model))
    return path
