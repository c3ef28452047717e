"""From key to bytes to hash to bucket, and how evenly the buckets fill."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, brief, plural
from mrlab.io.writables import NullWritable, Writable
from mrlab.stages.partition import HashPartitioner
from mrlab.stages.total_order import TotalOrderPartitioner
from mrlab.views.controls import choice
from mrlab.views.palette import on_solid, solid, tint
from mrlab.views.phases import parts
from mrlab.views.phases.parts import LEFT, RIGHT, ROW, Chip, note, picture
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import clip, label, width
from mrlab.views.view import View

EXAMPLE = "the cat and the dog\nand the bee saw the\nelephant 猫 the\n"
WAYS = {"the job's partitioner": "job", "hash": "hash", "range": "range", "hash beside range": "both"}
MOST_KEYS = 10
MOST_BARS = 64


class Placed(NamedTuple):
    key: Any
    partition: int
    records: int
    tag: str


@dataclass
class Buckets:
    """What one partitioner did."""

    name: str
    partitioner: Any = None
    key_type: Writable = NullWritable
    keys: list[Placed] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    sampled: bool = False
    problem: str = ""

    @property
    def skew(self) -> float:
        return max(self.totals) * len(self.totals) / (sum(self.totals) or 1)


def partition_view(subject: Subject, by: str) -> View:
    if by not in WAYS.values():
        raise MRLabError(f"by is one of {', '.join(map(repr, WAYS.values()))}, not {brief(by)}.")
    return parts.editable(
        subject, _draw, reducers=parts.reducers_control(subject), by=choice("Partition by", by, WAYS)
    )


def _draw(subject: Subject, reducers: int, by: str) -> Svg:
    if not reducers:
        return picture(parts.NO_REDUCERS.format("partitioning"))
    tags: dict[Any, str] = {}
    sides = [_buckets(subject, reducers, way, tags) for way in (["hash", "range"] if by == "both" else [by])]
    first = sides[0]
    if first.problem:
        note(svg := picture(f"No ranges can be cut for {plural(reducers, 'reducer')}"), first.problem, "bad")
        return svg
    busiest = f": the busiest gets {first.skew:.1f} times its share" * (len(sides) == 1 and any(first.totals))
    ways = " and by ".join(side.name for side in sides)
    svg = picture(
        f"{plural(sum(first.totals), 'record')} to {plural(reducers, 'reducer')} by {ways}{busiest}"
    )
    _table(svg, sides, reducers)
    y, w = svg.height + 18, (RIGHT - LEFT + 32) / len(sides) - 32
    for column, side in enumerate(sides):
        _chart(svg, LEFT + column * (w + 32), y, w, side)
    if reducers == 1:
        note(svg, "With one reducer, Hadoop does not even ask the partitioner.")
    if first.sampled:
        note(
            svg,
            "A large run: the keys are a sample from its start. The bars count all records, after any combiner.",
        )
    return svg


def _buckets(subject: Subject, reducers: int, way: str, tags: dict[Any, str]) -> Buckets:
    if way != "job":
        subject = subject.changed(partitioner=None)
    subject = subject.changed(reducers=reducers)
    if way == "range":
        try:
            subject = replace(subject, job=subject.job.with_total_order(subject.inputs), given=None)
        except MRLabError as error:
            return Buckets("range", problem=str(error))
    partitioner, trace = subject.job.partitioner or HashPartitioner(), subject.run().trace
    names = {HashPartitioner: "hash", TotalOrderPartitioner: "range"}
    name = names.get(type(partitioner)) or getattr(partitioner, "__name__", type(partitioner).__name__)
    buckets = Buckets(name, partitioner, (trace.map_output_types or [NullWritable])[0])
    buckets.totals = [task.merged.count if task.merged else 0 for task in trace.reduces]
    if not trace.complete:
        trace, buckets.sampled = subject.sample(trace).run().trace, True
    records = [record for record in trace.records if record.stage == "mapper"]
    plain = buckets.key_type.plain([record.key for record in records])
    keys = dict(zip(plain, (record.key for record in records)))
    counts = Counter(zip(plain, (record.partition or 0 for record in records)))
    for (key, partition), count in counts.most_common():
        buckets.keys.append(Placed(keys[key], partition, count, tags.setdefault(key, f"key{len(tags)}")))
    if not buckets.sampled:
        totals = Counter(record.partition for record in records)
        buckets.totals = [totals[partition] for partition in range(reducers)]
    return buckets


def _table(svg: Svg, sides: Sequence[Buckets], reducers: int) -> None:
    first = sides[0]
    hashed = isinstance(first.partitioner, HashPartitioner)
    ranges = {placed.tag: placed.partition for placed in sides[-1].keys} if len(sides) > 1 else {}
    shift = 90 * bool(ranges)
    columns = [
        ("key", LEFT, "start"),
        ("records", 216, "end"),
        (f"its bytes as {first.key_type}"[:30], 236, "start"),
    ]
    if hashed:
        columns += [
            ("hashCode", 650 - shift, "end"),
            ("& 0x7fffffff", 780 - shift, "end"),
            (f"% {reducers}", 846 - shift, "end"),
        ]
    else:
        columns += [("the range that holds it" if first.name == "range" else "the call", 560, "start")]
    columns += (
        [("by hash", 790, "start"), ("by range", 880, "start")] if ranges else [("reducer", 880, "start")]
    )
    y = parts.table(svg, 36, columns)
    for key, partition, count, tag in first.keys[:MOST_KEYS]:
        with svg.group([tag], tip=label(key)):
            svg.rect(LEFT, y - 1, RIGHT - LEFT, ROW - 2, "paper")
            svg.text(LEFT + 2, y + 11, label(key), mono=True, room=156)
            svg.text(216, y + 11, f"{count:,}", anchor="end")
            digits = parts.hexed(first.key_type.to_bytes(key), 8 if ranges else 11)
            svg.text(236, y + 11, digits, "muted", size=14, mono=True)
            if hashed:
                code = first.key_type.hash_code(key)
                for x, number in (650, code), (780, code & 0x7FFFFFFF), (846, partition):
                    svg.text(x - shift, y + 11, str(number), anchor="end", mono=True, bold=x == 846)
            else:
                svg.text(560, y + 11, _reason(first, key, partition, reducers), size=14, mono=True, room=300)
            svg.badge(890 - shift, y, partition)
            if tag in ranges:
                svg.badge(890, y, ranges[tag])
        y += ROW
    parts.left_out(svg, len(first.keys) - MOST_KEYS, "key")


def _reason(buckets: Buckets, key: Any, partition: int, reducers: int) -> str:
    if reducers == 1:
        return "not asked"
    if not isinstance(buckets.partitioner, TotalOrderPartitioner):
        return f"{buckets.name}({label(key)[:12]}, …, {reducers})"
    cuts = [clip(label(cut), 104, 14, mono=True) for cut in buckets.partitioner.cuts]
    low, high = cuts[max(partition - 1, 0) : partition], cuts[partition : partition + 1]
    return "".join([*(f"{cut} ≤ " for cut in low), "key", *(f" < {cut}" for cut in high)])


def _chart(svg: Svg, x: float, y: float, w: float, buckets: Buckets) -> None:
    after = x + 10 + svg.text(x, y, f"Records by {buckets.name}", bold=True, room=w / 2)
    if buckets.problem:
        svg.paragraph(x, y + 28, buckets.problem, "bad", room=w)
        return
    totals = buckets.totals
    even, most = sum(totals) / len(totals), max(totals) or 1
    svg.text(after, y, f"dashed: an even share, {even:,.{int(even < 100)}f}", "muted", size=14)
    y += 18
    if len(totals) <= 8:
        scale = (w - 34 - width(f"{most:,}")) / most
        svg.line(
            x + 22 + even * scale, y - 4, x + 22 + even * scale, y + 30 * len(totals), "ink", dashed=True
        )
        for partition in range(len(totals)):
            _bar(svg, x, y + 30 * partition, scale, partition, buckets)
        y += 30 * len(totals)
    else:
        y = _columns(svg, x, y, w, totals, even)
    if isinstance(buckets.partitioner, TotalOrderPartitioner) and (cuts := buckets.partitioner.cuts):
        start = x + 8 + svg.text(x, y + 17, "Cut keys", "muted", size=14)
        parts.flow(svg, start, y + 6, x + w, (Chip((cut,)) for cut in cuts), len(cuts))


def _bar(svg: Svg, x: float, y: float, scale: float, partition: int, buckets: Buckets) -> None:
    """One bucket, with a box for each of its common keys."""
    total = buckets.totals[partition]
    svg.badge(x, y, partition, 26)
    x += 22
    svg.rect(x, y, total * scale, 26, tint(partition), solid(partition), radius=0)
    svg.rect(x + total * scale + 3, y + 3, width(f"{total:,}") + 6, 20, "paper")  # Over the dashed line.
    svg.text(x + total * scale + 6, y + 13, f"{total:,}")
    for key, _, count, tag in (placed for placed in buckets.keys if placed.partition == partition):
        if buckets.sampled or (w := count * scale) < 8:
            break
        with svg.group([tag], tip=f"{label(key)}: {plural(count, 'record')}"):
            svg.rect(x, y, w, 26, tint(partition), solid(partition), radius=0)
            if w > 28:
                svg.text(x + w / 2, y + 13, label(key), size=14, anchor="middle", mono=True, room=w - 4)
        x += w


def _columns(svg: Svg, x: float, y: float, w: float, totals: list[int], even: float) -> float:
    shown, most = totals[:MOST_BARS], max(totals) or 1
    step, base = w / len(shown), y + 136
    for partition, total in enumerate(shown):
        left, h = x + partition * step, 116 * total / most
        with svg.group(tip=f"reducer {partition}: {plural(total, 'record')}"):
            svg.rect(left + 1, base - h, step - 2, h, solid(partition), radius=0)
            if total and (width(f"{most:,}", 13) < step or partition == totals.index(most)):
                middle = max(left + step / 2, 30 * (step < 16))
                svg.text(middle, base - h - 9, f"{total:,}", size=13, anchor="middle")
            if step > 16:
                svg.rect(left + 1, base + 3, step - 2, 18, solid(partition), radius=3)
            if step > 16 or partition % 5 == 0:
                ink = on_solid(partition) if step > 16 else "ink"
                svg.text(left + step / 2, base + 12, str(partition), ink, size=12, anchor="middle", bold=True)
    svg.line(x, base - 116 * even / most, x + w, base - 116 * even / most, "ink", dashed=True)
    if len(totals) > len(shown):
        svg.text(x, base + 36, f"Not drawn: reducers {MOST_BARS} to {len(totals) - 1:,}.", "muted", size=14)
        base += 22
    return base + 24
