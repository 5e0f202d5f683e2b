"""The page, and those of its parts that are words and tables."""

from collections.abc import Iterator, Mapping

from ..formats.kinds import REPORT_MARK
from ..playtesting.heat import heat_scale
from ..playtesting.results import MEASURES, BranchUse, Finding, Playtest
from ..playtesting.words import counted
from .charts import along_the_lap, deciders, lap_axis, lap_times, note, table, wins_by_slot
from .markup import Content, Markup, named, percent, sentence, shortened, tag
from .style import STYLE
from .track_map import track_map
from .words import metres, seconds, signed

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render_page(playtest: Playtest) -> str:
    scales = {kind: heat_scale(x.counts[kind] for x in playtest.stretches) for kind in MEASURES}
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="generator", content=REPORT_MARK),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", f"Playtest: {shortened(playtest.track)}"),
        tag("style", Markup(STYLE)),
    ]
    sections = [
        _section("findings", "Findings", _findings(playtest)),
        _section("map", "Map", track_map(playtest, scales)),
        _section("glance", "At a glance", [_terms(_glance(playtest)), _busiest(playtest)]),
        _section("along", "Along the lap", along_the_lap(playtest, scales)),
        _section("wins", "Wins by grid slot", wins_by_slot(playtest)),
        _section("deciders", "What decides a race", deciders(playtest)),
        _section("laps", "Lap times", lap_times(playtest)),
        _section("branches", "Branches", _branches(playtest)) if playtest.branches else None,
        _section("settings", "Repeat this playtest", _settings(playtest)),
    ]
    body = tag("body", _header(playtest), tag("main", sections))
    return f"<!DOCTYPE html>\n{tag('html', tag('head', head), body, lang='en')}\n"


def _section(name: str, title: str, content: Content) -> Markup:
    return tag("section", tag("h2", title), content, id=name)


def _terms(terms: Mapping[str, str]) -> Markup:
    return tag("dl", [tag("div", tag("dt", x), tag("dd", value)) for x, value in terms.items()])


def _header(playtest: Playtest) -> Markup:
    settings = playtest.settings
    run = f"{counted(settings.races, 'race')} of {counted(len(playtest.wins_by_slot), 'car')}"
    severities = [each.severity for each in playtest.findings]
    problems, hints = severities.count("problem"), severities.count("hint")
    return tag(
        "header",
        tag("p", "Trackwright playtest", class_="kicker"),
        tag("h1", named(playtest.track)),
        tag(
            "p",
            tag("b", counted(problems, "problem"), class_="tally problem")
            if problems
            else tag("b", "No problems", class_="tally clear"),
            " ",
            tag("b", counted(hints, "hint"), class_="tally hint") if hints else None,
            f" from {run} and a search for cheats",
        ),
    )


def _findings(playtest: Playtest) -> Content:
    if not playtest.findings:
        return note("Nothing stands out.")
    names = _names(playtest)
    items = [
        tag(
            "li",
            tag(
                "a",
                tag("span", str(count), class_="badge"),
                tag(
                    "span",
                    sentence(finding.message, names),
                    tag("small", " · ".join(_details(finding))),
                ),
                href=f"#pin-{count}",
            ),
            class_=finding.severity,
            id=f"finding-{count}",
        )
        for count, finding in enumerate(playtest.findings, 1)
    ]
    return tag("ol", items)


def _details(finding: Finding) -> Iterator[str]:
    yield finding.severity.capitalize()
    if finding.cut and finding.cut.fix.label:
        yield f"Fix: {finding.cut.fix.label}"
    if moment := finding.moment:
        yield f"See car {moment.car} in race {moment.race + 1} at {seconds(moment.time)}"


def _glance(playtest: Playtest) -> dict[str, str]:
    axis, exploit = lap_axis(playtest), playtest.exploit
    terms = {"Length": metres(axis.high - axis.low), "Quickest lap": seconds(playtest.road_lap)}
    if exploit:
        return terms | {"By cheating": seconds(exploit.lap_time)}
    if playtest.minor:
        return terms | {"Minor cuts gain": seconds(sum(each.gain for each in playtest.minor))}
    return terms | {"Cheats found": "None"}


def _busiest(playtest: Playtest) -> Markup:
    """For each measure, the stretch that had most of it."""
    names, rows = _names(playtest), []
    for kind, name in MEASURES.items():
        counts = [each.counts[kind] for each in playtest.stretches]
        most = max(counts)
        stretch, where = playtest.stretches[counts.index(most)], None
        if most > 1 and counts.count(most) == 1:
            distance = f" ({metres((stretch.start + stretch.end) / 2.0)})" * (stretch.route == 0)
            where = tag("small", f"Most: {most:,} ", sentence(stretch.place, names), distance)
        mean = sum(counts) / playtest.settings.races
        rows.append([[name, where], f"{mean:,.1f}" if mean >= 0.1 else f"{mean:.1g}"])
    return table([None, "In a race"], rows, "listing")


def _names(playtest: Playtest) -> list[str]:
    return [each.name for each in playtest.places] + [each.name for each in playtest.branches]


def _branches(playtest: Playtest) -> Content:
    heads = ["Branch", "Taken", "Gain", "Of the lap", "In the races"]
    return [
        table(heads, [_branch(each) for each in playtest.branches], "listing"),
        note(
            "The gain is on a free road, and a minus is a loss. "
            "The gain in the races is known only where cars went both ways."
        ),
    ]


def _branch(branch: BranchUse) -> list[Content]:
    share = branch.taken / max(branch.visits, 1)
    meter = tag("span", tag("i", style=f"width:{percent(share)}"), class_="meter")
    raced = branch.raced_gain
    return [
        [named(branch.name), tag("small", branch.mode.capitalize())],
        [meter, f"{share:.0%}", tag("small", f"{branch.taken:,} of {branch.visits:,}")],
        signed(branch.gain, 2, "\xa0s"),
        signed(100.0 * branch.share, 1, "%"),
        "\N{EN DASH}" if raced is None else signed(raced, 2, "\xa0s"),
    ]


def _settings(playtest: Playtest) -> Content:
    settings = playtest.settings
    low, high = settings.competence
    values = {
        "races": str(settings.races),
        "seed": str(settings.seed),
        "cars": str(len(playtest.wins_by_slot)),
        "laps": str(settings.laps),
    }
    options = [f"--{name} {value}" for name, value in values.items()]
    options.append(f"--competence {low} {high}")
    terms = {name.capitalize(): value for name, value in values.items()}
    return [
        _terms(terms | {"Competence": f"{low:g} to {high:g}"}),
        tag("code", "trackwright playtest LEVEL", [[" ", tag("span", x)] for x in options]),
        note("The same level gives the same results. If it has several tracks, add --track."),
    ]
