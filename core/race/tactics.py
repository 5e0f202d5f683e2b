"""Racecraft: whom each AI driver follows, whom it passes, and on which side."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from .driver import FOLLOWING_BRAKES, HEADWAY, Driver
from .racer import Racer
from .ways import Way

_MOST_AHEAD, _MOST_BEHIND = 8, 4  # The cars that a driver heeds, however many there are.
_SIDE_GAP = 0.4  # In car widths, between cars side by side.
_STANDING_GAP = 0.35  # In car lengths, behind a moving car.
_PULLING_OUT = 1.2  # The same behind a stopped one, which leaves room to steer round it.
_MERGE_ZONE = 30.0  # In car lengths before a merge, where two streams sort themselves into one.
_FORK_ZONE = 60.0  # The same after a fork, where the two roads may still overlap.
_QUICKER = 0.015  # The edge in competence that is worth an attack.
_CRAWLING = 0.75  # Below this share of the usual speed, any driver passes a car.
_FULL_WIDTH = 1e6

Sighting = tuple[float, float, float, float, Racer]
"""A car as seen on one way: its distance, offset, speed along the way, and half its breadth."""


def plan(racers: Sequence[Racer]) -> None:
    """Give every driver a lane and a leader."""
    ways = {racer.navigator.way: None for racer in racers if racer.driver}
    for way in ways:
        seen = sorted(_sightings(way, racers), key=itemgetter(0))
        for row, (distance, _, _, _, racer) in enumerate(seen):
            navigator = racer.navigator
            if racer.driver and navigator.way is way and navigator.distance == distance:
                ahead = seen[row + 1 : row + 1 + _MOST_AHEAD]
                behind = seen[max(row - _MOST_BEHIND, 0) : row]
                _decide(racer, racer.driver, ahead, behind)


def _sightings(way: Way, racers: Sequence[Racer]) -> Iterator[Sighting]:
    vehicle = racers[0].body.vehicle
    length, width = vehicle.length / 2.0, vehicle.width / 2.0
    for racer in racers:
        navigator, body = racer.navigator, racer.body
        own, travelled = navigator.way, navigator.distance
        row = own.link_at(travelled)
        rows = way.links.get(own.nodes[row : row + 2], ())
        if own is way:
            breadth = width + length * abs(navigator.sin)
            along = body.speed * navigator.cos
            yield travelled, navigator.offset, along, breadth, racer
            for again in rows:
                if again != row:
                    distance = travelled + way.gates[again] - way.gates[row]
                    yield distance, navigator.offset, along, breadth, racer
            continue
        nears = [(way.gates[each] + travelled - own.gates[row], False) for each in rows]
        for near, merging in nears or _at_junctions(way, own, travelled, vehicle.length):
            distance, offset, dx, dy, point = way.project(body.x, body.y, near)
            if merging and abs(offset - navigator.offset) > width:
                # It will cross the road from one side, so there is no passing it yet.
                yield near, 0.0, body.speed, _FULL_WIDTH, racer
            elif point.lowest - 4.0 * length < offset < point.highest + 4.0 * length and (
                rows or abs(point.z - body.z) < length
            ):
                breadth = width + length * abs(dx * body.dy - dy * body.dx)
                yield distance, offset, body.speed * (dx * body.dx + dy * body.dy), breadth, racer


def _at_junctions(way: Way, own: Way, travelled: float, length: float) -> list[tuple[float, bool]]:
    """For a car on another road: where it is by a junction that the two ways share, and whether
    that is a merge still ahead of it."""
    shared = [
        (abs(own.gates[row] - travelled), row)
        for row in own.junctions
        if -_FORK_ZONE * length < own.gates[row] - travelled < _MERGE_ZONE * length
        and own.nodes[row] in way.nodes_at
    ]
    if not shared:
        return []
    _, row = min(shared)
    beyond = travelled - own.gates[row]
    return [(way.gates[each] + beyond, beyond < 0.0) for each in way.nodes_at[own.nodes[row]]]


def _decide(racer: Racer, driver: Driver, ahead: list[Sighting], behind: list[Sighting]) -> None:
    body, navigator = racer.body, racer.navigator
    vehicle, speed, point = body.vehicle, body.speed, navigator.point
    length, width = vehicle.length, vehicle.width
    distance, offset = navigator.distance, navigator.offset
    brakes = 2.0 * FOLLOWING_BRAKES * min(vehicle.braking, vehicle.grip)
    lowest, highest = point.lowest, point.highest
    apart = width * (0.5 + _SIDE_GAP)  # From this car's centre to the side of another.
    touching = width * (0.5 + _SIDE_GAP / 3.0)
    shrink = min(1.0 - point.curvature * offset, 1.0)  # Gaps are shorter inside a bend.
    # The bounds that cars beside this one set. They leave those cars their room on the road too.
    right, left = -_FULL_WIDTH, _FULL_WIDTH
    beside: list[tuple[float, Sighting]] = []
    in_line: list[tuple[float, Sighting]] = []
    targets: list[tuple[float, float, float]] = []

    for sighting in ahead:
        there, across, pace, breadth, other = sighting
        gap = (there - distance) * shrink - length
        pace = pace if pace > 0.0 else 0.0
        # The room left if this car had to slow to that one's speed.
        spare = gap - speed * HEADWAY - (speed * speed - pace * pace) / brakes
        if gap > 2.0 * length and spare > 3.0 * length + speed or other is racer:
            continue
        heading_for = across + other.sidestep()
        aside = across - offset
        at = navigator.way.point_at(there)
        narrow = at.highest - at.lowest < touching + width / 2.0 and (
            at.lowest - width < across < at.highest + width
        )
        if abs(aside) < touching + breadth or narrow:
            in_line.append((gap, sighting))
        elif abs(heading_for - offset) < touching + breadth or gap < 0.0 or spare < 0.0:
            beside.append((gap, sighting))
        if breadth == _FULL_WIDTH:
            continue
        if gap < 0.0 or (spare < 0.0 and abs(aside) >= touching + breadth):
            if aside > 0.0:
                left = min(left, min(across, heading_for, highest) - apart - breadth)
            else:
                right = max(right, max(across, heading_for, lowest) + apart + breadth)
        quicker = not other.driver or driver.boldness > other.driver.boldness + _QUICKER
        if (
            quicker
            or pace * pace
            < _CRAWLING * _CRAWLING * at.novice
            < speed * speed + at.novice * (pace < 0.5)
        ):
            targets.append(
                (across, apart + breadth, 1.0 / (1.0 + max(spare, 0.0) / (4.0 * length)))
            )

    for there, across, pace, breadth, other in behind:
        gap = (distance - there) * shrink - length
        spare = gap - (pace * pace - speed * speed) / brakes
        aside = across - offset
        if other is racer or breadth == _FULL_WIDTH:
            continue
        if gap < 0.1 * length or (spare < 0.3 * length and abs(aside) >= touching + breadth):
            heading_for = across + other.sidestep() * (gap < 0.0)
            if aside > 0.0:
                left = min(left, min(across, heading_for, highest) - apart - breadth)
            else:
                right = max(right, max(across, heading_for, lowest) + apart + breadth)

    spot = 0.0
    if targets:
        bounds = max(lowest, min(right, highest)), min(highest, max(left, lowest))
        spot = _passing_lane(targets, offset, driver.spot, point.bend, *bounds)
    driver.spot = spot
    lane = (
        spot if targets else min(max(driver.aim_error, lowest - width / 2.0), highest + width / 2.0)
    )
    if right > left:
        lane = (right + left) / 2.0
    else:
        lane = right if lane < right else left if lane > left else lane
    squeezed = (
        right > left + width * _SIDE_GAP or not lowest - width / 4 <= lane <= highest + width / 4
    )
    driver.lane = min(max(lane, lowest - width / 2.0), highest + width / 2.0)
    _follow(driver, racer, in_line + beside if squeezed else in_line, brakes, touching)


def _passing_lane(
    targets: list[tuple[float, float, float]],
    offset: float,
    last: float,
    bend: float,
    lowest: float,
    highest: float,
) -> float:
    """The offset that is clearest of the cars to be passed, each an offset, a reach and a weight."""
    lanes = [0.0, offset]
    for across, reach, _ in targets[:3]:
        lanes += (across - reach, across + reach)
    best, least = offset, _FULL_WIDTH
    for lane in lanes:
        lane = lowest if lane < lowest else highest if lane > highest else lane
        # Staying near the line, not changing one's mind, and the inside of the next bend.
        cost = 0.02 * abs(lane) + 0.02 * abs(lane - offset) + 0.01 * abs(lane - last)
        if lane * bend < 0.0:
            cost += 0.02
        for across, reach, weight in targets:
            if abs(lane - across) < 0.88 * reach:
                cost += weight
        if cost < least:
            best, least = lane, cost
    return best


def _follow(
    driver: Driver,
    racer: Racer,
    candidates: list[tuple[float, Sighting]],
    brakes: float,
    touching: float,
) -> None:
    """Of the cars in the way, follow the one that allows the least speed."""
    driver.leader, driver.waiting, driver.creep = None, False, 0.0
    length = racer.body.vehicle.length
    least = _FULL_WIDTH * _FULL_WIDTH
    for gap, (_, across, pace, breadth, other) in candidates:
        pace = max(pace, 0.0)
        stopped = max(1.0 - pace / length, 0.0)
        room = gap - length * (_STANDING_GAP + (_PULLING_OUT - _STANDING_GAP) * stopped)
        clear = abs(driver.lane - across) >= touching + breadth
        nose = racer.navigator.offset + racer.navigator.sin * length / 2.0
        creep = (
            0.5 * length
            if clear and (gap > 0.05 * length or abs(nose - across) > breadth + touching / 2)
            else 0.0
        )
        safe = max(pace * pace + brakes * room, creep * creep - 1e-9 if creep else -_FULL_WIDTH)
        if safe < least:
            least = safe
            driver.leader, driver.room, driver.creep = other.body, room, creep
            driver.waiting = not clear
