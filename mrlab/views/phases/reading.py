"""What one record reader does with one split, found by running it."""

from dataclasses import dataclass, field
from itertools import islice

from mrlab.errors import MRLabError
from mrlab.formats.input_formats import FileInputFormat
from mrlab.io.codecs import codec_of
from mrlab.runtime.context import Context
from mrlab.stages import Pair
from mrlab.stages.read import Place, read_split
from mrlab.stages.split import FileSplit
from mrlab.views.subject import Subject

KEPT_RECORDS = 40
MOST_RECORDS = 1_000_000


@dataclass
class Reading:
    piece: FileSplit
    records: list[tuple[Pair, Place]] = field(default_factory=list)
    """The first few."""
    count: int = 0
    end: int = 0
    """Where the last record ends."""
    problem: str = ""

    @property
    def zones(self) -> dict[str, range]:
        """The bytes that the reader skips, owns, and reads past the split's end."""
        piece = self.piece
        if not self.records:
            return {"skips": range(piece.start, piece.start if self.problem else piece.end)}
        first = self.records[0][1].start
        edge = self.end if codec_of(piece.path) else max(first, min(piece.end, self.end))
        return {"skips": range(piece.start, first), "owns": range(first, edge), "past": range(edge, self.end)}


def read_piece(subject: Subject, format: FileInputFormat, piece: FileSplit) -> Reading:
    reading, context = Reading(piece), Context(subject.job.conf, split=piece)
    records = read_split(format, piece, context)
    try:
        for reading.count, pair in enumerate(islice(records, MOST_RECORDS), 1):
            if reading.count <= KEPT_RECORDS:
                reading.records.append((pair, context.cursor.place()))
        if next(records, None):
            reading.problem = f"Only its first {MOST_RECORDS:,} records were read for this picture."
    except MRLabError as error:
        reading.problem = str(error).splitlines()[0]
    reading.end = context.cursor.place().end
    return reading
