"""Partitioning: choose a reducer for each pair. It only chooses; `reducers` says how many there are."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

from mrlab.errors import TaskError, as_task_error, brief, first_line
from mrlab.io.batch import Batch
from mrlab.io.types import writable_of
from mrlab.io.writables import Writable


class KeyPartitioner:
    """A partitioner that looks at the key alone, and so is asked only once for each distinct key."""

    def partitions(self, keys: list[Any], key_type: Writable, reducers: int) -> list[int]:
        raise NotImplementedError

    def __call__(self, key: Any, value: Any, reducers: int) -> int:
        return self.partitions([key], writable_of(key), reducers)[0]


class HashPartitioner(KeyPartitioner):
    """The default: drop the sign bit of the key's hash, and take the remainder.

    >>> HashPartitioner()("a", 1, reducers=3)  # The hash of Text "a" is 128.
    2
    """

    def partitions(self, keys: list[Any], key_type: Writable, reducers: int) -> list[int]:
        return [(code & 0x7FFFFFFF) % reducers for code in key_type.hashes(keys)]

    def __repr__(self) -> str:
        return "HashPartitioner()"


def partition_each(partitioner: Callable[[Any, Any, int], int], batch: Batch, reducers: int) -> list[int]:
    """Ask a learner's partitioner about every pair, and check its answers.

    >>> partition_each(lambda word, count, reducers: len(word) % reducers, Batch(["a", "be"], [1, 1]), 2)
    [1, 0]
    """
    chosen: list[int] = []
    try:
        for key, value in zip(*batch):
            answer = partitioner(key, value, reducers)
            if not ((type(answer) is int or isinstance(answer, Integral)) and 0 <= answer < reducers):
                raise TaskError(
                    f"Illegal partition for {brief(key)} ({brief(answer)}).\n"
                    f"With {reducers} reducers, the partitioner must return a whole number from 0 to "
                    f"{reducers - 1}. End it with `% reducers`, or give the job more reducers."
                )
            chosen.append(answer)
    except Exception as error:
        failure = as_task_error(error)
        failure.stage, failure.record = "partitioner", brief((key, value))
        failure.line = failure.line or first_line(partitioner)
        raise failure  # noqa: B904 (its cause is set)
    return chosen
