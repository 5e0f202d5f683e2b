"""A progress bar, for whoever is watching a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_CELLS = 20


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a function of the share that is done, or None where stderr is no terminal.

    It writes to the real stderr, since `run_to_exit` holds `sys.stderr` back, and leaves no trace.
    """
    stream, shown = sys.__stderr__, ""
    if stream is None or stream.closed or not stream.isatty():
        yield None
        return

    def write(text: str) -> None:
        with suppress(OSError):  # The work is worth more than its bar.
            stream.write(text)
            stream.flush()

    def show(share: float) -> None:
        nonlocal shown
        line = f"{label} [{'#' * int(share * _CELLS):<{_CELLS}}] {int(share * 100):3}%"
        if line != shown:
            shown = line
            write(f"\r{line}")

    try:
        yield show
    finally:
        if shown:
            write(f"\r{' ' * (len(shown) + len('^C'))}\r")
