"""For each kind of finding, the fix is applied as it is written, and then the answer is right."""

import re
import zlib
from collections import Counter

import pytest
from diagnosed import Share, add, examined, mean, neighbours, report_on, tally_of_a_class, words

from mrlab import (
    FileInputFormat,
    InlineText,
    Job,
    Mapper,
    MRLabError,
    Reducer,
    SequenceFileOutputFormat,
    TextInputFormat,
    WholeFileInputFormat,
    diagnose,
)
from mrlab.judge.rules import RULES

TEXT = "ox ant ox\nbee ox\nant cat\n"
COUNTS = [("ant", 2), ("bee", 1), ("cat", 1), ("ox", 3)]
SALES = "a 3\nb 1\na 1\nb 5\na 8\nc 2\n"
TOTALS = [("a", 12), ("b", 6), ("c", 2)]
COUNT = Job(mapper=words, reducer=add)
CASES = {}


def case(rule, text=TEXT):
    """The function gives a faulty job, words of the fix, the job as the fix has it, and the right answer.

    Where the fix is code, that stands for the mended job: it is cut from the report and run.
    """

    def register(function):
        CASES[function.__name__] = rule, text, function
        return function

    return register


def sales(offset, line):
    yield line[0], int(line[2:])


def priced(offset, line):
    yield (line[0], int(line[2:])), int(line[2:])


def shop_of(key):
    return key[0]


def add_by_shop(key, values):
    yield key[0], sum(values)


@case("combiner-result", SALES)
def mean_of_means():
    def with_count(offset, line):
        yield line[0], (int(line[2:]), 1)

    def merge(key, values):
        yield key, tuple(map(sum, zip(*values)))

    def divide(key, values):
        for _, (total, count) in merge(key, values):
            yield key, total / count

    faulty = Job(mapper=lambda offset, line: [(line[0], float(line[2:]))], combiner=mean, reducer=mean)
    mended = Job(mapper=with_count, combiner=merge, reducer=divide)
    return faulty, "yield (sum, count) from the mapper on", mended, [("a", 4.0), ("b", 3.0), ("c", 2.0)]


@case("combiner-key")
def shouting_combiner():
    def shout(word, counts):
        yield word.upper(), sum(counts)

    answer = [(word.upper(), count) for word, count in COUNTS]
    return (
        COUNT.replace(combiner=shout),
        "change it in the reducer",
        COUNT.replace(combiner=add, reducer=shout),
        answer,
    )


@case("combiner-types")
def combiner_of_text():
    def as_text(word, counts):
        yield word, str(sum(map(int, counts)))

    faulty = COUNT.replace(combiner=as_text, reducer=as_text)
    answer = [(word, str(count)) for word, count in COUNTS]
    return faulty, "convert only in the reducer", faulty.replace(combiner=add), answer


@case("scattered-group", SALES)
def named_group_key():
    return (
        Job(mapper=priced, reducer=add_by_shop, group_key=shop_of, reducers=3),
        "shop_of(key)",
        None,
        TOTALS,
    )


@case("scattered-group", SALES)
def lambda_for_group_key():
    return (
        Job(mapper=priced, reducer=add_by_shop, group_key=lambda k: k[0], reducers=3),
        "key[0]",
        None,
        TOTALS,
    )


@case("broken-group", SALES)
def sorted_by_price():
    job = Job(mapper=priced, reducer=add_by_shop, group_key=shop_of, sort_key=lambda key: key[1])
    return job.replace(partitioner=lambda key, value, reducers: 0), "shop_of(key)", None, TOTALS


@case("sort-unrepeatable")
def sorted_by_hash():
    mended = COUNT.replace(sort_key=lambda word: zlib.crc32(word.encode()))
    return COUNT.replace(sort_key=hash), "on the key alone", mended, COUNTS


@case("value-order", SALES)
def joined_values():
    def joined(order):
        return Job(mapper=sales, reducer=lambda key, values: [(key, " ".join(map(str, order(values))))])

    return joined(list), "Sort the values", joined(sorted), [("a", "1 3 8"), ("b", "1 5"), ("c", "2")]


@case("partition-range")
def no_remainder():
    faulty = COUNT.replace(reducers=2, partitioner=lambda word, one, reducers: len(word))
    return (
        faulty,
        "`% reducers`",
        faulty.replace(partitioner=lambda w, one, reducers: len(w) % reducers),
        COUNTS,
    )


@case("partition-range/no-number")
def no_last_return():
    def forgetful(word, one, reducers):
        if word < "c":
            return 0

    faulty = COUNT.replace(reducers=2, partitioner=forgetful)
    mended = faulty.replace(partitioner=lambda word, one, reducers: (0 if word < "c" else 1) % reducers)
    return faulty, "with a `return`", mended, COUNTS


