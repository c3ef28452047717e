"""A script as a Mapper or Reducer: pairs go in as lines, and the lines that come out are cut into pairs.

Hadoop: PipeMapper, PipeReducer and PipeCombiner. A reducer script gets no groups, only sorted lines.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from mrlab.formats.input_formats import SequenceFileInputFormat, TextInputFormat
from mrlab.io.types import text_of
from mrlab.io.writables import BytesWritable, Text, Types, Writable
from mrlab.runtime.task_code import Mapper, Reducer
from mrlab.stages import Pair
from mrlab.streaming.script import Script
from mrlab.streaming.settings import setting

_NOT_TAB_OR_NEWLINE = bytes(byte for byte in range(256) if byte not in b"\t\n")
_AT_ONCE = 4096


def cut_lines(text: str, separator: str = "\t", key_fields: int = 1) -> Iterator[Pair]:
    r"""The key is a line's first fields, and the value is the rest, which may be empty.

    >>> list(cut_lines("a.b.c.d\na\n", ".", key_fields=2))
    [('a.b', 'c.d'), ('a', '')]
    """
    for line in text.removesuffix("\n").split("\n"):
        fields = line.split(separator)
        yield separator.join(fields[:key_fields]), separator.join(fields[key_fields:])


def _cut_quickly(text: str, separator: str, key_fields: int) -> Iterator[Pair]:
    """What `cut_lines` gives. Where each line has one tab, keys and values alternate, and no loop is needed."""
    marks = text.encode().translate(None, _NOT_TAB_OR_NEWLINE)
    if (separator, key_fields) != ("\t", 1) or marks != b"\t\n" * (len(marks) // 2):
        return cut_lines(text, separator, key_fields)
    fields = text.replace("\n", "\t").split("\t")
    return zip(fields[:-1:2], fields[1::2])


def _printer(writable: Writable | None) -> Callable[[Any], str]:
    """Bytes go to a script as they are, and all else as Hadoop prints it. Hadoop: TextInputWriter."""

    def as_text(side: Any) -> str:
        if type(side) is str:
            return side
        if type(side) is bytes:
            return side.decode(errors="surrogateescape")
        return text_of(side, writable)

    return as_text


class SequenceFileAsTextInputFormat(SequenceFileInputFormat):
    """The records of SequenceFiles, with each side as Hadoop prints it: bytes become hex."""

    def create_record_reader(self, split: Any, context: Any) -> Iterator[Pair]:
        stored = SequenceFileInputFormat(types=self.types).stored_types(split)
        key_type, value_type = stored or (BytesWritable, BytesWritable)
        for key, value in super().create_record_reader(split, context):
            yield text_of(key, key_type), text_of(value, value_type)

    def stored_types(self, split: Any) -> Types:
        return Text, Text


class _Piped:
    script: Script
    map_output_types: Types | None
    context: Any

    def pipe(self, lines: Iterator[str]) -> Iterator[str]:
        """What the script writes, many lines at a time."""
        return self.script.run(iter(lambda: "".join(islice(lines, 64)), ""), self.context)

    def pairs(self, output: Iterable[str], side: str) -> Iterator[Pair]:
        separator = setting(self.context.conf, f"stream.{side}.output.field.separator")
        key_fields = setting(self.context.conf, f"stream.num.{side}.output.key.fields")
        return chain.from_iterable(_cut_quickly(text, separator, key_fields) for text in output)


class PipeMapper(_Piped, Mapper):
    def run(self, records: Iterator[Pair]) -> Iterator[Pair]:
        conf, format = self.context.conf, self.context.input_format
        key_text, value_text = map(_printer, format.stored_types(self.context.split) or (None, None))
        # Hadoop drops the offsets of this one format. Those of NLineInputFormat reach the script.
        plain_text = type(format) is TextInputFormat
        if setting({"stream.map.input.ignoreKey": plain_text, **conf}, "stream.map.input.ignoreKey"):
            lines = (value_text(value) + "\n" for _, value in records)
        else:
            separator = setting(conf, "stream.map.input.field.separator")
            lines = (f"{key_text(key)}{separator}{value_text(value)}\n" for key, value in records)
        return self.pairs(self.pipe(lines), "map")


class PipeReducer(_Piped, Reducer):
    def run(self, groups: Iterator[Pair]) -> Iterator[Pair]:
        self.separator = setting(self.context.conf, "stream.reduce.output.field.separator")
        self.key_widths: set[int] = set()
        """The numbers of fields in the keys that the script was given."""
        # Hadoop starts the script for an empty partition too, but drops what it writes.
        output = (text for text in self.pipe(self.lines(groups)) if self.key_widths)
        if self.context.task_id.startswith("m"):
            return chain.from_iterable(map(self.combined, output))
        return self.pairs(output, "reduce")

    def lines(self, groups: Iterator[Pair]) -> Iterator[str]:
        separator = setting(self.context.conf, "stream.reduce.input.field.separator")
        key_text, value_text = map(_printer, self.map_output_types or (None, None))
        for key, values in groups:
            text, rest = key_text(key), iter(values)
            self.key_widths.add(text.count(self.separator) + 1)
            start = text + separator
            while some := list(islice(rest, _AT_ONCE)):
                yield (
                    start + f"\n{start}".join(some if type(some[0]) is str else map(value_text, some)) + "\n"
                )
                if len(some) < _AT_ONCE:
                    break

    def combined(self, text: str) -> Iterator[Pair]:
        """A combiner's keys stay as wide as they came. Hadoop cuts them as a reducer's, which splits totals."""
        widest = max(self.key_widths)
        if len(self.key_widths) == 1:
            yield from _cut_quickly(text, self.separator, widest)
            return
        for line in text.removesuffix("\n").split("\n"):
            fitting = [width for width in self.key_widths if width <= line.count(self.separator)]
            yield from cut_lines(line, self.separator, max(fitting, default=widest))
