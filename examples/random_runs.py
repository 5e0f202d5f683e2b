"""Seeded runs that do all that players do, and tracks that have all that artists build."""

import math
import random
from dataclasses import replace

import numpy as np
from answers import Drive, differences, play

import trackwright as tw

NUDGE = 2e-5  # Road widths: a few times what single precision loses, 1 km from the origin.
_SPEED = 2.0  # Road widths a second.
_STEPS = (0.05, 0.2, 0.2, 0.5, 2.0)  # Road widths from one row to the next.
_MOST_ROWS = 400


def random_track(seed: int) -> tw.Track:
    """A loop or a figure-eight with a bridge, with branches. Bits of the seed choose its kind."""
    rng = random.Random(seed)
    smooth, checkpoints, eight = (bool(seed >> bit & 1) for bit in range(3))
    sprint, scale = seed % 5 == 4, 0.1 if seed % 3 == 2 else 1.0
    count = 24

    def node(id_: int, at: float, out: float, then: int | None, width: float) -> tw.Node:
        angle = math.tau * at / count
        x, y = math.cos(angle), math.sin(2 * angle) / 2 if eight else 0.7 * math.sin(angle)
        point = 130 * x * out, 130 * y * out, 5 * math.sin(angle)
        x, y, z = (round(each * scale, 3) for each in point)
        return tw.Node(id_, (x, y, z), width * scale, next=then)

    while True:
        nodes = [
            node(i + 1, i, rng.uniform(0.94, 1.06), (i + 1) % count + 1, rng.choice((10, 10, 13)))
            for i in range(count)
        ]
        nodes = [replace(x, bank=rng.uniform(-20, 20) * (rng.random() < 0.3)) for x in nodes]
        # From one node to another: a shortcut, a pit lane round the start, and a failure path.
        branches = [(9, 15, 0.72), (22, 2, 1.2), (20, 16, 0.0)][
            : 1 if sprint else 2 if eight else 3
        ]
        for fork, merge, out in branches:
            first = len(nodes) + 1
            places = [(fork + (merge - fork) % count * share, out) for share in (0.3, 0.5, 0.7)]
            if not out:
                places = [(21, 0.75), (20, 0.5), (16, 0.5), (15, 0.75)]
            ids = range(first, first + len(places))
            for id_, place, then in zip(ids, places, [*ids[1:], merge + 1], strict=True):
                nodes.append(node(id_, *place, then, 8))
            nodes[fork] = replace(nodes[fork], branch=tw.Branch(first))
        if sprint:
            nodes[count - 1] = replace(nodes[count - 1], next=None)
        if checkpoints and rng.random() < 0.6:
            for row in (4, 12, 19):
                nodes[row] = replace(nodes[row], checkpoint=True)
        track = tw.Track(
            f"Random {seed}",
            1,
            tuple(nodes),
            shape="smooth" if smooth else "straight",
            cut_rule="checkpoints" if checkpoints else "distance",
            run_off=rng.choice((3, 3, 1, 6)) * scale,
            cut_tolerance=rng.choice((None, None, 4 * scale)),
            vehicle=tw.VEHICLES["model"] if scale < 1 else tw.Vehicle(),
        )
        if all(each.severity != "error" for each in tw.compile_track(track).diagnostics):
            return track


