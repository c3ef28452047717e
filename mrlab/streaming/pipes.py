"""A script as a Mapper or Reducer: pairs go in as lines, and the lines that come out are cut into pairs.

Hadoop: PipeMapper, PipeReducer and PipeCombiner. A reducer script gets no groups, only sorted lines.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.io.batch import Batch, Pair
from mrlab.io.types import writable_of
from mrlab.job.settings import SETTINGS
from mrlab.stages.map import Mapper
from mrlab.stages.reduce import Reducer
from mrlab.streaming.script import LAST_LINES, Errors, Script

DEFAULTS: dict[str, Any] = {
    "stream.map.input.field.separator": "\t",
    "stream.map.input.ignoreKey": True,
    "stream.map.output.field.separator": "\t",
    "stream.num.map.output.key.fields": 1,
    "stream.reduce.input.field.separator": "\t",
    "stream.reduce.output.field.separator": "\t",
    "stream.num.reduce.output.key.fields": 1,
    "stream.non.zero.exit.is.failure": True,
    "stream.stderr.reporter.prefix": "reporter:",
}
_NOT_TAB_OR_NEWLINE = bytes(byte for byte in range(256) if byte not in b"\t\n")
_AT_ONCE = 4096


def setting(conf: Mapping[str, Any], key: str) -> Any:
    """One of Streaming's own settings, as a value of its default's type."""
    default = DEFAULTS[key]
    text = str(conf.get(key, default))
    if isinstance(default, bool):
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
    elif isinstance(default, int):
        if text.isdecimal() and int(text) > 0:
            return int(text)
    elif text:
        return text
    wanted = {bool: "true or false", int: "a whole number, 1 or more", str: "some text"}[type(default)]
    raise MRLabError(f"{key} must be {wanted}, not {brief(text)}.")


def cut_lines(text: str, separator: str = "\t", key_fields: int = 1) -> Batch:
    r"""The key is a line's first fields, and the value is the rest, which may be empty.

    >>> cut_lines("a.b.c.d\na\n", ".", key_fields=2)
    Batch(keys=['a.b', 'a'], values=['c.d', ''])
    """
    marks = text.encode().translate(None, _NOT_TAB_OR_NEWLINE)
    if (separator, key_fields) == ("\t", 1) and marks == b"\t\n" * (len(marks) // 2):
        fields = text.replace("\n", "\t").split("\t")  # One tab in each line, so keys and values alternate.
        return Batch(fields[:-1:2], fields[1::2])
    rows = [line.split(separator, key_fields) for line in text[:-1].split("\n")]
    return Batch(
        [separator.join(row[:key_fields]) for row in rows], ["".join(row[key_fields:]) for row in rows]
    )


def as_text(side: Any) -> str:
    """Bytes go to a script as they are, and all else as Hadoop prints it."""
    if type(side) is str:
        return side
    return side.decode(errors="surrogateescape") if type(side) is bytes else writable_of(side).to_text(side)


class Piped:
    script: Script
    context: Any

    def pipe(self, side: str, lines: Iterable[str]) -> Iterator[Batch]:
        conf = self.context.conf
        separator = setting(conf, f"stream.{side}.output.field.separator")
        key_fields = setting(conf, f"stream.num.{side}.output.key.fields")
        errors = Errors(setting(conf, "stream.stderr.reporter.prefix"))
        for text in self.script.run(lines, task_variables(self.context), errors):
            yield cut_lines(text, separator, key_fields)
        if errors.exit_code and setting(conf, "stream.non.zero.exit.is.failure"):
            last = "".join(f"\n    {line}" for line in errors.messages().splitlines()[-LAST_LINES:])
            raise MRLabError(
                f"`{self.script.name}`: subprocess failed with code {errors.exit_code}.\n"
                + (f"Its standard error ends:{last}" if last else "It wrote nothing on standard error.")
            )
        if errors.lines:
            print(errors.messages(), file=sys.stderr)
        for name, amount in errors.counts.items():
            self.context.counter(*name).increment(amount)


class PipeMapper(Piped, Mapper):
    def run(self, records: Iterator[Pair]) -> Iterator[Batch]:
        conf = self.context.conf
        # Hadoop drops the offsets of this one format. Those of NLineInputFormat reach the script.
        plain_text = type(self.context.input_format).__name__ == "TextInputFormat"
        if setting({"stream.map.input.ignoreKey": plain_text, **conf}, "stream.map.input.ignoreKey"):
            lines = (as_text(value) + "\n" for _, value in records)
        else:
            separator = setting(conf, "stream.map.input.field.separator")
            lines = (f"{as_text(key)}{separator}{as_text(value)}\n" for key, value in records)
        yield from self.pipe("map", _joined(lines))


class PipeReducer(Piped, Reducer):
    def run(self, groups: Iterator[Pair]) -> Iterator[Batch]:
        lines = _joined(self.lines(groups))
        first = next(lines, "")
        for batch in self.pipe("reduce", chain([first], lines)):
            if first:  # Hadoop starts the script for an empty partition too, but drops what it writes.
                yield batch

    def lines(self, groups: Iterator[Pair]) -> Iterator[str]:
        separator = setting(self.context.conf, "stream.reduce.input.field.separator")
        for key, values in groups:
            start, rest = as_text(key) + separator, iter(values)
            while some := list(islice(rest, _AT_ONCE)):
                yield start + f"\n{start}".join(some if type(some[0]) is str else map(as_text, some)) + "\n"
                if len(some) < _AT_ONCE:
                    break


def _joined(lines: Iterator[str]) -> Iterator[str]:
    """Fewer and larger writes."""
    while text := "".join(islice(lines, 64)):
        yield text


def task_variables(context: Any) -> dict[str, str]:
    """The job's settings and the task's own facts, under their new names and their old ones."""
    job, task = "local0000000000_0001", context.task_id
    facts = {
        ("mapreduce.job.id", "mapred.job.id"): f"job_{job}",
        ("mapreduce.task.id", "mapred.tip.id"): f"task_{job}_{task}",
        ("mapreduce.task.attempt.id", "mapred.task.id"): f"attempt_{job}_{task}_{context.attempt}",
        ("mapreduce.task.ismap", "mapred.task.is.map"): task.startswith("m"),
        ("mapreduce.task.partition", "mapred.task.partition"): int(task[2:]),
    }
    if hasattr(split := context.split, "path"):  # A combined split has no one file.
        uri = "file:/" + split.path.as_posix().removeprefix("/")
        for name, value in ("file", uri), ("start", split.start), ("length", split.length):
            facts[f"mapreduce.map.input.{name}", f"map.input.{name}"] = value
    conf = {(key, *(SETTINGS[key].aliases if key in SETTINGS else ())): v for key, v in context.conf.items()}
    return as_variables({name: value for names, value in (conf | facts).items() for name in names})


def as_variables(conf: Mapping[str, Any]) -> dict[str, str]:
    """
    >>> as_variables({"mapreduce.task.ismap": True})
    {'mapreduce_task_ismap': 'true'}
    """
    return {
        re.sub("[^A-Za-z0-9]", "_", key): str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in conf.items()
    }
