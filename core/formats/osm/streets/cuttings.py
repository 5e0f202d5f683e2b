"""Opening the stretches of tunnel whose tube would stand in a street."""

from dataclasses import replace

from ....city.edges import WING
from ....city.tunnels import CROWN, LINTEL
from .graph import Edge, Streets
from .nearness import near_pairs, way_round


def open_cuttings(streets: Streets) -> None:
    """The edges of tunnels must still be short, as `raise_spans` leaves them."""
    if not any(map(is_tunnel, streets.edges)):
        return
    widest = max(edge.link.pavement for edge in streets.edges)
    opened: list[Edge] = []
    for near in near_pairs(list(streets.edges), WING + widest):
        tunnel, street = sorted((near.first, near.second), key=is_tunnel, reverse=True)
        if not is_tunnel(tunnel) or is_tunnel(street):
            continue
        if near.gap > tunnel.half + WING + street.half + street.link.pavement:
            continue
        a, b = (x.a.z + (x.b.z - x.a.z) * at for x, at in zip(near[:2], near.shares, strict=True))
        # Its own approach, or a street across its mouth, is about as near by road.
        reach = 2.0 * near.gap + 1.0
        if abs(a - b) < CROWN + LINTEL and way_round(near, reach) > reach:
            opened.append(tunnel)
    streets.tell("Tunnels are left open where they are too shallow to pass a street: {}.", opened)
    for edge in opened:
        edge.link = replace(edge.link, span="ground")


def is_tunnel(edge: Edge) -> bool:
    return edge.link.span == "tunnel"