@case("partition-hash")
def pythons_hash():
    return (
        COUNT.replace(reducers=3, partitioner=lambda word, one, n: hash(word) % n),
        "Hadoop's hash",
        None,
        COUNTS,
    )


@case("partition-unrepeatable")
def first_come():
    seen = {}
    faulty = COUNT.replace(reducers=2, partitioner=lambda word, one, n: seen.setdefault(word, len(seen) % n))
    return (
        faulty,
        "from the key alone",
        faulty.replace(partitioner=lambda word, one, n: len(word) % n),
        COUNTS,
    )


@case("leaked-state")
def tally_of_the_class():
    Shared = tally_of_a_class()

    class Own(Shared):
        def setup(self):
            self.counts = Counter()

    return COUNT.replace(mapper=Shared), "create it in `setup()`", COUNT.replace(mapper=Own), COUNTS


@case("leaked-state")
def distinct_by_a_set():
    seen = set()

    def new_words(offset, line):
        for word in line.split():
            if word not in seen:
                seen.add(word)
                yield word, 1

    mended = COUNT.replace(reducer=lambda word, ones: [(word, 1)])
    return Job(mapper=new_words), "let a reducer finish", mended, [(word, 1) for word, _ in COUNTS]


def total_inside(word, counts):
    total = 0
    for count in counts:
        total += count
    yield word, total


total = 0


def total_outside(word, counts):
    global total
    for count in counts:
        total += count
    yield word, total


@case("leaked-state/total")
def global_total():
    return (
        COUNT.replace(reducer=total_outside),
        "inside `reduce`",
        COUNT.replace(reducer=total_inside),
        COUNTS,
    )


@case("reducer-count/total")
def total_on_self():
    class Adding(Reducer):
        def setup(self):
            self.total = 0

        def reduce(self, word, counts):
            self.total += sum(counts)
            yield word, self.total

    return COUNT.replace(reducer=Adding), "inside `reduce`", COUNT.replace(reducer=total_inside), COUNTS


@case("unrepeatable", "a ox\na ant\na ox\na bee\n")
def set_in_braces():
    def joined(order):
        return Job(
            mapper=lambda offset, line: [(line[0], line[2:])],
            reducer=lambda key, values: [(key, " ".join(order({x for x in values})))],
        )

    return joined(list), "sort a set before you join it", joined(sorted), [("a", "ant bee ox")]


@case("split-size", "name\nox\nant\nox\n")
def header_of_each_split():
    class SkipsFirst(Mapper):
        def run(self, records):
            next(records)
            yield from ((line, 1) for _, line in records)

    mended = COUNT.replace(mapper=lambda offset, line: [] if offset == 0 else [(line, 1)])
    return COUNT.replace(mapper=SkipsFirst), "`offset == 0`", mended, [("ant", 1), ("ox", 2)]


@case("record-reader")
def reader_of_the_whole_file():
    class Careless(FileInputFormat):
        def create_record_reader(self, split, context):
            yield from enumerate(split.path.read_text("utf-8").splitlines())

    class Whole(Careless):
        def is_splitable(self, path):
            return False

    mended = COUNT.replace(input_format=Whole())
    return COUNT.replace(input_format=Careless()), "`is_splitable` return False", mended, COUNTS


@case("reducer-count")
def commonest_word():
    class Commonest(Reducer):
        def run(self, groups):
            yield from Counter({word: sum(counts) for word, counts in groups}).most_common(1)

    return COUNT.replace(reducer=Commonest, reducers=3), "`reducers=1`", None, [("ox", 3)]


SHARES = [(("ant", "cat"), 0.5), (("ant", "ox"), 0.5), (("bee", "ox"), 1.0), (("ox", "ant"), 1.0)]


@case("reducer-count/first-field")
def order_inversion():
    return Job(mapper=neighbours, reducer=Share, reducers=3), "Partition on `key[0]`", None, SHARES


@case("counters", "".join(f"{number}a\n" for number in range(120)))
def counter_for_each_line():
    class Counting(Mapper):
        def map(self, offset, line):
            self.context.counter("lines", line).increment()

    return Job(mapper=Counting), "yield pairs instead", COUNT, sorted((f"{n}a", 1) for n in range(120))


@case("error", SALES + "\n")
def blank_line():
    mended = Job(mapper=lambda offset, line: sales(offset, line) if line else [], reducer=add)
    return mended.replace(mapper=sales), "Mend what the error names", mended, TOTALS


