"""The same map and reduce tasks, on Spark's executors. Spark schedules, retries and shuffles them.

A map task spills to its executor's own disk, and hands its sorted segments to Spark's shuffle a chunk
at a time. Each attempt writes its part in a folder of its own, and the driver keeps the winners'.
"""

import os
import pickle
import shutil
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError, TaskError, as_task_error, brief
from mrlab.io.segments import Segment
from mrlab.runtime import scratch
from mrlab.runtime.driver import agreed_types
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.plan import Plan
from mrlab.runtime.reduce_task import ReduceTask
from mrlab.runtime.report import Report
from mrlab.runtime.sending import pack, pack_failure, unpack, unpack_outcome
from mrlab.runtime.task import MACHINE_LOST, Task
from mrlab.runtime.variables import adopt, process_settings

_SHARE = (
    "On Spark, the input and the output must be on storage that every worker sees at the same path, as "
    "the same user: a network mount, say. Inline input, an earlier Run and a job with no `output` use "
    "this machine's temporary folder, so they need a local Spark or a TMPDIR on that storage."
)


def run_on_spark(engine: Any, plan: Plan, tasks: list[MapTask]) -> tuple[list[Report], list[Report]]:
    """The reports of the map tasks, and of the reduce tasks."""
    spark = _spark_context(engine)
    (shared := plan.parts.with_name("attempts")).mkdir()
    pack(plan)  # If it cannot be sent, our error says more than Spark's.
    executor = _Executor(
        _PackedLate((replace(plan, shows_progress=False), process_settings())), shared, Path.cwd()
    )
    reducers = plan.job.reducers
    stages = spark.parallelize(list(map(pack, tasks)), len(tasks) or 1).flatMap(executor.map)
    if reducers:
        stages = stages.partitionBy(reducers, int).mapPartitionsWithIndex(executor.reduce)
    try:
        outcomes = stages.collect()
    except Exception as error:
        for note in shared.glob("*.failed"):
            if note.name in str(error):
                unpack_outcome(note.read_bytes())
        raise _explained(error) from error
    reports = [_committed(outcome, plan, shared) for outcome in outcomes]
    reports.sort(key=lambda report: report.id)
    return reports[: len(tasks)], reports[len(tasks) :]


def _spark_context(engine: Any) -> Any:
    if sys.platform == "emscripten":
        raise MRLabError("Spark starts processes, and a browser cannot. Drop engine=, or install mrlab.")
    spark = getattr(engine, "sparkContext", engine)
    if not hasattr(spark, "parallelize"):
        raise MRLabError(
            f"engine takes a SparkSession or SparkContext (not one of Spark Connect), not {brief(engine)}. "
            "Install pyspark, and make one with SparkSession.builder.getOrCreate()."
        )
    if spark._jsc is None:
        raise MRLabError(
            "This Spark has been stopped. Make a new one with SparkSession.builder.getOrCreate()."
        )
    return spark


def _committed(outcome: bytes, plan: Plan, shared: Path) -> Report:
    """Take what the task's successful attempt wrote."""
    report: Report = unpack(outcome)
    if report.kept and report.kept.records and plan.kept:  # With no records, it has no file.
        report.kept.path = shutil.move(report.kept.path, os.fspath(plan.kept))
    report.failures = [note.read_text("utf-8") for note in sorted(shared.glob(f"{report.id}-*.why"))]
    return report


