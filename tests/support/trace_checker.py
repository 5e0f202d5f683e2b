"""Judges traffic from two files, a trace and an exported level. It imports nothing of Trackwright.

Each check gives a list of faults in words, empty for good traffic.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

LENGTH, WIDTH, HEIGHT = 4.5, 1.8, 2.0
STANDING = 0.01


@dataclass
class Trace:
    """Arrays of (rows, cars). Places and directions are complex numbers, x + iy."""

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
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    t, _, x, y, z, heading, speed = np.moveaxis(table.reshape(-1, len(set(table[:, 1])), 7), 2, 0)
    return Trace(t[:, 0], x + 1j * y, z, np.exp(1j * np.radians(heading)), speed)


def trace_of(recording):
    """Skips the file, for tests that judge many runs."""
    x, y, z = np.moveaxis(recording.positions, 2, 0)
    return Trace(recording.times, x + 1j * y, z, np.exp(1j * recording.headings), recording.speeds)


def read_export(path):
    """The derived part of the roads."""
    return json.loads(Path(path).read_text(encoding="utf-8"))["roads"]["derived"]


def _faults(trace, what, rows, cars):
    return [
        f"{what}: car {car} at {trace.times[row]:.2f} s"
        for row, car in zip(rows, cars, strict=True)
    ]


def overlaps(trace):
    """By separating axes, for every pair of cars in every row."""
    faults = []
    for car in range(trace.places.shape[1] - 1):
        apart = trace.places[:, car + 1 :] - trace.places[:, car, None]
        rows, others = np.nonzero(apart.real**2 + apart.imag**2 < LENGTH**2 + WIDTH**2)
        apart, others = apart[rows, others], others + car + 1
        a, b = trace.forwards[rows, car], trace.forwards[rows, others]
        hit = np.abs(trace.heights[rows, car] - trace.heights[rows, others]) < HEIGHT
        for axis in (a, 1j * a, b, 1j * b):
            reach = sum(
                LENGTH / 2 * np.abs((each / axis).real) + WIDTH / 2 * np.abs((each / axis).imag)
                for each in (a, b)
            )
            hit &= np.abs((apart / axis).real) < reach
        faults += _faults(trace, f"overlap with car {car}", rows[hit], others[hit])
    return faults


def crossings(trace, line):
    """The rows before, and the cars, where a nose crosses the stop line going forwards."""
    (ax, ay, az), (bx, by, _) = line["points"]
    start, end, forward = complex(ax, ay), complex(bx, by), complex(*line["forward"][:2])
    noses = (trace.places + trace.forwards * LENGTH / 2 - (start + end) / 2) / forward
    rows, cars = np.nonzero((noses.real[:-1] <= 0) & (noses.real[1:] > 0))
    on_line = np.abs(noses.imag[rows, cars]) < abs(end - start) / 2
    on_line &= np.abs(trace.heights[rows, cars] - az) < HEIGHT
    return rows[on_line], cars[on_line]


def colour_at(light, time):
    moment = (time + 1e-6) % light["cycle"]
    return next(each["colour"] for each in light["phases"] if each["start"] <= moment < each["end"])


def red_entries(trace, export):
    lights, faults = {light["name"]: light for light in export["lights"]}, []
    for line in (line for line in export["stop_lines"] if line["control"] == "light"):
        for row, car in zip(*crossings(trace, line), strict=True):
            if "red" in [colour_at(lights[line["light"]], t) for t in trace.times[row : row + 2]]:
                faults += _faults(trace, f"red light at waypoint {line['waypoint']}", [row], [car])
    return faults


def rolled_stops(trace, export):
    """A car must have stood still within the last 2 m before a stop sign's line."""
    faults, steps = [], np.abs(trace.travel)
    for line in (line for line in export["stop_lines"] if line["control"] == "stop"):
        for row, car in zip(*crossings(trace, line), strict=True):
            before = steps[:row, car][::-1]
            if not np.any(before[np.cumsum(before) < 2.0] < STANDING * trace.step):
                faults += _faults(
                    trace, f"rolled stop at waypoint {line['waypoint']}", [row], [car]
                )
    return faults


def jumps(trace):
    """A car goes as far as its speed says, the way that it faces, and turns as a wheel can."""
    travel, step = trace.travel, trace.step
    distance = np.abs(travel)
    fastest = np.maximum(trace.speeds[:-1], trace.speeds[1:])
    turn = np.abs(np.angle(trace.forwards[1:] / trace.forwards[:-1]))
    slip = np.abs(travel - distance * trace.forwards[:-1])
    wrong = distance > fastest * step * 1.1 + 0.005
    wrong |= turn > distance / 1.0 + 0.005
    wrong |= slip > distance * (turn + 0.15 * step + 0.02) + 0.005
    wrong |= np.abs(np.diff(trace.heights, axis=0)) > 0.5 * distance + 0.005
    return _faults(trace, "jump", *np.nonzero(wrong))


def long_stands(trace, longest=180.0):
    """Creeping does not count: a car must cover its own length in any three minutes."""
    window = round(longest / trace.step)
    covered = np.cumsum(np.abs(trace.travel), axis=0)
    still = covered[window:] - covered[:-window] < LENGTH
    cars = np.flatnonzero(still.any(axis=0))
    return _faults(trace, "long stand", [np.argmax(still[:, car]) for car in cars], cars)


def all_faults(trace, export):
    return [
        *overlaps(trace),
        *red_entries(trace, export),
        *rolled_stops(trace, export),
        *jumps(trace),
        *long_stands(trace),
    ]
