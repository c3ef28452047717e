"""What one filling of a map task's buffer holds, and how that comes out as sorted partitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Any

from mrlab.errors import blame
from mrlab.formats.partitioners import HashPartitioner
from mrlab.io.chunks import chunks_of, packed, unpacked
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.sorting import Sorter
from mrlab.stages.buffer import Piles
from mrlab.stages.partition import deal
from mrlab.stages.sort import gather, records_of

MOST_ITEMS = 1_100_000
"""An item costs Python several hundred bytes, however few it costs Hadoop. More than this many wait on disk."""
HASHED_AT_ONCE = 2**13


@dataclass
class SortBuffer:
    by_key: bool
    """Whether the sort's items are distinct keys, each with its values. If not, they are pairs."""
    is_partitioned: bool
    """Whether each pile is a partition. If not, the partitioner looks only at keys, and is asked later."""
    records: int = 0
    used: int = 0
    is_last: bool = False
    piles: dict[Any, list[Any]] = field(default_factory=lambda: defaultdict(list))
    """Each is a list of chunks. A chunk is [keys, values], or those as bytes."""

    def take(self, piles: Piles) -> None:
        for name, pile in piles.items():
            self.piles[name].append([pile[::2], pile[1::2]])
            self.records += len(pile) // 2
        piles.clear()

    def pack(self, types: Types) -> None:
        """Turn the chunks that were taken since last time into bytes."""
        for chunks in self.piles.values():
            for at in reversed(range(len(chunks))):
                if isinstance(chunks[at], bytes):
                    break
                chunks[at] = packed(chunks[at], types)

    def sorted_partitions(self, sorter: Sorter) -> Iterator[Iterable[Any]]:
        """The items of each partition in order. This empties the buffer."""
        partitions, set_aside = self._dealt(sorter)
        for partition, items in enumerate(partitions):
            in_order = sorter.sort(items)
            if set_aside:
                runs = [segments[partition].read(sorter.types) for segments in set_aside]
                in_order = sorter.merge([*runs, self.pairs(in_order)])
                if self.by_key:
                    in_order = ((key, [value for _, value in run]) for key, run in sorter.group(in_order))
            yield in_order

    def pairs(self, items: Iterable[Any]) -> Iterator[Any]:
        return records_of(items) if self.by_key else iter(items)

    def _dealt(self, sorter: Sorter) -> tuple[list[list[Any]], list[list[Segment]]]:
        """The items of each partition. Whenever they are too many, they are sorted and set aside."""
        partitions: list[list[Any]] = [[] for _ in range(sorter.job.reducers)]
        set_aside, room = [], MOST_ITEMS
        for name in sorted(self.piles):
            chunks = self.piles.pop(name)[::-1]
            while chunks:
                items = self._items(chunks, sorter.types, room)
                room -= len(items)
                dealt = [(name, items)] if self.is_partitioned else _partitioned(items, sorter)
                for partition, more in dealt:
                    partitions[partition] += more
                items.clear()
                if room <= 0:
                    set_aside.append([self._stored(sorter, n, some) for n, some in enumerate(partitions)])
                    room = MOST_ITEMS
        return partitions, set_aside

    def _items(self, chunks: list[Any], types: Types, most: int) -> list[Any]:
        """Take chunks from the end of the list, until they make about so many items."""
        key_type, pairs = types[0], list[Any]()
        values_by_key = defaultdict[Any, list[Any]](list)
        while chunks and len(pairs or values_by_key) < most:
            chunk = chunks.pop()
            keys, values = unpacked(chunk, types) if isinstance(chunk, bytes) else chunk
            if self.by_key:
                gather(zip(keys if key_type.is_plain else map(key_type.freeze, keys), values), values_by_key)
            else:
                pairs += zip(keys, values)
        keys = values_by_key if key_type.is_plain else map(key_type.thaw, values_by_key)
        return pairs or list(zip(keys, values_by_key.values()))

    def _stored(self, sorter: Sorter, partition: int, items: list[Any]) -> Segment:
        pairs = self.pairs(sorter.sort(items))
        return sorter.task.segment("aside", partition).write(chunks_of(pairs, sorter.types), sorter.types)


def _partitioned(items: list[Any], sorter: Sorter) -> Iterable[tuple[int, list[Any]]]:
    if (reducers := sorter.job.reducers) == 1:  # Then Hadoop asks no partitioner.
        return [(0, items)]
    partitioner: Any = sorter.job.partitioner or HashPartitioner()
    keys = list(map(itemgetter(0), items))
    choices = (
        partitioner.partitions(keys[at : at + HASHED_AT_ONCE], sorter.types[0], reducers)
        for at in range(0, len(keys), HASHED_AT_ONCE)
    )
    with blame("partitioner"):
        return enumerate(deal(items, chain.from_iterable(choices), reducers))
