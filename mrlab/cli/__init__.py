"""The `mrlab` command. Results go to standard output, and all else to standard error.

Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted, 141 the pipe's reader left, 143 terminated.
"""

import io
import os
import signal
import sys
from collections.abc import Sequence

from mrlab.cli.arguments import parse
from mrlab.errors import MRLabError


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # Windows would encode a pipe in its local code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    usual = signal.signal(signal.SIGTERM, _interrupt)
    try:
        command, options = parse(arguments)
        code = command(**options)
        sys.stdout.flush()
        return code or 0
    except KeyboardInterrupt as interrupt:
        print("mrlab: interrupted", file=sys.stderr)
        return 143 if signal.SIGTERM in interrupt.args else 130
    except BrokenPipeError:
        return 141
    except Exception as error:
        if sys.flags.dev_mode:  # python -X dev -m mrlab ...
            raise
        kind = "" if isinstance(error, MRLabError | OSError) else f"{type(error).__name__}: "
        print(f"mrlab: {kind}{error}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, usual)
        _flush_or_drop()


def _interrupt(number: int, frame: object) -> None:
    """An exception, unlike the default sudden death, lets half-written output be removed."""
    raise KeyboardInterrupt(number)


def _flush_or_drop() -> None:
    """Python flushes once more as it exits, and would complain of a closed pipe or a full disk."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
