"""Whether a whole road is too small for its car, as a model of a circuit is for a real one."""

from dataclasses import replace

import numpy as np

from ..level import VEHICLES, Track
from ..precision import stored, stored_number
from .shapes import preset_for, suited


def smaller_preset(track: Track, abreast: int = 1) -> str | None:
    """The car that suits the road, if most of that has no room for so many of the track's own."""
    widths, car = [node.width for node in track.nodes], stored(track.vehicle).width
    if not widths or not 0.0 < (width := float(np.median(widths))) < abreast * car:
        return None
    name = preset_for(width)
    return name if VEHICLES[name].width < min(width, car) else None


def with_fitting_car(track: Track, abreast: int = 1) -> Track:
    """With that car, and a run-off to suit unless one was set. Otherwise the same track."""
    if not (name := smaller_preset(track, abreast)):
        return track
    chosen = track.run_off != Track().run_off
    run_off = track.run_off if chosen else stored_number(suited(track).run_off)
    return replace(track, vehicle=VEHICLES[name], run_off=run_off)
