"""The network as traffic uses it: a queue for each lane, and a move for each turn."""

import math

from ..city.driving import CLEAR, SPACING, SPEED_SPREAD, braking_distance, notice_distance
from ..city.layout import Lane
from ..city.network import RoadNetwork
from ..city.path_table import PathTable
from ..city.paths import Path, length_of, wrapped
from ..city.turns import Turn
from ..level import Control
from .conflicts import ConflictFinder
from .merging import LOOK_AHEAD
from .queues import Carriageway, Junction, Move, Queue, Zone

_PEEP = 10.0  # Metres from the line at which a car that yields can see whether to go.
_AT_LINE = 0.05
# Seconds of waiting after which a car that yields comes before newcomers with right of way.
_MINOR_PATIENCE = 20.0
_ACROSS_PATIENCE = 6.0
_LONG_MOVE = 25.0  # With none so long, a junction is soon clear, and cars wait until it is.
_SHORT_QUEUE = 4  # A lane that holds fewer cars would let only so many through at each green.
_ALONGSIDE = math.radians(50.0)  # The most between two roads whose cars can fall into line.
_STRICTNESS: tuple[Control, ...] = ("none", "minor_stop", "stop", "light")


def driven_lanes(network: RoadNetwork) -> list[Lane]:
    """The lanes that a car can come round to again, through portals if need be."""
    lanes, portals = network.lanes, set(network.portals)
    turns = [turn for turn in network.turns if turn.circulates]
    used = [lanes[i] for turn in turns for i in (turn.from_lane, turn.to_lane)]
    used += [lane for lane in lanes if {lane.waypoints[0], lane.waypoints[-1]} <= portals]
    sides = {lane.index - lane.number for lane in used}
    return [lane for lane in lanes if lane.index - lane.number in sides]


class Streets:
    """The lanes and turns that a car can keep driving round. It would never leave the others."""

    def __init__(self, network: RoadNetwork, lateral_limit: float) -> None:
        turns = [turn for turn in network.turns if turn.circulates]
        lanes = driven_lanes(network)
        self.paths = PathTable([each.path for each in lanes] + [each.path for each in turns])
        controls = {waypoint.id: waypoint.control for waypoint in network.roads.waypoints}
        leaders = {id_: leader for leader, ids in network.junctions.items() for id_ in ids}
        portals = set(network.portals)
        self.junctions: dict[int, Junction] = {}
        for id_ in sorted({leaders[lane.waypoints[end]] for lane in lanes for end in (0, -1)}):
            control = max((controls[x] for x in network.junctions[id_]), key=_STRICTNESS.index)
            self.junctions[id_] = Junction(id_, control, id_ in portals)
        lines = {lane: line.control for line in network.stop_lines for lane in line.lanes}
        self.queues: dict[int, Queue] = {}
        for lane, base in zip(lanes, self.paths.bases, strict=False):
            carriageway = self.queues[lane.index - 1].carriageway if lane.number else Carriageway()
            source, junction = (self.junctions[leaders[lane.waypoints[end]]] for end in (0, -1))
            limits = [network.roads.links[piece.link].speed_limit for piece in lane.path]
            zones = _zones(lane.path, limits, lateral_limit, math.inf)
            lit, stops = (lines.get(lane.index) == each for each in ("light", "stop"))
            queue = Queue(lane, zones, base, carriageway, source, junction, lit, stops)
            self.queues[lane.index] = queue
            carriageway.queues.append(queue)
            junction.entries.append(queue)
        for junction in self.junctions.values():
            junction.all_stop = all(queue.stops for queue in junction.entries)
        self.moves = [
            self._add_move(turn, base, lateral_limit)
            for turn, base in zip(turns, self.paths.bases[len(lanes) :], strict=True)
        ]
        finder = ConflictFinder()
        for junction in self.junctions.values():
            if moves := [move for queue in junction.entries for move in queue.moves.values()]:
                _set_foes(junction, moves, finder)

    def allow_overtaking(self, network: RoadNetwork) -> None:
        """Give each lane of a plain two-way street the oncoming one."""
        single = {
            (queue.lane.waypoints, queue.lane.links): queue
            for queue in self.queues.values()
            if len(queue.carriageway.queues) == 1
        }
        for (ids, links), queue in single.items():
            other = single.get((ids[::-1], links[::-1]))
            undivided = not network.roads.links[links[0]].median
            if other and undivided and len(other.joints) == len(queue.joints):
                queue.oncoming = other

    def _add_move(self, turn: Turn, base: float, lateral_limit: float) -> Move:
        entry, exit_ = self.queues[turn.from_lane], self.queues[turn.to_lane]
        limits = [turn.speed_limit] * len(turn.path)
        zones = _zones(turn.path, limits, lateral_limit, turn.length + _entry_slow(exit_.zones))
        patience = _ACROSS_PATIENCE * turn.across + _MINOR_PATIENCE * (turn.minor and not entry.lit)
        if entry.stops:
            patience, notice = 0.0 if entry.junction.all_stop else _MINOR_PATIENCE, _AT_LINE
        elif _merges(turn, entry):
            patience = _MINOR_PATIENCE
            notice = notice_distance(entry.top_speed) + LOOK_AHEAD * entry.top_speed
        elif patience:
            notice = _PEEP
        else:
            notice = notice_distance(entry.top_speed)
        slow = _entry_slow(zones)
        move = Move(
            turn, entry, exit_, base, turn.length, zones, slow, entry.line - notice, patience
        )
        entry.moves[exit_.carriageway] = move
        if exit_.carriageway not in entry.carriageway.exits:
            entry.carriageway.exits += [exit_.carriageway] * len(exit_.carriageway.queues)
            exit_.carriageway.feeders.append(entry.carriageway)
        return move


