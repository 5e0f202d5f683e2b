"""What any file may lack and an option supplies: a width, a car, a scale and a place."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..level import USUAL_WIDTH, VEHICLE_CHOICES, VEHICLES, Level, Track, Vehicle
from ..mending.telling import new_car
from ..precision import UNROUNDED
from ..scale import scale_of
from ..track.fit_of_car import smaller_preset, with_fitting_car
from .format import Loaded
from .options import Option
from .origins import FAR, recentred, scaled

OPTIONS = (
    Option(
        "width",
        "number",
        label="Width",
        description="The road's width in metres, for a file that gives none. Zero uses 10, "
        "or 1 for a model car",
        help="the road's width in metres, for a file that gives none (default: 10, or 1 for a "
        "model car)",
        usual_most=30.0,
        remembered=False,
    ),
    Option(
        "vehicle",
        "choice",
        "auto",
        label="Vehicle",
        description="The car that races on the tracks",
        help="a preset in place of the track's car",
        choices=(
            ("auto", "From the File", "The file's own car, or else the touring car"),
            *VEHICLE_CHOICES,
        ),
        remembered=False,
    ),
    Option(
        "scale",
        "number",
        1.0,
        label="Scale",
        description="Multiply the file's places and widths by this. The car keeps its size",
        help="multiply the file's places and widths by this",
        usual_most=100.0,
        remembered=False,
    ),
    Option(
        "recentre",
        "flag",
        False,
        help="move a far-off level of Trackwright's own to the origin, as other files are",
    ),
)

_WIDEST = 200.0  # Metres. A wider road is in some smaller unit.
_SMALLEST = 3.0  # Road widths across a whole track.


def width_to_read(options: Mapping[str, Any]) -> float:
    """In the file's own metres, for a road that it gives no width."""
    car = VEHICLES.get(options["vehicle"])
    usual = USUAL_WIDTH * (scale_of(car.length).metres if car else 1.0)
    return float((options["width"] or usual) / options["scale"])


def supplied(
    loaded: Loaded,
    options: Mapping[str, Any],
    chosen: Callable[[Level], Track] | None = None,
    *,
    to_mend: bool = False,
) -> Loaded:
    """The level with the options applied. `chosen` picks the only track that gets the car."""
    level, factor = loaded.level, options["scale"]
    if factor != 1.0:
        level = scaled(level, factor)
        if not loaded.own:  # A run-off that no file gave suits the car, whatever the file's unit.
            level = replace(
                level, tracks=tuple(map(_usual_run_off, loaded.level.tracks, level.tracks))
            )
    if options["vehicle"] in VEHICLES:
        only = chosen(level) if chosen else None
        tracks = (
            _with_car(each, options["vehicle"], loaded.own) if not only or each is only else each
            for each in level.tracks
        )
        level = replace(level, tracks=tuple(tracks))
    # A narrow road with a car that somebody chose may be meant so.
    abreast = 1 if loaded.own or options["vehicle"] in VEHICLES else 2
    if to_mend:
        fitted = tuple(with_fitting_car(each, abreast) for each in level.tracks)
        pairs = zip(level.tracks, fitted, strict=True)
        loaded = replace(loaded, fixed=tuple(new_car(a, b) for a, b in pairs if a is not b))
        level = replace(level, tracks=fitted)
    notes = (*loaded.notes, *_on_width(loaded, options), *_on_size(level, loaded, options, abreast))
    notes += tuple(_on_lanes(level, factor))
    loaded = replace(loaded, level=level, notes=notes, scale=factor)
    return at_the_origin(loaded) if options["recentre"] else loaded


def at_the_origin(loaded: Loaded) -> Loaded:
    """Moved there, if it is far off. A level of our own may be part of a large world."""
    if (level := recentred(loaded.level, UNROUNDED if loaded.own else FAR)) is loaded.level:
        return loaded
    before, after = ((x.origin.position if x.origin else (0.0,) * 3) for x in (loaded.level, level))
    x, y, z = np.subtract(after, before).tolist()
    note = f"It lies far from the origin, so the point ({x:.0f}, {y:.0f}, {z:.0f}) was moved there."
    return replace(loaded, level=level, notes=(*loaded.notes, note), offset=(x, y, z))


def _usual_run_off(read: Track, track: Track) -> Track:
    return replace(track, run_off=read.run_off) if read.run_off == Track().run_off else track


def _with_car(track: Track, name: str, own: bool) -> Track:
    car = VEHICLES[name]
    if not own and track.run_off == Track().run_off:
        track = replace(track, run_off=round(track.run_off * scale_of(car.length).metres, 6))
    return replace(track, vehicle=car)


def _on_width(loaded: Loaded, options: Mapping[str, Any]) -> Iterator[str]:
    if options["width"] and loaded.has_widths:
        yield "The file has widths of its own, so --width was not used."
    elif loaded.level.tracks and not (options["width"] or loaded.has_widths):
        width = width_to_read(options) * options["scale"]
        yield f"Where the file gives no width the road is {width:g} m wide; --width sets another."


def _on_lanes(level: Level, factor: float) -> Iterator[str]:
    narrowest = min((link.lane_width for link in level.roads.links), default=np.inf)
    if factor < 1.0 and narrowest < Vehicle().width:
        yield (
            f"At this scale lanes are as narrow as {narrowest:.2g} m, and traffic's cars stay "
            f"{Vehicle().width:g} m wide; use a larger --scale to run traffic."
        )


def _on_size(
    level: Level, loaded: Loaded, options: Mapping[str, Any], abreast: int
) -> Iterator[str]:
    """For the first track whose size does not suit its car."""
    for track in (each for each in level.tracks if len(each.nodes) > 1):
        width, car = float(np.median([node.width for node in track.nodes])), track.vehicle.width
        across = float(np.ptp([node.position[:2] for node in track.nodes], axis=0).max())
        if 0.0 < width < abreast * car:
            ways = [f"--vehicle {name}"] if (name := smaller_preset(track, abreast)) else []
            factor = float(f"{options['scale'] * USUAL_WIDTH / width:.2g}")
            enlarge = f"--scale {factor:g} for a full-size road"
            ways.append(enlarge if loaded.has_widths else "a larger --width")
            yield (
                f"The road of {track.name} is {width:.3g} m wide, too small for a car of "
                f"{car:.3g} m; try {', or '.join(ways)}."
            )
        elif not loaded.own and width > _WIDEST:
            yield f"The road of {track.name} is {width:,.0f} m wide; --scale suits other units."
        elif not loaded.has_widths and across < _SMALLEST * width:
            model = "" if track.vehicle == VEHICLES["model"] else "--vehicle model, "
            yield (
                f"{track.name} is only {across:.3g} m across, too small for a road of {width:.3g} "
                f"m; try {model}a smaller --width, or a larger --scale."
            )
        else:
            continue
        return
