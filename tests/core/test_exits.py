"""The command ends without a traceback, whatever happens to it or to its output."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import trackwright
from support.shared import require, slow_except
from support.towns import star
from support.tracks import ring, with_node
from trackwright import Level, save
from trackwright.cli import main

# On Windows, writing to a closed pipe is an invalid argument.
WINDOWS_PIPE = """
import errno, io
class Pipe(io.FileIO):
    def write(self, data):
        if os.path.samestat(os.fstat(1), os.stat(os.devnull)):
            return len(data)
        raise OSError(errno.EINVAL, "Invalid argument")
sys.stdout = io.TextIOWrapper(io.BufferedWriter(Pipe(1, "w", closefd=False)))
"""
CTRL_C_ON_IMPORT = """
class Finder:
    def find_spec(self, name, *_):
        if name == "numpy":
            os.kill(os.getpid(), signal.SIGINT)
sys.meta_path.insert(0, Finder())
"""
CTRL_C_IN = """
import trackwright
{0} = lambda *_: os.kill(os.getpid(), signal.SIGINT)
"""

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell and signals")


@pytest.fixture
def command(tmp_path):
    """Runs a line of shell with a launcher like the installed one, after some code of its own."""
    save(Level((ring(),), star()), tmp_path / "level.json")
    save(Level((with_node(ring(), 3, next=3),)), tmp_path / "faulty.json", allow_errors=True)
    (tmp_path / "bin").mkdir()

    def run(line, prelude="", name="trackwright", **options):
        code = f"import os, signal, sys\n{prelude}\nfrom trackwright.cli import main\n"
        (tmp_path / "bin" / name).write_text(f"{code}sys.exit(main())\n")
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(
            ["sh", "-c", f'exec "$0" bin/{name} {line}', sys.executable],
            cwd=tmp_path,
            text=True,
            timeout=120,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize(
    "line",
    slow_except(["info level.json", "--help", "race --help", "--version"], "info level.json"),
)
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_behind_stdout_is_a_failure(command, line, unbuffered):
    require(Path("/dev/full").exists(), "needs /dev/full")
    status, said = command(f"{line} >/dev/full", env={**os.environ, "PYTHONUNBUFFERED": unbuffered})
    assert status == 1
    assert said == "trackwright: Cannot write to standard output: No space left on device.\n"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("info gone.json 2>/dev/full", 1),
        ("info 2>/dev/full", 2),
        ("info level.json 2>/dev/full", 0),
        ("info level.json >/dev/full 2>&1", 1),
        ("info gone.json 2>&-", 1),
    ],
)
def test_a_faulty_stderr_changes_no_status(command, line, status):
    require(Path("/dev/full").exists(), "needs /dev/full")
    assert command(line) == (status, "")


def test_a_closed_stdout_is_a_failure(command):
    said = "trackwright: Cannot write to standard output: It is closed.\n"
    assert command("info level.json >&-") == (1, said)


@pytest.mark.parametrize("prelude", ["", WINDOWS_PIPE], ids=["posix", "windows"])
def test_a_closed_pipe_leaves_the_verdict_as_it_is(command, prelude):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert command("info level.json", prelude, stdout=pipe) == (0, "")
        assert command("--help", prelude, stdout=pipe) == (0, "")
        status, said = command("check faulty.json", prelude, stdout=pipe)
    assert (status, said.count("\n")) == (1, 1)
    assert "Node 3 leads to itself" in said


@pytest.mark.parametrize(
    "prelude",
    [CTRL_C_ON_IMPORT, CTRL_C_IN.format("trackwright.Race.step"), CTRL_C_IN.format("os.replace")],
    ids=["importing", "racing", "writing"],
)
def test_ctrl_c_ends_quietly_and_leaves_no_file(command, tmp_path, prelude):
    before = set(tmp_path.iterdir())
    assert command("race level.json --cars 1 --laps 1 --trace out.csv", prelude) == (130, "")
    assert set(tmp_path.iterdir()) == before


def test_another_program_keeps_its_own_ctrl_c(command):
    status, said = command("info level.json", CTRL_C_ON_IMPORT, name="game")
    assert status == -signal.SIGINT
    assert said.endswith("KeyboardInterrupt\n")


def test_running_out_of_memory_is_one_sentence(command):
    prelude = "import trackwright\ntrackwright.Traffic.step = lambda _: bytearray(1 << 62)"
    said = "trackwright: There is not enough memory; use a smaller level or run.\n"
    assert command("traffic level.json --cars 2", prelude) == (1, said)


def test_the_version(capsys):
    with pytest.raises(SystemExit) as ended:
        main(["--version"])
    assert ended.value.code == 0
    assert capsys.readouterr().out == f"trackwright {trackwright.__version__}\n"
