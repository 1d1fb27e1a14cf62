"""What the old tracker learns of a successor. Shell scripts play the successors."""

import os

import pytest

from claude_status.service import handover


@pytest.fixture
def hand_over(tmp_path):
    def hand_over(script):
        command = tmp_path / "claude-status"
        command.write_text(f"#!/bin/sh\n{script}\n")
        command.chmod(0o755)
        with open(os.devnull) as lock:
            return handover.hand_over(str(command), lock.fileno())

    return hand_over


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (r"printf '\0serving\0'", None),
        ("echo Traceback >&2; echo SyntaxError >&2; exit 1", "SyntaxError"),
        ("exit 0", "it ended without a word"),
    ],
)
def test_a_successor_serves_or_gives_a_cause(hand_over, script, cause):
    assert hand_over(script) == cause


def test_a_successor_that_is_never_ready_is_ended(hand_over, monkeypatch):
    monkeypatch.setattr(handover, "_TIMEOUT", 0.1)
    assert "not ready" in hand_over("exec sleep 600")  # which returns only once it has ended


def test_a_successor_that_cannot_be_run():
    assert "No such file" in handover.hand_over("/nowhere/claude-status", 0)
