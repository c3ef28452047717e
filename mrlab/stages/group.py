"""Group: cut sorted records into runs, one for each reduce call.

Grouping moves nothing and collects nothing. It looks at each record in turn, and starts a new group
where the key changes. So records that belong together must already be side by side, and a group's
values stream past the reducer once, however many there are.

With a `group_key` (Hadoop: the grouping comparator), only a part of each key is compared.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any


def group(items: Iterable[Any], key: Callable[[Any], Any]) -> Iterator[tuple[Any, Iterator[Any]]]:
    """Yield (what `key` gives, the run of neighbours for which it gives that). Hadoop: ReduceContextImpl.

    Here the last word was not sorted into place, so the a's come apart:

    >>> for letter, run in group(["ant", "ape", "bee", "asp"], key=lambda word: word[0]):
    ...     print(letter, list(run))
    a ['ant', 'ape']
    b ['bee']
    a ['asp']
    """
    return groupby(items, key)
