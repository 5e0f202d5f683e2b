"""The steps of Fix All for a track, in the order in which they are tried."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ..errors import TrackwrightError
from ..fix import renumbered
from ..level import Node, Track
from ..precision import stored_number
from ..track import edits, stored_line
from ..track.draft import Draft
from ..track.fit_of_car import smaller_preset, with_fitting_car
from ..track.fixes import FIXES
from ..track.geometry import compile_track
from ..track.routes import NONE, trace
from ..track.twins import dissolve_twins
from ..track.unpinching import ease_bends
from ..track.untangling import SECTOR_CODES, untangle
from .steps import MOST_LENGTH_CHANGED, Means, Mend, Problems, State, Step, ids_of, on_all

_MOST_DELETED = 0.2  # Of the nodes. More are a part of the design that has come loose.
_LONGEST_GAP = 2.0  # Times the longest link.
_PATIENCE = 2  # In a tangle of crossings, each change of height tries dozens of ways and fails.
_SURE_SHARE = 1.001  # Of the car's width, whatever the rounding.


def judge_track(track: Track) -> State[Track]:
    geometry = compile_track(track)
    return State(track, geometry.diagnostics, geometry.length)


def _renumber(track: Track, _problems: Problems, means: Means) -> Track:
    return replace(track, nodes=renumbered(track.nodes, means.new_ids))


def _close_gap(track: Track, problems: Problems, _means: Means) -> Track:
    """Lead each broken link to a loose end nearby, since removing it would cut the road in two."""
    topology, nodes = trace(track), track.nodes
    links = [(nodes[i], nodes[to]) for i, to in enumerate(topology.next) if to != NONE]
    reach = _LONGEST_GAP * max((math.dist(a.position, b.position) for a, b in links), default=0.0)
    heads = {x.id: x for x in nodes if x.next is not None}
    for node in nodes:
        for to in set(edits.targets(node)) - {node.id}:
            heads.pop(to, None)
    led = []
    for row in (topology.index[id_] for id_ in ids_of(problems)):
        node = nodes[row]
        if node.next is None or topology.next[row] != NONE:
            continue
        others = (x for x in heads.values() if node.id not in (x.id, x.next))
        gaps = [(math.dist(x.position, node.position), x.id) for x in others]
        if gaps and min(gaps)[0] <= reach:
            led.append(edits.redirect(node, node.next, heads.pop(min(gaps)[1]).id))
    return edits.with_nodes(track, *led)


def _in_turn(code: str) -> Mend[Track]:
    def mend(track: Track, problems: Problems, means: Means) -> Track:
        for each in problems:
            track = FIXES[code].mend(track, each.nodes, means.new_ids)
        return track

    return mend


def _dissolve(track: Track, problems: Problems, means: Means) -> Track:
    draft = Draft(track, means.spared)
    dissolve_twins(draft, (each.nodes for each in problems))
    return stored_line.carried(track, draft.track())


def _untangle(track: Track, problems: Problems, means: Means) -> Track:
    return untangle(track, ids_of(problems), means.new_ids, means.spared)


def _change_car(track: Track, _problems: Problems, _means: Means) -> Track:
    return with_fitting_car(track)


def _widen_to(cars: float) -> Mend[Track]:
    def mend(track: Track, problems: Problems, _means: Means) -> Track:
        ids, width = set(ids_of(problems)), stored_number(cars * track.vehicle.width)
        if smaller_preset(track) or 2 * len(ids) > len(track.nodes):
            return track  # That would be another track.
        return edits.with_nodes(
            track, *(replace(x, width=width) for x in track.nodes if x.id in ids)
        )

    return mend


def _ease(track: Track, problems: Problems, _means: Means) -> Track:
    """As many as can be eased, or else, if that changes the lap too much, with none rounded."""
    lap = compile_track(track).length
    for rounding in (True, False):
        eased, left = State(track, problems, lap), list(problems)
        with suppress(TrackwrightError):
            while left:
                tried = judge_track(ease_bends(eased.data, ids_of(left), rounding=rounding))
                fewer = [each for each in tried.problems if each.code == "pinched_bend"]
                if len(fewer) >= len(left):
                    break
                eased, left = tried, fewer
        if abs(eased.length - lap) <= MOST_LENGTH_CHANGED * lap:
            return eased.data
    return track


def _delete(track: Track, problems: Problems, means: Means) -> Track:
    ids = set(ids_of(problems))
    if len(ids) > _MOST_DELETED * len(track.nodes) or _any_precious(track.nodes, ids, means):
        return track
    return edits.dissolve(track, ids)


def _any_precious(nodes: Iterable[Node], ids: set[int], means: Means) -> bool:
    own = (node for node in nodes if node.id in ids)
    return any(x.name or x.properties or x.checkpoint or x.id in means.spared for x in own)


def _alone(code: str, done: str) -> Step[Track]:
    return Step((code,), done, _in_turn(code), alone=True)


_BAD_LINKS = "dangling_link", "self_link"
CHANGE_CAR = Step[Track](("too_narrow",), "", _change_car)
UNTANGLE = Step[Track](SECTOR_CODES, "Untangled the bend at {}", _untangle)
EASE = Step[Track](("pinched_bend",), "Eased the bend at {}", _ease, divisible=False)
STEPS: tuple[Step[Track], ...] = (
    Step(("duplicate_id",), "Renumbered the copies of {}", _renumber),
    _alone("missing_start", "Set a start"),
    Step(_BAD_LINKS, "Led the broken link from {} to the loose end nearby", _close_gap),
    Step(_BAD_LINKS, "Removed the broken link from {}", _in_turn("dangling_link")),
    _alone("loop_misses_start", "Moved the start into the loop at {}"),
    _alone("branch_dead_end", "Merged the branch through {} into the road ahead"),
    Step(SECTOR_CODES[:1], "Left one node in each place at {}", _dissolve, divisible=False),
    CHANGE_CAR,
    UNTANGLE,
    Step(("redundant_branch",), "Removed the needless branch at {}", _in_turn("redundant_branch")),
    _alone("branch_without_fork", "Led a fork to the road through {}"),
    Step(("unreachable_nodes",), "Deleted {}, which no route reached", _delete),
    _alone("branch_bypasses_start", "Moved the start to the end of the branch through {}"),
    Step(("too_narrow",), "Widened {} for the car", _widen_to(2.0)),
    Step(("too_narrow",), "Widened {} for the car", _widen_to(_SURE_SHARE)),
    EASE,
    Step(("too_steep",), "Eased the gradient at {}", on_all(FIXES["too_steep"]), slow=True),
    replace(
        _alone("low_headroom", "Made room under the road at {}"), patience=_PATIENCE, slow=True
    ),
    replace(_alone("ledge", "Closed the ledge at {}"), patience=_PATIENCE, slow=True),
)
