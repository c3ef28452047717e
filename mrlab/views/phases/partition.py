"""From key to bytes to hash to bucket, and how evenly the buckets fill."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple
from zlib import crc32

from mrlab import HashPartitioner, TotalOrderPartitioner
from mrlab.errors import MRLabError, brief, plural
from mrlab.views.controls import choice
from mrlab.views.palette import solid, tint
from mrlab.views.phases import knobs
from mrlab.views.phases.key_counts import KeyCounts, Placed, count_keys
from mrlab.views.phases.layout import Box, Chip, Flow, Label, Mark, Page, Row, Strip, Table
from mrlab.views.phases.records import no_reducers
from mrlab.views.subject import Subject
from mrlab.views.text import label, listed, name_of
from mrlab.views.view import View

EXAMPLE = "the cat and the dog\nand the bee saw the\nelephant 猫 the\n"
WAYS = {"the job's partitioner": "job", "hash": "hash", "range": "range", "hash beside range": "both"}
MOST_KEYS = 10
MOST_BARS = 64
_NAMES = {HashPartitioner: "hash", TotalOrderPartitioner: "range"}


class Side(NamedTuple):
    """What one partitioner did."""

    name: str
    partitioner: Any
    counts: KeyCounts


def partition_view(subject: Subject, by: str) -> View:
    if by not in WAYS.values():
        raise MRLabError(f"by is one of {', '.join(map(repr, WAYS.values()))}, not {brief(by)}.")
    return knobs.editable(
        subject, _draw, reducers=knobs.reducers(subject), by=choice("Partition by", by, WAYS)
    )


def _draw(subject: Subject, reducers: int, by: str) -> Page:
    if not reducers:
        return no_reducers("partitioning")
    subject = subject.changed(**{} if by == "job" else {"partitioner": None}).changed(reducers=reducers)
    subjects, problem = [subject] * (by != "range"), ""
    if by in ("range", "both"):
        try:
            subjects.append(replace(subject, job=subject.job.with_total_order(subject.inputs), given=None))
        except MRLabError as error:
            problem = str(error)
    if not subjects:
        return Page(f"No ranges can be cut for {plural(reducers, 'reducer')}").note(problem, "bad")
    sides = [_side(one) for one in subjects]
    counts = sides[0].counts
    total, ways = sum(counts.totals), " and by ".join(side.name for side in sides)
    skew = f": the busiest gets {max(counts.totals) * reducers / (total or 1):.1f} times its share"
    page = Page(
        f"{plural(total, 'record')} to {plural(reducers, 'reducer')} by {ways}{skew * (len(sides) == 1 <= total)}"
    )
    # More than a reducer's share, and far more than the average key has.
    least = max(total / max(reducers, 2), 1.5 * total / max(counts.distinct, 1) * (counts.distinct > 1), 9)
    if hot := [f"{brief(k.key)} has {k.records / total:.0%}" for k in counts.keys if k.records > least]:
        page.note(f"Hot {'keys' if hot[1:] else 'key'}: {listed(hot, 3)} of all the records.", "bad")
    page.add(_bars(sides))
    if subject.job.combiner:
        page.note("These are the mapper's records, before the combiner makes them fewer.")
    page.left_out(reducers - MOST_BARS, "reducer")
    if cuts := getattr(sides[-1].partitioner, "cuts", None):
        page.add(Table([[Label("Cut keys", "muted"), Flow((Chip((cut,)) for cut in cuts), len(cuts))]]))
    if problem:
        page.note(problem, "bad")
    if counts.keys:
        page.add(_keys(sides, reducers))
    page.left_out(counts.distinct - MOST_KEYS, "key")
    places = {(repr(one.key), one.partition) for one in counts.keys}
    if len(dict(places)) < len(places):
        page.note("Equal keys went to several reducers. Such a key is counted once for each of them.", "bad")
    if reducers == 1:
        page.note("With one reducer, Hadoop does not even ask the partitioner.")
    return page


def _side(subject: Subject) -> Side:
    partitioner = subject.job.partitioner or HashPartitioner()
    return Side(_NAMES.get(type(partitioner)) or name_of(partitioner), partitioner, count_keys(subject))


def _tags(key: Any) -> list[str]:
    return [f"key{crc32(ascii(key).encode())}"]


def _keys(sides: Sequence[Side], reducers: int) -> Table:
    name, partitioner, (keys, _, _, key_type) = sides[0]
    steps = {"hash": ["hashCode", "& 0x7fffffff", f"% {reducers}"], "range": ["the range that holds it"]}
    heads = ["key", "records", f"its bytes as {key_type}", *steps.get(name, ["the call"])]
    rows: list[Row] = []
    for key, partition, records, _ in keys[:MOST_KEYS]:
        if name == "hash":
            code = key_type.hash_code(key)
            how = [Label(str(n), mono=True, anchor="end") for n in (code, code & 0x7FFFFFFF, partition)]
        else:
            how = [Label(_reason(sides[0], key, partition, reducers), mono=True)]
        digits = Label(key_type.to_bytes(key)[:100].hex(" "), "muted", mono=True)
        partitions = [partition, *(side.partitioner(key, None, reducers) for side in sides[1:])]
        rows.append(
            [Chip((key,), tags=_tags(key)), records, digits, *how, *(Chip((), p) for p in partitions)]
        )
    return Table(rows, heads + (["by hash", "by range"] if sides[1:] else ["reducer"]))


def _reason(side: Side, key: Any, partition: int, reducers: int) -> str:
    if reducers == 1:
        return "not asked"
    if side.name != "range":
        return f"{side.name}({label(key)}, …, {reducers})"
    cuts = side.partitioner.cuts
    low, high = cuts[max(partition - 1, 0) : partition], cuts[partition : partition + 1]
    return "".join([*(f"{label(cut)} ≤ " for cut in low), "key", *(f" < {label(cut)}" for cut in high)])


def _bars(sides: Sequence[Side]) -> Table:
    """A bar for each reducer, all to one scale, with its keys in the order in which it gets them."""
    totals, most = sides[0].counts.totals, max(max(side.counts.totals) for side in sides)
    even, shown = sum(totals) / len(totals), min(len(totals), MOST_BARS)
    columns = min(ceil(shown / 6), 4 // len(sides))
    rows: list[Row] = [[] for _ in range(ceil(shown / columns))]
    heads = []
    for name, _, counts in sides:
        for partition, total in enumerate(counts.totals[:shown]):
            keys = [one for one in counts.keys if one.partition == partition and one.records * 100 >= most]
            spans = [(even, 0, Mark())] + [(0, total, Box([], tint(partition), solid(partition)))] * bool(
                total
            )
            strip = Strip(spans + [(k.start, k.records, _box(k)) for k in keys], most)
            rows[partition % len(rows)] += [Chip((), partition), total, strip]
        for row in rows:
            row += [""] * (-len(row) % (3 * columns))
        share = f"; the line is an even share, {even:,.{int(even < 100)}f}"
        heads += ["", "", f"Records by {name}{share * (columns * len(sides) < 3)}"] * columns
    return Table(rows, heads)


def _box(placed: Placed) -> Box:
    key, partition, records, _ = placed
    tip = f"{label(key)}: {plural(records, 'record')}"
    return Box([label(key)], tint(partition), solid(partition), _tags(key), tip=tip)
