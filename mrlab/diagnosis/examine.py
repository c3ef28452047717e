"""`diagnose`: choose the records, then run the checks in an order that blames each fault once."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from mrlab.diagnosis import advice, key_checks, task_checks, value_checks
from mrlab.diagnosis.evidence import Evidence, Trial, shrunk
from mrlab.diagnosis.explain import explain
from mrlab.diagnosis.lab import Lab, Pairs, outcome
from mrlab.diagnosis.report import Report
from mrlab.diagnosis.sample import Record, read_sample, repeated, thin
from mrlab.errors import MRLabError, TaskError, brief
from mrlab.job.inputs import Inputs, split_inputs
from mrlab.job.job import Job
from mrlab.job.signatures import check_code

MOST_WORK = 20_000
"""Input records plus map output pairs. A larger input is sampled."""
SLOW_RUN, TIME_LIMIT = 1, 30
"""Seconds: one run of the job at which the sample stops growing, and the whole diagnosis."""


def diagnose(job: Job, inputs: Any) -> Report:
    """Run the job under other schedules that Hadoop might choose, and explain where the result changes.

    >>> from mrlab import InlineText
    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> def count(word, ones):
    ...     yield word, len(list(ones))
    >>> diagnose(Job(mapper=words, reducer=count), InlineText("to be or not to be"))
    No findings on 1 record.
    >>> diagnose(Job(mapper=words, combiner=count, reducer=count), InlineText("to be to")).findings[0].title
    'The combiner changes the result'
    """
    if not isinstance(job, Job):
        raise MRLabError(
            f"diagnose takes a Job and its input, as in diagnose(job, 'books/'), not {brief(job)}."
        )
    check_code(job)
    lab = Lab(job)
    with lab.process.borrowed():
        return Examination(lab, split_inputs(inputs, job.input_format)).run()


class Examination:
    def __init__(self, lab: Lab, found: Inputs) -> None:
        self.lab, self.found, self.report = lab, found, Report()
        self.deadline = time.monotonic() + TIME_LIMIT
        self.reducers = lab.job.reducers
        """The job's own count, unless its partitioner turns out to be unusable."""
        self.records = self._sample()

    def run(self) -> Report:
        lab, report = self.lab, self.report
        report.advice += advice.about_files(self.found)
        if not self.records:
            report.notes.append("The input has no records, so there was nothing to try the job on.")
        elif self._check_tasks() and lab.job.reducers:
            self._check_shuffle()
        report.advice += advice.about_counters(lab)
        if report.sampled:
            report.notes.append("The input was sampled. A fault that only other records show is not found.")
        if not self._in_time():
            report.notes.append(
                f"The job is slow: checks that had not begun after {TIME_LIMIT} s were left out."
            )
        return report

    def _check_tasks(self) -> bool:
        """Whether the map output is steady enough for the checks that start from it."""
        lab = self.lab
        if self._finds([partial(self._failure, "mapper")]):
            return False
        if self._finds(task_checks.attempts(lab, "mapper", self._repeats)):
            return False
        if lab.process.reads_clock and self._adds(
            outcome(task_checks.attempts_a_second_later, lab, self.records)
        ):
            return False
        if lab.job.reducers:
            self._check_keys()
            if self._finds(task_checks.attempts(lab, "reducer", self._repeats)):
                return False
        leaks = self._finds(task_checks.leaks(lab))
        self._adds(outcome(task_checks.own_reader, lab, self.records))
        if not (leaks or lab.stopped_a_task):
            if not task_checks.knows_its_split(lab, self.records[:100]):
                self._finds(task_checks.split_sizes(lab))
            else:
                self.report.advice.append(advice.PER_SPLIT)
        return True

    def _check_keys(self) -> None:
        lab = self.lab
        if (
            self._finds([partial(key_checks.hash_method, lab), *key_checks.repeatable_partitions(lab)])
            or self._finds(key_checks.legal_partitions(lab))
            or self._finds(key_checks.scattered_groups(lab))
        ):
            self.reducers = 1
        elif key_checks.is_fixed(lab, self.records):
            lab.reducers = self.reducers
        if self._finds(key_checks.repeatable_order(lab)):
            lab.code["sort_key"] = None
        else:
            self._finds(key_checks.broken_groups(lab))

    def _check_shuffle(self) -> None:
        lab, records = self.lab, self.records
        self._finds(value_checks.value_orders(lab, self._repeats))
        # A fault may need more values for a key than a small test has, so its records are also given again.
        more = records + repeated(records) if self._repeats > 2 else []
        if not self._finds(value_checks.combiner_runs(lab)) and more and self._runs(more):
            self._finds(value_checks.combiner_runs(lab), more)
        if not self.report.findings:
            if self.reducers > lab.reducers:  # Several, and no fixed partitioner.
                self._finds(key_checks.reducer_counts(lab))
            elif self._shows(key_checks.reducer_counts(lab)):
                self.report.advice.append(advice.SINGLE_REDUCER if lab.reducers == 1 else advice.PER_REDUCER)
        if not self.report.findings:
            self._check_reducer_runs()
        pairs = lab.mapped(records)
        self.report.advice += advice.about_numbers(lab, pairs)
        if isinstance(parts := outcome(self._reducer_inputs, pairs), list):
            self.report.advice += advice.about_load(lab, parts)

    def _check_reducer_runs(self) -> None:
        """On a sample a sound reducer may fail, for want of the other side of a join, say."""
        trials = [partial(self._failure, "reducer")]
        shown = self._shows(trials)
        if shown and self.report.sampled and shown[1].stage == "reducer":
            self.report.notes.append(
                "The reducer fails on the sample, perhaps only for want of other records, so it was not checked. "
                "Try a small input that is complete in itself."
            )
        elif shown:
            self._finds(trials)

    def _sample(self) -> list[Record]:
        """Take more and more records, until they are all, or enough work."""
        lab = self.lab
        every, whole = read_sample(self.found, lab.conf)
        count = 3
        while True:
            records = thin(every, count)
            slow = all(self._seconds_for(records) > SLOW_RUN for _ in range(2))  # Once may be bad luck.
            pairs = outcome(lab.mapped, records)
            work = len(records) + (len(pairs.keys) if isinstance(pairs, Pairs) else 0)
            growth = min(4, MOST_WORK / (work + 1))
            if slow or len(records) == len(every) or growth < 1.1:
                break
            count = int(count * growth) + 1
        self._repeats = max(1, min(12, 4000 // (work + 1)))
        """Small input is tried more often: it has fewer chances to show a fault."""
        self.report.checked = len(records)
        self.report.sampled = not whole or len(records) < len(every) or lab.stopped_a_task
        return records

    def _seconds_for(self, records: list[Record]) -> float:
        start = time.monotonic()
        self._runs(records[:])
        return time.monotonic() - start

    def _runs(self, records: list[Record]) -> bool:
        return not isinstance(outcome(lambda: self.lab.finish(self.lab.mapped(records))), TaskError)

    def _reducer_inputs(self, pairs: Pairs) -> list[Pairs]:
        spill = self.lab.sort(pairs, self.reducers)
        return self.lab.combine(spill) if self.lab.job.combiner else spill

    def _failure(self, stage: str, records: list[Record]) -> Evidence | None:
        """The job as it stands, as far as this stage."""
        lab = self.lab
        error = outcome(lab.mapped, records)
        if stage == "reducer" and isinstance(error, Pairs):
            error = outcome(lab.finish, error, self.reducers, True)
        if not isinstance(error, TaskError):
            return None
        return Evidence("error", error.stage or stage, {"As the job stands": error})

    def _in_time(self) -> bool:
        return time.monotonic() < self.deadline

    def _shows(
        self, trials: Iterable[Trial], records: list[Record] | None = None
    ) -> tuple[Trial, Evidence] | None:
        """The first trial that shows a fault. One that the learner's code cuts short shows none."""
        for trial in trials:
            if self._in_time() and isinstance(found := outcome(trial, records or self.records), Evidence):
                return trial, replace(found, records=records or self.records)
        return None

    def _finds(self, trials: Iterable[Trial], records: list[Record] | None = None) -> bool:
        if not (shown := self._shows(trials, records)):
            return False
        evidence = shrunk(self.lab, *shown, self._in_time)
        if records and not evidence.detail:
            evidence.detail = "Your input has too few values for a key to show this, so a record is repeated."
        again = outcome(shown[0], evidence.records)
        repeats = isinstance(again, Evidence) and repr(again.answers) == repr(evidence.answers)
        self.report.findings.append(explain(self.lab.job, evidence, repeats))
        return True

    def _adds(self, evidence: Any) -> bool:
        """A finding from a check that chooses its own few records."""
        if isinstance(evidence, Evidence):
            self.report.findings.append(explain(self.lab.job, evidence, evidence.kind != "unrepeatable"))
        return isinstance(evidence, Evidence)
