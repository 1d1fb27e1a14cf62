import pytest

from claude_status.setup.doctor import tracker
from claude_status.system.version import version_text
from support.commands import Account


@pytest.fixture
def sandbox(sandbox):
    return sandbox.lend_libraries()


@pytest.fixture
def healthy_tracker(monkeypatch):
    """`doctor` takes the tracker for sound, and does not start or ask one."""
    health = {"pid": 1, "version": version_text(), "refused": False, "servers": [], "agents": []}
    monkeypatch.setattr(tracker, "round_trip", lambda: health)


@pytest.fixture
def account(tmp_path, healthy_tracker):
    return Account(tmp_path)
