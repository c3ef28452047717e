"""From a job and its input to a finished run: choose how to run it, and see that it commits or leaves nothing."""

import copy
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.io.codecs import codec_of
from mrlab.io.paths import local_path
from mrlab.io.types import declared_types
from mrlab.io.writables import Types
from mrlab.job.inputs import MOST_SPLITS, Inputs, split_inputs
from mrlab.job.run import Run
from mrlab.runtime import scratch
from mrlab.runtime.commit import committing
from mrlab.runtime.context import Context
from mrlab.runtime.driver import finish_parts, run_tasks
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.sending import can_be_sent
from mrlab.runtime.task import Plan
from mrlab.runtime.watch import Watch
from mrlab.runtime.workers import core_count, in_process, in_workers
from mrlab.stages.map import map_records
from mrlab.stages.read import read_split
from mrlab.stages.total_order import TotalOrderPartitioner, cut_keys, interval_sample
from mrlab.trace.recorder import Recorder

TRACED_BYTES = 256 * 2**10
TRACED_RECORDS = 500_000
"""Counting a record each time that it is read, emitted, sorted or merged."""
PARALLEL_BYTES = 4 * 2**20
MOST_SEGMENTS = 2_000_000


def submit(
    job: Any,
    inputs: Any,
    output: str | os.PathLike[str] | None,
    overwrite: bool,
    engine: Any,
    workers: int | None,
    trace: bool | None,
    fail: tuple[str, ...],
    keep_records: bool,
) -> Run:
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs  # A view runs on them again.
    found = split_inputs(inputs, job.input_format)
    # Hadoop starts the longest splits first, and numbers the map tasks in that order.
    by_length = sorted(found.splits, key=lambda entry: -entry[0].length)
    tasks = [MapTask(number, split, format) for number, (split, format) in enumerate(by_length)]
    _check_request(job, tasks, engine, workers, trace, fail)

    size = _work_in_bytes(found)
    if workers is None:
        worth_it = size >= PARALLEL_BYTES * (1 if max(len(tasks), job.reducers) > 1 else 4)
        here = not worth_it or trace or engine is not None or not can_be_sent(job)
        workers = 1 if here else _worker_count(len(tasks))
    recorder = None
    if trace or (trace is None and size <= TRACED_BYTES and workers == 1 and engine is None):
        recorder = Recorder(float("inf") if trace else TRACED_RECORDS)

    run = Run(job, inputs, found, tasks, recorder)
    read = [file.path for file in found.files] + [part for part in found.earlier_parts if part.exists()]
    run.output = scratch.temporary_folder() / "output" if output is None else _output_path(output)
    spills = scratch.temporary_folder()
    try:
        with committing(run.output, overwrite, read, job.output_format.extension) as parts:
            plan = Plan(
                with_sort_order(job),
                task_conf(job),
                *task_types(job),
                spills,
                parts,
                kept=run._own_folder() if keep_records else None,
                fail=fail,
                watch=recorder or Watch(),
                fair_share=_fair_share(job, tasks, workers),
            )
            if engine is not None:
                from mrlab.runtime.spark import run_on_spark

                run._maps, run._reduces = run_on_spark(engine, plan, tasks)
            else:
                with in_process(plan) if workers == 1 else in_workers(plan, workers) as runner:
                    run._maps, run._reduces = run_tasks(plan, tasks, runner)
            run.types = finish_parts(plan, run._reduces or run._maps)
    finally:
        scratch.remove(spills)
        if output is None and not run.output.exists():
            scratch.remove(run.output.parent)
    return run


def with_total_order(job: Any, inputs: Any, frequency: float | None) -> TotalOrderPartitioner:
    """Hadoop samples the input's keys. We sample the mapper's, which are the ones that get partitioned."""
    found = split_inputs(inputs, job.input_format)
    frequency = frequency or min(1, 10**6 / (_work_in_bytes(found) + 1))

    def keys() -> Iterator[Any]:
        for split, format in found.splits:
            context = Context(task_conf(job), split=split)
            for batch in map_records(job.mapper, read_split(format, split, context), context):
                yield from batch.keys

    return TotalOrderPartitioner(cut_keys(interval_sample(keys(), frequency), job.reducers, job.sort_key))


def _output_path(output: Any) -> Path:
    path = Path(os.path.realpath(local_path(output, "output")))
    if path == Path.cwd().resolve():
        raise MRLabError(
            f"Output directory {path} already exists, and is the current folder. Name a new one."
        )
    return path


def _work_in_bytes(found: Inputs) -> int:
    """The input's size, counting compressed text as what it might unpack to."""
    return sum(file.size * (4 if codec_of(file.path) else 1) for file in found.files)


def _worker_count(maps: int) -> int:
    """One for each core, or a few more where otherwise a last few maps would run alone."""
    cores = core_count()
    return maps if cores < maps <= 1.5 * cores else cores


def _fair_share(job: Any, tasks: list[MapTask], workers: int) -> float:
    """A combiner that is not also the reducer may rely on its mapper's process, so it stays there."""
    if workers == 1 or job.combiner not in (None, job.reducer):
        return float("inf")
    return max(sum(task.split.length for task in tasks) / min(workers, core_count()), PARALLEL_BYTES)


def task_conf(job: Any) -> dict[str, Any]:
    return {"mapreduce.job.reduces": job.reducers, **job.conf}


def task_types(job: Any) -> tuple[Types | None, Types | None]:
    """The declared types of what the mapper yields, and of the job's output."""
    map_output, output = declared_types(job.map_output_types), declared_types(job.output_types)
    return (map_output or output) if job.reducers else (output or map_output), output


def with_sort_order(job: Any) -> Any:
    """Ranges of keys are ranges in the job's own order."""
    if not isinstance(job.partitioner, TotalOrderPartitioner) or job.partitioner.sort_key:
        return job
    partitioner = copy.copy(job.partitioner)
    partitioner.sort_key = job.sort_key
    return job.replace(partitioner=partitioner)


def _check_request(
    job: Any,
    tasks: list[MapTask],
    engine: Any,
    workers: int | None,
    trace: bool | None,
    fail: tuple[str, ...],
) -> None:
    if workers is not None and (not isinstance(workers, int) or workers < 1):
        raise MRLabError(f"workers must be a whole number, 1 or more, not {brief(workers)}.")
    if trace and (engine is not None or workers not in (None, 1)):
        raise MRLabError("A traced job runs in this process. Drop trace=True, or drop workers= and engine=.")
    if job.reducers > MOST_SPLITS or len(tasks) * job.reducers > MOST_SEGMENTS:
        raise MRLabError(
            f"{len(tasks)} maps and {job.reducers} reducers are past mrlab's limit of {MOST_SPLITS:,} tasks of a "
            f"kind and {MOST_SEGMENTS:,} transfers. Use fewer reducers, larger splits or CombineTextInputFormat."
        )
    if fail:
        ids = [task.id for task in tasks] + [f"r_{number:06}" for number in range(job.reducers)]
        if unknown := set(fail) - set(ids):
            raise MRLabError(f"fail= names {brief(unknown.pop())}, but this job's tasks are {brief(ids)}.")
