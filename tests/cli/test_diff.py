"""`diff` as it prints, and one whole way from hook to patch."""

import io
import json
import sys

import pytest

from claude_status import work
from claude_status.cli.commands import diff, dispatch
from claude_status.core.work import Changes, FileDiff
from support.checkout import wait_for_snapshot
from support.waiting import wait_equal

PATCH = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+\x1b]0;x\a\udcff\n"
FILES = [FileDiff("a.py", 1, 1, PATCH), FileDiff("logo.png", note="binary")]


@pytest.fixture
def printed(monkeypatch):
    monkeypatch.setattr(diff, "row_of", lambda target: None)
    monkeypatch.setattr(work, "changes", lambda row, whole: Changes(FILES, ["x\n--- a/y"]))

    def run(*flags, is_terminal=False):
        stream = io.TextIOWrapper(io.BytesIO())
        stream.isatty = lambda: is_terminal
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stream)
            assert dispatch(["diff", *flags]) == 0
        return stream.buffer.getvalue().decode(errors="surrogateescape")

    return run


def test_a_pipe_gets_the_exact_patch_under_what_it_lacks(printed):
    assert printed() == "# Not shown (binary): logo.png\n# Not attributed: x\\n--- a/y\n" + PATCH


def test_a_terminal_obeys_nothing_in_a_file(printed):
    assert "\x1b[32m+\\x1b]0;x\\x07\\udcff\x1b[m\n" in printed(is_terminal=True)


def test_stat_counts_each_file(printed):
    assert printed("--stat").split("\n")[:3] == [
        "a.py      +1 −1",
        "logo.png  binary",
        "2 files +1 −1",
    ]


def test_a_turns_changes_reach_the_row_the_command_and_another_machine(sandbox, server):
    top = sandbox.home / "project"
    sandbox.run("git", "init", "-q", top)
    agent = server.agent("api").hook("UserPromptSubmit", cwd=str(top))
    wait_for_snapshot(sandbox)
    (top / "new.txt").write_text("new\n")
    agent.hook("Stop", cwd=str(top))
    patch = server.cli("diff", "--pane", agent.pane, timeout=30).stdout
    assert patch.endswith("+++ b/new.txt\n@@ -0,0 +1 @@\n+new\n")
    wait_equal(lambda: sandbox.board()[0]["changes"], {"files": 1, "added": 1, "removed": 0})
    call = json.dumps({"call": "changes", "id": sandbox.board()[0]["id"], "whole": True})
    answer = sandbox.cli("dash", "--serve", input=call + "\n").stdout.splitlines()[-1]
    assert json.loads(answer)["files"][0]["patch"] == patch
