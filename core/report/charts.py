"""The charts. They are laid out across in percent, so their text keeps its size on a phone."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..playtesting.results import MEASURES, Estimate, Playtest
from ..playtesting.words import counted
from .labels import text_width
from .markup import Content, Markup, number, percent, shortened, tag
from .road import Scales
from .words import metres, round_step, seconds, signed

_MOST_LABELS = 20  # Under the columns of a chart, on a phone.
_FULL_BAR = 5  # The least count that fills a chart's height, so that a stray one looks small.
_MOST_DRIVERS = 24
_LONGEST_LABEL = 16  # Characters.


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float
    most: int = 5
    """Of its ticks."""

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def __call__(self, value: float) -> str:
        return percent(self.share(value))

    @property
    def ticks(self) -> list[float]:
        step = round_step((self.high - self.low) / self.most)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [each * step for each in range(first, last + 1)]

    def rule(self, value: float, kind: str = "rule") -> Markup:
        return tag("line", class_=kind, x1=self(value), x2=self(value), y2="100%")

    def labels(self, words: Callable[[float], str]) -> Markup:
        texts = [tag("text", words(each), x=self(each), y=14) for each in self.ticks]
        return tag("svg", texts, class_="axis", height=20, aria_hidden="true")


def note(*content: Content) -> Markup:
    return tag("p", content, class_="note")


def table(heads: Sequence[Content], rows: Sequence[Sequence[Content]], kind: str) -> Markup:
    """The first cell of a row is its heading."""
    body = [
        tag("tr", tag("th", first, scope="row"), [tag("td", each) for each in rest])
        for first, *rest in rows
    ]
    head = tag("tr", [tag("th", each, scope="col") for each in heads])
    return tag("table", tag("thead", head), tag("tbody", body), class_=kind)


def wins_by_slot(playtest: Playtest) -> Content:
    wins, (low, high) = playtest.wins_by_slot, playtest.fair_wins
    if len(wins) < 2:
        return note("A lone car has nobody to beat.")
    if not any(wins):
        return note("No car finished, so no slot won.")
    floor = 150.0  # Pixels from the top.
    unit = (floor - 18.0) / max(*wins, high)
    ceiling = floor - high * unit
    marks = [
        tag("rect", class_="band", y=ceiling, width="100%", height=(high - low) * unit),
        tag("line", class_="chance", x2="100%", y1=ceiling, y2=ceiling),
    ]
    every = math.ceil(len(wins) / _MOST_LABELS)
    for slot, count in enumerate(wins):
        x, top, odd = (
            percent((slot + 0.5) / len(wins)),
            floor - count * unit,
            not low <= count <= high,
        )
        width = min(0.62 / len(wins), 0.12)
        bar = tag(
            "rect",
            tag("title", f"Slot {slot + 1}: {counted(count, 'win')}"),
            x=percent((slot + 0.5) / len(wins) - width / 2.0),
            y=top,
            width=percent(width),
            height=count * unit,
        )
        value = tag("text", str(count), x=x, y=top - 5.0) if every == 1 or odd else None
        if count or value:
            marks.append(tag("g", bar, value, class_="bar odd" if odd else "bar"))
        if slot % every == 0:
            marks.append(tag("text", str(slot + 1), x=x, y=floor + 16.0))
    marks.append(tag("line", class_="base", x2="100%", y1=floor, y2=floor))
    said = f"Wins from each slot, pole first: {', '.join(map(str, wins))}"
    outside = [str(slot) for slot, count in enumerate(wins, 1) if not low <= count <= high]
    return [
        tag(
            "svg",
            marks,
            class_="chart crowded" if len(wins) > 12 else "chart",
            height=floor + 22.0,
            role="img",
            aria_label=said,
        ),
        note(
            f"Slot 1 is pole. The band is what chance alone gives a slot, 95 times in 100: "
            f"{low} to {high} wins. ",
            f"Outside it: slot{'s' * (len(outside) > 1)} {', '.join(outside)}."
            if outside
            else "Every slot is within it.",
        ),
    ]


def _range(axis: Axis, low: float, value: float, high: float, mark: Markup) -> Markup:
    return tag(
        "svg",
        map(axis.rule, axis.ticks),
        mark,
        tag("line", class_="range", x1=axis(low), x2=axis(high), y1="50%", y2="50%"),
        tag("circle", class_="dot", cx=axis(value), cy="50%", r=5),
        aria_hidden="true",
    )


def deciders(playtest: Playtest) -> Content:
    if len(playtest.wins_by_slot) < 2:
        return note("A lone car always comes first.")
    estimates = {"Skill": playtest.skill, "Grid slot": playtest.grid}
    least = min((each.low for each in estimates.values() if each), default=0.0)
    axis = Axis(min(math.floor(2.0 * least) / 2.0, 0.0), 1.0, 4)

    def plain(value: float) -> str:
        return signed(value, 2).lstrip("+")

    def cells(estimate: Estimate | None) -> list[Content]:
        if not estimate:
            return [tag("small", "Nothing to compare"), None]
        return [
            _range(axis, estimate.low, estimate.value, estimate.high, axis.rule(0.0, "base")),
            [
                tag("b", plain(estimate.value)),
                tag("small", f"{plain(estimate.low)} to {plain(estimate.high)}"),
            ],
        ]

    rows: list[list[Content]] = [[name, *cells(each)] for name, each in estimates.items()]
    ticks = axis.labels(lambda each: number(each).replace("-", "\N{MINUS SIGN}"))
    return [
        table([None, ticks, "Correlation"], rows, "ranges tall"),
        note(
            "At 1, the better driver, or the car that started ahead, always finishes ahead. "
            "At 0, it makes no difference. The line is where the true value lies, 95 times in 100."
        ),
    ]


def lap_times(playtest: Playtest) -> Content:
    times = [x for each in playtest.drivers for x in (each.best_lap, each.worst_lap) if x]
    if not times:
        return note("No driver completed a lap.")
    low, high = min(*times, playtest.road_lap), max(*times, playtest.road_lap)
    spare = max(0.04 * (high - low), 0.002 * high)
    axis = Axis(low - spare, high + spare, 4)
    rows: list[list[Content]] = []
    last, shown = len(playtest.drivers) - 1, min(len(playtest.drivers), _MOST_DRIVERS)
    for row in range(shown):
        driver = playtest.drivers[row * last // max(shown - 1, 1)]
        best, median, worst = driver.best_lap, driver.median_lap, driver.worst_lap
        cells: list[Content] = [tag("small", "No lap"), None]
        if best and median and worst:
            chart = _range(axis, best, median, worst, axis.rule(playtest.road_lap, "limit"))
            said = f"From {seconds(best)} to {seconds(worst)}"
            cells = [tag("div", chart, title=said), seconds(median)]
        rows.append([f"{driver.competence:.2f}", *cells, str(driver.wins)])
    heads = ["Driver", axis.labels(lambda each: f"{each:g}\xa0s"), "Median", "Wins"]
    return [
        table(heads, rows, "ranges"),
        note(
            "Drivers by competence, the worst first. Each line runs from the best lap to the "
            "worst, and the dot is the median. The dashed line is the quickest lap on the road, "
            f"{seconds(playtest.road_lap)}.",
            f" These are {shown} of {last + 1:,} drivers." if shown <= last else None,
        ),
    ]


def lap_axis(playtest: Playtest) -> Axis:
    main = [each for each in playtest.stretches if each.route == 0]
    return Axis(main[0].start, main[-1].end, 7)


def along_the_lap(playtest: Playtest, scales: Scales) -> Content:
    main = [each for each in playtest.stretches if each.route == 0]
    axis = lap_axis(playtest)
    places = sorted((x.station, x.name) for x in playtest.places if x.route == 0)
    names = list(_names(axis, places))
    strips: list[Content] = [tag("div", [each for _, each in names], class_="names")] * bool(names)
    for kind, scale in scales.items():
        most = max(each.counts[kind] for each in main)
        paths = [""] * len(scale.steps)
        for stretch in main:
            if count := stretch.counts[kind]:
                left, right = (1000.0 * axis.share(x) for x in (stretch.start, stretch.end))
                height = max(round(100.0 * count / max(most, _FULL_BAR)), 4)
                wide = number(max(round(right - left, 1), 2.0))
                paths[scale.index(count)] += f"M{left:.1f} 100v-{height}h{wide}v{height}z"
        bars = tag(
            "svg",
            [tag("path", class_=f"step{step}", d=path) for step, path in enumerate(paths) if path],
            viewBox="0 0 1000 100",
            preserveAspectRatio="none",
        )
        said = f"up to {most:,} on a stretch" if most else "none"
        rules = [axis.rule(station) for station, _ in names]
        strips += [
            tag("h3", MEASURES[kind], " ", tag("small", said)),
            tag("svg", rules, bars, class_="strip", height=56 if most else 8, aria_hidden="true"),
        ]
    return [
        tag("div", strips, axis.labels(metres), class_="along"),
        note(
            "The main route from the start, in the map's colours. Each measure has its own scale.",
            " The map shows the branches too." * bool(playtest.branches),
        ),
    ]


def _names(axis: Axis, places: Sequence[tuple[float, str]]) -> Iterator[tuple[float, Markup]]:
    """In two rows, as many as fit on a page, and of those as many as fit on a phone."""
    page, phone = [-1.0, -1.0], [-1.0, -1.0]  # How far each row is filled.
    for station, name in places:
        text, at = shortened(name, _LONGEST_LABEL), axis.share(station)
        width = text_width(text) + 8.0
        # One near the end runs back from its place.
        back = at + width / 290.0 > 1.0
        wide, narrow = (
            (at - back * width / x, at + (not back) * width / x) for x in (640.0, 290.0)
        )
        rows = [row for row in (0, 1) if wide[0] >= page[row]]
        if rows:
            row = min(rows, key=lambda each: narrow[0] < phone[each])
            fits = narrow[0] >= phone[row]
            page[row], phone[row] = wide[1], narrow[1] if fits else phone[row]
            side = f"right:{percent(1.0 - at)}" if back else f"left:{percent(at)}"
            kinds = f"row{row}" + " back" * back + " wide" * (not fits)
            yield station, tag("span", tag("bdi", text), class_=kinds, style=side)
