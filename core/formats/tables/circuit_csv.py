"""Circuit CSV: which form a file has, and its points in metres."""

import re
from dataclasses import replace

import numpy as np

from ...arrays import Floats, norm
from ...errors import TrackwrightError
from ...level import Level, Origin
from ...precision import far_axes
from ..format import Format, Loaded, Reader, Source
from ..globe import middle_of, to_metres
from ..limits import MOST_NODES, MOST_ROWS, limit
from ..lines.edge_lines import EdgeError
from ..origins import moved
from .centre_csv import Line, along_log, through_rows
from .columns import CIRCUIT_COLUMNS, CIRCUIT_FORMS, CIRCUIT_ORDERS, EDGE_FORMS, TIMED_LINE, WIDTHS
from .doubts import on_codes, refuse_other_up
from .log_csv import in_seconds, refuse_second_car, with_fixes
from .sides_csv import between_cones, between_edges, cone_roles, edge_roles
from .table import Table, left_out, read_columns, read_form, read_table

_DEGREES_ACROSS = 0.3
_FAR = 1000.0  # Metres, from where a smooth track's rounding would lose millimetres.


def read_circuit(source: Source) -> Loaded:
    table, is_log = _table(source)
    if table.columns.keys().isdisjoint({"x", "latitude"}):
        table = _stacked(table)
    origin, listed = None, table.rows
    if "latitude" in table.columns:
        table, origin = _projected(table)
    x, y = table.columns["x"], table.columns["y"]
    points = np.stack([x, y, table.columns.get("z", np.zeros_like(x))], axis=-1)
    if origin is None:
        _refuse_degrees(points)
        refuse_other_up(points, is_log)
    cones = cone_roles(table)
    roles = edge_roles(table) if cones is None else cones
    name, has_widths = source.path.stem, roles is not None or bool(table.columns.keys() & WIDTHS)
    doubts = [] if has_widths else on_codes(table, points)
    if roles is None and origin is None and not is_log:
        track, notes = through_rows(name, _line(source, table, points, False), has_widths)
        notes += doubts + _on_heights(table)
        return Loaded(Level((track,)), notes=tuple(notes), has_widths=has_widths)

    offset = np.where(far_axes(points, _FAR), points[0].round(), 0.0)
    points = points - offset
    try:
        if roles is None:
            refuse_second_car(table)
            track, notes = along_log(name, _line(source, table, points, True), _times(table))
        else:
            limit(len(points), 2 * MOST_NODES, "cones, or points of edges")
            between = between_edges if cones is None else between_cones
            track, notes = between(name, points, roles, table)
    except EdgeError as error:
        row = table.rows[norm(points - error.place).argmin()]
        raise TrackwrightError(error.problem.format(f"row {row}")) from None
    notes += doubts + left_out(listed[~np.isin(listed, table.rows)], "for having no fix")
    level = Level((track,))
    if offset.any():
        level = moved(level, tuple(offset.tolist()))
    level = replace(level, origin=origin)
    if origin and roles is None:  # The lowest fix of a noisy log lies under its road.
        level = moved(level, (0.0, 0.0, -min(node.position[2] for node in level.track().nodes)))
    return Loaded(level, notes=tuple(notes), has_widths=has_widths)


def _table(source: Source) -> tuple[Table, bool]:
    """And whether it is a log of x and y, to be made a circuit of the width that was asked for."""
    data = source.data
    found = read_columns(data, CIRCUIT_COLUMNS, CIRCUIT_ORDERS, CIRCUIT_FORMS)
    if "x" in found and not found & WIDTHS.keys():
        # Beside x and y, edges count only if they cannot be passed over. x_in is not in inches.
        edges = read_form(data, EDGE_FORMS, MOST_NODES)
        if edges and any(re.search(r"left|x[\W_]?in$", x.lower()) for x in edges.titles.values()):
            return edges, False
        if source.width_given and (log := read_form(data, [TIMED_LINE], MOST_ROWS)):
            return log, True
    most = (
        MOST_ROWS
        if "latitude" in found or ("t" in found and not found & WIDTHS.keys())
        else MOST_NODES
    )
    return read_table(data, CIRCUIT_COLUMNS, CIRCUIT_ORDERS, most, CIRCUIT_FORMS), False


