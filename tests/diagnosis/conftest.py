import pytest

from mrlab.judge.apart import HASH_SEED
from mrlab.judge.process import other_process


@pytest.fixture(scope="session", autouse=True)
def _end_the_shared_process():
    yield
    if other_process.cache_info().currsize:
        other_process(HASH_SEED).stop()
        other_process.cache_clear()
