"""Small files."""

from typing import Any

from mrlab import Job, SequenceFileOutputFormat, WholeFileInputFormat, read_sequence_file
from mrlab.course import Case, Predict, Repair, Write, data, run_on


def _files() -> list[Case]:
    piles = [
        data.sample("notes").files,
        {"big.txt": "longer than one split"},
        {"empty.txt": "", "long.txt": data.words(3), "a.1.log": "ok\n" * 8},
        {"may/1.txt": "rain\n", "june/1.txt": "sun\n", "june/2.md": "风\n"},
    ]
    return [{"files": files} for files in piles]


def _packed(format: Any, files: dict[str, str]) -> list[Any]:
    """Splits are made tiny, as those of a file larger than a block would be."""
    job = Job(
        input_format=format(max_split_size=16, recursive=True), output_format=SequenceFileOutputFormat()
    )
    return list(read_sequence_file(run_on(job, files).parts[0]))


def _counted(mapper: Any, files: dict[str, str]) -> dict[str, Any]:
    run = run_on(Job(input_format=WholeFileInputFormat(recursive=True), mapper=mapper), files)
    return {"records": run.records(), "Suffixes": run.counters.groups().get("Suffixes", {})}


def _parts(**settings: Any) -> list[str]:
    job = Job(input_format=WholeFileInputFormat(), **settings)
    return [part.name for part in run_on(job, dict.fromkeys(["a.txt", "b.txt", "c.txt"], "hi\n")).parts]


EXERCISES = [
    Predict(
        name="count-the-parts",
        stub="parts = ...  # three numbers, such as [9, 9, 9]",
        answer=lambda: [len(_parts()), len(_parts(reducers=2)), len(_parts(reducers=0))],
        hints=[
            "Each reduce task writes one part file. How many are there when nobody says?",
            "Only `reducers=0` takes the reduce phase away. Then each map task writes a part of its own.",
        ],
        why="Unset means one identity reducer. With 0 there is a part for each small file, and nothing is packed.",
    ),
    Repair(
        name="packed-twice",
        stub="""
            class Whole(FileInputFormat):
                def create_record_reader(self, split, context):
                    yield split.name, split.path.read_bytes()
        """,
        model="""
            class Whole(FileInputFormat):
                def is_splitable(self, path):
                    return False

                def create_record_reader(self, split, context):
                    yield split.name, split.path.read_bytes()
        """,
        cases=_files,
        run=_packed,
        hints=[
            "A reader is made for each split, and this one reads the whole file whatever its split says.",
            "Add a method `is_splitable(self, path)` that returns `False`. Hadoop spells it with one t.",
        ],
        why="The mistake hides until one file is larger than a split. Then that file is packed once for each split.",
    ),
    Write(
        name="count-suffixes",
        stub="""
            class BySuffix(Mapper):
                def map(self, key, content):
                    yield ..., ...
        """,
        model="""
            class BySuffix(Mapper):
                def map(self, key, content):
                    split = self.context.split
                    self.context.counter("Suffixes", split.path.suffix).increment()
                    yield split.name, content
        """,
        cases=_files,
        run=_counted,
        hints=[
            "`self.context.split.name` is the path from the input folder, and `.path.suffix` is such as `.txt`.",
            'Count with `self.context.counter("Suffixes", suffix).increment()`, then yield the path and content.',
        ],
        why="A million files still have only a few suffixes, so this job stays under Hadoop's limit on counters.",
    ),
]
