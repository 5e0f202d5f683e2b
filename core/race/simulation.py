"""A race as a game or a script uses it: with levers, a player's car and a town's traffic."""

from .. import inputs
from ..errors import TrackwrightError
from ..level import Roads, Track
from ..traffic.simulation import CarPoses, Traffic, TrafficSettings
from .car_state import CarState, state_of
from .engine import Engine
from .forks import Levers
from .lookout import Lookout
from .racer import Racer
from .settings import RaceSettings
from .town import Town, roads_for
from .vehicle import Controls
from .venue import Venue

__all__ = ["CarState", "Controls", "Race", "RaceSettings"]


class Race(Engine):
    """The same track and settings give the same race, in Blender and outside it."""

    def __init__(
        self,
        track: Track,
        settings: RaceSettings | None = None,
        *,
        levers: Levers | None = None,
        roads: Roads | None = None,
        traffic: TrafficSettings | None = None,
    ) -> None:
        """`levers` has, by a fork's node id, a function from seconds to whether it is open.

        Given `roads`, the race runs traffic on them too, unless the track's rule is `ignore`.
        """
        settings = RaceSettings() if settings is None else settings
        inputs.require(settings, RaceSettings, "The settings")
        venue = Venue(track)
        roads = roads_for(venue.geometry.track, roads, traffic)
        side = roads.side if roads and track.traffic == "share" else None
        super().__init__(venue, settings, {} if levers is None else levers, side)
        if roads:
            self._town = self._marshal.town = town = Town(roads, traffic, self._bodies)
            if side:
                self._lookout = Lookout(town)

    @property
    def traffic(self) -> Traffic | None:
        """What runs with the race, if anything does. Only the race may step it."""
        return self._town.traffic if self._town else None

    def set_lever(self, node_id: int, open: bool) -> None:
        """Move a lever, in place of any function given for it."""
        is_open = inputs.flag(open, "A lever's position")
        self._forks.connect(node_id, lambda _: is_open)

    def reset(self, car: int) -> None:
        """Put a car back at its last legal place, in the next step."""
        self._called_back.add(self._racer(car).car)

    def state(self, car: int) -> CarState:
        racer = self._racer(car)
        if self._angles is None:  # For all cars at once, which takes no longer than for one.
            self._angles = self._recorder.angles()
        return state_of(racer, self.time, self.laps, *self._angles[racer.car])

    def traffic_poses(self) -> CarPoses:
        """At `time`. The traffic's own may be ahead of that, since its steps are longer."""
        if self._town is None:
            raise TrackwrightError(
                "This race has no traffic; give it roads, and a track that shares or closes them."
            )
        return self._town.poses

    def _racer(self, car: int) -> Racer:
        car = inputs.whole(car, "The car's number")
        if not 0 <= car < len(self._racers):
            raise TrackwrightError(f"The race has cars 0 to {len(self._racers) - 1}, not {car}.")
        return self._racers[car]
