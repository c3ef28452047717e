"""A whole job."""

from mrlab.course import Predict, Repair, Write, run_on
from mrlab.course.exercises.common import WORD_COUNT, word_cases

EXERCISES = [
    Predict(
        name="reduce-calls",
        stub="calls = ...  # a number",
        answer=lambda: run_on(WORD_COUNT.replace(reducers=3), "to be or\nnot to be\n").counters[
            "REDUCE_INPUT_GROUPS"
        ],
        hints=[
            "`reducers=3` is the number of reduce tasks. The question is about calls.",
            "`add` is called once for each different key. How many different words are there?",
        ],
        why="There is one call for each different word, however many tasks share the calls.",
    ),
    Write(
        name="word-lengths",
        stub="""
            def lengths(offset, line):
                for word in line.split():
                    yield word, 1  # Change this.
        """,
        model="""
            def lengths(offset, line):
                for word in line.split():
                    yield len(word), 1
        """,
        cases=word_cases,
        run=lambda mapper, text: run_on(WORD_COUNT.replace(mapper=mapper), text).records(),
        hints=[
            "Pairs with the same key meet in one reduce call. Which words should meet?",
            "Words of the same length should meet, so the key is `len(word)`. Each word counts once.",
        ],
        why="To choose the key is to choose what gets added up together. The reducer did not change at all.",
    ),
    Repair(
        name="one-total",
        stub="""
            def total(word, counts):
                so_far = 0
                for count in counts:
                    so_far += count
                    yield word, so_far
        """,
        model="""
            def total(word, counts):
                so_far = 0
                for count in counts:
                    so_far += count
                yield word, so_far
        """,
        cases=word_cases,
        run=lambda reducer, text: run_on(WORD_COUNT.replace(reducer=reducer), text).records(),
        hints=[
            "Every `yield` writes a line of output. How many lines does a word that comes three times get?",
            "Yield once, after the loop has ended.",
        ],
        why="A reduce call may yield any number of pairs. Nothing makes it one for each key but your code.",
    ),
    Write(
        name="longest-word",
        stub="""
            def by_initial(offset, line):
                for word in line.split():
                    yield word, 1  # Change this.


            def longest(key, values):
                yield key, sum(values)  # And this.


            longest_words = Job(mapper=by_initial, reducer=longest)
        """,
        model="""
            def by_initial(offset, line):
                for word in line.split():
                    yield word[0], len(word)


            def longest(key, values):
                yield key, max(values)


            longest_words = Job(mapper=by_initial, reducer=longest)
        """,
        cases=word_cases,
        run=lambda job, text: sorted(run_on(job, text).records()),
        hints=[
            "The key is what you want one answer for. The value is what the reducer needs to work it out.",
            "Yield `word[0]` with `len(word)`. In the reducer, `max` takes the place of `sum`.",
        ],
        why="Most jobs have this shape: map says what belongs together, and reduce says what to do with it.",
    ),
]
