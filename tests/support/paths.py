"""Reading a track's exported paths as a game would, and tracks whose forks crowd each other."""

import itertools
import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from support.drawings import SLOT_CAR_SIZE, drawing
from support.tracks import with_branch
from trackwright import Level, compile_track
from trackwright.formats.format import Export
from trackwright.formats.games.level import game_json
from trackwright.track.reshape import resample


def game_file(level, axes):
    return game_json(Export(level, Path("level"), {}).compiled(), axes)


def exported(track, axes="blender"):
    """Its derived data, with its vehicle."""
    written = json.loads(game_file(Level((track,)), axes))["tracks"][0]
    return written["derived"] | {"vehicle": written["vehicle"]}


def is_sound(track):
    return all(each.severity != "error" for each in compile_track(track).diagnostics)


def tangle(seed, preset="touring", **settings):
    """Up to six branches anywhere: nested, end to end, round the start, and backwards."""
    dice, size = np.random.default_rng([seed, 19]), SLOT_CAR_SIZE if preset == "model" else 1.0
    for attempt in itertools.count(1000 * seed):
        track = drawing(attempt, preset, **settings)
        if seed % 3:
            track = resample(track, range(100), size * dice.uniform(25, 60), itertools.count(100))
        track = replace(track, shape="smooth" if seed % 2 else "straight")
        if seed % 5 == 4:
            track = replace(track, nodes=(*track.nodes[:-1], replace(track.nodes[-1], next=None)))
        if is_sound(track):
            break
    for _ in range(30):
        nodes = {node.id: node for node in track.nodes}
        fork = merge = track.nodes[dice.integers(len(nodes))]
        for _ in range(dice.integers(2, 5)):
            merge = nodes.get(merge.next, merge)
        if dice.uniform() < 0.2:
            fork, merge = merge, fork
        if fork.branch or fork is merge or sum(bool(x.branch) for x in track.nodes) == 6:
            continue
        a, b = np.array(fork.position), np.array(merge.position)
        aside = np.cross(b - a, (0, 0, 1)) * dice.uniform(0.2, 0.6) * dice.choice([-1, 1])
        own = [a + (b - a) * u + aside for u in np.linspace(0, 1, dice.integers(2, 6))[1:-1]]
        more = with_branch(track, fork.id, own, merge.id, mode="chance")
        limit = dice.choice([None, 12.0 * math.sqrt(size)])
        added = [
            replace(x, width=fork.width, speed_limit=limit) for x in more.nodes[len(track.nodes) :]
        ]
        more = replace(more, nodes=(*more.nodes[: len(track.nodes)], *added))
        track = more if is_sound(more) else track
    return track


def steps(derived):
    """Every move from one point to the next that any series of choices can make.

    The result is a table of all the paths' points, then the rows that each move leaves and
    reaches, and the spacing of the path that it is on.
    """
    paths = derived["paths"]
    firsts = np.cumsum([0, *(len(each["points"]) for each in paths)])
    columns = [key for key in paths[0] if key not in ("route", "spacing", "turnoffs", "then")]
    table = {key: np.concatenate([each[key] for each in paths]) for key in columns}

    def onward(path, point):
        each = paths[path]
        if point + 1 < len(each["points"]):
            yield firsts[path] + point + 1, each["spacing"]
        elif each["then"]:
            yield firsts[each["then"]["route"]] + each["then"]["onto"], each["spacing"]
        for turnoff in each["turnoffs"]:
            if turnoff["at"] == point:
                yield from onward(turnoff["route"], turnoff["onto"])

    moves = [
        (firsts[path] + point, *move)
        for path, each in enumerate(paths)
        for point in range(len(each["points"]))
        for move in onward(path, point)
    ]
    return table, *map(np.array, zip(*moves, strict=True))