def _explained(error: Exception) -> MRLabError:
    """A failure that no task left a note of. Spark gives it only as text."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    if unshared := [line for line in lines if line.endswith(_SHARE)]:
        return MRLabError(unshared[-1].partition("MRLabError: ")[2])
    causes = [line for line in lines if "Error" in line or "Exception" in line]
    return MRLabError(
        "Spark could not run the job:\n  " + "\n  ".join(list(dict.fromkeys(causes or lines))[:4]) + "\n"
        "Workers need the same Python as this one, with mrlab and the job's own modules installed. "
        "Set PYSPARK_PYTHON to it before starting Spark."
    )


@dataclass
class _PackedLate:
    """Becomes bytes only as Spark sends a stage, since that is when it notes the broadcast variables to send."""

    content: Any

    def __reduce__(self) -> Any:
        return bytes, (pack(self.content),)


@dataclass
class _Executor:
    """What runs on Spark's side. A message to a reducer is (map task, chunk number, content)."""

    packed: Any
    """The plan, and the driver's settings such as decimal's rounding."""
    shared: Path
    drivers_folder: Path

    def map(self, packed_task: bytes) -> Iterator[Any]:
        with self._attempt() as plan:
            task = pickle.loads(packed_task)
            for piece in task.split.pieces:
                if not os.path.isfile(piece.path) or os.path.getsize(piece.path) < piece.end:
                    raise _unseen(f"the input {piece.path}")
            report = self._run(task, plan)
            outcome = pack(report)
            if not plan.job.reducers:
                yield outcome
            for number, segment in enumerate(report.output):
                # The report rides to the driver by way of reducer 0.
                label = pack((Report(report.id, [], report.label, report.types), segment))
                yield number, (task.number, -1, (label, None if number else outcome))
                for index, data in enumerate(segment.stored_chunks()):
                    yield number, (task.number, index, data)

    def reduce(self, number: int, messages: Iterable[Any]) -> Iterator[bytes]:
        with self._attempt() as plan:
            labels, places, path = {}, {}, os.path.join(plan.scratch, "fetched")
            with open(path, "wb") as file:
                for _, (source, index, content) in messages:
                    if index >= 0:
                        places[source, index] = file.tell(), file.write(content)
                    else:
                        labels[source] = pickle.loads(content[0])
                        yield from filter(None, content[1:])
            segments: list[Segment] = []
            for source, (_, segment) in sorted(labels.items()):
                chunks = [places[source, index] for index in range(len(segment.chunks))]
                segments.append(replace(segment, path=path, chunks=chunks))
            types = agreed_types([labels[source][0] for source in sorted(labels)])
            report = self._run(ReduceTask(number, segments, types or plan.map_output_types), plan)
            yield pack(report)

    def _run(self, task: Task, plan: Plan) -> Report:
        from pyspark import TaskContext

        context: Any = TaskContext.get()
        try:
            report = task.attempt(plan, context.attemptNumber())
            if context.attemptNumber() < plan.fail.count(task.id):
                raise TaskError(MACHINE_LOST)
            return report
        except TaskError as error:
            why = self.shared / f"{task.id}-{context.taskAttemptId():09}.why"
            why.write_text(error.args[0].splitlines()[0], "utf-8")
            raise

    @contextmanager
    def _attempt(self) -> Iterator[Plan]:
        """This attempt's own folders. A failure is left in a note, which Spark's error then names."""
        if not os.access(self.shared, os.W_OK):
            raise _unseen(f"the output's folder {self.shared.parent.parent}")
        (folder := self.shared / os.urandom(8).hex()).mkdir()
        spills, usual = scratch.temporary_folder(), process_settings()
        try:
            # A relative path must find the driver's file or none, never another of the same name.
            with chdir(self.drivers_folder if os.access(self.drivers_folder, os.X_OK) else spills):
                plan, settings = pickle.loads(self.packed)
                adopt(settings, {})
                for path in plan.job.files.values() if plan.job.files else ():
                    if not path.exists():
                        raise _unseen(f"the job's file {path}")
                yield replace(plan, scratch=spills, parts=folder, kept=plan.kept and folder)
        except MRLabError as error:
            (note := folder.with_suffix(".failed")).write_bytes(pack_failure(as_task_error(error)))
            raise MRLabError(f"{error}\n({note.name})") from error
        finally:
            adopt(usual, {})  # Spark uses this process again.
            scratch.remove(spills)


def _unseen(what: str) -> MRLabError:
    return MRLabError(f"The Spark worker on {socket.gethostname()} cannot see {what}. {_SHARE}")
