"""Files as byte rulers, with their blocks and splits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from math import ceil
from typing import Any

from mrlab.errors import plural
from mrlab.formats.input_formats import CombineFileInputFormat, FileInputFormat, NLineInputFormat
from mrlab.formats.listing import InputFile
from mrlab.io.codecs import codec_of
from mrlab.io.lines import read_lines
from mrlab.stages.split import SLOP, FileSplit, Split, split_size
from mrlab.views.controls import size_label
from mrlab.views.phases.byte_strip import characters, draw_glyph
from mrlab.views.phases.parts import (
    LEFT,
    RIGHT,
    editable,
    left_out,
    lines_control,
    note,
    picture,
    section,
    size_control,
    split_control,
)
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import width
from mrlab.views.view import View

EXAMPLE = "Hadoop cuts a file\nby counting bytes,\nand never looks at them\n"
SMALL_FILES = {
    "a.txt": "ant\nbee\n",
    "b.txt": "cat\ndog\neel\nfox\ngnu\nhen\n",
    "c.txt": "owl\nyak\n",
}
MOST_FILES = 8
MOST_BOXES = 120
X = 170
"""Where the rulers begin."""
Numbered = Sequence[tuple[int, FileSplit]]


def splits_view(subject: Subject) -> View:
    format, size = subject.job.input_format, subject.size()
    controls = {"split_size": split_control(subject)}
    if isinstance(format, NLineInputFormat):
        controls = {"lines_per_split": lines_control(format.lines_per_split)}
    elif not isinstance(format, CombineFileInputFormat):
        controls["block_size"] = size_control("Block size", format.block_size, size)
        controls["min_split_size"] = size_control("Min split size", format.min_split_size, size, unset=0)
    return editable(subject, _draw, **controls)


def _draw(subject: Subject, **settings: Any) -> Svg:
    if "split_size" in settings:
        settings["max_split_size"] = settings.pop("split_size") or None
    job = subject.job.replace(input_format=subject.job.input_format.replace(**settings))
    found = replace(subject, job=job).found()
    splits = [split for split, _ in found.splits]
    format = found.splits[0][1] if splits else job.input_format
    size = sum(file.size for file in found.files)
    svg = picture(
        f"{plural(size, 'byte')} in {plural(len(found.files), 'file')}: "
        f"{plural(len(splits), 'split')}, so {plural(len(splits), 'map task')}"
    )
    _rule(svg, format)
    pieces = defaultdict(list)
    for number, split in enumerate(splits):
        for piece in split.pieces:
            pieces[piece.path].append((number, piece))
    files = found.files[:MOST_FILES]
    scale = min(30, (RIGHT - X - 8) / max([1, *(file.size for file in files)]))
    for file in files:
        _ruler(svg, file, pieces[file.path], format, scale)
    left_out(svg, len(found.files) - len(files), "file")
    if isinstance(format, CombineFileInputFormat):
        _packing(svg, splits, format.max_split_size)
    elif _by_formula(format):
        _slop(
            svg, [pieces[file.path] for file in files if format.is_splitable(file.path)], format.split_size()
        )
    if whole := [file.name for file in files if not format.is_splitable(file.path)]:
        note(svg, f"Not splitable, so never cut: {', '.join(whole)}.")
    if found.skipped:
        note(svg, f"Passed over as hidden: {', '.join(found.skipped[:8])}.")
    return svg


def _by_formula(format: FileInputFormat) -> bool:
    return type(format).get_splits is FileInputFormat.get_splits


def _rule(svg: Svg, format: FileInputFormat) -> None:
    most = f"{format.max_split_size:,}" if format.max_split_size else "∞"
    if isinstance(format, NLineInputFormat):
        lines = plural(format.lines_per_split, "line")
        note(
            svg,
            f"A split for every {lines}. Each starts one byte early, as its reader will skip to a line end.",
        )
    elif isinstance(format, CombineFileInputFormat):
        full = f"until it holds {most} bytes or more" if format.max_split_size else "without limit"
        note(svg, f"Pieces of files are packed into a split {full}. Blocks and slop play no part.")
    elif not _by_formula(format):
        note(svg, f"{type(format).__name__} cuts by a rule of its own.")
    else:
        size = split_size(format.block_size, format.min_split_size, format.max_split_size)
        svg.text(LEFT, 48, "split size = max(min size, min(max size, block size))", "muted", mono=True)
        numbers = f"{'':10} = max({format.min_split_size:,}, min({most}, {format.block_size:,})) = {size:,}"
        svg.text(LEFT, 70, numbers, mono=True, bold=True)
        if format.split_size() != size:
            note(svg, f"{type(format).__name__} makes that {plural(format.split_size(), 'byte')}.")


def _ruler(svg: Svg, file: InputFile, pieces: Numbered, format: FileInputFormat, scale: float) -> None:
    y = svg.height + 6
    svg.text(LEFT, y + 12, file.name, bold=True, room=X - 70)
    size = plural(file.size, "byte")
    svg.text(
        LEFT, y + 32, size if file.size < 10**6 else size_label(file.size), "muted", size=14, room=X - 70
    )
    if isinstance(format, NLineInputFormat) and 0 < file.size * scale <= RIGHT < 400 * scale:
        stretches = read_lines(file.path, encoding=format.encoding) if not codec_of(file.path) else ()
        starts = list(islice(chain.from_iterable(bounds[:-1] for bounds, _ in stretches), 400))
        y = _boxes(svg, y, "line", starts, file.size, scale, first=1)
    elif _by_formula(format):
        y = _boxes(svg, y, "block", range(0, file.size, format.block_size), file.size, scale)
    svg.text(X - 8, y + 13, "line ends" if 0.3 <= scale < 7 else "bytes", "muted", size=14, anchor="end")
    svg.rect(X, y, max(file.size * scale, 2), 26, "panel", "line", radius=0)
    if scale >= 0.3 and not codec_of(file.path):
        for character in characters(file.path, 0, file.size, getattr(format, "encoding", "utf-8")):
            x, w = X + character.start * scale, len(character.data) * scale
            if scale >= 7:
                draw_glyph(svg, x, y + 13, w, character)
            elif character.glyph == "\\n":
                svg.rect(x, y + 8, max(w, 1), 10, "muted", radius=0)
    else:
        svg.fitted(
            X,
            y + 13,
            file.size * scale,
            f"{size}, {'compressed' if codec_of(file.path) else 'too many to draw'}",
            size,
        )
    y += 30
    svg.text(X - 8, y + 14, "splits", "muted", size=14, anchor="end")
    limit = format.split_size() if _by_formula(format) and format.is_splitable(file.path) else file.size
    free, ticks = 0.0, len(pieces) > 1
    for number, piece in pieces[:MOST_BOXES]:
        x, w = X + piece.start * scale, max(piece.length * scale, 3)
        with svg.group([f"split{number}"], tip=f"split {number}: {piece!r}"):
            svg.rect(x, y, w, 28, "paper" if number % 2 else "accent-tint", "accent", radius=3)
            if piece.length > limit:
                svg.rect(x + limit * scale, y, (piece.length - limit) * scale, 28, "mark", "accent", radius=0)
            name = f"split {number}"
            svg.fitted(x, y + 14, w, f"{name}: {plural(piece.length, 'byte')}", name, str(number))
        if w > 6 and piece.start:
            svg.line(x, y - 31, x, y, "accent", thick=1.5)
        if ticks and x >= free and x + 2 * width(f"{file.size:,}", 13) < X + file.size * scale:
            free = x + 10 + svg.text(x, y + 39, f"{piece.start:,}", "muted", size=13)
    if rest := pieces[MOST_BOXES:]:
        x, w = X + rest[0][1].start * scale, (file.size - rest[0][1].start) * scale
        svg.rect(x, y, w, 28, "paper", "accent", dashed=True)
        svg.fitted(x, y + 14, w, f"{len(rest):,} more splits", f"+{len(rest):,}")
    if ticks:
        svg.text(X + file.size * scale, y + 39, f"{file.size:,}", "muted", size=13, anchor="end")


def _boxes(
    svg: Svg, y: float, noun: str, starts: Sequence[int], size: int, scale: float, first: int = 0
) -> float:
    svg.text(X - 8, y + 11, noun + "s", "muted", size=14, anchor="end")
    if len(starts) > MOST_BOXES:
        svg.rect(X, y, size * scale, 22, "shade")
        svg.fitted(X, y + 11, size * scale, plural(len(starts), noun))
        return y + 26
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], size]), first):
        x, w = X + start * scale, (end - start) * scale
        svg.rect(x, y, w, 22, "shade", "paper")
        svg.fitted(x, y + 11, w, f"{noun} {number}", str(number))
    return y + 26


def _slop(svg: Svg, files: list[Numbered], size: int) -> None:
    lasts = [pieces[-1][1] for pieces in files if pieces]
    if last := next((last for last in lasts if last.length > size), None):
        note(
            svg,
            f"Slop, highlighted: {last.length:,} bytes of {last.name} were left. {last.length:,} / {size:,} = "
            f"{last.length / size:.3g} is not above {SLOP}, so the last split takes them all.",
            "ink",
        )
    elif last := next((last for last in lasts if last.start), None):
        left = last.length + size
        note(
            svg,
            f"Slop: a cut is made only while bytes left / split size is above {SLOP}. At the last cut of "
            f"{last.name}, that was {left:,} / {size:,} = {ceil(100 * left / size) / 100:g}.",
        )


def _packing(svg: Svg, splits: list[Split], most: int | None) -> None:
    y = section(svg, "Packed", "Click a split to see where its pieces came from.")
    shown = splits[:MOST_FILES]
    longest = max([1, *(split.length for split in shown)])
    scale = min(30, (RIGHT - X - 8) / longest)
    if most and most <= longest:
        bottom = y + 34 * len(shown)
        svg.line(X + most * scale, y - 4, X + most * scale, bottom + 2, "ink", thick=2)
        svg.text(X + most * scale, bottom + 12, f"full at {most:,}", size=14, anchor="end")
    for number, split in enumerate(shown):
        with svg.group([f"split{number}"], tip=plural(len(split.pieces), "piece")):
            svg.rect(
                X, y, max(split.length * scale, 3), 28, "paper" if number % 2 else "accent-tint", "accent"
            )
            svg.text(LEFT, y + 14, f"split {number}: {plural(split.length, 'byte')}", size=14, room=X - 12)
            x: float = X
            for piece in split.pieces[:MOST_BOXES]:
                if x > X:
                    svg.line(x, y, x, y + 28, "accent")
                svg.fitted(x, y + 14, piece.length * scale, repr(piece), piece.name)
                x += piece.length * scale
        y += 34
    left_out(svg, len(splits) - len(shown), "split")
