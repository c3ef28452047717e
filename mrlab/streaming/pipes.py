"""A script as a Mapper or Reducer: pairs go in as lines, and the lines that come out are cut into pairs.

Hadoop: PipeMapper, PipeReducer and PipeCombiner. A reducer script gets no groups, only sorted lines.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from mrlab.formats.input_formats import TextInputFormat
from mrlab.io.types import text_of
from mrlab.io.writables import Types, Writable
from mrlab.runtime.task_code import Mapper, Reducer
from mrlab.stages import Pair
from mrlab.streaming.script import Script
from mrlab.streaming.settings import setting


def cut_lines(text: str, separator: str = "\t", key_fields: int = 1) -> Iterator[Pair]:
    r"""The key is a line's first fields, and the value is the rest, which may be empty.

    >>> list(cut_lines("a.b.c.d\na\n", ".", key_fields=2))
    [('a.b', 'c.d'), ('a', '')]
    """
    for line in text.removesuffix("\n").split("\n"):
        if key_fields == 1:
            key, _, value = line.partition(separator)
        else:
            fields = line.split(separator)
            key, value = separator.join(fields[:key_fields]), separator.join(fields[key_fields:])
        yield key, value


def _text(side: Any, writable: Writable | None) -> str:
    """Bytes go to a script as they are, and all else as Hadoop prints it. Hadoop: TextInputWriter."""
    if type(side) is str:
        return side
    return side.decode(errors="surrogateescape") if type(side) is bytes else text_of(side, writable)


def _pairs(output: Iterable[str], conf: dict[str, Any], side: str) -> Iterator[Pair]:
    separator = setting(conf, f"stream.{side}.output.field.separator")
    key_fields = setting(conf, f"stream.num.{side}.output.key.fields")
    return chain.from_iterable(cut_lines(text, separator, key_fields) for text in output)


class PipeMapper(Mapper):
    script: Script

    def run(self, records: Iterator[Pair]) -> Iterator[Pair]:
        conf, format = self.context.conf, self.context.input_format
        key_type, value_type = format.stored_types(self.context.split) or (None, None)
        # Hadoop drops the offsets of this one format. Those of NLineInputFormat reach the script.
        plain_text = type(format) is TextInputFormat
        if setting({"stream.map.input.ignoreKey": plain_text, **conf}, "stream.map.input.ignoreKey"):
            lines = (_text(value, value_type) for _, value in records)
        else:
            separator = setting(conf, "stream.map.input.field.separator")
            lines = (_text(key, key_type) + separator + _text(value, value_type) for key, value in records)
        return _pairs(self.script.run(lines, self.context), conf, "map")


class PipeReducer(Reducer):
    script: Script
    map_output_types: Types | None

    def run(self, groups: Iterator[Pair]) -> Iterator[Pair]:
        first = next(groups, None)
        if first is None:  # Hadoop starts the script for an empty partition too, but drops what it writes.
            for _ in self.script.run(iter([]), self.context):
                pass
            return groups
        groups = chain([first], groups)
        if self.context.task_id.startswith("m"):
            return self.combine(groups)
        return _pairs(self.script.run(self.lines(groups), self.context), self.context.conf, "reduce")

    def lines(self, groups: Iterator[Pair]) -> Iterator[str]:
        separator = setting(self.context.conf, "stream.reduce.input.field.separator")
        key_type, value_type = self.map_output_types or (None, None)
        for key, values in groups:
            start = _text(key, key_type) + separator
            for value in values:
                yield start + (value if type(value) is str else _text(value, value_type))

    def combine(self, groups: Iterator[Pair]) -> Iterator[Pair]:
        """A combiner's keys stay as wide as they came. Hadoop cuts them as a reducer's, which splits totals."""
        separator = setting(self.context.conf, "stream.reduce.output.field.separator")
        widths = set()

        def measured() -> Iterator[Pair]:
            for key, values in groups:
                widths.add(_text(key, None).count(separator) + 1)
                yield key, values

        for text in self.script.run(self.lines(measured()), self.context):
            if len(widths) == 1:
                yield from cut_lines(text, separator, max(widths))
                continue
            for line in text.removesuffix("\n").split("\n"):
                fitting = [width for width in widths if width <= line.count(separator)]
                yield from cut_lines(line, separator, max(fitting or widths))
