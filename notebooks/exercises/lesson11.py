"""SequenceFile."""

from itertools import islice

from mrlab import InlineRecords, IntWritable, Job, SequenceFileOutputFormat, Text
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.exercises.common import WORD_COUNT, Pair

MARKER = b"<<sync--marker>>"


def _body(pairs: list[Pair], sync_interval: int = 102_400) -> bytes:
    """A SequenceFile of these pairs, without its header."""
    format = SequenceFileOutputFormat(sync=MARKER, sync_interval=sync_interval)
    run = Job(reducers=0, output_format=format, output_types=(Text, IntWritable)).run(InlineRecords(pairs))
    return run.parts[0].read_bytes().partition(MARKER)[2]


def _pairs(seed: int) -> list[Pair]:
    return [(word, 100 * number * seed) for number, word in enumerate(data.words(seed, seed).split())]


def _cuts() -> list[Case]:
    """The value -1 is four `ff` bytes, as the start of a sync is."""
    body = _body([(word, -1) for word in ["ant", "bee", "cat", "dog", "eel"]], sync_interval=32)
    cuts = [{"body": body, "start": start} for start in range(1, len(body))]
    return [*cuts, {"body": body[body.index(MARKER) - 4 :], "start": 0}]


def _counts() -> list[Case]:
    counted = (run_on(WORD_COUNT, data.words(lines)).parts[0].read_text("utf-8") for lines in (10, 40, 160))
    return [{"text": text} for text in ["ox\t10\n猫\t9\n", *counted]]


EXERCISES = [
    Predict(
        name="record-size",
        stub="size = ...  # in bytes",
        answer=lambda: len(_body([("大象", 7)])),
        hints=[
            "A record is two 4-byte lengths, then the key, then the value.",
            "A Text is one length byte and then UTF-8, in which each of these two characters takes 3 bytes.",
        ],
        why="8 bytes of lengths, 1 + 6 for the key, and 4 for the IntWritable.",
    ),
    Write(
        name="read-records",
        stub="""
            def read_records(body):
                while body:
                    length = int.from_bytes(body[:4])
                    yield ..., ...  # a str and an int
                    body = body[8 + length :]
        """,
        model="""
            def read_records(body):
                while body:
                    length, key_length = int.from_bytes(body[:4]), int.from_bytes(body[4:8])
                    record, body = body[8 : 8 + length], body[8 + length :]
                    yield record[1:key_length].decode(), int.from_bytes(record[key_length:])
        """,
        cases=lambda: [
            {"body": _body(pairs)} for pairs in [[("ant", 1)], [("rhinoceros", 2)], *map(_pairs, range(1, 5))]
        ],
        run=lambda read_records, body: list(islice(read_records(body), 40)),  # It may never end.
        shrink=False,
        hints=[
            "The first 4 bytes give the length of key and value together. The next 4 give the key's length.",
            "The key starts at byte 8, and its own first byte is its length, not a letter.",
            "With `record = body[8 : 8 + length]`, the word is `record[1:key_length].decode()`.",
        ],
        why="That loop is the heart of Hadoop's SequenceFile.Reader.",
    ),
    Write(
        name="find-sync",
        stub=r"""
            def first_record(body, start):
                sync = b"\xff\xff\xff\xff<<sync--marker>>"
                return body.find(sync, ...)
        """,
        model=r"""
            def first_record(body, start):
                sync = b"\xff\xff\xff\xff<<sync--marker>>"
                found = body.find(sync, start)
                return None if found == -1 else found + len(sync)
        """,
        cases=_cuts,
        run=lambda first_record, body, start: first_record(body, start),
        shrink=False,
        hints=[
            "`body.find(sync, start)` gives the offset of the first sync at or after `start`, or -1.",
            "The record begins after the sync's 20 bytes. If `find` gives -1, return `None`.",
        ],
        why="A split that starts after the last sync has nothing to read: the split before it reads to the end.",
    ),
    Repair(
        name="types-were-lost",
        stub=r"""
            def by_count(offset, line):
                word, count = line.split("\t")
                yield count, word
        """,
        model=r"""
            def by_count(offset, line):
                word, count = line.split("\t")
                yield int(count), word
        """,
        cases=_counts,
        run=lambda mapper, text: run_on(Job(mapper=mapper), text).records(),
        shrink=False,
        hints=[
            "What is the type of `count`, once it has been through a text file?",
            'As text, `"10"` sorts before `"9"`. Make it a number again.',
        ],
        why="After a text file, every job must parse again what the last one knew. A SequenceFile keeps the types.",
    ),
]
