"""The map, with its choice of measure, its pins and its key."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..playtesting.results import MEASURES, Playtest
from ..playtesting.words import counted
from .charts import lap_axis
from .frame import WIDTH, Frame, evenly, lengths, line, points_at
from .labels import Room, text_width
from .markup import Content, Markup, number, percent, shortened, tag
from .road import Road, Scales, chequers, trail
from .words import metres, round_step, seconds

_LONGEST_LABEL = 22  # Characters.
_PIN = np.array([12.0, 12.0])  # Pixels from its middle to its sides.
_PIN_GAPS = np.array([12.0, 22.0, 36.0, 54.0])
_NAME_GAPS = np.array([1.0, 6.0, 12.0])


def track_map(playtest: Playtest, scales: Scales) -> Content:
    cuts = [
        *playtest.tempting,
        *playtest.minor,
        *(playtest.exploit.cuts if playtest.exploit else ()),
    ]
    points = [point for each in playtest.stretches for point in (*each.left, *each.right)]
    points += [point for cut in cuts for point in cut.path]
    frame = Frame(np.array([*points, *(each.position for each in playtest.findings)]))
    road = Road(playtest.stretches, frame)
    drawn = np.concatenate([road.outline(), *(evenly(frame(cut.path), 6.0) for cut in cuts)])
    picture = tag(
        "svg",
        road.draw(scales, frame(playtest.exploit.path) if playtest.exploit else None),
        _cuts(playtest, frame),
        map(chequers, road.gates.values()),
        viewBox=f"0 0 {number(WIDTH)} {frame.height}",
        role="img",
        aria_label="The track from above",
    )
    totals = {kind: sum(each.counts[kind] for each in playtest.stretches) for kind in MEASURES}
    first = next((kind for kind in MEASURES if totals[kind]), "pass")
    # The style sheet reaches all that follows a checked button, so the page needs no script.
    return [
        [
            tag("input", type="radio", name="measure", id=x, checked="" if x == first else None)
            for x in MEASURES
        ],
        tag(
            "div",
            [tag("label", MEASURES[x], " ", tag("b", f"{totals[x]:,}"), for_=x) for x in MEASURES],
            class_="switch",
        ),
        tag("div", picture, _labels(playtest, frame, road, Room(frame, drawn)), class_="map"),
        _legends(playtest, scales),
        tag("ul", _key(playtest), class_="key"),
    ]


def _cuts(playtest: Playtest, frame: Frame) -> Iterator[Markup]:
    for cut in playtest.tempting:
        said = f"A tempting cut, which would gain {seconds(cut.gain)}"
        yield trail("tempting", line(frame(cut.path)), said)
    for cut in playtest.minor:
        yield trail("minor", line(frame(cut.path)), f"A minor cut, which gains {seconds(cut.gain)}")
    for cut in playtest.exploit.cuts if playtest.exploit else ():
        yield trail("cut", line(frame(cut.path)), f"This cut gains {seconds(cut.gain)}")


def _labels(playtest: Playtest, frame: Frame, road: Road, room: Room) -> Iterator[Markup]:
    bar = round_step(0.08 * WIDTH / frame.scale)
    room.reserve(np.array([0.0, frame.height]), np.array([90.0, 28.0]))
    yield tag(
        "span", metres(bar), class_="scale", style=f"width:{percent(bar * frame.scale / WIDTH)}"
    )
    points = [frame(each.position) for each in playtest.findings]
    for point in points:
        room.reserve(point, np.array([3.0, 3.0]))
    pins = []
    for count, (finding, point) in enumerate(zip(playtest.findings, points, strict=True), 1):
        offset = room.find(point, _PIN, _PIN_GAPS).offset
        room.reserve(point, _PIN, offset)
        x, y = offset.tolist()
        stem = f"--r:{math.hypot(x, y):.0f}px;--a:{math.degrees(math.atan2(y, x)):.0f}deg"
        badge = tag(
            "a",
            str(count),
            class_="badge",
            href=f"#finding-{count}",
            aria_label=f"Finding {count}",
        )
        style = f"{frame.css(point)};{stem};--x:{number(x)}px;--y:{number(y)}px"
        pins.append(
            tag("span", badge, class_=f"pin {finding.severity}", id=f"pin-{count}", style=style)
        )
    clear = 0.5 * road.width
    for word, gate in road.gates.items():
        yield from _name(word, gate.mean(axis=0), "line", frame, room, clear + 6.0)
    for place in playtest.places:
        point, namesake = frame(place.position), road.gates.get(place.name.capitalize())
        if namesake is None or math.dist(point, namesake.mean(axis=0)) > road.width:
            yield from _name(place.name, point, "named", frame, room, clear)
    # The distances of the chart along the lap, which a track without names is read by.
    for station in filter(None, lap_axis(playtest).ticks):
        for piece in road.pieces:
            stretch = piece.stretch
            if stretch.route == 0 and stretch.start <= station < stretch.end:
                share = (station - stretch.start) / (stretch.end - stretch.start)
                point = points_at(piece.middle, share * lengths(piece.middle)[-1])
                yield from _name(metres(station), point, "distance", frame, room, clear)
    yield from reversed(pins)  # The worst on top.


def _name(
    name: str, point: Floats, kind: str, frame: Frame, room: Room, clear: float
) -> Iterator[Markup]:
    text = shortened(name, _LONGEST_LABEL)
    half = np.array([text_width(text) / 2.0 + 3.0, 8.0])
    spot = room.find(point, half, _NAME_GAPS, clear, optional=kind != "line")
    if not (spot.fits_wide or kind == "line"):
        return
    room.reserve(point[:2] + spot.aside, half, spot.offset)
    (x, y), (across, down) = spot.offset.tolist(), (100.0 / WIDTH * spot.aside).tolist()
    # Fonts differ, so it is held by the end that is nearest to its place.
    held = float(np.clip(-x / half[0], -1.0, 1.0))
    style = (
        f"left:{number(across)}cqw;top:{number(down)}cqw;max-width:{2.3 * half[0]:.0f}px;translate:"
        f"calc({number(x + held * half[0])}px - {percent((1.0 + held) / 2.0)}) {y - half[1]:.0f}px"
    )
    on_phone = kind == "line" or (kind == "named" and spot.fits_narrow)
    yield tag(
        "span",
        tag("bdi", text, style=style),
        class_=f"place {kind}" + " wide" * (not on_phone),
        style=frame.css(point),
    )


def _legends(playtest: Playtest, scales: Scales) -> Iterator[Markup]:
    races = counted(playtest.settings.races, "race")
    for kind, scale in scales.items():
        yield tag(
            "div",
            tag("p", tag("b", MEASURES[kind]), f" on each stretch, in {races}"),
            tag("ol", [tag("li", x.label, class_=f"step{n}") for n, x in enumerate(scale.steps)]),
            class_=f"legend of-{kind}",
        )


def _key(playtest: Playtest) -> Iterator[Markup]:
    def entry(sample: Markup, words: str) -> Markup:
        return tag("li", tag("svg", sample, width=30, height=14, aria_hidden="true"), words)

    yield entry(tag("path", class_="arrow", d="M22 7 8 1l3 6-3 6z"), "Direction of driving")
    if playtest.exploit:
        yield entry(trail("lap", "M2 7h26"), "The cheat's lap")
        yield entry(trail("cut", "M2 7h26"), "A cheat")
    if playtest.minor:
        yield entry(trail("minor", "M2 7h26"), "A minor cut")
    if playtest.tempting:
        yield entry(trail("tempting", "M2 7h26"), "A cut that the rules punish")
