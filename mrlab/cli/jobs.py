"""The commands that run a job."""

import sys
from pathlib import Path
from types import ModuleType

from mrlab.errors import MRLabError, as_task_error, brief
from mrlab.job.job import Job
from mrlab.job.settings import CURRENT_NAME

Settings = list[tuple[str, str]]


def run(
    file: str, inputs: list[str], output: str, conf: Settings, overwrite: bool, workers: int | None
) -> None:
    job = load_job(Path(file)).replace(conf=last_of_each(conf))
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

    try:
        source = path.read_bytes()
    except OSError as error:
        raise MRLabError(f"Cannot read the job file {path}: {error.strerror}. Check the path.") from error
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
        raise MRLabError(f"Cannot load {path}. {problem}{where}") from error
    if not isinstance(job := vars(module).get("job"), Job):
        found = f"sets job to {brief(job)}" if "job" in vars(module) else "defines no `job`"
        raise MRLabError(f"{path} {found}. Add a line such as: job = Job(mapper=..., reducer=...)")
    return job
