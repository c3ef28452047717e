"""Files as byte rulers, with their blocks and splits."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from math import ceil

from mrlab import CombineFileInputFormat, FileInputFormat, FileSplit, NLineInputFormat
from mrlab.errors import plural
from mrlab.formats.listing import InputFile
from mrlab.formats.splits import Split
from mrlab.io.codecs import codec_of
from mrlab.stages.split import SLOP, split_size
from mrlab.views.phases.byte_strip import glyphs
from mrlab.views.phases.layout import Box, Cell, Label, Mark, Page, Span, Strip, Table, stack
from mrlab.views.subject import Subject
from mrlab.views.text import listed

EXAMPLE = "Hadoop cuts a file\nby counting bytes,\nand never looks at them\n"
SMALL_FILES = {"a.txt": "ant\nbee\n", "b.txt": "cat\ndog\neel\nfox\ngnu\nhen\n", "c.txt": "owl\nyak\n"}
MOST_FILES = 8
MOST_BOXES = 120
MOST_BYTES = 120
"""On a longer ruler, the characters would be too small to read."""


def draw(subject: Subject) -> Page:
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
        slops = _by_formula(format) and "split" not in subject.job.stages
        page.add(Table((_ruler(file, pieces[file.path], format, size, slops) for file in shown), ruled=True))
        page.left_out(len(files) - len(shown), "file")
        if isinstance(format, CombineFileInputFormat):
            _packing(page, splits, format.max_split_size or 0)
        elif "split" in subject.job.stages:
            page.note("The job's own split stage made these cuts.")
        elif slops:
            cut = (pieces[file.path] for file in shown if format.is_splitable(file.path))
            _slop(page, [some[-1][1] for some in cut if some], format.split_size())
        if whole := [file.name for file in files if not format.is_splitable(file.path)]:
            page.note(f"Not splitable, so never cut: {listed(whole)}.")
    return page.note(f"Passed over as hidden: {listed(found.skipped)}.") if found.skipped else page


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
    file: InputFile, pieces: Sequence[tuple[int, FileSplit]], format: FileInputFormat, size: int, slops: bool
) -> list[Cell]:
    """A file's row: its blocks, its bytes and its splits."""
    rows: dict[str, list[Span]] = {}
    if _by_formula(format):
        rows["blocks"] = _blocks(range(0, file.size, format.block_size))
    if codec_of(file.path) or size > MOST_BYTES:
        rows["bytes"] = [(0, file.size, Box(["compressed" if codec_of(file.path) else "too many to draw"]))]
    else:
        cuts = [(piece.start, 0, Mark()) for _, piece in pieces[1:]]
        rows["bytes"] = [(0, file.size, Box()), *glyphs(file.path, range(file.size), format), *cuts]
    if slops and pieces and format.is_splitable(file.path):
        slop = pieces[-1][1].length - format.split_size()
        rows["bytes"][1:1] = [(file.size - slop, slop, Box(fill="mark"))] * (slop > 0)
    rows["splits"] = [
        (p.start, p.length, _split(n, f"split {n}: {p.start:,}+{p.length:,}", f"split {n}", str(n)))
        for n, p in pieces[:MOST_BOXES]
    ]
    if rest := pieces[MOST_BOXES:]:
        more = Box([f"{len(rest):,} more splits", f"+{len(rest):,}"], "paper", dashed=True)
        rows["splits"].append((rest[0][1].start, file.size - rest[0][1].start, more))
    return [
        stack(Label(file.name, bold=True, most=180), Label(plural(file.size, "byte"), "muted")),
        stack(*(Label(title, "muted", anchor="end") for title in rows)),
        stack(*(Strip(spans, size) for spans in rows.values())),
    ]


def _blocks(starts: range) -> list[Span]:
    if len(starts) > MOST_BOXES:
        return [(0, starts.stop, Box([plural(len(starts), "block")], "shade", None))]
    return [
        (start, min(starts.step, starts.stop - start), Box([f"block {n}", str(n)], "shade", "paper"))
        for n, start in enumerate(starts)
    ]


def _split(number: int, *texts: str) -> Box:
    return Box(texts, "paper" if number % 2 else "accent-tint", "accent", [f"split{number}"])


def _slop(page: Page, lasts: list[FileSplit], size: int) -> None:
    rule = f"Slop: a cut is made only while bytes left / split size is above {SLOP}."
    if last := next((last for last in lasts if last.length > size), None):
        share = f"{last.length:,} / {size:,} = {last.length / size:.3g}"
        page.note(
            f"{rule} In {last.name}, {share} is not, so the last split takes the yellow bytes too.", "ink"
        )
    elif last := next((last for last in lasts if last.start), None):
        left = last.length + size
        share = f"{left:,} / {size:,} = {ceil(100 * left / size) / 100:g}"
        page.note(f"{rule} At the last cut of {last.name}, that was {share}.")


def _packing(page: Page, splits: dict[int, Split], limit: int) -> None:
    line = f" The line is at {plural(limit, 'byte')}." * bool(limit)
    page.section("Packed", f"Click a split to see where its pieces came from.{line}")
    longest = max([limit, *(split.length for split in splits.values())])
    rows: list[list[Cell | str]] = []
    for number, split in list(splits.items())[:MOST_FILES]:
        spans: list[Span] = [(limit, 0, Mark())] * bool(limit) + [(0, split.length, _split(number))]
        starts = accumulate((piece.length for piece in split.pieces), initial=0)
        spans += (
            (at, p.length, _split(number, repr(p), p.name))
            for at, p in zip(starts, split.pieces[:MOST_BOXES])
        )
        rows.append([f"split {number}: {plural(split.length, 'byte')}", Strip(spans, longest)])
    page.add(Table(rows)).left_out(len(splits) - len(rows), "split")
