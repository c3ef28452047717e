"""Running one command of a task as a process. Hadoop: PipeMapRed.

Its input waits in a file, and a thread drains its standard error. So whatever the script leaves
unread, and however much it writes, neither side can be left waiting for the other.
"""

import os
import re
import shutil
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from textwrap import shorten
from typing import IO, Any

from mrlab.errors import MRLabError, brief
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE
from mrlab.runtime import scratch

CHUNK = 2**16
SHOWN_LINES = 1000
LAST_LINES = 30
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
    """A command, with the files and variables that it is given."""

    def __init__(
        self, command: str | Sequence[Any], files: Mapping[str, Path], variables: Mapping[str, str]
    ) -> None:
        words = split_command(command) if isinstance(command, str) else list(map(str, command))
        if not words:
            raise MRLabError("A command is empty. Give one such as 'python mapper.py'.")
        self.name = shorten(" ".join(Path(word).name if os.path.isfile(word) else word for word in words), 80)
        self.folder, self.files, self.variables = Path.cwd(), dict(files), variables
        copies = {source: name for name, source in files.items()}
        for at, word in enumerate(words):
            # Where tasks get a folder of their own, a file that the command names must be found there too.
            if files and os.path.normpath(word) not in files and os.path.isfile(word):
                if copy := copies.get(Path(os.path.abspath(word))):
                    words[at] = copy
                elif os.path.isabs(word) or ".." in Path(word).parts:
                    words[at] = os.path.abspath(word)
                else:
                    self.files[word] = self.folder / word
        self.words = self._program(words[0]) + words[1:]

    def _program(self, name: str) -> list[str]:
        """We read a script's `#!` line ourselves, so that it needs no chmod, and runs on Windows too."""
        path = self.files.get(os.path.normpath(name), self.folder / name)
        if not path.is_file():
            return [_installed(name)]
        with path.open("rb") as file:
            first = file.readline(256).decode("utf-8-sig", "replace")
        own = name if self.files else str(path)
        line = [word for word in first[2:].split() if not word.endswith("/env") and word != "-S"]
        if first.startswith("#!") and line:
            program = line[0] if os.path.isfile(line[0]) and os.path.isabs(line[0]) else Path(line[0]).name
            return [_installed(program), *line[1:], own]
        return [sys.executable, own] if path.suffix == ".py" else [str(path)]

    def run(self, lines: Iterable[str], variables: Mapping[str, str], errors: "Errors") -> Iterator[str]:
        """Give the script its input, and yield its output, some whole lines at a time."""
        with ExitStack() as stack:
            stack.callback(scratch.remove, private := scratch.temporary_folder())
            with (private / "input").open(
                "w", encoding="utf-8", errors="surrogateescape", newline=""
            ) as file:
                file.writelines(lines)
            process = self._start(private, variables)
            stack.callback(process.wait)
            stack.callback(process.kill)
            reader = threading.Thread(target=errors.read, args=[process.stderr], daemon=True)
            reader.start()
            yield from self._output(stack.enter_context(TextIOWrapper(process.stdout, "utf-8")))
            errors.exit_code = process.wait()
            reader.join()

    def _start(self, private: Path, variables: Mapping[str, str]) -> Any:
        folder = private / "work" if self.files else self.folder
        environment = {**os.environ, **_FOR_PYTHON, **variables, **self.variables}
        try:
            for name, source in self.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                copy: Any = partial(shutil.copytree, dirs_exist_ok=True) if source.is_dir() else shutil.copy
                copy(source, folder / name)
            with (private / "input").open("rb") as file:
                pipe = subprocess.PIPE
                return subprocess.Popen(
                    self.words, stdin=file, stdout=pipe, stderr=pipe, cwd=folder, env=environment
                )
        except (OSError, ValueError) as error:
            raise MRLabError(
                f"Cannot run program `{self.name}`: {error}. A script needs a first line such as #!/bin/sh."
            ) from error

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


def _installed(program: str) -> str:
    """`python` and `python3` mean this Python: many machines lack one or the other."""
    if found := sys.executable if program in ("python", "python3") else shutil.which(program):
        return os.path.abspath(found)
    raise MRLabError(
        f"Cannot run program {brief(program)}: it is neither a file here nor on the PATH. "
        "Check its spelling, and put quotes inside the command around a path with spaces."
    )


class Errors:
    """What a script reports: counts and messages on standard error, and its exit code."""

    def __init__(self, prefix: str) -> None:
        self.counter_line = re.compile(re.escape(prefix) + r"counter:\s*([^,]*),([^,]*),([-+]?\d{1,19})\s*")
        self.status_line = prefix + "status:"
        self.counts: Counter[tuple[str, str]] = Counter()
        self.first: list[str] = []
        self.last: deque[str] = deque(maxlen=LAST_LINES)
        self.lines = self.exit_code = 0

    def read(self, pipe: IO[bytes]) -> None:
        with TextIOWrapper(pipe, "utf-8", "replace") as stream:
            for line in iter(partial(stream.readline, 4096), ""):
                if match := self.counter_line.fullmatch(line):
                    self.counts[match[1], match[2]] += int(match[3])
                elif not line.startswith(self.status_line):
                    self.lines += 1
                    (self.first if self.lines <= SHOWN_LINES else self.last).append(line)

    def messages(self) -> str:
        """All of them, but for the middle of very many."""
        lost = self.lines - len(self.first) - len(self.last)
        text = "".join([*self.first, f"[{lost} lines left out]\n" if lost else "", *self.last])
        return text.rstrip("\n")
