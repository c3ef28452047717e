"""The pictures of a job with several inputs or outputs."""

from drawn_jobs import words

from mrlab import InlineText, Input, Job, MultipleOutputs
from mrlab.views.job.path import PathPicture
from mrlab.views.job.picture import JobPicture


def letters(offset, line):
    yield from ((letter, 1) for letter in line)


def shout(word, ones):
    yield word.upper(), sum(ones)


INPUTS = [Input(InlineText("a bb bb"), words), Input(InlineText("ac"), letters)]
JOB = Job(reducer=shout, output_format=MultipleOutputs(lambda word, count: "twice" if count == 2 else None))


def test_each_lane_names_its_mapper_and_each_file_holds_its_own_lines():
    picture = JobPicture(JOB.run(INPUTS))
    assert [block.caption for block in picture.diagram.blocks("Map")] == ["words", "letters"]
    files = {
        block.caption: [node.shown for node in block.nodes] for block in picture.diagram.blocks("Reduce")
    }
    assert files == {"twice-r-00000": [("A", "2"), ("BB", "2")], "part-r-00000": [("C", "1")]}
    steps = [step for step in picture.story.steps if step["phase"] == "Reduce"]
    assert [step["counts"][-1] for step in steps] == ["0", "0", "1", "1"]  # Reduce output records.
    assert "3 output records in 2 part files" in steps[-1]["text"]


def test_a_followed_key_ends_in_its_own_file():
    run = JOB.run(INPUTS, trace=False)
    assert "twice-r-00000, record 2" in PathPicture(run, "BB").markup()
    assert "part-r-00000, record 1" in PathPicture(run, "C").markup()


def test_a_task_that_wrote_no_file_and_an_untraced_run_are_drawn():
    assert [block.caption for block in JobPicture(JOB.run(InlineText(""))).diagram.blocks("Reduce")] == [
        "no file"
    ]
    blocks = JobPicture(JOB.run(INPUTS, trace=False)).diagram.blocks("Reduce")
    assert [block.nodes[0].shown for block in blocks] == [("2 records",), ("1 record",)]
