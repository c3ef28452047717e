"""Reading and writing a SequenceFile outside a job."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError
from mrlab.formats.output_formats import SequenceFileOutputFormat
from mrlab.io.sequence_reader import read_stretches
from mrlab.io.sequence_writer import BLOCK_SIZE, SYNC_INTERVAL
from mrlab.io.types import declared_types
from mrlab.io.writables import LongWritable, Text, Types
from mrlab.runtime import scratch
from mrlab.stages import Pair
from mrlab.stages.emit import Emitter


def read_sequence_file(
    path: str | os.PathLike[str], raw: bool = False, *, types: Any = None
) -> Iterator[Pair]:
    """Yield the pairs of a SequenceFile, or of a MapFile's folder.

    A key or value comes as its serialised bytes if its class is unknown, or with `raw`. `types`
    reads the pairs as your own (key type, value type).
    """
    path = Path(path)
    path = path / "data" if (path / "data").is_file() else path
    stretches = read_stretches(path, types=(None, None) if raw else declared_types(types))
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
) -> Types:
    """Write the pairs, and return their types. The options are those of `SequenceFileOutputFormat`.

    The file appears only once it is whole, and replaces another only with `overwrite`.
    """
    format = SequenceFileOutputFormat(
        compression=compression,
        codec=codec,
        metadata=metadata,
        sync=sync,
        sync_interval=sync_interval,
        block_size=block_size,
    )
    path = Path(path).resolve()
    if path.exists() and not overwrite:
        raise MRLabError(f"{path} already exists. Name a new file, or replace it with overwrite=True.")
    emitter = Emitter("source of records", declared_types(types))
    batches = emitter.run(
        [(lambda: iter(records.items() if isinstance(records, Mapping) else records), [()])]
    )
    first = next(batches, None)
    found = emitter.types or (LongWritable, Text)
    try:
        with scratch.staging_folder(path.parent) as staging:
            with (staging / "new").open("wb") as file:
                format.write_batches(file, chain([first] if first else [], batches), found, None)
            (staging / "new").replace(path)
    except OSError as error:
        raise MRLabError(f"Cannot write {path}: {error}. Check the folder and its free space.") from error
    return found
