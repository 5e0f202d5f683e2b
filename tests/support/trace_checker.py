"""Judges traffic from two files, a trace and an exported level. It imports nothing of Trackwright.

Each check gives a list of faults in words, empty for good traffic.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

LENGTH, WIDTH, HEIGHT = 4.5, 1.8, 2.0
STANDING = 0.01
WHEELS = np.array([1.35 + 0.75j, 1.35 - 0.75j, -1.35 + 0.75j, -1.35 - 0.75j])
PORTAL_REACH = 25.0


@dataclass
class Trace:
    """Arrays of (rows, cars). Places and directions are complex numbers, x + iy.

    A car that is away has NaN.
    """

    times: np.ndarray
    places: np.ndarray
    heights: np.ndarray
    forwards: np.ndarray
    speeds: np.ndarray

    @property
    def step(self):
        return self.times[1] - self.times[0]

    @property
    def travel(self):
        return np.diff(self.places, axis=0)


def read_trace(path):
    with Path(path).open() as file:
        assert file.readline().strip() == "t,car,x,y,z,heading,speed"
        table = np.loadtxt(file, delimiter=",")
    step = np.diff(np.unique(table[:, 0])).min()
    rows, cars = np.rint(table[:, 0] / step).astype(int), table[:, 1].astype(int)
    cells = np.full((rows.max() + 1, cars.max() + 1, 5), np.nan)
    cells[rows, cars] = table[:, 2:]
    assert np.isfinite(cells[..., 0]).sum() == len(table), "a car has two rows at one time"
    x, y, z, heading, speed = np.moveaxis(cells, 2, 0)
    times = np.linspace(0.0, table[:, 0].max(), len(cells))
    return Trace(times, x + 1j * y, z, np.exp(1j * np.radians(heading)), speed)


def trace_of(recording):
    """Skips the file, for tests that judge many runs."""
    x, y, z = np.moveaxis(recording.positions, 2, 0)
    if recording.away is not None:
        x, y, z = np.where(recording.away, np.nan, (x, y, z))
    return Trace(recording.times, x + 1j * y, z, np.exp(1j * recording.headings), recording.speeds)


def read_export(path):
    """The derived part of the roads, and the places of the portals."""
    roads = json.loads(Path(path).read_text(encoding="utf-8"))["roads"]
    places = [complex(*each["position"][:2]) for each in roads["waypoints"] if each.get("portal")]
    return roads["derived"] | {"portal_places": places}


def _faults(trace, what, rows, cars):
    return [
        f"{what}: car {car} at {trace.times[row]:.2f} s"
        for row, car in zip(rows, cars, strict=True)
    ]


def _near_pairs(places, reach):
    """The rows and the two cars wherever they are within reach, by a sweep across each row."""
    along = (places * np.exp(1j)).real  # At a slant, so that a queue is not all at one place.
    order = np.argsort(along, axis=1)
    along, found = np.take_along_axis(along, order, axis=1), [np.zeros((3, 0), int)]
    rows, ranks = np.nonzero(np.isfinite(along))
    for gap in range(1, places.shape[1]):
        within = ranks + gap < places.shape[1]
        rows, ranks = rows[within], ranks[within]
        within = along[rows, ranks + gap] - along[rows, ranks] <= reach
        rows, ranks = rows[within], ranks[within]
        cars = np.sort([order[rows, ranks], order[rows, ranks + gap]], axis=0)
        near = np.abs(places[rows, cars[0]] - places[rows, cars[1]]) <= reach
        found.append(np.vstack([rows, cars])[:, near])
    return np.hstack(found)


def overlaps(trace):
    """By separating axes, for every pair of cars in every row."""
    rows, cars, others = _near_pairs(trace.places, np.hypot(LENGTH, WIDTH))
    apart = trace.places[rows, others] - trace.places[rows, cars]
    a, b = trace.forwards[rows, cars], trace.forwards[rows, others]
    hit = np.abs(trace.heights[rows, cars] - trace.heights[rows, others]) < HEIGHT
    for axis in (a, 1j * a, b, 1j * b):
        reach = sum(
            LENGTH / 2 * np.abs((each / axis).real) + WIDTH / 2 * np.abs((each / axis).imag)
            for each in (a, b)
        )
        hit &= np.abs((apart / axis).real) < reach
    return [
        f"overlap with car {car}: car {other} at {trace.times[row]:.2f} s"
        for car, row, other in sorted(zip(cars[hit], rows[hit], others[hit], strict=True))
    ]


def crossings(trace, lines):
    """For each stop line: the rows before, and the cars, where a nose crosses it going forwards."""
    if not lines:
        return
    noses = trace.places + trace.forwards * LENGTH / 2
    strides = np.abs(np.diff(noses, axis=0))
    moving = np.flatnonzero(strides > 0)
    moving = moving[np.argsort(noses.flat[moving].real)]
    xs, longest = noses.flat[moving].real, strides.flat[moving].max(initial=0.0)
    for line in lines:
        (ax, ay, az), (bx, by, _) = line["points"]
        start, end, forward = complex(ax, ay), complex(bx, by), complex(*line["forward"][:2])
        middle, reach = (start + end) / 2, abs(end - start) + longest
        first, last = np.searchsorted(xs, [middle.real - reach, middle.real + reach])
        rows, cars = np.divmod(np.sort(moving[first:last]), noses.shape[1])
        before, after = ((noses[each, cars] - middle) / forward for each in (rows, rows + 1))
        on_line = (before.real <= 0) & (after.real > 0)
        on_line &= np.abs(before.imag) < abs(end - start) / 2
        on_line &= np.abs(trace.heights[rows, cars] - az) < HEIGHT
        yield rows[on_line], cars[on_line]


def _passages(trace, export, control):
    """The stop line, the row and the car of each crossing at such a junction."""
    lines = [line for line in export["stop_lines"] if line["control"] == control]
    for line, crossed in zip(lines, crossings(trace, lines), strict=True):
        for row, car in zip(*crossed, strict=True):
            yield line, row, car


def colour_at(light, time):
    moment = (time + 1e-6) % light["cycle"]
    return next(each["colour"] for each in light["phases"] if each["start"] <= moment < each["end"])


def red_entries(trace, export):
    lights, faults = {light["name"]: light for light in export["lights"]}, []
    for line, row, car in _passages(trace, export, "light"):
        if "red" in [colour_at(lights[line["light"]], t) for t in trace.times[row : row + 2]]:
            faults += _faults(trace, f"red light at waypoint {line['waypoint']}", [row], [car])
    return faults


def rolled_stops(trace, export):
    """A car must have stood still within the last 2 m before a stop sign's line."""
    faults, steps = [], np.abs(trace.travel)
    for line, row, car in _passages(trace, export, "stop"):
        before = steps[:row, car][::-1]
        if not np.any(before[np.cumsum(before) < 2.0] < STANDING * trace.step):
            faults += _faults(trace, f"rolled stop at waypoint {line['waypoint']}", [row], [car])
    return faults


