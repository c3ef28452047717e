"""Each command's arguments and help. A command's code is imported only once it has been chosen."""

import argparse
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

from mrlab.errors import did_you_mean

_LAB_SWITCHES = ("--copy-only", "--no-browser", "--allow-root", "--debug")


def parse(words: Sequence[str]) -> tuple[Callable[[argparse.Namespace], int | None], argparse.Namespace]:
    """The chosen command's function, and what to call it with."""
    parser, commands = _parsers()
    name, *rest = words or ["--help"]
    if name == "--version":
        return _version, argparse.Namespace()
    if name.startswith("-"):
        parser.parse_args([name])
    if name not in commands:
        parser.error(f"there is no command {name!r}.{did_you_mean(name, commands)} See mrlab --help.")
    given = _parse_lab(commands[name], rest) if name == "lab" else commands[name].parse_intermixed_args(rest)
    if name == "streaming":  # Hadoop minds the order of the flags.
        given.words = rest
    return pkgutil.resolve_name(vars(given).pop("function")), given


def _parse_lab(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    ours, theirs = list[str](), list[str]()
    for before, word in zip(["", *words], words):
        # A word after one of JupyterLab's options may be its value, as in `--port 8890`.
        is_value = before.startswith("-") and "=" not in before and before not in _LAB_SWITCHES
        is_folder = not (word.startswith("-") or is_value)
        (ours if is_folder or word in ("--copy-only", "-h", "--help") else theirs).append(word)
    return parser.parse_args(ours, argparse.Namespace(jupyter_options=theirs))


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="mrlab",
        description="Hadoop MapReduce with a glass wall. New here? Start with: mrlab lab",
        epilog="For one command's options: mrlab COMMAND --help",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, module: str, summary: str, example: str) -> Callable[..., Any]:
        own = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example:\n  mrlab {name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        own.set_defaults(function=f"mrlab.cli.{module}:{name}")
        return own.add_argument

    add = command("lab", "course", "copy the lessons to a folder and open them", "lessons --port=8890")
    add("folder", nargs="?", metavar="DIR", help="default: mrlab-lessons; no file in it is ever replaced")
    add("--copy-only", action="store_true", help="do not start JupyterLab, which gets any other option")

    add = command("run", "jobs", "run the job that a Python file defines", "job.py -D top.n=3 in out")
    add("file", metavar="JOB.py", help="a Python file that sets job = Job(...)")
    add("inputs", nargs="+", metavar="IN", help="a file, folder or glob")
    add("output", metavar="OUT", help="a new folder for the part files")
    add("-files", action="append", default=[], metavar="A,B#NAME", help="more files for context.files")
    _job_options(add)

    example = '-input in -output out -mapper "python mapper.py" -reducer "python reducer.py"'
    add = command("streaming", "streaming", "run Hadoop Streaming scripts", example)
    commands.choices["streaming"].usage = "mrlab streaming -input IN -output OUT -mapper CMD [options]"
    _streaming_options(add)
    _job_options(add)

    add = command("text", "files", "print SequenceFiles, compressed and plain text", "out/part-r-00000")
    add("paths", nargs="+", metavar="FILE", help="a file or glob; a folder stands for its visible files")

    add = command("pack", "files", "pack a folder tree into one SequenceFile", "photos photos.seq")
    add("folder", metavar="DIR", help="every file under it is a record, keyed by its relative path")
    add("file", metavar="FILE", help="the SequenceFile to write")
    add("--compression", choices=["none", "record", "block"], help="default: none, or record with --codec")
    add("--codec", help="deflate (the default), gzip, bzip2, snappy, lz4 or zstd")
    add("--follow-links", action="store_true", help="pack what a link points to; otherwise it is an error")
    add("--overwrite", action="store_true", help="replace a SequenceFile, once the new one is whole")

    add = command("unpack", "files", "write a SequenceFile's records as files", "photos.seq photos")
    add("file", metavar="FILE", help="a SequenceFile of Text names and BytesWritable contents")
    add("folder", metavar="DIR", help="nothing is written outside it, or over a file that is in it")

    add = command("quiz", "course", "write a quiz and its answers", "7 week3")
    add("seed", type=int, metavar="SEED", help="a number; the same seed gives the same quiz")
    add("folder", metavar="FOLDER", help="where to write them")

    add = command("export", "course", "write the lessons as web pages that need no Python", "--live site")
    add("folder", metavar="FOLDER", help="where to write them")
    add("--live", action="store_true", help="write a site whose lessons run in the browser, not still pages")
    add("--lessons", metavar="DIR", help="your own lessons; --live publishes the other files in DIR too")
    add("--pyodide", metavar="DIR", help="a Pyodide release to put in the live site; implies --live")
    return parser, commands.choices


def _streaming_options(add: Callable[..., Any]) -> None:
    paths: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    add("-input", **paths, required=True, metavar="IN", help="files, folders or globs")
    add("-output", required=True, metavar="OUT", help="a new folder for the part files")
    add("-mapper", metavar="CMD", help="reads lines, and writes key<tab>value lines; default: identity")
    add("-combiner", metavar="CMD", help="a reducer that is run on each spill of a map task")
    add("-reducer", metavar="CMD", help="reads those lines, sorted by key; or aggregate, or NONE")
    add("-numReduceTasks", metavar="N", help="default: 1")
    add("-partitioner", metavar="CLASS", help="such as org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner")
    add("-inputformat", metavar="CLASS", help="default: org.apache.hadoop.mapred.TextInputFormat")
    add("-outputformat", metavar="CLASS", help="default: org.apache.hadoop.mapred.TextOutputFormat")
    add("-files", **paths, metavar="A,B#NAME", help="copied to each task's own folder")
    add("-archives", **paths, metavar="A,B#NAME", help="zip or tar files, unpacked there")
    add("-file", **paths, metavar="A", help="an old form of -files")
    add("-cacheFile", action="append", default=[], metavar="A#NAME", help="an old form of -files")
    add("-cacheArchive", action="append", default=[], metavar="A#NAME", help="an old form of -archives")
    add("-cmdenv", **_SETTINGS, help="a variable for the commands' environment")
    add("-jobconf", **_SETTINGS, dest="conf", help="the old name of -D")


def _job_options(add: Callable[..., Any]) -> None:
    add("-D", **_SETTINGS, dest="conf", help="a Hadoop setting or one of your own; may be repeated")
    add("--overwrite", action="store_true", help="replace an earlier job's output, once this one succeeds")
    add("--encoding", help="that of the input files, such as gbk; default: UTF-8")
    add("--workers", type=int, metavar="N", help="how many processes; default: one per core for large input")


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"write KEY=VALUE, not {text!r}")
    return key, value


_SETTINGS: dict[str, Any] = {"action": "append", "default": [], "type": _setting, "metavar": "KEY=VALUE"}


def _version(given: argparse.Namespace) -> None:
    from importlib.metadata import version  # Too slow to load for every command, as argparse's own way would.

    print(f"mrlab {version('mrlab')}")
