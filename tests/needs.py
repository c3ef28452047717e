import os

import pytest


def need(condition, reason):
    """Skip a test whose tool is missing, except in CI, where every test must run."""
    if condition:
        return
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
