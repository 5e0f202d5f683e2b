"""Ctrl+C while the `trackwright` command is still importing, before its `main` can catch it.

The package imports this first. Any other program that imports the package is left alone.
"""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

STATUS = 130
"""What a shell reports for a command that Ctrl+C ended."""


def _leave(*_signal: object) -> None:
    # Nothing has been written yet, and numpy would turn an exception into an ImportError.
    os._exit(STATUS)


def raise_from_here() -> None:
    """Let Ctrl+C raise again, so that a file that is half written gets cleared away."""
    if signal.getsignal(signal.SIGINT) is _leave:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _is_the_command() -> bool:
    names = ("trackwright", "trackwright.exe", "trackwright-script.py")
    return any(Path(each).name in names for each in getattr(sys, "argv", ())[:1])


if _is_the_command() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    with suppress(ValueError):  # Only the main thread may set a handler.
        signal.signal(signal.SIGINT, _leave)
