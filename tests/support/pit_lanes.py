"""An oval whose pit lane passes beside the start line, which lies along x = 0."""

from dataclasses import replace

import numpy as np

from support.driving import path
from support.tracks import circuit, with_branch

_OVAL = [(0, 0), (150, 0), (200, 0), (260, 60), (200, 120), (0, 120), (-200, 120), (-260, 60)]


def with_pit_lane(shape, lane=((-90, -25), (-40, -25), (90, -25))):
    oval = replace(circuit([*_OVAL, (-200, 0), (-150, 0)]), shape=shape)
    return with_branch(oval, 10, lane, 2, name="Pit Lane", mode="chance")


def pit_stop(geometry, laps):
    """A run from just past the start that takes the pit lane on every lap."""
    main, (lane,) = geometry.topology.main, geometry.topology.branches
    lap = [*main[main.index(lane[-1]) + 1 : main.index(lane[0])], *lane]
    rows = main[: main.index(lane[-1]) + 1] + lap * laps
    points = geometry.centres[rows] + np.array([0.01, 0.02, 0.0])
    return path(*points.tolist(), step=0.9, speed=20.0)
