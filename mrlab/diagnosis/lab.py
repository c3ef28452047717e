"""The engine's stages, called on records in memory, so that a check can choose the schedule."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from mrlab.diagnosis.process import Process
from mrlab.diagnosis.sample import Record, unshared
from mrlab.errors import TaskError, as_task_error
from mrlab.io.batch import Batch, Pair
from mrlab.io.writables import NullWritable, Types
from mrlab.job.submit import task_conf, task_types, with_sort_order
from mrlab.runtime.context import Context
from mrlab.runtime.counters import Name
from mrlab.runtime.driver import agreed_types
from mrlab.runtime.task import Report
from mrlab.stages.buffer import Load
from mrlab.stages.combine import combine
from mrlab.stages.emit import Emitter
from mrlab.stages.group import group
from mrlab.stages.map import map_records
from mrlab.stages.partition import HashPartitioner, KeyPartitioner, partition_each
from mrlab.stages.reduce import reduce_groups
from mrlab.stages.sort import sort_load
from mrlab.stages.split import CombineFileSplit, FileSplit, Split

MOST_PAIRS = 30_000
"""A task is stopped when it has yielded so many."""
TASK_WORK = 30
"""Starting a task is counted as much work as this many records."""
ROLES = ["mapper", "combiner", "reducer", "partitioner", "sort_key", "group_key", "input_format", "conf"]
Outcome = list[Pair] | TaskError


class Task(NamedTuple):
    number: int
    split: Split
    records: list[Record]


class Pairs(NamedTuple):
    """Map output, at any point on its way to the reducers."""

    keys: list[Any]
    values: list[Any]
    types: Types

    def pick(self, numbers: Iterable[int]) -> "Pairs":
        numbers = list(numbers)
        return Pairs([self.keys[n] for n in numbers], [self.values[n] for n in numbers], self.types)

    def listed(self) -> list[Pair]:
        return list(zip(self.keys, self.values))


def outcome(run: Callable[..., Any], *arguments: Any) -> Any:
    """A failure is an answer too."""
    try:
        return run(*arguments)
    except (Exception, SystemExit) as error:
        return as_task_error(error)


def own_tasks(records: list[Record]) -> list[Task]:
    """The map tasks that the job has today."""
    by_task = groupby(records, lambda record: (record.task, record.split))
    return [Task(number, split, list(some)) for (number, split), some in by_task]


def smaller_tasks(records: list[Record], cuts: Iterable[int]) -> list[Task]:
    """The same, with a new task at each of these records, where the input format allows one."""
    starts, tasks = {id(records[at]) for at in cuts if at < len(records)}, list[Task]()
    for _, split, some in own_tasks(records):
        parts = [[some[0]]]
        for before, record in zip(some, some[1:]):
            if id(record) in starts and (record.splitable or record.piece != before.piece):
                parts.append([])
            parts[-1].append(record)
        for part in parts:
            pieces = list(dict.fromkeys(record.piece for record in part))
            if part is not parts[0] and part[0] is not next(r for r in some if r.piece == pieces[0]):
                start = max(part[0].offset, pieces[0].start + 1)
                pieces[0] = replace(pieces[0], start=start, length=max(0, pieces[0].end - start))
            smaller = CombineFileSplit(tuple(pieces)) if isinstance(split, CombineFileSplit) else pieces[0]
            tasks.append(Task(len(tasks), smaller if len(parts) > 1 else split, part))
    return tasks


def larger_tasks(records: list[Record]) -> list[Task]:
    """One task for each file that is now cut by size."""

    def file(task: Task) -> Any:
        return (
            task.split.path
            if isinstance(task.split, FileSplit) and task.records[0].splitable
            else task.number
        )

    tasks = []
    for _, some in groupby(own_tasks(records), file):
        first, *others = some
        if isinstance(split := first.split, FileSplit) and others:
            split = replace(split, length=others[-1].records[-1].piece.end - split.start)
        tasks.append(Task(first.number, split, [r for task in (first, *others) for r in task.records]))
    return tasks


class Lab:
    def __init__(self, job: Any) -> None:
        self.job, self.conf = job, task_conf(job)
        self.code = {role: getattr(with_sort_order(job), role) for role in ROLES}
        self.process = Process(self.code)
        self.reducers = 1
        """The count for checks that are not about it. One is the quickest, and asks no partitioner."""
        self.map_output_types, self.output_types = task_types(job)
        self.counters: set[Name] = set()
        self.work = 0
        self.stopped_a_task = False
        self._last: tuple[list[Record], Pairs] | None = None

    def mapped(self, records: list[Record]) -> Pairs:
        """The map output of the job's own tasks. Many schedules start from it, so the last one is kept."""
        if not self._last or self._last[0] is not records:
            self._last = records, self.map(own_tasks(records))
        return self._last[1]

    def map(self, tasks: list[Task], reducers: int | None = None) -> Pairs:
        def run(task: Task, context: Context, emitter: Emitter) -> Iterator[Batch]:
            def read() -> Iterator[Pair]:
                for record in task.records:
                    if record.piece is not context.cursor.piece:
                        context.cursor.start(record.piece)
                    yield unshared(record.key), unshared(record.value)

            self.work += len(task.records)
            context.input_format = task.records[0].format
            return map_records(self.code["mapper"], read(), context, emitter)

        attempts = [(f"m_{task.number:06}", task.split, partial(run, task)) for task in tasks]
        pairs = self._tasks("mapper", attempts, self.map_output_types, reducers)
        self.process.map_ended()
        return pairs

    def partitions(self, pairs: Pairs, reducers: int) -> list[int]:
        partitioner = self.code["partitioner"] or HashPartitioner()
        self.work += len(pairs.keys)
        if reducers == 1 or not pairs.keys:  # Hadoop asks no partitioner.
            return [0] * len(pairs.keys)
        if isinstance(partitioner, KeyPartitioner):
            return partitioner.partitions(pairs.keys, pairs.types[0], reducers)
        return partition_each(partitioner, Batch(pairs.keys, pairs.values), reducers)

    def sort(self, pairs: Pairs, reducers: int = 1) -> list[Pairs]:
        """One spill: for each partition, its pairs in order."""
        self.process.start(after_map=True)
        self.work += len(pairs.keys) + TASK_WORK
        if not pairs.keys:
            return [pairs] * reducers
        load, partitioner = Load(pairs.types), self.code["partitioner"]
        by_key = partitioner is None or isinstance(partitioner, KeyPartitioner)
        load.add(pairs.keys, pairs.values, [] if by_key else self.partitions(pairs, reducers), 0)
        return [
            joined(part, pairs.types)
            for part in sort_load(load, reducers, partitioner, self.code["sort_key"])
        ]

    def merge(self, spills: list[list[Pairs]]) -> list[Pairs]:
        """The sort is stable, so it does what a merge would."""
        return [self.sort(joined(parts, parts[0].types))[0] for parts in zip(*spills)]

    def combine(self, spill: list[Pairs]) -> list[Pairs]:
        def run(part: Pairs, context: Context, emitter: Emitter) -> Iterator[Batch]:
            return combine(self.code["combiner"], group(_as_read(part), part.types[0]), context, emitter)

        return [
            self._tasks("combiner", [("m_000000", None, partial(run, part))], part.types)
            if part.keys
            else part
            for part in spill
        ]

    def reduce(self, parts: list[Pairs]) -> list[Pair]:
        def run(part: Pairs, context: Context, emitter: Emitter) -> Iterator[Batch]:
            groups = group(_as_read(part), part.types[0], self.code["group_key"])
            return reduce_groups(self.code["reducer"], groups, context, emitter)

        idle = [number for number, part in enumerate(parts) if not part.keys][8:]  # A few stand for all.
        numbers = sorted(set(range(len(parts))) - set(idle))
        attempts = [(f"r_{number:06}", None, partial(run, parts[number])) for number in numbers]
        types = self.output_types or (None if self.job.reducer else parts[0].types)
        return self._tasks("reducer", attempts, types, len(parts)).listed()

    def finish(self, pairs: Pairs, reducers: int | None = None, combining: bool = False) -> list[Pair]:
        """The job's output, from its map output."""
        if self.job.reducers == 0:
            return pairs.listed()
        spill = self.sort(pairs, reducers or self.reducers)
        return self.reduce(self.combine(spill) if combining and self.job.combiner else spill)

    def _tasks(
        self,
        stage: str,
        tasks: Sequence[tuple[str, Split | None, Any]],
        types: Types | None,
        reducers: int | None = None,
    ) -> Pairs:
        """Run each task in a process of its own, and join what they yield."""
        conf = {**self.conf, "mapreduce.job.reduces": reducers or self.job.reducers}
        batches: list[Batch] = []
        reports = []
        for id, split, run in tasks:
            self.process.start(after_map=stage == "combiner")
            for attempt in range(self.job.max_attempts):
                context, emitter = (
                    Context(conf, id, self.process.number + attempt, split),
                    Emitter(stage, types),
                )
                try:
                    batches += self._bounded(run(context, emitter), emitter)
                    break
                except TaskError:
                    if attempt + 1 == self.job.max_attempts:
                        raise
            self.counters.update(context.counts())
            reports.append(Report(id, [], label=id, types=emitter.types))
        return joined(batches, agreed_types(reports) or types or (NullWritable, NullWritable))

    def _bounded(self, batches: Iterator[Batch], emitter: Emitter) -> list[Batch]:
        kept = []
        for batch in batches:
            kept.append(batch)
            if emitter.count > MOST_PAIRS * (1 if emitter.stage == "mapper" else 10):
                self.stopped_a_task = True
                break
        self.work += emitter.count + TASK_WORK
        return kept


def joined(parts: Iterable[Batch | Pairs], types: Types) -> Pairs:
    whole = Pairs([], [], types)
    for part in parts:
        whole.keys.extend(part.keys)
        whole.values.extend(part.values)
    return whole


def _as_read(pairs: Pairs) -> list[Batch]:
    """New objects, as from a spill file: a reducer may change the values that it is given."""
    columns = (
        column if type.native else type.restore(type.plain(column))
        for type, column in zip(pairs.types, (pairs.keys, pairs.values))
    )
    return [Batch(*columns)] if pairs.keys else []
