"""From Streaming's commands and settings to an ordinary Job. Hadoop: StreamJob."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.formats.partitioners import HashPartitioner
from mrlab.formats.side_files import named_files
from mrlab.io.types import declared_types
from mrlab.io.writables import Text
from mrlab.job.job import Job
from mrlab.streaming import settings
from mrlab.streaming.aggregate import aggregate, combine
from mrlab.streaming.classes import hadoop_class
from mrlab.streaming.pipes import PipeMapper, PipeReducer
from mrlab.streaming.script import Script

Files = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_PIPES = {"mapper": PipeMapper, "combiner": PipeReducer, "reducer": PipeReducer}


def streaming_job(
    *,
    files: Files = (),
    archives: Files = (),
    cmdenv: Mapping[str, Any] | None = None,
    conf: Mapping[str, Any] | None = None,
    **options: Any,
) -> Job:
    """A Job whose mapper, combiner and reducer may be commands: a string, or a list of words.

    files: files or folders, as "path" or "path#name", to copy into a working folder for each task.
    archives: zip or tar files, named in the same way, to unpack there.
    cmdenv: environment variables for the commands.
    Any other keyword is Job's; `partitioner` may also be the name of Hadoop's class, and `reducer` "aggregate".
    """
    given = settings.as_tasks_see(conf or {})
    conf = dict(given)  # Each setting that is followed here is taken out; Job sees to the rest.
    _key_fields(options, conf)
    maps = conf.pop(settings.MAPS, None)
    if conf.get(settings.KEY_CLASS) == settings.TEXT_CLASS:  # Hadoop must be told; we see it in the pairs.
        del conf[settings.KEY_CLASS]
    copied = _cached(files, conf.pop(settings.CACHE_FILES, []))
    unpacked = _cached(archives, conf.pop(settings.CACHE_ARCHIVES, []))
    if twice := copied.keys() & unpacked.keys():
        raise MRLabError(f"A file and an archive are both called {twice.pop()!r}. Add #NEW_NAME to one.")

    if str(options.get("reducer")).lower() == "aggregate":  # As in Hadoop, it brings its own combiner.
        options |= {"combiner": combine, "reducer": aggregate}
    types = declared_types(options.get("map_output_types"))
    for role, base in _PIPES.items():
        command = options.get(role)
        if isinstance(command, str) and command.startswith("org.apache."):
            options[role] = hadoop_class("mapper or reducer", command)
        elif isinstance(command, str | os.PathLike | list):
            script = Script(command, copied, unpacked, given, cmdenv or {})
            # A job takes a class, and pictures show its name.
            options[role] = type(script.name, (base,), {"script": script, "map_output_types": types})
    if is_command(options.get("mapper")):
        options.setdefault("map_output_types", (Text, Text))
        if is_command(options.get("reducer")) or not options.get("reducer"):
            options.setdefault("output_types", (Text, Text))

    job = Job(conf=conf, **options | ({"files": copied} if copied else {}))
    # Streaming was never moved to Hadoop's new API.
    job = job.replace(output_format=job.output_format.replace(old_names=True))
    if maps is not None:
        if not str(maps).isdecimal():
            raise MRLabError(f"{settings.MAPS} must be a whole number, not {brief(maps)}.")
        job = job.replace(input_format=job.input_format.replace(maps=int(maps) or 1))
    return job


def is_command(code: Any) -> bool:
    return isinstance(getattr(code, "script", None), Script)


def _cached(files: Files, from_conf: str | Iterable[str]) -> dict[str, Path]:
    """The files that a keyword names, and those that its setting does."""
    listed = [files] if isinstance(files, str | os.PathLike) else files
    return named_files([*listed, *(from_conf.split(",") if isinstance(from_conf, str) else from_conf)])


def _key_fields(options: dict[str, Any], conf: dict[str, Any]) -> None:
    """As in Hadoop, the -k options do nothing until their class is named."""
    separator = str(conf.get(settings.SEPARATOR, "\t"))
    if isinstance(name := options.get("partitioner"), str):
        if (partitioner := hadoop_class("partitioner", name)) is HashPartitioner:
            options["partitioner"] = None
        else:
            fields = conf.pop(settings.PARTITION_FIELDS, None)
            spans = conf.pop(settings.PARTITION_OPTIONS, "") if fields is None else f"-k1,{fields}"
            options["partitioner"] = partitioner(str(spans), separator)
            conf.pop(settings.SEPARATOR, None)
    if name := conf.pop(settings.COMPARATOR, None):
        if options.get("sort_key"):
            raise MRLabError(f"sort_key= and {settings.COMPARATOR} set the same thing. Keep one of them.")
        comparator = hadoop_class("comparator", str(name))
        options["sort_key"] = comparator(str(conf.pop(settings.SORT_OPTIONS, "")), separator)
        conf.pop(settings.SEPARATOR, None)
