"""The sample level shows what the product can do, and is a sound and fair track."""

import pytest

from support.sample import sample_level
from trackwright import LOOKS, PlaytestSettings, Race, RaceSettings, check, playtest


def test_it_shows_each_feature_with_a_few_dozen_smooth_nodes():
    level = sample_level()
    track, nodes = level.track(), {node.id: node for node in level.track().nodes}
    assert check(level) == ()
    assert (track.shape, track.look, level.roads.shape) == ("smooth", LOOKS["circuit"], "smooth")
    assert 24 <= len(nodes) <= 48
    assert max(node.position[2] for node in nodes.values()) > 25
    assert max(abs(node.bank) for node in nodes.values()) >= 15
    assert {node.span for node in nodes.values()} == {"ground", "bridge", "tunnel", "jump"}
    branches = {node.branch.name: nodes[node.branch.to] for node in track.nodes if node.branch}
    assert branches["Shortcut"].surface == "dirt"
    assert branches["Pit Lane"].speed_limit
    assert track.cut_rule == "checkpoints"
    assert sum(node.checkpoint for node in nodes.values()) >= 3
    assert {each.kind for each in track.markers} == {"item", "boost"}
    assert all(link.pavement for link in level.roads.links)


@pytest.mark.parametrize("competence", [0.6, 1.0])
def test_a_driver_hits_every_boost_and_flies_the_jump(competence):
    track = sample_level().track()
    race = Race(track, RaceSettings(cars=1, laps=1, competences=[competence]))
    race.run()
    recording = race.recording()
    kinds = [each.kind for each in recording.events]
    assert kinds.count("boost") == sum(each.kind == "boost" for each in track.markers)
    assert recording.airborne.any()
    assert not {"fall", "barrier"} & set(kinds)


@pytest.mark.slow
def test_a_playtest_finds_it_fair_and_finds_no_cheat():
    """In eight races, each driver starts once from each slot."""
    found = playtest(sample_level().track(), PlaytestSettings(races=8))
    assert (found.exploit, [x.message for x in found.findings if x.code != "passing"]) == (None, [])
    assert found.skill.low > abs(found.grid.value)
    gains = {each.name: each.gain for each in found.branches if each.taken}
    assert gains["Shortcut"] > 0.5
    assert gains["Pit Lane"] < -3
