"""`diagnose`: choose the records, then run the checks in an order that blames each fault once."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from mrlab import Job, MRLabError, TextOutputFormat
from mrlab.diagnosis import advice
from mrlab.diagnosis.explain import explain, shrunk
from mrlab.diagnosis.key_checks import KeyChecks
from mrlab.diagnosis.report import Report
from mrlab.diagnosis.sample import read_sample, repeated, size
from mrlab.errors import brief
from mrlab.job.inputs import lasting
from mrlab.job.signatures import check_code
from mrlab.judge import Bench, Difference, apart
from mrlab.judge.bench import Result, Schedule
from mrlab.judge.checks import MAPPED, Trial
from mrlab.judge.process import allow
from mrlab.judge.records import Record, pieces_of

MOST_WORK, MOST_BYTES = 20_000, 2**20
"""For the sample. Work is input records plus map output pairs."""
OTHER_PROCESSES = 3
SLOW_RUN, ENDLESS, WHOLE_RUN, TIME_LIMIT = 1, 4, 20, 30
"""Seconds: a run at which the sample stops growing, a first run, the whole input, and all the checks."""
CLOCKS = {"time", "now", "utcnow", "today", "strftime", "localtime", "gmtime", "ctime"}


def diagnose(job: Job, inputs: Any) -> Report:
    """Run the job under other schedules that Hadoop might choose, and explain where the result changes.

    >>> from mrlab import InlineText
    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> def count(word, ones):
    ...     yield word, len(list(ones))
    >>> diagnose(Job(mapper=words, combiner=count, reducer=count), InlineText("to be to")).findings[0].title
    'The combiner changes the result'
    """
    if not isinstance(job, Job):
        raise MRLabError(
            f"diagnose takes a Job and its input, as in diagnose(job, 'books/'), not {brief(job)}."
        )
    check_code(job)
    inputs = lasting(inputs)
    outcome = apart(_examine, job, inputs, OTHER_PROCESSES, TIME_LIMIT, seconds=ENDLESS, megabytes=400)
    report, doing = outcome.yielded[-1] if outcome.yielded else (Report(), "reading the input")
    if isinstance(report, MRLabError):
        raise report
    lines = [f"It {outcome.stopped}.", *filter(None, [outcome.line])]
    if outcome.stopped and (doing or outcome.stopped.startswith("raised")):  # Perhaps no fault of the job's.
        report.leave_out(f"The checks broke off while {doing or 'starting'}. {' '.join(lines)}")
    elif outcome.stopped:
        rule = "error" if outcome.stopped.startswith(("called", "ended")) else "error/stopped"
        report.findings.append(explain(job, Difference(rule, "", {"As the job stands": lines})))
    if outcome.unchecked:
        report.notes.append(outcome.unchecked)
    return report


def _examine(job: Job, inputs: Any, other_processes: int, seconds: float) -> Iterator[tuple[Any, str]]:
    """Yield the report so far and what comes next, as the learner's code may never return."""
    try:
        examination = Examination(job, inputs, other_processes, seconds)
        for doing in examination.steps():
            yield examination.report, doing
    except MRLabError as error:
        yield error, ""


