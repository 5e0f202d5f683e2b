"""GPS logs of known roads, with the faults that receivers and drivers add."""

from dataclasses import dataclass

import numpy as np

from trackwright.formats.globe import to_degrees
from trackwright.level import Origin

HOME = Origin((0.0, 0.0, 0.0), 47.2, 14.76)


def _rounded(corners, radius, closed=True):
    """A point every half metre along straights, with an arc of this radius at each corner."""
    corners = np.array([complex(*each) for each in corners])
    pieces = []
    for i, corner in enumerate(corners):
        if not closed and i in (0, len(corners) - 1):
            pieces.append([corner])
            continue
        a, b = corner - corners[i - 1], corners[(i + 1) % len(corners)] - corner
        turn, a = np.angle(b / a), a / abs(a)
        entry, inward = corner - a * radius * np.tan(abs(turn) / 2), 1j * a * np.sign(turn) * radius
        pieces.append(entry + inward * (1 - np.exp(1j * np.linspace(0, turn, 40))))
    places = np.concatenate(pieces)
    return evenly(np.column_stack([places.real, places.imag, np.zeros(len(places))]), closed)


def evenly(points, closed=True):
    points = np.vstack([points, points[:1]]) if closed else points
    along = np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))
    even = np.linspace(0, along[-1], int(2 * along[-1]))
    return np.column_stack([np.interp(even, along, each) for each in points.T])


def length_of(road):
    return np.hypot(*np.diff(road[:, :2], axis=0).T).sum()


def club():
    """1.9 km, over a hill of 16 m."""
    corners = [(200, 0), (560, 0), (600, 200), (400, 180), (330, 340), (120, 260), (-60, 330)]
    road = _rounded([*corners, (-90, 0)], 30.0)
    road[:, 2] = 8 - 8 * np.cos(np.linspace(0, 2 * np.pi, len(road)))
    return road


def kart():
    """Hairpins of 8 m, whose legs are 16 m apart."""
    corners = [(60, 0), (150, 0), (150, 80), (40, 80), (40, 64), (120, 64), (120, 48), (40, 48)]
    return _rounded(
        [*corners, (40, 32), (120, 32), (120, 16), (16, 16), (16, 90), (0, 90), (0, 0)], 8.0
    )


def streets():
    """Two long straights with a hairpin of 9 m at each end, which is slow beside the rest."""
    corners = [(300, 0), (800, 0), (800, 18), (500, 18), (450, 70), (350, 70), (300, 18), (0, 18)]
    return _rounded([*corners, (0, 0)], 9.0)


def eight():
    """It crosses itself by a bridge 8 m high."""
    turn = np.linspace(0, 2 * np.pi, 2000, endpoint=False) + 1.0
    return evenly(np.column_stack([250 * np.sin(turn), 100 * np.sin(2 * turn), 4 * np.cos(turn)]))


def stage():
    """An open road up a hill, with two hairpins."""
    corners = [(0, 0), (400, 30), (700, -60), (700, -30), (450, 90), (460, 125), (900, 160)]
    road = _rounded([*corners, (1100, 500)], 12.0, closed=False)
    road[:, 2] = np.linspace(0, 90, len(road))
    return road


@dataclass
class Log:
    times: np.ndarray
    points: np.ndarray
    truth: np.ndarray


def _speeds(way, top):
    steps = np.diff(way[:, 0] + 1j * way[:, 1])
    lengths, angles = np.abs(steps), np.pad(np.unwrap(np.angle(steps)), 10, "edge")
    squares = np.minimum(top**2, 10.0 * 10.0 / (np.abs(angles[20:] - angles[:-20]) + 1e-9))
    return lengths, squares


def drive(
    road,
    laps=1.0,
    *,
    seed=0,
    rate=5.0,
    drift=2.0,
    white=1.0,
    top=50.0,
    begin=0.0,
    spikes=0,
    dropouts=0,
    stops=(),
    paddock=False,
    pit=False,
):
    """`begin` and `stops` are in laps. Drift lasts 30 s, and heights are thrice as bad."""
    random, count = np.random.default_rng(seed), len(road) - 1
    rows = np.arange(int(begin * count), int((begin + laps) * count))
    way, halts = road[rows % count].copy(), [int(each * count) for each in stops]
    if pit:  # A lane 18 m to the right, for an eighth of the second lap.
        lane = np.arange(count, count + count // 8)
        ahead = way[lane + 1] - way[lane - 1]
        aside = 18.0 * np.clip(3 * np.sin(np.linspace(0, np.pi, len(lane))) ** 2, 0, 1)
        way[lane, :2] += ahead[:, 1::-1] * [1, -1] * aside[:, None]
        halts.append(int(lane.mean()))
    if paddock:
        tent = np.append(road[:, :2].min(axis=0) - 80.0, way[0, 2])
        out, home = (
            evenly(np.array([tent, way[0]]), False),
            evenly(np.array([way[-1], tent]), False),
        )
        way = np.vstack([out[:-1], way, home[1:]])
        halts = [0, *(each + len(out) for each in halts), len(way) - 2]
    lengths, squares = _speeds(way, top)
    if paddock:
        squares[: len(out)] = squares[-len(home) :] = 36.0
    if pit:
        squares[lane + (len(out) if paddock else 0)] = min(16.0, top / 2) ** 2
    squares[halts] = 0.25
    gain = 10.0 * np.cumsum(lengths)
    squares = np.minimum.accumulate(squares - gain) + gain
    squares = np.minimum.accumulate((squares + 2 * gain)[::-1])[::-1] - 2 * gain
    takes = lengths / np.sqrt(np.maximum(squares, 0.25))
    takes[halts] += 40.0
    clock = np.append(0, np.cumsum(takes))
    times = np.arange(0, clock[-1], 1 / rate)
    truth = np.column_stack([np.interp(times, clock, each) for each in way.T])
    keep = np.exp(-1 / (30.0 * rate))
    wander = random.normal(size=truth.shape)
    for row in range(1, len(wander)):
        wander[row] = keep * wander[row - 1] + np.sqrt(1 - keep**2) * wander[row]
    errors = (drift * wander + white * random.normal(size=truth.shape)) * [0.707, 0.707, 2.1]
    for row in random.integers(0, len(times), spikes):
        errors[row : row + random.integers(1, 3)] += random.normal(size=3) * 10 ** random.uniform(
            1.3, 3
        )
    kept = np.ones(len(times), bool)
    for row in random.integers(len(times) // 10, len(times) * 8 // 10, dropouts):
        kept[row : row + int(rate * random.uniform(2, 6))] = False
    return Log(times[kept], (truth + errors)[kept], truth[kept])


def gpx_of(log, name="Practice", origin=HOME):
    latitudes, longitudes = to_degrees(log.points, origin)
    moments = np.datetime64("2024-05-04T10:00:00") + (log.times * 1000).astype("timedelta64[ms]")
    rows = "".join(
        f'<trkpt lat="{north:.8f}" lon="{east:.8f}">'
        f"<ele>{680 + z:.2f}</ele><time>{at}Z</time></trkpt>\n"
        for north, east, z, at in zip(latitudes, longitudes, log.points[:, 2], moments, strict=True)
    )
    return f'<gpx version="1.1"><trk><name>{name}</name><trkseg>\n{rows}</trkseg></trk></gpx>\n'


def distances(points, road):
    """From each point to the nearest of the road's, in plan."""
    ours, theirs = points[:, 0] + 1j * points[:, 1], road[:, 0] + 1j * road[:, 1]
    return np.array([np.abs(theirs - each).min() for each in ours])
