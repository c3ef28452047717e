"""The `mrlab` command. Results go to standard output, and all else to standard error.

Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted, 141 the pipe's reader left, 143 terminated.
"""

import errno
import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence

from mrlab.cli.advice import for_the_command_line
from mrlab.cli.arguments import parse
from mrlab.errors import MRLabError


def main(arguments: Sequence[str] | None = None) -> int:
    for name in "stdout", "stderr":
        if (stream := getattr(sys, name)) is None:  # It was closed before we started.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):  # Windows would encode a pipe in its local code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    usual = signal.signal(signal.SIGTERM, _interrupt)
    given = Namespace()
    try:
        command, given = parse(sys.argv[1:] if arguments is None else arguments)
        code = command(given)
        sys.stdout.flush()
        return code or 0
    except KeyboardInterrupt as interrupt:
        print("mrlab: interrupted", file=sys.stderr)
        return 143 if signal.SIGTERM in interrupt.args else 130
    except Exception as error:
        if _reader_left(error):
            return 141
        if sys.flags.dev_mode:  # python -X dev -m mrlab ...
            raise
        kind = "" if isinstance(error, MRLabError | OSError) else f"{type(error).__name__}: "
        print(f"mrlab: {kind}{for_the_command_line(error, vars(given))}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, usual)
        _flush_or_drop()


def _interrupt(number: int, frame: object) -> None:
    """An exception, unlike the default sudden death, lets half-written output be removed."""
    raise KeyboardInterrupt(number)


def _reader_left(error: Exception) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    on_windows = os.name == "nt" and isinstance(error, OSError) and not error.filename
    return isinstance(error, BrokenPipeError) or (on_windows and error.args[:1] == (errno.EINVAL,))


def _flush_or_drop() -> None:
    """Python flushes once more as it exits, and would complain of a closed pipe or a full disk."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
