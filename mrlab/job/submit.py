"""From a job and its input to a finished run: choose how to run it, and see that it commits or leaves nothing."""

import copy
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, brief
from mrlab.formats.input_formats import FileInputFormat
from mrlab.formats.partitioners import TotalOrderPartitioner, cut_keys
from mrlab.formats.readers import read_split
from mrlab.formats.side_files import named_files
from mrlab.formats.splits import Split
from mrlab.io.codecs import codec_of
from mrlab.io.paths import local_path
from mrlab.io.writables import Types
from mrlab.job.inputs import MOST_SPLITS, Inputs, ready_for, split_inputs
from mrlab.runtime import scratch
from mrlab.runtime.collector import Collector
from mrlab.runtime.commit import committing
from mrlab.runtime.driver import InProcess, finish_parts, run_job
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.plan import JobSettings, Plan, task_context, task_types
from mrlab.runtime.report import Report
from mrlab.runtime.watch import Watch
from mrlab.stages import Pair
from mrlab.stages.map import map_records
from mrlab.stages.partition import interval_sample
from mrlab.trace.link import Log
from mrlab.trace.recorder import Recorder

TRACED_BYTES = 256 * 2**10
TRACE_ROOM = 64 * 2**20
"""The bytes that a trace may take, unless it was asked for."""
PARALLEL_BYTES = 4 * 2**20
MOST_SEGMENTS = 2_000_000


class Request(NamedTuple):
    """The keywords of `Job.run`."""

    output: str | os.PathLike[str] | None = None
    overwrite: bool = False
    engine: Any = None
    workers: int | None = None
    trace: bool | None = None
    fail: tuple[str, ...] = ()
    keep_records: bool = True
    watch: Watch | None = None
    """In place of the trace's own."""


@dataclass
class Result:
    """All that a Run is made of."""

    found: Inputs
    mapper: Any
    tasks: list[MapTask]
    maps: list[Report]
    reduces: list[Report]
    types: Types
    output: Path
    kept: Path | None
    logs: dict[str, Log] | None
    """Of every record, if the run was traced to its end."""


def submit(job: JobSettings, inputs: Any, request: Request) -> Result:
    found = split_inputs(inputs, job)
    job = ready_for(job, inputs)
    # Hadoop starts the longest splits first, and numbers the map tasks in that order.
    by_length = sorted(found.splits, key=lambda entry: -entry[0].length)
    tasks = [MapTask(number, split, format) for number, (split, format) in enumerate(by_length)]
    _check_request(job, tasks, request)
    size = _work_in_bytes(found)
    recorder = None if request.watch else _recorder(request, size)
    read = [file.path for file in found.files]
    read += [part for one in found.typed for part in getattr(one, "parts", []) if part.exists()]
    read += named_files(job.files).values()

    with ExitStack() as always, ExitStack() as on_failure:

        def folder(stack: ExitStack) -> Path:
            stack.callback(scratch.remove, path := scratch.temporary_folder())
            return path

        output = folder(on_failure) / "output" if request.output is None else _output_path(request.output)
        with committing(output, request.overwrite, read, job.output_format.of_files.extension) as parts:
            plan = Plan(
                _with_sort_order(job),
                *task_types(job),
                scratch=folder(always),
                parts=parts,
                kept=folder(on_failure) if request.keep_records else None,
                fail=request.fail,
                watch=request.watch or recorder or Watch(),
                shows_progress=size > TRACED_BYTES and sys.platform != "emscripten",
            )
            maps, reduces = _run(plan, tasks, request, size)
            types = finish_parts(plan, reduces or maps)
        on_failure.pop_all()
    logs = recorder.logs if recorder and recorder.complete else None
    return Result(found, job.mapper, tasks, maps, reduces, types, output, plan.kept, logs)


def _recorder(request: Request, size: int) -> Recorder | None:
    if (
        request.trace is None
        and size <= TRACED_BYTES
        and request.workers in (None, 1)
        and request.engine is None
    ):
        return Recorder(TRACE_ROOM)
    return Recorder(float("inf")) if request.trace else None


def _run(plan: Plan, tasks: list[MapTask], request: Request, size: int) -> tuple[list[Report], list[Report]]:
    """Unless they were asked for, workers are only a way to be quick: the answer is this process's own."""
    if hasattr(request.engine, "run_tasks"):
        return run_job(plan, tasks, request.engine)
    if request.engine is not None:
        from mrlab.runtime.spark import run_on_spark

        return run_on_spark(request.engine, plan, tasks)
    workers = request.workers or (1 if request.trace else _worker_count(size, len(tasks), plan.job.reducers))
    if workers > 1 and sys.platform != "emscripten":
        from mrlab.runtime.pool import worker_pool
        from mrlab.runtime.variables import NotSafeToSpread

        try:
            with worker_pool(plan, workers, guarded=request.workers is None) as pool:
                return run_job(plan, tasks, pool)
        except NotSafeToSpread as error:
            if request.workers:
                raise
            print(f"This job runs in one process, from its start, because {error.args[0]}.", file=sys.stderr)
        for folder in filter(None, [plan.scratch, plan.parts, plan.kept]):
            for file in folder.iterdir():
                scratch.remove(file) if file.is_dir() else file.unlink()
    return run_job(plan, tasks, InProcess())


def _worker_count(size: int, maps: int, reducers: int) -> int:
    """One for each core, or a few more where otherwise a last few maps would run alone."""
    if size < PARALLEL_BYTES * (1 if max(maps, reducers) > 1 else 4):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    useful = min(max(maps, reducers, 2), 2 * size // PARALLEL_BYTES)
    return min(maps if cores < maps <= 1.5 * cores else cores, useful)


def sampled_partitioner(job: JobSettings, inputs: Any, frequency: float | None) -> TotalOrderPartitioner:
    """Hadoop samples the input's keys. We sample the mapper's, which are the ones that get partitioned."""
    found = split_inputs(inputs, job)
    job = ready_for(job, inputs)
    frequency = frequency or min(1, 10**6 / (_work_in_bytes(found) + 1))
    keys = (key for split, format in found.splits for key, _ in mapped(job, split, format))
    types, sample = task_types(job)[0], interval_sample(keys, frequency)
    return TotalOrderPartitioner(cut_keys(sample, job.reducers, job.sort_key, types[0] if types else None))


def mapped(
    job: JobSettings, split: Split, format: FileInputFormat, most: int | None = None
) -> Iterator[Pair]:
    """What the mapper yields for a split, or for its first records, outside any run."""
    context = task_context(job, split=split)
    context.input_format = format
    with context.resources:
        records = islice(read_split(format, split, context), most)
        types = task_types(job)[0] or (None if job.mapper else format.stored_types(split))
        for key, value, _ in Collector("mapper", types).run(map_records, job.mapper, records, context):
            yield key, value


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


def _with_sort_order(job: JobSettings) -> JobSettings:
    """Ranges of keys are ranges in the job's own order."""
    if not isinstance(job.partitioner, TotalOrderPartitioner) or job.partitioner.sort_key:
        return job
    partitioner = copy.copy(job.partitioner)
    partitioner.sort_key = job.sort_key
    return job.replace(partitioner=partitioner)


def _check_request(job: JobSettings, tasks: list[MapTask], request: Request) -> None:
    workers, engine, trace, fail = request.workers, request.engine, request.trace, request.fail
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
