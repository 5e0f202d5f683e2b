"""Roads with known edges, and CSV of those edges or of cones along them."""

import numpy as np

from trackwright import compile_track


def csv_of(header, rows):
    lines = (",".join(x if isinstance(x, str) else f"{x:.12g}" for x in row) for row in rows)
    return "\n".join([header, *lines]) + "\n"


def evenly(line, places):
    """At distances along a line of complex points."""
    known = np.concatenate([[0], np.cumsum(abs(np.diff(line)))])
    return np.interp(places, known, line.real) + 1j * np.interp(places, known, line.imag)


def length_of(line):
    return abs(np.diff(line)).sum()


def blob(seed, radius=45.0):
    """A winding lap of complex points, which ends on the first. Odd seeds go clockwise."""
    random, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 2001)
    waves = sum(
        random.uniform(0.2, 0.5) / k * np.cos(k * angles + random.uniform(0, 7)) for k in (2, 3, 5)
    )
    return radius * (1 + waves) * np.exp(1j * angles * (-1) ** seed)


def serpentine(apart, legs=4):
    """A lap of hairpins, whose legs' middles are so far apart."""
    half, parts = np.linspace(-np.pi / 2, np.pi / 2, 60), []
    for leg in range(legs - 1):
        way = (-1) ** leg
        middle = 20 + 20 * way + 1j * apart * (leg + 0.5)
        parts.append(middle + apart / 2 * (way * np.cos(half) + 1j * np.sin(half)))
    tall = apart * (legs - 1) / 2
    parts.append(-5 + 1j * tall + tall * np.exp(1j * (half + np.pi)))
    line = np.concatenate([[10], *parts, [10]])
    return evenly(line, np.linspace(0, length_of(line), 2001))


def sides(line, width):
    steps = np.gradient(line)
    if abs(line[0] - line[-1]) < 1e-6:
        steps[0] = steps[-1] = line[1] - line[-2]
    leftward = 1j * steps / abs(steps) * width / 2
    return line + leftward, line - leftward


def cones_along(line, width, seed, missing=0.0, noise=0.05):
    """Shuffled rows of colour, x and y: up to 5 m apart, closer in bends, never two missing."""
    random, rows = np.random.default_rng(seed), []
    for colour, edge in zip(("blue", "yellow"), sides(line, width), strict=True):
        steps = np.diff(edge)
        turns = abs(np.angle(steps / np.roll(steps, 1)))
        effort = np.cumsum(np.maximum(abs(steps) / random.uniform(3.5, 5), turns / 0.7))
        cones = edge[np.searchsorted(effort, np.arange(random.random(), effort[-1] - 0.3))]
        gone = random.random(len(cones)) < missing
        cones = cones[~gone | np.roll(gone, 1)]
        rows += [(colour, *random.normal((z.real, z.imag), noise)) for z in cones]
    return [rows[i] for i in random.permutation(len(rows))]


def plan(points):
    return points[:, 0] + 1j * points[:, 1]


def furthest(points, line):
    """Of complex points, from a dense line."""
    return abs(points[:, None] - line).min(axis=1).max()


def edges_of(level):
    geometry = compile_track(level.track())
    return plan(geometry.left), plan(geometry.right)
