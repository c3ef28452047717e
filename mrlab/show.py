"""A picture of each phase, with controls: `from mrlab import show`, then `show.splits()`.

`data` is literal text (str or bytes), a dict of them by file name, a list of (key, value) pairs, a
path, anything else that `Job.run` takes, or a `Run`, which stands for its job on its input. Without
`data` there is an example, and without a job, a word count. The keywords say where the controls start.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrlab import InlineRecords, InlineText, Job, Run, read_sequence_file, views
from mrlab.errors import MRLabError, brief
from mrlab.formats import input_formats
from mrlab.formats.input_formats import FileInputFormat
from mrlab.io.paths import local_path
from mrlab.io.sequence_reader import read_header
from mrlab.job.frame_rows import rows_of
from mrlab.views import View
from mrlab.views.charts import Timeline
from mrlab.views.phases import combine as _combine
from mrlab.views.phases import formats as _formats
from mrlab.views.phases import group as _group
from mrlab.views.phases import partition as _partition
from mrlab.views.phases import read as _read
from mrlab.views.phases import sequence_file as _sequence
from mrlab.views.phases import shuffle as _shuffle
from mrlab.views.phases import sort as _sort
from mrlab.views.phases import split as _split
from mrlab.views.phases import writables as _writables
from mrlab.views.phases.chain import chain_picture
from mrlab.views.phases.compare import compare_view
from mrlab.views.phases.frames import phase_frame
from mrlab.views.phases.source import Source
from mrlab.views.subject import Subject, add

if TYPE_CHECKING:
    import pandas


def job(data: Any = None, job: Job | None = None) -> View:
    """The whole job, to step through: what a `Run` shows as a cell's last value."""
    subject = Subject.of(data, job, _shuffle.EXAMPLE)
    subject = subject.started({"reducers": 2, "split_size": subject.share(2)})
    return views.job_view(subject.given or subject.job.run(subject.inputs))


def splits(
    data: Any = None,
    input_format: FileInputFormat | None = None,
    *,
    split_size: int | None = None,
    block_size: int | None = None,
    min_split_size: int | None = None,
    lines_per_split: int | None = None,
) -> View:
    """Files as byte rulers, with their blocks and splits. `split_size` is the format's `max_split_size`."""
    if lines_per_split is not None and input_format is None:
        input_format = input_formats.NLineInputFormat()
    packed = isinstance(input_format, input_formats.CombineFileInputFormat)
    subject = Subject.of(data, None, _split.SMALL_FILES if packed else _split.EXAMPLE)
    options = _given(
        max_split_size=split_size,
        block_size=block_size,
        min_split_size=min_split_size,
        lines_per_split=lines_per_split,
    )
    if not (options or input_format or subject.own_job):
        options = _given(block_size=subject.share(3.11))
    return _split.splits_view(subject.started({}, input_format=input_format).changed(**options))


def read(
    data: Any = None, input_format: FileInputFormat | None = None, *, split_size: int | None = None
) -> View:
    """The bytes that each reader skips, owns and reads past its end, and the records that it makes."""
    stored = isinstance(input_format, input_formats.SequenceFileInputFormat)
    subject = Subject.of(data, None, _sequence.EXAMPLE * 3 if stored else _read.EXAMPLE)
    if split_size is None and not (subject.own_job or (input_format and data is not None)):
        split_size = (input_format and input_format.max_split_size) or subject.share(2.7)
    return _read.read_view(
        subject.started({}, input_format=input_format).changed(**_given(max_split_size=split_size))
    )


def formats(
    data: Any = None, formats: Sequence[FileInputFormat] | None = None, *, split_size: int | None = None
) -> View:
    """One input under several formats: by default Text, KeyValue, NLine, FixedLength and WholeFile."""
    subject = Subject.of(data, None, _formats.EXAMPLE).changed(split_size=split_size)
    return _formats.formats_view(subject, [formats] if isinstance(formats, FileInputFormat) else formats)


