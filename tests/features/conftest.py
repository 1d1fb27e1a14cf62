import pytest

from support.played_service import PlayedService


@pytest.fixture
def rig():
    """The tracker and its features, with no processes and a played clock."""
    with PlayedService() as rig:
        yield rig


@pytest.fixture
def tmux(rig):
    """The rig's model of a tmux server."""
    return rig.tmux
