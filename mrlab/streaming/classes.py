"""The Java classes that a Streaming command may name, and what stands for each of them here."""

import re
from collections.abc import Iterator
from typing import Any

from mrlab.errors import MRLabError
from mrlab.formats import input_formats, output_formats
from mrlab.formats.partitioners import HashPartitioner
from mrlab.io.types import text_of
from mrlab.io.writables import BytesWritable, Text, Types
from mrlab.stages import Pair
from mrlab.streaming.key_fields import KeyFieldBasedComparator, KeyFieldBasedPartitioner


class SequenceFileAsTextInputFormat(input_formats.SequenceFileInputFormat):
    """The records of SequenceFiles, with each side as Hadoop prints it: bytes become hex."""

    def create_record_reader(self, split: Any, context: Any) -> Iterator[Pair]:
        stored = input_formats.SequenceFileInputFormat(types=self.types).stored_types(split)
        key_type, value_type = stored or (BytesWritable, BytesWritable)
        for key, value in super().create_record_reader(split, context):
            yield text_of(key, key_type), text_of(value, value_type)

    def stored_types(self, split: Any) -> Types:
        return Text, Text


PACKAGE = "org.apache.hadoop.mapred."
"""That of Hadoop's older API, which Streaming never left."""
CLASSES: dict[str, dict[str, Any]] = {
    "input format": {
        "TextInputFormat": input_formats.TextInputFormat,
        "KeyValueTextInputFormat": input_formats.KeyValueTextInputFormat,
        "FixedLengthInputFormat": input_formats.FixedLengthInputFormat,
        "SequenceFileInputFormat": input_formats.SequenceFileInputFormat,
        "SequenceFileAsTextInputFormat": SequenceFileAsTextInputFormat,
        "lib.NLineInputFormat": input_formats.NLineInputFormat,
        "lib.CombineTextInputFormat": input_formats.CombineTextInputFormat,
    },
    "output format": {
        "TextOutputFormat": output_formats.TextOutputFormat,
        "SequenceFileOutputFormat": output_formats.SequenceFileOutputFormat,
    },
    "partitioner": {
        "lib.KeyFieldBasedPartitioner": KeyFieldBasedPartitioner,
        "lib.HashPartitioner": HashPartitioner,
    },
    "comparator": {"lib.KeyFieldBasedComparator": KeyFieldBasedComparator},
    "mapper or reducer": {"lib.IdentityMapper": None, "lib.IdentityReducer": None},
}


def full_name(kind: str, name: str) -> str:
    """Hadoop's name for a class that is given by its last name, or from any package of Hadoop's.

    >>> full_name("partitioner", "HashPartitioner")
    'org.apache.hadoop.mapred.lib.HashPartitioner'
    """
    known = {inner.removeprefix("lib."): PACKAGE + inner for inner in CLASSES[kind]}
    last = re.sub(r"^org\.apache\.hadoop\.([a-z]+\.)*", "", name)
    if last not in known:
        raise MRLabError(f"{kind} class not found: {name}. mrlab runs no Java, and has {', '.join(known)}.")
    return known[last]


def hadoop_class(kind: str, name: str) -> Any:
    return CLASSES[kind][full_name(kind, name).removeprefix(PACKAGE)]
