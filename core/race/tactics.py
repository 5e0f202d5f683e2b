"""Racecraft: where on the road each AI driver goes, to pass, to make room or to keep its line.

Places across the road are measured from the divide between its two lanes.
"""

from collections.abc import Iterator, Sequence
from math import inf
from operator import attrgetter
from typing import TYPE_CHECKING

from ..motion.rules import KERB
from .driver import Driver, Plan
from .following import leader_of, run_up_speed
from .lanes import LANE
from .racer import Racer
from .sightings import Sighting, links_of, sightings
from .surroundings import CREEP, IN_LINE, PASSING, VERGE, Surroundings
from .vehicle import Body

if TYPE_CHECKING:
    from .lookout import Lookout

_MOST_AHEAD, _MOST_BEHIND = 8, 4  # The cars that a driver heeds, however many there are.
_SQUEEZE = 0.15  # In car widths: how much of the gap to a car alongside the road may take.
_FORESIGHT = 0.6  # Seconds ahead at which others expect a car that follows the line.
# The seconds that the far lane must gain, to be worth crossing to: at first, and in an attack.
_CHOOSING, _SWITCHING = 0.02, 0.1
_BEATEN = 0.75  # In car lengths: how nearly level an attacker must be, to have won the place.
_LIFT = 0.95  # The share of the attacker's speed to which the beaten driver eases off,
_EASING_OFF = 0.4  # by at most these m/s from one plan to the next.
_distance = attrgetter("distance")


def plans(
    racers: Sequence[Racer], lookout: "Lookout | None" = None
) -> Iterator[tuple[Driver, Plan]]:
    """Each driver with its next plan. It changes nothing.

    A driver heeds the lanes that others are steering for, so adopt each plan before taking the
    next, or two cars would move into one gap.
    """
    links = links_of(racers)
    for way in {racer.navigator.way: None for racer in racers if racer.driver}:
        seen = sightings(way, links)
        seen.sort(key=_distance)
        for row, own in enumerate(seen):
            navigator, driver = own.racer.navigator, own.racer.driver
            if driver and navigator.way is way and navigator.distance == own.distance:
                view = Surroundings(own, driver)
                if ahead := seen[row + 1 : row + 1 + _MOST_AHEAD]:
                    view.look_ahead(ahead)
                if row:
                    view.look_behind(seen[row - _MOST_BEHIND if row > _MOST_BEHIND else 0 : row])
                if lookout:
                    lookout.heed(view, ahead)
                plan = _decide(view)
                own.shift = plan.lane - own.across
                yield driver, plan


def _decide(view: Surroundings) -> Plan:
    racer, point, jump = view.racer, view.own.point, view.jump
    width, right, left = racer.body.vehicle.width, view.right, view.left
    crowded = right > -inf or left < inf
    beyond = VERGE * racer.tracker.geometry.track.run_off
    beyond = view.verge or (beyond if beyond < KERB * width else KERB * width)
    lowest, highest = point.lowest - beyond, point.highest + beyond
    run_up = jump if jump and view.own.distance > jump.start else None
    offset: float | None = None
    rivals: Sequence[Body] = ()
    if view.driver.launching:
        spot = _column(view)
    elif view.obstacles:
        spot = _way_round(view)
    elif view.attacker and not view.alongside(view.rival, 1.0):
        spot = -_attacking_side(view, view.attacker) * LANE * width
    # Under a speed limit, no driver is quicker than another.
    elif view.rival and not run_up and point.expert > point.novice:
        spot, rivals = _passing_side(view, view.rival) * LANE * width, view.rivals
    else:
        aim, spot = _on_the_line(view)
        if not crowded:
            room = highest + point.divide if aim > 0.0 else -lowest - point.divide
            room = room if room > 0.0 else 0.0
            offset = room if aim > room else -room if aim < -room else aim
    lane = lowest if spot < lowest else highest if spot > highest else spot
    in_the_way = view.in_line
    if crowded:
        wanted = right if lane < right else left if lane > left else lane
        if right > left:
            wanted = (right + left) / 2.0
        lane = lowest if wanted < lowest else highest if wanted > highest else wanted
        if abs(lane - wanted) > _SQUEEZE * width or right - left > (PASSING - IN_LINE) * width:
            in_the_way = in_the_way + view.beside
    leader = leader_of(view, lane, in_the_way) if in_the_way else None
    least = run_up_speed(view, run_up, in_the_way) if run_up else 0.0
    most = _lift(view, view.attacker) if view.attacker else inf
    delicate = bool(run_up or view.obstacles)
    return Plan(lane, spot, offset, crowded, leader, rivals, least, most, delicate)