def _stacked(table: Table) -> Table:
    """Two edges side by side as one after the other. The shorter has blank cells."""
    sides = (
        ("left", "right") if any("left" in name for name in table.columns) else ("inner", "outer")
    )
    parts = []
    for side in sides:
        own = {
            name.removeprefix(f"{side} "): values
            for name, values in table.columns.items()
            if name.startswith(side)
        }
        blank = np.isnan(list(own.values()))
        if len(partly := table.rows[blank.any(axis=0) & ~blank.all(axis=0)]):
            raise TrackwrightError(f"row {partly[0]} gives only part of the {side} edge's point")
        if "z" in table.columns and "z" not in own:
            own["z"] = table.columns["z"]
        parts.append(replace(table, columns=own).only(~blank[0]))
        if not len(parts[-1].rows):
            raise TrackwrightError(f"the {side} edge has no points")
    first, second = parts
    if first.columns.keys() != second.columns.keys():
        raise TrackwrightError("it gives the heights of one edge only; give both, or one 'z'")
    columns = {
        name: np.concatenate([part.columns[name] for part in parts]) for name in first.columns
    }
    columns["side"] = np.repeat([0.0, 1.0], [len(first.rows), len(second.rows)])
    rows = np.concatenate([first.rows, second.rows])
    return replace(
        table, columns=columns, rows=rows, labels={"side": list(sides)}, titles={"side": "side"}
    )


def _projected(table: Table) -> tuple[Table, Origin]:
    """With x, y and z about its middle, and resting on 0."""
    table = with_fixes(table)
    latitudes, longitudes = table.columns["latitude"], table.columns["longitude"]
    heights = table.columns.get("z", np.zeros_like(latitudes))
    origin = middle_of(latitudes, longitudes, float(heights.min()))
    x, y = to_metres(latitudes, longitudes, origin).T
    columns = table.columns | {"x": x, "y": y, "z": heights - heights.min()}
    return replace(table, columns=columns), origin


def _refuse_degrees(points: Floats) -> None:
    across, away = np.ptp(points[:, :2], axis=0).max(), np.abs(points[:, :2]).max()
    if 0.0 < across < _DEGREES_ACROSS and 10.0 * across < away <= 360.0:
        raise TrackwrightError(
            f"its x and y span only {across:.2g}, so they seem to be degrees; "
            "name those columns 'longitude' and 'latitude', and no others 'x' and 'y'"
        )


def _line(source: Source, table: Table, points: Floats, is_log: bool) -> Line:
    line = Line(points, *_half_widths(table, source.width, is_log), table.rows)
    if len(points) < 2:
        raise TrackwrightError("it has one row of numbers, and a road needs two")
    return line


def _on_heights(table: Table) -> list[str]:
    """The short names for height count only beside degrees."""
    names = [name for name in table.unread if re.match(r"(alt|ele|elev)(\b|_)", name.lower())]
    if not names or "z" in table.columns:
        return []
    return [f"The track is flat; to read {names[0][:40]!r} as heights, name it 'z'."]


def _times(table: Table) -> Floats | None:
    """A circuit can do without them, so times that are no use are no fault."""
    times = table.columns.get("t")
    if times is None or np.isnan(times).any():
        return None
    steps = np.diff(times := in_seconds(times))
    return times if steps.min() >= 0.0 and np.median(steps) > 0.0 else None


def _half_widths(table: Table, usual: float, is_log: bool) -> tuple[Floats, Floats]:
    columns, doubtful = table.columns, "width" if is_log else "width|left|right"
    if "right width" in columns and "left width" in columns:
        right, left = columns["right width"], columns["left width"]
    elif "right width" in columns or "left width" in columns:
        raise TrackwrightError("it gives the width to one side only; give both, or one 'width'")
    elif "width" in columns:
        right = left = columns["width"] / 2.0
    elif "t" in columns and not is_log:
        raise TrackwrightError(
            "it has times and no widths, so it is a run and not a circuit; "
            "to make a circuit along it, give --width"
        )
    elif unclear := [name for name in table.unread if re.search(doubtful, name.lower())]:
        raise TrackwrightError(
            f"the column {unclear[0][:40]!r} is not understood; "
            "name it 'width', 'right width' or 'left width'"
        )
    else:
        right = left = np.full(len(table.rows), usual / 2.0)
    if len(flat := table.rows[right + left <= 0.0]):
        raise TrackwrightError(f"the width in row {flat[0]} is not above 0")
    return right, left


FORMAT = Format(
    "circuit",
    "Circuit",
    Reader(
        noun="a circuit's CSV",
        suffixes=(".csv",),
        other_suffixes=(".tsv", ".txt"),
        read=lambda source, _: read_circuit(source),
    ),
)
