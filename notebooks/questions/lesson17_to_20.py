"""A question each on a wrong merge, pairs and stripes, the rounds of a search, and named outputs."""

from itertools import chain
from random import Random

from mrlab import Job
from mrlab.course import run_on
from mrlab.course.exercises.common import WORD_COUNT, add
from mrlab.course.exercises.lesson18 import pairs, stripes
from mrlab.course.exercises.lesson19 import search
from mrlab.course.exercises.lesson20 import files_named
from mrlab.course.quiz import Question, listed

ANIMALS = ["ant", "bee", "cat", "fox", "hen"]
GOODS = ["tea", "jam", "egg", "oil", "ham", "pie"]


def wrong_merge(draw: Random) -> Question:
    tasks = [draw.choices(ANIMALS, k=count) for count in (5, 4, 3)]
    files = {f"{number}.txt": " ".join(words) for number, words in enumerate(tasks)}
    broken = WORD_COUNT.replace(stages={"merge": lambda runs, key: chain(*runs)})
    right, wrong = (run_on(job, files).counters["REDUCE_INPUT_GROUPS"] for job in (WORD_COUNT, broken))
    return Question(
        "The stages",
        "A word count has one reducer, and no combiner. Its three map tasks emit these keys, and each spills once.\n\n"
        + "\n".join(f"- Task {number}: {listed(words)}" for number, words in enumerate(tasks)),
        {"Reduce calls": right, "Reduce calls if the merge only put the segments end to end": wrong},
        "Each segment is sorted. A call starts wherever a key differs from the one before it, so without "
        "the merge a key gets a call in each segment, unless it ends one and starts the next.",
        {"tasks": tasks},
    )


def pairs_and_stripes(draw: Random) -> Question:
    baskets = [draw.sample(GOODS, count) for count in (draw.randint(3, 4), 3, 2)]
    text = "".join(" ".join(basket) + "\n" for basket in baskets)
    by_pairs = run_on(Job(mapper=pairs, reducer=add), text).counters
    return Question(
        "Pairs and stripes",
        "A job counts how often each item is in a basket with each other one. `(a, b)` and `(b, a)` are "
        "different pairs. The baskets are:\n\n" + "\n".join(f"- {listed(basket)}" for basket in baskets),
        {
            "Map output records, with pairs": by_pairs["MAP_OUTPUT_RECORDS"],
            "Reduce calls, with pairs": by_pairs["REDUCE_INPUT_GROUPS"],
            "Map output records, with stripes": run_on(Job(mapper=stripes), text).counters[
                "MAP_OUTPUT_RECORDS"
            ],
        },
        "A basket of n items gives n × (n − 1) pairs, or n stripes. There is a call for each different pair.",
        {"baskets": baskets},
    )


def search_rounds(draw: Random) -> Question:
    names = ["home", *"abcde"]
    links = {
        name: sorted(draw.sample([other for other in names if other != name], draw.randint(1, 2)))
        for name in names
    }
    shuffled = search(links)
    return Question(
        "Iteration",
        "A breadth-first search starts at `home`. In each round every page emits itself, and every page that has "
        "been reached emits a message for each of its links. The driver stops after a round that finds no new page.\n\n"
        + "\n".join(f"- {name} links to {listed(some)}" for name, some in links.items()),
        {"Rounds": len(shuffled), "Records that the last round shuffles": shuffled[-1]},
        f"The farthest page that can be reached is {len(shuffled) - 1} from home, and one more round finds nothing. "
        f"The rounds shuffle {listed(shuffled)} records.",
        {"links": links},
    )


def named_outputs(draw: Random) -> Question:
    keys, reducers = sorted(draw.sample("abcdefgh", 5)), draw.randint(2, 3)
    names = dict(zip(keys, draw.sample(["hot", "hot", "hot", "cold", "cold"], 5)))
    return Question(
        "Several outputs",
        f"A job has {reducers} reducers and the default partitioner. The hash of `a` is 128, of `b` 129, and so on. "
        "Through `MultipleOutputs` it writes only these keys, under these names: "
        + listed(f"`{key}` as {name}" for key, name in names.items())
        + ".",
        {"Files that hold records": files_named(keys, names, reducers)},
        f"A key's reducer is its hash % {reducers}. Each reducer writes a file for each name that it uses.",
        {"names": names, "reducers": reducers},
    )


QUESTIONS = [wrong_merge, pairs_and_stripes, search_rounds, named_outputs]