def partition(
    data: Any = None, job: Job | None = None, *, reducers: int | None = None, by: str | None = None
) -> View:
    """Key, bytes, hash, remainder and bucket, and the skew. `by` is "job", "hash", "range" or "both"."""
    subject = Subject.of(data, job, _partition.EXAMPLE).started({"reducers": 3}, reducers=reducers)
    return _partition.partition_view(subject, by or "job")


def sort(
    data: Any = None,
    job: Job | None = None,
    *,
    sort_buffer: int | None = None,
    spill_percent: float | None = None,
    merge_factor: int | None = None,
    reducers: int | None = None,
    task: int = 0,
) -> View:
    """One map task's buffer filling to its limit, each spill in order, and the merge tree."""
    subject = Subject.of(data, job, _sort.EXAMPLE)
    subject = subject.started(
        {"sort_buffer": max(160, subject.size()), "merge_factor": 2, "reducers": 2},
        sort_buffer=sort_buffer,
        spill_percent=spill_percent,
        merge_factor=merge_factor,
        reducers=reducers,
    )
    return _sort.sort_view(subject, task)


def combine(
    data: Any = None,
    job: Job | None = None,
    *,
    sort_buffer: int | None = None,
    split_size: int | None = None,
    min_spills_for_combine: int | None = None,
) -> View:
    """Each place where the combiner ran, and the bytes saved against the same job without it."""
    subject = Subject.of(data, job, _combine.EXAMPLE)
    subject = subject.started(
        {"combiner": add, "sort_buffer": max(192, 2 * subject.size())},
        sort_buffer=sort_buffer,
        split_size=split_size,
        min_spills_for_combine=min_spills_for_combine,
    )
    return _combine.combine_view(subject)


def shuffle(
    data: Any = None,
    job: Job | None = None,
    *,
    reducers: int | None = None,
    split_size: int | None = None,
    merge_factor: int | None = None,
    reducer: int = 0,
) -> View:
    """The bytes that go from each map task to each reducer, and one reducer's merge."""
    subject = Subject.of(data, job, _shuffle.EXAMPLE)
    subject = subject.started(
        {"reducers": 3, "split_size": subject.share(3)},
        reducers=reducers,
        split_size=split_size,
        merge_factor=merge_factor,
    )
    return _shuffle.shuffle_view(subject, reducer)


def group(data: Any = None, job: Job | None = None, *, reducers: int | None = None) -> View:
    """Partition, sort and group as brackets over the sorted records. The example is a secondary sort."""
    if data is None and job is None:
        job = _group.SECONDARY_SORT
    return _group.group_view(
        Subject.of(data, job, _group.EXAMPLE).started({"reducers": 2}, reducers=reducers)
    )


def sequence_file(
    data: Any = None,
    *,
    compression: str | None = None,
    codec: str | None = None,
    sync_interval: int | None = None,
    block_size: int | None = None,
) -> View:
    """A SequenceFile as annotated hex: a path, its bytes, a run's part files, or pairs to write."""
    options = _given(compression=compression, codec=codec, sync_interval=sync_interval, block_size=block_size)
    if paths := _stored(data):
        if options:
            raise MRLabError(f"{', '.join(options)} can be chosen for pairs, but a file is shown as it is.")
        return _sequence.files_view(paths)
    defaults = {"compression": "record" if codec else "none", "sync_interval": 110, "block_size": 100}
    return _sequence.pairs_view(
        _pairs(data, _sequence.EXAMPLE), **{"codec": "deflate", **defaults, **options}
    )


def layouts(
    data: Any = None,
    *,
    codec: str | None = None,
    sync_interval: int | None = None,
    block_size: int | None = None,
) -> View:
    """The same pairs in a SequenceFile's three layouts: not compressed, by record and by block."""
    subject = _pairs(data, _sequence.REPETITIVE)
    options = _given(codec=codec, sync_interval=sync_interval, block_size=block_size)
    sizes = {"sync_interval": 256, "block_size": 256} if data is None else _sequence.HADOOPS_SIZES
    return _sequence.layouts_view(subject, **{"codec": "deflate", **sizes, **options})


