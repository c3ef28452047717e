"""The commands that run a job."""

import sys
from pathlib import Path
from types import ModuleType

from mrlab.cli.advice import InJobFile
from mrlab.errors import MRLabError, as_task_error, brief
from mrlab.io.paths import explained, local_path
from mrlab.job.job import Job
from mrlab.job.settings import CURRENT_NAME

Settings = list[tuple[str, str]]


def run(
    file: str,
    inputs: list[str],
    output: str,
    files: list[str],
    conf: Settings,
    encoding: str | None,
    overwrite: bool,
    workers: int | None,
) -> None:
    job = load_job(local_path(file)).replace(conf=last_of_each(conf))
    if files:
        job = job.replace(files=[*job.files, *filter(None, ",".join(files).split(","))])
    if encoding:
        if "encoding" not in job.input_format.keywords():
            raise MRLabError(
                f"--encoding is for text, and {type(job.input_format).__name__} reads none. Drop it."
            )
        job = job.replace(input_format=job.input_format.replace(encoding=encoding))
    run_and_report(job, inputs, output, overwrite, workers)


def last_of_each(conf: Settings) -> dict[str, str]:
    """A later -D wins, under a setting's old name or its new one."""
    return {CURRENT_NAME.get(key, key): value for key, value in conf}


def run_and_report(job: Job, inputs: list[str], output: str, overwrite: bool, workers: int | None) -> None:
    if job.ignored:
        print(f"Ignored settings, which mean nothing here: {', '.join(job.ignored)}", file=sys.stderr)
    done = job.run(inputs, output, overwrite=overwrite, workers=workers, trace=False, keep_records=False)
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
