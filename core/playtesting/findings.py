"""Choosing the few things that are worth saying, worst first."""

from .cheating import cheat_findings, tempting_findings
from .fairness import branch_findings, grid_findings
from .results import Finding, Playtest
from .stretches import Tally

_MOST = 8
_BESIDE_CHEATS = 4  # The other problems that are told, however many cheats there are.


def findings_of(playtest: Playtest, tally: Tally) -> tuple[Finding, ...]:
    """Every cheat is among them, since each has its own fix."""
    cheats = list(cheat_findings(playtest, tally.routes))
    found = [
        *branch_findings(playtest, tally),
        *grid_findings(playtest, tally),
        *tempting_findings(playtest, tally.routes),
    ]
    problems = [each for each in found if each.severity == "problem"]
    problems = cheats + problems[: max(_MOST - len(cheats), _BESIDE_CHEATS)]
    hints = [each for each in found if each.severity == "hint"]
    return (*problems, *hints[: max(_MOST - len(problems), 0)])
