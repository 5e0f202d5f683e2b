"""Smooth tracks from clicks made anywhere, with no thought of what a road can do."""

import math
from dataclasses import replace

import numpy as np

from support.tracks import circuit, sprint, with_branch


def smooth(track):
    return replace(track, shape="smooth")


def gaps(points, line):
    """How far each point is from a polyline, in as many dimensions as that has."""
    offsets, spans = points[:, None, : line.shape[1]] - line[:-1], np.diff(line, axis=0)
    shares = np.sum(offsets * spans, axis=2) / np.maximum(np.sum(spans**2, axis=1), 1e-30)
    return np.linalg.norm(offsets - np.clip(shares, 0, 1)[..., None] * spans, axis=2).min(axis=1)


def scribble(seed, *, branches=True, headings=True, corners=True, shortest=1.0):
    """Links from a tenth of the road's width to thirty times it, turning by any angle."""
    dice = np.random.default_rng(seed)
    count, size = int(dice.integers(3, 14)), dice.choice([0.05, 1.0, 1.0, 20.0])
    lengths = np.exp(dice.uniform(math.log(shortest), math.log(300.0), count))
    bearings = np.cumsum(dice.uniform(-math.pi, math.pi, count) * dice.choice([0.3, 1.0]))
    steps = [lengths * np.cos(bearings), lengths * np.sin(bearings), dice.normal(0, 0.1) * lengths]
    points = size * np.cumsum(np.stack(steps, axis=1), axis=0)
    track = (circuit if dice.uniform() < 0.6 else sprint)(points)
    if branches and count > 3 and dice.uniform() < 0.5:
        fork = int(dice.integers(1, count - 1))
        merge = int(dice.integers(fork + 2, count + 1))
        own = points[fork] + size * dice.normal(0.0, (60.0, 60.0, 2.0), (dice.integers(0, 3), 3))
        track = with_branch(track, fork, list(own), merge, mode="chance")
    nodes = [
        replace(
            node,
            width=size * dice.uniform(6.0, 16.0),
            bank=dice.uniform(-60.0, 60.0) * (dice.uniform() < 0.3),
            corner=bool(dice.uniform() < 0.15) and corners,
            heading=dice.uniform(-180.0, 180.0) if headings and dice.uniform() < 0.05 else None,
        )
        for node in track.nodes
    ]
    return replace(track, nodes=tuple(nodes), shape="smooth")
