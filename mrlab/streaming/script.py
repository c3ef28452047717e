"""Running one command of a task as a process. Hadoop: PipeMapRed.

One thread feeds its standard input, and another drains its standard error. So whatever the script leaves
unread, and however much it writes, neither side can be left waiting for the other.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from textwrap import shorten
from threading import Thread
from typing import IO, Any

from mrlab.errors import MRLabError, brief
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE
from mrlab.runtime import scratch
from mrlab.streaming.process import running
from mrlab.streaming.settings import setting, task_variables
from mrlab.streaming.shipping import ship
from mrlab.streaming.standard_error import StandardError

CHUNK = 2**16
LINES_AT_ONCE = 64
_FOR_PYTHON = {"PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": ""}
"""UTF-8 on Windows too, and no system call for each line where a container has asked for that."""
_SHELL_ONLY = {"|", "<", ">", ">>", "&&", "||", ";"}


def split_command(command: str) -> list[str]:
    r"""Hadoop's rule: spaces and quotes end a word, and a backslash is an ordinary character.

    >>> split_command(r'''python "my maps\a.py" -d' ' ''')
    ['python', 'my maps\\a.py', '-d', ' ']
    """
    words = re.findall(r"""'([^']*)'?|"([^"]*)"?|([^ '"]+)""", command)
    if found := _SHELL_ONLY.intersection(bare for _, _, bare in words):
        raise MRLabError(
            f"Streaming runs no shell, so {found.pop()} does not work in {brief(command)}. "
            "Put the line in a script, or give it to `bash -c '...'`."
        )
    return list(filter(None, map("".join, words)))


class Script:
    """A command, with the files, settings and variables that it is given."""

    def __init__(
        self,
        command: str | os.PathLike[str] | list[Any],
        files: Mapping[str, Path],
        archives: Mapping[str, Path],
        conf: Mapping[str, Any],
        cmdenv: Mapping[str, Any],
    ) -> None:
        if sys.platform == "emscripten":
            raise MRLabError("Streaming starts processes, and a browser cannot. Install mrlab to run this.")
        command = [command] if isinstance(command, os.PathLike) else command
        words = split_command(command) if isinstance(command, str) else list(map(str, command))
        if not words:
            raise MRLabError("A command is empty. Give one such as 'python mapper.py'.")
        self.name = shorten(" ".join(Path(word).name if os.path.isfile(word) else word for word in words), 80)
        self.folder, self.files, self.archives = Path.cwd(), dict(files), archives
        self.conf, self.cmdenv = conf, {name: str(value) for name, value in cmdenv.items()}
        self.ships = bool(files or archives)
        self.words = list(map(self._within_reach, words)) if self.ships else words
        is_own = self._is_shipped(self.words[0]) or os.path.isfile(self.words[0])
        self.installed = None if is_own else _installed(self.words[0])

    def _is_shipped(self, word: str) -> bool:
        return any(Path(word).is_relative_to(name) for name in [*self.files, *self.archives])

    def _within_reach(self, word: str) -> str:
        """Where tasks get a folder of their own, a file that the command names must be found there too."""
        if self._is_shipped(word) or not os.path.isfile(word):
            return word
        source = Path(os.path.abspath(word))
        if copies := [name for name, path in self.files.items() if path == source]:
            return copies[0]
        if os.path.isabs(word) or ".." in Path(word).parts:
            return str(source)
        self.files[word] = source
        return word

    def run(self, lines: Iterator[str], context: Any) -> Iterator[str]:
        """Give the script these lines, and yield its output, some whole lines at a time."""
        errors = StandardError(setting(context.conf, "stream.stderr.reporter.prefix"))
        with ExitStack() as stack:
            # If the task fails elsewhere, this generator is never resumed.
            context.resources.callback(stack.close)
            # The input waits in a file that has no name, so nothing is left of it however we end.
            waiting = stack.enter_context(tempfile.TemporaryFile())
            while some := list(islice(lines, LINES_AT_ONCE)):
                waiting.write("\n".join([*some, ""]).encode(errors="surrogateescape"))
            waiting.seek(0)
            process = self._start(stack, task_variables(self.conf, context))
            Thread(target=_feed, args=[waiting, process.stdin], daemon=True).start()
            (reader := Thread(target=errors.read, args=[process.stderr], daemon=True)).start()
            yield from self._output(stack.enter_context(TextIOWrapper(process.stdout, "utf-8")))
            process.wait()
            reader.join()
        if process.returncode and setting(context.conf, "stream.non.zero.exit.is.failure"):
            reason = errors.reason([*self.files, *self.archives])
            raise MRLabError(f"`{self.name}`: subprocess failed with code {process.returncode}.\n{reason}")
        if errors.lines:
            print(errors.messages(), file=sys.stderr)
        for name, amount in errors.counts.items():
            context.counter(*name).increment(amount)

    def _start(self, stack: ExitStack, variables: Mapping[str, str]) -> Any:
        folder = self.folder
        if self.ships:
            stack.callback(scratch.remove, folder := scratch.temporary_folder())
            ship(self.files, self.archives, folder)
        environment = {**os.environ, **_FOR_PYTHON, **variables, **self.cmdenv}
        try:
            program = [self.installed] if self.installed else _with_interpreter(folder / self.words[0])
            return stack.enter_context(running(program + self.words[1:], cwd=folder, env=environment))
        except (OSError, ValueError) as error:
            is_missing = isinstance(error, FileNotFoundError)
            advice = "" if is_missing else " A script needs a first line such as #!/bin/sh."
            raise MRLabError(f"Cannot run program `{self.name}`: {error}.{advice}") from error

    def _output(self, stream: IO[str]) -> Iterator[str]:
        """As in Hadoop, LF, CR and CRLF all end a line, and the last line needs no end."""
        try:
            while text := stream.read(CHUNK):
                if not text.endswith("\n"):
                    text += stream.readline(LARGEST_RECORD)
                if len(text) > LARGEST_RECORD:
                    raise MRLabError(f"`{self.name}` wrote a line {TOO_LARGE}. End each pair with a newline.")
                yield text if text.endswith("\n") else text + "\n"
        except UnicodeDecodeError as error:
            near = brief(error.object[max(error.start - 20, 0) : error.end + 20])
            raise MRLabError(
                f"`{self.name}` wrote {near}, which is not UTF-8. Have it write UTF-8."
            ) from error


def _feed(file: IO[bytes], pipe: IO[bytes]) -> None:
    """Large writes, since this thread gets few turns. A script that ends early closes the pipe."""
    with suppress(OSError, ValueError), pipe:
        shutil.copyfileobj(file, pipe, 2**22)


def _with_interpreter(path: Path) -> list[str]:
    """We read a script's `#!` line ourselves, so that it needs no chmod, and runs on Windows too."""
    with path.open("rb") as file:
        first = file.readline(256).decode("utf-8-sig", "replace")
    line = [word for word in first[2:].split() if not word.endswith("/env") and word != "-S"]
    if first.startswith("#!") and line:
        program = line[0] if os.path.isfile(line[0]) and os.path.isabs(line[0]) else Path(line[0]).name
        return [_installed(program), *line[1:], str(path)]
    return [sys.executable, str(path)] if path.suffix == ".py" else [str(path)]


def _installed(program: str) -> str:
    """`python` and `python3` mean this Python: many machines lack one or the other."""
    if found := sys.executable if program in ("python", "python3") else shutil.which(program):
        return os.path.abspath(found)
    raise MRLabError(
        f"Cannot run program {brief(program)}: it is neither a file here nor on the PATH. "
        "Check its spelling, and put quotes inside the command around a path with spaces."
    )
