"""What a car finds each face of the artist's things to be."""

import re
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Bools, Ints
from ...core.formats.model import Solid
from ...core.level import Surface
from ...core.materials import Material
from .bed import is_gentle
from .things import Thing
from .ways import SURFACES, Ways

SOLIDS: tuple[Solid | None, ...] = (*SURFACES, "wall", None)
"""A triangle's solid is given as its place here."""
_WALL, _NONE = SOLIDS.index("wall"), SOLIDS.index(None)
_TINY = 0.2  # Car lengths, as of a tuft of grass or a pebble.
_LOW = 0.05  # Car lengths, as of a kerb.
_PROP = 2.0  # Road widths. Nobody drives on anything narrower, unless it is low.
_WORDS: dict[Surface, str] = {
    "grass": "grass|lawn|turf|meadow|verge",
    "dirt": "dirt|gravel|sand|mud|soil|earth",
    "ice": "ice|snow",
    "asphalt": "asphalt|tarmac|concrete|pavement|road",
}


def usual_solids(thing: Thing, ground: Surface | None, cut_out: Sequence[bool], ways: Ways) -> Ints:
    """`ground` is a terrain's surface, and `cut_out` is for each material."""
    if thing.use != "auto":
        solid = _NONE if thing.use in ("seen", "out") else SOLIDS.index(thing.use)
        return np.full(len(thing.slots), solid)
    named = [SOLIDS.index(_surface_named(x) or ground or "asphalt") for x in thing.materials]
    surfaces = np.array(named)[thing.slots]
    if ground:
        return surfaces
    broad = thing.sizes[:, :2].max(axis=1) > _PROP * ways.width
    low = thing.sizes[:, 2] < _LOW * ways.car.length
    solids = np.where((broad | low)[thing.copies] & is_gentle(thing), surfaces, _WALL)
    tiny = (thing.sizes.max(axis=1) < _TINY * ways.car.length)[thing.copies]
    solids[tiny | np.array(cut_out)[thing.slots]] = _NONE
    return solids


def clear_road(thing: Thing, solids: Ints, among: Bools, ways: Ways) -> bool:
    """Let cars through what is on the road, and through all of a prop. Say if any stood up."""
    rows, crossing = np.flatnonzero((solids != _NONE) & among), np.zeros_like(among)
    triangles = thing.vertices[thing.corners[rows]]
    crossing[rows] = ways.crossed_by(triangles)
    flat = is_gentle(thing, either_side=True)[rows]
    solids[rows[flat][ways.lain_on_by(triangles[flat])]] = _NONE
    props = np.flatnonzero(thing.sizes[:, :2].max(axis=1) <= _PROP * ways.width)
    whole = np.isin(thing.copies, np.intersect1d(props, thing.copies[crossing]))
    solids[crossing | (whole & among)] = _NONE
    return bool(crossing.any())


def _surface_named(material: Material) -> Surface | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\d_]", " ", material.name)
    found = (x for x, words in _WORDS.items() if re.search(rf"\b({words})y?\b", spaced, re.I))
    return next(found, None)
