"""Typing into real shells."""

import os
import re
import shlex
import shutil
from functools import partial

import pytest

from claude_status.core.errors import UserError
from claude_status.restore.resume import lines
from claude_status.tmux import keyboard, shells
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.snapshot import Snapshot
from support import machine
from support.standin import relayed
from support.waiting import wait_equal, wait_for

SHELLS = {"bash": "bash --norc", "zsh": "zsh -f", "fish": "fish", "sh": "sh"}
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
NEW_LINE = {"bash": "\x16\n", "zsh": "\x1b\r", "fish": "\x1b\r"}  # keys that add one to a command
VI_MODE = {"bash": "set -o vi", "zsh": "bindkey -v", "fish": "fish_vi_key_bindings"}


class Shell:
    def __init__(self, sandbox, name):
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
        if name == "bash" and machine.SH.endswith("/bash"):  # such as the one that macOS has
            (sandbox.bin / "bash").symlink_to(machine.SH)
        # Without this folder, fish starts to read every manual page.
        (sandbox.home / ".local/share/fish/generated_completions").mkdir(parents=True)
        self.server = sandbox.tmux(load=False)
        self.tmux = Tmux(str(self.server.socket), self.server.pid)
        self.name = name

    def open(self, relay=""):
        command = SHELLS[self.name]
        if relay:
            command = shlex.join(relayed(relay, command))
        id = self.server.window("shell", command=[f"exec {command}"])
        self.pane = Snapshot.of(self.tmux).panes[id]
        wait_for(self.at_prompt, self.text)

    def at_prompt(self):
        return shells.at_prompt(self.tmux, self.pane)

    def is_at_prompt_after(self, output):
        """After a resize, zsh may leave its mark of a partial line above the prompt."""
        return re.search(rf"{output} *\n([#%] *\n)?\$", self.text()) and self.at_prompt()

    def text(self):
        return self.server("capture-pane", "-pJ", "-t", self.pane.id)

    def type(self, text):
        self.server("send-keys", "-t", self.pane.id, "-l", text)

    def run(self, line):
        """As the user would, and wait for the next prompt."""
        self.type(f"{line}; echo ran-$PWD\r")
        wait_for(lambda: "ran-/" in self.text() and self.at_prompt(), self.text)

    def expect_only_our_line_to_run(self):
        wait_for(self.at_prompt, self.text)
        shells.type_line(self.tmux, self.pane, "touch typed")
        home = self.server.sandbox.home
        wait_for((home / "typed").exists, self.text)
        assert [file.name for file in home.glob("[!.]*")] == ["typed"], self.text()


@pytest.fixture(params=SHELLS)
def shell(request, sandbox):
    return Shell(sandbox, request.param)


def test_hostile_folders_variables_and_flags_stay_text(shell, sandbox):
    out = sandbox.folder / "out"
    sandbox.program("agent", f'printf "%s\\0" "$PWD" "$V" "$@" >{out}.new; mv {out}.new {out}')
    shell.open()
    names = HOSTILE + UNPRINTABLE * (shell.name != "sh")
    folder, value = sandbox.home.joinpath(*names), " ".join(names)
    folder.mkdir(parents=True)
    line = lines.in_folder(str(folder), {"V": value}, ["agent", *names, ""], shell.name)
    shells.type_line(shell.tmux, shell.pane, line)
    wait_for(out.exists, shell.text)
    assert os.fsdecode(out.read_bytes()).split("\0") == [str(folder), value, *names, "", ""]
    assert not list(sandbox.folder.rglob("pwned"))


def test_a_busy_shell_is_not_at_a_prompt(shell, sandbox):
    script = sandbox.program("asks", "printf '$ '; read x")
    for line in [*BUSY[shell.name], "cat", str(script), "bash -c 'read -ep \"% \" x'"]:
        shell.open()
        shell.type(f"{line}\r")
        wait_for(lambda: shell.server.format("#{cursor_y}", shell.pane.id) != "0", shell.text)
        assert not any(shell.at_prompt() for _ in range(5)), shell.text()


@pytest.mark.parametrize("name", SHELLS)
@pytest.mark.parametrize("text", ["$ rm -rf bui", "$ rm -rf ", "box% rm -rf ", "me@box ~> rm -rf "])
def test_half_typed_text_is_not_a_prompt(name, text):
    assert not shells.looks_like_prompt(text, name)


def test_half_typed_text_is_refused_or_else_does_not_join_the_line(shell):
    shell.open()
    shell.type("echo ")
    wait_for(lambda: "echo" in shell.text())
    assert not shell.at_prompt(), shell.text()
    shell.type("$ ")  # now it passes for a prompt
    wait_for(lambda: "echo $" in shell.text())
    shell.expect_only_our_line_to_run()


