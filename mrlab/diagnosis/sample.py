"""The records on which a job is tried: all of a small input, or runs of them from all over a large one."""

import time
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from mrlab import Job
from mrlab.judge import Bench
from mrlab.judge.checks import MAPPED
from mrlab.judge.process import restart_clock
from mrlab.judge.records import Piece, Record, read, spread
from mrlab.judge.schedule import Schedule

MOST_WORK, MOST_BYTES, MOST_PIECES, MOST_SECONDS = 20_000, 2**20, 24, 1
RUNS = 8
"""A long piece is sampled in this many places."""


class Sample(NamedTuple):
    records: list[Record]
    whole: bool
    work: int
    """Input records plus map output pairs."""
    seconds: float
    """For one run on the records."""


def grown_sample(bench: Bench, pieces: list[Piece]) -> Sample:
    """Take more and more records, until they are all, or enough. The bench gets the time that they need."""
    room, seconds = 8, 0.0
    while True:
        # Only the first run has the bare time limit. Later ones may take as long as that one suggests.
        bench.extra_seconds = 20 * seconds + 10 * room / 2**20
        restart_clock(bench.extra_seconds)
        records, whole = _read_sample(bench.code.copy(), pieces, room)
        if work := len(records):
            bench.extra_seconds += 10 * size(records) / 2**20
            cpu, wall = time.process_time(), time.monotonic()
            bench.under(Schedule(reducers=1, combiner=True), records)
            # A busy machine must not pass for a slow job, but a job may be slow by waiting.
            seconds = max(time.process_time() - cpu, (time.monotonic() - wall) / 5)
            work += len(bench.under(MAPPED, records).pairs)
        growth = min(16, MOST_WORK / (work + 1), MOST_BYTES / room)
        if whole or growth < 1.1 or seconds > MOST_SECONDS:
            bench.extra_seconds += 10 * seconds
            return Sample(records, whole, work, seconds)
        room = int(room * growth) + 1


def _read_sample(job: Job, pieces: list[Piece], room: int) -> tuple[list[Record], bool]:
    """About `room` bytes of records, and whether they are all. A small file stays whole, as a join needs."""
    files = spread([list(some) for _, some in groupby(pieces, lambda piece: piece.split.path)], MOST_PIECES)
    counts = _shares([len(file) for file in files], MOST_PIECES)
    chosen = [piece for file, count in zip(files, counts) for piece in spread(file, count)]
    records, total, whole = list[Record](), 0, len(chosen) == len(pieces)
    for piece, share in zip(chosen, _shares([piece.split.length for piece in chosen], room)):
        split = piece.split
        runs = (
            RUNS if split.length > share > 32 * RUNS and piece.splitable and not piece.has_own_reader else 1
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
            # Where the keys are offsets, the copies lie after the originals.
            later = some[0].piece.split.end if all(record.key == record.offset for record in some) else 0
            more += [record._replace(key=record.key + later) if later else record for record in some]
    return more
