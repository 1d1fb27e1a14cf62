import pytest


@pytest.fixture
def sandbox(sandbox):
    return sandbox.lend_libraries()
