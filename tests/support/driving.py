"""Paths for a tracker to follow, and roads that test it."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from support.tracks import circuit, sprint
from trackwright import Node, Run, compile_track, pose_at


def path(*points, step=0.5, speed=10.0):
    """A run along straight lines between the points, sampled at least every `step` metres."""
    rows = [np.array(points[:1], dtype=float)]
    for a, b in pairwise(points):
        rows.append(np.linspace(a, b, math.ceil(math.dist(a, b) / step) + 1)[1:])
    return timed(np.concatenate(rows), speed)


def timed(points, speed=10.0):
    points = np.asarray(points, dtype=float)
    steps = np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)
    return Run(np.concatenate([[0.0], np.cumsum(steps)]) / speed, points)


def along(geometry, stations, across=0.0):
    """(stations, 3) points of the main route."""
    sides = np.broadcast_to(across, len(stations))
    return np.array(
        [pose_at(geometry, *each).position for each in zip(stations, sides, strict=True)]
    )


def follow(tracker, run):
    """Update the tracker with each row, and return the events and each row's progress."""
    events, progress = [], []
    for time, point in zip(run.times.tolist(), run.points.tolist(), strict=True):
        events += tracker.update(time, *point)
        progress.append(tracker.progress)
    return events, np.array(progress)


def kinds(events):
    return [event.kind for event in events]


def straight(length=200, spacing=20, **settings):
    """A sprint along +X."""
    return sprint([(x, 0) for x in np.arange(0, length + spacing / 2, spacing)], **settings)


def stadium(gap=2.0):
    """Two straights of 200 m, 10 m wide and `gap` apart. It starts halfway along the one at y=0."""
    radius = 5.0 + gap / 2.0
    turn = [(radius * math.sin(a), radius * math.cos(a)) for a in np.radians(range(0, 181, 30))]
    points = [(x, 0) for x in range(0, 100, 20)] + [(100 + x, radius - y) for x, y in turn]
    points += [(x, 2 * radius) for x in range(80, -100, -20)]
    points += [(-100 - x, radius + y) for x, y in turn] + [(x, 0) for x in range(-80, 0, 20)]
    track = circuit(points)
    square = [
        replace(node, heading=180.0 * (node.position[1] > radius))
        if abs(abs(node.position[0]) - 100) < 1e-9
        else node
        for node in track.nodes
    ]
    return replace(track, nodes=tuple(square))


def figure_eight(rise=0.0):
    """It crosses itself at the origin, a quarter and three quarters of the way round."""
    angles = np.linspace(0, math.tau, 48, endpoint=False)
    return circuit(
        [(150 * math.cos(a), 60 * math.sin(2 * a), rise * math.sin(a) / 2) for a in angles]
    )


def subdivided(track, parts):
    """The same road, with each sector of a circuit that has no branches cut into parts."""
    corners = compile_track(track).sectors.corners[:, None]
    u = (np.arange(parts) / parts)[None, :, None]
    left = ((1 - u) * corners[:, :, 0] + u * corners[:, :, 3]).reshape(-1, 3)
    right = ((1 - u) * corners[:, :, 1] + u * corners[:, :, 2]).reshape(-1, 3)
    gates = right - left
    rows = zip(
        ((left + right) / 2.0).tolist(),
        np.linalg.norm(gates, axis=1).tolist(),
        np.degrees(np.arctan2(gates[:, 0], -gates[:, 1])).tolist(),
        strict=True,
    )
    nodes = tuple(
        Node(i, tuple(centre), width, heading=heading, next=(i + 1) % len(gates))
        for i, (centre, width, heading) in enumerate(rows)
    )
    return replace(track, start=0, nodes=nodes)


def checkpointed(track, *marked):
    """Its geometry under the checkpoint rule, with these nodes marked."""
    nodes = tuple(replace(node, checkpoint=node.id in marked) for node in track.nodes)
    return compile_track(replace(track, nodes=nodes, cut_rule="checkpoints"))
