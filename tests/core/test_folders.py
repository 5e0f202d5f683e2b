"""A folder is written whole or not at all, and the user's files in it stay theirs."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackwright import Level, TrackwrightError, save
from trackwright.formats.folders import LIST, write_folder
from trackwright.formats.format import Output, Writer
from trackwright.formats.registry import WRITERS

FIRST = {"level.json": b"one\n", "scripts/car.gd": b"drive\n", "old.png": b"\0"}
SECOND = {"level.json": b"two\n", "new/deep/a.txt": b"a", "scripts/car.gd": b"drive on\n"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links")


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder("game", "web", FIRST)
    Path("game/scripts/mine.gd").write_bytes(b"mine")
    return Path("game")


def tree(folder="."):
    return {
        each.relative_to(folder).as_posix(): each.is_file() and each.read_bytes()
        for each in Path(folder).rglob("*")
    }


def files(folder):
    return {name: data for name, data in tree(folder).items() if data and name != LIST}


NAMES = st.sampled_from(["a", "b.txt", "c/d", "c/e/f", "é g"])


@given(st.lists(st.dictionaries(NAMES, st.binary(min_size=1, max_size=4)), max_size=4))
def test_each_export_replaces_what_earlier_ones_wrote_and_nothing_else(exports):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine").write_bytes(b"mine")
        expected = {"mine": b"mine"}
        for each in exports:
            write_folder(folder, "web", each)
            expected |= each
            assert files(folder) == expected


@pytest.mark.parametrize("folder", ["game", "fresh"])
@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace"), (Path, "mkdir")])
@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_all_as_it_was(game, monkeypatch, folder, owner, step, fault):
    before, real, calls = tree(), getattr(owner, step), []

    def failing(*arguments):
        calls.append(step)
        if len(calls) == when:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(owner, step, failing)
    for when in range(1, 20):
        calls.clear()
        try:
            write_folder(folder, "web", SECOND)
            break
        except (TrackwrightError, KeyboardInterrupt):
            assert (len(calls) >= when, tree()) == (True, before)
    assert when == len(calls) + 1 > 2
    assert files(folder).items() >= SECOND.items()


@pytest.mark.parametrize(
    ("path", "format", "more", "cause"),
    [
        ("game", "web", {"scripts/mine.gd": b"x"}, "mine.gd: it is not from an earlier export"),
        ("game", "godot", {}, "holds an export as web, which one as godot may not replace"),
        ("game", "web", {"scripts": b"x"}, "scripts: it is not a file"),
        ("game", "web", {"old.png/a": b"x"}, "old.png.a"),
        ("game", "web", {"Level.json": b"x"}, "two of its files would be named"),
        ("game", "web", {LIST: b"x"}, "two of its files would be named"),
        ("game/level.json", "web", {}, "it is not a folder"),
        ("gone/game", "web", {}, "its folder does not exist"),
        ("", "web", {}, "it has no name"),
        *[
            ("game", "web", {name: b"x"}, "is not the name of a file inside it")
            for name in ("../a", "a/../../b", "", "a//b", "..\\a", "C:a")
        ],
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(game, path, format, more, cause):
    before = tree()
    with pytest.raises(TrackwrightError, match=cause):
        write_folder(path, format, SECOND | more)
    assert tree() == before


def test_an_edited_file_and_an_input_are_never_replaced(game):
    with pytest.raises(TrackwrightError, match="same file as the input"):
        write_folder(game, "web", SECOND, [game / "level.json"])
    (game / "scripts" / "car.gd").write_bytes(b"drive my way\n")
    before = tree()
    with pytest.raises(TrackwrightError, match=r"car\.gd: it has been edited since its export"):
        write_folder(game, "web", SECOND)
    assert tree() == before


def test_a_starter_is_replaced_until_it_is_edited_and_then_kept(game):
    starters, car = {"scripts/car.gd", "scripts/mine.gd"}, game / "scripts" / "car.gd"
    write_folder(game, "web", SECOND | {"scripts/mine.gd": b"ours"}, starters=starters)
    assert files(game) == FIRST | SECOND | {"scripts/mine.gd": b"mine"}
    car.write_bytes(b"tuned")
    for _ in range(2):
        write_folder(game, "web", FIRST, starters=starters)
        assert (car.read_bytes(), (game / "level.json").read_bytes()) == (b"tuned", b"one\n")
    (game / "level.json").write_bytes(b"edited")
    with pytest.raises(TrackwrightError, match=r"level\.json: it has been edited"):
        write_folder(game, "web", SECOND, starters=starters)
    (game / "level.json").unlink()
    car.unlink()
    write_folder(game, "web", SECOND, starters=starters)
    assert files(game) == FIRST | SECOND | {"scripts/mine.gd": b"mine"}


def test_a_writers_starters_reach_its_folder(tmp_path, monkeypatch):
    output = Output(FIRST, starters=frozenset({"scripts/car.gd"}))
    writer = Writer(name="web", label="Web", description="A game", write=lambda _: output)
    monkeypatch.setitem(WRITERS, "web", writer)
    save(Level(), tmp_path / "game", format="web")
    (tmp_path / "game" / "scripts" / "car.gd").write_bytes(b"tuned")
    save(Level(), tmp_path / "game", format="web")
    assert files(tmp_path / "game") == FIRST | {"scripts/car.gd": b"tuned"}


def test_other_line_ends_and_a_blank_file_are_no_edit(game):
    (game / "scripts" / "car.gd").write_bytes(b"drive\r\n")
    (game / "level.json").write_bytes(b"")
    write_folder(game, "web", SECOND)
    assert files(game) == FIRST | SECOND | {"scripts/mine.gd": b"mine"}


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", "[]", '{"export": "web", "files": 3}'])
def test_a_damaged_list_is_named(game, text):
    (game / LIST).write_text(text)
    with pytest.raises(TrackwrightError, match=f"its {LIST} cannot be read"):
        write_folder(game, "web", SECOND)


@posix
def test_links_stay_links_and_files_keep_their_modes(game):
    Path("link").symlink_to(game)
    (game / "level.json").rename("shared.json")
    (game / "level.json").symlink_to("../shared.json")
    Path("shared.json").chmod(0o640)
    write_folder("link", "web", SECOND)
    assert (Path("link").is_symlink(), (game / "level.json").is_symlink()) == (True, True)
    assert Path("shared.json").read_bytes() == b"two\n"
    assert Path("shared.json").stat().st_mode & 0o777 == 0o640
