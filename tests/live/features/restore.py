"""Conversations come back after the tmux server has died.

The scenario with the real tmux-resurrect exists only if TMUX_RESURRECT names a clone of it.
"""

import json
import os
import re
import shlex

from live import scenario
from live.driver import SHELL_PROMPT

RESURRECT = os.environ.get("TMUX_RESURRECT")
PLACE = "#{session_name}:#{window_index}.#{pane_index}"


def converse(s, folders):
    """A finished, unread turn in each folder. Returns each one's tag and folder, by place."""
    conversations = {}
    for folder in folders:
        s.pane = s.tmux("new-window", "-dP", "-F#{pane_id}", "-c", folder)
        s.start()
        s.turn()
        conversations[s.format(PLACE)] = s.tag, folder
    return conversations


def three_and_one_that_exits(s):
    (s.project / "it's here").mkdir()
    kept = converse(s, [s.project, s.project, s.project / "it's here"])
    converse(s, [s.project])
    s.prompt(s.profile.exit_command)
    s.see(SHELL_PROMPT)
    return kept


def expect_back(s, conversations):
    for s.pane, (tag, folder) in conversations.items():
        s.expect("done", f"Finished {tag}")
        assert set(re.findall(r"Finished (\S+-\d+)", s.screen())) == {tag}
        assert s.format("#{pane_current_path}") == str(folder)
    assert "No conversation" in s.cli("restore")
    assert len(json.loads(s.cli("list", "--json"))["agents"]) == len(conversations)


@scenario("claude", ci=True)
def restore_after_kill_server(s):
    kept = three_and_one_that_exits(s)
    s.kill_server()
    said = s.cli("restore")
    assert "Resumed 3 conversations." in said, said
    expect_back(s, kept)


@scenario()
def restore_twice(s):
    """The second time, an agent that is silent until its first prompt has sent no hook at all."""
    kept = converse(s, [s.project])
    for _ in range(2):
        s.kill_server()
        said = s.cli("restore")
        assert "Resumed 1 conversation." in said, said
        expect_back(s, kept)


@scenario("claude")
def restore_a_dialog(s):
    s.start("--model", "haiku")
    tag = s.send("shell")
    s.expect("question", "permission")
    s.kill_server()
    assert "--model haiku" in s.cli("restore", "--dry-run")
    s.cli("restore")
    s.pane = "main:0"
    s.expect("error", tag)
    assert "Cut off at a dialog" in s.cli("list")


if RESURRECT:

    @scenario(
        "claude",
        tmux_conf=f"run-shell {shlex.quote(f'{RESURRECT}/resurrect.tmux')}\n"
        "set -g @resurrect-hook-post-restore-all 'touch ~/theirs'",
    )
    def restore_with_resurrect(s):
        kept = three_and_one_that_exits(s)
        s.tmux("run-shell", f"{RESURRECT}/scripts/save.sh quiet")
        s.kill_server()
        s.start_server()
        s.tmux("run-shell", f"{RESURRECT}/scripts/restore.sh", check=False)
        expect_back(s, kept)
        assert (s.home / "theirs").exists()
        s.pane = "main:4"
        s.see(SHELL_PROMPT)
