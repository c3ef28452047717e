import pytest

from mrlab.judge.apart import HASH_SEED
from mrlab.judge.process import other_process


@pytest.fixture(scope="module", autouse=True)
def _end_the_shared_process():
    yield
    if other_process.cache_info().currsize:
        with other_process(HASH_SEED) as process:
            process.kill()
        other_process.cache_clear()
