"""What record readers do with their splits, found by running them."""

from itertools import islice

from mrlab import FileInputFormat, FileSplit, Job, MRLabError
from mrlab.formats.readers import read_split
from mrlab.job.inputs import ready_for
from mrlab.runtime.plan import task_context
from mrlab.views.phases.layout import Cell, Chip, Flow, Label, Note, stack
from mrlab.views.subject import Subject

MOST_RECORDS = 1_000_000
KEPT_RECORDS = 40


class Reading:
    """One piece of the split with this number. `span` is from its first record's start to its last one's end."""

    def __init__(self, job: Job, number: int, piece: FileSplit, format: FileInputFormat) -> None:
        self.number, self.piece, self.format = number, piece, format
        self.first: list[Chip] = []
        self.count, self.problem, start = 0, "", 0
        context = task_context(ready_for(job, []), split=piece)
        records = read_split(format, piece, context)
        try:
            for self.count, pair in enumerate(islice(records, MOST_RECORDS), 1):
                if self.count == 1:
                    start = context.cursor.start
                if self.count <= KEPT_RECORDS:
                    self.first.append(Chip(pair))
            if next(records, None):
                self.problem = f"Only its first {MOST_RECORDS:,} records were read for this picture."
        except MRLabError as error:
            self.problem = str(error).splitlines()[0]
        self.span = range(start, context.cursor.place().end if self.count else start)

    def records(self) -> Cell:
        found = Flow(self.first, self.count, rows=2) if self.count else Label("no records", "muted")
        return stack(found, Note(self.problem, "bad")) if self.problem else found


def readings(subject: Subject, most: int) -> tuple[list[Reading], int]:
    """What the first readers do, and how many others there are."""
    splits = enumerate(subject.found().splits)
    pieces = [(number, piece, format) for number, (split, format) in splits for piece in split.pieces]
    done: list[Reading] = []
    for piece in pieces[:most]:
        if sum(one.count for one in done) < MOST_RECORDS:
            done.append(Reading(subject.job, *piece))
    return done, len(pieces) - len(done)
