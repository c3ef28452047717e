"""Reading and writing a SequenceFile outside a job."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mrlab.formats.listing import files_to_read
from mrlab.formats.output_formats import SequenceFileOutputFormat
from mrlab.io.chunks import chunks_of
from mrlab.io.paths import writing
from mrlab.io.sequence_reader import read_stretches
from mrlab.io.sequence_writer import BLOCK_SIZE
from mrlab.io.types import declared_types
from mrlab.io.writables import LongWritable, Text, Types
from mrlab.runtime.collector import Collector
from mrlab.stages import Pair
from mrlab.stages.write import SYNC_INTERVAL


def read_sequence_file(
    path: str | os.PathLike[str], raw: bool = False, *, types: Any = None
) -> Iterator[Pair]:
    """Yield the pairs of a SequenceFile, a MapFile's folder, or each part in a folder or glob.

    A key or value comes as its serialised bytes if its class is unknown, or with `raw`. `types`
    reads the pairs as your own (key type, value type).
    """
    wanted = (None, None) if raw else declared_types(types)
    stretches = (stretch for file in files_to_read(path) for stretch in read_stretches(file, types=wanted))
    return chain.from_iterable(zip(stretch.keys, stretch.values) for stretch in stretches)


def write_sequence_file(
    path: str | os.PathLike[str],
    records: Iterable[Pair],
    *,
    types: Any = None,
    compression: str | None = None,
    codec: str | None = None,
    metadata: Mapping[str, str] | None = None,
    sync: bytes | None = None,
    sync_interval: int = SYNC_INTERVAL,
    block_size: int = BLOCK_SIZE,
    overwrite: bool = False,
    private_as: Iterable[Path] = (),
) -> Types:
    """Write the pairs, and return their types. The options are those of `SequenceFileOutputFormat`.

    The file appears only once it is whole, and replaces a SequenceFile only with `overwrite`.
    It is closed to whoever may not read one of the files and folders in `private_as`.
    """
    format = SequenceFileOutputFormat(
        compression=compression,
        codec=codec,
        metadata=metadata,
        sync=sync,
        sync_interval=sync_interval,
        block_size=block_size,
    )
    collector = Collector("source of records", declared_types(types))
    pairs = collector.checked(records.items() if isinstance(records, Mapping) else records)
    with writing(path, "a SequenceFile", rb"\ASEQ[\x01-\x06]", overwrite, private_as) as file:
        first = list(islice(pairs, 1))
        found = collector.types or (LongWritable, Text)
        format.write_chunks(file, chunks_of(chain(first, pairs), found), found, None)
    return found
