"""Finding the road in a mesh that is nothing but road, with no nodes to start from."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, norm
from ..errors import TrackwrightError
from ..track.shapes import polyline_length
from .choice import Survey
from .sections import measure
from .sheet import CELLS_PER_WIDTH, Scenery, Sheet
from .ways import Lattice, long_runs

_SHORTEST = 2.5  # In its own widths. Anything stubbier is no road.
_SCRAP = 0.1  # A share of the longest road. A shorter piece is something that lies beside it.
_SAMPLES = 400


@dataclass(frozen=True, eq=False)
class Road:
    ribbon: Floats
    closed: bool
    covered: float
    """The share of its piece of the mesh that it runs over. Side roads make that less."""


def roads_in(name: str, scenery: Scenery) -> list[Road]:
    """The longest way along each separate piece. It starts and runs as the faces' order does."""
    survey, everything = Survey(scenery), np.ones(len(scenery.objects), np.bool_)
    width, size = survey.usual_width(), np.ptp(scenery.triangles[..., :2], axis=(0, 1))
    roads: list[Road] = []
    if 0.0 < _SHORTEST * width < norm(size):
        sheet = Sheet(scenery, width)
        lattice = Lattice(sheet, everything)
        tours = list(lattice.tours(_SHORTEST * CELLS_PER_WIDTH))
        longest = max((len(cells) for cells, _, _ in tours), default=0)
        for cells, closed, covered in tours:
            line = lattice.points[cells]
            if len(cells) < _SCRAP * longest or _is_under(line, roads, width):
                continue
            own = _without_verges(survey, line, sheet, closed)
            try:
                rows = measure(own, line, closed=closed).rows
            except TrackwrightError as error:
                raise _no_road(name) from error
            ribbon = _in_order(rows, scenery, closed)
            if polyline_length(ribbon, closed=closed) > _SHORTEST * np.median(ribbon[:, 3]):
                roads.append(Road(ribbon, closed, covered))
    if not roads:
        raise _no_road(name)
    return roads


def _no_road(name: str) -> TrackwrightError:
    return TrackwrightError(
        f"{name} is not shaped like a road; in Edit Mode select the road's faces, "
        "or select one edge loop or one strip of quads."
    )


def _is_under(line: Floats, roads: list[Road], width: float) -> bool:
    """Whether it is the underside, the roof or the raised pavement of a road already found."""
    spots = line[:: max(len(line) // 20, 1), None]
    return any(np.median(norm(x.ribbon[:, :3] - spots).min(axis=1)) < width for x in roads)


def _without_verges(survey: Survey, line: Floats, whole: Sheet, closed: bool) -> Sheet:
    """Only the materials that the middle of the road is made of, so not the kerbs."""
    choice = survey.choose(line, whole.width, closed=closed)
    if choice is None or choice.patches.all():
        return whole
    road = choice.patches | long_runs(whole.patches[whole.deck(line)[0]], len(choice.patches))
    return Sheet(survey.scenery.only(road), choice.width)


def _in_order(ribbon: Floats, scenery: Scenery, closed: bool) -> Floats:
    middles = scenery.triangles[:: max(len(scenery.triangles) // _SAMPLES, 1)].mean(axis=1)
    rows = np.array([np.linalg.norm(ribbon[:, :3] - each, axis=1).argmin() for each in middles])
    steps, count = np.diff(rows), len(ribbon)
    if closed:
        steps = (steps + count // 2) % count - count // 2
        first = np.linalg.norm(ribbon[:, :3] - scenery.triangles[0, 0], axis=1).argmin()
        ribbon = np.roll(ribbon, -first, axis=0)
    if np.sign(steps).sum() >= 0:
        return ribbon
    turned: Floats = np.roll(ribbon[::-1], int(closed), axis=0) * (1.0, 1.0, 1.0, 1.0, -1.0)
    return turned
