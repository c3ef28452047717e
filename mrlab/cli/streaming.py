"""`mrlab streaming`, with the flags of `hadoop jar hadoop-streaming.jar`.

mrlab is more lenient than Hadoop's command line. So after the run, it gives the form that Hadoop accepts.
Hadoop: GenericOptionsParser, and StreamJob's parseArgv and setJobConf.
"""

import os
import re
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator

from mrlab.cli.jobs import paths_in, run_and_report
from mrlab.errors import MRLabError
from mrlab.formats.input_formats import FixedLengthInputFormat, KeyValueTextInputFormat, TextInputFormat
from mrlab.formats.output_formats import SequenceFileOutputFormat
from mrlab.job.job import Job
from mrlab.streaming.classes import SequenceFileAsTextInputFormat, full_name, hadoop_class
from mrlab.streaming.job import is_command, streaming_job
from mrlab.streaming.settings import COMPARATOR, CURRENT_NAME, KEY_CLASS, TEXT_CLASS

_GENERIC = ("-D", "-files", "-archives")
_CLASS_FLAGS = {"inputformat": "input format", "outputformat": "output format", "partitioner": "partitioner"}
_ALSO_FOUND = {
    "TextInputFormat", "KeyValueTextInputFormat", "SequenceFileInputFormat", "SequenceFileAsTextInputFormat",
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
}  # fmt: skip
"""The names that Hadoop takes besides the full ones."""


def streaming(given: Namespace) -> None:
    conf = {CURRENT_NAME.get(key, key): value for key, value in given.conf}  # A later -D wins, by any name.
    reducers = "0" if given.reducer == "NONE" else given.numReduceTasks
    if reducers is not None:  # As in Hadoop, the flag beats -D.
        conf["mapreduce.job.reduces"] = reducers
    job = streaming_job(
        mapper=given.mapper,
        combiner=given.combiner,
        reducer=None if given.reducer == "NONE" else given.reducer,
        partitioner=given.partitioner,
        input_format=hadoop_class("input format", given.inputformat or "TextInputFormat")(),
        output_format=hadoop_class("output format", given.outputformat or "TextOutputFormat")(),
        files=paths_in(given.files + given.file + given.cacheFile),
        archives=paths_in(given.archives + given.cacheArchive),
        cmdenv=dict(given.cmdenv),
        conf=conf,
    )
    run_and_report(job, paths_in(given.input), given)
    if reasons := "; ".join([*_spelling(given), *_mend_classes(given), *_mend_types(given, job)]):
        print(f"Hadoop would reject this: {reasons}. It accepts: {_command(given)}", file=sys.stderr)


def _command(given: Namespace) -> str:
    """The same command in Hadoop's order and spelling, less mrlab's own flags."""
    flags = [("-D", f"{key}={value}") for key, value in given.conf]
    flags += [("-files", ",".join(given.files + given.file + given.cacheFile))]
    flags += [("-archives", ",".join(given.archives + given.cacheArchive))]
    flags += [("-input", path) for path in given.input]
    for name in "output", "mapper", "combiner", "reducer", "numReduceTasks", *_CLASS_FLAGS:
        flags += [(f"-{name}", getattr(given, name))]
    flags += [("-cmdenv", f"{name}={value}") for name, value in given.cmdenv]
    return "mapred streaming " + shlex.join(word for flag, value in flags if value for word in (flag, value))


# Each of the following yields Hadoop's objections. Those that `_command` cannot meet are mended in `given`.


def _spelling(given: Namespace) -> Iterator[str]:
    is_generic = [word.startswith(_GENERIC) for word in given.words if re.match("-[A-Za-z]", word)]
    if is_generic != sorted(is_generic, reverse=True):
        yield "-D, -files and -archives come first"
    if any(re.match(r"-[a-z]\w+=", word) for word in given.words):
        yield "a space comes after a flag, not ="
    if len(given.files) > 1 or len(given.archives) > 1:
        yield "-files and -archives each take one list, with commas"
    if any(re.search("[,#]", path) and not os.path.exists(path) for path in given.file):
        yield "-file takes a plain path"
    if any("#" not in path for path in paths_in(given.cacheFile + given.cacheArchive)):
        yield "-cacheFile and -cacheArchive need #NAME"


def _mend_classes(given: Namespace) -> Iterator[str]:
    def mended(kind: str, name: str) -> str:
        try:
            return name if name in _ALSO_FOUND else full_name(kind, name)
        except MRLabError:  # The job has run, so this is a -D that was empty, filled in or overruled.
            return name

    before = vars(given).copy()
    for flag, name in before.items():
        if flag in _CLASS_FLAGS and name:
            setattr(given, flag, mended(_CLASS_FLAGS[flag], name))
        elif flag in ("mapper", "combiner", "reducer") and name and name.startswith("org.apache."):
            setattr(given, flag, mended("mapper or reducer", name))
    given.conf = [
        (key, mended("comparator", value) if CURRENT_NAME.get(key, key) == COMPARATOR else value)
        for key, value in given.conf
    ]
    if vars(given) != before:
        yield "a class needs its full name, in the older API"


def _mend_types(given: Namespace, job: Job) -> Iterator[str]:
    """Hadoop expects Text keys from a command, and LongWritable keys from all else, unless it is told."""
    if not job.reducers or any(key.endswith(".output.key.class") for key, _ in given.conf):
        return
    if isinstance(job.input_format, KeyValueTextInputFormat | SequenceFileAsTextInputFormat):
        input_fits = is_command(job.reducer)
    elif isinstance(job.input_format, TextInputFormat):
        input_fits = not is_command(job.reducer)
    else:
        input_fits = not isinstance(job.input_format, FixedLengthInputFormat)
    if not (job.mapper or input_fits):
        yield "the default mapper passes on the input's own types, which are not the ones that it expects"
        given.mapper = "cat"
    has_text_keys = job.mapper or not input_fits
    if (
        isinstance(job.output_format, SequenceFileOutputFormat)
        and has_text_keys
        and not is_command(job.reducer)
    ):
        yield "with no command to reduce, a SequenceFile's key class is LongWritable"
        if job.reducer:
            given.conf = [*given.conf, (KEY_CLASS, TEXT_CLASS)]
        else:
            given.reducer = "cat"
