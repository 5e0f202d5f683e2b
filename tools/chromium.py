"""Debian's Chromium, driven by Playwright and kept off the network."""

import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from offline import offline

MISSING = "needs `chromium` on the PATH: run `.ci/run install`"
# Where the system gives no network namespace, these still leave it no name to look up.
_OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def find() -> str | None:
    return shutil.which("chromium")


@contextmanager
def browser() -> Iterator[Browser]:
    """Headless. It opens `file:` pages, and what `Page.route` gives it."""
    program = find()
    if not program:
        raise SystemExit(f"This {MISSING}.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        if offline():
            script = Path(folder, "chromium")
            script.write_text(f'#!/bin/sh\nexec {shlex.join([*offline(), program])} "$@"\n')
            script.chmod(0o700)
            program = str(script)
        with playwright.chromium.launch(executable_path=program, args=_OFFLINE) as started:
            yield started
