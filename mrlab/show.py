"""A picture of each phase, with controls: `from mrlab import show`, then `show.splits()`.

`data` is literal text (str or bytes), a dict of them by file name, a list of (key, value) pairs, a
path, anything else that `Job.run` takes, or a `Run`, which stands for its job on its input. Without
`data` there is an example, and without a job, a word count. The keywords say where the controls start.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrlab import InlineRecords, InlineText, Job, Run, SequenceFileInputFormat, read_sequence_file, views
from mrlab.errors import MRLabError, brief
from mrlab.formats.input_formats import CombineFileInputFormat, FileInputFormat, NLineInputFormat
from mrlab.io.paths import local_path
from mrlab.io.sequence_reader import read_header
from mrlab.io.sequence_writer import BLOCK_SIZE, new_header
from mrlab.job.frame_rows import rows_of
from mrlab.stages.write import SYNC_INTERVAL
from mrlab.views import View, phases
from mrlab.views.charts import Timeline
from mrlab.views.controls import choice, toggle
from mrlab.views.phases.chain import chain_picture
from mrlab.views.phases.compare import compare_picture
from mrlab.views.phases.frames import phase_frame
from mrlab.views.phases.knobs import Pick, editable, knob
from mrlab.views.phases.source import Source
from mrlab.views.phases.writables import writables_view
from mrlab.views.subject import Subject, add

if TYPE_CHECKING:
    import pandas


def job(data: Any = None, job: Job | None = None) -> View:
    """The whole job, to step through: what a `Run` shows as a cell's last value."""
    subject = _counted(data, job, 2)
    return views.JobView(subject.given or subject.job.run(subject.inputs))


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
        input_format = NLineInputFormat()
    packed = isinstance(input_format, CombineFileInputFormat)
    subject = Subject.of(data, None, phases.split.SMALL_FILES if packed else phases.split.EXAMPLE)
    sizes = {"split_size": split_size, "block_size": block_size, "min_split_size": min_split_size}
    if not (input_format or subject.own_job or any(sizes.values())):
        sizes["block_size"] = subject.share(3.11)
    subject = subject.started({}, input_format=input_format).started(
        {}, **sizes, lines_per_split=lines_per_split
    )
    return editable(subject, phases.split.draw, _cutting(subject, *sizes))


def read(
    data: Any = None, input_format: FileInputFormat | None = None, *, split_size: int | None = None
) -> View:
    """The bytes that each reader skips, owns and reads past its end, and the records that it makes."""
    stored = isinstance(input_format, SequenceFileInputFormat)
    subject = Subject.of(data, None, phases.sequence_file.EXAMPLE * 3 if stored else phases.read.EXAMPLE)
    if split_size is None and not (subject.own_job or (input_format and data is not None)):
        split_size = (input_format and input_format.max_split_size) or subject.share(2.7)
    subject = subject.started({}, input_format=input_format).started({}, split_size=split_size)
    return editable(subject, phases.read.draw, _cutting(subject, "split_size"))


def formats(
    data: Any = None, formats: Sequence[FileInputFormat] | None = None, *, split_size: int | None = None
) -> View:
    """One input under several formats: by default Text, KeyValue, NLine, FixedLength and WholeFile."""
    subject = Subject.of(data, None, phases.formats.EXAMPLE).changed(split_size=split_size)
    chosen = [formats] if isinstance(formats, FileInputFormat) else formats
    return editable(subject, partial(phases.formats.draw, formats=chosen), {"split_size": None})


