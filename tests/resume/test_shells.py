"""Typing into real shells."""

import os
import shutil

import pytest

from claude_status.resume import shells
from claude_status.resume.panes import list_panes
from claude_status.tmux.gateway import Tmux
from support.waiting import wait_for

SHELLS = {"bash": "bash --norc", "zsh": "zsh -f", "fish": "fish --no-config", "sh": "sh"}
HOSTILE = [
    "a b  c",
    "it's \"so\" ''",
    "back\\slash\\\\'\\",
    "$(touch pwned) `touch pwned` (touch pwned) $HOME",
    "!! !$ ^a^b ~ * ? [a] {a,b} =ls %1 # ; & | > x;",
    "#{pane_id} #(touch pwned)",
    "é 日本語 🙂",
]
UNPRINTABLE = ["line\ntouch pwned\n", "tab\tesc\x1b[201~\x03\x15\rx", "\u202eabc"]
BUSY = {
    "bash": ["read x", "read -n1 -p 'Go> ' x", "read -e -p 'Name: ' x", "echo 'open"],
    "zsh": ["read x", "read -sk 'x?Go> '", "echo 'open"],
    "fish": ["read x", "begin"],
    "sh": ["read x", "echo 'open"],
}


class Shell:
    def __init__(self, sandbox, name):
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
        self.server = sandbox.tmux(load=False)
        self.tmux = Tmux(str(self.server.socket), self.server.pid)
        self.name = name

    def open(self):
        id = self.server.window("shell", command=[f"exec {SHELLS[self.name]}"])
        self.pane = next(pane for pane in list_panes(self.tmux) if pane.id == id)
        wait_for(self.at_prompt, self.text)

    def at_prompt(self):
        return shells.at_prompt(self.tmux, self.pane)

    def text(self):
        return self.server("capture-pane", "-pJ", "-t", self.pane.id)

    def type(self, text):
        self.server("send-keys", "-t", self.pane.id, "-l", text)


@pytest.fixture(params=SHELLS)
def shell(request, sandbox):
    return Shell(sandbox, request.param)


def test_hostile_folders_variables_and_flags_stay_text(shell, sandbox):
    out = sandbox.folder / "out"
    sandbox.program("agent", f'printf "%s\\0" "$PWD" "$V" "$@" >{out}.new; mv {out}.new {out}')
    shell.open()
    for name in HOSTILE + UNPRINTABLE * (shell.name != "sh"):
        folder = sandbox.home / name
        folder.mkdir()
        line = shells.command_line(str(folder), {"V": name}, ["agent", name, ""], shell.name)
        wait_for(shell.at_prompt, shell.text)
        shells.type_line(shell.tmux, shell.pane, line)
        wait_for(out.exists, shell.text)
        assert os.fsdecode(out.read_bytes()).split("\0") == [str(folder), name, name, "", ""]
        out.unlink()
        wait_for(shell.at_prompt, shell.text)
        shell.type("cd /\r")
    assert not list(sandbox.folder.rglob("pwned"))


def test_a_busy_shell_is_not_at_a_prompt(shell, sandbox):
    script = sandbox.program("asks", "printf '$ '; read x")
    for line in [*BUSY[shell.name], "cat", str(script), "bash -c 'read -ep \"% \" x'"]:
        shell.open()
        shell.type(f"{line}\r")
        wait_for(lambda: shell.server.format("#{cursor_y}", shell.pane.id) != "0", shell.text)
        assert not any(shell.at_prompt() for _ in range(20)), shell.text()


@pytest.mark.parametrize("text", ["rm -rf bui", "rm -rf "])
def test_half_typed_text_is_not_a_prompt(shell, text):
    shell.open()
    shell.type(text)
    wait_for(lambda: text.strip() in shell.text())
    assert not shell.at_prompt(), shell.text()


def test_text_that_passes_for_a_prompt_does_not_join_the_line(shell, sandbox):
    shell.open()
    shell.type("echo $ ")
    wait_for(lambda: "echo $" in shell.text())
    shells.type_line(shell.tmux, shell.pane, "touch typed")
    wait_for((sandbox.home / "typed").exists, shell.text)


@pytest.mark.parametrize("prompt", ["➜  api git:(main) ✗ ", "➜  api ", "❯ ", "me@box:~$ ", "box% "])
def test_popular_prompts(prompt):
    assert shells.looks_like_prompt(prompt, "zsh")


def test_a_slow_shell_is_waited_for_and_a_busy_pane_is_left_alone(desk):
    agents = [desk.start(), desk.start()]
    desk.reboot()
    slow = desk.server.window("work", command=["sleep 5; exec bash --norc"])
    busy = desk.server.window("work", command=["cat >typed"])
    desk.restore()
    panes = {note["session"]: note["pane"] for note in desk.resumes()}
    assert panes[agents[0]["session"]] == slow
    assert panes[agents[1]["session"]] not in (slow, busy)
    assert (desk.home / "typed").read_text() == ""
