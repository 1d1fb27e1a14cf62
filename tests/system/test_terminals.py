"""A terminal is written to only while it is still the agent's."""

import os

import pytest

from claude_status.system.terminals import Terminal
from support.played_service import PlayedService


def test_a_closed_terminal_is_not_opened_though_its_device_is_there():
    with PlayedService() as rig:
        played = rig.terminal()
        terminal = Terminal.of(played.pid)
        os.close(lowest_free := terminal.open())
        played.close()
        assert terminal.open() is None
        with pytest.raises(OSError, match="Bad file descriptor"):
            os.fstat(lowest_free)
