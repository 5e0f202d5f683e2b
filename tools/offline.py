"""Keeping a program off the network."""

import shutil
import subprocess
from functools import cache

_UNSHARE = ("unshare", "--net", "--map-root-user")


@cache
def offline() -> tuple[str, ...]:
    """The words to put before a command. There are none where the system gives no namespace."""
    if not shutil.which("unshare"):
        return ()
    return () if subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode else _UNSHARE
