"""Write: turn a task's pairs into its part file. Each task has its own, so that none waits for another.

Output is text, or a SequenceFile: Hadoop's binary file of pairs. Keys and values arrive here already
turned into text, or into bytes.
Not shown: a SequenceFile's header, and its compressed kinds (mrlab/io/sequence_writer.py).
"""

import struct
from collections.abc import Iterable, Iterator

SYNC_ESCAPE = b"\xff\xff\xff\xff"
"""-1, which is no record's length. It says that the sync marker follows."""
SYNC_INTERVAL = 102_400
TWO_INTS = struct.Struct(">ii")


def text_lines(records: Iterable[tuple[str | None, str | None]], separator: str = "\t") -> Iterator[str]:
    r"""A line for each pair. A side that is None is left out, separator and all. Hadoop: TextOutputFormat.

    >>> list(text_lines([("ant", "2"), ("bee", None)]))
    ['ant\t2\n', 'bee\n']
    """
    for key, value in records:
        if key is not None and value is not None:
            yield f"{key}{separator}{value}\n"
        elif key is not None:
            yield f"{key}\n"
        elif value is not None:
            yield f"{value}\n"


def sequence_records(
    records: Iterable[tuple[bytes, bytes]],
    marker: bytes,
    header_size: int,
    sync_interval: int = SYNC_INTERVAL,
) -> Iterator[bytes]:
    r"""Each record is its length, its key's length, the key and the value. Hadoop: SequenceFile.Writer.

    Nothing in such bytes shows where a record starts. So now and then comes the file's sync marker,
    which the reader of a later split can search for.

    >>> [record.hex(" ") for record in sequence_records([(b"\x01a", b"\x07")], bytes(16), header_size=80)]
    ['00 00 00 03 00 00 00 02 01 61 07']
    """
    since_sync = header_size
    for key, value in records:
        if since_sync >= sync_interval:
            yield SYNC_ESCAPE + marker
            since_sync = 0
        record = TWO_INTS.pack(len(key) + len(value), len(key)) + key + value
        yield record
        since_sync += len(record)
