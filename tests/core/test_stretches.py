"""Edits leave each surface, span and barrier where it is on the road."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Node, compile_track
from trackwright.fields import field_of
from trackwright.track import edits, reshape
from trackwright.track.along import stretch
from trackwright.track.fixes import FIXES
from trackwright.track.simplify import simplify

WORDS = {"surface": ("dirt", "ice"), "span": ("bridge", "tunnel"), "barrier": ("left", "right")}
SWAPPED = np.array([0, 2, 1, 3])  # None, left, right and both.
BRANCHES = [[], [(0, 95)], [(130, 70), (80, 85), (30, 95), (-30, 95), (-80, 85), (-130, 70)]]


def marked(seed):
    dice = np.random.default_rng(seed)
    track = ring(24, 200.0)
    track = with_node(track, 24, next=None) if seed % 5 == 0 else track
    track = with_branch(track, 2, BRANCHES[seed % 3], 12)
    nodes = (
        replace(
            x, **{key: str(dice.choice(to)) for key, to in WORDS.items() if dice.uniform() < 0.2}
        )
        for x in track.nodes
    )
    return replace(track, nodes=tuple(nodes), shape=("straight", "smooth")[seed % 2])


def values(geometry):
    """As authored, since the mesh keeps a tunnel back from a junction."""
    nodes, sectors = geometry.track.nodes, geometry.sectors
    ends = zip(sectors.from_nodes, sectors.to_nodes, strict=True)
    rows = [stretch(nodes[source], nodes[target]) for source, target in ends]
    return np.array([[field_of(Node, x).words.index(row[x]) for x in WORDS] for row in rows])


def assert_kept(old, new, *, turned=False):
    """Halfway along each old link, the nearest sector of the same route has the same values."""
    before, after = compile_track(old), compile_track(new)
    found, counts = values(after), before.gates.counts
    if turned:
        found[:, 2] = SWAPPED[found[:, 2]]
    rows = np.cumsum(counts + 1) - counts // 2 - 1
    starts = after.centres[after.sectors.source, :2]
    spans = after.centres[after.sectors.target, :2] - starts
    offsets = before.sectors.corners[rows, None, :, :2].mean(axis=2) - starts
    shares = np.clip((offsets * spans).sum(axis=2) / (spans**2).sum(axis=1), 0.0, 1.0)
    gaps = np.linalg.norm(offsets - shares[..., None] * spans, axis=2)
    gaps[before.sectors.routes[rows, None] != after.sectors.routes] = np.inf
    assert found[gaps.argmin(axis=1)].tolist() == values(before)[rows].tolist()


def ids(track):
    return [node.id for node in track.nodes]


@pytest.mark.parametrize("seed", range(12))
def test_inserting_resampling_and_reversing(seed):
    track = marked(seed)
    links = dict(zip(edits.links_among(track, ids(track)), count(100)))
    assert_kept(track, edits.insert(track, links))
    for spacing in (20.0, 150.0):
        assert_kept(track, reshape.resample(track, ids(track), spacing, count(100)))
    assert_kept(track, edits.reverse(track), turned=True)
    assert_kept(track, edits.reverse(edits.reverse(track)))


@pytest.mark.parametrize("seed", range(6))
def test_simplifying(seed):
    assert_kept(marked(seed), simplify(marked(seed), 3.0))


@pytest.mark.parametrize("dirt", [(6,), (6, 7), (6, 7, 8)])
def test_simplifying_a_straight_branch_keeps_the_node_that_holds_its_surface(dirt):
    track = sprint([(-100, 0), (0, 0), (200, 150), (400, 0), (500, 0)])
    track = with_branch(track, 2, [(100, 0), (200, 0), (300, 0)], 4)
    for id_ in dirt:
        track = with_node(track, id_, surface="dirt")
    assert_kept(track, simplify(track, 5.0))


def test_reversing_adds_a_node_only_to_keep_a_branchs_last_link():
    track = with_branch(ring(24, 200.0), 2, BRANCHES[2], 12)
    assert ids(edits.reverse(with_node(track, 27, span="jump"), iter(()))) == ids(track)
    track = with_node(track, 30, span="jump")
    turned = edits.reverse(track, count(77))
    assert ids(turned) == [*ids(track), 77]
    assert_kept(track, turned)


def test_dissolving_within_a_stretch_and_extending_either_end():
    track = sprint([(x, 0) for x in range(0, 301, 50)])
    for id_ in (1, 2, 3, 6, 7):
        track = with_node(track, id_, span="tunnel", barrier="left")
    assert_kept(track, edits.dissolve(track, [2, 3, 5]))
    for end, x in ((1, -50.0), (7, 350.0)):
        longer = edits.extend(track, end, (x, 0.0, 0.0), 9)
        assert_kept(track, longer)
        assert values(compile_track(longer))[[0, -1]].tolist() == [[0, 2, 1]] * 2


def test_a_branch_that_becomes_the_way_on_keeps_its_surface():
    track = with_node(with_branch(ring(24, 200.0), 2, BRANCHES[1], 12), 25, surface="dirt")
    assert edits.node_of(edits.disconnect(track, [(2, 3)]), 2).surface == "dirt"
    assert edits.node_of(edits.disconnect(track, [(2, 25)]), 2).surface == "asphalt"


def test_of_two_nodes_in_one_place_the_one_that_stays_leads_on_as_before():
    track = with_node(sprint([(0, 0), (50, 0), (50, 0), (100, 0)]), 3, span="bridge")
    mended = FIXES["zero_length_sector"].mend(track, (2, 3), iter(()))
    assert [node.span for node in mended.nodes] == ["ground", "bridge", "ground"]
