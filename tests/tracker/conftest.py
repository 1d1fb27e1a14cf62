import pytest

from support.played import PlayedMachine


@pytest.fixture
def machine():
    with PlayedMachine() as machine:
        yield machine
