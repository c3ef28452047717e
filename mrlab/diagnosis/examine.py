"""`diagnose`: choose the records, then run the checks in an order that blames each fault once."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from mrlab import Job, MRLabError, TextOutputFormat
from mrlab.diagnosis import advice
from mrlab.diagnosis.explain import explain, shrunk
from mrlab.diagnosis.key_checks import ONE_REDUCER, KeyChecks
from mrlab.diagnosis.report import Report
from mrlab.diagnosis.sample import grown_sample, repeated, size
from mrlab.errors import brief
from mrlab.job.inputs import lasting
from mrlab.job.signatures import check_code
from mrlab.judge import Bench, Difference, apart
from mrlab.judge.bench import Result
from mrlab.judge.checks import MAPPED, Trial
from mrlab.judge.process import restart_clock
from mrlab.judge.records import Record, pieces_of
from mrlab.judge.schedule import Schedule

OTHER_PROCESSES = 3
ENDLESS, WHOLE_RUN, TIME_LIMIT = 4, 20, 30
"""Seconds: for a first run, for the whole input, and for all the checks."""
AS_IT_STANDS = Schedule(combiner=True)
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
    outcome = apart(examine, job, lasting(inputs), TIME_LIMIT, seconds=ENDLESS, megabytes=400)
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


def examine(job: Job, inputs: Any, seconds: float) -> Iterator[tuple[Report | MRLabError, str]]:
    """Yield the report so far and what comes next, as the learner's code may never return."""
    try:
        examination = Examination(job, inputs, seconds)
        for doing in examination.steps():
            yield examination.report, doing
    except MRLabError as error:
        yield error, ""


