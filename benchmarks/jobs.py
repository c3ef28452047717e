"""The benchmark's jobs as a student would write them. peers/Jobs.java has their twins.

python jobs.py JOB INPUT_FORMAT OUTPUT_FORMAT IN OUT [KEY=VALUE ...]
"""

import sys
from collections import Counter
from typing import NamedTuple

import mrlab
from mrlab import IntWritable, Job, Mapper, SequenceFileOutputFormat, Text


def words(key, line):
    for word in line.split():
        yield word, 1


def add(key, numbers):
    yield key, sum(numbers)


def line_as_key(offset, line):
    yield line, None


def one_key(offset, line):
    yield "all", line


def total_length(key, lines):
    yield key, sum(map(len, lines))


def amounts(customer, amount):
    yield customer[:6], int(amount) % 100


def first_bytes(offset, record):
    yield record[:3].decode(), 1


def lengths(line, length):
    yield line[:2], length


def with_length(offset, line):
    yield line, len(line)


class Purchase(NamedTuple):
    customer: str
    amount: int


def purchases(offset, line):
    customer, amount = line.split("\t")
    yield Purchase(customer, int(amount)), int(amount)


def dearest(purchase, amounts):
    yield purchase.customer, purchase.amount


class Tag(Mapper):
    def setup(self):
        self.table = self.context.split.path.name[0]

    def map(self, offset, line):
        customer, rest = line.split("\t")
        yield customer, self.table + rest


def join(customer, rows):
    rows = list(rows)
    for town in (row[1:] for row in rows if row[0] == "c"):
        for row in rows:
            if row[0] == "o":
                yield customer, f"{town}\t{row[1:]}"


class NameFiles(Mapper):
    def map(self, key, content):
        yield self.context.split.path.name, content


def neighbours(offset, line):
    words = line.split()
    for at, word in enumerate(words):
        yield word, Counter(words[max(0, at - 2) : at] + words[at + 1 : at + 3])


def add_stripes(word, stripes):
    total = Counter()
    for stripe in stripes:
        total.update(stripe)
    yield word, total


class Node(NamedTuple):
    rank: float
    links: list[int]


def spread(page, node):
    yield page, node
    for link in node.links:
        yield link, node.rank / len(node.links)


def parse_and_spread(offset, line):
    page, *links = map(int, line.split())
    yield from spread(page, Node(1.0, links))


def gather(page, values):
    links, total = [], 0.0
    for value in values:
        if isinstance(value, Node):
            links = value.links
        else:
            total += value
    yield page, Node(0.15 + 0.85 * total, links)


def gather_millionths(page, values):
    """Rounded, as the order of a sum shows in a float's last digits."""
    for _, node in gather(page, values):
        yield page, round(node.rank * 1e6)


def page_rank(job, source, output, rounds=10):
    stored = job.replace(output_format=SequenceFileOutputFormat())
    graph = stored.replace(mapper=parse_and_spread).run(source)
    for _ in range(rounds - 2):
        graph = stored.run(graph)
    job.replace(reducer=gather_millionths).run(graph, output)


counting = Job(reducer=add, combiner=add, output_types=(Text, IntWritable))
job = counting.replace(mapper=words)
JOBS = {
    "count": job,
    "count-uncombined": job.replace(combiner=None),
    "amounts": counting.replace(mapper=amounts),
    "first-bytes": counting.replace(mapper=first_bytes),
    "lengths": counting.replace(mapper=lengths),
    "with-length": Job(mapper=with_length, output_types=(Text, IntWritable)),
    "sort": Job(mapper=line_as_key),
    "hot-key": Job(mapper=one_key, reducer=total_length),
    "dearest": Job(
        mapper=purchases,
        reducer=dearest,
        partitioner=lambda key, value, reducers: ord(key.customer[-1]) % reducers,
        sort_key=lambda key: (key.customer, -key.amount),
        group_key=lambda key: key.customer,
    ),
    "join": Job(mapper=Tag, reducer=join),
    "pack": Job(mapper=NameFiles),
    "stripes": Job(mapper=neighbours, combiner=add_stripes, reducer=add_stripes),
    "page-rank": Job(mapper=spread, reducer=gather, map_output_types=(int, Node | float)),
}

if __name__ == "__main__":
    name, input_format, output_format, source, output, *settings = sys.argv[1:]
    chosen = JOBS[name].replace(
        input_format=getattr(mrlab, f"{input_format}InputFormat")(),
        output_format=getattr(mrlab, f"{output_format}OutputFormat")(),
        conf=dict(setting.split("=") for setting in settings),
    )
    (page_rank if name == "page-rank" else Job.run)(chosen, source, output)
