import os
from argparse import Namespace
from typing import NamedTuple
from unittest import mock

import pytest

from claude_status.cli import restarting
from claude_status.cli.commands import update as command


class Result(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


@pytest.fixture
def update(sandbox, monkeypatch, capfd):
    """Gives this process the sandbox's environment, and runs `update claude --yes` in it."""
    monkeypatch.setattr(restarting, "offer", lambda **_: 0)

    def run():
        return Result(command.run(Namespace(agent="claude", yes=True)), *capfd.readouterr())

    with mock.patch.dict(os.environ, sandbox.env, clear=True):
        yield run