class Examination:
    def __init__(self, job: Job, inputs: Any, other_processes: int, seconds: float) -> None:
        self.bench, self.report = Bench(job, inputs), Report()
        self.checks = KeyChecks(self.bench, Schedule(reducers=1), other_processes)
        self.job, self.deadline = self.bench.job, time.monotonic() + seconds
        self.records: list[Record] = []
        self.seconds = 0.0
        """For one run on the records."""
        allow(TIME_LIMIT)
        self.pieces = pieces_of(self.bench.copy(), inputs)

    def steps(self) -> Iterator[str]:
        yield ""
        self._sample()
        if self.records:
            yield "trying other schedules"
            for _ in self._check():
                yield "trying other schedules"
            if self.report.findings and self.bench.code.stale:
                self.report.notes.append(
                    f"Each task started with what `{self.bench.code.stale[0]}` holds now. If a run of the job has "
                    "changed it, run the cell that defines it again."
                )
            if not self._in_time():
                self.report.leave_out(
                    f"The job is slow: checks not begun after {TIME_LIMIT} s were left out."
                )
            yield "running the job on its whole input"
            self._check_as_it_stands()
        else:
            self.report.notes.append("The input has no records, so there was nothing to try the job on.")
        yield ""

    def _sample(self) -> None:
        """Take more and more records, until they are all, or enough work."""
        bench, room = self.bench, 8
        while True:
            bench.seconds = ENDLESS + 20 * self.seconds + 10 * room / 2**20
            allow(bench.seconds)
            self.records, whole = read_sample(bench.copy(), self.pieces, room)
            bench.seconds += 10 * size(self.records) / 2**20
            cpu, wall = time.process_time(), time.monotonic()
            if work := len(self.records):
                bench.under(self.checks.base._replace(combiner=True), self.records)
            # A busy machine must not pass for a slow job, but a job may be slow by waiting.
            self.seconds = max(time.process_time() - cpu, (time.monotonic() - wall) / 5)
            work += len(self.checks.mapped(self.records)) if work else 0
            growth = min(16, MOST_WORK / (work + 1), MOST_BYTES / room)
            if whole or growth < 1.1 or self.seconds > SLOW_RUN:
                break
            room = int(room * growth) + 1
        bench.seconds += 10 * self.seconds
        self.checks.shuffles = max(1, min(6, 2000 // (work + 1)))  # A few records need more tries.
        self.report.checked, self.report.sampled = len(self.records), not whole
        if not whole:
            self.report.notes.append(
                "The input was sampled. A fault that only other records show is not found."
            )

    def _check(self) -> Iterator[Any]:
        checks, job, finds = self.checks, self.job, self._finds
        counts = checks.counts()[::2]
        if self.bench.code.names & CLOCKS:  # The first attempts are made in this second, and kept.
            for schedule in (
                MAPPED,
                checks.base,
                Schedule(),
                *(Schedule("shuffle", reducers=n) for n in counts),
            ):
                self.bench.under(schedule, self.records)
            time.sleep(1.01 - time.time() % 1)
        if finds([partial(self._failure, MAPPED)]) or finds(checks.attempts("mapper")):
            return
        if finds(
            chain(
                *map(checks.partitions, counts),
                checks.legal_partitions(),
                checks.scattered_groups(self.records),
            )
        ):
            checks.base = checks.base._replace(change=_without_partitioner)
        elif checks.is_fixed(self.records):
            checks.base = Schedule()
        if finds(checks.sort_orders()) or finds(checks.attempts("reducer")):
            return
        yield finds(checks.broken_groups(self.records))
        leaks = finds(chain(checks.totals_not_reset(), checks.leaks(2 if checks.base.reducers else None)))
        if found := checks.own_reader(self.pieces):
            self.report.findings.append(explain(job, found))
        if not leaks and (shown := self._shows(checks.split_sizes(), self.records)):
            first = [record for record in self.records if record.piece is self.records[0].piece]
            if "task_id" in self.bench.code.names or checks.differ(
                MAPPED, MAPPED._replace(splits="moved"), first
            ):
                self.report.advice.append(advice.PER_SPLIT)
            else:
                finds([shown[0]])
        yield finds(checks.value_orders())
        if not finds(checks.combiner_runs()) and job.combiner and len(self.records) < 100:
            more = repeated(self.records)  # A fault may need more values for a key than a small test has.
            if not self.bench.under(checks.base, more).error:
                finds(checks.combiner_runs(), more)
        if not self.report.findings and (shown := self._shows(checks.reducer_counts(), self.records)):
            first_field = checks.needs_first_field(self.records)
            if checks.base.reducers is None:
                self.report.advice.append(advice.PER_REDUCER)
            elif job.reducers == 1:
                self.report.advice.append(advice.FIRST_FIELD if first_field else advice.SINGLE_REDUCER)
            else:
                finds([shown[0]], case="/first-field" * first_field)
        self.report.advice += advice.about_numbers(job, checks.mapped(self.records))

    def _check_as_it_stands(self) -> None:
        """Load, counters and a failure are those of the whole input, if it can be run in time."""
        report, stands = self.report, Schedule(combiner=True)
        result = on_sample = self.bench.under(stands, self.records) if report.sampled else Result(None)
        length = sum(piece.split.length for piece in self.pieces)
        if report.sampled and self.seconds * length / size(self.records) > WHOLE_RUN:
            report.notes.append("The input is too large to run whole, so any advice describes the sample.")
        else:
            self.bench.seconds, buffer = 3 * WHOLE_RUN, min(self.job.sort_buffer, 2**23)
            result = self.bench.run(
                output_format=self.job.output_format.with_files_as(TextOutputFormat()), sort_buffer=buffer
            )
        if on_sample.stage == "reducer" and (result.run or result is on_sample):
            report.leave_out(
                "The reducer fails on the sample, perhaps only for want of other records, so it was not "
                "checked. Try a small input that is complete in itself."
            )
        elif result.error and not report.findings and not self._finds([partial(self._failure, stands)]):
            record = getattr(result.error, "record", "")
            found = Difference(
                "error", result.stage, {"As the job stands": result}, record and f"It fails on {record}."
            )
            report.findings.append(explain(self.job, found))
        if result.run:
            report.findings += (explain(self.job, found) for found in advice.too_many_counters(result.run))
            report.advice += advice.about_run(self.job, result.run, self.pieces)

    def _failure(self, schedule: Schedule, records: list[Record]) -> Difference | None:
        result = self.bench.under(schedule, records)
        stage = result.stage or schedule.until
        return Difference("error", stage, {"As the job stands": result}) if result.error else None

    def _in_time(self) -> bool:
        return time.monotonic() < self.deadline

    def _shows(self, trials: Iterable[Trial], records: list[Record]) -> tuple[Trial, Difference] | None:
        return next(
            ((trial, found) for trial in trials if self._in_time() and (found := trial(records))), None
        )

    def _finds(self, trials: Iterable[Trial], more: list[Record] | None = None, case: str = "") -> bool:
        if not (shown := self._shows(trials, more or self.records)):
            return False
        trial, found = shown
        found.records = more or self.records
        if trial(found.records[:]):  # What took a tick of the clock to show cannot be shrunk.
            found = shrunk(trial, found, self._in_time)
        if more and not found.detail:
            found.detail = "Your input has too few values for a key to show this, so a record is repeated."
        again = trial(found.records[:])
        found.rule += case
        self.report.findings.append(explain(self.job, found, bool(again and again.shown() == found.shown())))
        return True


def _without_partitioner(job: Job) -> Job:
    """The other checks go on as if the fault were mended."""
    return job.replace(partitioner=lambda key, value, reducers: 0)
