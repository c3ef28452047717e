"""For each kind of finding: what it is called, the rule that it breaks, and the usual fix."""

from typing import NamedTuple


class Rule(NamedTuple):
    title: str
    rule: str
    fix: str


def partition_by(code: str) -> str:
    """In the fixes, GROUP stands for the group of `key`, as the learner would write it."""
    return (
        f"`partitioner=lambda key, value, reducers: HashPartitioner()({code}, value, reducers)`, "
        "after `from mrlab import HashPartitioner`."
    )


_TOTAL = Rule(
    "One key's result depends on earlier calls",
    "A reducer is called once for each key, and what one call leaves in a variable the next call finds there. "
    "The last key's result here is made of every key's values.",
    "Start a total for one key inside `reduce`, as a local variable: `total = 0` on its first line. (If you do "
    "mean a running total over all keys, keep it on `self`, and keep `reducers=1`.)",
)
_ONE_REDUCER = "A key must go to the same reducer from every map task, and each task has its own process."
RULES = {
    "combiner-result": Rule(
        "The combiner changes the result",
        "Hadoop may run the combiner zero, one or many times, on any share of a key's values. The answer must "
        "be the same each time.",
        "Combine only what can be combined again: a sum, a minimum, a maximum. For a mean, yield (sum, count) "
        "from the mapper on, and divide in the reducer. For a count, add up ones. Filter only in the reducer.",
    ),
    "combiner-key": Rule(
        "The combiner changes the key",
        "The combiner runs after its pairs were partitioned and sorted, or not at all. It must yield the key "
        "that it was given.",
        "Make the final key in the mapper, or change it in the reducer.",
    ),
    "combiner-types": Rule(
        "The combiner changes the types",
        "The combiner's output takes the place of its input, so both must have the mapper's output types.",
        "Write a combiner of its own that yields what the mapper yields, and convert only in the reducer. For "
        "a mean, carry (sum, count).",
    ),
    "scattered-group": Rule(
        "The partitioner scatters a group",
        "All pairs of one group must go to the same reducer, however many reducers there are. The default "
        "partitioner hashes the whole key, and knows nothing of `group_key`.",
        f"Partition by the group alone: {partition_by('GROUP')}",
    ),
    "broken-group": Rule(
        "The sort order does not keep a group together",
        "Grouping only compares each key with the one before, so the keys of a group must be neighbours in "
        "the sort order.",
        "Sort by the group first: `sort_key=lambda key: (GROUP, key)`. For another order within a group, put "
        "that in place of the last `key`.",
    ),
    "sort-unrepeatable": Rule(
        "The sort order is not repeatable",
        "Reducers merge what the map tasks have sorted, so every task must sort alike.",
        "Have `sort_key` depend on the key alone, without `hash` or `random`.",
    ),
    "value-order": Rule(
        "The reducer relies on the order of values",
        "Hadoop sorts keys, not values. The values of a key arrive in any order, which changes from run to run.",
        "Sort the values in the reducer and break every tie, or move what you order by into the key and use "
        "`group_key`: a secondary sort.",
    ),
    "partition-range": Rule(
        "The partitioner is out of range",
        "A partition is a whole number from 0 up to, but not including, the number of reducers.",
        "End the partitioner with `% reducers`, or give the job the reducer count that it was made for.",
    ),
    "partition-range/no-number": Rule(
        "The partitioner returns no whole number",
        "A partition is a whole number from 0 up to, but not including, the number of reducers.",
        "End every branch of the partitioner with a `return`, divide with `//`, and finish with `% reducers`.",
    ),
    "partition-hash": Rule(
        "The partitioner uses Python's hash",
        f"{_ONE_REDUCER} Python's `hash` of text differs from process to process.",
        f"Use Hadoop's hash, of the key or of the part that you hashed: {partition_by('key')}",
    ),
    "partition-unrepeatable": Rule(
        "The partitioner is not repeatable",
        _ONE_REDUCER,
        "Work out the partition from the key alone: no random numbers, no clock, no memory of earlier calls.",
    ),
    "leaked-state": Rule(
        "State leaks between tasks",
        "On a cluster each task attempt has its own process. It sees nothing that another task left in a "
        "global, a class attribute, a closure or a default argument.",
        "Start what belongs to one record or key inside `map` or `reduce`. Keep what belongs to one task on "
        "`self`, and create it in `setup()`. No task can count for the whole job: for an id use the file and "
        "offset, and for a total or for distinct values yield pairs, and let a reducer finish.",
    ),
    "leaked-state/total": _TOTAL,
    "reducer-count/total": _TOTAL,
    "unrepeatable": Rule(
        "The output differs between attempts",
        "Hadoop runs a task again when it fails or is slow, and different reducers may fetch from different "
        "attempts. Every attempt must yield the same pairs.",
        "Derive everything from the record. Seed with `random.Random(offset)`, make ids from the file and "
        "offset, pass the time in `conf`, use `zlib.crc32` for `hash`, sort a set before you join it, and keep "
        "no state between tasks.",
    ),
    "split-size": Rule(
        "The result depends on the split size",
        "Any record may be the first or the last of a map task, and no task sees the records of another.",
        "Let the reducer finish whatever spans records: yield partial results that it can merge, such as "
        "(sum, count). Know a header by `offset == 0`. If a file must stay whole, have `is_splitable` say so.",
    ),
    "record-reader": Rule(
        "The record reader depends on the split size",
        "Each record must be read by exactly one split, wherever the file is cut.",
        "Have the format's `is_splitable` return False, or read only the records that start inside the split.",
    ),
    "reducer-count": Rule(
        "The result depends on the number of reducers",
        "A reducer sees only the keys of its own partition, so what it works out across keys is not global.",
        "Use `reducers=1` for a global result such as a top ten, merge the parts in a second job, or send keys "
        "that need each other to the same reducer.",
    ),
    "reducer-count/first-field": Rule(
        "Keys that need each other go to different reducers",
        "A reducer sees only the keys of its own partition, and the default partitioner hashes the whole key.",
        f"Partition on `key[0]`: {partition_by('key[0]')}",
    ),
    "counters": Rule(
        "The job has too many counters",
        "Hadoop fails a job with over 120 counters or 50 groups, its own included. mrlab keeps them all.",
        "Keep counters for a few fixed kinds of event. To count by data, yield pairs instead.",
    ),
    "error/stopped": Rule(
        "The job does not finish",
        "Hadoop kills a task that runs out of memory, or that reports no progress for ten minutes.",
        "See that every loop can end: what its condition tests must change inside it. If the job is only slow "
        "or large, diagnose it with less to load.",
    ),
    "error": Rule(
        "The job fails",
        "A task that raises an error on every attempt fails the whole job.",
        "Mend what the error names. `job.run` shows it in full.",
    ),
}
