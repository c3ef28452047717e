"""Inputs, outputs and side data."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mrlab import InlineText, Job, MultipleOutputs
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.data import tables
from mrlab.course.exercises.common import WORD_COUNT, Pair, add


def files_named(words: list[str], names: dict[str, str], reducers: int) -> list[str]:
    """The files of a word count that writes each word under its name in `names`."""
    named = MultipleOutputs(lambda word, count: names[word])
    run = run_on(WORD_COUNT.replace(output_format=named, reducers=reducers), " ".join(words))
    return sorted(part.name for part in run.parts)


def _vowels_and_others() -> list[int]:
    files = files_named(
        list("abcdef"), {word: "vowels" if word in "ae" else "others" for word in "abcdef"}, 3
    )
    return [sum(file.startswith(name) for file in files) for name in ("vowels", "others")]


def _highest(key: Any, degrees: Any) -> Iterator[Pair]:
    yield key, round(max(degrees), 1)


def _stop_cases() -> list[Case]:
    texts = ["the cat and the hen\n", "The ant and he then\n", data.words(8, 1), data.words(20, 2)]
    stops = ["the\nand\n", "the\nand\na\n", "猫\na\n", "dog\nsees\nruns"]
    return [{"text": text, "stop": stop} for text, stop in zip(texts, stops)]


def _without_stop_words(mapper: Any, text: str, stop: str) -> list[Pair]:
    side_file = InlineText({"stop.txt": stop})
    return sorted(run_on(Job(mapper=mapper, reducer=add, files=[side_file]), text).records())


def _orders() -> list[Case]:
    texts = [data.sample("orders").text, *(tables.orders(7 * seed, seed) for seed in range(1, 4))]
    return [{"text": text, "reducers": 2 + number % 2} for number, text in enumerate(texts)]


def _files(job: Job, text: str, reducers: int) -> dict[str, Any]:
    """Which reducer wrote a file is the learner's choice."""
    files = defaultdict(list)
    for part in run_on(job.replace(reducers=reducers), text).parts:
        files[part.name.partition("-r-")[0] + "-r-…"].append(sorted(part.read_text("utf-8").splitlines()))
    many = "".join(f"{first}{number}\ttea\t1\n" for first in "ABC" for number in range(10))
    busy = {part.name[-5:] for part in run_on(job.replace(reducers=3), many).parts}
    return dict(sorted(files.items())) | {"30 orders use all 3 reducers": len(busy) == 3}


EXERCISES = [
    Predict(
        name="named-files",
        stub="files = ...  # [vowels, others]",
        answer=_vowels_and_others,
        hints=[
            "First find each word's reducer: its hash % 3.",
            "Each reducer writes one file for each name that it uses, and none for a name that it does not.",
        ],
        why="The reducers get b and e, c and f, and a and d. Two have a vowel, and all three have another word.",
    ),
    Repair(
        name="third-input",
        stub="""
            def fahrenheit(offset, line):
                station, day, degrees = line.split(",")
                yield (station, day), float(degrees or 0)
        """,
        model="""
            def fahrenheit(offset, line):
                station, day, degrees = line.split(",")
                if degrees:
                    yield (station, day), (float(degrees) - 32) / 1.8
        """,
        cases=[
            {"text": "S1,07-01,86.0\nS1,07-01,95.0\nS2,07-01,100.4\n"},
            {"text": "S3,01-05,-13.0\nS3,01-05,\nS3,01-06,\n"},
            {"text": "S3,01-07,0.0\nS2,01-07,32.0\nS1,01-07,9.5\n"},
        ],
        run=lambda mapper, text: sorted(run_on(Job(mapper=mapper, reducer=_highest), text).records()),
        hints=[
            "Its types are the other mappers', so nothing fails. But the reducer cannot tell units apart.",
            "Turn the number into Celsius. For no reading, yield nothing: any number could be a winter day's highest.",
        ],
        why="Each input's mapper is the place to make its records like the others': in type, in unit and in meaning.",
    ),
    Write(
        name="stop-words",
        stub="""
            class Telling(Mapper):
                def setup(self):
                    self.stop = ...

                def map(self, offset, line):
                    for word in line.split():
                        yield word, 1
        """,
        model="""
            class Telling(Mapper):
                def setup(self):
                    self.stop = set(self.context.files["stop.txt"].read_text("utf-8").split())

                def map(self, offset, line):
                    for word in line.split():
                        if word not in self.stop:
                            yield word, 1
        """,
        cases=_stop_cases,
        run=_without_stop_words,
        hints=[
            '`self.context.files["stop.txt"]` is the path of the task\'s copy, and `.read_text("utf-8")` reads it.',
            'Split that text into a set of words. In the whole text, `in` would find `"he"` inside `"the"`.',
        ],
        why="Side data is read once for each task, and never shuffled.",
    ),
    Write(
        name="file-per-order",
        stub=r"""
            def order_line(offset, line):
                order, item, price = line.split("\t")
                yield (order, item), int(price)


            receipts = Job(mapper=order_line)  # Give it a partitioner and an output format.
        """,
        model=r"""
            def order_line(offset, line):
                order, item, price = line.split("\t")
                yield (order, item), int(price)


            receipts = Job(
                mapper=order_line,
                partitioner=lambda key, price, reducers: HashPartitioner()(key[0], price, reducers),
                output_format=MultipleOutputs(lambda key, price: "order" + key[0]),
            )
        """,
        cases=_orders,
        run=_files,
        hints=[
            "`MultipleOutputs` takes a function of the key and the value, which returns the name before `-r-`.",
            "The name and the partitioner must both look at `key[0]` alone.",
        ],
        why="A name gets one file only if all its records reach one task.",
    ),
]