@pytest.mark.parametrize("vi", [False, True], ids=["emacs", "vi"])
@pytest.mark.parametrize("name", NEW_LINE)
def test_half_typed_lines_never_run(sandbox, name, vi):
    shell = Shell(sandbox, name)
    shell.open()
    if vi:
        shell.run(VI_MODE[name])
    shell.type("touch x" + ("\x16\n" if vi and name == "zsh" else NEW_LINE[name]) + "git add ")
    wait_for(lambda: "git add" in shell.text(), shell.text)
    shell.expect_only_our_line_to_run()


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_a_shell_in_vi_command_mode_takes_the_line(sandbox, name):
    shell = Shell(sandbox, name)
    shell.open()
    shell.run(VI_MODE[name])
    shell.type("zzz")
    wait_for(lambda: "zzz" in shell.text(), shell.text)
    shell.type("\x1b0D")  # only in command mode does this empty the line
    wait_for(lambda: "zzz" not in shell.text(), shell.text)
    shell.expect_only_our_line_to_run()


FISH_PROMPTS = {
    "plain": "",
    "slow": "function fish_mode_prompt; end; function fish_prompt; sleep 0.2; echo -n '$ '; end",
}


@pytest.mark.parametrize("prompt", FISH_PROMPTS)
@pytest.mark.parametrize("mode", ["default", "visual", "replace", "replace_one"])
def test_fish_takes_the_line_in_each_vi_mode(sandbox, mode, prompt):
    shell = Shell(sandbox, "fish")
    shell.open()
    shell.run(f"fish_vi_key_bindings; {FISH_PROMPTS[prompt]}".rstrip("; "))
    note = "function note -v fish_bind_mode; echo $fish_bind_mode >~/.mode; end; clear"
    shell.run(note)
    keys = {"default": [], "visual": ["v"], "replace": ["R"], "replace_one": ["r"]}[mode]
    for key, expected in zip(["\x1b", *keys], ["default", mode]):
        shell.type(key)
        wait_equal(
            lambda: "".join(f.read_text() for f in sandbox.home.glob(".mode")), expected + "\n"
        )
    shell.expect_only_our_line_to_run()


def test_a_line_that_the_shell_mangles_is_not_entered(sandbox, monkeypatch):
    monkeypatch.setattr(shells, "_ECHO_TIME", 0.5)
    shell = Shell(sandbox, "zsh")
    shell.open()
    shell.run("cut() { zle .bracketed-paste; BUFFER=${BUFFER#*&&} }; zle -N bracketed-paste cut")
    with pytest.raises(UserError, match="did not take the line"):
        shells.type_line(shell.tmux, shell.pane, "false && touch unchecked")
    shell.run("clear")
    assert not (sandbox.home / "unchecked").exists()


def test_a_long_line_in_a_small_pane_with_a_full_history(shell, sandbox):
    shell.server("set-option", "-g", "history-limit", "50")
    shell.open()
    shell.run("PS1='$ '" if shell.name != "fish" else "function fish_prompt; echo -n '$ '; end")
    for width, height, last in (("40", "12", "250"), ("20", "3", "260")):  # scrolls; is too small
        shell.server("resize-window", "-t", shell.pane.id, "-x", width, "-y", height)
        shell.type(f"seq {last}\r")
        wait_for(partial(shell.is_at_prompt_after, last[1:]), shell.text)
        shells.type_line(shell.tmux, shell.pane, f"true {'a word ' * 25}&& touch {last}")
        wait_for((sandbox.home / last).exists, shell.text)
        wait_for(shell.at_prompt, shell.text)


def test_a_shell_that_ignores_ctrl_c_is_refused(sandbox, monkeypatch):
    monkeypatch.setattr(keyboard, "SHELL_TIMEOUT", 0.5)
    shell = Shell(sandbox, "zsh")
    shell.open()
    shell.run("TRAPINT() { return 0 }")
    shell.type("touch x\x1b\rgit add ")
    wait_for(lambda: "git add" in shell.text() and shell.at_prompt(), shell.text)
    with pytest.raises(UserError, match="no new prompt"):
        shells.type_line(shell.tmux, shell.pane, "touch typed")
    assert "typed" not in shell.text()


def test_a_shell_on_a_second_terminal(shell):
    shell.open("zsh (kiro-cli-term)" if shell.name in ("zsh", "fish") else "script")
    assert shells.interactive_shell(shell.pane) == shell.name
    shell.expect_only_our_line_to_run()
    wait_for(shell.at_prompt, shell.text)
    shell.type("cat\r")
    wait_for(lambda: not shells.interactive_shell(shell.pane), shell.text)
    with pytest.raises(UserError, match="no shell"):
        shells.type_line(shell.tmux, shell.pane, "touch typed")


@pytest.mark.parametrize("prompt", ["➜  api git:(main) ✗ ", "➜  api ", "❯ ", "me@box:~$ ", "box% "])
def test_popular_prompts(prompt):
    assert shells.looks_like_prompt(prompt, "zsh")
