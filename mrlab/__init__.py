"""Hadoop MapReduce with a glass wall. Start with `Job`; the files in `mrlab.stages` are the textbook."""

import sys

if "".join(sys.orig_argv[-len(sys.argv) :][:1]).endswith(("mrlab", "mrlab.exe")):
    # We are the `mrlab` command, whose `main` cannot catch a Ctrl-C that comes during the imports below.
    sys.excepthook = lambda kind, *rest: (
        None if kind is KeyboardInterrupt else sys.__excepthook__(kind, *rest)
    )

import importlib
from typing import Any

from mrlab.errors import MRLabError
from mrlab.formats.input_formats import (
    CombineFileInputFormat,
    CombineTextInputFormat,
    FileInputFormat,
    FixedLengthInputFormat,
    KeyValueTextInputFormat,
    NLineInputFormat,
    SequenceFileInputFormat,
    TextInputFormat,
    WholeFileInputFormat,
)
from mrlab.formats.multiple_outputs import MultipleOutputs
from mrlab.formats.output_formats import FileOutputFormat, SequenceFileOutputFormat, TextOutputFormat
from mrlab.formats.partitioners import HashPartitioner, TotalOrderPartitioner
from mrlab.formats.readers import (
    FixedLengthRecordReader,
    KeyValueLineRecordReader,
    LineRecordReader,
    SequenceFileRecordReader,
)
from mrlab.formats.splits import CombineFileSplit, FileSplit
from mrlab.io.writables import (
    BooleanWritable,
    BytesWritable,
    DoubleWritable,
    FloatWritable,
    IntWritable,
    LongWritable,
    NullWritable,
    Text,
    VIntWritable,
    VLongWritable,
)
from mrlab.job.alone import call_alone
from mrlab.job.inputs import InlineRecords, InlineText, Input
from mrlab.job.job import Job
from mrlab.job.run import Run
from mrlab.runtime.sequence_files import read_sequence_file, write_sequence_file
from mrlab.runtime.task_code import Mapper, Reducer

__all__ = [
    "BooleanWritable", "BytesWritable", "CombineFileInputFormat", "CombineFileSplit", "CombineTextInputFormat",
    "DoubleWritable", "FileInputFormat", "FileOutputFormat", "FileSplit", "FixedLengthInputFormat",
    "FixedLengthRecordReader", "FloatWritable", "HashPartitioner", "InlineRecords", "InlineText", "IntWritable",
    "Job", "KeyValueLineRecordReader", "KeyValueTextInputFormat", "LineRecordReader", "LongWritable",
    "MRLabError", "Mapper", "NLineInputFormat", "NullWritable", "Reducer", "Run", "SequenceFileInputFormat",
    "SequenceFileOutputFormat", "SequenceFileRecordReader", "Text", "TextInputFormat", "TextOutputFormat",
    "TotalOrderPartitioner", "VIntWritable", "VLongWritable", "WholeFileInputFormat", "read_sequence_file",
    "write_sequence_file", "Input", "MultipleOutputs", "call_alone",
]  # fmt: skip

_ON_FIRST_USE = {"diagnose": "mrlab.diagnosis"}
"""Names that a plain job does not need, and their modules."""
__all__ += list(_ON_FIRST_USE)

if sys.platform == "emscripten":
    from mrlab.browser import FetchOnImport

    sys.meta_path.append(FetchOnImport())


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'mrlab' has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_FIRST_USE[name]), name)
