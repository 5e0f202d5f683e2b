"""Circuit CSV: a row for each point of a line along the road, with the widths beside it."""

import re

import numpy as np

from ..arrays import Floats, rightward, unit
from ..errors import TrackwrightError
from ..level import Level, Node
from .centre_line import leads_back, linked, repeats_first
from .columns import CIRCUIT_COLUMNS, CIRCUIT_ORDERS
from .format import Format, Loaded, Reader
from .limits import MOST_NODES
from .table import Table, read_table

_DECIMALS = 6


def read_circuit(data: bytes, name: str) -> Level:
    """Each node sits midway between its row's edges, and faces so that they stay where they are."""
    table = read_table(data, CIRCUIT_COLUMNS, CIRCUIT_ORDERS, MOST_NODES)
    x, y = table.columns["x"], table.columns["y"]
    points = np.stack([x, y, table.columns.get("z", np.zeros_like(x))], axis=-1)
    right, left = _half_widths(table)
    if len(points) < 2:
        raise TrackwrightError("it has one row of numbers, and a road needs two")
    repeated = repeats_first(points)
    if repeated:
        points, right, left = points[:-1], right[:-1], left[:-1]
    closed = repeated or leads_back(points)
    padded = np.pad(points, ((1, 1), (0, 0)), "wrap" if closed else "edge")
    forward = unit(padded[2:] - padded[:-2])
    points[:, :2] += rightward(forward) * ((right - left) / 2.0)[:, None]
    headings = np.degrees(np.arctan2(forward[:, 1], forward[:, 0]))
    rows = (np.column_stack([points, right + left, headings]).round(_DECIMALS) + 0.0).tolist()
    nodes = [
        Node(i, (x, y, z), width, heading=heading)
        for i, (x, y, z, width, heading) in enumerate(rows, 1)
    ]
    return Level((linked(name, nodes, closed),))


def _half_widths(table: Table) -> tuple[Floats, Floats]:
    columns = table.columns
    if "right width" in columns and "left width" in columns:
        right, left = columns["right width"], columns["left width"]
    elif "right width" in columns or "left width" in columns:
        raise TrackwrightError("it gives the width to one side only; give both, or one 'width'")
    elif "width" in columns:
        right = left = columns["width"] / 2.0
    elif unclear := [name for name in table.unread if re.search("width|left|right", name.lower())]:
        raise TrackwrightError(
            f"the column {unclear[0][:40]!r} is not understood; "
            "name it 'width', 'right width' or 'left width'"
        )
    elif "t" in columns:
        raise TrackwrightError("it has times and no widths, so it is a run and not a circuit")
    else:
        right = left = np.full(len(table.rows), Node(0, (0.0, 0.0, 0.0)).width / 2.0)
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
        read=lambda source, _: Loaded(read_circuit(source.data, source.path.stem)),
    ),
)
