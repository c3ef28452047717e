"""Files as byte rulers, with their blocks and splits."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

from mrlab import CombineFileInputFormat, FileInputFormat, FileSplit, Job, NLineInputFormat
from mrlab.errors import plural
from mrlab.formats.listing import InputFile
from mrlab.formats.splits import Split
from mrlab.io.codecs import codec_of
from mrlab.stages.split import SLOP, split_size
from mrlab.views.phases import knobs
from mrlab.views.phases.byte_strip import glyphs
from mrlab.views.phases.layout import Box, Cell, Label, Mark, Page, Span, Strip, Table, end_to_end, stack
from mrlab.views.phases.reading import read_piece
from mrlab.views.subject import Subject
from mrlab.views.text import listed
from mrlab.views.view import View

EXAMPLE = "Hadoop cuts a file\nby counting bytes,\nand never looks at them\n"
SMALL_FILES = {"a.txt": "ant\nbee\n", "b.txt": "cat\ndog\neel\nfox\ngnu\nhen\n", "c.txt": "owl\nyak\n"}
MOST_FILES = 8
MOST_BOXES = 120
MOST_BYTES = 2500
"""On a longer ruler, not even line ends are marked."""


def splits_view(subject: Subject) -> View:
    format, controls = subject.job.input_format, knobs.cutting(subject)
    if not isinstance(format, NLineInputFormat | CombineFileInputFormat):
        controls["block_size"] = knobs.Sizes("Block size", format.block_size)
        controls["min_split_size"] = knobs.Sizes("Min split size", format.min_split_size, none_at=0)
    return knobs.editable(subject, _draw, **controls)


def _draw(subject: Subject, **options: Any) -> Page:
    subject = subject.changed(**options)
    found = subject.found()
    page = Page(
        f"{plural(sum(file.size for file in found.files), 'byte')} in {plural(len(found.files), 'file')}: "
        f"{plural(len(found.splits), 'split')}, so {plural(len(found.splits), 'map task')}"
    )
    formats = list({id(format): format for _, format in found.splits}.values()) or [subject.job.input_format]
    for format in formats:
        splits = {number: split for number, (split, its) in enumerate(found.splits) if its is format}
        pieces = defaultdict(list)
        for number, split in splits.items():
            for piece in split.pieces:
                pieces[piece.path].append((number, piece))
        files = [file for file in dict.fromkeys(found.files) if file.path in pieces or len(formats) == 1]
        if len(formats) > 1:
            page.section(type(format).__name__)
        _rule(page, format)
        shown = files[:MOST_FILES]
        size = max([26, *(file.size for file in shown), *(p.end for f in shown for _, p in pieces[f.path])])
        page.add(Table((_ruler(file, pieces[file.path], format, size) for file in shown), ruled=True))
        page.left_out(len(files) - len(shown), "file")
        if isinstance(format, CombineFileInputFormat):
            _packing(page, splits, format.max_split_size)
        elif "split" in subject.job.stages:
            page.note("The job's own split stage made these cuts.")
        elif _by_formula(format):
            cut = (pieces[file.path] for file in shown if format.is_splitable(file.path))
            _slop(page, [some[-1][1] for some in cut if some], format.split_size())
        if whole := [file.name for file in files if not format.is_splitable(file.path)]:
            page.note(f"Not splitable, so never cut: {listed(whole)}.")
    if found.skipped:
        page.note(f"Passed over as hidden: {listed(found.skipped)}.")
    return page


def _by_formula(format: FileInputFormat) -> bool:
    return type(format).get_splits is FileInputFormat.get_splits


def _rule(page: Page, format: FileInputFormat) -> None:
    most = f"{format.max_split_size:,}" if format.max_split_size else "∞"
    if isinstance(format, NLineInputFormat):
        early = "Each starts one byte early, as its reader will skip to a line end."
        page.note(f"A split for every {plural(format.lines_per_split, 'line')}. {early}")
    elif isinstance(format, CombineFileInputFormat):
        full = f"until it holds {most} bytes or more" if format.max_split_size else "without limit"
        page.note(f"Pieces of files are packed into a split {full}. Blocks and slop play no part.")
    elif not _by_formula(format):
        page.note(f"{type(format).__name__} cuts by a rule of its own.")
    else:
        size = split_size(format.block_size, format.min_split_size, format.max_split_size)
        formula = "split size = max(min size, min(max size, block size))"
        numbers = f"{'':10} = max({format.min_split_size:,}, min({most}, {format.block_size:,})) = {size:,}"
        page.add(stack(Label(formula, "muted", mono=True), Label(numbers, mono=True, bold=True)))
        if format.split_size() != size:
            page.note(f"{type(format).__name__} makes that {plural(format.split_size(), 'byte')}.")


def _ruler(
    file: InputFile, pieces: Sequence[tuple[int, FileSplit]], format: FileInputFormat, size: int
) -> list[Cell]:
    """A file's row: its blocks or lines, its bytes, its splits, and where they start."""
    total, legible = plural(file.size, "byte"), size <= MOST_BYTES and not codec_of(file.path)
    rows: dict[str, list[Span]] = {}
    if isinstance(format, NLineInputFormat) and legible:
        lines = read_piece(
            Job(), format, FileSplit(file.path, 0, file.size, file.name), kept=MOST_BYTES
        ).places
        rows["lines"] = _boxes("line", [line.start for line in lines], file.size, first=1)
    elif _by_formula(format):
        rows["blocks"] = _boxes("block", range(0, file.size, format.block_size), file.size)
    why = "compressed" if codec_of(file.path) else "too many to draw"
    content = rows["bytes" if size <= 100 or not legible else "line ends"] = [
        (0, file.size, Box([] if legible else [f"{total}, {why}", total]))
    ]
    if pieces and _by_formula(format) and format.is_splitable(file.path):
        slop = pieces[-1][1].length - format.split_size()
        content += [(file.size - slop, slop, Box(fill="mark"))] * (slop > 0)
    if legible:
        content += glyphs(file.path, range(file.size), getattr(format, "encoding", "utf-8"))
    drawn = pieces[:MOST_BOXES]
    rows["splits"] = [
        (p.start, p.length, _split(n, f"split {n}: {plural(p.length, 'byte')}", f"split {n}", str(n)))
        for n, p in drawn
    ]
    if rest := len(pieces) - len(drawn):
        start = pieces[MOST_BOXES][1].start
        more = Box([f"{rest:,} more splits", f"+{rest:,}"], "paper", dashed=True)
        rows["splits"].append((start, file.size - start, more))
    if not rest:
        content += ((piece.start, 0, Mark()) for _, piece in drawn[1:])
    ticks: list[Span] = []
    for _, piece in drawn if len(drawn) > 1 else ():
        if (ticks[-1][0] + size / 9 if ticks else 0) <= piece.start < size * 0.9:
            ticks.append((piece.start, size / 9, Label(f"{piece.start:,}", "muted")))
    return [
        stack(Label(file.name, bold=True, most=180), Label(total, "muted")),
        stack(*(Label(title, "muted", anchor="end") for title in rows)),
        stack(*(Strip(spans, size) for spans in [*rows.values(), *filter(None, [ticks])])),
    ]


