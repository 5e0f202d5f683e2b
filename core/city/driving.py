"""The town car, and the limits that it is driven within."""

from ..level import Roads, Vehicle

CAR_LENGTH = Vehicle().length
CAR_WIDTH = Vehicle().width
HALF_CAR = CAR_LENGTH / 2.0
SPACING = CAR_LENGTH + 2.0
"""From centre to centre in a standing queue."""
STOP_SHORT = HALF_CAR + 0.5
"""From a waiting car's centre to the stop line."""
CLEAR = HALF_CAR + 0.25
"""How far along its exit lane a car's centre is when the car has left the junction."""
SHORTEST_LANE = CLEAR + STOP_SHORT + 0.25

ACCELERATION = 2.6
BRAKING = 4.5
LATERAL_LIMIT = 3.0
HEADWAY = 1.0
"""Seconds kept behind the car ahead, on top of the spacing."""
NOTICE = 3.0
"""Seconds before it would have to brake that a car with right of way is noticed."""
KMH = 1.0 / 3.6
SPEED_SPREAD = (1.0 * KMH, 6.0 * KMH)
"""The least and the most by which a car's target speed differs from the limit."""


def side_sign(roads: Roads) -> float:
    """1 for driving on the right, and -1 on the left."""
    return -1.0 if roads.side == "left" else 1.0


def braking_distance(speed: float) -> float:
    return speed * speed / (2.0 * BRAKING)


def notice_distance(speed: float) -> float:
    return braking_distance(speed) + NOTICE * speed
