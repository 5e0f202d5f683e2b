"""Wrong, huge and scrambled files, and disks that fail."""

import errno
import json
import os
import stat
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.levels import CUSTOM
from support.towns import star
from support.tracks import ring, with_branch, with_node
from trackwright import Level, TrackwrightError, check, load, read_run, save
from trackwright.formats import READ_SUFFIXES, WRITE_SUFFIXES, limits
from trackwright.formats.files import write_atomically

SMALL = Level((ring(6),))


@pytest.mark.parametrize("suffix", READ_SUFFIXES)
@pytest.mark.parametrize(
    "content", [None, b"", b"\xef\xbb\xbf", b"\x89PNG\r\n\x1a\n\0\0\0\r", b"Dear Sir,\n", b"[1, 2]"]
)
def test_a_missing_empty_or_wrong_file_gives_one_sentence(tmp_path, suffix, content):
    path = tmp_path / f"bad{suffix}"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(TrackwrightError, match=rf"\ACannot read \S*bad\{suffix}: [^.\n]+\.\Z"):
        load(path)


def test_wrong_names(tmp_path):
    (tmp_path / "folder.json").mkdir()
    causes = {"folder.json": "not a file", "a.blend": "must end in .json", "a\0.json": "null"}
    for name, cause in causes.items():
        with pytest.raises(TrackwrightError, match=cause):
            load(tmp_path / name)
        with pytest.raises(TrackwrightError, match=cause):
            save(SMALL, tmp_path / name)
    with pytest.raises(TrackwrightError, match="folder does not exist"):
        save(SMALL, tmp_path / "gone" / "a.json")


def refusal_memory(path, cause):
    tracemalloc.start()
    try:
        with pytest.raises(TrackwrightError, match=f"limit of {cause}"):
            load(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("suffix", READ_SUFFIXES)
def test_a_huge_file_is_refused_unread(tmp_path, suffix):
    with (tmp_path / f"huge{suffix}").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    assert refusal_memory(tmp_path / f"huge{suffix}", "200,000,000 bytes") < 1e6


@pytest.mark.parametrize(
    ("suffix", "start", "part", "count", "cause"),
    [
        (".json", "[", '{"id": 1, "position": [0, 0, 0]},', 200_001, "200,000 nodes"),
        (".tmx", "<map>", '<object><property name="tw_id"/></object>', 200_001, "200,000 nodes"),
        pytest.param(".csv", "x,y\n", "1,2\n", 300_000, "200,000 rows", marks=pytest.mark.slow),
        (".json", "", "[", 1_000_000, "64 levels"),
        (".tmj", "", '{"layers":[', 100_000, "64 levels"),
        (".tmx", "<map>", "<group>", 100_000, "64 levels"),
        (".json", "[", "[],", 10_000_001, "10,000,000 arrays"),
        (".tmx", "<map>", "<a/>", 10_000_001, "10,000,000 elements"),
        (".csv", "", "1,", 5_000_000, "1,000,000 characters"),
    ],
)
def test_past_a_limit_little_memory_goes_beyond_the_file(
    tmp_path, suffix, start, part, count, cause
):
    path = tmp_path / f"big{suffix}"
    path.write_text(start + part * count)
    assert refusal_memory(path, cause) < path.stat().st_size + 30e6


def test_brackets_and_quotes_in_text_are_not_nesting(tmp_path):
    # Long enough that escapes straddle the pieces in which the file is scanned.
    level = Level((with_node(ring(6), 1, properties={"note": '\\"[[{' * 1_000_000}),))
    save(level, tmp_path / "a.json")
    assert load(tmp_path / "a.json") == level


def test_the_deepest_properties_that_save_also_load(tmp_path):
    def nested(depth):
        properties = {"a": json.loads("[" * depth + "]" * depth)}
        return Level((with_node(ring(6), 1, properties=properties),))

    save(nested(58), tmp_path / "a.json")
    assert load(tmp_path / "a.json") == nested(58)
    with pytest.raises(TrackwrightError, match="nesting"):
        save(nested(59), tmp_path / "a.json")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    track = with_branch(with_node(ring(4, 12.0, width=3.0), 2, properties=CUSTOM), 1, [], 3)
    level = Level((with_node(track, 1, branch=None), ring(8)), star((0,)))
    save(Level((track,), level.roads), folder / "level.json", allow_errors=True)
    for suffix in (".tmx", ".tmj"):
        save(Level(level.tracks[:1], level.roads), folder / f"level{suffix}")
        save(SMALL, folder / f"numbered{suffix}", profile="numbered")
    (folder / "circuit.csv").write_text("# x_m,y_m,width\n0,0,5\n20,0.5,6\n20,30,5\n0,30,5\n")
    (folder / "run.csv").write_text("Lap\nt;x;y;z\n0;1,5;2;0\n0,5;3;4;0\n")
    return {path.name: path.read_bytes() for path in folder.iterdir()}, folder


def exercise(folder, name, data):
    """Whatever loads must also check and save, and a map must take a merge, or be refused."""
    path = folder / f"fuzzed-{name}"
    path.write_bytes(data)
    with suppress(TrackwrightError):
        if name == "run.csv":
            run = read_run(path)
            assert len(run.times) == len(run.points) > 0
            return
        level = load(path)
        check(level)
        save(level, folder / "out.json", allow_errors=True)
        assert load(folder / "out.json") == level
        save(level, folder / "out.tmx", merge=False)
    with suppress(TrackwrightError):
        save(SMALL, path)


FUZZ = settings(max_examples=int(os.environ.get("TRACKWRIGHT_FUZZ_EXAMPLES", "40")))
MAPS = ["level.tmx", "level.tmj", "numbered.tmx", "numbered.tmj"]
WORDS = ["", "nan", "inf", "1e999", "1e300", "-1", "0", "2147483647", "9" * 30, "true", "²", "a\0"]
WORDS += ["object", "class", "list", "float", "nodes", "group", "tw_custom", "tw_branch_to", "1,2"]
KEYS = ["template", "gid", "polygon", "polyline", "layers", "objects", "properties", "offsetx"]
KEYS += ["id", "type", "name", "value", "class", "rotation", "width", "x", "points"]
KEYS += ["tilesets", "firstgid", "source", "tileoffset", "tiles", "objectalignment", "orientation"]
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=4,
)


