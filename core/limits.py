"""How much work is taken on. Each limit is far above real use, and is in docs/limits.md."""

from dataclasses import dataclass

from .errors import TrackwrightError

FARTHEST = 1e7
"""Metres from the origin, and the most that any measure of a level may be."""
STEEPEST_BANK = 60.0
"""Degrees. The core works in plan, where a steeper road has too little width left."""
STEEPEST_GRADIENT = 0.25
"""Rise for each metre in plan. A steeper road gets a warning."""
MOST_STEPS = 20_000_000
"""Of a simulation that is run to its end: 11 days of racing."""
MOST_RACERS = 10_000
MOST_RACED_METRES = 5_000_000
"""Of the main route and the branches together."""
MOST_PLAYTEST_RACES = 10_000
MOST_WORKERS = 256
"""Processes of one playtest."""
MOST_TOWN_CARS = 1_000_000
MOST_LANE_METRES = 50_000_000
"""Of all the lanes that traffic runs on."""
MOST_PAVED_METRES = 10_000_000
"""Of all the lanes of a road mesh, whose dashes are each a face."""
WIDEST_PAVED = 1_000
"""Metres of one road, which a crossing's stripes run across."""
MOST_FITTED_WIDTHS = 20_000
"""The length of a track or of a town's roads that terrain is fitted to, in widths of the road."""
MOST_OBSTRUCTED_METRES = 2_000_000
"""Of the straights and arcs of lane that pass near one obstacle."""
MOST_ARMS = 24
"""Roads at one junction, whose turns grow with the square of their number."""
MOST_INNER_ROADS = 100
"""Roads inside one junction, which are too short for a car to wait on."""
MOST_GENERATED = 100_000
"""Waypoints of a city grid, or edges and crossings to lay roads along."""
MOST_MEETINGS = 10_000
"""Crossings, and overlaps, of roads that the checks list."""
MOST_LAPS_SKIPPED = 100_000
"""By a tracker's reset, since each of them gets a lap time."""


def limit_length(metres: float, most: float, what: str, advice: str) -> None:
    """`what` begins the sentence, and has a place for the length. `advice` ends it."""
    if metres > most:
        raise TrackwrightError(
            f"{what.format(f'{metres / 1e3:,.1f} km')}, past the limit of {most / 1e3:,.0f} km; "
            f"{advice}."
        )


@dataclass(frozen=True, slots=True)
class PoseLimits:
    """A simulation's limits, in poses: one car at one step."""

    simulated: int
    recorded: int

    def require(
        self, run: str, advice: str, *, seconds: float, step: float, cars: int, record: bool
    ) -> None:
        """Raise if a run is too long. `run` begins the sentence, and `advice` ends it."""
        field = "1 car" if cars == 1 else f"{cars:,} cars"
        longest = min(MOST_STEPS, self.simulated // cars) * step
        if seconds > longest:
            raise TrackwrightError(
                f"{run} is past the limit of {longest:,.0f} s for {field}; {advice}."
            )
        if record and seconds > (longest := self.recorded // cars * step):
            raise TrackwrightError(
                f"{run} is past the limit of {longest:,.0f} s for a recording of {field}; "
                f"{advice}, or do not record it."
            )

    def keeps(self, steps: int, cars: int) -> bool:
        """Whether a recording may still grow. Past that it is let go, so that a game plays on."""
        return steps * cars <= self.recorded

    def require_recording(self, steps: int, cars: int) -> None:
        if not self.keeps(steps, cars):
            raise TrackwrightError(
                f"A recording of {steps * cars:,} poses is past the limit of {self.recorded:,}; "
                "record less time, or fewer cars."
            )


RACE_POSES = PoseLimits(simulated=500_000_000, recorded=50_000_000)
TRAFFIC_POSES = PoseLimits(simulated=20_000_000_000, recorded=100_000_000)
