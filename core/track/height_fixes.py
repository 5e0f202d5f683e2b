"""The fixes for a steep climb, a low bridge and a ledge.

Each tries the smaller changes first, and takes the first that brings no other problem, and
makes none worse.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from ..arrays import Floats, Ints, norm
from ..errors import TrackwrightError
from ..level import Track
from ..limits import STEEPEST_BANK
from ..slopes import GENTLE
from . import edits
from .contact import Contact
from .geometry import TrackGeometry, compile_track, recompile
from .gradients import climbs, steepest_allowed
from .meetings import Meeting, meetings
from .names import node_names
from .regrading import regraded, steepness, with_heights
from .seating import surface_near
from .section import usual_width

_SHARES = (GENTLE, 0.97)  # Of the steepest gradient that is allowed.
_SPARE = 1.05  # Of the headroom that is needed.
_MOST_RAISED = 2  # Bridges, by the fix of a gradient.
# These are in road widths.
_FLUSH = 0.002  # A ledge that is lower is worth no more nodes.
_SPACINGS = (None, math.inf, 1.5, 0.6)  # Of the nodes that a ledge's fix adds.
_NEAR = 0.3
_MOST_MOVED = 2.0  # Times the ledge. Rather than move a node further, a fix adds one.
_ACROSS = np.linspace(-1.0, 1.0, 5)

Heights = Callable[[Floats], tuple[Floats, Floats]]
"""For (points, 3): the heights that they should have, and the say that each has in that."""


def ease_gradient(track: Track, ids: Sequence[int], _new_ids: Iterator[int]) -> Track:
    geometry, limit = compile_track(track), steepest_allowed(track.vehicle)
    own = [each.links for each in climbs(geometry, limit) if set(each.ids) & set(ids)]

    def candidates() -> Iterator[TrackGeometry]:
        for share, fixed in product(_SHARES, _held(geometry)):
            limits = _limits(geometry, share)
            for links in own:
                limits[links] = share * limit
            yield (eased := regraded(geometry, limits, fixed))
            if not fixed and (raised := _with_bridges_raised(eased)) is not eased:
                yield raised

    return _first(geometry, "too_steep", ids, candidates(), "lengthen the road there")


def make_room(track: Track, ids: Sequence[int], new_ids: Iterator[int]) -> Track:
    geometry = compile_track(track)
    tries = _parted(geometry, _meeting_at(geometry, ids))
    parted = _first(geometry, "low_headroom", ids, tries, "move them apart")
    return _numbered(track, parted, new_ids)


def close_ledge(track: Track, ids: Sequence[int], new_ids: Iterator[int]) -> Track:
    geometry = compile_track(track)
    meeting = _meeting_at(geometry, ids)

    def candidates() -> Iterator[TrackGeometry]:
        rough = []
        for each in _joined(geometry, meeting):
            after = _same(each, geometry, meeting)
            pairs = zip(track.nodes, each.track.nodes, strict=False)
            moved = max(abs(a.position[2] - b.position[2]) for a, b in pairs) / meeting.gap
            if after and after.fault:
                continue
            if moved < _MOST_MOVED and not (after and after.gap > _FLUSH * usual_width(geometry)):
                yield each
            else:
                rough.append((moved, each))
        yield from (each for _, each in sorted(rough, key=lambda pair: pair[0]))
        yield from _parted(geometry, meeting)

    closed = _first(geometry, "ledge", ids, candidates(), "move them apart")
    return _numbered(track, closed, new_ids)


def _with_bridges_raised(geometry: TrackGeometry) -> TrackGeometry:
    """Easing a slope can lower the bridge at its top."""
    for _ in range(_MOST_RAISED):
        low = [each for each in meetings(geometry) if each.fault == "low_headroom"]
        raised = next(_parted(geometry, low[0]), None) if low else None
        if raised is None or len(raised.track.nodes) != len(geometry.track.nodes):
            break
        geometry = raised
    return geometry


def _first(
    before: TrackGeometry,
    code: str,
    ids: Sequence[int],
    candidates: Iterable[TrackGeometry],
    advice: str,
) -> Track:
    allowed = _codes(before) - Counter([code])
    most = _misfit(before) + _FLUSH * usual_width(before)
    for each in candidates:
        if _codes(each) <= allowed and _misfit(each) <= most:
            return each.track
    raise TrackwrightError(
        f"No change of height at {node_names(before.track, ids)} helps without bringing another "
        f"problem; {advice}."
    )


def _codes(geometry: TrackGeometry) -> Counter[str]:
    return Counter(each.code for each in geometry.diagnostics)


def _misfit(geometry: TrackGeometry) -> float:
    """The height of all the ledges, and all the headroom that is lacking."""
    faulty = (each for each in meetings(geometry) if each.fault)
    return sum(each.gap if each.fault == "ledge" else each.lacking for each in faulty)


def _numbered(old: Track, new: Track, new_ids: Iterator[int]) -> Track:
    """With real ids for the added nodes. Tries that fail use up none."""
    known = {node.id for node in old.nodes}
    ids = {node.id: node.id if node.id in known else next(new_ids) for node in new.nodes}
    return edits.with_ids(new, ids)


def _limits(geometry: TrackGeometry, share: float = GENTLE) -> Floats:
    """For each link: gentle, or else as steep as it is now."""
    return np.maximum(steepness(geometry) + 1e-6, share * steepest_allowed(geometry.track.vehicle))


def _held(geometry: TrackGeometry) -> list[frozenset[int]]:
    """Whose heights to leave alone: the nodes where roads cross, or meet at all, or else none."""
    junctions, found = geometry.gates.sectors.at_junction, meetings(geometry)
    crossings = [each for each in found if not junctions[each.later].any()]
    choices = (frozenset(id_ for x in some for id_ in x.ids) for some in (crossings, found, []))
    return list(dict.fromkeys(choices))


def _meeting_at(geometry: TrackGeometry, ids: Sequence[int]) -> Meeting:
    faulty = [each for each in meetings(geometry) if each.fault]
    if not faulty:
        raise TrackwrightError(f"No roads meet badly at {node_names(geometry.track, ids)}.")
    return min(faulty, key=lambda each: len(set(each.ids) ^ set(ids)))


def _same(geometry: TrackGeometry, before: TrackGeometry, meeting: Meeting) -> Meeting | None:
    """What has become of a meeting."""
    routes = [before.sectors.routes[x[0]] for x in (meeting.earlier, meeting.later)]
    for each in meetings(geometry):
        sides = each.earlier, each.later
        if [geometry.sectors.routes[x[0]] for x in sides] == routes and all(
            surface_near(geometry.sectors.corners[x], meeting.position[None]).outside[0]
            < _NEAR * usual_width(before)
            for x in sides
        ):
            return each
    return None


def _parted(geometry: TrackGeometry, meeting: Meeting) -> Iterator[TrackGeometry]:
    """With the upper road raised, or the lower one sunk, or some of both."""
    upper, lower = _contacts(geometry, meeting)[:: 1 if meeting.later_on_top else -1]
    for spacing in (None, math.inf):
        start = lower.with_nodes(upper.with_nodes(geometry, spacing), spacing)
        above, below, nodes = upper.ids(start), lower.ids(start), start.track.nodes
        if above & below:
            continue
        for share, gentle in product((1.0, 0.0, 0.5), _SHARES):
            now, limits = start, _limits(start, gentle)
            moves = [(x.id in above) * share - (x.id in below) * (1.0 - share) for x in nodes]
            left: Meeting | None = meeting
            for _ in range(4):
                if not left or not left.fault:
                    break
                lift = left.lacking + (_SPARE - 1.0) * left.needed
                heights = np.array([x.position[2] for x in now.track.nodes])
                lifted = with_heights(now.track, heights + lift * np.array(moves))
                now = regraded(recompile(now, lifted), limits, above | below)
                left = _same(now, geometry, meeting)
            yield now


def _joined(geometry: TrackGeometry, meeting: Meeting) -> Iterator[TrackGeometry]:
    """With one road laid on the other, and failing that, both on one plane."""
    later, earlier = sides = _contacts(geometry, meeting)
    at_junction = geometry.gates.sectors.at_junction[meeting.later].any()
    for own, other in (sides,) if at_junction else (sides, (earlier, later)):
        road = _road(geometry, other.rows)
        for spacing in _SPACINGS:
            now = own.with_nodes(geometry, spacing)
            fixed = other.ids(now)
            for tilts in (False, True):
                yield _laid(now, own.ids(now) - fixed, fixed, road, tilts=tilts)
    for spacing in _SPACINGS[:3]:
        now = earlier.with_nodes(later.with_nodes(geometry, spacing), spacing)
        ids = later.ids(now) | earlier.ids(now)
        for share in (1.0, 0.0):
            yield _laid(now, ids, set(), _plane(geometry, meeting, share), tilts=True)


def _contacts(geometry: TrackGeometry, meeting: Meeting) -> tuple[Contact, Contact]:
    """The later road's, and the earlier one's."""
    later, earlier = meeting.later, meeting.earlier
    return Contact(geometry, later, earlier), Contact(geometry, earlier, later)


def _road(geometry: TrackGeometry, rows: Ints) -> Heights:
    sectors = geometry.sectors

    def heights(points: Floats) -> tuple[Floats, Floats]:
        surface = surface_near(sectors.corners[rows], points, sectors.height_terms[rows])
        away = np.maximum(surface.outside / usual_width(geometry), 0.0)
        return surface.heights, 1.0 / (1.0 + 20.0 * away) ** 2

    return heights


def _plane(geometry: TrackGeometry, meeting: Meeting, share: float) -> Heights:
    """The plane nearest to the earlier road, with only a share of its slope, and never steep."""
    corners = geometry.sectors.corners[meeting.earlier].reshape(-1, 3)
    middle = corners.mean(axis=0)
    slope = np.linalg.lstsq((corners - middle)[:, :2], (corners - middle)[:, 2], rcond=None)[0]
    most = GENTLE**2 * steepest_allowed(geometry.track.vehicle)
    slope *= share * most / max(float(norm(slope)), most)
    return lambda points: (middle[2] + (points - middle)[:, :2] @ slope, np.ones(len(points)))


def _laid(
    geometry: TrackGeometry, ids: set[int], fixed: set[int], heights: Heights, *, tilts: bool
) -> TrackGeometry:
    """With these nodes at those heights, and the rest of the road eased up to them."""
    track, nodes = geometry.track, []
    for node in (each for each in track.nodes if each.id in ids):
        half = geometry.gates.halves[geometry.rows[node.id]]
        wanted, say = heights(node.position + _ACROSS[:, None] * half)
        bank, reach = node.bank, float(norm(half))
        if tilts:
            tilt = np.polyfit(_ACROSS * reach, wanted, 1, w=np.sqrt(say))[0]
            bank = float(np.degrees(np.arctan(tilt)).clip(-STEEPEST_BANK, STEEPEST_BANK).round(2))
        rises = reach * math.tan(math.radians(bank)) * _ACROSS
        z = float(np.average(wanted - rises, weights=say))
        nodes.append(replace(node, position=(*node.position[:2], z), bank=bank + 0.0))
    laid = recompile(geometry, edits.with_nodes(track, *nodes))
    return regraded(laid, _limits(geometry), ids | fixed)
