from functools import partial

import pytest

from support import played_commands
from support.commands import Account, in_process
from support.played_service import PlayedService


@pytest.fixture
def sandbox(sandbox):
    return in_process(sandbox)


@pytest.fixture
def account(tmp_path):
    return Account(tmp_path)


@pytest.fixture
def rig():
    with PlayedService() as rig:
        yield rig


@pytest.fixture
def tmux(rig):
    return rig.tmux


@pytest.fixture
def cli(rig):
    """Runs a command inside the rig's tmux."""
    return partial(played_commands.run, rig)
