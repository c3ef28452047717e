"""One Mapper or Reducer class on a few records, with no job around it. Hadoop: MRUnit."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, brief, each_a_pair
from mrlab.formats.splits import FileSplit
from mrlab.io.types import declared_types
from mrlab.job.job import Job
from mrlab.job.signatures import check_role
from mrlab.runtime.collector import Collector
from mrlab.runtime.counters import Counters
from mrlab.runtime.plan import task_context
from mrlab.runtime.task_code import Mapper, Reducer
from mrlab.runtime.values import Values, lend
from mrlab.stages import Pair
from mrlab.stages.map import map_records
from mrlab.stages.reduce import reduce_groups


class Called(NamedTuple):
    pairs: list[Pair]
    counters: Counters


def call_alone(
    code: type,
    inputs: Iterable[Pair] | Mapping[Any, Any],
    *,
    conf: Mapping[str, Any] | None = None,
    files: Any = (),
    path: str = "input.txt",
    types: Any = None,
) -> Called:
    """What one task of this class yields and counts, given (key, value) records or (key, [values]) groups.

    >>> call_alone(Reducer, [("ant", [1, 2])]).pairs
    [('ant', 1), ('ant', 2)]
    """
    if not (isinstance(code, type) and issubclass(code, Mapper | Reducer)):
        raise MRLabError(
            f"call_alone takes a subclass of Mapper or Reducer (the class itself), not {brief(code)}. "
            "A function needs no help: list(function(key, value))."
        )
    job, given = Job(conf=conf, files=files), inputs.items() if isinstance(inputs, Mapping) else inputs
    stage: Any
    if issubclass(code, Mapper):
        role, stage = "mapper", map_records
        context = task_context(job, "m_000000", split=FileSplit(Path(path), 0, 0))
        given = list(each_a_pair(given, None, "The caller must give a Mapper a list of (key, value)"))
    else:
        role, stage, context = "reducer", reduce_groups, task_context(job, "r_000000")
        wanted = "The caller must give a Reducer a list of (key, [values])"
        given = lend(list(each_a_pair(given, None, wanted, (object, list | tuple | range))), Values)
    check_role(role, code)
    with context.resources:
        pairs = [
            pair[:2] for pair in Collector(role, declared_types(types)).run(stage, code, iter(given), context)
        ]
    return Called(pairs, Counters([context.counts()]))
