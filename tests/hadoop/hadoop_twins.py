"""The jobs of Oracle.java, written against mrlab's public names."""

from enum import Enum
from typing import NamedTuple

import mrlab
from mrlab import BytesWritable, IntWritable, Job, Mapper, NullWritable, Text

INPUT_FORMATS = {
    "text": "TextInputFormat",
    "keyvalue": "KeyValueTextInputFormat",
    "nline": "NLineInputFormat",
    "fixed": "FixedLengthInputFormat",
    "combine": "CombineTextInputFormat",
    "sequence": "SequenceFileInputFormat",
    "whole": "WholeFileInputFormat",
}
OUTPUT_FORMATS = {"text": "TextOutputFormat", "sequence": "SequenceFileOutputFormat"}
PARSERS = {
    "IntWritable": int, "LongWritable": int, "VIntWritable": int, "VLongWritable": int,
    "FloatWritable": float, "DoubleWritable": float, "BooleanWritable": "true".__eq__,
    "BytesWritable": bytes.fromhex, "Text": str, "NullWritable": lambda text: None,
}  # fmt: skip


def words(offset, line):
    for word in line.split():
        yield word, 1


def add(key, counts):
    yield key, sum(counts)


def line_as_key(offset, line):
    yield line, None


class OrderKey(NamedTuple):
    order: str
    price: int


def orders(offset, line):
    order, price = line.split("\t")
    yield OrderKey(order, int(price)), int(price)


def list_prices(key, prices):
    yield key.order, f"top {key.price} of " + ",".join(map(str, prices))


class Packed(Enum):
    FILENUM = 0


class NameFiles(Mapper):
    def setup(self):
        self.name = self.context.split.path.name

    def map(self, key, content):
        self.context.counter(Packed.FILENUM).increment()
        self.context.counter("FileNameList", self.name).increment()
        yield self.name, content


def build(spec, source):
    """The Job for one case.json."""
    counting = dict(mapper=words, reducer=add, output_types=(Text, IntWritable))
    key_type = spec["conf"].get("case.key.type", "Text")

    def typed_keys(offset, line):
        yield PARSERS[key_type](line), 1

    parts = {
        "identity": {},
        "total-order": {},
        "wordcount": counting,
        "wordcount-combiner": dict(counting, combiner=add),
        "wordcount-by-length": dict(
            counting, partitioner=lambda word, count, reducers: len(word.encode()) % 3
        ),
        "sort-lines": dict(mapper=line_as_key, output_types=(Text, NullWritable)),
        "count-keys": dict(
            mapper=typed_keys, reducer=add, output_types=(getattr(mrlab, key_type), IntWritable)
        ),
        "secondary-sort": dict(
            mapper=orders,
            reducer=list_prices,
            partitioner=lambda key, price, reducers: len(key.order.encode()) % reducers,
            sort_key=lambda key: (key.order, -key.price),
            group_key=lambda key: key.order,
            map_output_types=(OrderKey, IntWritable),
            output_types=(Text, Text),
        ),
        "count-orders": dict(
            mapper=orders,
            combiner=add,
            reducer=add,
            sort_key=lambda key: (key.order, -key.price),
            output_types=(OrderKey, IntWritable),
        ),
        "pack": dict(mapper=NameFiles, output_types=(Text, BytesWritable)),
    }[spec["job"]]
    job = Job(
        input_format=getattr(mrlab, INPUT_FORMATS[spec["input_format"]])(),
        output_format=getattr(mrlab, OUTPUT_FORMATS[spec["output_format"]])(),
        conf=spec["conf"],
        **parts,
    )
    return (
        job.with_total_order(source, spec["conf"]["case.frequency"]) if spec["job"] == "total-order" else job
    )
