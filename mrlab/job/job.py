"""A job: the learner's code and settings."""

import os
from collections.abc import Iterable
from typing import Any, Self

from mrlab.errors import MRLabError, brief
from mrlab.formats.input_formats import FileInputFormat
from mrlab.formats.output_formats import FileOutputFormat
from mrlab.formats.splits import Split
from mrlab.io.codecs import codec_named
from mrlab.io.types import declared_types
from mrlab.job.inputs import lasting, listed_files, split_inputs
from mrlab.job.run import Run
from mrlab.job.settings import SETTINGS, checked_conf, is_hadoops, keywords_from
from mrlab.job.signatures import check_code
from mrlab.job.submit import Request, sampled_partitioner, submit
from mrlab.options import Immutable, Options
from mrlab.runtime.own_stages import own_stages
from mrlab.runtime.plan import JobSettings

_FORMATS = {"input_format": FileInputFormat, "output_format": FileOutputFormat}


class Job(JobSettings, sealed=True):
    """A MapReduce job. It is immutable, and every keyword is optional. Sizes are in bytes.

    >>> from mrlab import InlineText
    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> def add(word, counts):
    ...     yield word, sum(counts)
    >>> Job(mapper=words, reducer=add).run(InlineText("to be or not to be")).records()
    [('be', 2), ('not', 1), ('or', 1), ('to', 2)]
    """

    def __init__(self, *unnamed: Any, **options: Any) -> None:
        super().__init__(*unnamed)
        self._change(options)

    def replace(self, **changes: Any) -> Self:
        """A variant of this job. Keys in `conf` are added to the old ones, and what is given here wins."""
        changed = super().replace()
        changed._change(changes)
        return changed

    def run(
        self,
        inputs: Any,
        output: str | os.PathLike[str] | None = None,
        *,
        overwrite: bool = False,
        engine: Any = None,
        workers: int | None = None,
        trace: bool | None = None,
        fail: str | Iterable[str] = (),
        keep_records: bool = True,
    ) -> Run:
        """Run the job on a file, folder, glob, `InlineText`, `InlineRecords`, frame, `Run` or `Input`, or a list.

        output: a new folder for the part files; without it, a temporary one.
        overwrite: replace an earlier job's output, once this job has succeeded.
        engine: a SparkSession or SparkContext on which to run the tasks.
        workers: how many processes; by default this one for small input, and one per core for large.
        trace: whether to follow every record; by default only for small input.
        fail: tasks such as "m_000001" whose attempt is to fail, once for each mention, and be retried.
        keep_records: keep the typed copy of the output that `Run.records` and a next job read.
        """
        check_code(self)
        fail = (fail,) if isinstance(fail, str) else tuple(fail)
        inputs = lasting(inputs)
        request = Request(output, overwrite, engine, workers, trace, fail, keep_records)
        return Run(self, inputs, submit(self, inputs, request))

    def splits(self, inputs: Any) -> list[Split]:
        """The splits of this input, in the order of Hadoop's `getSplits`."""
        check_code(self)
        return [split for split, _ in split_inputs(inputs, self).splits]

    def with_total_order(self, inputs: Any, frequency: float | None = None) -> Self:
        """A variant whose parts, end to end, are sorted: it cuts ranges from a sample of the mapper's keys.

        `frequency` is the share of keys to sample; by default enough for some ten thousand.
        """
        check_code(self)
        return self.replace(partitioner=sampled_partitioner(self, inputs, frequency))

    @property
    def ignored(self) -> list[str]:
        """The Hadoop keys in `conf` that mean nothing to this job."""
        used = [
            key for owner in ("job", *_FORMATS) for key in keywords_from(self.conf, owner, self._owner(owner))
        ]
        return [
            key
            for key in self.conf
            if is_hadoops(key) and (key not in SETTINGS or SETTINGS[key].keyword not in used)
        ]

    def _owner(self, name: str) -> Options:
        return {"job": self, "input_format": self.input_format}.get(name) or self.output_format.of_files

    def _change(self, given: dict[str, Any]) -> None:
        """Apply one call's keywords, then whatever `conf` says about the knobs that they leave alone."""
        if misplaced := sorted(given.keys() & {*Job.run.__annotations__} - {*self.keywords()}):
            raise MRLabError(f"{misplaced[0]}= belongs to run, not to Job: job.run(..., {misplaced[0]}=...).")
        new = checked_conf(given.pop("conf", None) or {})
        conf = {**self.conf, **new}
        if "stages" in given:
            given["stages"] = _FrozenDict(
                {name: own.function for name, own in own_stages(given["stages"] or {}).items()}
            )
        if "files" in given:
            given["files"] = listed_files(given["files"])
        Options.__init__(self, **given)
        for owner, base in _FORMATS.items():
            if not isinstance(format := getattr(self, owner), base):
                name = getattr(format, "__name__", f"Text{base.__name__[4:]}")
                raise MRLabError(f"{owner} takes an instance such as {name}(), not {brief(format)}.")
        for owner in "job", *_FORMATS:
            options = self._owner(owner)
            by_keyword = given if owner == "job" else vars(options) if owner in given else {}
            for key in [key for key in conf if key in SETTINGS and SETTINGS[key].owner == owner]:
                if (keyword := SETTINGS[key].keyword) in by_keyword:
                    if key in new:
                        raise MRLabError(
                            f"{keyword}= and conf[{key!r}] set the same thing. Keep one of them."
                        )
                    del conf[key]
            changes = {keyword: value for keyword, (_, value) in keywords_from(conf, owner, options).items()}
            if owner == "job":
                Options.__init__(self, **changes)
            elif changes:
                changed: Any = options.replace(**changes)
                vars(self)[owner] = (
                    changed if owner == "input_format" else self.output_format.with_files_as(changed)
                )
        if conf or "conf" in vars(self):
            vars(self)["conf"] = _FrozenDict(conf)
        if (format := self.input_format.with_stages(own_stages(self.stages))) is not self.input_format:
            vars(self)["input_format"] = format
        self._check_settings()

    def _check_settings(self) -> None:
        declared_types(self.map_output_types)
        declared_types(self.output_types)
        for codec in filter(
            None, [self.map_output_codec, getattr(self.output_format.of_files, "codec", None)]
        ):
            codec_named(codec)


class _FrozenDict(dict[str, Any]):
    """Unlike a MappingProxyType, it can be copied and pickled."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> Any:
        raise Immutable("A Job's settings cannot be changed. Make a variant: job = job.replace(conf={...}).")

    __setitem__ = __delitem__ = __ior__ = update = pop = popitem = setdefault = clear = _refuse

    def __reduce__(self) -> Any:
        return _FrozenDict, (dict(self),)
