import pytest

from support.commands import in_process
from support.played_desk import played  # noqa: F401


@pytest.fixture
def sandbox(sandbox):
    """`restore` and `restart` have a timeout, so they still get a process."""
    return in_process(sandbox)
