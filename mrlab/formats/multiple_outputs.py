"""Output in files that are named after their records. Hadoop: MultipleOutputs, with LazyOutputFormat."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from mrlab.errors import MRLabError, blame, brief, misuse
from mrlab.formats.output_formats import FileOutputFormat, TextOutputFormat
from mrlab.io.chunks import Chunk, chunks_of, pairs_in
from mrlab.io.paths import is_safe
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.stages import Pair

HELD_BYTES = 2**20


class MultipleOutputs(FileOutputFormat, sealed=True):
    """`name(key, value)` gives the base of the file NAME-r-00000, or None for the usual part file."""

    name: Callable[[Any, Any], str | None]
    output_format: FileOutputFormat = TextOutputFormat()

    def __init__(self, name: Any = None, output_format: FileOutputFormat = output_format) -> None:
        if not callable(name):
            raise MRLabError(
                f"MultipleOutputs takes a function of (key, value) that names a file, not {brief(name)}."
            )
        if not isinstance(output_format, FileOutputFormat) or isinstance(output_format, MultipleOutputs):
            raise MRLabError(
                f"output_format takes an instance such as TextOutputFormat(), not {brief(output_format)}."
            )
        vars(self).update(name=name, output_format=output_format)

    @property
    def of_files(self) -> FileOutputFormat:
        return self.output_format

    def with_files_as(self, format: FileOutputFormat) -> FileOutputFormat:
        return self.replace(output_format=format)

    def file_name(self, base: str, kind: str, number: int) -> str:
        """
        >>> MultipleOutputs(lambda key, value: key).file_name("1901/oslo", "r", 2)
        '1901/oslo-r-00002'
        """
        return base + self.output_format.replace(old_names=False).part_name(kind, number).removeprefix("part")

    def sorted_out(
        self,
        chunks: Iterable[Chunk],
        types: Types,
        new: Callable[[], Segment],
        note: Callable[[list[str]], None],
    ) -> dict[str, Segment]:
        """Each base's pairs wait on disk, so that the files can be written one at a time, however many."""
        segments: dict[str, Segment] = defaultdict(new)
        held: dict[str, list[Pair]] = defaultdict(list)

        def set_down() -> None:
            for base in list(held):
                segments[base].write(chunks_of(held.pop(base), types), types)

        size = 0
        for chunk in chunks:
            with blame("output format"):
                bases = ["part" if base is None else base for base in map(self.name, *chunk.columns)]
                for base, pair in zip(bases, pairs_in([chunk])):
                    if not (isinstance(base, str) and (base in held or _is_a_name(base))):
                        raise misuse(_bad_name(base, pair[0]), self.name)
                    held[base].append(pair)
            note(bases)
            if (size := size + chunk.size) > HELD_BYTES:
                set_down()
                size = 0
        set_down()
        return segments


def _is_a_name(base: str) -> bool:
    return is_safe(base) and not re.search(r"[\0-\x1f]", base)


def _bad_name(base: Any, key: Any) -> str:
    return (
        f"MultipleOutputs got the name {brief(base)} for the key {brief(key)}. Return a str with no tab "
        "or line end that names a file inside the output folder, such as 'oslo' or '1901/oslo'; "
        "or None for the usual part."
    )
