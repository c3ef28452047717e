"""Two questions each on splits, record ownership, partitions, counters and reduce calls."""

from collections.abc import Iterable
from itertools import accumulate
from random import Random
from typing import Any

from mrlab import FixedLengthInputFormat, InlineRecords, InlineText, IntWritable, Job, Run, TextInputFormat
from mrlab.course.exercises.common import WORD_COUNT, Pair, add
from mrlab.course.quiz import Question, listed

ANIMALS = ["ox", "ant", "bee", "cat", "yak", "duck", "frog", "mole", "horse", "tiger"]
PREFIXES = ["135", "136", "137", "138", "139", "150", "182"]


def one_file(draw: Random) -> Question:
    block = draw.choice([64, 128, 256])
    setting, limit = draw.choice(["minsize", "maxsize"]), draw.choice([50, 100, 150, 200, 300])
    format = TextInputFormat(block_size=block).replace(**{f"{setting[:3]}_split_size": limit})
    split = _splits(format, {"a.txt": 1000})[0].length
    size = split * draw.randint(2, 4) + split * draw.choice([4, 6, 8, 14, 18, 50]) // 100
    return Question(
        "Splits",
        f"A text file holds {size} MB. The block size is {block} MB, and "
        f"`mapreduce.input.fileinputformat.split.{setting}` is set to {limit} MB.",
        {"Length of each split, in MB": [split.length for split in _splits(format, {"a.txt": size})]},
        f"The split size is max(minsize, min(maxsize, block)) = {split} MB. "
        f"Splits are cut off while more than 1.1 × {split} MB is left.",
        {"block": block, setting: limit, "size": size},
    )


def many_files(draw: Random) -> Question:
    sizes = [draw.randint(1, 9), draw.randint(129, 150), draw.randint(260, 500), draw.choice([0, 1, 128])]
    draw.shuffle(sizes)
    files = {f"{name}.txt": size for name, size in zip("abcd", sizes)} | {"e.txt.gz": draw.randint(200, 900)}
    splits = _splits(TextInputFormat(block_size=128), files)
    each = ", ".join(f"{name} {sum(split.pieces[0].name == name for split in splits)}" for name in files)
    return Question(
        "Splits",
        "`TextInputFormat` reads these files. The block size is 128 MB, and no split size is set.\n\n"
        + _table(files, [f"{size} MB" for size in files.values()]),
        {"Number of map tasks": len(splits)},
        f"Each file is split alone, and gives at least one split; gzip is never cut. Splits per file: {each}.",
        {"files": files},
    )


def line_owners(draw: Random) -> Question:
    lines = draw.sample(ANIMALS, 6)
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
    size = draw.choice([offsets[2], offsets[2], offsets[2] + 1, offsets[2] - 1])  # Often at a line's start.
    job = Job(reducers=0, input_format=TextInputFormat(max_split_size=size))
    read = _read_by_split(job.run(InlineText("".join(f"{line}\n" for line in lines))))
    return Question(
        "Record ownership",
        f"`TextInputFormat` reads this file of {offsets[-1]} bytes. Each line ends with one LF byte.\n\n"
        + _table(["Offset", *offsets[:-1]], ["Line", *lines]),
        {f"Lines read for {name}": [line for _, line in pairs] for name, pairs in read.items()},
        "A split owns the lines with start < offset ≤ start + length. The first split also owns offset 0.",
        {"lines": lines, "split_size": size},
    )


def fixed_owners(draw: Random) -> Question:
    length, records = draw.randint(4, 9), draw.randint(5, 6)
    size = 2 * length + draw.randint(-1, 2)
    job = Job(reducers=0, input_format=FixedLengthInputFormat(record_length=length, max_split_size=size))
    read = _read_by_split(job.run(InlineText(bytes(length * records))))
    return Question(
        "Record ownership",
        f"`FixedLengthInputFormat` reads a file of {records} records, each {length} bytes long.",
        {f"Keys read for {name}": [key for key, _ in pairs] for name, pairs in read.items()},
        "The key is the record's byte offset. A split owns the records with start ≤ offset < start + length.",
        {"length": length, "records": records, "split_size": size},
    )


def hashed(draw: Random) -> Question:
    reducers, keys = draw.randint(3, 4), draw.sample(range(2, 40), 6)
    job = Job(reducers=reducers, output_types=(IntWritable, None))
    run = job.run(InlineRecords((key, None) for key in keys))
    return Question(
        "Partitions",
        f"Mappers emit the `IntWritable` keys {listed(keys)}. There are {reducers} reducers, which pass "
        "their input on, and no partitioner is set.",
        {
            f"Keys in {part.name}, in order": [int(key) for key in part.read_bytes().split()]
            for part in run.parts
        },
        f"An IntWritable's hash is its value, so a key goes to reducer key % {reducers}. Each part is sorted.",
        {"keys": keys, "reducers": reducers},
    )


def prefixes(draw: Random) -> Question:
    known = sorted(draw.sample(PREFIXES, 3))
    phones = [f"{draw.choice(PREFIXES)}{draw.randrange(100):08}" for _ in range(5)]
    reducers = draw.choice([1, 4, 5, 6, 7])
    job = Job(
        reducers=reducers, partitioner=lambda phone, value, reducers: [*known, phone[:3]].index(phone[:3])
    )
    parts = job.run(InlineRecords((phone, None) for phone in phones)).parts
    return Question(
        "Partitions",
        f"A partitioner returns 0, 1 and 2 for keys that start with {listed(known)}, in that order, and 3 for "
        f"any other. `mapreduce.job.reduces` is {reducers}. The keys are {listed(phones)}.",
        {"Part files": len(parts), "Empty part files": sum(not part.stat().st_size for part in parts)},
        "Each reducer writes one part, even with no records. With one reducer, no partitioner is asked.",
        {"known": known, "phones": phones, "reducers": reducers},
    )


