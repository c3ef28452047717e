"""Hot keys, and their two cures."""

from collections.abc import Iterator
from random import Random
from typing import Any

from mrlab import InlineText
from mrlab.course.exercises.common import WORD_COUNT, add
from mrlab.course.quiz import Question


def hot_key(draw: Random) -> Question:
    maps, salts = draw.randint(3, 7), draw.choice([2, 4, 5])
    each, reducers = 20 * draw.randint(3, 9), draw.choice([8, 10, 12])
    inputs = InlineText({f"{number}.txt": "hot\n" * each for number in range(maps)})

    def salted(offset: int, line: str) -> Iterator[tuple[Any, int]]:
        yield (line, offset // len("hot\n") % salts), 1

    def largest_call(**changes: Any) -> int:
        run = WORD_COUNT.replace(reducers=reducers, **changes).run(inputs)
        return max(task.hot_key_records for task in run.trace.reduces)

    return Question(
        "Skew",
        f'A word count has {maps} map tasks and {reducers} reducers. Each map task emits `("the", 1)` '
        f"{each} times, and spills once. How many values does the largest reduce call for `the` get?",
        {
            "As it is": largest_call(),
            "With the reducer as combiner": largest_call(combiner=add),
            f"With no combiner, but {salts} salts used in turn": largest_call(mapper=salted),
        },
        "All of a key's records meet in one call, however many reducers there are. A combiner leaves one from "
        f"each map task. Salts make {salts} keys of the one, and a second job must add their counts.",
        {"maps": maps, "each": each, "salts": salts},
    )


QUESTIONS = [hot_key]
