"""What Fix All says that it did."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Change:
    """One thing that was mended: a bend, or every problem of one kind."""

    code: str
    """Of the diagnostic that it answers."""
    track: str | None
    """The track's name, or None for the roads."""
    nodes: tuple[int, ...]
    """The ids of the nodes or waypoints concerned, some of which may be gone."""
    message: str

    def __str__(self) -> str:
        return f"{'Roads' if self.track is None else self.track}: {self.message}"
