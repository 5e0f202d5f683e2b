"""Fix All on a level whose script gave numpy arrays for positions."""

from dataclasses import replace

import numpy as np

import trackwright as tw
from support.towns import star
from support.tracks import ring, with_node


def with_arrays(items):
    return tuple(replace(each, position=np.array(each.position)) for each in items)


def test_arrays_are_mended_as_tuples_are():
    track, roads = ring(), star()
    track = with_node(track, 3, position=track.nodes[3].position)
    track = with_node(track, 9, position=(*track.nodes[8].position[:2], 40.0))
    roads = replace(roads, links=(*roads.links, roads.links[0]))
    expected = tw.fix_all(tw.Level((track,), roads))
    assert {each.track for each in expected.fixed} == {track.name, None}
    track = replace(track, nodes=with_arrays(track.nodes))
    roads = replace(roads, waypoints=with_arrays(roads.waypoints))
    assert tw.fix_all(tw.Level((track,), roads)) == expected
