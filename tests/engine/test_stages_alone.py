"""Each stage, called by itself on ordinary Python. Figures marked "Hadoop" are those of Hadoop 3.5.0."""

import heapq
import random
from collections import defaultdict
from io import BytesIO
from itertools import count, islice
from operator import itemgetter

import pytest
from engine_kit import add, words

from mrlab.stages.buffer import fill_buffer
from mrlab.stages.combine import combine, combines_at_merge, combines_at_spill
from mrlab.stages.group import group
from mrlab.stages.map import map_records
from mrlab.stages.merge import first_pass_size, merge, merge_in_passes
from mrlab.stages.partition import deal, hash_partition, range_partition
from mrlab.stages.read import READ_AHEAD, read_fixed, read_lines
from mrlab.stages.reduce import reduce_groups
from mrlab.stages.shuffle import fetch
from mrlab.stages.sort import gather, records_of, sort
from mrlab.stages.split import combine_files, cut_into_pieces, split_by_lines, split_file
from mrlab.stages.write import sequence_records, text_lines

first = itemgetter(0)


@pytest.mark.parametrize("size, lengths", [(0, [0]), (110, [110]), (111, [100, 11]), (210, [100, 110])])
def test_the_last_split_may_be_a_tenth_too_long(size, lengths):
    assert [length for _, length in split_file(size, 100)] == lengths  # Hadoop


def test_line_splits_start_one_byte_early():
    assert list(split_by_lines(8, [0, 2, 4, 6], 3)) == [(0, 5), (5, 2)]
    assert list(split_by_lines(0, [], 1)) == []


def test_small_files_are_cut_in_halves_and_packed():
    sizes = {"a": 17, "none": 0, "b": 51, "c": 34, "d": 68}
    pieces = [(name, *piece) for name, size in sizes.items() for piece in cut_into_pieces(size, 40)]
    lengths = [[length for _, _, length in split] for split in combine_files(pieces, 40)]
    assert lengths == [[17, 25], [26, 34], [34, 34], [0]]  # Hadoop


def test_a_split_owns_the_lines_that_start_after_its_first_byte():
    file = BytesIO(b"a\r\nb\rc\n\nd")
    offsets = [[offset for offset, _ in read_lines(file, *split)] for split in split_file(9, 2)]
    assert offsets == [[0], [3], [5], [7, 8], []]  # Hadoop


@pytest.mark.parametrize("cut", range(1, 14))
def test_every_line_is_read_once_wherever_the_cut_falls(cut):
    file = BytesIO("ant\n蜂\r\ncat\n".encode())
    assert [*read_lines(file, 0, cut), *read_lines(file, cut, 13 - cut)] == [
        (0, "ant"),
        (4, "蜂"),
        (9, "cat"),
    ]


def test_a_crlf_is_one_line_end_even_between_two_reads():
    file = BytesIO(b"x" * (READ_AHEAD - 1) + b"\r\ny")
    assert [offset for offset, _ in read_lines(file, 0, 10**6)] == [0, READ_AHEAD + 1]


def test_a_split_owns_the_fixed_records_that_start_in_it():
    file = BytesIO(bytes(16))
    offsets = [[offset for offset, _ in read_fixed(file, *split, 4)] for split in split_file(16, 6)]
    assert offsets == [[0, 4], [8], [12]]  # Hadoop


def test_mapping_takes_a_record_only_when_it_needs_one():
    endless = ((offset, "to be") for offset in count())
    assert list(islice(map_records(words, endless), 3)) == [("to", 1), ("be", 1), ("to", 1)]
    assert next(endless)[0] == 2


def test_partitions():
    assert hash_partition(-1, 10) == 2147483647 % 10
    assert [range_partition(key, [10, 20]) for key in (9, 10, 19, 20)] == [0, 1, 1, 2]
    assert deal("abc", [1, 1, 0], 3) == [["c"], ["a", "b"], []]


def spills(sizes, capacity):
    buffer = defaultdict(list)
    records = (("k", size, size) for size in sizes)
    return [buffer["k"][1::2] for _ in fill_buffer(buffer, records, lambda key, value: key, capacity)]


def test_the_record_that_finds_the_limit_opens_the_next_spill():
    assert list(map(len, spills([16] * 60_000, 2**20))) == [26214, 26214, 7572]  # Hadoop


def test_a_record_larger_than_the_buffer_spills_alone():
    assert spills([1, 500, 2, 3], 100) == [[1], [500], [2, 3]]
    assert (combines_at_spill(516, 100), combines_at_spill(100, 100)) == (False, True)
    assert spills([], 100) == []


def test_a_sort_keeps_the_order_of_values():
    gather([("b", 3), ("a", 2), ("b", 1)], found := defaultdict(list))
    items = sort(found.items(), first)
    assert list(records_of(items)) == [("a", 2), ("b", 3), ("b", 1)]


def test_combining():
    assert list(combine(add, [("a", [1, 2]), ("b", [5])])) == [("a", 3), ("b", 5)]
    assert [combines_at_merge(spills, min_spills=0) for spills in (1, 2)] == [False, True]


@pytest.mark.parametrize("seed", range(20))
def test_a_merge_is_pythons_own_ties_included(seed):
    rng = random.Random(seed)
    runs = [
        sorted((rng.randrange(5), object) for _ in range(rng.randrange(6))) for _ in range(rng.randrange(6))
    ]
    runs = [[(key, object()) for key, _ in run] for run in runs]
    assert list(merge(runs, first)) == list(heapq.merge(*runs, key=first))


def test_a_merge_reads_only_the_fronts():
    assert list(islice(merge([count(0, 2), count(1, 2)], int), 5)) == [0, 1, 2, 3, 4]


def test_every_pass_but_the_first_is_full():
    taken = []
    left = merge_in_passes([1] * 23, 10, lambda runs: taken.append(len(runs)) or sum(runs), size=int)
    assert (taken, left) == ([5, 10], [1] * 8 + [5, 10])
    assert first_pass_size(19, 10) == 10


def test_a_reducer_fetches_its_own_partition_of_every_map():
    assert fetch(["ab", "cd", "ef"], 1) == ["b", "d", "f"]


def test_only_neighbours_are_grouped():
    assert [(key, len(list(run))) for key, run in group("aabba", str)] == [("a", 2), ("b", 2), ("a", 1)]


def test_a_reducer_may_yield_nothing_or_much():
    groups = [("a", 0), ("b", 2)]
    assert list(reduce_groups(lambda key, n: [(key, None)] * n, groups)) == [("b", None), ("b", None)]


def test_text_leaves_out_a_missing_side_but_not_an_empty_one():
    assert list(text_lines([("k", ""), (None, "v"), (None, None)], ",")) == ["k,\n", "v\n"]


def test_a_sync_comes_before_the_record_that_finds_the_interval_passed():
    record = bytes.fromhex("00000006 00000002 0161 00000001")  # Hadoop
    written = sequence_records([(b"\x01a", b"\0\0\0\1")] * 4, b"M" * 16, header_size=90, sync_interval=100)
    assert b"".join(written) == record + b"\xff" * 4 + b"M" * 16 + record * 3