def pasted(fix):
    """The keywords that a fix spells out, in a notebook that has only the learner's own names."""
    names = {"shop_of": shop_of}
    for statement in re.findall("`(from .*?)`", fix):
        exec(statement, names)
    return eval(f"dict({re.search(r'`([a-z_]+=.*?)`', fix)[1]})", names)


def on_a_cluster(job, text):
    small = job.input_format.replace(max_split_size=max(5, len(text) // 4))
    return sorted(job.replace(input_format=small).run(InlineText(text)).records())


@pytest.mark.parametrize("name", CASES)
def test_the_fix_as_written_gives_the_right_answer(name):
    rule, text, make = CASES[name]
    faulty, phrase, mended, answer = make()
    [finding] = examined(faulty, InlineText(text)).findings
    assert (finding.kind, finding.title) == (rule.partition("/")[0], RULES[rule].title)
    assert phrase in finding.fix
    mended = mended or faulty.replace(**pasted(finding.fix))
    assert on_a_cluster(mended, text) == answer
    assert examined(mended, InlineText(text)).findings == []


def test_a_loop_that_cannot_end_is_a_finding_and_its_fix_ends_it(monkeypatch):
    def letters(step):
        def mapper(offset, line):
            at = 0
            while at < len(line):
                at += step
            yield line, at

        return Job(mapper=mapper)

    with monkeypatch.context() as patch:
        patch.setattr("mrlab.diagnosis.examine.ENDLESS", 1)
        [finding] = diagnose(letters(0), InlineText("ox\n")).findings
    assert finding.title == RULES["error/stopped"].title
    assert "must change inside it" in finding.fix and "mapper, line" in str(finding)
    assert on_a_cluster(letters(1), "ox\n") == [("ox", 2)]


def test_every_kind_of_finding_has_a_case():
    assert {rule for rule, _, _ in CASES.values()} | {"error/stopped"} == set(RULES)


def test_what_an_earlier_run_left_is_not_shown_as_a_new_process():
    job = COUNT.replace(reducer=total_outside)
    before = str(examined(job, InlineText(TEXT)))
    job.run(InlineText(TEXT))
    left = total
    report = diagnose(job, InlineText(TEXT))
    assert str(report) == before and total == left > 0
    assert "earlier calls" in report.findings[0].title


def test_order_inversion_with_one_reducer_is_told_its_partitioner():
    job = Job(mapper=neighbours, reducer=Share)
    [advice] = examined(job, InlineText(TEXT)).advice
    assert "key[0]" in advice and "top ten" not in advice
    assert on_a_cluster(job.replace(reducers=3, **pasted(advice)), TEXT) == SHARES


def test_a_ranking_is_no_fault_and_is_not_drawn_green():
    class Ranking(Reducer):
        def run(self, groups):
            yield from ((word, rank) for rank, (word, _) in enumerate(groups))

    report = report_on(TEXT, mapper=words, reducer=Ranking)
    assert report.findings == [] and "earlier calls" in report.advice[0]
    green = "40,160,90"
    assert green not in report._repr_html_()
    assert green in examined(COUNT, InlineText(TEXT))._repr_html_()


def test_a_combiner_never_meets_the_records_of_two_map_tasks():
    class Postings(Mapper):
        def map(self, offset, line):
            yield from ((word, (self.context.path.name, 1)) for word in line.split())

    def of_one_document(word, postings):
        documents, counts = zip(*postings)
        yield word, (documents[0], sum(counts))

    def index(word, postings):
        counts = Counter()
        for document, count in postings:
            counts[document] += count
        yield word, str(sorted(counts.items()))

    job = {"mapper": Postings, "combiner": of_one_document, "reducer": index}
    assert report_on({"a": TEXT, "b": TEXT}, **job).findings == []
    assert (
        report_on({"a": TEXT, "b": TEXT}, input_format=TextInputFormat(max_split_size=9), **job).findings
        == []
    )


def test_the_job_that_packs_small_files_is_not_told_to_pack_them():
    class Named(Mapper):
        def map(self, nothing, data):
            yield self.context.path.name, data

    files = {f"{number}.txt": "hi" for number in range(12)}
    job = {"mapper": Named, "input_format": WholeFileInputFormat()}
    assert report_on(files, output_format=SequenceFileOutputFormat(), **job).advice == []
    assert [advice.kind for advice in report_on(files, **job).advice] == ["small-files"]


def test_input_that_cannot_be_read_is_an_error():
    with pytest.raises(MRLabError, match="(?i)utf-8"):
        diagnose(COUNT, InlineText("中文\n".encode("gbk")))
