"""Measuring a race from its recording alone, with none of the simulation's own geometry."""

import numpy as np
import shapely

from support.tracks import circuit, with_branch
from trackwright import Controls, Race, RaceSettings

BLOCKS = (
    *((60, 0), (120, 0), (200, 0), (200, 60), (150, 60), (150, 110), (200, 110), (200, 170)),
    *((100, 170), (100, 120), (50, 120), (50, 170), (-20, 170), (-20, 80), (-20, 0)),
)
"""Fifteen nodes with right-angle corners."""


def raced(track, levers=None, **settings):
    race = Race(track, RaceSettings(**settings), levers=levers)
    race.run()
    return race


def alone(track, **settings):
    """A race of one car, which a human drives."""
    return Race(track, RaceSettings(human=True, **{"cars": 1, "laps": 1} | settings))


def hold(race, seconds, **controls):
    for _ in range(round(seconds / race.step_seconds)):
        race.step(Controls(**controls))
    return race.state(race.settings.player)


def horseshoe(**settings):
    """A circuit whose long inlet, from node 3 to node 10, a shortcut can skip."""
    points = [(0, 0), (80, 0), (160, 0), (200, -30), (200, -150), (230, -180), (270, -180)]
    points += [(300, -150), (300, -30), (340, 0), (420, 0), (470, 50), (470, 100), (420, 150)]
    points += [(-80, 150), (-130, 100), (-130, 50), (-80, 0)]
    return circuit(points, **settings)


def with_shortcut(track=None, **branch):
    """The horseshoe with nodes 19 to 21 across its inlet."""
    return with_branch(track or horseshoe(), 3, [(205, 8), (250, 10), (295, 8)], 10, **branch)


def events(recording, kind):
    return [each for each in recording.events if each.kind == kind]


def deepest_overlap(recording, vehicle, apart=None):
    """In metres. `apart(rows, a, b)` says where two cars are on different decks."""
    places, deepest = recording.positions, 0.0
    forward = np.stack([np.cos(recording.headings), np.sin(recording.headings)], axis=-1)
    for a in range(recording.cars):
        distances = np.linalg.norm(places[:, a + 1 :] - places[:, a : a + 1], axis=-1)
        rows, b = np.nonzero(distances < vehicle.length + vehicle.width)
        b += a + 1
        if apart:
            together = ~apart(rows, a, b)
            rows, b = rows[together], b[together]
        if not len(rows):
            continue
        boxes = [_corners(places[rows, car, :2], forward[rows, car], vehicle) for car in (a, b)]
        depths = []
        for along in (forward[rows, a], forward[rows, b]):
            for axis in (along, along[:, ::-1] * (-1, 1)):
                one, other = (np.einsum("ijk,ik->ij", box, axis) for box in boxes)
                depths.append(np.minimum(one.max(1) - other.min(1), other.max(1) - one.min(1)))
        deepest = max(deepest, np.min(depths, axis=0).max())
    return deepest


def _corners(centres, forward, vehicle):
    along, across = forward * vehicle.length / 2, forward[:, ::-1] * (-1, 1) * vehicle.width / 2
    return np.stack([centres + i * along + j * across for i in (-1, 1) for j in (-1, 1)], axis=1)


def far_along_the_lap(recording, length):
    """For `deepest_overlap`: cars at one place but far apart by road are at a crossing."""
    progress = recording.channels["progress"]
    # A finisher's progress holds, so it says nothing of where the car is.
    racing = progress < progress[-1].max()

    def apart(rows, a, b):
        between = np.abs((progress[rows, a] - progress[rows, b] + length / 2) % length - length / 2)
        square = np.abs(np.cos(recording.headings[rows, a] - recording.headings[rows, b])) < 0.9
        return np.where(racing[rows, a] & racing[rows, b], between > 100, square)

    return apart


def furthest_off_road(recording, geometry):
    """How far outside the road each car's centre has been, short of a sprint's finish."""
    quads = shapely.polygons(geometry.sectors.corners[:, :, :2])
    road = shapely.union_all(shapely.buffer(quads, 1e-6, join_style="mitre"))
    shapely.prepare(road)
    x, y = recording.positions[..., 0], recording.positions[..., 1]
    outside = ~shapely.contains_xy(road, x, y)
    if not geometry.closed:
        outside &= recording.channels["progress"] < geometry.length
    distances = np.zeros_like(x)
    distances[outside] = shapely.distance(road, shapely.points(x[outside], y[outside]))
    return distances.max(axis=0)
