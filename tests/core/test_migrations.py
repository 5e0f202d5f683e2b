"""Older level JSON and maps pass through the steps to the newest version."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from support.shared import ROOT
from trackwright import (
    Branch,
    Level,
    Link,
    Node,
    Roads,
    Track,
    TrackwrightError,
    Vehicle,
    Waypoint,
    load,
    save,
)
from trackwright.fields import version_needed
from trackwright.formats import migrations

VERSION_1 = ROOT / "tests" / "fixtures" / "version1"
LEVEL = load(VERSION_1 / "level.json")
SUFFIXES = [".json", ".tmx", ".tmj"]


def changing(key, change):
    return lambda record: record | {key: change(record[key])}


def double(value):
    return value * 2


TRIAL = {
    Track: changing("name", str.upper),
    Vehicle: changing("grip", double),
    Node: changing("width", double),
    Branch: changing("lead", double),
    Roads: changing("turn_points", double),
    Waypoint: changing("position", lambda at: [*at[:2], at[2] + 1]),
    Link: changing("speed_limit", double),
}


def after_trial(level):
    def node(old):
        branch = old.branch and replace(old.branch, lead=old.branch.lead * 2)
        return replace(old, width=old.width * 2, branch=branch)

    def track(old):
        car = replace(old.vehicle, grip=old.vehicle.grip * 2)
        return replace(old, name=old.name.upper(), vehicle=car, nodes=tuple(map(node, old.nodes)))

    roads = level.roads
    raised = [replace(x, position=(*x.position[:2], x.position[2] + 1)) for x in roads.waypoints]
    links = tuple(replace(each, speed_limit=each.speed_limit * 2) for each in roads.links)
    roads = replace(roads, waypoints=tuple(raised), links=links, turn_points=roads.turn_points * 2)
    return Level(tuple(map(track, level.tracks)), roads)


@pytest.fixture
def steps(monkeypatch):
    def use(*steps):
        monkeypatch.setattr(migrations, "VERSION", len(steps) + 1)
        monkeypatch.setattr(migrations, "STEPS", {i: x for i, x in enumerate(steps, 1) if x})

    return use


def old_file(folder, suffix, version=1):
    """A fixture of version 1, which has no TMJ, so that is made from its level."""
    path = folder / f"level{suffix}"
    save(LEVEL, path) if suffix == ".tmj" else shutil.copy(VERSION_1 / path.name, path)
    mark = r'("version": |"tw_version".{1,30}?value(?:="|": ))1\b'
    text, count = re.subn(mark, rf"\g<1>{version}", path.read_text("utf-8"))
    assert count == 1
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_written_after_a_step_does_not_take_that_step_again(tmp_path, steps, suffix):
    steps(TRIAL)
    save(LEVEL, tmp_path / f"level{suffix}")
    assert load(tmp_path / f"level{suffix}") == LEVEL


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_version_1_passes_through_a_trial_step(tmp_path, steps, suffix):
    path = old_file(tmp_path, suffix)
    steps(TRIAL)
    assert load(path) == after_trial(LEVEL) != LEVEL


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("version", "ending"), [(1, " 2 4"), (2, " 4"), (3, " 4"), (4, "")])
def test_only_later_steps_are_taken_and_in_order(tmp_path, steps, suffix, version, ending):
    path = old_file(tmp_path, suffix, version)
    two, four = (changing("name", lambda name, n=n: f"{name} {n}") for n in (2, 4))
    steps({Track: two}, {}, {Track: four})
    assert load(path).track().name == LEVEL.track().name + ending


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_step_sees_neither_custom_properties_nor_lists_of_parts(tmp_path, steps, suffix):
    path, seen = old_file(tmp_path, suffix), set()
    steps(dict.fromkeys([Level, *TRIAL], lambda record: seen.update(record) or record))
    assert load(path) == LEVEL
    assert any(each.properties for each in LEVEL.track().nodes)
    assert seen >= {"position", "branch", "grip", "from"}
    assert not seen & {"properties", "tracks", "nodes", "waypoints", "links"}


@pytest.mark.parametrize("suffix", [".tmx", ".tmj"])
def test_a_merge_finds_its_layers_in_an_older_map_by_their_new_names(tmp_path, steps, suffix):
    def layer_of(name):
        text = path.read_text("utf-8")
        ids = re.findall(
            r'(?:<objectgroup id="|"id": )(\d+)\W+name\W+Nodes.*?tw_name\W.*?value\W+([\w ]+)',
            text,
            re.DOTALL,
        )
        return {track: id_ for id_, track in ids}[name]

    path, track = old_file(tmp_path, suffix), LEVEL.track()
    before = layer_of(track.name)
    steps({Track: TRIAL[Track]})
    renamed = replace(track, name=track.name.upper())
    save(replace(LEVEL, tracks=(replace(track, name="NEW"), renamed)), path)
    assert layer_of(renamed.name) == before != layer_of("NEW")
    assert load(path).tracks[1] == renamed


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_newer_version_is_refused_by_name(tmp_path, steps, suffix):
    path = old_file(tmp_path, suffix, 3)
    steps(TRIAL)
    refusal = "it is in version 3 of the format, and this Trackwright reads version 2"
    with pytest.raises(TrackwrightError, match=refusal):
        load(path)
    if suffix != ".json":
        with pytest.raises(TrackwrightError, match=f"cannot be merged into, because {refusal}"):
            save(LEVEL, path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_level_that_uses_nothing_new_keeps_its_bytes(tmp_path, steps, suffix):
    save(LEVEL, tmp_path / f"before{suffix}")
    steps({})
    save(LEVEL, tmp_path / f"after{suffix}")
    assert version_needed(LEVEL) == 1
    assert (tmp_path / f"after{suffix}").read_bytes() == (tmp_path / f"before{suffix}").read_bytes()


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        ({"tracks": 3}, "tracks must be a list"),
        ({"tracks": [{"name": "a", "nodes": [[]]}]}, r"nodes\[0\] must be an object"),
        ({"roads": []}, "roads must be an object"),
    ],
)
def test_a_faulty_older_file_is_still_refused_by_name(tmp_path, steps, faulty, cause):
    path = tmp_path / "level.json"
    path.write_text(json.dumps({"format": "trackwright", "version": 1, **faulty}))
    steps(TRIAL)
    with pytest.raises(TrackwrightError, match=cause):
        load(path)
