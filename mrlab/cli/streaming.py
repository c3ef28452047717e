"""`mrlab streaming`, with the flags of `hadoop jar hadoop-streaming.jar`."""

import os
import re
import sys
from typing import Any

from mrlab.cli.jobs import Settings, last_of_each, run_and_report
from mrlab.errors import MRLabError
from mrlab.streaming.hadoop_command import INPUT_FORMATS, OUTPUT_FORMATS, rejection
from mrlab.streaming.job import hadoop_class, streaming_job


def streaming(
    words: list[str],
    input: list[str],
    output: str,
    inputformat: str,
    outputformat: str,
    encoding: str | None,
    reducers: str | None,
    files: list[str],
    archives: list[str],
    cmdenv: Settings,
    conf: Settings,
    overwrite: bool,
    workers: int | None,
    **code: Any,
) -> None:
    if code["reducer"] == "NONE":
        code["reducer"], reducers = None, "0"
    if reducers is not None:  # As in Hadoop, the flag beats -D.
        conf = [*conf, ("mapreduce.job.reduces", reducers)]
    input_format = hadoop_class(inputformat, INPUT_FORMATS, "-inputformat")
    if encoding and "encoding" not in input_format.keywords():
        raise MRLabError(f"--encoding is for text, and {inputformat} reads none. Drop it.")
    job = streaming_job(
        input_format=input_format(**{"encoding": encoding} if encoding else {}),
        output_format=hadoop_class(outputformat, OUTPUT_FORMATS, "-outputformat")(),
        files=_paths(files),
        archives=_paths(archives),
        cmdenv=dict(cmdenv),
        conf=last_of_each(conf),
        **code,
    )
    run_and_report(job, _paths(input), output, overwrite, workers)
    if line := rejection(words, job):
        print(line, file=sys.stderr)


def _paths(lists: list[str]) -> list[str]:
    """Commas separate paths, except in a glob's braces or a name that exists."""
    return [
        path
        for given in lists
        for path in ([given] if os.path.exists(given) else re.split(r",(?![^{]*})", given))
    ]
