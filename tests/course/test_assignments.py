"""A course's standard assignments, written as a textbook has them. Each answer is worked out without the engine."""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations, permutations
from math import dist
from random import Random
from statistics import fmean
from typing import NamedTuple

import pytest

from mrlab import (
    HashPartitioner,
    InlineRecords,
    InlineText,
    Input,
    Job,
    KeyValueTextInputFormat,
    Mapper,
    MultipleOutputs,
    Reducer,
    TextInputFormat,
)
from mrlab.course import data
from mrlab.course.data import patterns, tables

# Several map tasks, each with several spills, and several reducers.
SPREAD = Job(input_format=TextInputFormat(max_split_size=300), sort_buffer=1500, reducers=3)
TEXT = "alone\n" + data.words(50)  # Its first stripe is empty.
LINKS = {"end": []} | {
    name: some for name, *some in map(str.split, ("start home end\n" + patterns.links(25, 3)).splitlines())
}


def add(key, counts):
    yield key, sum(counts)


def by_first_field(key, value, reducers):
    return HashPartitioner()(key[0], value, reducers)


def as_dict(run):
    records = run.records()
    assert len(dict(records)) == len(records), "a key came twice"
    return dict(records)


def co_occurrences():
    return Counter(pair for line in TEXT.splitlines() for pair in permutations(line.split(), 2))


def test_stripes():
    def stripes(offset, line):
        words = line.split()
        for at, word in enumerate(words):
            yield word, Counter(words[:at] + words[at + 1 :])

    def add_stripes(word, rows):
        total = Counter()
        for row in rows:
            total.update(row)
        yield word, total

    expected = {word: {} for word in TEXT.split()}
    for (word, other), count in co_occurrences().items():
        expected[word][other] = count
    job = SPREAD.replace(mapper=stripes, combiner=add_stripes, reducer=add_stripes)
    assert as_dict(job.run(InlineText(TEXT))) == expected


def test_relative_frequency_by_order_inversion():
    def pairs(offset, line):
        for word, other in permutations(line.split(), 2):
            yield (word, other), 1
            yield (word, "*"), 1

    class Divide(Reducer):
        def reduce(self, pair, counts):
            if pair[1] == "*":
                self.total = sum(counts)
            else:
                yield pair, sum(counts) / self.total

    counts = co_occurrences()
    totals = Counter(word for word, other in counts.elements())
    job = SPREAD.replace(mapper=pairs, combiner=add, reducer=Divide, partitioner=by_first_field)
    assert as_dict(job.run(InlineText(TEXT))) == {pair: n / totals[pair[0]] for pair, n in counts.items()}


class Node(NamedTuple):
    rank: float
    links: list[str]


def test_pagerank_with_the_rank_of_dead_ends_shared_among_all():
    def share_out(name, node):
        yield name, node
        for link in node.links:
            yield link, node.rank / len(node.links)

    class Gather(Reducer):
        def reduce(self, name, values):
            shares = self.context.conf["stranded"] / len(LINKS)
            for value in values:
                if isinstance(value, Node):
                    links = value.links
                else:
                    shares += value
            rank = 0.15 / len(LINKS) + 0.85 * shares
            if not links:
                self.context.counter("Rank", "stranded").increment(round(rank * 1e15))
            yield name, Node(rank, links)

    job = SPREAD.replace(mapper=share_out, reducer=Gather, map_output_types=(str, Node | float))
    graph = InlineRecords((name, Node(1 / len(LINKS), links)) for name, links in LINKS.items())
    stranded = sum(not links for links in LINKS.values()) / len(LINKS)
    ranks = dict.fromkeys(LINKS, 1 / len(LINKS))
    for _ in range(6):
        graph = job.replace(conf={"stranded": stranded}).run(graph)
        stranded = graph.counters["Rank", "stranded"] / 1e15
        ranks = {to: sum(rank * chance_of_step(at, to) for at, rank in ranks.items()) for to in LINKS}
    assert {name: node.rank for name, node in as_dict(graph).items()} == pytest.approx(ranks, abs=1e-12)