def partition(
    data: Any = None, job: Job | None = None, *, reducers: int | None = None, by: str | None = None
) -> View:
    """Key, bytes, hash, remainder and bucket, and the skew. `by` is "job", "hash", "range" or "both"."""
    if (by := by or "job") not in (ways := phases.partition.WAYS).values():
        raise MRLabError(f"by is one of {', '.join(map(repr, ways.values()))}, not {brief(by)}.")
    subject = Subject.of(data, job, phases.partition.EXAMPLE).started({"reducers": 3}, reducers=reducers)
    controls = {"reducers": knob(subject, "reducers"), "by": choice("Partition by", by, ways)}
    return editable(subject, phases.partition.draw, {}, **controls)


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
    subject = Subject.of(data, job, phases.sort.EXAMPLE)
    subject = subject.started({"sort_buffer": max(160, subject.size()), "merge_factor": 2, "reducers": 2})
    spilling = {"sort_buffer": sort_buffer, "spill_percent": spill_percent, "merge_factor": merge_factor}
    picks = {"partition": Pick("Merge of partition"), "task": Pick("Map task", task)}
    return editable(subject, phases.sort.draw, spilling | {"reducers": reducers}, **picks)


def combine(
    data: Any = None,
    job: Job | None = None,
    *,
    sort_buffer: int | None = None,
    split_size: int | None = None,
    min_spills_for_combine: int | None = None,
) -> View:
    """Each place where the combiner ran, and the bytes saved against the same job without it."""
    subject = Subject.of(data, job, phases.combine.EXAMPLE)
    subject = subject.started({"combiner": add, "sort_buffer": max(192, 2 * subject.size())})
    sizes = {"sort_buffer": sort_buffer, "split_size": split_size}
    return editable(subject, phases.combine.draw, sizes | {"min_spills_for_combine": min_spills_for_combine})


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
    subject = _counted(data, job, 3).started({}, merge_factor=merge_factor)
    settings = {"reducers": reducers, "split_size": split_size}
    return editable(subject, phases.shuffle.draw, settings, reducer=Pick("Merge of reducer", reducer))


def group(data: Any = None, job: Job | None = None, *, reducers: int | None = None) -> View:
    """Partition, sort and group as brackets over the sorted records. The example is a secondary sort."""
    if data is None and job is None:
        job = phases.group.SECONDARY_SORT
    subject = Subject.of(data, job, phases.group.EXAMPLE).started({"reducers": 2})
    rules = [rule for rule in ("partitioner", "sort_key", "group_key") if getattr(subject.job, rule)]
    switches = {rule: toggle(f"Use the {rule}", True) for rule in rules}
    return editable(subject, phases.group.draw, {"reducers": reducers}, **switches)


def sequence_file(
    data: Any = None,
    *,
    compression: str | None = None,
    codec: str | None = None,
    sync_interval: int | None = None,
    block_size: int | None = None,
) -> View:
    """A SequenceFile as annotated hex: a path, its bytes, a run's part files, or pairs to write."""
    if paths := _stored(data):
        if any(option is not None for option in (compression, codec, sync_interval, block_size)):
            raise MRLabError("Compression and sizes can be chosen for pairs, but a file is shown as it is.")
        return phases.sequence_file.files_view(paths)
    subject = _pairs(data, phases.sequence_file.EXAMPLE)
    layout = new_header(subject.types, compression, codec, None, None).compression
    controls = {"compression": choice("Compression", layout, list(phases.sequence_file.LAYOUTS))}
    controls |= phases.sequence_file.writer_controls(codec, sync_interval or 110, block_size or 100)
    return editable(subject, phases.sequence_file.draw, {}, **controls, page=Pick("Page", first=1))


def layouts(
    data: Any = None,
    *,
    codec: str | None = None,
    sync_interval: int | None = None,
    block_size: int | None = None,
) -> View:
    """The same pairs in a SequenceFile's three layouts: not compressed, by record and by block."""
    subject = _pairs(data, phases.sequence_file.REPETITIVE)
    sizes = sync_interval or SYNC_INTERVAL, block_size or BLOCK_SIZE
    controls = phases.sequence_file.writer_controls(codec, *sizes)
    return editable(subject, phases.sequence_file.draw_layouts, {}, **controls)


