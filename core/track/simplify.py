"""Turning a dense track into a few smooth nodes."""

import itertools
import math
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, norm, running_total
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..level import Node, Track
from . import along
from .checks import BLOCKING
from .edits import carried, redirect
from .geometry import TrackGeometry, compile_track
from .gradients import first_sectors
from .insertion import unsteered
from .reshape import anchored
from .routes import NONE
from .spacing import BANK, WIDTH, Z

_CORNER = math.radians(20.0)  # A straight track's lesser turns are rounded.
_FACET = math.radians(50.0)  # The same on a polygon that stands for a curve.
_ALONE = 4.0  # Times the turn at the nodes beside it.
_STEP = 1.0  # Widths between the places where a long link is compared, and may gain a node.
_MOST_STEPS = 32
_MARGIN = 0.995  # Of the tolerance, since a miss is measured at the middle, and not at the edges.
_CLOSEST = 0.4  # In widths.
_NEAR = 9  # The places around a pinch at which nodes are tried.
_RELAID = (0.5, 0.75, 1.0, 1.5)  # Widths to each side of a pinch where nodes are laid afresh.
_MOST_RELAID = 6
_MOST_RELIEFS = 24
_GRAIN = 20  # Steps to a tolerance. A lesser gain is not worth a node.
_STRIDE = 5  # Nodes so far apart hardly affect each other, so they can be tried at one time.
_SLIDES = (0.3, -0.3, 0.12, -0.12)  # Of a link.


def simplify(
    track: Track,
    tolerance: float,
    ids: Collection[int] | None = None,
    keep: Collection[int] = (),
    new_ids: Iterator[int] | None = None,
    *,
    height_share: float = 1.0,
    full_width: bool = False,
) -> Track:
    """A smooth track whose edges stay within `tolerance` metres of this one's, across and up.

    Only nodes among `ids` go, and of those only the ones that Resample would replace. A sharp turn
    becomes a corner, and a link that is too long to hold the curve gains nodes from `new_ids`.
    No track ends with more nodes. A smooth one would come back as it is, and a straight one is
    taken for the facets of a curve through its nodes, which the tolerance then holds to.
    Heights are allowed `height_share` of the tolerance. Only the inside of a pinched bend may miss.
    With `full_width`, this track's own pinches are faults, and no part of the shape to keep.
    """
    if not 0.0 < tolerance < math.inf:
        raise TrackwrightError(f"The tolerance is {tolerance:g} m; make it more than 0.")
    geometry = compile_track(track)
    refuse_errors((each for each in geometry.diagnostics if each.code in BLOCKING), "simplify")
    chosen = {node.id for node in track.nodes} if ids is None else set(ids)
    fit = _Fit(geometry, chosen, keep, tolerance, height_share, full_width)
    kept = fit.filled(fit.anchors)
    for _ in range(2):
        kept = fit.pruned(fit.slid(kept))
    kept, spare = fit.relieved(fit.filled(kept)), max(geometry.ids) + 1
    count = len(fit.track_of(kept, itertools.count(spare)).nodes)
    if track.shape == "smooth" and count >= len(track.nodes):
        return track
    if count > len(track.nodes):
        curve = carried(track, _prepared(geometry, chosen, tolerance, _FACET))
        return simplify(curve, tolerance, ids, keep, new_ids, height_share=height_share)
    return carried(track, fit.track_of(kept, new_ids or itertools.count(spare)))


