"""The stages of a MapReduce job, a file each, in the order that a record meets them.

    split      cut the input into byte ranges, one for each map task

    A map task (mrlab/runtime/map_task.py):
    read       turn a range of bytes into records
    map        call the mapper for each record
    partition  choose a reducer for each pair that it yields
    buffer     hold the pairs in memory until it is time to spill them to disk
    sort       put each partition of a spill in order of key
    combine    reduce early, so that less is shuffled
    merge      turn the spills into one sorted output

    A reduce task (mrlab/runtime/reduce_task.py):
    shuffle    fetch one partition from every map task, and merge them too
    group      find the runs of equal keys
    reduce     call the reducer for each run
    write      turn its pairs into a part file

This is the code that every job runs. Each function can also be called alone, as in its example.
"""

from typing import Any

Pair = tuple[Any, Any]
"""A record: its key, and its value."""
