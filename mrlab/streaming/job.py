"""From Streaming's commands and settings to an ordinary Job. Hadoop: StreamJob."""

import os
import re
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
from mrlab.streaming.key_fields import KeyFieldBasedComparator, KeyFieldBasedPartitioner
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
    if (
        conf.get(settings.KEY_CLASS) == "org.apache.hadoop.io.Text"
    ):  # Hadoop must be told; we see it in the pairs.
        del conf[settings.KEY_CLASS]
    variables = settings.as_variables({key: given[key] for key in given.keys() - conf.keys()})
    variables |= {name: str(value) for name, value in (cmdenv or {}).items()}
    copied, unpacked = (
        _cached(files, settings.CACHE_FILES, conf),
        _cached(archives, settings.CACHE_ARCHIVES, conf),
    )
    if twice := copied.keys() & unpacked.keys():
        raise MRLabError(f"A file and an archive are both called {twice.pop()!r}. Add #NEW_NAME to one.")
    if str(options.get("reducer")).lower() == "aggregate":  # As in Hadoop, it brings its own combiner.
        options |= {"combiner": combine, "reducer": aggregate}
    types = declared_types(options.get("map_output_types"))
    for role, base in _PIPES.items():
        if isinstance(command := options.get(role), str) and command.startswith("org.apache."):
            options[role] = hadoop_class(
                command, dict.fromkeys(["IdentityMapper", "IdentityReducer"]), f"-{role}"
            )
        elif isinstance(command, str | os.PathLike | list):
            script = Script(
                [command] if isinstance(command, os.PathLike) else command, copied, unpacked, variables
            )
            # A job takes a class, and pictures show its name.
            options[role] = type(script.name, (base,), {"script": script, "map_output_types": types})
    if getattr(options.get("mapper"), "script", None):
        options.setdefault("map_output_types", (Text, Text))
        if getattr(options.get("reducer"), "script", None) or not options.get("reducer"):
            options.setdefault("output_types", (Text, Text))
    job = Job(conf=conf, **options | ({"files": copied} if copied else {}))
    # Streaming was never moved to Hadoop's new API.
    job = job.replace(output_format=job.output_format.replace(old_names=True))
    if maps is not None:
        if not str(maps).isdecimal():
            raise MRLabError(f"{settings.MAPS} must be a whole number, not {brief(maps)}.")
        job = job.replace(input_format=job.input_format.replace(maps=int(maps) or 1))
    return job


def hadoop_class(name: str, known: Mapping[str, Any], option: str) -> Any:
    """What stands here for a class of Hadoop's, given by its full name or its last part."""
    short = re.sub(r"^org\.apache\.hadoop\.([a-z]+\.)*", "", name)
    if short not in known:
        raise MRLabError(
            f"{option}: class not found: {name}. mrlab runs no Java, and has {', '.join(known)}."
        )
    return known[short]


def _cached(files: Files, key: str, conf: dict[str, Any]) -> dict[str, Path]:
    """The files that a keyword names, and those that its setting does."""
    more = conf.pop(key, [])
    listed = [files] if isinstance(files, str | os.PathLike) else files
    return named_files([*listed, *(more.split(",") if isinstance(more, str) else more)])


def _key_fields(options: dict[str, Any], conf: dict[str, Any]) -> None:
    """As in Hadoop, the -k options do nothing until their class is named."""
    separator = str(conf.get(settings.SEPARATOR, "\t"))
    if isinstance(name := options.get("partitioner"), str):
        known = {"KeyFieldBasedPartitioner": KeyFieldBasedPartitioner, "HashPartitioner": HashPartitioner}
        if hadoop_class(name, known, "-partitioner") is HashPartitioner:
            options["partitioner"] = None
        else:
            spans = f"-k1,{conf.pop(settings.PARTITION_FIELDS)}" if settings.PARTITION_FIELDS in conf else ""
            spans = spans or str(conf.pop(settings.PARTITION_OPTIONS, ""))
            options["partitioner"] = KeyFieldBasedPartitioner(spans, separator)
            conf.pop(settings.SEPARATOR, None)
    if settings.COMPARATOR in conf:
        if options.get("sort_key"):
            raise MRLabError(
                f"sort_key= and conf[{settings.COMPARATOR!r}] set the same thing. Keep one of them."
            )
        known = {"KeyFieldBasedComparator": KeyFieldBasedComparator}
        comparator = hadoop_class(str(conf.pop(settings.COMPARATOR)), known, settings.COMPARATOR)
        options["sort_key"] = comparator(str(conf.pop(settings.SORT_OPTIONS, "")), separator)
        conf.pop(settings.SEPARATOR, None)
