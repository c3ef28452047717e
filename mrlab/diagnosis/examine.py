"""`diagnose`: choose the records, then run the checks in an order that blames each fault once."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from mrlab import Job, MRLabError, Run, TextOutputFormat
from mrlab.diagnosis import advice
from mrlab.diagnosis.explain import explain, shrunk
from mrlab.diagnosis.key_checks import KeyChecks
from mrlab.diagnosis.report import Report
from mrlab.diagnosis.sample import read_sample, repeated, size, thin
from mrlab.errors import brief
from mrlab.job.signatures import check_code
from mrlab.judge import Bench, Difference, apart
from mrlab.judge.bench import Result, Schedule
from mrlab.judge.checks import Trial
from mrlab.judge.process import allow
from mrlab.judge.records import Record, pieces_of

MOST_WORK = 20_000
"""Input records plus map output pairs. A larger input is sampled."""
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
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    outcome = apart(_examine, job, inputs, OTHER_PROCESSES, TIME_LIMIT, seconds=ENDLESS, megabytes=400)
    report, doing = outcome.yielded[-1] if outcome.yielded else (Report(), "reading the input")
    if isinstance(report, MRLabError):
        raise report
    if outcome.stopped:
        report.finished = False
        lines = [f"It {outcome.stopped}.", *filter(None, [outcome.line])]
        if doing or outcome.stopped.startswith("raised"):  # It may be no fault of the job's.
            report.notes.append(f"The checks broke off while {doing or 'starting'}. {' '.join(lines)}")
        else:
            rule = "error" if outcome.stopped.startswith(("called", "ended")) else "error/stopped"
            report.findings.append(explain(job, Difference(rule, "", {"As the job stands": lines})))
    report.notes += filter(None, [outcome.unchecked])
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
        report = self.report
        yield ""
        self._sample()
        if not self.records:
            report.notes.append("The input has no records, so there was nothing to try the job on.")
        else:
            yield "trying other schedules"
            clocks, second = self._by_the_clock(), int(time.time())
            for _ in self._check():
                yield "trying other schedules"
            if clocks:
                time.sleep(max(0, second + 1.01 - time.time()))
                self._compare_clocks(clocks)
            if not self._in_time():
                report.finished = False
                report.notes.append(f"The job is slow: checks not begun after {TIME_LIMIT} s were left out.")
            if report.sampled:
                report.notes.append(
                    "The input was sampled. A fault that only other records show is not found."
                )
            yield "running the job on its whole input"
            self._check_as_it_stands()
        yield ""

    def _sample(self) -> None:
        """Take more and more records, until they are all, or enough work."""
        every, whole = read_sample(self.bench.copy(), self.pieces)
        count, work = 1, 0
        while every:
            self.records = self.bench.records = thin(every, count)
            self.bench.seconds = ENDLESS + 10 * self.seconds + 10 * size(self.records) / 2**20
            start = time.process_time(), time.monotonic()
            self.bench.under(self.checks.base, self.records)
            # A busy machine must not pass for a slow job, but a job may be slow by waiting.
            self.seconds = max(time.process_time() - start[0], (time.monotonic() - start[1]) / 5)
            work = len(self.records) + len(self.checks.mapped(self.records))
            growth = min(8, MOST_WORK / work)
            if self.seconds > SLOW_RUN or len(self.records) == len(every) or growth < 1.1:
                break
            count = int(count * growth) + 1
        self.bench.seconds = (self.bench.seconds or 0) + 10 * self.seconds
        self.checks.shuffles = max(
            1, min(6, 2000 // (work + 1))
        )  # Small input has fewer chances to show a fault.
        self.report.checked = len(self.records)
        self.report.sampled = not whole or len(self.records) < len(every)

    def _check(self) -> Iterator[Any]:
        checks, job = self.checks, self.job
        if self._finds([partial(self._failure, Schedule(until="mapper"))]) or self._finds(
            checks.attempts("mapper")
        ):
            return
        routed = not job.reducers or self._check_keys()
        if self._finds(checks.sort_orders()):
            return
        yield self._finds(checks.broken_groups() if job.reducers else [])
        if self._finds(checks.attempts("reducer")):
            return
        totals = self._finds(checks.totals_not_reset() if job.reducers else [])
        leaks = totals or self._finds(checks.leaks(2 if routed and checks.base.reducers == 1 else None))
        if found := checks.own_reader(self.pieces):
            self.report.findings.append(explain(job, found))
        if not leaks and (shown := self._shows(checks.split_sizes())):
            if "task_id" in self.bench.code.names or self._knows_its_split():
                self.report.advice.append(advice.PER_SPLIT)
            else:
                self._finds([shown[0]])
        yield self._finds(checks.value_orders())
        if not self._finds(checks.combiner_runs()) and job.combiner and len(self.records) < 100:
            more = repeated(self.records)  # A fault may need more values for a key than a small test has.
            if not self.bench.under(checks.base, more).error:
                self._finds(checks.combiner_runs(), more)
        if job.reducers and not self.report.findings:
            self._check_reducer_counts()
        self.report.advice += advice.about_numbers(job, checks.mapped(self.records))

    def _check_keys(self) -> bool:
        """Whether the partitioner is sound."""
        checks = self.checks
        unsteady = (trial for count in checks.counts()[::2] for trial in checks.partitions(count))
        if (
            self._finds(unsteady)
            or self._finds(checks.legal_partitions())
            or self._finds(checks.scattered_groups())
        ):
            return False
        if checks.is_fixed(self.records):
            checks.base = Schedule()
        return True

    def _check_reducer_counts(self) -> None:
        checks = self.checks
        if not (shown := self._shows(checks.reducer_counts())):
            return
        first_field = checks.needs_first_field(self.records)
        if checks.base.reducers is None:
            self.report.advice.append(advice.PER_REDUCER)
        elif self.job.reducers == 1:
            self.report.advice.append(advice.FIRST_FIELD if first_field else advice.SINGLE_REDUCER)
        else:
            self._finds([shown[0]], case="/first-field" * first_field)

    def _knows_its_split(self) -> bool:
        """Whether the map output of the same records changes with their split's length."""
        some = [record for record in self.records if record.piece is self.records[0].piece]
        return bool(
            self.checks.differ(Schedule(until="mapper"), Schedule(until="mapper", splits="moved"), some)
        )

    def _by_the_clock(self) -> list[tuple[str, list[Record], Result]]:
        """Code that reads the clock gives the same output within one second, so this is asked twice."""
        if not self.bench.code.names & CLOCKS:
            return []
        stages = {"mapper": Schedule(until="mapper"), "reducer": self.checks.base}
        stages["partitioner"] = Schedule(until="shuffle", reducers=self.checks.counts()[-1])
        samples = self.records[:1], self.records[:]
        return [
            (stage, some, self.bench.under(way, some)) for stage, way in stages.items() for some in samples
        ]

    def _compare_clocks(self, firsts: list[tuple[str, list[Record], Result]]) -> None:
        for (stage, some, first), (_, _, later) in zip(firsts, self._by_the_clock()):
            if first.run and later.run and repr(first.parts) != repr(later.parts):
                answers: Any = {"One attempt": first, "Another attempt": later}
                if stage == "partitioner":
                    answers = {"In one second": ["to some reducers"], "In the next": ["to others"]}
                rule = "partition-unrepeatable" if stage == "partitioner" else "unrepeatable"
                # Whatever else was found may only be a tick of the clock.
                self.report.findings = [
                    explain(self.job, Difference(rule, stage, answers, records=some), False)
                ]
                self.report.advice = []
                return

    def _check_as_it_stands(self) -> None:
        """Load, counters and a failure are those of the whole input, if it can be run in time."""
        report, stands = self.report, Schedule(combiner=True)
        sampled = self.bench.under(stands, self.records) if report.sampled else None
        length = sum(piece.split.length for piece in self.pieces)
        if sampled and self.seconds * length / max(size(self.records), 2**14) > WHOLE_RUN:
            report.notes.append("The input is too large to run whole, so any advice describes the sample.")
            result = sampled
        else:
            self.bench.seconds = 3 * WHOLE_RUN
            buffer = min(self.job.sort_buffer, 16 * 2**20)
            result = self.bench.run(output_format=TextOutputFormat(), sort_buffer=buffer)
        if getattr(sampled and sampled.error, "stage", "") == "reducer" and (result.run or result is sampled):
            report.finished = False
            report.notes.append(
                "The reducer fails on the sample, perhaps only for want of other records, so it was not "
                "checked. Try a small input that is complete in itself."
            )
        if result.run:
            self._look_at(result.run)
        elif report.findings or (result is sampled and not report.finished):
            return
        elif not self._finds([partial(self._failure, stands)]):
            stage, record = (getattr(result.error, fact, "") for fact in ("stage", "record"))
            detail = record and f"It fails on {record}."
            report.findings.append(
                explain(self.job, Difference("error", stage, {"As the job stands": result}, detail))
            )

    def _look_at(self, run: Run) -> None:
        self.report.findings += (explain(self.job, found) for found in advice.too_many_counters(run))
        self.report.advice += advice.about_counter_names(run)
        self.report.advice += advice.about_load(run)
        self.report.advice += advice.about_files(self.job, run, self.pieces)

    def _failure(self, schedule: Schedule, records: list[Record]) -> Difference | None:
        result = self.bench.under(schedule, records)
        stage = getattr(result.error, "stage", "") or schedule.until
        return Difference("error", stage, {"As the job stands": result}) if result.error else None

    def _in_time(self) -> bool:
        return time.monotonic() < self.deadline

    def _shows(
        self, trials: Iterable[Trial], records: list[Record] | None = None
    ) -> tuple[Trial, Difference] | None:
        for trial in trials:
            if self._in_time() and (found := trial(records or self.records)):
                found.records = records or self.records
                return trial, found
        return None

    def _finds(self, trials: Iterable[Trial], records: list[Record] | None = None, case: str = "") -> bool:
        if not (shown := self._shows(trials, records)):
            return False
        found = shrunk(*shown, self._in_time)
        if records and not found.detail:
            found.detail = "Your input has too few values for a key to show this, so a record is repeated."
        again = shown[0](found.records[:])
        found.rule += case
        self.report.findings.append(explain(self.job, found, bool(again and again.shown() == found.shown())))
        return True
