"""What a task's code can see of the task: `self.context` in a Mapper or Reducer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from mrlab.formats.readers import Cursor
from mrlab.formats.side_files import named_files
from mrlab.formats.splits import Split
from mrlab.runtime.counters import FRAMEWORK, Counter, Name, counter_name


class Context:
    def __init__(
        self,
        conf: Mapping[str, Any],
        task_id: str = "m_000000",
        attempt: int = 0,
        split: Split | None = None,
        files: Any = (),
    ) -> None:
        self.conf = dict(conf)
        self.task_id = task_id
        self.attempt = attempt
        """0 the first time that this task is tried."""
        self.split = split
        """The map task's split; None in a reduce task."""
        self.files = named_files(files)
        """The paths of the job's `files`, by name."""
        self.input_format: Any = None
        """The format that reads the split."""
        self.resources = ExitStack()
        """Whatever is entered here is closed when the attempt ends, however it ends."""
        self.failure: Exception | None = None
        self.cursor = Cursor()
        if split and split.pieces:
            self.cursor.begin(split.pieces[0])
        self._counters: dict[Name, Counter] = defaultdict(Counter)

    @property
    def path(self) -> Path | None:
        """The file being read, which changes along a combined split. Hadoop: mapreduce.map.input.file."""
        return self.cursor.piece.path if self.split else None

    def counter(self, group: Any, name: Any = None) -> Counter:
        """The counter of this group and name, or of this Enum member."""
        return self._counters[counter_name(group, name)]

    @contextmanager
    def fatal(self) -> Iterator[None]:
        """An error in here cuts the task's input short. So the task fails, even if the learner's code catches it."""
        try:
            yield
        except Exception as error:
            self.failure = error
            raise

    def count(self, **amounts: int) -> None:
        """Add to Hadoop's own counters."""
        for name, amount in amounts.items():
            self._counters[FRAMEWORK, name].value += amount

    def counts(self) -> dict[Name, int]:
        return {name: counter.value for name, counter in self._counters.items()}