def writables(*values: Any, type: Any = None) -> View:
    """Each value's bytes, hash and order. A pair such as `(IntWritable, 300)` gives a value its own type."""
    if type is not None and not values:
        raise MRLabError("Give the values too, such as show.writables(1, -1, type=IntWritable).")
    return _writables.writables_view(values or _writables.EXAMPLE, type)


def compare(
    before: Run | None = None, after: Run | None = None, *, names: Sequence[str] = ("before", "after")
) -> View:
    """Two runs side by side: the settings, counters and output that changed."""
    if before is None and after is None:
        example = Subject.of(None, None, _shuffle.EXAMPLE).changed(reducers=2)
        before, after = (example.job.replace(combiner=one).run(example.inputs) for one in (None, add))
    if not (isinstance(before, Run) and isinstance(after, Run) and len(names) == 2):
        raise MRLabError(
            "compare takes two runs, and two names if any: show.compare(job.run(a), other.run(a))."
        )
    return compare_view([before, after], names)


def chain(runs: Iterable[Run] | None = None) -> View:
    """A chain of jobs, one round after another: what each read, shuffled and wrote."""
    if runs is None:
        counted = Subject.of(None, None, _shuffle.EXAMPLE)
        runs = [first := counted.job.run(counted.inputs), Job(reducer=add).run(first)]
    rounds = list(runs) if isinstance(runs, Iterable) else [runs]
    if not rounds or not all(isinstance(run, Run) for run in rounds):
        raise MRLabError(
            f"chain takes a list of runs, such as show.chain([first, second]), not {brief(runs)}."
        )
    return View(lambda: chain_picture(rounds))


def timeline(data: Any = None, job: Job | None = None) -> Timeline:
    """Where the time went: each task on its worker, the records that it got, and each reducer's hottest key."""
    subject = Subject.of(data, job, _shuffle.EXAMPLE)
    return Timeline(subject.started({"reducers": 3, "split_size": subject.share(3)}).run().trace)


def source(what: Any = "map") -> Source:
    """Highlighted source: a stage such as "split", a name in it such as "split.split_file", or any code."""
    return Source(what)


def frame(data: Any = None, phase: str = "map", job: Job | None = None) -> "pandas.DataFrame":
    """One phase's records: split, read, map, partition, sort, combine, shuffle, group, reduce or output."""
    example = {"reducers": 2, "combiner": add if phase == "combine" else None}
    return phase_frame(Subject.of(data, job, _shuffle.EXAMPLE).started(example).run().trace, phase)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _stored(data: Any) -> list[Path]:
    """The SequenceFiles that `data` is or names; none if it is pairs."""
    if isinstance(data, bytes):
        return [InlineText({"bytes.seq": data}).folder / "bytes.seq"]
    if isinstance(data, Run):
        if not data.parts:
            raise MRLabError("This run wrote no part file. Give it some input.")
        return data.parts
    if not isinstance(data, str | os.PathLike):
        return []
    path = local_path(data)
    files = sorted(path.glob("part-*")) or [path]
    return [file / "data" if (file / "data").is_file() else file for file in files]  # A MapFile is a folder.


def _pairs(data: Any, example: Any) -> Subject:
    types = None
    if isinstance(data, Run):
        data, types = islice(data.iter_records(), _sequence.MOST_PAIRS), data.types
    elif paths := _stored(data):
        types, pairs = (
            read_header(paths[0]).types(),
            (pair for one in paths for pair in read_sequence_file(one)),
        )
        data, types = islice(pairs, _sequence.MOST_PAIRS), types if all(types) else None
    elif hasattr(data, "itertuples"):  # A pandas frame, as a job would get it.
        data, types = rows_of(data.head(_sequence.MOST_PAIRS))
    elif isinstance(data, Mapping):
        data = data.items()
    if not isinstance(data, InlineRecords):
        if not hasattr(data := example if data is None else data, "__iter__"):
            raise MRLabError(
                f"{brief(data)} is not a SequenceFile's path, a Run, a frame or a list of pairs."
            )
        data = InlineRecords(data, types)
    return Subject(Job(), data)
