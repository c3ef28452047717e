"""What a view looks at: a job and its input, from whatever the user passed as `data`."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from math import ceil
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.formats.input_formats import TextInputFormat
from mrlab.formats.partitioners import TotalOrderPartitioner
from mrlab.io.types import writable_of
from mrlab.io.widening import keep
from mrlab.job.follow import change_since, run_again
from mrlab.job.inputs import InlineRecords, InlineText, Inputs, TypedInput, lasting, ready_for, split_inputs
from mrlab.job.job import Job
from mrlab.job.run import Run
from mrlab.job.submit import mapped
from mrlab.stages import Pair
from mrlab.trace.model import Trace
from mrlab.views import cells, editing

SAMPLED_RECORDS = 1000
_OF_FORMAT = "max_split_size", "min_split_size", "block_size", "lines_per_split"
_LIKE_A_PATH = re.compile(r"\S+|.*[/\\].*|.*\.\w{1,8}")
"""One line that is a single word, or has a slash, or ends like a file's name."""


def words(key: Any, line: Any) -> Iterator[Pair]:
    for word in line.split():
        yield word, 1


def add(word: Any, counts: Any) -> Iterator[Pair]:
    yield word, sum(counts)


class _FirstRun:
    """The run that a view began with. If it no longer repeats, a control is not all that changes the picture."""

    run: Run | None = None
    checked_at: Any = None
    change = ""

    def check(self, run: Run) -> None:
        first = self.run = self.run or run
        if run is first:
            return
        now = cells.moment(first.job), split_inputs(first.inputs, first.job).files
        if now != self.checked_at:
            self.checked_at, self.change = now, change_since(first, run_again(first.job, first.inputs))
        if self.change:
            warnings.warn(f"The controls are not all that changed. {self.change} Run it again.", stacklevel=2)


@dataclass(frozen=True)
class Subject:
    job: Job
    inputs: Any
    given: Run | None = None
    """A finished run of this job on this input, which need not be repeated."""
    own_job: bool = True
    """False if the job is the view's example, whose settings the view may choose."""
    first: _FirstRun = field(default_factory=_FirstRun, compare=False)

    @classmethod
    def of(cls, data: Any, job: Job | None, example: Any) -> "Subject":
        if job is not None and not isinstance(job, Job):
            raise MRLabError(f"job takes a Job, not {brief(job)}. Give the settings as keywords.")
        if isinstance(data, Run):
            return cls(job or data.job, data.inputs, None if job else data)
        inputs = as_input(example if data is None else data)
        default = Job() if isinstance(inputs, TypedInput) else Job(mapper=words, reducer=add)
        return cls(job or default, inputs, own_job=job is not None)

    def changed(self, **settings: Any) -> "Subject":
        """With other settings of the job, or of its input format, whose `max_split_size` is `split_size` here."""
        if "split_size" in settings:
            settings["max_split_size"] = settings.pop("split_size") or None
        format = self.job.input_format
        options = {name: settings.pop(name) for name in _OF_FORMAT if name in settings}
        if any(value != getattr(format, name, None) for name, value in options.items()):
            settings["input_format"] = format.replace(**options)
        settings = {name: value for name, value in settings.items() if value != getattr(self.job, name)}
        if not settings:
            return self
        job = self.job.replace(**settings)
        if settings.get("reducers") and isinstance(job.partitioner, TotalOrderPartitioner):
            job = job.with_total_order(self.inputs)  # Its cut keys were for another number of reducers.
        return replace(self, job=job, given=None)

    def started(self, example: Mapping[str, Any], **settings: Any) -> "Subject":
        """With the keywords that the user gave; the example job takes the rest from `example`."""
        given = {name: value for name, value in settings.items() if value is not None}
        return self.changed(**(given if self.own_job else {**example, **given}))

    @cached_property
    def text(self) -> str | None:
        """The input as it stands in the edit box; None if it cannot be edited."""
        if isinstance(self.inputs, InlineRecords):
            return editing.pairs_as_text(self.inputs.records)
        if (
            isinstance(self.inputs, InlineText)
            and sum(map(len, self.inputs.files.values())) <= editing.MOST_EDITED
        ):
            return editing.files_as_text(self.inputs.files)
        return None

    def edited(self, text: str | None) -> "Subject":
        if text is None or text == self.text:
            return self
        if isinstance(self.inputs, InlineRecords):
            declared = any(
                tuple(writable_of(side, keep) for side in pair) != self.types
                for pair in self.inputs.records[:1]
            )
            inputs = InlineRecords(editing.pairs_from_text(text), self.types if declared else None)
            return replace(self, inputs=inputs, given=None)
        return replace(self, inputs=InlineText(editing.files_from_text(text)), given=None)

    @property
    def types(self) -> Any:
        """The types of literal pairs."""
        return self.inputs.sequence_files()[1]

    def found(self) -> Inputs:
        return split_inputs(self.inputs, self.job)

    def size(self) -> int:
        return sum(file.size for file in self.found().files)

    def share(self, parts: float) -> int | None:
        """A size that cuts a lesson's input into about so many parts. A real input keeps Hadoop's sizes."""
        size = self.size()
        return max(1, ceil(size / parts)) if size <= editing.MOST_EDITED else None

    def run(self) -> Run:
        self.first.check(run := self.given or run_again(self.job, self.inputs))
        return run

    def sample(self, trace: Trace) -> "Subject":
        """For a run too large to follow: the rest of its job, on the first pairs that its mapper makes."""
        splits = self.found().splits[:SAMPLED_RECORDS]
        every = chain.from_iterable(
            mapped(ready_for(self.job, self.inputs), split, format, SAMPLED_RECORDS)
            for split, format in splits
        )
        inputs = InlineRecords(islice(every, SAMPLED_RECORDS), trace.map_output_types)
        return Subject(self.job.replace(mapper=None, input_format=TextInputFormat()), inputs)


def as_input(data: Any) -> Any:
    """Literal text and pairs in the explicit form that `Job.run` takes; all else as it is."""
    if isinstance(data, str) and os.path.exists(data):
        return data
    if isinstance(data, str) and _LIKE_A_PATH.fullmatch(data):
        try:
            TextInputFormat(ignore_folders=True).list_files([data])  # It may be a glob, or start with ~.
        except MRLabError:
            raise MRLabError(
                f"{brief(data)} looks like a path, but no input file or folder has that name. Check the spelling "
                f"and the current folder, {Path.cwd()}. To draw it as text, end it with \\n."
            ) from None
        return data
    if isinstance(data, str | bytes | Mapping):
        return InlineText(data)
    if isinstance(data, list) and all(isinstance(item, tuple) for item in data):
        return InlineRecords(data)
    return lasting(data)
