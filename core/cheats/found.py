"""What the search for cheats finds."""

from dataclasses import dataclass, replace

from ..errors import TrackwrightError
from ..level import Barrier, Track, Vec3


@dataclass(frozen=True, slots=True, kw_only=True)
class Remedy:
    """The change to a track that stops a cut."""

    checkpoints: tuple[int, ...] = ()
    """The ids of the nodes to mark."""
    barriers: tuple[tuple[int, Barrier], ...] = ()
    """The id of each node that gets one, and on which side."""
    tolerance: float | None = None
    """A tighter `cut_tolerance`."""
    run_off: float | None = None
    """A narrower one."""

    @property
    def label(self) -> str:
        """For a button."""
        marks = len(self.checkpoints)
        added = ["a Checkpoint" if marks == 1 else f"{marks} Checkpoints"] * bool(marks)
        added += ["a Barrier"] * bool(self.barriers)
        steps = ["Tighten the Tolerance"] * (self.tolerance is not None)
        steps += ["Narrow the Run-off"] * (self.run_off is not None)
        return " and ".join(steps + [f"Add {' and '.join(added)}"] * bool(added))

    def apply(self, track: Track) -> Track:
        """It only adds to what the track has, so remedies may be applied in any order."""
        sides = dict(self.barriers)
        if missing := {*self.checkpoints, *sides} - {node.id for node in track.nodes}:
            raise TrackwrightError(
                f"{track.name} has no node {min(missing)} any more; playtest it again."
            )
        nodes = tuple(
            replace(
                node,
                checkpoint=node.checkpoint or node.id in self.checkpoints,
                barrier=both(node.barrier, sides.get(node.id, "none")),
            )
            for node in track.nodes
        )
        return replace(
            track,
            nodes=nodes,
            cut_tolerance=_least(track.cut_tolerance, self.tolerance),
            run_off=track.run_off if self.run_off is None else min(track.run_off, self.run_off),
        )

    def __or__(self, other: "Remedy") -> "Remedy":
        sides = dict(self.barriers)
        for node, side in other.barriers:
            sides[node] = both(sides.get(node, "none"), side)
        return Remedy(
            checkpoints=tuple(sorted({*self.checkpoints, *other.checkpoints})),
            barriers=tuple(sorted(sides.items())),
            tolerance=_least(self.tolerance, other.tolerance),
            run_off=_least(self.run_off, other.run_off),
        )


def _least(*values: float | None) -> float | None:
    return min((each for each in values if each is not None), default=None)


def both(one: Barrier, other: Barrier) -> Barrier:
    """The sides that either has."""
    return one if other in ("none", one) else other if one == "none" else "both"


@dataclass(frozen=True, slots=True, kw_only=True)
class Cut:
    """One way off the road and back onto it."""

    gain: float
    """Seconds, against staying on the road."""
    path: tuple[Vec3, ...]
    """From where it leaves the racing line to where it is back on it."""
    position: Vec3
    """The middle of its main spell off the road."""
    leaves: int
    """The sector from which it leaves the road, as `rejoins` is the one where it comes back.
    For a cut of nearly a whole lap, those of its main spell."""
    rejoins: int
    skips: int
    """The sector that it keeps farthest from, such as a hairpin's apex."""
    fix: Remedy


@dataclass(frozen=True, slots=True, kw_only=True)
class Exploit:
    """A lap that is quicker than any on the road, and that a `Tracker` accepts."""

    gain: float
    """Seconds, against the quickest lap on the road."""
    lap_time: float
    path: tuple[Vec3, ...]
    """Over one whole lap."""
    times: tuple[float, ...]
    """Seconds to each point of the path."""
    cuts: tuple[Cut, ...]
    """Its cheats, the one that gains most first. It takes the minor cuts too."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Cheats:
    road_lap: float
    """Seconds for the quickest lap on the road, at the car's limits."""
    exploit: Exploit | None
    tempting: tuple[Cut, ...]
    """Short cuts that would gain much, but that the rules punish. The one that gains most first."""
    minor: tuple[Cut, ...] = ()
    """Cuts that even strict rules accept and that gain a small share of the lap, as over a chicane.
    Alone they make no exploit."""
