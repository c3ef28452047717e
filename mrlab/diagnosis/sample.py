"""The records on which a job is tried: all of a small input, or runs of them from all over a large one."""

from dataclasses import replace
from itertools import groupby, pairwise

from mrlab import Job
from mrlab.judge.records import Piece, Record, read, spread

MOST_PIECES = 24
RUNS = 8
"""A long piece is sampled in this many places."""


def read_sample(job: Job, pieces: list[Piece], room: int) -> tuple[list[Record], bool]:
    """About `room` bytes of records, and whether they are all. A small file stays whole, as a join needs."""
    files = spread([list(some) for _, some in groupby(pieces, lambda piece: piece.split.path)], MOST_PIECES)
    counts = _shares([len(file) for file in files], MOST_PIECES)
    chosen = [piece for file, count in zip(files, counts) for piece in spread(file, count)]
    records, total, whole = list[Record](), 0, len(chosen) == len(pieces)
    for piece, share in zip(chosen, _shares([piece.split.length for piece in chosen], room)):
        split = piece.split
        runs = (
            RUNS if split.length > share > 32 * RUNS and piece.splitable and not has_own_reader(piece) else 1
        )
        starts = [split.start + run * split.length // runs for run in range(runs + 1)]
        for start, end in pairwise(starts):
            limit = total + (share // runs if share < split.length else room)
            for record in read(job, piece, replace(split, start=start, length=end - start)):
                if total > min(limit, 2 * room):
                    whole = False
                    break
                total += size([record])
                records.append(record)
    return records, whole


def has_own_reader(piece: Piece) -> bool:
    return not type(piece.format).create_record_reader.__module__.startswith("mrlab.")


def size(records: list[Record]) -> int:
    """Roughly their bytes."""
    return sum(len(r.value) + 1 if isinstance(r.value, str | bytes) else 8 for r in records)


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
            later = some[0].piece.split.end * all(record.key == record.offset for record in some)
            more += [record._replace(key=record.key + later) if later else record for record in some]
    return more
