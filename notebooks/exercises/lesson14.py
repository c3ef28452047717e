"""Counters and failure."""

from collections.abc import Iterator
from typing import Any

from mrlab import InlineText, Job, Mapper, MRLabError, TextInputFormat
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.data import tables
from mrlab.course.exercises.common import Pair, add


def _logs() -> list[Case]:
    texts = [data.sample("weblog").text, "u1 /a 399\nu2 /b 400\n", "u1 /home 200\nu2 /home 200\n\n"]
    return [{"text": text} for text in texts + [tables.web_log(9 * n, n) for n in range(1, 5)]]


def _calls_and_counter() -> list[int]:
    calls = []

    def mapper(offset: int, line: str) -> Iterator[Pair]:
        calls.append(line)
        yield line, 1

    run = Job(mapper=mapper).run(InlineText({"a": "x\n" * 5, "b": "x\n" * 3}), fail=["m_000000"] * 2)
    return [len(calls), run.counters["MAP_INPUT_RECORDS"]]


def _cleaned(mapper: Any, text: str) -> dict[str, Any]:
    run = run_on(Job(mapper=mapper, reducers=0), text)
    counted = run.counters.groups().get("Lines", {})
    return {"output": run.records(), "Lines": {name: count for name, count in counted.items() if count}}


def _retried(mapper: Any, text: str) -> list[Pair]:
    """Of two tasks, one loses its first attempt after its last line, before the learner's `cleanup`."""
    if not (isinstance(mapper, type) and issubclass(mapper, Mapper)):
        raise MRLabError(f"The answer must be a subclass of Mapper, not {mapper!r}.")

    class CountLines(mapper):
        def cleanup(self) -> Any:
            if self.context.attempt == 0 and self.context.split.start == 0:
                raise ConnectionError("the network is down")
            return super().cleanup()

    halves = TextInputFormat(max_split_size=len(text.encode()) // 2 + 1)
    return run_on(Job(input_format=halves, mapper=CountLines, reducer=add, max_attempts=2), text).records()


EXERCISES = [
    Predict(
        name="retried-twice",
        stub="numbers = ...  # [calls of the mapper, MAP_INPUT_RECORDS]",
        answer=_calls_and_counter,
        hints=[
            "The first task makes three attempts, and each reads all 5 lines. The other task makes one.",
            "Only the counters of the attempt that succeeds are kept.",
        ],
        why="The mapper is called 3 × 5 + 3 times, but the job counts each line once.",
    ),
    Write(
        name="clean-errors",
        stub="""
            class ErrorPages(Mapper):
                def map(self, offset, line):
                    user, page, status = line.split()
                    yield ..., ...
        """,
        model="""
            class ErrorPages(Mapper):
                def map(self, offset, line):
                    fields = line.split()
                    if len(fields) != 3 or not fields[2].isdecimal():
                        self.context.counter("Lines", "bad").increment()
                    elif int(fields[2]) < 400:
                        self.context.counter("Lines", "fine").increment()
                    else:
                        yield fields[1], int(fields[2])
        """,
        cases=_logs,
        run=_cleaned,
        hints=[
            "Look at `len(line.split())` before you unpack the fields, and at `.isdecimal()` before `int`.",
            'There are three branches. Two call `self.context.counter("Lines", ...).increment()`, and one yields.',
        ],
        why="Every line is accounted for: bad + fine + MAP_OUTPUT_RECORDS = MAP_INPUT_RECORDS.",
    ),
    Repair(
        name="survive-a-retry",
        stub="""
            class CountLines(Mapper):
                tally = {"lines": 0}

                def map(self, offset, line):
                    self.tally["lines"] += 1

                def cleanup(self):
                    yield "lines", self.tally["lines"]
        """,
        model="""
            class CountLines(Mapper):
                def setup(self):
                    self.tally = {"lines": 0}

                def map(self, offset, line):
                    self.tally["lines"] += 1

                def cleanup(self):
                    yield "lines", self.tally["lines"]
        """,
        cases=_logs,
        run=_retried,
        hints=[
            "Each attempt gets a new instance of the class. But `tally` belongs to the class, not to the instance.",
            "Make `self.tally` in a `setup` method, so that each attempt starts from 0.",
        ],
        why="An attempt may or may not share a process with another, so it must start from nothing but its input.",
    ),
]