def jumps(trace):
    """A car goes as far as its speed says, the way that it faces, and turns as a wheel can."""
    travel, step = trace.travel, trace.step
    distance = np.abs(travel)
    fastest = np.maximum(trace.speeds[:-1], trace.speeds[1:])
    turn = np.abs(np.angle(trace.forwards[1:] * trace.forwards[:-1].conj()))
    slip = np.abs(travel - distance * trace.forwards[:-1])
    wrong = distance > fastest * step * 1.1 + 0.005
    wrong |= turn > distance / 1.0 + 0.005
    wrong |= slip > distance * (turn + 0.15 * step + 0.02) + 0.005
    wrong |= np.abs(np.diff(trace.heights, axis=0)) > 0.5 * distance + 0.005
    return _faults(trace, "jump", *np.nonzero(wrong))


def long_stands(trace, longest=180.0):
    """Creeping does not count: a car must cover its own length in any three minutes."""
    window = round(longest / trace.step)
    covered = np.cumsum(np.nan_to_num(np.abs(trace.travel), nan=LENGTH), axis=0)
    still = covered[window:] - covered[:-window] < LENGTH
    cars = np.flatnonzero(still.any(axis=0))
    return _faults(trace, "long stand", [np.argmax(still[:, car]) for car in cars], cars)


def vanishings(trace, export):
    """A car comes and goes only at a portal."""
    here = np.isfinite(trace.places)
    rows, cars = np.nonzero(here[1:] != here[:-1])
    rows = rows + here[rows + 1, cars]
    apart = np.abs(trace.places[rows, cars, None] - np.array(export["portal_places"]))
    wrong = apart.min(axis=1, initial=np.inf) > PORTAL_REACH
    return _faults(trace, "came or went with no portal", rows[wrong], cars[wrong])


def off_paving(trace, triangles):
    """A car's centre is on one of the (n, 3, 3) triangles, and each wheel within 0.5 m of one."""
    sides = triangles[:, 1:] - triangles[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1])
    flat = np.abs(normals[:, 2]) > 1e-9
    triangles, slopes = triangles[flat], -normals[flat, :2] / normals[flat, 2:]
    tree = shapely.STRtree(shapely.polygons(triangles[..., :2]))
    rows, cars = _distinct_poses(trace)
    centres, forwards = trace.places[rows, cars], trace.forwards[rows, cars]
    faults = []
    for what, offset, reach, headroom in (
        ("centre", 0.0, 0.02, 0.3),
        *(("wheel", each, 0.5, HEIGHT) for each in WHEELS),
    ):
        places = centres + forwards * offset
        points = np.column_stack([places.real, places.imag])
        i, face = tree.query(shapely.points(points), "dwithin", reach)
        ground = triangles[face, 0, 2]
        ground = ground + ((points[i] - triangles[face, 0, :2]) * slopes[face]).sum(axis=1)
        ground = np.clip(ground, triangles[face, :, 2].min(1), triangles[face, :, 2].max(1))
        off = np.ones(len(points), bool)
        off[i[np.abs(trace.heights[rows, cars][i] - ground) < headroom]] = False
        faults += [
            f"{what} off the paving: car {car} at {trace.times[row]:.2f} s"
            for row, car in zip(rows[off], cars[off], strict=True)
        ]
    return faults


def _distinct_poses(trace):
    """The rows and cars of one pose for each 0.25 m and 5 degrees, since cars repeat them."""
    rows, cars = np.nonzero(np.isfinite(trace.places))
    places, forwards = trace.places[rows, cars], trace.forwards[rows, cars]
    keys = np.zeros(len(rows), np.int64)
    turned = np.degrees(np.angle(forwards)) / 20.0
    for each in (places.real, places.imag, trace.heights[rows, cars], turned):
        cells = np.rint(each * 4.0).astype(np.int64)
        keys = keys * (np.ptp(cells) + 1) + cells - cells.min()
    firsts = np.unique(keys, return_index=True)[1]
    return rows[firsts], cars[firsts]


def all_faults(trace, export):
    return [
        *overlaps(trace),
        *red_entries(trace, export),
        *rolled_stops(trace, export),
        *jumps(trace),
        *long_stands(trace),
        *vanishings(trace, export),
    ]
