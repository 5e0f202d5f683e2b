"""Choosing the few things that are worth saying, worst first."""

import math

from .cheating import cheat_findings, minor_findings, tempting_findings
from .fairness import branch_findings, grid_findings
from .mishaps import mishap_findings
from .passing import busy_findings, narrow_findings, procession, quiet_findings
from .results import Finding, Playtest
from .stretches import Tally

_MOST = 8
_BESIDE_CHEATS = 4  # The other problems that are told, however many cheats there are.


def findings_of(playtest: Playtest, tally: Tally) -> tuple[Finding, ...]:
    """Every cheat is among them, since each has its own fix."""
    cheats = list(cheat_findings(playtest, tally.routes))
    mishaps = mishap_findings(tally)
    trapped = any(each.code == "unfinished" for each in mishaps)
    order, racing = ([], []) if trapped else _order_and_racing(playtest, tally)
    funnels = [each for each in order if each.code == "narrow"]
    mishaps = [x for x in mishaps if x.code != "contact" or not _within(x, funnels)]
    branches = branch_findings(playtest, tally)
    cuts = [*minor_findings(playtest, tally.routes), *tempting_findings(playtest, tally.routes)]
    found = [*mishaps, *branches, *order, *cuts, *racing]
    problems = [each for each in found if each.severity == "problem"]
    problems = cheats + problems[: max(_MOST - len(cheats), _BESIDE_CHEATS)]
    hints = [each for each in found if each.severity == "hint"]
    return (*problems, *hints[: max(_MOST - len(problems), 0)])


def _order_and_racing(playtest: Playtest, tally: Tally) -> tuple[list[Finding], list[Finding]]:
    """What keeps cars in their order, and the lesser news of where they pass."""
    if stuck := procession(playtest, tally):
        return [stuck], []
    order = narrow_findings(tally)
    # One cause is told once: where nobody can pass, it is no news that the grid decides.
    if all(each.severity == "hint" for each in order):
        order += grid_findings(playtest, tally)
    return order, [*quiet_findings(tally), *busy_findings(tally)]


def _within(finding: Finding, others: list[Finding]) -> bool:
    return any(math.dist(finding.position, x.position) < finding.radius + x.radius for x in others)