def _on_the_line(view: Surroundings) -> tuple[float, float]:
    """The offset from the line that it aims for, and the place to which that is about to lead."""
    body, way, distance = view.racer.body, view.racer.navigator.way, view.own.distance
    aim = view.driver.aim_error
    if way.detours and (detour := way.detour_at(distance)):
        aim = detour.right if aim < detour.right else detour.left if aim > detour.left else aim
    return aim, aim - way.point_at(distance + body.speed * _FORESIGHT * body.scale.seconds).divide


def _passing_side(view: Surroundings, rival: Sighting) -> float:
    """The quicker lane, unless it is too late to cross behind the other car. 1 is the left."""
    own, plan = view.own, view.driver.plan
    side, worth = 1.0 if own.across > rival.across else -1.0, _CHOOSING
    if view.alongside(rival, 1.1):
        return side
    if plan.rivals:
        side, worth = 1.0 if plan.spot > 0.0 else -1.0, _SWITCHING
    return -side if side * own.point.favour < -worth * view.racer.body.scale.seconds else side


def _attacking_side(view: Surroundings, attacker: Sighting) -> float:
    driver = attacker.racer.driver
    if driver and not view.alongside(attacker, 1.0):
        return 1.0 if driver.plan.spot > 0.0 else -1.0
    return 1.0 if attacker.across > view.own.across else -1.0


def _lift(view: Surroundings, attacker: Sighting) -> float:
    """Beaten, a driver eases off to get back to the line. This is its most speed, squared."""
    body = view.racer.body
    length, scale = body.vehicle.length, body.scale
    behind = view.own.distance - attacker.distance
    if behind > _BEATEN * length or attacker.pace < CREEP * length * scale.ticks:
        return inf
    most = max(_LIFT * attacker.pace, body.speed - _EASING_OFF * scale.speed)
    return most * most


def _column(view: Surroundings) -> float:
    """The place of its column of the grid, which the racing line may cut across."""
    racer, tracker = view.racer, view.racer.tracker
    width = float(tracker.geometry.widths[tracker.geometry.sectors.source[tracker.sector]])
    # Rounded, since the tracker's last digit varies with numpy and a race would magnify it.
    size = racer.body.scale.metres
    aside = round((tracker.across - racer.column) * width / 2.0 / size, 2) * size
    return view.own.across + aside


def _way_round(view: Surroundings) -> float:
    """The place that is clearest of the obstacles."""
    point, place, last = view.own.point, view.own.across, view.driver.plan.spot
    width = view.racer.body.vehicle.width
    lowest, highest = point.lowest - view.verge, point.highest + view.verge
    lowest, highest = (
        max(lowest, min(view.right, highest)),
        min(highest, max(view.left, lowest)),
    )
    nose, line = view.nose(), -point.divide
    lanes = [line, place]
    for across, reach, _, _ in view.obstacles[:3]:
        lanes += (across - reach, across + reach)
    best, least = place, inf
    for lane in lanes:
        lane = lowest if lane < lowest else highest if lane > highest else lane
        # Among free lanes: near the line, near the car, as before, and inside the next bend.
        cost = 0.04 * (abs(lane - line) + abs(lane - place) + abs(lane - last) / 2.0) / width
        if (lane - line) * point.bend < 0.0:
            cost += 0.02
        if not point.lowest <= lane <= point.highest:
            cost += 0.1
        for across, reach, urgency, close in view.obstacles:
            if abs(lane - across) < 0.88 * reach:
                cost += urgency
            elif close and (lane - across) * (nose - across) < 0.0:
                cost += urgency * min(3.0 * abs(nose - across) / width, 1.2)
        if cost < least:
            best, least = lane, cost
    return best
