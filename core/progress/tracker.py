"""Following one car round a track: its progress, its laps and its events."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import sqrt, trunc

from .. import inputs
from ..errors import TrackwrightError
from ..inputs import LARGEST
from ..limits import MOST_LAPS_SKIPPED
from ..recording import Event, TrackerEventKind
from ..track.adjacency import adjacency_of
from ..track.geometry import TrackGeometry, refuse_faults
from ..track.poses import Pose, pose_in
from ..track.quads import Quad
from ..track.routes import NONE
from .excursion import Excursion, Verdict, excursion_from
from .history import History
from .places import Place, first_place, nearest_quad, on_deck, place_near
from .sweep import Sample, between, check_sample, first_change, strides

WRONG_WAY = 2.0  # Car lengths driven against the road.
_STRIDES_PER_WIDTH = 20.0
_MOST_CHANGES = 4  # In one stride, so that a path along a boundary cannot hold an update up.
# A sprint's last gate has its line a rounding error beyond it, so that its sector includes it.
_AT_THE_END = 1.0 - 1e-9


@dataclass(frozen=True, slots=True)
class Crossing:
    """A tracked car passing through a gate."""

    node: int
    """The gate's id, which at a node is the node's."""
    time: float
    across: float
    """From -1 at the left edge to 1 at the right edge, and further in the run-off."""
    forward: bool


class Tracker:
    """Give `update` a car's position every frame, and read the attributes."""

    __slots__ = (
        "_adjacency", "_along", "_base", "_classic", "_events", "_excursion", "_expected",
        "_fallen", "_goal", "_history", "_lap_start", "_lasts", "_node", "_on_gate", "_placed",
        "_plain", "_quad", "_quads", "_short_squared", "_steady", "_stride", "_time", "_turns",
        "_u", "_x", "_y", "_z", "car", "finish_time", "geometry", "lap_times", "off_track",
        "progress", "sector", "wrong_way",
    )  # fmt: skip

    def __init__(
        self,
        geometry: TrackGeometry,
        *,
        car: int = 0,
        laps: int | None = None,
        on_gate: Callable[[Crossing], object] | None = None,
    ) -> None:
        """`car` is the grid slot. A circuit finishes after `laps`, if given."""
        inputs.require(geometry, TrackGeometry, "The geometry")
        refuse_faults(geometry, "track a car")
        endless = laps is None or (inputs.is_number(laps) and laps == math.inf)
        if not endless and inputs.whole(laps, "The count of laps") < 1:
            raise TrackwrightError(f"A race needs at least 1 lap, not {laps}.")
        if on_gate is not None and not callable(on_gate):
            inputs.refuse(on_gate, "The value of on_gate", "a function")
        self.geometry = geometry
        self.car = inputs.whole(car, "The car's number")
        self.progress = 0.0
        self.lap_times: list[float] = []
        """The first runs from the first update. A finished sprint is one lap."""
        self.finish_time: float | None = None
        self.off_track = False
        """True from `off_track` until `rejoin` or a reset, while progress holds."""
        self.wrong_way = False
        self._goal = laps
        self._on_gate = on_gate
        self._classic = geometry.track.metric == "classic"
        self._adjacency = adjacency_of(geometry)
        self._quads = self._adjacency.quads
        self._stride = self._adjacency.width / _STRIDES_PER_WIDTH
        self._history = History(self._adjacency.width, geometry.length, self._stride)
        self._quad = self._quads[0]
        self.sector = self._quad.row
        """A row of `geometry.sectors`. Like `height`, it holds while the car is off track."""
        self._node = self._quad.nodes[0]
        self._turns = 0
        self._base = self._u = self._fallen = self._x = self._y = 0.0
        self._z: float | None = None
        self._time = self._lap_start = -math.inf
        self._placed = False
        self._excursion: Excursion | None = None
        # Whether it is tracked and going forwards, and whether it is on the road as well.
        self._steady = self._plain = False
        self._lasts = self._adjacency.stretch_ends
        # Gates that someone watches cannot be skipped.
        self._short_squared = -1.0 if on_gate else self._adjacency.short_move**2
        self._along = self._expected = 0.0
        self._events: list[Event] = []

    @property
    def laps(self) -> int:
        """How many are complete."""
        return len(self.lap_times)

    @property
    def across(self) -> float:
        """From -1 at the sector's left edge to 1 at its right edge, and further beside it."""
        return self._quad.across(self._u, self._x, self._y)

    @property
    def height(self) -> float:
        """Of the road under the car, or of its nearer edge."""
        if self._excursion:
            return self._excursion.left.height
        quad = self._quad
        if not quad.tilted and len(terms := quad.height_terms) == 4:  # A race asks at every tick.
            return terms[0] + self._u * terms[1]
        return quad.height(self._u, self._x, self._y)

    @property
    def last_legal(self) -> Pose:
        """The middle of the road where the car was last tracked."""
        quad, u = self._quad, self._u
        pose = pose_in(self.geometry, quad.row, u, self._base + quad.station(u))
        return replace(pose, position=quad.centre(u))

    def reset(self, pose: Pose | None = None) -> Pose:
        """Put the car at its last legal place, or at a pose such as a grid slot.

        A lap that this completes counts at once, and the next update returns its events.
        """
        pose = self.last_legal if pose is None else pose
        quad = self._quad_of(pose)
        self._x, self._y, self._z = map(float, pose.position)
        place = place_near(self.geometry, quad, self._x, self._y, pose.progress)
        # Checkpoints ahead of it are due again, but a failure path behind it is still road.
        furthest = self._history.furthest if quad.loses else -math.inf
        self._history.furthest = max(furthest, place.progress)
        self._enter(place)
        self._fallen = 0.0
        self.wrong_way = self._steady = self._plain = False
        if self._time > -math.inf:
            self._count_laps(self._time)
        return pose

    def _quad_of(self, pose: Pose) -> Quad:
        """The pose's sector, if a car can be put there."""
        inputs.require(pose, Pose, "The pose")
        if not inputs.are_numbers(pose.position, 3):
            inputs.refuse(pose.position, "The pose's position", "3 numbers (x, y and z)")
        for value in (*pose.position, pose.progress):
            inputs.require_finite(value, "The pose's position and progress")
        if abs(pose.progress / self.geometry.length - self.laps) > MOST_LAPS_SKIPPED:
            raise TrackwrightError(
                f"A reset to a progress of {pose.progress:g} m is past the limit of "
                f"{MOST_LAPS_SKIPPED:,} laps from the car; give a pose that is nearer."
            )
        if not 0 <= (row := inputs.whole(pose.sector, "The pose's sector")) < len(self._quads):
            raise TrackwrightError(f"The track has no sector {row} to put a car in.")
        return self._quads[row]

    def update(self, time: float, x: float, y: float, z: float | None = None) -> tuple[Event, ...]:
        """Move the car in a straight line from where it was, and return the events on the way."""
        try:
            time, x, y = float(time), float(x), float(y)  # numpy's scalars are many times slower.
            if z is not None:
                z = float(z)
        except inputs.NOT_NUMBERS:
            inputs.refuse((time, x, y, z), "The car's time and position", "numbers")
        # Nearly every call is a car driving on along a plain stretch. Its last move predicts its
        # sector, however many gates it passes, and Quad.holds and Quad.along are written out.
        quad = self._quad
        first = quad.row
        dx, dy = x - self._x, y - self._y
        last = self._lasts[first] if dx * dx + dy * dy <= self._short_squared else first
        row = first + trunc((self._expected - quad.start) / quad.length)
        if row > last:
            row = last
        while self._plain and first <= row <= last:
            quad = self._quads[row]
            a, b, c = quad.exit
            exit_ = a * x + b * y + c
            if exit_ >= 0.0:
                row = first = row + 1
                continue
            a, b, c = quad.entry
            entry = a * x + b * y + c
            if entry < 0.0:
                row = last = row - 1
                continue
            a, b, c = quad.left
            d, e, f = quad.right
            if not (a * x + b * y + c >= 0.0 and d * x + e * y + f >= 0.0):
                break
            bend = quad.bend
            slope = entry - exit_ - bend
            square = slope * slope + 4.0 * bend * entry
            u = 2.0 * entry / (slope + sqrt(square if square > 0.0 else -square)) if entry else 0.0
            along = quad.start + u * quad.length
            if along < self._along or not self._time <= time < LARGEST:
                break
            if z is not None and not -LARGEST < z < LARGEST:
                break
            if quad is not self._quad:
                self._quad, self.sector, self._node = quad, row, quad.nodes[0]
            self._time, self._x, self._y = time, x, y
            self._z, self._u = z, u
            self._along, self._expected = along, 2.0 * along - self._along
            if self._classic:
                self.progress = self._base + quad.projected(x, y)
            else:
                self.progress = self._base + (quad.entry_station + u * quad.spanned)
            return ()
        sound = self._time <= time < LARGEST and (z is None or -LARGEST < z < LARGEST)
        if sound and (self._skirt(x, y) if self._steady else self._roam(x, y)):
            self._time, self._x, self._y = time, x, y
            self._z = z
            return ()
        return self._sweep(check_sample(self._time, time, x, y, z))

    def _skirt(self, x: float, y: float) -> bool:
        """A fast path for a move along the run-off. False if the move may bring an event."""
        quad = self._quad
        last = quad.row if self._on_gate else self._lasts[quad.row]
        found = self._adjacency.in_run_off(quad, last, self._x, self._y, x, y)
        if found is None:
            return False
        u = found.along(x, y)
        along = found.start + u * found.length
        if along < self._along or (found.after == NONE and u > _AT_THE_END):
            return False
        if found is not quad:
            self._quad, self.sector, self._node = found, found.row, found.nodes[0]
        self._u, self._along, self._expected = u, along, along
        self._plain = found.holds(x, y)
        self.progress = self._base + (found.projected(x, y) if self._classic else found.station(u))
        return True

    def _roam(self, x: float, y: float) -> bool:
        """A fast path for a move beyond the run-off. False if the move may reach a road."""
        if self._excursion is None:
            return False
        length = math.hypot(x - self._x, y - self._y)
        if not (
            -LARGEST < x < LARGEST
            and -LARGEST < y < LARGEST
            and self._adjacency.in_the_open(self._x, self._y, x, y, length)
        ):
            return False
        self._excursion.drive((self._x, self._y), x, y, length)
        return True

    def _sweep(self, end: Sample) -> tuple[Event, ...]:
        """The general path: make the move in short strides, and time each event on the way."""
        if self._time == -math.inf:
            self._start(end)
        self._note_furthest()  # Since the last sweep the car has only gone forwards.
        if self._parked():
            self._time, self._x, self._y, self._z = end
        elif not (self.off_track or self._quad.loses) and self._adjacency.on_road(
            self._quad, self._x, self._y, *end[1:3]
        ):
            self._advance(end)
        else:
            bounds = self._adjacency.tables.road_and_run_off.bounds
            for sample in strides(self._sample(), end, self._stride, bounds):
                self._stride_to(sample)
        quad = self._quad
        self._steady = not (self.off_track or self._fallen or self._parked())
        self._plain = self._steady and quad.holds(self._x, self._y)
        self._along = self._expected = float(quad.metres(self._u))
        events = tuple(self._events)
        self._events.clear()
        return events

    def _stride_to(self, sample: Sample) -> None:
        for _ in range(_MOST_CHANGES):
            if self._parked() or (verdict := self._judge(sample)) is None:
                break
            before, after, verdict = first_change(self._sample(), sample, verdict, self._judge)
            self._advance(before)
            if not self._parked():
                self._apply(verdict, after)
        if not self._parked():
            self._advance(sample)

    def _parked(self) -> bool:
        """Past a sprint's finish there is no road to track a car on."""
        return self.finish_time is not None and not self.geometry.closed

    def _sample(self) -> Sample:
        return self._time, self._x, self._y, self._z

    def _start(self, sample: Sample) -> None:
        self._time = self._lap_start = sample[0]
        if self._placed:
            self._count_laps(self._time)
            return
        _, x, y, self._z = sample
        self._x, self._y = x, y
        spawn = first_place(self.geometry, x, y, self._z)
        # A car that is away from the track is judged as if it had left the nearest road.
        place = spawn or place_near(self.geometry, nearest_quad(self.geometry, x, y), x, y, 0.0)
        self._history.furthest = place.progress
        self._enter(place)
        if not spawn:
            self.progress, self._placed = place.progress, False
            self._node = place.quad.nodes[place.u > 0.5]
            self._apply(Verdict("off_track"), sample)

    def _judge(self, sample: Sample) -> Verdict | None:
        """Whether a short move would leave the track, rejoin it, cut or change routes."""
        _, x, y, z = sample
        if excursion := self._excursion:
            # A car on its way to the start gains nothing by where it first meets the track.
            spawn = None if self._placed else first_place(self.geometry, x, y, z)
            free = max(excursion.left.progress, 0.0) + excursion.tolerance
            if spawn and spawn.progress <= free and self._history.is_road(spawn):
                return Verdict("rejoin", spawn)
            return excursion.judge((self._x, self._y), x, y, z)
        if self._quad.holds(x, y) and self._is_road(self._quad, x, y):
            return None
        followed = self._adjacency.follow(self._quad, x, y)
        quad = followed[0] if followed else self._quad
        if not self._is_road(quad, x, y):
            followed = None
        if followed and quad.holds(x, y):
            return None
        siblings = [each for each in self._adjacency.siblings(quad) if self._is_road(each, x, y)]
        others = [each for each in siblings if each.holds(x, y)]
        if siblings and not (others or followed):
            others = [each for each in self._adjacency.around(x, y) if each in siblings]
        other = on_deck(self.geometry, [*others, quad], x, y, z)[0]
        if other is not quad:
            return Verdict("route_changed", place_near(self.geometry, other, x, y, self.progress))
        return None if followed else Verdict("off_track")

    def _is_road(self, quad: Quad, x: float, y: float) -> bool:
        return not quad.loses or self._history.is_road(
            place_near(self.geometry, quad, x, y, self.progress)
        )

    def _apply(self, verdict: Verdict, sample: Sample) -> None:
        self._time, self._x, self._y, self._z = sample
        time, x, y, z = sample
        if place := verdict.place:
            detail = None
            if verdict.kind == "route_changed":
                detail = self.geometry.track.nodes[place.quad.nodes[1]].id
            if not self._placed:
                self._history.furthest = place.progress
            self._history.save(verdict.saved())
            self._enter(place)
            self._emit(verdict.kind, time, detail)
            self._count_laps(time)
            return
        self._emit(verdict.kind, time)
        if self._excursion:
            self._excursion.cut = True
            return
        left = place_near(self.geometry, self._quad, x, y, self._base + self._quad.station(self._u))
        self._excursion = excursion_from(self.geometry, self._history, left, z, self._node)
        self.off_track = True

    def _enter(self, place: Place) -> None:
        if not self._placed or self._node not in place.quad.nodes:
            self._node = place.quad.nodes[0]
        self._quad, self.sector, self._turns = place.quad, place.quad.row, place.turns
        self._base = place.turns * self.geometry.length
        self._placed, self._excursion, self.off_track = True, None, False
        self._measure()

    def _measure(self) -> None:
        quad, x, y = self._quad, self._x, self._y
        self._u = quad.along(x, y)
        self.progress = self._base + (
            quad.projected(x, y) if self._classic else quad.station(self._u)
        )
        self._note_furthest()

    def _note_furthest(self) -> None:
        reached = self._base + self._quad.station(self._u)
        if reached > self._history.furthest and not self._quad.loses:
            self._history.furthest = reached

    def _advance(self, end: Sample) -> None:
        """Make a short move for which `_judge` found nothing. It may still pass gates."""
        start = self._sample()
        self._time, self._x, self._y, self._z = end
        _, x, y, _ = end
        if self._excursion:
            self._excursion.drive(start[1:3], x, y, math.hypot(x - start[1], y - start[2]))
        if self.off_track or not (followed := self._adjacency.follow(self._quad, x, y)):
            return
        # Metres along the road, and not progress, which runs backwards on a failure path.
        gained = -self._u * self._quad.length
        self._quad, passed = followed
        self.sector = self._quad.row
        for quad, forward in passed:
            entered = quad if forward else self._quads[quad.before]
            gained += entered.length if forward else -entered.length
            time = self._pass(quad, forward, start, end)
            if entered.ends_lap:
                self._turns += 1 if forward else -1
                self._base = self._turns * self.geometry.length
                self._count_laps(time)
        self._measure()
        self._watch_direction(gained + self._u * self._quad.length, start, end)
        if self._quad.after == NONE and self._u > _AT_THE_END and self.finish_time is None:
            self.finish_time = self._pass(self._quad, True, start, end)
            self.lap_times.append(self.finish_time - self._lap_start)
            self.progress = self.geometry.length
            self._emit("finish", self.finish_time)

    def _pass(self, quad: Quad, forward: bool, start: Sample, end: Sample) -> float:
        """Note a gate, and return the time at it."""
        before, after = quad.ahead(*start[1:3])[forward], quad.ahead(*end[1:3])[forward]
        share = before / (before - after) if before != after else 0.0
        time, x, y, _ = between(start, end, min(max(share, 0.0), 1.0))
        gate = quad.target if forward else quad.source
        if gate in quad.nodes:
            self._node = gate
        if self._on_gate:
            node = self.geometry.ids[gate]
            self._on_gate(Crossing(node, time, quad.across(float(forward), x, y), forward))
        return time

    def _count_laps(self, time: float) -> None:
        """Laps that end at once, as after a reset far ahead, share their time."""
        lap_time = (time - self._lap_start) / max(self._turns - self.laps, 1)
        while self._turns > self.laps and self.finish_time is None:
            self.lap_times.append(lap_time)
            self._lap_start = time
            self._emit("lap", time, self.laps)
            if self.laps == self._goal:
                self.finish_time = time
                self._emit("finish", time)

    def _watch_direction(self, gained: float, start: Sample, end: Sample) -> None:
        limit = WRONG_WAY * self.geometry.track.vehicle.length
        fallen = self._fallen - gained
        if fallen > limit and not self.wrong_way:
            self.wrong_way = True
            self._emit("wrong_way", between(start, end, (self._fallen - limit) / gained)[0])
        self._fallen = min(max(fallen, 0.0), limit)
        self.wrong_way &= self._fallen > 0.0

    def _emit(self, kind: TrackerEventKind, time: float, detail: int | None = None) -> None:
        self._events.append(Event(time, kind, self.car, detail))
