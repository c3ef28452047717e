"""mrlab's errors advise Python keywords. On the command line, the same advice must name flags."""

import re
from collections.abc import Collection

from mrlab.errors import MRLabError
from mrlab.job.settings import SETTINGS

_FLAGS = ("encoding", "workers", "overwrite", "follow_links")
_KEYS = {setting.keyword: key for key, setting in reversed(SETTINGS.items())}
_KEYWORD = re.compile(
    r"""(?<![\w=])(?:'[^'\n]*'|"[^"\n]*")"""  # What is quoted is the user's own data.
    r"|(?<= )(?P<call>\w+InputFormat\()?(?P<keyword>[a-z_]+)="
    r"""(?P<value>True|False|\d+(?:\.\d+)?|\.\.\.|'[^'\n]*'|"[^"\n]*"|)(?(call)\))(?![\w/])"""
)
_PHRASES = {
    r" [^.\n]*InlineText\(\.\.\.\).*": "",
    r" on the input format(?=: -)|(?<=Give) the input format(?= -)": "",
}
_SEQUENCE_FILES = "-inputformat org.apache.hadoop.mapred.SequenceFileAsTextInputFormat"


def for_the_command_line(error: Exception, options: Collection[str] = ()) -> str:
    """The error's message, for a command that has these options.

    >>> for_the_command_line(MRLabError("Try workers=1, or reducers=3."), ["workers", "conf"])
    'Try --workers 1, or -D mapreduce.job.reduces=3.'
    """
    if not isinstance(error, MRLabError) or getattr(error, "crashed", False) or isinstance(error, InJobFile):
        return str(error)

    def flag(match: re.Match[str]) -> str:
        keyword, value = match["keyword"], match["value"]
        if keyword in _FLAGS and keyword in options:
            value = "" if value == "True" else value.strip("'\"")
            return f"--{keyword.replace('_', '-')} {value}".strip()
        if keyword in _KEYS and "conf" in options:
            if keyword == "sort_buffer" and value.isdecimal():
                value = f"{int(value) / 2**20:g}"
            return f"-D {_KEYS[keyword]}={value.lower() if value.isalpha() else value}"
        return match[0]

    # Indented lines quote the record and the user's code.
    advice, indent, quoted = str(error).partition("\n  ")
    advice = _KEYWORD.sub(flag, advice)
    for phrase, instead in _PHRASES.items():
        advice = re.sub(phrase, instead, advice)
    if "inputformat" in options:
        advice = advice.replace("SequenceFileInputFormat()", _SEQUENCE_FILES)
    return advice + indent + quoted


class InJobFile(MRLabError):
    """A mistake in the Python of a job's file, where keywords are the right advice."""
