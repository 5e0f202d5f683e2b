"""GPX: a log or a route as a track."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats, norm
from ...errors import TrackwrightError
from ...level import Level, Track
from ...series import filled
from ..format import Format, Loaded, Reader, Source
from ..globe import middle_of, to_metres
from ..limits import limit
from ..lines.several_tracks import MOST_TRACKS, distinct_names, several_note
from ..origins import moved, positions_of
from .gpx_text import Piece, read_pieces, rows_of, times_of
from .logged_line import track_from_line
from .trail import REACH

_PAUSE = 30.0  # Seconds without fixes, after which a log may be of somewhere else.
_LOST = 3000.0  # Metres between two segments of one drive.
_SAMPLES = 100
_LONGEST_NAME = 60


def read_gpx(source: Source) -> Loaded:
    """A track for each road. Segments and tracks that continue or repeat each other are one."""
    pieces, notes = read_pieces(source.data)
    everywhere = rows_of(pieces)
    origin = middle_of(everywhere[:, 0], everywhere[:, 1])
    plan = to_metres(everywhere[:, 0], everywhere[:, 1], origin)
    ground = float(filled(everywhere[:, 2]).min())
    lines = _by_road(pieces, plan)
    limit(len(lines), MOST_TRACKS, "separate tracks")
    tracks: list[Track] = []
    lines.sort(key=lambda line: line[1].start - line[1].stop)
    names = distinct_names(first.name[:_LONGEST_NAME] or source.path.stem for first, _ in lines)
    for (first, span), name in zip(lines, names, strict=True):
        rows = everywhere[span]
        points = np.column_stack([plan[span], rows[:, 2] - ground])
        times = None if first.is_route else times_of(rows)  # A planner makes a route's times up.
        try:
            track, said = track_from_line(name, points, source.width, times)
        except TrackwrightError as error:
            if not tracks:
                raise
            notes.append(f"The {_kind(first)} {first.number} is left out: {error}.")
            continue
        tracks.append(track)
        notes += [f"{name}: {each}" if len(lines) > 1 else each for each in said]
    notes += several_note(tracks)
    level = Level(tuple(tracks), origin=replace(origin, position=(0.0, 0.0, ground)))
    level = moved(level, (0.0, 0.0, -float(positions_of(level)[:, 2].min())))
    return Loaded(level, notes=tuple(notes), has_widths=False)


def _kind(piece: Piece) -> str:
    return "route" if piece.is_route else "track"


def _by_road(pieces: list[Piece], plan: Floats) -> list[tuple[Piece, slice]]:
    """The first piece of each road, and the rows of all its pieces."""
    stop = len(pieces[0].rows)
    lines = [(pieces[0], slice(0, stop))]
    for before, after in pairwise(pieces):
        start, stop = stop, stop + len(after.rows)
        first, span = lines[-1]
        if _carries_on(before, after, plan[span], plan[start:stop]):
            lines[-1] = first, slice(span.start, stop)
        else:
            lines.append((after, slice(start, stop)))
    return lines


def _carries_on(before: Piece, after: Piece, road: Floats, more: Floats) -> bool:
    """Whether it begins where the road so far ends, follows it closely in time, or is on it."""
    if norm(road[-1] - more[0]) < 2.0 * REACH:
        # Routes that share a start are layouts, and only an open one can be carried on.
        return not before.is_route or bool(norm(road[-1] - road[0]) > 2.0 * REACH)
    if before.is_route:
        return False
    if 0.0 <= after.rows[0, 3] - before.rows[-1, 3] < _PAUSE:
        return True
    if before.number == after.number:  # GPX starts a segment wherever the signal was lost.
        return bool(norm(road[-1] - more[0]) < _LOST)
    road, more = road[:: len(road) // (20 * _SAMPLES) + 1], more[:: len(more) // _SAMPLES + 1]
    step = np.median(norm(np.diff(road, axis=0))) if len(road) > 1 else 0.0
    return bool(np.median(norm(more[:, None] - road).min(axis=1)) < REACH + step / 2.0)


FORMAT = Format(
    "gpx",
    "GPX",
    Reader(noun="a GPS log", suffixes=(".gpx",), read=lambda source, _: read_gpx(source)),
)
