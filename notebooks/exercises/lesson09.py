"""The combiner."""

from collections.abc import Iterator
from typing import Any

from mrlab import Job
from mrlab.course import Case, Predict, Repair, Write, run_on
from mrlab.course.data import tables
from mrlab.course.exercises.common import WORD_COUNT, add


def _readings(offset: int, line: str) -> Iterator[tuple[str, int]]:
    city, degrees = line.split("\t")
    yield city, int(degrees)


def _weather() -> list[Case]:
    ties = "北京\t20\n北京\t5\n北京\t20\n哈尔滨\t-9\n"
    return [{"text": text} for text in [*(tables.weather(6 * seed, seed) for seed in range(1, 6)), ties]]


def _combined(job: Job, text: str) -> dict[str, Any]:
    """A city's records keep their order, but the cities may be shared among any number of reducers."""
    run = run_on(job, text)
    return {
        "output": sorted(run.records(), key=lambda record: record[0]),
        "records shuffled": run.counters["REDUCE_INPUT_RECORDS"],
    }


def _safe_combiners() -> list[bool]:
    def is_safe(function: Any) -> bool:
        def reducer(key: str, values: Any) -> Iterator[tuple[str, int]]:
            yield key, function(list(values))

        job, text = Job(mapper=_readings, reducer=reducer, sort_buffer=400), tables.weather(60)
        return run_on(job, text).records() == run_on(job.replace(combiner=reducer), text).records()

    return [is_safe(function) for function in (len, max, min, sum)]


EXERCISES = [
    Predict(
        name="combine-input",
        stub="combine_input_records = ...  # a number",
        answer=lambda: run_on(WORD_COUNT.replace(combiner=add, sort_buffer=140), "owl " * 12).counters[
            "COMBINE_INPUT_RECORDS"
        ],
        hints=[
            "The counter adds up every run of the combiner. How many spills are there?",
            "Each of the 3 spills is combined to one record. With 3 spills, the merge combines those again.",
        ],
        why="12 records go in at the spills, and 3 at the merge: more than the mapper ever emitted.",
    ),
    Predict(
        name="safe-combiners",
        stub="safe = ...  # True or False for each: [len, max, min, sum]",
        answer=_safe_combiners,
        hints=[
            "Take the values 5, 7, 9. Is `f([f([5, 7]), f([9])])` the same as `f([5, 7, 9])`?",
            "`len([len([5, 7]), len([9])])` is 2, but there are 3 values.",
        ],
        why="With `len` as its own combiner, the reducer counts partial counts. To count, emit 1 and use `sum`.",
    ),
    Repair(
        name="repair-mean",
        stub=r"""
            def reading(offset, line):
                city, degrees = line.split("\t")
                yield city, float(degrees)


            def mean(city, values):
                values = list(values)
                yield city, sum(values) / len(values)


            mean_job = Job(mapper=reading, combiner=mean, reducer=mean)
        """,
        model=r"""
            def reading(offset, line):
                city, degrees = line.split("\t")
                yield city, (float(degrees), 1)


            def add_pairs(city, pairs):
                totals, counts = zip(*pairs)
                yield city, (sum(totals), sum(counts))


            def mean(city, pairs):
                totals, counts = zip(*pairs)
                yield city, sum(totals) / sum(counts)


            mean_job = Job(mapper=reading, combiner=add_pairs, reducer=mean)
        """,
        cases=_weather,
        run=_combined,
        hints=[
            "A mean has forgotten how many readings went into it. What must travel with it?",
            "Let the mapper yield `city, (float(degrees), 1)`: a total and a count.",
            "Write a combiner that adds the totals and adds the counts. Only the reducer divides.",
        ],
        why="Totals and counts can be added in any grouping. The division cannot, so it waits for the reducer.",
    ),
    Write(
        name="two-warmest",
        stub="""
            def two_warmest(city, values):
                yield city, ...
        """,
        model="""
            def two_warmest(city, values):
                for degrees in sorted(values, reverse=True)[:2]:
                    yield city, degrees
        """,
        cases=_weather,
        run=lambda top, text: _combined(Job(mapper=_readings, combiner=top, reducer=top), text),
        hints=[
            "By rule 1, each value that you yield must be one number, like the mapper's. But you may yield twice.",
            "Loop over `sorted(values, reverse=True)[:2]`.",
        ],
        why="A reading that is not in the top two of its own spill cannot be in the top two of all.",
    ),
]