def writables(*values: Any, type: Any = None) -> View:
    """Each value's bytes, hash and order. A pair such as `(IntWritable, 300)` gives a value its own type."""
    if type is not None and not values:
        raise MRLabError("Give the values too, such as show.writables(1, -1, type=IntWritable).")
    return writables_view(values or ("ant", "Zoo", "猫", 1, -1, 2.5, (1949, "x")), type)


def compare(
    before: Run | None = None, after: Run | None = None, *, names: Sequence[str] = ("before", "after")
) -> View:
    """Two runs side by side: the settings, counters and output that changed."""
    if before is None and after is None:
        example = _counted(None, None, 2)
        before, after = (example.job.replace(combiner=one).run(example.inputs) for one in (None, add))
    if not (isinstance(before, Run) and isinstance(after, Run) and len(names) == 2):
        raise MRLabError(
            "compare takes two runs, and two names if any: show.compare(job.run(a), other.run(a))."
        )
    return View(lambda: compare_picture([before, after], names))


def chain(runs: Iterable[Run] | None = None) -> View:
    """A chain of jobs, one round after another: what each read, shuffled and wrote."""
    if runs is None:
        counted = _counted(None, None, 1)
        runs = [first := counted.job.run(counted.inputs), Job(reducer=add).run(first)]
    rounds = list(runs) if isinstance(runs, Iterable) else [runs]
    if not rounds or not all(isinstance(run, Run) for run in rounds):
        raise MRLabError(
            f"chain takes a list of runs, such as show.chain([first, second]), not {brief(runs)}."
        )
    return View(lambda: chain_picture(rounds))


def timeline(data: Any = None, job: Job | None = None) -> Timeline:
    """Where the time went: each task on its worker, the records that it got, and each reducer's hottest key."""
    return Timeline(_counted(data, job, 3).run().trace)


def source(what: Any = "map") -> Source:
    """Highlighted source: a stage such as "split", a name in it such as "split.split_file", or any code."""
    return Source(what)


def frame(data: Any = None, phase: str = "map", job: Job | None = None) -> "pandas.DataFrame":
    """One phase's records: split, read, map, partition, sort, combine, shuffle, group, reduce or output."""
    example = {"reducers": 2, "combiner": add if phase == "combine" else None}
    return phase_frame(Subject.of(data, job, phases.shuffle.EXAMPLE).started(example).run().trace, phase)


def _counted(data: Any, job: Job | None, tasks: int) -> Subject:
    """By default a word count, with about so many tasks of each kind."""
    subject = Subject.of(data, job, phases.shuffle.EXAMPLE)
    return subject.started({"reducers": tasks, "split_size": subject.share(tasks)})


def _cutting(subject: Subject, *sizes: str) -> dict[str, None]:
    """The settings that say where the input's format cuts: usually these sizes."""
    if isinstance(subject.job.input_format, NLineInputFormat):
        return {"lines_per_split": None}
    return dict.fromkeys(
        ["split_size"] if isinstance(subject.job.input_format, CombineFileInputFormat) else sizes
    )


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
    types, most = None, phases.sequence_file.MOST_PAIRS
    if isinstance(data, Run):
        data, types = islice(data.iter_records(), most), data.types
    elif paths := _stored(data):
        data = islice((pair for path in paths for pair in read_sequence_file(path)), most)
        types = known if all(known := read_header(paths[0]).types()) else None
    elif hasattr(data, "itertuples"):  # A pandas frame, as a job would get it.
        data, types = rows_of(data.head(most))
    elif isinstance(data, Mapping):
        data = data.items()
    if not isinstance(data, InlineRecords):
        if not hasattr(data := example if data is None else data, "__iter__"):
            raise MRLabError(
                f"{brief(data)} is not a SequenceFile's path, a Run, a frame or a list of pairs."
            )
        data = InlineRecords(data, types)
    return Subject(Job(), data)
