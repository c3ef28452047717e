"""Hadoop's configuration keys, and the mrlab keyword that each one sets."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, brief, did_you_mean


def _flag(value: Any) -> bool:
    return {"true": True, "false": False}[str(value).strip().lower()]


def _whole(value: Any) -> int:
    return int(str(value))


def _mebibytes(value: Any) -> int:
    return int(float(value) * 2**20)


def _paths(value: Any) -> list[Any]:
    return (
        list(value) if isinstance(value, list | tuple) else [path for path in str(value).split(",") if path]
    )


class Setting(NamedTuple):
    owner: str
    """"job", "input_format" or "output_format"."""
    keyword: str
    parse: Callable[[Any], Any]
    aliases: tuple[str, ...] = ()


_IN, _OUT = "mapreduce.input.fileinputformat.", "mapreduce.output.fileoutputformat."
SETTINGS = {
    "mapreduce.job.reduces": Setting("job", "reducers", _whole, ("mapred.reduce.tasks",)),
    "mapreduce.task.io.sort.mb": Setting("job", "sort_buffer", _mebibytes, ("io.sort.mb",)),
    "mapreduce.map.sort.spill.percent": Setting("job", "spill_percent", float, ("io.sort.spill.percent",)),
    "mapreduce.task.io.sort.factor": Setting("job", "merge_factor", _whole, ("io.sort.factor",)),
    "mapreduce.map.combine.minspills": Setting(
        "job", "min_spills_for_combine", _whole, ("min.num.spills.for.combine",)
    ),
    "mapreduce.map.output.compress": Setting(
        "job", "map_output_codec", _flag, ("mapred.compress.map.output",)
    ),
    "mapreduce.map.output.compress.codec": Setting(
        "job", "map_output_codec", str, ("mapred.map.output.compression.codec",)
    ),
    "mapreduce.map.maxattempts": Setting("job", "max_attempts", _whole, ("mapred.map.max.attempts",)),
    "mapreduce.reduce.maxattempts": Setting("job", "max_attempts", _whole, ("mapred.reduce.max.attempts",)),
    "mapreduce.job.cache.files": Setting("job", "files", _paths, ("mapred.cache.files",)),
    "fs.local.block.size": Setting("input_format", "block_size", _whole),
    _IN + "split.minsize": Setting("input_format", "min_split_size", _whole, ("mapred.min.split.size",)),
    _IN + "split.maxsize": Setting("input_format", "max_split_size", _whole, ("mapred.max.split.size",)),
    _IN + "input.dir.recursive": Setting("input_format", "recursive", _flag, ("mapred.input.dir.recursive",)),
    _IN + "input.dir.nonrecursive.ignore.subdirs": Setting("input_format", "ignore_folders", _flag),
    "textinputformat.record.delimiter": Setting("input_format", "delimiter", str),
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator": Setting(
        "input_format", "separator", str, ("key.value.separator.in.input.line",)
    ),
    "mapreduce.input.lineinputformat.linespermap": Setting(
        "input_format", "lines_per_split", _whole, ("mapred.line.input.format.linespermap",)
    ),
    "fixedlengthinputformat.record.length": Setting("input_format", "record_length", _whole),
    "mapreduce.output.textoutputformat.separator": Setting(
        "output_format", "separator", str, ("mapred.textoutputformat.separator",)
    ),
    _OUT + "compress": Setting("output_format", "codec", _flag, ("mapred.output.compress",)),
    _OUT + "compress.codec": Setting("output_format", "codec", str, ("mapred.output.compression.codec",)),
    _OUT + "compress.type": Setting("output_format", "compression", str, ("mapred.output.compression.type",)),
    "io.seqfile.compress.blocksize": Setting("output_format", "block_size", _whole),
}
CURRENT_NAME = {name: key for key, setting in SETTINGS.items() for name in (key, *setting.aliases)}

_SWITCH_OF = {
    "mapreduce.map.output.compress.codec": "mapreduce.map.output.compress",
    _OUT + "compress.codec": _OUT + "compress",
    _OUT + "compress.type": _OUT + "compress",
}
"""As in Hadoop, these do nothing until their switch is on."""

_HADOOPS = (
    "mapreduce.", "mapred.", "yarn.", "dfs.", "fs.", "io.", "hadoop.", "ipc.",
    "map.output.key.", "num.key.fields.", "keep.failed.task.", "keep.task.files.", "jobclient.", "job.end.",
)  # fmt: skip
_REFUSED = re.compile(
    r"(mapred|mapreduce|sequencefile)\..*(class|Class|comparator|(in|out)put\.?format)|map\.sort\.class"
    r"|mapred(uce)?\.(input\.multipleinputs\..*|input\.dir\.(formats|mappers)|join\.expr|chain\..*)"
    r"|.*\.line(recordreader\.line)?\.maxlength|mapred\.linerecordreader\.maxlength"
    r"|mapreduce\..*\.(inputdir|outputdir|basename)|mapred\.(in|out)put\.dir|mapreduce\.totalorderpartitioner\.path"
)
"""Real keys that would change the result, so that ignoring them would be a lie."""


def checked_conf(conf: Any) -> dict[str, Any]:
    """The same settings, with Hadoop's old names replaced by today's."""
    if not isinstance(conf, Mapping) or not all(isinstance(key, str) for key in conf):
        raise MRLabError(f"conf is a dict such as {{'mapreduce.job.reduces': 2}}, not {brief(conf)}.")
    checked: dict[str, Any] = {}
    for key, value in conf.items():
        if _REFUSED.fullmatch(key):
            raise MRLabError(
                f"mrlab cannot follow {key}, and ignoring it could change the result. "
                "Drop it, and give the code, format or path itself."
            )
        if key not in CURRENT_NAME and "." in key and (hint := _near_miss(key)):
            raise MRLabError(f"{key} is not a Hadoop setting.{hint}")
        if (name := CURRENT_NAME.get(key) or key) in checked:
            raise MRLabError(f"{name} is given twice, once by its old name. Keep one.")
        checked[name] = value
    return checked


def _near_miss(key: str) -> str:
    """A slip of the fingers, as against a real key that only shares a long prefix with one of ours."""
    if key == "mapreduce.am.max-attempts":  # The one key of Hadoop's own defaults that looks like a slip.
        return ""
    similar = [name for name in CURRENT_NAME if sum((Counter(name) - Counter(key.lower())).values()) <= 2]
    return did_you_mean(key.lower(), [name for name in similar if abs(len(name) - len(key)) <= 2], 0.88)


def keywords_from(conf: Mapping[str, Any], owner: str, options: Any) -> dict[str, tuple[str, Any]]:
    """What `conf` changes in the job or one of its formats, as {keyword: (Hadoop's key, value)}."""
    values = {key: _parsed(key, conf[key]) for key in SETTINGS if key in conf}
    changes: dict[str, tuple[str, Any]] = {}
    for key, value in values.items():
        setting = SETTINGS[key]
        if setting.owner != owner or setting.keyword not in options.keywords():
            continue
        if key in _SWITCH_OF:
            if not values.get(_SWITCH_OF[key], _compresses(options, SETTINGS[_SWITCH_OF[key]].keyword)):
                continue
        elif key in _SWITCH_OF.values():
            if not value and "compression" in options.keywords():
                changes["compression"] = key, None
            value = (getattr(options, setting.keyword) or "deflate") if value else None
        changes[setting.keyword] = key, value
    return changes


def _compresses(options: Any, codec_keyword: str) -> bool:
    return bool(getattr(options, codec_keyword)) or getattr(options, "compression", None) not in (
        None,
        "none",
    )


def _parsed(key: str, value: Any) -> Any:
    try:
        return SETTINGS[key].parse(value)
    except (ValueError, KeyError, TypeError, OverflowError):
        wanted = "true or false" if SETTINGS[key].parse is _flag else "a plain number"
        raise MRLabError(f"{key} must be {wanted}, not {brief(value)}.") from None


def is_hadoops(key: str) -> bool:
    return key in SETTINGS or key.startswith(_HADOOPS)
