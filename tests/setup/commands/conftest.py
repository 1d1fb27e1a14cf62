"""A home folder for each test."""

import os

import pytest

from claude_status.setup import running
from support.home import SETTINGS, put


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "Ann's home"
    folder.mkdir()
    monkeypatch.setattr(os, "environ", {"HOME": str(folder), "PATH": str(tmp_path / "bin")})
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)
    monkeypatch.setattr(running, "_server_here", list)  # not the developer's own tmux
    return folder


@pytest.fixture
def settings(home):
    return put(home / ".claude/settings.json", SETTINGS)


@pytest.fixture
def answers(monkeypatch):
    queue = []
    monkeypatch.setattr(os, "isatty", lambda descriptor: True)
    monkeypatch.setattr("builtins.input", lambda prompt: queue.pop(0))
    return queue
