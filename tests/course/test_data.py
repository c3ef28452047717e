from collections import Counter
from pathlib import Path

import pytest

from mrlab import Job, MRLabError
from mrlab.course import data

SAMPLES = sorted(path.name for path in Path(data.__file__).parent.glob("[a-z]*") if path.is_dir())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_small_and_has_the_same_bytes_on_every_system(name):
    sample = data.sample(name)
    assert 0 < len(sample.text) < 4096
    for file, text in sample.files.items():
        assert (sample / file).read_bytes() == text.encode()
    assert str(sample.path) not in repr(sample)


def test_a_job_reads_a_sample():
    assert Job(reducers=0).run(data.sample("poems") / "moon.txt").records() == [
        (0, "山 上 有 月"),
        (16, "水 中 有 月"),
    ]
    assert Job().run(data.sample("animals")).counters["MAP_INPUT_RECORDS"] == 4


@pytest.mark.parametrize("name", ["animal", "..", "__pycache__", None])
def test_an_unknown_sample_lists_the_known(name):
    with pytest.raises(MRLabError, match="The samples are animals, "):
        data.sample(name)


@pytest.mark.parametrize("generate", [data.words, data.phone_log])
def test_a_generator_follows_its_size_and_seed(generate):
    text = generate(50, seed=1)
    assert text.count("\n") == 50 and not text.isascii()
    assert text == generate(50, seed=1) != generate(50, seed=2)
    assert generate(0) == ""


def test_the_long_phone_log_is_skewed_and_shaped_like_the_sample():
    rows = [line.split("\t") for line in (data.phone_log(500) + data.sample("phones").text).splitlines()]
    assert all(len(phone) == 11 and (phone + up + down).isdigit() for phone, _, up, down in rows)
    assert Counter(row[0][:3] for row in rows)["138"] > len(rows) / 2