class _Fit:
    """The old road as a row of places, any of which may be a node of the new one.

    The places follow link after link. Each link has one at both of its ends, so a node has several:
    it is kept or dropped at the first of its way on, and one with no way on is an anchor.
    """

    def __init__(
        self,
        geometry: TrackGeometry,
        chosen: set[int],
        keep: Collection[int],
        tolerance: float,
        height_share: float,
        full_width: bool,
    ) -> None:
        self._height_share, self._full_width = height_share, full_width
        track, links = _prepared(geometry, chosen, tolerance), geometry.links
        self._track = replace(track, markers=())  # Each trial would check them again.
        self._tolerance, self._links = _MARGIN * tolerance, links
        inside = np.array([node.id in chosen for node in track.nodes], np.bool_)
        fixed = anchored(replace(geometry, track=track), inside, keep)
        for _, first, *rest in geometry.node_topology.branches:
            # The link from the fork has the surface of whichever node comes first.
            own = along.onward(track.nodes[first])
            fixed[first] |= any(along.onward(track.nodes[row]) != own for row in rest)
        pieces = [_places(geometry, link) for link in range(len(links))]
        sizes = np.array([len(each) for each in pieces])
        self._rows = np.concatenate(pieces)
        """As `along.measures` gives them."""
        self._wanted = self._rows[:, along.EASED[: BANK + 1]].T
        self._link = np.repeat(np.arange(len(links)), sizes)
        pinches, sectors = _pinches(geometry), geometry.sectors
        worst = np.maximum(pinches[sectors.source], pinches[sectors.target])
        self._pinches = np.maximum.reduceat(worst, first_sectors(geometry))[self._link]
        self._pinches *= not full_width
        lasts = np.cumsum(sizes) - 1
        self._node = np.full(len(self._rows), NONE)
        self._node[lasts - sizes + 1], self._node[lasts] = links.source, links.target
        self._ends = np.isin(np.arange(len(self._rows)), lasts)
        # A loose chain's links are in no order, so its nodes all stay.
        fixed[links.source[links.routes < 0]] = fixed[links.target[links.routes < 0]] = True
        self._fixed = fixed
        self.anchors: Bools = (self._node != NONE) & fixed[self._node] & ~self._ends
        self._free = ~self._ends & ~self.anchors
        self._free &= (inside[links.source] & inside[links.target])[self._link]
        self._along = running_total(norm(np.diff(self._rows, axis=0)))
        self._spare = max(geometry.ids) + 1
        if geometry.closed:  # A loop needs three nodes.
            lap = np.flatnonzero(~self._ends & (links.routes[self._link] == 0))
            self._seeds = lap[[len(lap) // 3, 2 * len(lap) // 3]]
        else:
            self._seeds = lasts[:0]

    def track_of(self, kept: Bools, new_ids: Iterator[int]) -> Track:
        return self._built(np.flatnonzero(kept), new_ids)[0]

    def filled(self, kept: Bools) -> Bools:
        """With more, at the worst place of each link, until all are within the tolerance."""
        kept = kept.copy()
        if np.count_nonzero(kept[self._links.routes[self._link] == 0]) < 3:
            kept[self._seeds] = True
        while True:
            errors, starts = self._errors(kept), np.flatnonzero(kept)
            worst = np.maximum.reduceat(errors, starts)
            # The halves of a neighbour that is far worse may mend a link.
            around = np.maximum(np.roll(worst, 1), np.roll(worst, -1))
            errors[kept | ~self._free] = -1.0
            spans = zip(starts, [*starts[1:], len(kept)], strict=True)
            picks = np.array([first + np.argmax(errors[first:stop]) for first, stop in spans])
            open_ = (worst > self._tolerance) & (errors[picks] >= 0.0)
            if not open_.any():
                return kept
            first = open_ & (worst > around / 2.0)
            kept[picks[first if first.any() else open_]] = True

    def pruned(self, kept: Bools) -> Bools:
        for phase in range(_STRIDE):
            tried = self._some(kept, phase)
            trial = kept.copy()
            trial[tried] = False
            if np.count_nonzero(trial[self._links.routes[self._link] == 0]) >= 3 * bool(
                len(self._seeds)
            ):
                trial[tried[self._near(kept, tried, trial) > self._tolerance]] = True
                kept = trial
        return kept

    def slid(self, kept: Bools) -> Bools:
        """With nodes moved along the old road to where the new one follows it better."""
        for share, phase in itertools.product(_SLIDES, range(_STRIDE)):
            tried, starts = self._some(kept, phase), np.append(np.flatnonzero(kept), len(kept) - 1)
            beside = starts[np.searchsorted(starts, tried) + (1 if share > 0.0 else -1)]
            moved = tried + np.round(abs(share) * (beside - tried)).astype(np.int64)
            moved -= self._ends[moved]
            possible = self._free[moved] & ~kept[moved]
            if not len(tried := tried[possible]):
                continue
            trial, moved = kept.copy(), moved[possible]
            trial[tried], trial[moved] = False, True
            worse = self._near(kept, tried, trial) >= self._near(kept, tried, kept)
            trial[tried[worse]], trial[moved[worse]] = True, False
            kept = trial
        return kept

    def relieved(self, kept: Bools) -> Bools:
        """With each tight bend on the nodes that pinch it least, which are seldom all of them."""
        settled = ~self._free
        cost, errors, pinches = self._cost(kept)
        for _ in range(_MOST_RELIEFS):
            if not len(pinched := np.flatnonzero((pinches > 0.0) & ~settled)):
                break
            worst = pinched[errors[pinched].argmax()]
            away = np.abs(self._along - self._along[worst])
            near = np.sort(np.argsort(np.where(self._free, away, np.inf))[:_NEAR])
            near, before = near[self._free[near]], kept
            moves = [[a, b] for a, b in itertools.pairwise(near) if kept[a] != kept[b]]
            relaid = self._relayings(kept, away / self._wanted[WIDTH, worst])
            for move in [*near[:, None], *moves, *relaid]:
                trial = before.copy()
                trial[move] = ~before[move]
                if (found := self._cost(trial))[0] < cost:
                    kept, (cost, errors, pinches) = trial, found
            settled[near] |= kept is before
        return kept

    def _relayings(self, kept: Bools, widths_away: Floats) -> Iterator[Ints]:
        """Places to toggle that space a stretch's nodes evenly. One at a time, a crowd stays."""
        for reach in _RELAID:
            rows = np.flatnonzero(self._free & (widths_away <= reach))
            for count in range(min(len(rows), _MOST_RELAID) + 1):
                even = rows[np.arange(1, count + 1) * len(rows) // (count + 1)]
                yield np.setxor1d(rows[kept[rows]], even)

    def _cost(self, kept: Bools) -> tuple[tuple[float, ...], Floats, Floats]:
        """A rank, and each place's error and pinch.

        A pinch has a warning and any other miss has none, so that counts first, except at
        full width, where the two are alike.
        """
        across, heights, pinches, _ = self._misses(kept)
        errors = np.maximum(across + pinches, heights)
        shares = np.stack([np.maximum(across, heights), errors, pinches]) / self._tolerance
        over = np.ceil(_GRAIN * np.clip(shares - [[1.0], [1.0], [1.0 / _GRAIN]], 0.0, 1e3))
        over = over[1:] if self._full_width else over
        return (*(over**2).sum(axis=1).tolist(), int(kept.sum())), errors, pinches

    def _some(self, kept: Bools, phase: int) -> Ints:
        rows = np.flatnonzero(kept)[phase::_STRIDE]
        free: Ints = rows[self._free[rows]]
        return free

    def _near(self, kept: Bools, tried: Ints, trial: Bools) -> Floats:
        """The trial's worst error on the two links to either side of each place that is tried."""
        starts = np.flatnonzero(kept)
        worst = np.maximum.reduceat(self._errors(trial), starts)
        around = np.searchsorted(starts, tried) + np.arange(-3, 3)[:, None]
        near: Floats = worst.take(around, mode="wrap").max(axis=0)
        return near

    def _built(self, starts: Ints, new_ids: Iterator[int]) -> tuple[Track, list[tuple[int, int]]]:
        """The track with a node at each of these places, and the link that leaves each."""
        old, links = self._track.nodes, self._links
        nodes = {node.id: node for node, fixed in zip(old, self._fixed, strict=True) if fixed}
        rows = self._node[starts].tolist()
        ids = [next(new_ids) if row == NONE else old[row].id for row in rows]
        before = np.append(starts[1:], len(self._rows)) - 1
        stops = np.where(
            self._ends[before] & self._fixed[self._node[before]], self._node[before], NONE
        )
        ways = []
        for i, (place, row, stop) in enumerate(
            zip(starts.tolist(), rows, stops.tolist(), strict=True)
        ):
            to = ids[i + 1] if stop == NONE else old[stop].id
            source, target = (old[each[self._link[place]]] for each in (links.source, links.target))
            if row == NONE:
                nodes[ids[i]] = along.between(
                    source, target, ids[i], self._rows[place].tolist(), to
                )
            else:
                nodes[ids[i]] = nodes.get(ids[i], source)
                if to != target.id:
                    nodes[ids[i]] = redirect(nodes[ids[i]], target.id, to)
            ways.append((ids[i], to))
        order = dict.fromkeys([*(node.id for node in old if node.id in nodes), *nodes])
        return replace(self._track, nodes=tuple(nodes[each] for each in order)), ways

    def _errors(self, kept: Bools) -> Floats:
        """How far the new road's edges are from the old one's, at each place."""
        across, heights, pinches, lengths = self._misses(kept)
        # Nodes any closer than this only chase a pinch from one gate to the next.
        pinches[lengths < _CLOSEST * self._wanted[WIDTH]] = 0.0
        return np.maximum(across + pinches, heights)

    def _misses(self, kept: Bools) -> tuple[Floats, Floats, Floats, Floats]:
        """At each place: the miss across, in height and by a new pinch, and its link's length."""
        starts = np.flatnonzero(kept)
        track, ways = self._built(starts, itertools.count(self._spare))
        new = compile_track(track)
        index, counts, sectors = new.topology.index, new.gates.counts, new.sectors
        links = np.array([new.link_rows.get((index[a], index[b]), NONE) for a, b in ways])
        owner, stops = np.cumsum(kept) - 1, np.append(starts[1:], len(kept)) - 1
        first = first_sectors(new)[links][owner]
        last = first + counts[links][owner]
        ends = new.gates.measures[: BANK + 1]
        entries, exits = ends[:, sectors.source], ends[:, sectors.target]
        spans = (exits - entries)[:2].T
        covered = running_total(norm(spans))

        # Begin at the same share of the link, and step along it to the nearest point.
        along_old = self._along - self._along[starts][owner]
        whole = np.maximum(
            self._along[np.minimum(stops + ~self._ends[stops], len(kept) - 1)]
            - self._along[starts],
            1e-9,
        )
        at = covered[first] + along_old / whole[owner] * (covered[last + 1] - covered[first])
        for _ in range(3):
            rows = np.clip(np.searchsorted(covered, at) - 1, first, last)
            span, offset = spans[rows], (self._wanted[:2] - entries[:2, rows]).T
            shares = dot(offset, span) / np.maximum(dot(span, span), 1e-18)
            at = covered[rows] + shares * norm(span)
        found = entries[:, rows] + np.clip(shares, 0.0, 1.0) * (exits - entries)[:, rows]
        gaps = found - self._wanted
        lifts = [np.tan(np.radians(x[BANK])) * x[WIDTH] / 2.0 for x in (found, self._wanted)]
        heights = (np.abs(gaps[Z]) + np.abs(lifts[0] - lifts[1])) / self._height_share
        pinches = _pinches(new)
        pinches = np.maximum(pinches[sectors.source], pinches[sectors.target])[rows] - self._pinches
        across = norm(gaps.T) + np.abs(gaps[WIDTH]) / 2.0
        # Two ways from a fork that have become one link are no fit at all.
        across[np.isin(links, links[np.bincount(links + 1)[links + 1] > 1])[owner]] = np.inf
        across[(links == NONE)[owner]] = np.inf
        return across, heights, np.maximum(pinches, 0.0), whole[owner]


def _pinches(geometry: TrackGeometry) -> Floats:
    """How far each gate's inner end is drawn in."""
    pinches: Floats = np.maximum(geometry.gates.measures[WIDTH] - geometry.widths, 0.0)
    return pinches


def _prepared(
    geometry: TrackGeometry, chosen: set[int], tolerance: float, corner: float = _CORNER
) -> Track:
    """As a smooth track, with a corner wherever a straight one turns sharply."""
    track = geometry.track
    if track.shape == "smooth":
        return unsteered(track, chosen)
    links = geometry.links
    points = geometry.gates.measures[:2].T
    spans = points[links.target] - points[links.source]
    arriving, leaving = links.neighbours(len(track.nodes))
    behind, ahead = spans[arriving], spans[leaving]
    turns = np.abs(np.arctan2(cross(behind, ahead), dot(behind, ahead)))
    # About how far a curve through the node would stand off its shorter link.
    shorter = np.minimum(norm(behind), norm(ahead))
    sharp = (turns > _CORNER) & (turns * shorter / 8.0 > tolerance)
    sharp &= (arriving != NONE) & (leaving != NONE)
    # Close nodes that all turn much alike are a tight bend, not a row of corners.
    beside = np.maximum(turns[links.source[arriving]], turns[links.target[leaving]])
    sharp &= (shorter > geometry.widths[: len(turns)]) | (turns > _ALONE * beside)
    unchosen = np.array([node.id not in chosen for node in track.nodes])
    sharp &= (turns > corner) | (turns > _ALONE * beside) | unchosen

    def smoothed(node: Node, is_corner: bool) -> Node:
        # On a straight track a heading only sets a gate askew, and here it would bend the road.
        return replace(node, corner=is_corner, heading=None, steer=0.0)

    return replace(track, shape="smooth", nodes=tuple(map(smoothed, track.nodes, sharp.tolist())))


def _places(geometry: TrackGeometry, link: int) -> Floats:
    """Rows of `along.measures` along a link, with both of its ends."""
    ends = int(geometry.links.source[link]), int(geometry.links.target[link])
    a, b = (geometry.track.nodes[each] for each in ends)
    if geometry.gates.counts[link]:
        fine = along.fine_measures(geometry, ends)
        return fine[:: along.STEPS_PER_SECTOR // 2]
    steps = math.ceil(math.dist(a.position[:2], b.position[:2]) / (_STEP * min(a.width, b.width)))
    rows = along.measures([a, b])
    rows[:, along.EASED] = geometry.gates.measures[:, ends].T  # A gate may lie on another road.
    return np.linspace(rows[0], rows[1], min(steps, _MOST_STEPS) + 1)