def chance_of_step(at, to):
    """An entry of the random surfer's matrix."""
    choices = LINKS[at] or list(LINKS)
    return 0.15 / len(LINKS) + 0.85 * choices.count(to) / len(choices)


class Town(NamedTuple):
    distance: int | None
    roads: dict[str, int]


@pytest.mark.parametrize("longest_road", [1, 9])
def test_breadth_first_search_finds_what_dijkstra_does(longest_road):
    def offer(name, town):
        yield name, town
        if town.distance is not None:
            for other, length in town.roads.items():
                yield other, town.distance + length

    class Nearest(Reducer):
        def reduce(self, name, values):
            values = list(values)
            [town] = [value for value in values if isinstance(value, Town)]
            best = min((value for value in values if isinstance(value, int)), default=None)
            if best is not None and (town.distance is None or best < town.distance):
                self.context.counter("Towns", "nearer").increment()
                town = Town(best, town.roads)
            yield name, town

    chance = Random(1)
    roads = {name: {link: chance.randint(1, longest_road) for link in links} for name, links in LINKS.items()}
    job = SPREAD.replace(mapper=offer, reducer=Nearest, map_output_types=(str, Town | int))
    run = job.run(InlineRecords((name, Town(0 if name == "start" else None, roads[name])) for name in roads))
    while run.counters["Towns", "nearer"]:
        run = job.run(run)

    expected, waiting = dict.fromkeys(roads), [(0, "start")]
    while waiting:
        distance, name = heapq.heappop(waiting)
        if expected[name] is None:
            expected[name] = distance
            for other, length in roads[name].items():
                heapq.heappush(waiting, (distance + length, other))
    assert None in expected.values() and len(set(expected.values())) > 4
    assert {name: town.distance for name, town in as_dict(run).items()} == expected


def test_k_means_with_its_centres_as_side_data(tmp_path):
    def parse(line):
        return [float(number) for number in line.split()]

    class Assign(Mapper):
        def setup(self):
            self.centres = list(map(parse, self.context.files["centres"].read_text("utf-8").splitlines()))

        def map(self, offset, line):
            distances = [dist(parse(line), centre) for centre in self.centres]
            yield distances.index(min(distances)), (parse(line), 1)

    def add_up(cluster, partial_sums):
        sums, counts = zip(*partial_sums)
        yield cluster, (list(map(sum, zip(*sums))), sum(counts))

    def average(cluster, partial_sums):
        for _, (sums, count) in add_up(cluster, partial_sums):
            yield cluster, [one / count for one in sums]

    text, file = patterns.points(150), tmp_path / "centres"
    points = list(map(parse, text.splitlines()))
    centres, before, expected = points[:3], None, points[:3]
    while centres != before:
        file.write_text("".join(f"{x} {y}\n" for x, y in centres), encoding="utf-8")
        run = SPREAD.replace(mapper=Assign, combiner=add_up, reducer=average, files=[file]).run(
            InlineText(text)
        )
        before, centres = centres, [centre for _, centre in sorted(run.records())]

        nearest = [
            min((dist(point, centre), at) for at, centre in enumerate(expected))[1] for point in points
        ]
        clusters = ([point for point, its in zip(points, nearest) if its == at] for at in range(3))
        expected = [list(map(fmean, zip(*cluster))) for cluster in clusters]
        assert centres == expected  # Sums of whole numbers are exact in any order.
    assert centres != points[:3]


