"""Races through towns, and a judge of them that shares no code with the simulation."""

import math
from collections import Counter

import numpy as np

from support.shared import town_path
from trackwright import Race, Traffic, load, track_from_roads
from trackwright.city.generate import city_grid
from trackwright.city.presets import PRESETS

TOWN_CAR = 4.5, 1.8
DECK = 2.0  # Metres of height that part two cars.


def grid_circuit(rule="share", blocks=4, block=120.0, control="light", like=PRESETS["street"]):
    """A grid, and a track round its inner blocks."""
    roads, side = city_grid(blocks, blocks, (block, block), control=control, like=like), blocks + 1
    corners = [(1, 1), (1, blocks - 1), (blocks - 1, blocks - 1), (blocks - 1, 1)]
    stops = [1 + side * row + column for row, column in corners]
    return track_from_roads(roads, stops, traffic=rule), roads


def helsinki_circuit():
    """A track round some blocks south of the middle, by the junctions nearest to four places."""
    roads = load(town_path("Helsinki")).roads
    arms = Counter(id_ for link in roads.links for id_ in (link.source, link.target))
    junctions = [each for each in roads.waypoints if arms[each.id] > 2]
    stops = [
        min(junctions, key=lambda each: math.dist(each.position[:2], place)).id
        for place in ((90, -610), (310, -610), (310, -390), (90, -390))
    ]
    return track_from_roads(roads, stops, traffic="share"), roads


def recordings(track, roads, settings, traffic):
    """The race and its traffic. They are blind to each other if the track's rule is `ignore`."""
    race = Race(track, settings, roads=roads, traffic=traffic)
    race.run()
    town = race.traffic or Traffic(roads, traffic)
    while town.time < race.time - 1e-6:
        town.step()
    return race, race.recording(), town.recording()


def corners(x, y, heading, size):
    cos, sin, (length, width) = math.cos(heading), math.sin(heading), size
    return [
        (x + (a * length * cos - b * width * sin) / 2, y + (a * length * sin + b * width * cos) / 2)
        for a, b in ((1, 1), (-1, 1), (-1, -1), (1, -1))
    ]


def shared_area(polygon, window):
    """By clipping one to each edge of the other. Both are convex and anticlockwise."""
    for (ax, ay), (bx, by) in zip(window, window[1:] + window[:1], strict=True):
        inside = [(bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in polygon]
        clipped = []
        for i, (x, y) in enumerate(polygon):
            if inside[i] * inside[i - 1] < 0:
                share, (u, v) = inside[i] / (inside[i] - inside[i - 1]), polygon[i - 1]
                clipped.append((x + share * (u - x), y + share * (v - y)))
            if inside[i] >= 0:
                clipped.append((x, y))
        polygon = clipped
    pairs = zip(polygon, polygon[1:] + polygon[:1], strict=True)
    return sum(ax * by - ay * bx for (ax, ay), (bx, by) in pairs) / 2


def overlaps(race, town, size, least=0.05):
    """The time, racer and town car wherever two begin to share so many square metres."""
    every = round(town.step / race.step)
    rows = min(len(race.positions[::every]), len(town.positions))
    racers, headings = race.positions[::every][:rows], race.headings[::every]
    apart = np.abs(racers[:, :, None] - town.positions[:rows, None])
    near = (apart[..., :2].max(axis=-1) < size[0] + TOWN_CAR[0]) & (apart[..., 2] < DECK)
    if town.away is not None:
        near &= ~town.away[:rows, None]
    found, last = [], {}
    for row, racer, car in np.argwhere(near).tolist():
        one = corners(*racers[row, racer, :2], headings[row, racer], size)
        other = corners(*town.positions[row, car, :2], town.headings[row, car], TOWN_CAR)
        if shared_area(one, other) > least:
            if row - last.get((racer, car), -2) > 1:
                found.append((row * town.step, racer, car))
            last[racer, car] = row
    return found


def town_contacts(race):
    return [each for each in race.events if each.kind == "contact" and each.detail is None]
