"""mrlab against answers that record_hadoop.py took from Hadoop 3.5.0. It needs no Java."""

import tarfile

import pytest
from hadoop_compare import assert_agrees
from record_hadoop import RECORDED

with tarfile.open(RECORDED) as archive:
    FILES = {member.name: archive.extractfile(member).read() for member in archive}


@pytest.mark.parametrize("name", sorted({path.split("/")[0] for path in FILES}))
def test_agrees_with_recorded_hadoop(name, tmp_path, capsysbinary):
    for path, data in FILES.items():
        if path.startswith(name + "/"):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(data)
    assert_agrees(tmp_path / name, tmp_path / "ours", capsysbinary)
