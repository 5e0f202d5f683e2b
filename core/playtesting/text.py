"""A playtest as text for a fixed-width font."""

from collections import Counter

from ..tables import gain_in_words, one_line, table
from .results import MEASURES, Estimate, Finding, Playtest
from .words import counted

_BUSIEST = 3  # The places that are listed for each measure.


def as_text(playtest: Playtest) -> str:
    """The findings, then the tables."""
    settings = playtest.settings
    races, cars = counted(settings.races, "race"), counted(len(playtest.wins_by_slot), "car")
    findings = "\n".join(map(_finding, playtest.findings)) or "Nothing stands out."
    parts = (_cheat, _measures, _grid, _drivers, _branches)
    title = f"{one_line(playtest.track)}: {races} of {cars}, seed {settings.seed}"
    return "\n\n".join(filter(None, [title, findings, *(part(playtest) for part in parts)]))


def _finding(finding: Finding) -> str:
    notes = ["at ({:z.1f}, {:z.1f}, {:z.1f})".format(*finding.position)]
    if moment := finding.moment:
        notes.append(f"see car {moment.car} in race {moment.race + 1}, at {moment.time:.1f} s")
    if finding.cut and finding.cut.fix.label:
        notes.append(f"fix: {finding.cut.fix.label}")
    message = one_line(finding.message)
    return f"{finding.severity:7}  {message}\n{'':9}{finding.code} {'; '.join(notes)}"


def _cheat(playtest: Playtest) -> str:
    honest = f"The quickest lap on the road takes {playtest.road_lap:.2f} s"
    if playtest.minor and not playtest.exploit:
        cuts, gain = counted(len(playtest.minor), "small cut"), sum(x.gain for x in playtest.minor)
        return f"{honest}. The rules allow {cuts}, worth {gain:.2f} s, and no larger one was found."
    if not (exploit := playtest.exploit):
        return f"{honest}, and no cheat was found."
    return f"{honest}. A cheat takes {exploit.lap_time:.2f} s, and gains {exploit.gain:.2f} s."


def _measures(playtest: Playtest) -> str:
    rows = [("Measure", "In all", "Most")]
    for kind, name in MEASURES.items():
        places = Counter[str]()
        for stretch in playtest.stretches:
            places[stretch.place] += stretch.counts[kind]
        most = "; ".join(f"{n:,} {place}" for place, n in places.most_common(_BUSIEST) if n)
        rows.append((name, f"{places.total():,}", most or "-"))
    return table(rows, "<><")


def _grid(playtest: Playtest) -> str:
    wins, (low, high) = playtest.wins_by_slot, playtest.fair_wins
    if len(wins) < 2:
        return ""
    rows = [("Slot", *(str(slot + 1) for slot in range(len(wins)))), ("Wins", *map(str, wins))]
    lines = [table(rows, "<"), f"Chance gives a slot {low} to {high} wins."]
    estimates = (("skill", playtest.skill), ("the grid", playtest.grid))
    follows = " and ".join(f"{name} by {_estimate(each)}" for name, each in estimates if each)
    return "\n".join([*lines, f"Places follow {follows}: 1 is always, and 0 is chance."])


def _estimate(estimate: Estimate) -> str:
    return f"{estimate.value:z.2f} ({estimate.low:z.2f} to {estimate.high:z.2f})"


def _drivers(playtest: Playtest) -> str:
    rows = [
        (
            f"{each.competence:.2f}",
            str(each.wins),
            f"{each.mean_place:.1f}",
            *map(_time, (each.best_lap, each.median_lap, each.worst_lap)),
        )
        for each in playtest.drivers
    ]
    titles = ("Competence", "Wins", "Mean place", "Best lap", "Median lap", "Worst lap")
    return table([titles, *rows])


def _branches(playtest: Playtest) -> str:
    rows = [
        (
            each.name,
            each.mode,
            f"{each.taken:,} of {each.visits:,}",
            gain_in_words(each.gain),
            f"{abs(each.share):.1%}",
            gain_in_words(each.raced_gain),
        )
        for each in playtest.branches
    ]
    titles = ("Branch", "Mode", "Taken", "On a free road", "Of the lap", "In the races")
    return table([titles, *rows], "<<") if rows else ""


def _time(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds:.2f} s"
