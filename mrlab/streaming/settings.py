"""Streaming's own settings, and how all settings reach a script: as environment variables."""

import os
import re
from collections.abc import Mapping
from typing import Any

from mrlab.errors import MRLabError, brief, did_you_mean
from mrlab.job import settings as of_any_job

DEFAULTS: dict[str, Any] = {
    "stream.map.input.field.separator": "\t",
    "stream.map.input.ignoreKey": True,
    "stream.map.output.field.separator": "\t",
    "stream.num.map.output.key.fields": 1,
    "stream.reduce.input.field.separator": "\t",
    "stream.reduce.output.field.separator": "\t",
    "stream.num.reduce.output.key.fields": 1,
    "stream.non.zero.exit.is.failure": True,
    "stream.stderr.reporter.prefix": "reporter:",
}
MAPS = "mapreduce.job.maps"
SEPARATOR = "mapreduce.map.output.key.field.separator"
PARTITION_OPTIONS = "mapreduce.partition.keypartitioner.options"
PARTITION_FIELDS = "num.key.fields.for.partition"
COMPARATOR = "mapreduce.job.output.key.comparator.class"
SORT_OPTIONS = "mapreduce.partition.keycomparator.options"
KEY_CLASS = "mapreduce.job.output.key.class"
TEXT_CLASS = "org.apache.hadoop.io.Text"
CACHE_FILES = "mapreduce.job.cache.files"
CACHE_ARCHIVES = "mapreduce.job.cache.archives"
_RENAMED = {
    "mapred.cache.files": CACHE_FILES,
    "mapred.output.key.class": KEY_CLASS,
    "mapred.cache.archives": CACHE_ARCHIVES,
    "mapred.map.tasks": MAPS,
    "map.output.key.field.separator": SEPARATOR,
    "mapred.text.key.partitioner.options": PARTITION_OPTIONS,
    "mapred.output.key.comparator.class": COMPARATOR,
    "mapred.text.key.comparator.options": SORT_OPTIONS,
    "mapred.job.name": "mapreduce.job.name",
    "mapred.job.queue.name": "mapreduce.job.queuename",
    "mapred.job.priority": "mapreduce.job.priority",
    "mapred.task.timeout": "mapreduce.task.timeout",
    "mapred.job.id": "mapreduce.job.id",
    "mapred.tip.id": "mapreduce.task.id",
    "mapred.task.id": "mapreduce.task.attempt.id",
    "mapred.task.is.map": "mapreduce.task.ismap",
    "mapred.task.partition": "mapreduce.task.partition",
    "map.input.file": "mapreduce.map.input.file",
    "map.input.start": "mapreduce.map.input.start",
    "map.input.length": "mapreduce.map.input.length",
}
CURRENT_NAME = of_any_job.CURRENT_NAME | _RENAMED
_REFERENCE = re.compile(r"\$\{([^}$ ]+)\}")
_MOST_REFERENCES = 20


def setting(conf: Mapping[str, Any], key: str) -> Any:
    """One of Streaming's own settings, as a value of its default's type."""
    default = DEFAULTS[key]
    text = str(conf.get(key, default))
    if isinstance(default, bool):
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
    elif isinstance(default, int):
        if text.isdecimal() and int(text) > 0:
            return int(text)
    elif text:
        return text
    wanted = {bool: "true or false", int: "a whole number, 1 or more", str: "some text"}[type(default)]
    raise MRLabError(f"{key} must be {wanted}, not {brief(text)}.")


def as_tasks_see(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings under today's names, with `${key}` filled in. An empty one is unset. Hadoop: Configuration.

    >>> as_tasks_see({"mapred.job.name": "top ${n}", "n": 3, "note": ""})
    {'mapreduce.job.name': 'top 3', 'n': 3}
    """
    conf = {_RENAMED.get(key, key): value for key, value in given.items()}
    conf = {key: value for key, value in conf.items() if not isinstance(value, str) or value}
    known = {f"env.{name}": value for name, value in os.environ.items()} | dict(given) | conf
    conf = {key: _filled_in(value, known) for key, value in conf.items()}
    names = [*DEFAULTS, *_RENAMED, *_RENAMED.values(), PARTITION_FIELDS]
    for key in conf:
        if key in DEFAULTS:
            setting(conf, key)
        elif key.startswith("stream."):
            raise MRLabError(f"mrlab has no Streaming setting {key}.{did_you_mean(key, DEFAULTS, 0.8)}")
        elif key not in names and (hint := did_you_mean(key, names, 0.96)):
            raise MRLabError(f"{key} is not a Hadoop setting.{hint}")
    return conf


def _filled_in(value: Any, known: Mapping[str, Any]) -> Any:
    """As in Hadoop, it stops at the first name that means nothing."""
    for _ in range(_MOST_REFERENCES):
        if not (isinstance(value, str) and (match := _REFERENCE.search(value)) and match[1] in known):
            return value
        value = value[: match.start()] + _text(known[match[1]]) + value[match.end() :]
    raise MRLabError(f"Variable substitution depth too large in {brief(value)}. Does a setting name itself?")


def task_variables(given: Mapping[str, Any], context: Any) -> dict[str, str]:
    """The job's settings and the task's own facts, under their new names and their old ones."""
    job, task = "local0000000000_0001", context.task_id
    facts = {
        "mapreduce.job.id": f"job_{job}",
        "mapreduce.task.id": f"task_{job}_{task}",
        "mapreduce.task.attempt.id": f"attempt_{job}_{task}_{context.attempt}",
        "mapreduce.task.ismap": task.startswith("m"),
        "mapreduce.task.partition": int(task[2:]),
    }
    if context.split and context.split.pieces:
        first = context.split.pieces[0]  # A script starts once, however many files its split has.
        facts["mapreduce.map.input.file"] = "file:/" + first.path.as_posix().removeprefix("/")
        facts["mapreduce.map.input.start"], facts["mapreduce.map.input.length"] = first.start, first.length
    # The job no longer holds the settings that it has turned into keywords.
    conf = {CURRENT_NAME.get(key, key): value for key, value in given.items()} | context.conf | facts
    old = {name: conf[key] for name, key in CURRENT_NAME.items() if key in conf}
    return {re.sub("[^A-Za-z0-9]", "_", key): _text(value) for key, value in (conf | old).items()}


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