def _merges(turn: Turn, entry: Queue) -> bool:
    return turn.merges and not entry.lit and not entry.stops


def _set_foes(junction: Junction, moves: list[Move], finder: ConflictFinder) -> None:
    conflicts = finder.among([each.turn for each in moves])
    merging = [move for move in moves if move.turn.merges]
    for number, (move, foes) in enumerate(zip(moves, conflicts.foes, strict=True)):
        others = moves if move.turn.merges else merging
        move.number, move.rivals = number, [x for x in others if _fall_into_line(move, x)]
        move.foes = tuple(moves[i] for i in foes if moves[i] not in move.rivals)
    # A car that merges goes ahead of earlier ones, so there two could wait for each other.
    if max(move.length for move in moves) > _LONG_MOVE and not any(x.rivals for x in merging):
        junction.conflicts = conflicts
        for move in moves:
            if (wanted := _SHORT_QUEUE - move.exit.capacity) > 0:
                crossing = [foe.number for foe in move.foes if foe.exit is not move.exit]
                tail = move.length - max(conflicts.passed(move.number, crossing), CLEAR)
                # Cars that file in leave up to a stage more between them than cars in a lane.
                fit = (tail + CLEAR + conflicts.stage) / (SPACING + conflicts.stage)
                move.spare = min(max(int(fit), 0), wanted)


def _fall_into_line(a: Move, b: Move) -> bool:
    """Whether the moves run side by side into one lane, so that following keeps cars apart."""
    return (
        a.exit is b.exit
        and a.entry is not b.entry
        and (a.turn.merges or b.turn.merges)
        and not any(move.entry.lit or move.entry.stops for move in (a, b))
        and abs(wrapped(a.turn.path[0].heading - b.turn.path[0].heading)) < _ALONGSIDE
    )


def _entry_slow(zones: list[Zone]) -> float:
    return min(braking_distance(zones[0].top_speed), zones[0].slow)


def _zones(path: Path, limits: list[float], lateral_limit: float, slow: float) -> list[Zone]:
    """`limits` are each piece's speed limit, and `slow` is for whatever lies beyond the path."""
    zones: list[Zone] = []
    end = length_of(path)
    for piece, limit in zip(path[::-1], limits[::-1], strict=True):
        top_speed = min(limit + SPEED_SPREAD[1], math.sqrt(lateral_limit * piece.radius))
        if not zones or (zones[-1].link, zones[-1].top_speed) != (piece.link, top_speed):
            zones.append(Zone(end, piece.link, limit, top_speed, slow))
        end -= piece.length
        slow = min(slow, end + braking_distance(top_speed))
    return zones[::-1]
