"""Small playtests in Blender, and looking at what they left."""

from dataclasses import replace
from unittest.mock import patch

from support import blender
from support.blender import bpy, installed, ops, parts
from trackwright import Level

stored = installed("addon.playtest.stored")
operators = installed("addon.operators.playtest")
found, results = installed("core.cheats.found"), installed("core.playtesting.results")

_known = {}


def add(track, cars=2, laps=1, races=1):
    (part,) = blender.add(Level((track,)))
    race = bpy.context.scene.trackwright_race
    race.cars, race.laps, bpy.context.scene.trackwright_playtest.races = cars, laps, races
    return part


def again(change=lambda playtest: playtest, **arguments):
    """Click Playtest. The races of a track and its settings are run only once for all tests."""
    real = operators.playtesting

    def remembered(track, settings):
        key = repr((track, settings))
        if key not in _known:
            _known[key] = yield from real(track, settings, workers=1)
        return change(_known[key])

    with patch.object(operators, "playtesting", remembered):
        return ops.playtest(**arguments)


def with_cuts(track):
    """A playtest with made-up cuts of each sort, whose fixes are of every kind."""
    part, at = add(track), [node.position for node in track.nodes]
    fixes = (
        found.Remedy(checkpoints=(3,)),
        found.Remedy(barriers=((5, "left"),), tolerance=0.7),
        found.Remedy(barriers=((5, "right"),)),
    )
    cuts = [
        found.Cut(
            gain=3.0 - i,
            path=(at[2 * i], at[2 * i + 2]),
            position=at[2 * i + 1],
            fix=fix,
            **{"leaves": 0, "rejoins": 2, "skips": 1},
        )
        for i, fix in enumerate(fixes)
    ]
    findings = tuple(
        results.Finding(
            code=code, position=cut.position, message="A cut.", severity="hint", radius=9.0, cut=cut
        )
        for code, cut in zip(("cheat", "cheat", "tempting_cut"), cuts, strict=True)
    )
    exploit = found.Exploit(
        gain=5.0, lap_time=9.0, path=tuple(at[:2]), times=(0.0, 9.0), cuts=tuple(cuts[:2])
    )
    others = {"tempting": (cuts[2],), "minor": (replace(cuts[2], gain=0.25),)}
    again(lambda x: replace(x, findings=findings, exploit=exploit, **others))
    return part


def result(part=None):
    return stored.result_of(bpy.context.scene, part or parts.active_part(bpy.context, parts.TRACK))


def outdated(part=None):
    bpy.context.view_layer.update()
    part = part or parts.active_part(bpy.context, parts.TRACK)
    return installed("addon.playtest.freshness").why_outdated(bpy.context.scene, part)
