"""mrlab is more lenient than Hadoop's command line. This finds the form of a command that Hadoop accepts.

Hadoop: GenericOptionsParser, and StreamJob's parseArgv and setJobConf.
"""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import mrlab
from mrlab.job.job import Job
from mrlab.streaming.pipes import SequenceFileAsTextInputFormat
from mrlab.streaming.settings import COMPARATOR, CURRENT_NAME, KEY_CLASS

_PACKAGES = {
    "org.apache.hadoop.mapred": [
        "TextInputFormat", "KeyValueTextInputFormat", "FixedLengthInputFormat", "SequenceFileInputFormat",
        "SequenceFileAsTextInputFormat", "TextOutputFormat", "SequenceFileOutputFormat",
    ],
    "org.apache.hadoop.mapred.lib": [
        "NLineInputFormat", "CombineTextInputFormat", "KeyFieldBasedPartitioner", "HashPartitioner",
        "KeyFieldBasedComparator", "IdentityMapper", "IdentityReducer",
    ],
}  # fmt: skip
FULL_NAMES = {name: f"{package}.{name}" for package, names in _PACKAGES.items() for name in names}
"""Streaming takes the classes of Hadoop's older API."""
_ALSO_FOUND = {
    "TextInputFormat", "KeyValueTextInputFormat", "SequenceFileInputFormat", "SequenceFileAsTextInputFormat",
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
}  # fmt: skip
INPUT_FORMATS = {
    name: getattr(mrlab, name, SequenceFileAsTextInputFormat) for name in FULL_NAMES if "Input" in name
}
OUTPUT_FORMATS = {name: getattr(mrlab, name) for name in FULL_NAMES if "Output" in name}
_GENERIC = ("-D", "-files", "-archives")
_OURS = ("--overwrite", "--workers", "--encoding")

Flags = list[tuple[str, list[str]]]
"""Each flag, with the words after it."""


def rejection(words: list[str], job: Job) -> str:
    """One line with Hadoop's objections to the command that made this job, and the cure; or nothing."""
    flags = [(flag, values) for flag, values in _flags(words) if values and flag not in _OURS]
    reasons = [reason for mend in (_one_value, _class_names, _generic_first) for reason in mend(flags)]
    reasons += _types(flags, job)
    if any(re.match(r"-[a-z]\w+=", word) for word in words):
        reasons.append("a space comes after a flag, not =")
    if not reasons:
        return ""
    accepted = shlex.join(word for flag, values in flags for word in (flag, *values))
    return f"Hadoop would reject this: {'; '.join(dict.fromkeys(reasons))}. It accepts: mapred streaming {accepted}"


def _flags(words: list[str]) -> Flags:
    """
    >>> _flags(["-Dn=3", "-input", "a", "b", "--workers=2"])
    [('-D', ['n=3']), ('-input', ['a', 'b']), ('--workers', ['2'])]
    """
    flags: Flags = []
    for word in words:
        if match := re.fullmatch(r"(?s)(-D|--?[a-zA-Z]+(?==|$))=?(.*)", word):
            flags.append((match[1], [match[2]] if match[2] else []))
        elif flags:
            flags[-1][1].append(word)
    return flags


# Each of the following mends the flags, and yields the reason for each change.


def _one_value(flags: Flags) -> Iterator[str]:
    lists: dict[str, list[str]] = {"-files": [], "-archives": []}
    others: Flags = []
    for flag, values in flags:
        cached = {"-cacheFile": "-files", "-cacheArchive": "-archives"}.get(flag)
        if cached and not all("#" in path for value in values for path in value.split(",")):
            yield f"{flag} needs #NAME"
            flag = cached
        elif flag == "-file" and any(re.search("[,#]", one) and not Path(one).exists() for one in values):
            yield "-file takes a plain path"
            flag = "-files"
        if flag in lists:
            if len(values) > 1 or lists[flag]:
                yield f"{flag} is given once, with commas"
            if not lists[flag]:
                others.append((flag, []))
            lists[flag] += values
        elif flag in ("-cmdenv", "-jobconf") and len(values) > 1:
            yield f"{flag} takes one value"
            others += [(flag, [value]) for value in values]
        else:
            others.append((flag, values))
    flags[:] = [(flag, [",".join(lists[flag])] if flag in lists else values) for flag, values in others]


def _class_names(flags: Flags) -> Iterator[str]:
    for flag, values in flags:
        key, equals, name = values[0].rpartition("=")
        is_class = flag in ("-inputformat", "-outputformat", "-partitioner")
        is_class |= flag in ("-mapper", "-combiner", "-reducer") and values[0].startswith("org.apache.")
        is_class |= flag in ("-D", "-jobconf") and CURRENT_NAME.get(key, key) == COMPARATOR
        full = FULL_NAMES.get(name.rpartition(".")[2], name)
        if is_class and name != full and name not in _ALSO_FOUND:
            yield "a class needs its full name, in the older API"
            values[0] = key + equals + full


def _generic_first(flags: Flags) -> Iterator[str]:
    if (ordered := sorted(flags, key=lambda one: one[0] not in _GENERIC)) != flags:
        yield "-D, -files and -archives come first"
        flags[:] = ordered


def _types(flags: Flags, job: Job) -> Iterator[str]:
    """Hadoop expects Text keys from a command, and LongWritable keys from all else, unless it is told."""
    if not job.reducers or any(".output.key.class=" in values[0] for _, values in flags):
        return
    reduces_by_command = hasattr(job.reducer, "script")
    format = job.input_format
    text_keys = isinstance(format, mrlab.KeyValueTextInputFormat | SequenceFileAsTextInputFormat)
    is_text = text_keys or isinstance(format, mrlab.TextInputFormat)
    unfit = text_keys != reduces_by_command if is_text else isinstance(format, mrlab.FixedLengthInputFormat)
    if needs_mapper := unfit and not job.mapper:
        yield "the default mapper passes on the input's own types, which are not the ones that it expects"
        flags[:] = [*(one for one in flags if one[0] != "-mapper"), ("-mapper", ["cat"])]
    to_sequence_file = isinstance(job.output_format, mrlab.SequenceFileOutputFormat)
    if to_sequence_file and (job.mapper or needs_mapper) and not reduces_by_command:
        yield "with no command to reduce, a SequenceFile's key class is LongWritable"
        if job.reducer:
            flags.insert(0, ("-D", [f"{KEY_CLASS}=org.apache.hadoop.io.Text"]))
        else:
            flags[:] = [*(one for one in flags if one[0] != "-reducer"), ("-reducer", ["cat"])]