class _Car:
    """It knows its place by sectors. Its tracker only tells it when to ask for a reset."""

    def __init__(self, geometry: tw.TrackGeometry, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.sectors, self.run_off = geometry.sectors, geometry.track.run_off
        self.width = float(np.median(geometry.widths))
        self.step = rng.choice(_STEPS) * self.width
        self.columns = rng.choice((2, 3, 3, 3))
        self.tracker = tw.Tracker(geometry)
        # A car that starts just short of half way has the least to drive for a lap.
        share = rng.choice((rng.random(), 0.45, 0.45, 0.9))
        start = tw.pose_at(geometry, geometry.length * share)
        self.sector, self.u = start.sector, rng.random()
        self.across = rng.uniform(-1, 1) * rng.choice((1, 1, 1, 4))
        self.rows: list[list[float]] = []
        self.resets: list[tuple[int, int | None]] = []
        self.log(self.point())

    def point(self, lift: float = 0.0) -> np.ndarray:
        a, b, c, d = self.sectors.corners[self.sector]
        left, right = a + self.u * (d - a), b + self.u * (c - b)
        point = left + (self.across + 1) / 2 * (right - left)
        point[2] = np.interp(self.across, (-1, 1), (left[2], right[2])) + lift
        return np.asarray(point)

    def log(self, point: np.ndarray) -> None:
        self.at = point
        time = len(self.rows) * self.step / self.width / _SPEED
        self.rows.append(np.round([time, *point[: self.columns]], 4).tolist())
        self.tracker.update(*self.rows[-1])

    def move(self, metres: float) -> None:
        """Along the road, by any way at a fork. Past the end of a sprint it goes straight on."""
        sectors = self.sectors
        self.u += metres / sectors.lengths[self.sector]
        while not 0 <= self.u <= 1:
            ahead = self.u > 1
            near, far = (sectors.source, sectors.target)[:: 1 if ahead else -1]
            ways = np.flatnonzero(near == far[self.sector]).tolist()
            if not ways:
                return
            over = (self.u - ahead) * sectors.lengths[self.sector]
            self.sector = self.rng.choice(ways)
            self.u = (not ahead) + over / sectors.lengths[self.sector]

    def drive(self, widths: float, out: float = 0.0, lift: float = 0.0) -> None:
        """To another place across the road, by way of a bulge sideways and upwards."""
        count = math.ceil(abs(widths) * self.width / self.step)
        first, last = self.across, self.rng.uniform(-0.9, 0.9)
        for share in np.arange(1, count + 1) / count:
            self.move(widths * self.width / count)
            self.across = first + share * (last - first) + out * math.sin(math.pi * share)
            self.log(self.point(lift * math.sin(math.pi * share)))

    def straight_to(self, end: np.ndarray) -> None:
        count = math.ceil(math.dist(self.at, end) / self.step)
        for point in np.linspace(self.at, end, count + 1)[1:]:
            self.log(point)

    def reset(self) -> None:
        pose = self.tracker.reset()
        self.resets.append((len(self.rows), None))
        a, b = self.sectors.corners[pose.sector, :2]
        gone = math.dist((a + b)[:2] / 2, pose.position[:2]) / self.sectors.lengths[pose.sector]
        self.sector, self.u, self.across = pose.sector, gone, 0.0
        self.drive(1.0)

    def act(self) -> None:
        rng, width = self.rng, self.width
        wide = rng.choice((-1, 1)) * (1 + 2 * self.run_off / width) * rng.uniform(0.8, 2.5)
        match rng.choice(("weave", "weave", "wide", "wide", "cut", "cut", "back", "fly", "fall")):
            case "weave":
                self.drive(rng.uniform(2, 25))
            case "wide":
                self.drive(rng.uniform(-4, 10), wide)
            case "cut":
                self.move(rng.uniform(-8, 25) * width)
                self.straight_to(self.point())
            case "back":
                self.drive(-rng.uniform(0.3, 4))
            case "fly":
                self.drive(rng.uniform(2, 8), rng.choice((0, wide)), rng.uniform(0.2, 1) * width)
            case "fall":
                self.across = wide
                self.straight_to(self.point(-width))
        if self.tracker.off_track and rng.random() < 0.5:
            self.reset()


def random_drive(geometry: tw.TrackGeometry, seed: int) -> Drive:
    car = _Car(geometry, seed)
    for _ in range(14):
        if len(car.rows) < _MOST_ROWS:
            car.act()
    rows = np.array(car.rows)
    return Drive(geometry.track.name, tw.Run(rows[:, 0], rows[:, 1:]), tuple(car.resets), laps=1)


def is_on_a_knife_edge(geometry: tw.TrackGeometry, drive: Drive) -> bool:
    """Whether Python's own answer fails the comparison once the run is nudged in some direction."""
    width, expected = float(np.median(geometry.widths)), play(geometry, drive)[1]
    for nudge in ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)):
        shift = NUDGE * width * np.array(nudge[: drive.run.points.shape[1]])
        moved = replace(drive, run=tw.Run(drive.run.times, drive.run.points + shift))
        if differences(expected, play(geometry, moved)[1], width):
            return True
    return False