def test_friend_recommendation():
    def introduce(offset, line):
        person, *friends = line.split()
        for friend in friends:
            yield person, (friend, None)
        for one, other in permutations(friends, 2):
            yield one, (other, person)

    def recommend(person, values):
        shared = defaultdict(list)
        for other, through in values:
            shared[other].append(through)
        strangers = [(other, sorted(through)) for other, through in shared.items() if None not in through]
        yield person, sorted(strangers, key=lambda one: (-len(one[1]), one[0]))[:3]

    text = patterns.friends(40)
    friends = {person: set(some) for person, *some in map(str.split, text.splitlines()) if some}
    ranked = {person: [] for person in friends}
    for one, other in combinations(friends, 2):
        if other not in friends[one] and (shared := sorted(friends[one] & friends[other])):
            ranked[one].append((-len(shared), other, shared))
            ranked[other].append((-len(shared), one, shared))
    job = SPREAD.replace(mapper=introduce, reducer=recommend, map_output_types=(str, (str, str | None)))
    expected = {person: [entry[1:] for entry in sorted(some)[:3]] for person, some in ranked.items()}
    assert as_dict(job.run(InlineText(text))) == expected


class Product(NamedTuple):
    name: str


class Sale(NamedTuple):
    amount: int


def test_a_join_of_two_kinds_of_input():
    def products(product_id, name):
        yield product_id, Product(name)

    def sales(offset, line):
        amount, product_id = line.split(",")
        yield product_id, Sale(int(amount))

    def join(product_id, rows):
        rows = list(rows)
        name = next((row.name for row in rows if isinstance(row, Product)), None)
        yield product_id, (name, sorted(row.amount for row in rows if isinstance(row, Sale)))

    chance = Random(2)
    names = {"p1": "tea", "p10": "雨伞", "p2": "pen", "unsold": "salt"}
    sold = [(chance.randint(1, 9), chance.choice(["p1", "p10", "p2", "unknown"])) for _ in range(120)]
    job = SPREAD.replace(
        reducer=join, map_output_types=(str, Product | Sale), output_types=(str, (str | None, list[int]))
    )
    run = job.run(
        [
            Input(
                InlineText("".join(f"{id}\t{names[id]}\n" for id in names)),
                products,
                KeyValueTextInputFormat(),
            ),
            Input(InlineText("".join(f"{amount},{id}\n" for amount, id in sold)), sales),
        ]
    )
    assert as_dict(run) == {
        id: (names.get(id), sorted(amount for amount, its in sold if its == id)) for id in [*names, "unknown"]
    }


def test_output_by_station():
    def reading(offset, line):
        station, degrees = line.split("\t")
        yield station, int(degrees)

    text = tables.weather(100)
    run = SPREAD.replace(mapper=reading, output_format=MultipleOutputs(lambda station, degrees: station)).run(
        InlineText(text)
    )
    expected = defaultdict(list)
    for line in sorted(text.splitlines()):
        expected[line.split("\t")[0]].append(line)
    files = sorted(
        (part.name.split("-r-")[0], sorted(part.read_text("utf-8").splitlines())) for part in run.parts
    )
    assert files == sorted(expected.items())


@dataclass(frozen=True)
class Flow:
    phone: str
    up: int
    down: int

    def __lt__(self, other):
        return self.up + self.down > other.up + other.down

    def __str__(self):
        return f"{self.phone} used {self.up + self.down}"


def test_a_key_class_with_its_own_order_and_text():
    def flows(offset, line):
        phone, city, up, down = line.split("\t")
        yield Flow(phone, int(up), int(down)), city

    text = data.phone_log(80)
    rows = [line.split("\t") for line in text.splitlines()]
    expected = [f"{phone} used {int(up) + int(down)}\t{city}" for phone, city, up, down in rows]
    run = SPREAD.replace(mapper=flows, reducers=1).run(InlineText(text))
    lines = run.parts[0].read_text("utf-8").splitlines()
    totals = [int(line.split()[2]) for line in lines]
    assert sorted(lines) == sorted(expected)
    assert totals == sorted(totals, reverse=True) and len(set(totals)) < 80
    # Keys that tie, and yet differ, stay apart.
    assert run.counters["REDUCE_INPUT_GROUPS"] == len({(phone, up, down) for phone, _, up, down in rows})
