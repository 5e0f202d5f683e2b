"""What `load`, `save` and the commands take from the registry of formats."""

import inspect
import json
from dataclasses import replace
from pathlib import Path

import pytest

from support.tracks import ring
from trackwright import Level, TrackwrightError, load, save
from trackwright.cli import main
from trackwright.cli.commands import line
from trackwright.formats import registry
from trackwright.formats.axes import AXES
from trackwright.formats.options import by_name
from trackwright.formats.tiled import maps

LEVEL = Level((ring(8),))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(LEVEL, "level.json")


@pytest.mark.parametrize(
    ("function", "options"), [(load, registry.READ_OPTIONS), (save, registry.WRITE_OPTIONS)]
)
def test_named_keywords_have_their_options_defaults(function, options):
    parameters = inspect.signature(function).parameters.values()
    named = {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}
    named.pop("format", None)
    assert named == {name: options[name].default for name in named}


def test_names_have_one_meaning():
    assert registry.WRITE_OPTIONS["axes"].words == tuple(AXES)
    assert len(registry.WRITERS) == sum(len(each.writers) for each in registry.FORMATS)
    assert len({each.name for each in registry.FORMATS}) == len(registry.FORMATS)
    with pytest.raises(ValueError, match="Two different options are named profile"):
        by_name([maps.PROFILE, replace(maps.PROFILE, default="numbered")])


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match=r"save\(\) got an unexpected keyword argument 'axis'"):
        save(LEVEL, "a.json", axis="unity")
    with pytest.raises(TypeError, match="'axes'"):
        load("level.json", axes="unity")


def test_a_named_format_must_suit_the_name_and_the_file_there():
    assert main(["convert", "level.json", "web.json", "--format", "tmj"]) == 0
    assert json.loads(Path("web.json").read_text())["type"] == "map"
    for name, format, cause in [
        ("a.svg", "tmx", r"its name must end in \.tmx\.$"),
        ("level.json", "tmj", "it holds a level, which a Tiled JSON map may not replace"),
        ("web.json", "json", "it holds a Tiled JSON map, which a level may not replace"),
        ("a.json", "csv", "format must be one of json, tmx, tmj, svg"),
    ]:
        with pytest.raises(TrackwrightError, match=cause):
            save(LEVEL, name, format=format)


def test_line_reads_the_map_that_it_merges_into_once(monkeypatch):
    save(LEVEL, "map.tmx")
    reads, real = [], maps.earlier_map
    monkeypatch.setattr(maps, "earlier_map", lambda file: reads.append(file) or real(file))
    assert main(["line", "level.json", "-o", "map.tmx"]) == 0
    assert reads == [Path("map.tmx")]


def test_what_is_saved_in_the_map_during_the_work_is_kept(monkeypatch):
    save(LEVEL, "map.tmx")
    path, real = Path("map.tmx"), line.optimise_line

    def meanwhile(*arguments, **options):
        path.write_text(path.read_text().replace("</map>", '<objectgroup name="Trees"/></map>'))
        return real(*arguments, **options)

    monkeypatch.setattr(line, "optimise_line", meanwhile)
    assert main(["line", "level.json", "-o", "map.tmx"]) == 0
    assert 'name="Trees"' in path.read_text()
