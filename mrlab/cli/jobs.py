"""The commands that run a job."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path
from types import ModuleType

from mrlab.cli.advice import InJobFile
from mrlab.errors import MRLabError, as_task_error, brief
from mrlab.io.paths import explained, local_path
from mrlab.job.job import Job
from mrlab.job.settings import CURRENT_NAME


def run(given: Namespace) -> None:
    conf = {CURRENT_NAME.get(key, key): value for key, value in given.conf}  # A later -D wins, by any name.
    job = load_job(local_path(given.file)).replace(conf=conf)
    if given.files:
        job = job.replace(files=[*job.files, *paths_in(given.files)])
    run_and_report(job, given.inputs, given)


def paths_in(lists: list[str]) -> list[str]:
    """Commas separate paths, except in a glob's braces or a name that exists."""
    paths: list[str] = []
    for given in lists:
        paths += [given] if os.path.exists(given) else re.split(r",(?![^{]*})", given)
    return paths


def run_and_report(job: Job, inputs: list[str], given: Namespace) -> None:
    if given.encoding:
        if "encoding" not in job.input_format.keywords():
            format = type(job.input_format).__name__
            raise MRLabError(f"--encoding is for text, and {format} reads none. Drop it.")
        job = job.replace(input_format=job.input_format.replace(encoding=given.encoding))
    if job.ignored:
        print(f"Ignored settings, which mean nothing here: {', '.join(job.ignored)}", file=sys.stderr)
    done = job.run(
        inputs,
        given.output,
        overwrite=given.overwrite,
        workers=given.workers,
        trace=False,
        keep_records=False,
    )
    if done.skipped:
        more = f" and {len(done.skipped) - 10} more" if len(done.skipped) > 10 else ""
        print(f"Skipped as hidden: {', '.join(done.skipped[:10])}{more}", file=sys.stderr)
    print(done.counters)


def load_job(path: Path) -> Job:
    """Run the file as Python would, but under another name than `__main__`, and take its `job`."""
    import cloudpickle

    if path.suffix.lower() == ".ipynb":
        raise MRLabError(
            f"{path} is a notebook, and `mrlab run` takes a .py file. "
            "Copy the job's code into one, and have it set `job`."
        )
    with explained(f"Cannot read the job file {path}"):
        source = path.read_bytes()
    module = sys.modules["__job__"] = ModuleType("__job__")
    module.__file__ = str(path.resolve())
    cloudpickle.register_pickle_by_value(module)  # Workers get its functions, and do not run it again.
    sys.path.insert(0, str(path.resolve().parent))
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
    except SystemExit as error:
        raise MRLabError(
            f"{path} called sys.exit while loading. Put that code under `if __name__ == '__main__':`."
        ) from error
    except Exception as error:
        problem = error if isinstance(error, MRLabError) else f"{type(error).__name__}: {error}"
        line = error.text if isinstance(error, SyntaxError) else as_task_error(error).line
        where = f"\n  Your code: {str(line).strip()}" if line else ""
        raise InJobFile(f"Cannot load {path}. {problem}{where}") from error
    if not isinstance(job := vars(module).get("job"), Job):
        found = f"sets job to {brief(job)}" if "job" in vars(module) else "defines no `job`"
        raise InJobFile(f"{path} {found}. Add a line such as: job = Job(mapper=..., reducer=...)")
    return job
