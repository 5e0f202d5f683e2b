"""What is wrong with a level, and how to mend it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .errors import TrackwrightError
from .level import Vec3

Severity = Literal["error", "warning"]
Finding = tuple[str, Sequence[int], str] | tuple[str, Sequence[int], str, Iterable[float]]
"""What a check yields: a code, the ids concerned, the message, and a position if it knows one."""

_MOST_IDS_NAMED = 8


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One problem. Errors block baking and exports meant for a game; warnings block nothing."""

    code: str
    severity: Severity
    nodes: tuple[int, ...]
    """Node ids in a track, or waypoint ids in the roads."""
    message: str
    track: str | None = None
    """The track's name, or None for the roads."""
    position: Vec3 | None = None
    """Where the problem is, in metres, if the check knows that better than `nodes` tell."""

    def __str__(self) -> str:
        return f"{'Roads' if self.track is None else self.track}: {self.message}"


class LevelError(TrackwrightError):
    """A refusal on account of a level's errors."""

    errors: Sequence[Diagnostic] = ()


def diagnose(
    findings: Iterable[Finding], codes: Mapping[str, Severity], track: str | None = None
) -> tuple[Diagnostic, ...]:
    """The findings with their severities, errors first."""
    found = []
    for finding in findings:
        code, ids, message = finding[:3]
        position = None
        if len(finding) == 4:
            x, y, z = map(float, finding[3])
            position = (x, y, z)
        found.append(Diagnostic(code, codes[code], tuple(ids), message, track, position))
    return tuple(sorted(found, key=lambda each: each.severity != "error"))


def listed(names: Sequence[object], most: int = _MOST_IDS_NAMED) -> str:
    """Words such as "3, 4 and 7". After the first `most`, the rest are only counted."""
    words = [str(each) for each in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def name_ids(noun: str, ids: Sequence[int | str], most: int = _MOST_IDS_NAMED) -> str:
    """Words such as "node 3" or "nodes 3, 4 and 7", cut short for a long list."""
    return f"{noun}{'s' * (len(ids) > 1)} {listed(ids, most)}"


def refuse_errors(diagnostics: Iterable[Diagnostic], action: str) -> None:
    """Raise if there is an error, naming the first. `action` completes "Cannot ..."."""
    errors = [each for each in diagnostics if each.severity == "error"]
    if errors:
        count = "1 error" if len(errors) == 1 else f"{len(errors)} errors, the first"
        refusal = LevelError(f"Cannot {action} with {count} in {errors[0]}")
        refusal.errors = errors
        raise refusal