class Examination:
    def __init__(self, job: Job, inputs: Any, seconds: float) -> None:
        self.bench, self.report = Bench(job, inputs), Report()
        self.checks = KeyChecks(self.bench, ONE_REDUCER, OTHER_PROCESSES)
        self.job, self.deadline = self.bench.job, time.monotonic() + seconds
        restart_clock(TIME_LIMIT)
        self.pieces = pieces_of(self.bench.code.copy(), inputs)

    def steps(self) -> Iterator[str]:
        yield ""
        report = self.report
        self.sample = grown_sample(self.bench, self.pieces)
        self.records = self.sample.records
        self.checks.shuffles = max(
            1, min(6, 2000 // (self.sample.work + 1))
        )  # A few records need more tries.
        report.checked, report.sampled = len(self.records), not self.sample.whole
        if report.sampled:
            report.notes.append("The input was sampled. A fault that only other records show is not found.")
        if self.records:
            yield "trying other schedules"
            if self._is_repeatable():
                for check in self._check_state, self._check_values, self._check_keys:
                    yield "trying other schedules"
                    check()
            if report.findings and self.bench.code.stale:
                report.notes.append(
                    f"Each task started with what `{self.bench.code.stale[0]}` holds now. If a run of the job has "
                    "changed it, run the cell that defines it again."
                )
            if not self._in_time():
                report.leave_out(f"The job is slow: checks not begun after {TIME_LIMIT} s were left out.")
            yield "running the job on its whole input"
            self._check_as_it_stands()
        else:
            report.notes.append("The input has no records, so there was nothing to try the job on.")
        yield ""

    def _is_repeatable(self) -> bool:
        """If not, any two schedules would differ. A partitioner at fault is only set aside."""
        checks, counts = self.checks, self.checks.reducer_counts()[::2]
        if self.bench.code.names & CLOCKS:  # The first attempts are made in this second, and kept.
            shuffles = [Schedule("shuffle", reducers=count) for count in counts]
            for schedule in MAPPED, ONE_REDUCER, Schedule(), *shuffles:
                self.bench.under(schedule, self.records)
            time.sleep(1.01 - time.time() % 1)
        if self._finds([partial(self._failure, MAPPED), *checks.attempts("mapper")]):
            return False
        if self._finds(
            chain(*map(checks.partitions, counts), checks.legal_partitions(), checks.scattered_groups())
        ):
            checks.base = ONE_REDUCER._replace(partitioner=lambda key, value, reducers: 0)
        elif checks.is_fixed(self.records):
            checks.base = Schedule()
        return not self._finds([*checks.sort_orders(), *checks.attempts("reducer")])

    def _check_state(self) -> None:
        """What does a call or a task take over from the one before?"""
        checks = self.checks
        self._finds(checks.broken_groups())
        leaks = self._finds([*checks.totals_not_reset(), *checks.leaks(2 if checks.base.reducers else None)])
        if found := checks.own_reader(self.pieces):
            self.report.findings.append(explain(self.job, found))
        if leaks or not (trial := self._first_to_show(checks.split_sizes())):
            return
        first = [record for record in self.records if record.piece is self.records[0].piece]
        if "task_id" in self.bench.code.names or checks.differ(
            MAPPED, MAPPED._replace(splits="moved"), first
        ):
            self.report.advice.append(advice.PER_SPLIT)
        else:
            self._finds([trial])

    def _check_values(self) -> None:
        checks = self.checks
        self._finds(checks.value_orders())
        if not self._finds(checks.combiner_runs()) and self.job.combiner and len(self.records) < 100:
            more = repeated(self.records)  # A fault may need more values for a key than a small test has.
            if not self.bench.under(checks.base, more).error:
                detail = "Your input has too few values for a key to show this, so a record is repeated."
                self._finds(checks.combiner_runs(), more, detail=detail)

    def _check_keys(self) -> None:
        checks, report = self.checks, self.report
        if not report.findings and (trial := self._first_to_show(checks.more_reducers())):
            first_field = checks.needs_first_field(self.records)
            if checks.base.reducers is None:
                report.advice.append(advice.PER_REDUCER)
            elif self.job.reducers == 1:
                report.advice.append(advice.FIRST_FIELD if first_field else advice.SINGLE_REDUCER)
            else:
                self._finds([trial], case="/first-field" if first_field else "")
        report.advice += advice.about_numbers(self.job, checks.mapped(self.records))

    def _check_as_it_stands(self) -> None:
        """Load, counters and a failure are those of the whole input, if it can be run in time."""
        report, length = self.report, sum(piece.split.length for piece in self.pieces)
        result = on_sample = self.bench.under(AS_IT_STANDS, self.records) if report.sampled else Result(None)
        if report.sampled and self.sample.seconds * length / size(self.records) > WHOLE_RUN:
            report.notes.append("The input is too large to run whole, so any advice describes the sample.")
        else:
            self.bench.extra_seconds = 3 * WHOLE_RUN
            as_text = self.job.output_format.with_files_as(TextOutputFormat())
            result = self.bench.run(output_format=as_text, sort_buffer=min(self.job.sort_buffer, 2**23))
        if on_sample.stage == "reducer" and (result.run or result is on_sample):
            report.leave_out(
                "The reducer fails on the sample, perhaps only for want of other records, so it was not "
                "checked. Try a small input that is complete in itself."
            )
        elif result.error and not report.findings and not self._finds([partial(self._failure, AS_IT_STANDS)]):
            record = getattr(result.error, "record", "")
            detail = f"It fails on {record}." if record else ""
            found = Difference("error", result.stage, {"As the job stands": result}, detail)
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

    def _first_to_show(self, trials: Iterable[Trial]) -> Trial | None:
        return next((trial for trial in trials if self._in_time() and trial(self.records)), None)

    def _finds(
        self, trials: Iterable[Trial], records: list[Record] | None = None, case: str = "", detail: str = ""
    ) -> bool:
        """Report the first fault that these trials show on the records, by default those of the sample."""
        records = records or self.records
        for trial in trials:
            if self._in_time() and (found := trial(records)):
                found.records, repeats = records, False
                # What a clock gave comes back, or does not, by when the trial is made.
                if not ("unrepeatable" in found.kind and self.bench.code.names & CLOCKS):
                    found = shrunk(trial, found, self._in_time)
                    again = trial(found.records.copy())  # The bench keeps no results for a new list.
                    repeats = bool(again and again.shown() == found.shown())
                found.rule, found.detail = found.rule + case, found.detail or detail
                group = self.checks.group_code(self.records) if found.kind.endswith("-group") else ""
                self.report.findings.append(explain(self.job, found, repeats, group))
                return True
        return False
