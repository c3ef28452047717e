"""What a task knows of its job and of its run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any

from mrlab.formats.input_formats import FileInputFormat, TextInputFormat
from mrlab.formats.output_formats import FileOutputFormat, TextOutputFormat
from mrlab.formats.splits import Split
from mrlab.io.key_order import KeyFunction
from mrlab.io.types import declared_types
from mrlab.io.writables import Types
from mrlab.options import Options, Rule, at_least
from mrlab.runtime.context import Context
from mrlab.runtime.watch import Watch
from mrlab.stages.combine import MIN_SPILLS

Code = Callable[..., Any]
"""A generator function, or a subclass of Mapper or Reducer."""
_A_SHARE = Rule(
    "a share above 0 and at most 1", lambda share: isinstance(share, int | float) and 0 < share <= 1
)


class JobSettings(Options):
    """The keywords of a Job. Hadoop: JobConf."""

    mapper: Code | None = None
    reducer: Code | None = None
    combiner: Code | None = None
    reducers: Annotated[int, at_least(0)] = 1
    partitioner: Callable[[Any, Any, int], int] | None = None
    sort_key: KeyFunction | None = None
    group_key: KeyFunction | None = None
    input_format: FileInputFormat = TextInputFormat()
    output_format: FileOutputFormat = TextOutputFormat()
    map_output_types: tuple[Any, Any] | None = None
    output_types: tuple[Any, Any] | None = None
    conf: Mapping[str, Any] = MappingProxyType({})
    files: Any = ()
    sort_buffer: Annotated[int, at_least(1)] = 100 * 2**20
    spill_percent: Annotated[float, _A_SHARE] = 0.8
    merge_factor: Annotated[int, at_least(2)] = 10
    min_spills_for_combine: Annotated[int, at_least(0)] = MIN_SPILLS
    map_output_codec: str | None = None
    max_attempts: Annotated[int, at_least(1)] = 1
    stages: Mapping[str, Callable[..., Any]] = MappingProxyType({})


@dataclass(frozen=True)
class MapperByInput:
    """Stands in for a job's mapper when its inputs bring their own. Hadoop: DelegatingMapper."""

    mappers: list[Code | None]
    """The job's own, and then each Input's."""
    formats: list[FileInputFormat | None]
    """They are here so that all the code that the tasks run can be reached from the job."""


def mapper_for(mapper: Any, split: Split | None) -> Code | None:
    return mapper.mappers[split.pieces[0].input] if split and isinstance(mapper, MapperByInput) else mapper


def task_context(job: JobSettings, *task: Any, **keywords: Any) -> Context:
    conf = {"mapreduce.job.reduces": job.reducers, **job.conf}
    return Context(conf, *task, files=job.files, **keywords)  # type: ignore[misc]


def task_types(job: JobSettings) -> tuple[Types | None, Types | None]:
    """The declared types of what the mapper yields, and of the job's output."""
    map_output, output = declared_types(job.map_output_types), declared_types(job.output_types)
    return (map_output or output) if job.reducers else (output or map_output), output


@dataclass
class Plan:
    job: JobSettings
    map_output_types: Types | None
    output_types: Types | None
    scratch: Path
    """For spill files."""
    parts: Path
    """For part files, until the job is committed."""
    kept: Path | None = None
    """For a typed copy of the output, which `Run.records` reads."""
    fail: tuple[str, ...] = ()
    """A task's id for each of its attempts that is to fail."""
    watch: Watch = field(default_factory=Watch)
    shows_progress: bool = False
