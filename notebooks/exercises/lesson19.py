"""Graphs and iteration."""

from collections.abc import Iterator
from math import dist
from statistics import fmean
from typing import Any

from mrlab import Job
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.data import patterns
from mrlab.course.exercises.common import Pair


def _offer(name: str, page: tuple[int, str]) -> Iterator[Pair]:
    clicks, links = page
    yield name, page
    if clicks >= 0:
        yield from ((link, (clicks + 1, "")) for link in links.split())


def _nearest(name: str, values: Any) -> Iterator[Pair]:
    clicks, links = zip(*values)
    yield name, (min((some for some in clicks if some >= 0), default=-1), "".join(links))


def search(links: dict[str, list[str]]) -> list[int]:
    """The records that each round of the lesson's search shuffles. Here -1 clicks is a page not yet reached."""
    pages = sorted((name, (0 if name == "home" else -1, " ".join(some))) for name, some in links.items())
    shuffled, before = [], None
    while pages != before:
        run = run_on(Job(mapper=_offer, reducer=_nearest), pages)
        before, pages = pages, run.records()
        shuffled.append(run.counters["REDUCE_INPUT_RECORDS"])
    return shuffled


def _search_a_row() -> list[int]:
    shuffled = search({"home": ["a"], "a": ["b"], "b": ["c"], "c": ["d"], "d": []})
    return [len(shuffled), shuffled[-1]]


def _sites() -> list[Case]:
    texts = ["a\tb\nb\t\n", data.sample("site").text, patterns.links(6, 1), patterns.links(12, 2)]
    return [{"text": text} for text in texts]


def _clusters() -> list[Case]:
    return [
        {"text": "0 0\n2 0\n4 2\n", "centres": [(1.0, 0.0), (3.0, 0.0)]},
        {"text": "0 0\n1 1\n", "centres": [(50.0, 50.0), (3.0, 3.0), (0.0, 5.0)]},
        {"text": "0 0\n0 2\n0 3\n0 9\n", "centres": [(0.0, 0.0), (0.0, 2.0)]},
        {"text": patterns.points(12, 1), "centres": [(0.0, 0.0), (1.0, 2.0), (2.0, 1.0)]},
        {"text": patterns.points(30, 2), "centres": [(9.5, 9.0), (99.0, 0.0), (11.0, 9.0), (10.0, 12.5)]},
    ]


def _rounded(point: Any) -> tuple[float, ...]:
    return tuple(round(number, 6) for number in point)


def _one_round(job: Job, text: str, centres: list[Pair]) -> list[Pair]:
    run = run_on(job.replace(conf={"centres": centres}, reducers=2), text)
    return sorted((place, _rounded(centre)) for place, centre in run.records())


def _settled(driver: Any, text: str, centres: list[Pair]) -> dict[str, Any]:
    points, rounds = [tuple(map(float, line.split())) for line in text.splitlines()], []

    def run_round(centres: list[Pair]) -> list[Pair]:
        rounds.append(centres)
        clusters: dict[int, list[Any]] = {}
        for point in points:
            place = min(range(len(centres)), key=lambda at: dist(point, centres[at]))
            clusters.setdefault(place, []).append(point)
        return [(place, tuple(map(fmean, zip(*some)))) for place, some in clusters.items()]

    return {"centres": list(map(_rounded, driver(run_round, centres))), "rounds": len(rounds)}


EXERCISES = [
    Predict(
        name="search-rounds",
        stub="numbers = ...  # [rounds, records that the last one shuffles]",
        answer=_search_a_row,
        hints=[
            "Each round finds one page. How does the driver learn that there are no more?",
            "Every page sends itself, and every page that has been reached sends one message along each link.",
        ],
        why="Four rounds find a page each, and a fifth finds none. It shuffles 5 pages and 4 messages.",
    ),
    Repair(
        name="turn-links-round",
        stub="""
            def linked_from(offset, line):
                name, *links = line.split()
                for link in links:
                    yield link, name


            def list_sources(name, sources):
                yield name, sorted(sources)


            turn = Job(mapper=linked_from, reducer=list_sources)
        """,
        model="""
            def linked_from(offset, line):
                name, *links = line.split()
                yield name, None
                for link in links:
                    yield link, name


            def list_sources(name, sources):
                yield name, sorted(source for source in sources if source is not None)


            turn = Job(
                mapper=linked_from,
                reducer=list_sources,
                map_output_types=(str, str | None),
                output_types=(str, list[str]),
            )
        """,
        cases=_sites,
        run=lambda job, text: sorted(run_on(job.replace(reducers=2), text).records()),
        hints=[
            "There is a reduce call only for a key that some mapper yields.",
            "Let each page send itself a message that is no link, such as `None`, and leave that out of the list. "
            "The values are then `str | None`.",
        ],
        why="A page that gets no message gets no reduce call, so every page must write to itself.",
    ),
    Write(
        name="k-means-round",
        stub="""
            class NearestCentre(Mapper):
                def map(self, offset, line):
                    x, y = map(float, line.split())
                    yield ..., ...


            def move_centre(place, points):
                yield ..., ...


            k_means = Job(mapper=NearestCentre, reducer=move_centre)
        """,
        model="""
            class NearestCentre(Mapper):
                def map(self, offset, line):
                    x, y = map(float, line.split())
                    far = [(x - cx) ** 2 + (y - cy) ** 2 for cx, cy in self.context.conf["centres"]]
                    yield far.index(min(far)), (x, y)


            def move_centre(place, points):
                xs, ys = zip(*points)
                yield place, (sum(xs) / len(xs), sum(ys) / len(ys))


            k_means = Job(mapper=NearestCentre, reducer=move_centre)
        """,
        cases=_clusters,
        run=_one_round,
        hints=[
            "The points of one centre must meet, so the key is that centre's place in the list.",
            "The nearest has the least `(x - cx) ** 2 + (y - cy) ** 2`. The reducer can read its points only once.",
        ],
        why="Only the few centres change from round to round, and yet each round reads every point again.",
    ),
    Write(
        name="k-means-driver",
        stub="""
            def settle(run_round, centres):
                return ...
        """,
        model="""
            def settle(run_round, centres):
                while True:
                    means = dict(run_round(centres))
                    moved = [means.get(place, centre) for place, centre in enumerate(centres)]
                    if moved == centres:
                        return centres
                    centres = moved
        """,
        cases=_clusters,
        run=_settled,
        hints=[
            "The records are in no fixed order, and an empty centre has none. Look each up in `dict(records)`.",
            "Make the new list of centres. If it equals the old one, return it. If not, run another round with it.",
        ],
        why="The loop and the test for the end are in the driver. MapReduce itself runs only one round.",
    ),
]