def _split(number: int, *texts: str) -> Box:
    fill = "paper" if number % 2 else "accent-tint"
    return Box(texts, fill, "accent", [f"split{number}"])


def _boxes(noun: str, starts: Sequence[int], size: int, first: int = 0) -> list[Span]:
    if len(starts) > MOST_BOXES:
        return [(0, size, Box([plural(len(starts), noun)], "shade", None))]
    ends = enumerate(zip(starts, [*starts[1:], size]), first)
    return [(start, end - start, Box([f"{noun} {n}", str(n)], "shade", "paper")) for n, (start, end) in ends]


def _slop(page: Page, lasts: list[FileSplit], size: int) -> None:
    if last := next((last for last in lasts if last.length > size), None):
        page.note(
            f"Slop, highlighted: {last.length:,} bytes of {last.name} were left. {last.length:,} / {size:,} = "
            f"{last.length / size:.3g} is not above {SLOP}, so the last split takes them all.",
            "ink",
        )
    elif last := next((last for last in lasts if last.start), None):
        left = last.length + size
        page.note(
            f"Slop: a cut is made only while bytes left / split size is above {SLOP}. At the last cut of "
            f"{last.name}, that was {left:,} / {size:,} = {ceil(100 * left / size) / 100:g}."
        )


def _packing(page: Page, splits: dict[int, Split], most: int | None) -> None:
    shown = list(splits.items())[:MOST_FILES]
    size = max([26, *(split.length for _, split in shown)])
    marks: list[Span] = [(most, 0, Mark())] if most and most <= size else []
    full = f" The line is at {most:,} bytes." if marks else ""
    page.section("Packed", f"Click a split to see where its pieces came from.{full}")
    rows: list[list[Cell | str]] = []
    for number, split in shown:
        boxes = [(piece.length, _split(number, repr(piece), piece.name)) for piece in split.pieces]
        if len(boxes) > MOST_BOXES:
            boxes = [(split.length, _split(number, plural(len(boxes), "piece")))]
        rows.append(
            [f"split {number}: {plural(split.length, 'byte')}", Strip(marks + end_to_end(boxes), size)]
        )
    page.add(Table(rows))
    page.left_out(len(splits) - len(shown), "split")
