"""The artist is told of a corner at which walls trap cars, and of no other."""

import cmath
import math
from dataclasses import replace

import pytest

from support.races import raced
from support.tracks import sprint
from trackwright import compile_track


def corner(degrees, **settings):
    """A sprint that turns by so much at node 3."""
    onward = [cmath.rect(each, math.radians(degrees)) for each in (100, 120)]
    return sprint([(-160, 0), (-100, 0), (0, 0), *((x.real, x.imag) for x in onward)], **settings)


def warnings(track):
    return [each for each in compile_track(track).diagnostics if each.code == "sharp_corner"]


@pytest.mark.parametrize(
    ("track", "traps"),
    [
        (corner(160, width=6, barrier="both"), True),
        (corner(130, width=6, barrier="both"), False),
        (corner(160, width=6), False),
        (replace(corner(160, width=6, barrier="both"), shape="smooth"), False),
    ],
)
def test_a_corner_that_traps_cars_has_a_warning(track, traps):
    cars = raced(track, cars=3, laps=1, record=False).results().cars
    assert any(not each.finished for each in cars) == bool(warnings(track)) == traps


@pytest.mark.parametrize("walls", [{"barrier": "left"}, {"span": "bridge"}, {"span": "tunnel"}])
def test_it_names_the_node_and_the_width_that_is_left(walls):
    (found,) = warnings(corner(170, **walls))
    assert (found.nodes, found.position) == ((3,), (0, 0, 0))
    assert "only 0.87 m wide" in found.message