@pytest.mark.parametrize("name", ["level.json", "circuit.csv", "run.csv", *MAPS])
@FUZZ
@given(
    random=st.randoms(use_true_random=True),
    pieces=st.lists(
        st.binary(max_size=3) | st.sampled_from([*WORDS, *'",;\n\t#.<&\\']).map(str.encode),
        min_size=1,
        max_size=3,
    ),
)
def test_scrambled_bytes_raise_only_our_error(samples, name, random, pieces):
    data = bytearray(samples[0][name])
    for piece in pieces:
        at = random.randrange(len(data) + 1)
        data[at : at + random.choice([0, 1, 5, 1000])] = piece
    exercise(samples[1], name, bytes(data))


def containers(value):
    if isinstance(value, dict | list) and value:
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from containers(each)


@pytest.mark.parametrize("name", ["level.json", "level.tmj", "numbered.tmj"])
@FUZZ
@given(random=st.randoms(use_true_random=True), junk=st.lists(JUNK, min_size=1, max_size=3))
def test_wrong_values_in_json_raise_only_our_error(samples, name, random, junk):
    document = json.loads(samples[0][name])
    for value in junk:
        owner = random.choice(list(containers(document)))
        keys = [*owner, random.choice(KEYS)] if isinstance(owner, dict) else range(len(owner))
        owner[random.choice(keys)] = json.loads(json.dumps(value))
    exercise(samples[1], name, json.dumps(document).encode())


@pytest.mark.parametrize("name", ["level.tmx", "numbered.tmx"])
@FUZZ
@given(random=st.randoms(use_true_random=True))
def test_wrong_values_in_xml_raise_only_our_error(samples, name, random):
    root = ElementTree.fromstring(samples[0][name])
    for _ in range(random.randint(1, 3)):
        element = random.choice(list(root.iter()))
        if random.random() < 0.2:
            element.tag = random.choice([*KEYS, "object", "group", "property", "point"])
        else:
            element.set(random.choice([*element.attrib, random.choice(KEYS)]), random.choice(WORDS))
    exercise(samples[1], name, ElementTree.tostring(root))


@pytest.mark.parametrize("suffix", WRITE_SUFFIXES)
def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"a{suffix}"
    save(SMALL, path)
    earlier = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TrackwrightError, match="no space left"):
        save(Level((ring(9),)), path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (earlier, [path])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")
@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))", "file too large"),
        # Root may write anywhere, so that process becomes a user who may not.
        ("os.chmod('.', 0o555); os.geteuid() or os.seteuid(65534)", "permission denied"),
    ],
)
def test_a_write_cut_short_or_a_read_only_folder_leaves_the_earlier_file(tmp_path, obstacle, cause):
    path = tmp_path / "a.json"
    save(SMALL, path)
    path.chmod(0o666)
    earlier = path.read_bytes()
    script = (
        "import os, resource; from trackwright.formats.files import write_atomically; "
        f"{obstacle}; write_atomically('a.json', 'x' * 5000)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    tmp_path.chmod(0o700)
    assert f"TrackwrightError: Cannot write a.json: {cause}." in done.stderr
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (earlier, [path])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and permissions")
def test_a_write_keeps_a_link_and_the_files_mode(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, "new")
    assert (link.is_symlink(), real.read_text()) == (True, "new")
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
