"""The one door for typing, against real terminals."""

import os
import re
import shlex
import shutil
import signal

import pytest

from claude_status.core.errors import UserError
from claude_status.system.processes import processes
from claude_status.tmux import keyboard
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.keyboard import Keyboard, bracketed, bytes_of
from support.sandbox import ROOT
from support.standin import StandIn, relayed
from support.waiting import wait_equal, wait_for


@pytest.fixture
def server(sandbox):
    return sandbox.tmux(load=False)


@pytest.fixture
def agent(server):
    """Started from a shell, which gets whatever the agent leaves unread."""
    agent = StandIn(server.sandbox)
    pane = server.window("api", command=["exec env PS1='ready$ ' bash --norc"])
    server("send-keys", "-t", pane, f"{shlex.join(agent.argv)}\r")
    agent.started(server, pane)
    return agent


def keyboard_for(agent, started=None):
    tmux = Tmux(str(agent.server.socket), agent.server.pid)
    return Keyboard(tmux, agent.pane, agent.pid, started or processes.find_now(agent.pid).started)


def text(agent):
    return agent.server("capture-pane", "-pJ", "-t", agent.pane)


def expect_refusal(keys, why):
    for attempt in (lambda: keys.press("Enter"), lambda: keys.paste("ZZ")):
        with pytest.raises(UserError, match=why):
            attempt()


def test_nothing_else_types():
    files = [*ROOT.glob("python/**/*.py"), *ROOT.glob("scripts/*"), *ROOT.glob("bin/*")]
    typing = re.compile(r"send[-_](keys|prefix)|paste[-_]buffer|pasteb|pipe-pane|\.enter\(|TIOCSTI")
    assert [file.name for file in files if typing.search(file.read_text())] == ["keyboard.py"]


def test_every_character_arrives_as_it_is(agent):
    keys, characters = keyboard_for(agent.read_keys()), "a;'\"\\#{}~$-% é日"
    keys.write(characters)
    keys.paste(f"-{characters}\tx;")
    keys.press("Enter")
    wait_equal(agent.keys, f"{characters}-{characters}\tx;\r")
    assert agent.server("list-buffers") == ""


def test_a_paste_is_plain_text(agent):
    keys = keyboard_for(agent.read_keys())
    for paste in ("a\x1b[201~touch x\r", "\x03"):
        with pytest.raises(UserError, match="control character"):
            keys.paste(paste)
    assert agent.keys() == ""


def test_a_terminal_in_line_mode_is_not_being_read(agent):
    expect_refusal(keyboard_for(agent), "not reading keys")
    assert agent.server("list-buffers") == ""


def test_keys_that_a_quitting_agent_leaves_unread_are_taken_back(agent, monkeypatch):
    monkeypatch.setattr(keyboard, "_READ_TIME", 0.05)
    agent.shell("stty -icanon -echo </dev/tty")
    keys = keyboard_for(agent)
    expect_refusal(keys, "not reading keys")
    with pytest.raises(UserError, match="not reading keys"):
        keys.write("Z" * 70_000)
    agent.kill()
    agent.server("send-keys", "-t", agent.pane, "echo done$?", "Enter")
    wait_for(lambda: "done137" in text(agent), lambda: text(agent))
    assert "ZZ" not in text(agent)
    expect_refusal(keys, "has exited")


def test_no_key_queues_behind_one_that_the_user_typed(agent):
    agent.shell("stty -icanon </dev/tty")
    agent.server("send-keys", "-t", agent.pane, "QQ")
    wait_for(lambda: "QQ" in text(agent))
    expect_refusal(keyboard_for(agent), "has not read the keys before")


def test_a_chunk_that_tmux_hands_over_late_does_not_stop_the_rest(agent, monkeypatch):
    # What the terminal holds before the first chunk, just after it, and before the second.
    looks, has_unread = [False, False, True], keyboard._has_unread
    monkeypatch.setattr(keyboard, "_has_unread", lambda t: looks.pop(0) if looks else has_unread(t))
    keyboard_for(agent.read_keys()).write("x" * 5000)
    wait_equal(agent.keys, "x" * 5000)


def test_a_suspended_agent_and_then_one_in_the_background(agent):
    keys = keyboard_for(agent)
    agent.server("send-keys", "-t", agent.pane, "C-z")
    wait_for(lambda: "Stopped" in text(agent))
    expect_refusal(keys, "suspended")
    os.kill(agent.pid, signal.SIGCONT)
    expect_refusal(keys, "another program has its terminal")


def test_a_change_after_the_check_is_caught_by_tmux(agent, monkeypatch):
    keys = keyboard_for(agent.read_keys())
    check = keys._terminals

    def check_then_synchronize(pane, as_keys):
        terminals = check(pane, as_keys)
        agent.server("set", "-w", "-t", agent.pane, "synchronize-panes", "on")
        return terminals

    monkeypatch.setattr(keys, "_terminals", check_then_synchronize)
    with pytest.raises(UserError, match="synchronized"):
        keys.press("Enter")
    assert agent.keys() == ""


def test_another_process_with_the_same_pid(agent):
    expect_refusal(keyboard_for(agent.read_keys(), started="long ago"), "has exited")


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("copy-mode", "copy mode"),
        ("clock-mode", "copy mode"),
        ("set -w synchronize-panes on", "synchronized"),
        ("select-pane -d", "input turned off"),
    ],
)
def test_a_pane_whose_keys_tmux_would_divert(agent, command, why):
    name, *flags = command.split()
    agent.read_keys().server(name, "-t", agent.pane, *flags)
    expect_refusal(keyboard_for(agent), why)
    assert agent.keys() == ""


@pytest.mark.parametrize("command", ["copy-mode", "set -w synchronize-panes on"])
def test_what_is_written_goes_past_a_mode_to_that_pane_alone(agent, command):
    other = agent.server.agent(beside=agent.pane).read_keys()
    name, *flags = command.split()
    agent.read_keys().server(name, "-t", agent.pane, *flags)
    data = bracketed("é\n" * 5000) + bytes_of("Down C-x Enter")
    keyboard_for(agent).write(data)
    wait_equal(agent.keys, data)
    assert (data.endswith("\x1b[201~\x1b[B\x18\r"), other.keys()) == (True, "")


def test_an_agent_in_vims_terminal(server):
    if not shutil.which("vim") or "+terminal" not in server.sandbox.run("vim", "--version").stdout:
        pytest.skip("no vim with a terminal is installed")
    agent = StandIn(server.sandbox)
    server.sandbox.program("agent", f"exec {shlex.join(agent.argv)}")
    vim = ["vim", "--clean", "-c", "terminal agent", "-c", "wincmd w", "-c", "startinsert", "notes"]
    agent.started(server, server.window("vim", command=vim))
    expect_refusal(keyboard_for(agent.read_keys()), "not on its pane's own terminal")


def test_an_agent_behind_a_relay_gets_its_keys(server):
    agent = StandIn(server.sandbox)
    command = relayed("zsh (qterm)", shlex.join(agent.argv))
    agent.started(server, server.window("api", command=command))
    keyboard_for(agent.read_keys()).paste("hello")
    wait_equal(agent.keys, "hello")


def test_only_the_right_server(server):
    agent = server.agent("api").read_keys()
    keys = keyboard_for(agent)
    with pytest.raises(UserError, match="server is not known"):
        Keyboard(Tmux(str(server.socket)), agent.pane, agent.pid, "")
    twin = server.replace().agent("api").read_keys()
    assert twin.pane == agent.pane
    expect_refusal(keys, "another tmux server")
    assert twin.keys() == ""
