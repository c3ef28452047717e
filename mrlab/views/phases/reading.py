"""What one record reader does with one split, found by running it."""

from dataclasses import dataclass, field
from itertools import islice

from mrlab import FileInputFormat, FileSplit, Job, MRLabError
from mrlab.formats.readers import Place, read_split
from mrlab.io.codecs import codec_of
from mrlab.job.inputs import ready_for
from mrlab.runtime.plan import task_context
from mrlab.views.phases.layout import Cell, Chip, Flow, Label, Note, stack

MOST_RECORDS = 1_000_000


@dataclass
class Reading:
    piece: FileSplit
    first: list[Chip] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    count: int = 0
    end: int = 0
    """Where the last record ends."""
    problem: str = ""

    @property
    def zones(self) -> dict[str, range]:
        """The bytes that the reader skips, owns, and reads past the split's end."""
        piece = self.piece
        if not self.count:
            return {"skips": range(piece.start, piece.start if self.problem else piece.end)}
        first = self.places[0].start
        edge = self.end if codec_of(piece.path) else max(first, min(piece.end, self.end))
        return {"skips": range(piece.start, first), "owns": range(first, edge), "past": range(edge, self.end)}

    def records(self) -> Cell:
        found = Flow(self.first, self.count, rows=2) if self.count else Label("no records", "muted")
        return stack(found, Note(self.problem, "bad")) if self.problem else found


def read_piece(job: Job, format: FileInputFormat, piece: FileSplit, kept: int = 40) -> Reading:
    reading, context = Reading(piece), task_context(ready_for(job, []), split=piece)
    records = read_split(format, piece, context)
    try:
        for reading.count, pair in enumerate(islice(records, MOST_RECORDS), 1):
            if reading.count <= kept:
                reading.first.append(Chip(pair))
                reading.places.append(context.cursor.place())
        if next(records, None):
            reading.problem = f"Only its first {MOST_RECORDS:,} records were read for this picture."
    except MRLabError as error:
        reading.problem = str(error).splitlines()[0]
    reading.end = context.cursor.place().end
    return reading
