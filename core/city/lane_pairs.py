"""Which lanes of a road may take each way through a junction, and the lane that each joins."""

from collections.abc import Iterator, Sequence

from .ways import Way

LanePair = tuple[Way, int, int]
"""A way, with the numbers of a lane to leave and of the lane to join."""


def lane_pairs(
    ways: Sequence[Way], returning: Sequence[Way], side: float, *, flowing: bool
) -> Iterator[LanePair]:
    """For all the ways from one road. Where ramps meet, the wider road is the one ahead."""
    if not ways:
        return
    count = ways[0].entry.link.lanes
    kerbward = {way: -side * way.deflection for way in ways}
    ahead = min(ways, key=lambda way: (-way.exit.link.lanes * flowing, abs(kerbward[way])))
    if len(ways) == 1 or ahead.kind == "straight":
        lanes = {way: {count - 1 if kerbward[way] > kerbward[ahead] else 0} for way in ways}
        lanes[ahead] = set(range(count))
    else:
        lanes = {way: {count - 1 if kerbward[way] > 0.0 else 0} for way in ways}
    # No lane may strand a car that found no gap to leave it by.
    usable = returning or ways
    for number in range(count):
        if not any(number in lanes[way] for way in usable):
            nearest = max if 2 * number >= count else min
            lanes[nearest(usable, key=kerbward.__getitem__)].add(number)
    for way in ways:
        last = way.exit.link.lanes - 1
        keeps_to_kerb = way.kind != "u_turn" and (
            kerbward[way] > 0.0
            if way.kind != "straight"
            else 0 not in lanes[way] or (count <= last and kerbward[way] > 0.05)
        )
        for number in sorted(lanes[way]):
            joined = last - (count - 1 - number) if keeps_to_kerb else number
            yield way, number, min(max(joined, 0), last)