def combined(draw: Random) -> Question:
    files = _small_files(draw)
    counters = WORD_COUNT.replace(combiner=add).run(InlineText(files)).counters
    asked = ["MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "COMBINE_OUTPUT_RECORDS", "REDUCE_OUTPUT_RECORDS"]
    return Question(
        "Counters",
        "Word count runs on these files, with its reducer also set as the combiner. Each map task spills once."
        + _shown(files),
        {name: counters[name] for name in asked},
        "In order: the lines; the words; each file's different words, added up; the different words of all.",
        {"files": files},
    )


def spilled(draw: Random) -> Question:
    room = draw.randint(4, 8) * 10
    sizes = [draw.randint(2, room // 10 - 1) * 10, draw.randint(room // 10 + 1, room // 2) * 10]
    draw.shuffle(sizes)
    cost = 2 + 8 + 16  # A one-letter Text, a LongWritable and the buffer's own entry.
    job = WORD_COUNT.replace(sort_buffer=room * cost, spill_percent=1)
    run = job.run(InlineText({f"{name}.txt": "x " * size for name, size in zip("ab", sizes)}))
    return Question(
        "Counters",
        f"One map task emits {sizes[0]} records and another {sizes[1]}. A task spills each time that it has "
        f"collected {room}, and spills what is left at its end. There is one reducer and no combiner. "
        "The merge factor is 10.",
        {
            "Spill files, in all": sum(len(task.spills) for task in run.trace.maps),
            "SPILLED_RECORDS of the job": run.counters["SPILLED_RECORDS"],
        },
        f"All {sum(sizes)} are spilled. The {max(sizes)} of the task with several spills are written again "
        f"by its merge. The reducer reads all {sum(sizes)} back from disk.",
        {"sizes": sizes, "room": room},
    )


def calls(draw: Random) -> Question:
    files, reducers = _small_files(draw), draw.randint(2, 7)
    run = WORD_COUNT.replace(reducers=reducers).run(InlineText(files))
    word = draw.choice(run.records())[0]
    return Question(
        "Reduce calls",
        f"Word count runs on these files, with no combiner. `mapreduce.job.reduces` is {reducers}."
        + _shown(files),
        {
            "Reduce tasks": len(run.trace.reduces),
            "Calls of reduce, in all": run.counters["REDUCE_INPUT_GROUPS"],
            f"Number of values in the call for “{word}”": dict(run.records())[word],
        },
        "The setting gives the tasks. There is one call for each different word, with a 1 for each time it occurs.",
        {"files": files, "reducers": reducers, "word": word},
    )


def grouped(draw: Random) -> Question:
    keys = [(draw.choice("ABC"), price) for price in draw.sample(range(1, 30), 7)]
    by_order = Job(sort_key=lambda key: (key[0], -key[1]), group_key=lambda key: key[0])
    jobs = {
        "sorted by order, then by falling price": by_order,
        "sorted by price alone": by_order.replace(sort_key=lambda key: key[1]),
    }
    records = InlineRecords((key, None) for key in keys)
    return Question(
        "Reduce calls",
        f"One reducer gets the (order, price) keys {listed(f'({order}, {price})' for order, price in keys)}. "
        "The grouping comparator looks only at the order.",
        {f"Calls when {how}": job.run(records).counters["REDUCE_INPUT_GROUPS"] for how, job in jobs.items()},
        "Grouping compares neighbours only: a new call starts wherever the order changes. "
        f"Sorted by price, the orders come as {' '.join(key[0] for key in sorted(keys, key=lambda key: key[1]))}.",
        {"keys": keys},
    )


QUESTIONS = (
    one_file,
    many_files,
    line_owners,
    fixed_owners,
    hashed,
    prefixes,
    combined,
    spilled,
    calls,
    grouped,
)


def _splits(format: TextInputFormat, sizes: dict[str, int]) -> list[Any]:
    """A byte stands for a megabyte, since only the ratios matter."""
    return Job(input_format=format).splits(InlineText({name: bytes(size) for name, size in sizes.items()}))


def _read_by_split(run: Run) -> dict[str, list[Pair]]:
    records = run.trace.records
    tasks = sorted(
        (task.split.pieces[0].start, task.split.length, task.inputs) for task in run.trace.maps if task.split
    )
    return {
        f"the split with start {start}, length {length}": [(records[id].key, records[id].value) for id in ids]
        for start, length, ids in tasks
    }


def _small_files(draw: Random) -> dict[str, str]:
    words = draw.sample(ANIMALS, 5)

    def text() -> str:
        return "".join(
            " ".join(draw.choices(words, k=draw.randint(2, 4))) + "\n" for _ in range(draw.randint(2, 3))
        )

    return {"a.txt": text(), "b.txt": text()}


def _shown(files: dict[str, str]) -> str:
    return "\n\n" + _table(files, ["<br>".join(text.splitlines()) for text in files.values()])


def _table(head: Iterable[Any], row: list[Any]) -> str:
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in (head, ["-"] * len(row), row))
