"""Ending without a traceback: after a refusal, out of memory, or when the output is lost."""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from typing import Literal

from ..errors import TrackwrightError

# The reader, such as `head`, has all that it wants. Windows says so with EINVAL.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)
# A name in a level must not give the terminal orders.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - set(b"\t\n"), "?")


def run_to_exit(command: Callable[[], int]) -> int:
    """Run a command, and then write all that it printed. The result is the exit status.

    Its output is held back because argparse, which prints for itself, hides a write that fails.
    """
    out, err = StringIO(), StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            status = command()
    except SystemExit:  # From argparse, after the help, the version or wrong usage.
        if _deliver(out, err):
            raise
        return 1
    except TrackwrightError as error:
        status = 1
        err.write(f"trackwright: {error}\n")
    except MemoryError:
        out, status = StringIO(), 1
        err.write("trackwright: There is not enough memory; use a smaller level or run.\n")
    return status if _deliver(out, err) else 1


def _deliver(out: StringIO, err: StringIO) -> bool:
    """Whether the answer reached whoever wanted it."""
    fault = _write("stdout", out.getvalue())
    lost = fault is not None and not (
        isinstance(fault, BrokenPipeError) or fault.errno in _CLOSED_PIPE
    )
    if fault and lost:
        err.write(f"trackwright: Cannot write to standard output: {fault.strerror or fault}.\n")
    _write("stderr", err.getvalue())  # If this fails too, there is nowhere left to say so.
    return not lost


def _write(name: Literal["stdout", "stderr"], text: str) -> OSError | None:
    if not text:
        return None
    stream = getattr(sys, name)
    if stream is None or getattr(stream, "closed", False):
        return OSError(errno.EBADF, "It is closed")
    encoding = getattr(stream, "encoding", None) or "utf-8"
    unspellable = "replace" if name == "stdout" else "backslashreplace"
    text = text.translate(_CONTROLS)
    try:
        stream.write(text.encode(encoding, unspellable).decode(encoding))
        stream.flush()
    except OSError as fault:
        _abandon(name)
        return fault
    except KeyboardInterrupt:  # While waiting for a reader such as `less`.
        _abandon(name)
        raise
    return None


def _abandon(name: str) -> None:
    """Python flushes the stream again as it ends, and would then fail aloud or wait."""
    with suppress(OSError, AttributeError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), getattr(sys, name).fileno())
    setattr(sys, name, StringIO())
