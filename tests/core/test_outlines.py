"""Joining, rounding and triangulating flat shapes, against shapely."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from trackwright.city import outlines

# Whole metres and eighths of a turn, so that edges and corners often coincide.
boxes = st.tuples(
    *[st.integers(-4, 4).map(lambda n: 5 * n)] * 2, st.integers(1, 6), st.integers(0, 7)
)


def box(x, y, length, eighths):
    corners = np.array([-2.5j, 5 * length - 2.5j, 5 * length + 2.5j, 2.5j]) - 0.1
    return complex(x, y) + corners * np.exp(1j * np.pi * eighths / 4)


def polygon(loop):
    return shapely.Polygon(np.column_stack([loop.real, loop.imag]))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(boxes, min_size=1, max_size=10))
def test_the_triangles_of_a_union_cover_it_once(rows):
    shapes = [box(*row) for row in rows]
    loops = outlines.union(shapes)
    faces = np.concatenate(loops)[outlines.triangles(loops, np.empty(0, complex))]
    covered = shapely.union_all([polygon(face) for face in faces], grid_size=1e-6)
    assert min(map(outlines.area, faces)) > -1e-6
    assert sum(map(outlines.area, faces)) == pytest.approx(covered.area, abs=1e-2)
    wanted = shapely.union_all([polygon(each) for each in shapes], grid_size=1e-6)
    assert covered.buffer(0.02).contains(wanted)
    assert (covered - wanted).buffer(-0.85).is_empty  # Only slivers are filled.


def test_a_cut_takes_ground_away_from_all_the_shapes():
    loops = outlines.union([box(0, 0, 6, 0), box(0, 0, 6, 0)], [box(15, -10, 4, 2)])
    assert [outlines.area(each) for each in loops] == pytest.approx([62.5, 62.5], abs=0.6)


def test_an_inner_corner_becomes_a_quarter_circle():
    ell = np.array([0, 20, 20 + 5j, 5 + 5j, 5 + 20j, 20j])
    curve = np.setdiff1d(outlines.filleted(ell, 4.0), ell)
    assert len(curve) > 5
    assert np.abs(curve - (9 + 9j)) == pytest.approx(4.0, abs=0.01)
