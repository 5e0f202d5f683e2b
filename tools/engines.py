"""Godot 4 and SuperTuxKart for tests, each run with no network.

    python3 tools/engines.py fetch             # Godot, once. `.ci/run install` does it.
    python3 tools/engines.py godot --version   # Or supertuxkart, on a virtual screen.

Debian 12 has only Godot 3, so Debian testing's is unpacked with its libraries, and nothing is
installed. TRACKWRIGHT_GODOT names another Godot to use.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from offline import offline

NO_GODOT = "needs Godot 4: run `.ci/run install`, or put its command in TRACKWRIGHT_GODOT"
NO_SUPERTUXKART = "needs `supertuxkart` on the PATH: run `.ci/run install`"
SCREEN = "Xvfb_screen0"
"""A file that holds the virtual screen's pixels, in X's window dump format."""

_ROOT = Path(__file__).resolve().parents[1] / ".cache" / "godot"
_SUITE = "forky"
_PACKAGES = ("godot", "libgl1-mesa-dri", "libglx-mesa0", "libgl1", "libegl1")
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_NO_INTERNET = '<stkconfig version="8"><enable_internet value="2"/></stkconfig>\n'


def find_godot() -> list[str] | None:
    if named := os.environ.get("TRACKWRIGHT_GODOT"):
        return [named]
    loader = next(_ROOT.glob("usr/lib/*-linux-gnu/ld-linux-*"), None)
    if loader is None:
        return None
    # LD_LIBRARY_PATH would pass the newer C library on to the programs that Godot starts.
    folder = loader.parent
    libraries = ["--library-path", f"{folder}:{folder / 'pulseaudio'}"]
    drivers = f"LIBGL_DRIVERS_PATH={folder / 'dri'}"
    return ["env", drivers, str(loader), *libraries, str(_ROOT / "usr" / "bin" / "godot")]


def find_supertuxkart() -> str | None:
    return shutil.which("supertuxkart") or shutil.which("supertuxkart", path="/usr/games")


def godot(home: Path, *words: str, screen: bool = False) -> list[str]:
    """The command that runs Godot, with its settings in `home`."""
    program = find_godot()
    if not program:
        sys.exit(f"This {NO_GODOT}.")
    mode = ["--audio-driver", "Dummy"] if screen else ["--headless"]
    return _confined(home, [*program, *mode, *words], screen)


def supertuxkart(home: Path, *words: str, screen: bool = False) -> list[str]:
    """The command that runs the game, with its settings in `home`, and its screen as SCREEN."""
    program = find_supertuxkart()
    if not program:
        sys.exit(f"This {NO_SUPERTUXKART}.")
    settings = home / ".config" / "supertuxkart" / "config-0.10" / "config.xml"
    if not settings.exists():
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(_NO_INTERNET, encoding="utf-8")
    # With no graphics card, Mesa's anisotropic filter can freeze on a frame.
    mode = "--anisotropic=0" if screen else "--no-graphics"
    return _confined(home, [program, "--no-sound", mode, *words], screen, f"-fbdir {home}")


def _confined(home: Path, command: list[str], screen: bool, server: str = "") -> list[str]:
    home.mkdir(parents=True, exist_ok=True)
    unset = [f"--unset=XDG_{each}_HOME" for each in ("CONFIG", "DATA", "CACHE")]
    on_screen = ["xvfb-run", "--auto-servernum", f"--server-args=-screen 0 1280x720x24 {server}"]
    return [*offline(), "env", *unset, f"HOME={home}", *on_screen * screen, *command]


def fetch() -> None:
    if not find_godot():
        if not shutil.which("apt-get"):
            sys.exit("Godot comes through Debian's apt. Elsewhere, set TRACKWRIGHT_GODOT.")
        _ROOT.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_ROOT.parent) as scratch:
            for archive in _download(Path(scratch)):
                _run("dpkg-deb", "--extract", str(archive), f"{scratch}/root")
            Path(scratch, "root").rename(_ROOT)
    with tempfile.TemporaryDirectory() as home:
        print(f"Godot {_run(*godot(Path(home), '--version')).strip()} is ready.")


def _download(scratch: Path) -> list[Path]:
    """With an apt of its own, which knows of nothing that is installed."""
    mirrors = _run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    mirror = next(each for each in mirrors if each.startswith("http"))
    (scratch / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {mirror} {_SUITE} main\n")
    (scratch / "status").touch()
    for folder in ("parts", "lists/partial", "cache/archives/partial"):
        (scratch / folder).mkdir(parents=True)
    places = {"Etc::sourcelist": "sources.list", "Etc::sourceparts": "parts", "Cache": "cache"}
    places |= {"State::lists": "lists", "State::status": "status"}
    apt = ["apt-get", *(f"--option=Dir::{key}={scratch / name}" for key, name in places.items())]
    _run(*apt, "update")
    _run(*apt, "install", "--yes", "--download-only", "--no-install-recommends", *_PACKAGES)
    return sorted(scratch.glob("cache/archives/*.deb"))


def _run(*words: str) -> str:
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout[-3000:]}{done.stderr}\n`{' '.join(words)}` failed.")
    return done.stdout


def main() -> None:
    match sys.argv[1:]:
        case ["fetch"]:
            fetch()
        case ["godot" | "supertuxkart" as name, *words]:
            command = godot if name == "godot" else supertuxkart
            with tempfile.TemporaryDirectory() as home:
                sys.exit(subprocess.run(command(Path(home), *words, screen=True)).returncode)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
