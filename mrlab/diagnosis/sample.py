"""The records on which a job is tried: all of a small input, or runs of them from all over a large one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from mrlab import FileSplit, Job
from mrlab.judge.records import Piece, Record, read, spread

MOST_PIECES = 24
MOST_BYTES = 2**20
MOST_RECORDS = 30_000
RUNS = 8
"""A long piece is sampled in this many places."""


def read_sample(job: Job, pieces: list[Piece]) -> tuple[list[Record], bool]:
    """Records in the order of the input, and whether they are all of it."""
    files = [list(some) for _, some in groupby(pieces, lambda piece: piece.split.path)]
    files = list(spread(files, MOST_PIECES))
    shares = _shares([len(file) for file in files], MOST_PIECES)
    chosen = [piece for file, count in zip(files, shares) for piece in spread(file, count)]
    records, whole = list[Record](), len(chosen) == len(pieces)
    for piece, room in zip(chosen, _shares([piece.split.length for piece in chosen], MOST_BYTES)):
        windows = list(_windows(piece, room))
        whole &= len(windows) == 1
        for window in windows:
            used = 0
            for count, record in enumerate(read(job, piece, window)):
                if used > max(room, MOST_BYTES // MOST_PIECES) or count > MOST_RECORDS // len(windows):
                    whole = False
                    break
                used += size([record])
                records.append(record)
        if size(records) > 2 * MOST_BYTES:  # Records are large: whole files, say.
            return records, whole and piece is chosen[-1]
    return records, whole


def _windows(piece: Piece, room: int) -> Iterator[FileSplit]:
    split = piece.split
    if split.length <= room or not piece.splitable or has_own_reader(piece):
        yield split
    else:
        for run in range(RUNS):
            yield replace(split, start=split.start + run * split.length // RUNS, length=room // RUNS)


def has_own_reader(piece: Piece) -> bool:
    return not type(piece.format).create_record_reader.__module__.startswith("mrlab.")


def size(records: list[Record]) -> int:
    """Roughly their bytes."""
    return sum(len(r.value) + 1 if isinstance(r.value, str | bytes) else 8 for r in records)


def thin(records: list[Record], count: int) -> list[Record]:
    """About `count` of them. A small file stays whole, as the small side of a join should."""

    def runs(some: list[Record], count: int) -> Sequence[Record]:
        if count < 2 * RUNS or count == len(some) or not some[0].piece.splitable:
            return some[:count]
        starts = ((len(some) - count // RUNS) * n // (RUNS - 1) for n in range(RUNS))
        return [some[at] for start in starts for at in range(start, start + count // RUNS)]

    files = [list(some) for _, some in groupby(records, lambda record: record.piece.split.path)]
    shares = _shares([len(file) for file in files], count)
    return [record for file, share in zip(files, shares) for record in runs(file, share)]


def _shares(wishes: list[int], total: int) -> list[int]:
    """Equal shares; what the modest leave goes to the others.

    >>> _shares([50, 2, 50], 20)
    [9, 2, 9]
    """
    shares = wishes[:]
    for done, at in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        shares[at] = min(wishes[at], total // (len(wishes) - done))
        total -= shares[at]
    return shares


def repeated(records: list[Record]) -> list[Record]:
    """As they would be if each task's records came twice. A file that is one record cannot hold two."""
    more = []
    for _, of_piece in groupby(records, lambda record: id(record.piece)):
        some = list(of_piece)
        more += some
        if len(some) > 1:
            later = some[0].piece.split.end * (type(some[0].key) is int and isinstance(some[0].value, str))
            more += [record._replace(key=record.key + later) if later else record for record in some]
    return more
