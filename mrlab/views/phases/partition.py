"""From key to bytes to hash to bucket, and how evenly the buckets fill."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from zlib import crc32

from mrlab import HashPartitioner, TotalOrderPartitioner
from mrlab.errors import MRLabError, brief, plural
from mrlab.views.palette import solid, tint
from mrlab.views.phases.key_counts import KeyCounts, Placed, count_keys
from mrlab.views.phases.layout import Box, Chip, Flow, Label, Mark, Page, Row, Span, Strip, Table
from mrlab.views.subject import Subject
from mrlab.views.text import label, listed, name_of

EXAMPLE = "the cat and the dog\nand the bee saw the\nelephant 猫 the\n"
WAYS = {"the job's partitioner": "job", "hash": "hash", "range": "range", "hash beside range": "both"}
MOST_KEYS = 10
MOST_BARS = 64
_NAMES = {HashPartitioner: "hash", TotalOrderPartitioner: "range"}


def draw(subject: Subject, reducers: int, by: str) -> Page:
    subject = subject.changed(**{} if by == "job" else {"partitioner": None}).changed(reducers=reducers)
    subjects, problem = [subject] * (by != "range"), ""
    if by in ("range", "both"):
        try:
            subjects.append(replace(subject, job=subject.job.with_total_order(subject.inputs), given=None))
        except MRLabError as error:
            problem = str(error)
    if not subjects:
        return Page(f"No ranges can be cut for {plural(reducers, 'reducer')}").note(problem, "bad")
    sides = list(map(count_keys, subjects))
    counts = sides[0]
    total, ways = sum(counts.totals), " and by ".join(map(_name, sides))
    headline = f"{plural(total, 'record')} to {plural(reducers, 'reducer')} by {ways}"
    if total and len(sides) == 1:
        headline += f": the busiest gets {max(counts.totals) * reducers / total:.1f} times its share"
    page = Page(headline)
    # More than a reducer's share, and far more than the average key has.
    least = max(total / max(reducers, 2), 1.5 * total / counts.distinct if counts.distinct > 1 else 0, 9)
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


def _name(counts: KeyCounts) -> str:
    return _NAMES.get(type(counts.partitioner)) or name_of(counts.partitioner)


def _tags(key: Any) -> list[str]:
    return [f"key{crc32(ascii(key).encode())}"]


def _keys(sides: Sequence[KeyCounts], reducers: int) -> Table:
    """The commonest keys. Only the steps of the hash can be shown: another partitioner just gives its answer."""
    keys, key_type = sides[0].keys, sides[0].key_type
    names = [f"by {_name(side)}" for side in sides] if sides[1:] else ["reducer"]
    steps = ["hashCode", "& 0x7fffffff", f"% {reducers}"] if _name(sides[0]) == "hash" else []
    rows: list[Row] = []
    for key, partition, records, _ in keys[:MOST_KEYS]:
        row: Row = [Chip((key,), tags=_tags(key)), records]
        row.append(Label(key_type.to_bytes(key)[:100].hex(" "), "muted", mono=True))
        if steps:
            code = key_type.hash_code(key)
            row += (Label(str(n), mono=True, anchor="end") for n in (code, code & 0x7FFFFFFF, partition))
        partitions = [partition, *(side.partitioner(key, None, reducers) for side in sides[1:])]
        rows.append(row + [Chip((), one) for one in partitions])
    return Table(rows, ["key", "records", f"its bytes as {key_type}", *steps, *names])


def _bars(sides: Sequence[KeyCounts]) -> Table:
    """A bar for each reducer, all to one scale, with its keys in the order in which it gets them."""
    totals, most = sides[0].totals, max(max(side.totals) for side in sides)
    even = sum(totals) / len(totals)
    rule = f"the line is an even share, {even:,.{1 if even < 100 else 0}f}"
    rows: list[Row] = [[] for _ in totals[:MOST_BARS]]
    for counts in sides:
        for partition, (row, total) in enumerate(zip(rows, counts.totals)):
            keys = [one for one in counts.keys if one.partition == partition and one.records * 100 >= most]
            spans: list[Span] = [(0, total, Box([], tint(partition), solid(partition)))] if total else []
            spans += ((one.start, one.records, _box(one)) for one in keys)
            row += [Chip((), partition), total, Strip([(even, 0, Mark()), *spans], most)]
    return Table(rows, [head for side in sides for head in ("", "", f"Records by {_name(side)}; {rule}")])


def _box(placed: Placed) -> Box:
    key, partition, records, _ = placed
    tip = f"{label(key)}: {plural(records, 'record')}"
    return Box([label(key)], tint(partition), solid(partition), _tags(key), tip=tip)
