"""Writables and composite keys. The expected bytes, hashes and text are those of Hadoop 3.5.0."""

import enum
import math
import random
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import pytest
from engine_kit import add, refusal

from mrlab import (
    BooleanWritable,
    BytesWritable,
    DoubleWritable,
    FloatWritable,
    InlineRecords,
    InlineText,
    IntWritable,
    Job,
    LongWritable,
    NullWritable,
    SequenceFileOutputFormat,
    Text,
    TextInputFormat,
    VIntWritable,
    VLongWritable,
    read_sequence_file,
)

either_way = pytest.mark.parametrize("trace", [True, False], ids=["traced", "untraced"])


def emitting(keys, **options):
    return Job(mapper=lambda *record: [(key, 1) for key in keys], **options)


ONE_RECORD = InlineText("x")


@pytest.mark.parametrize(
    "type, value, wire, code, text",
    [
        (Text, "a", "0161", 128, "a"),
        (Text, "é", "02c3a9", -1017, "é"),
        (Text, "hello", "0568656c6c6f", 127791473, "hello"),
        (BytesWritable, b"a\xff", "0000000261ff", 31 * 128 - 1, "61 ff"),
        (IntWritable, -2, "fffffffe", -2, "-2"),
        (LongWritable, 2**32 + 5, "0000000100000005", 5, "4294967301"),
        (VIntWritable, -112, "90", -112, "-112"),
        (VIntWritable, -113, "8770", -113, "-113"),
        (VLongWritable, 300, "8e012c", 300, "300"),
        (DoubleWritable, 1.5, "3ff8000000000000", 0, "1.5"),
        (FloatWritable, 1 / 3, "3eaaaaab", 0x3EAAAAAB, "0.33333334"),
        (BooleanWritable, True, "01", 0, "true"),
        (BooleanWritable, False, "00", 1, "false"),
        (NullWritable, None, "", 0, "(null)"),
    ],
)
def test_bytes_hash_and_text(type, value, wire, code, text):
    assert (type.to_bytes(value).hex(), type.hash_code(value), type.to_text(value)) == (wire, code, text)


@either_way
@pytest.mark.parametrize(
    "ordered",
    [
        ["", "\0", "Z", "a", "a\0", "b", "é", "ｚ", "😀"],
        [b"", b"\0", b"\0\0", b"\x7f", b"\x80", b"\xff"],
        [-(2**63), -1, 0, 9, 10, 2**53, 2**53 + 1, 2**63 - 1],
        [-math.inf, -1.5, -5e-324, -0.0, 0.0, 1.5, math.inf, math.nan],
        [False, True],
        [None],
        [("a", -0.0, None), ("a", 0.0, None), ("a", math.nan, None), ("ab", -1.0, None)],
        [((1, "b"), 2), ((2, "a"), 1)],
    ],
    ids=lambda keys: ascii(keys[-1]),
)
def test_keys_are_ordered_and_told_apart_as_in_hadoop(ordered, trace):
    keys = random.Random(0).sample(ordered * 30, len(ordered) * 30)
    run = emitting(keys, combiner=add, reducer=add, sort_buffer=600).run(ONE_RECORD, trace=trace)
    assert repr(run.records()) == repr([(key, 30) for key in ordered])


@either_way
def test_floats_that_round_to_one_float_writable_are_one_key(trace):
    job = emitting([0.1, 0.1 + 1e-12] * 20, reducer=add, output_types=(FloatWritable, int))
    assert job.run(ONE_RECORD, trace=trace).parts[0].read_bytes() == b"0.1\t40\n"


class Colour(enum.StrEnum):
    RED = "red"


@either_way
@pytest.mark.parametrize(
    "value, text",
    [(np.int64(7), "7"), (np.float64(1e7), "1.0E7"), (np.float32(0.5), "0.5"), (np.str_("a"), "a"),
     (np.float64(2) > 1, "true"), (Colour.RED, "red")],
    ids=repr,
)  # fmt: skip
def test_numpy_scalars_and_subclasses_count_as_plain_values(value, text, trace):
    run = emitting([value] * 20, reducer=add).run(ONE_RECORD, trace=trace)
    assert run.parts[0].read_bytes() == f"{text}\t20\n".encode()


class Sale(NamedTuple):
    shop: str
    price: Annotated[int, IntWritable]


@dataclass
class Changeable:
    shop: str
    price: Annotated[int, IntWritable]


@dataclass(frozen=True, slots=True)
class Frozen:
    shop: str
    price: Annotated[int, IntWritable]


@either_way
@pytest.mark.parametrize("kind", [Sale, Changeable, Frozen])
def test_a_composite_key_is_its_fields_in_order(kind, trace):
    job = emitting([kind("a", 2)] * 20, reducer=add, reducers=7)
    run = job.run(ONE_RECORD, trace=trace)
    assert run.records() == [(kind("a", 2), 20)]
    assert type(run.records()[0][0]) is kind
    partition = ((31 + 128) * 31 + 2) % 7  # Objects.hash(new Text("a"), new IntWritable(2))
    assert run.parts[partition].read_bytes() == b"a\t2\t20\n"

    part = job.replace(output_format=SequenceFileOutputFormat()).run(ONE_RECORD).parts[partition]
    assert [key for key, _ in read_sequence_file(part, raw=True)] == [b"\1a\0\0\0\2"]
    assert [(key.shop, key.price) for key, _ in read_sequence_file(part)] == [("a", 2)]
    assert Job(mapper=lambda key, value: [(type(key) is kind, value)]).run(run).records() == [(True, 20)]


def test_types_inferred_in_one_task_hold_for_empty_parts():
    job = emitting(["a"], reducer=add, reducers=3, output_format=SequenceFileOutputFormat(sync=bytes(16)))
    empty, _, full = (part.read_bytes() for part in job.run(ONE_RECORD).parts)
    assert b"org.apache.hadoop.io.Text" in empty
    assert full.startswith(empty)


@pytest.mark.parametrize("pair, line", [(("k", None), b"k\n"), ((None, "v"), b"v\n"), ((None, None), b"")])
def test_text_output_leaves_out_a_null_side(pair, line):
    run = Job().run(InlineRecords([pair]))
    assert (run.parts[0].read_bytes(), run.records()) == (line, [pair])
    assert run.counters["REDUCE_OUTPUT_RECORDS"] == 1


def test_an_earlier_run_gives_typed_pairs_and_its_output_gives_text():
    first = emitting([("tab\there", 1.5)]).run(ONE_RECORD)
    assert Job(input_format=TextInputFormat()).run(first).records() == [(("tab\there", 1.5), 1)]
    assert Job().run(first.output).records() == [(0, "tab\there\t1.5\t1")]
    assert Job(reducer=add).run([first, first]).records() == [(("tab\there", 1.5), 2)]


@pytest.mark.parametrize("types", [Text, (Text,), (Text, set), ("Text", "Text"), (Text, ())], ids=repr)
def test_types_that_cannot_be_declared(types):
    assert "Text" in refusal(Job, output_types=types)


def test_an_empty_earlier_run_goes_with_input_of_any_types():
    empty = Job().run(InlineText(""))
    full = Job(mapper=lambda offset, line: [(line, 1.5)]).run(InlineText("ant"))
    assert Job().run([empty, full]).records() == [("ant", 1.5)]
