"""`trackwright info`: what a level holds."""

import argparse
from typing import Any

from ...check import compile_level
from ...tables import one_line
from ...track.geometry import TrackGeometry
from ..arguments import Report, load_level
from .check import failure

HELP = "Describe a level's tracks and roads."


def configure(parser: argparse.ArgumentParser) -> None:
    """It has only the options that every command has."""


def run(arguments: argparse.Namespace) -> Report:
    compiled = compile_level(load_level(arguments))
    tracks = [_track(geometry) for geometry in compiled.tracks]
    lines = [
        "{name}: {kind}, {length:.1f} m (racing line {line_length:.1f} m, 3D {length_3d:.1f} m); "
        "nodes {nodes}, sectors {sectors}, branches {branches}".format(
            kind="circuit" if track["closed"] else "sprint", **track
        )
        + (f", markers {track['markers']}" if track["markers"] else "")
        for track in tracks
    ]
    network = compiled.roads
    roads: dict[str, Any] = {
        "side": network.roads.side,
        "waypoints": len(network.roads.waypoints),
        "links": len(network.roads.links),
        "lanes": len(network.lanes),
        "length": sum(network.link_lengths, 0.0),
    }
    if network.roads.waypoints:
        lines.append(
            "Roads: {side}-hand traffic, {length:.1f} m; "
            "waypoints {waypoints}, links {links}, lanes {lanes}".format(**roads)
        )
    severities = [each.severity for each in compiled.diagnostics]
    counts = {"errors": severities.count("error"), "warnings": severities.count("warning")}
    if severities:
        lines.append("Errors {errors}, warnings {warnings}".format(**counts))
    text = "\n".join(map(one_line, lines)) or "The level is empty."
    return Report(
        text, {"tracks": tracks, "roads": roads, **counts}, failure(compiled.diagnostics, arguments)
    )


def _track(geometry: TrackGeometry) -> dict[str, Any]:
    return {
        "name": geometry.track.name,
        "closed": geometry.closed,
        "nodes": len(geometry.track.nodes),
        "sectors": len(geometry.sectors),
        "branches": len(geometry.topology.branches),
        "markers": len(geometry.track.markers),
        "length": geometry.length,
        "line_length": geometry.line_length,
        "length_3d": geometry.length_3d,
    }
