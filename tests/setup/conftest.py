import pytest

from claude_status.setup.doctor import tracker
from claude_status.system.version import version_text
from support.commands import Account


@pytest.fixture
def sandbox(sandbox):
    return sandbox.lend_libraries()


@pytest.fixture
def health():
    """What the tracker of `account` reports to `doctor`."""
    return {"pid": 1, "version": version_text(), "refused": False, "servers": [], "agents": []}


@pytest.fixture
def account(tmp_path, monkeypatch, health):
    monkeypatch.setattr(tracker, "round_trip", lambda: health)
    return Account(tmp_path)
