"""The tab colours that an iTerm2 would receive."""

import os
import re

import pytest

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.features.tabs import iterm
from claude_status.system.loop import Loop
from claude_status.system.terminal_writer import Writer
from claude_status.system.terminals import Terminal
from claude_status.tmux.options import Settings
from support.waiting import wait_equal, wait_for

ITERM = {"TERM_PROGRAM": "iTerm.app"}
RED, AMBER = iterm.RED, iterm.AMBER
COLOUR = r"\]6;1;bg;(?:\*;default|red;brightness;(\d+).*?green;brightness;(\d+).*?ness;(\d+))"


def colours(pty, pane=None):
    """Each colour so far, and None for a reset."""
    found = pty.find(f"%output {pane} .*?{COLOUR}" if pane else COLOUR)
    return [tuple(map(int, levels)) if levels[0] else None for levels in found]


def wait_colours(pty, *expected, pane=None):
    wait_equal(lambda: colours(pty, pane), list(expected), pty.sandbox.log)


def test_red_then_reset_then_amber_then_reset_on_exit(terminal):
    tab = terminal(**ITERM)
    agent = tab.agent().prompt().ask()
    wait_colours(tab, RED)
    agent.prompt()
    wait_colours(tab, RED, None)
    agent.finish()
    wait_colours(tab, RED, None, AMBER)
    agent.hook("SessionEnd")
    wait_colours(tab, RED, None, AMBER, None)


def test_the_next_tracker_resets_the_tab_of_a_dead_agent(sandbox, terminal):
    tab = terminal(**ITERM)
    agent = tab.agent().prompt().finish()
    wait_for(lambda: "brightness" in read(sandbox.state / "state.json"))
    sandbox.kill_tracker()
    agent.kill()
    sandbox.board()
    wait_colours(tab, AMBER, None)


def test_a_parked_agents_tab_loses_its_colour(server, attach):
    tab = attach(**ITERM)
    agent = server.agent("api").reach("question")
    wait_colours(tab, RED)
    server.cli("park", "--pane", agent.pane)
    wait_colours(tab, RED, None)
    server.cli("unread", "--pane", agent.pane)
    wait_colours(tab, RED, None, RED)


def read(file):
    return file.read_text() if file.exists() else ""


def test_an_agent_with_no_terminal_of_its_own_uses_its_ancestors(sandbox, terminal):
    detach = "import os, sys; os.fork() and sys.exit(os.wait()); os.setsid()"
    detach += "; os.execvp('sh', sys.argv[1:])"
    tab = terminal(**ITERM)
    tab.type(f'sh() {{ python3 -c "{detach}" sh "$@"; }}\r')
    agent = tab.agent()
    assert agent.shell("ps -o tty= -p $$").strip().startswith("?")
    agent.prompt().ask()
    wait_colours(tab, RED)


def test_other_terminals_get_no_colour(terminal):
    editor = terminal(TERM_PROGRAM="vscode", ITERM_SESSION_ID="inherited")
    editor.agent().prompt().ask()
    editor.wait_for("needs permission")
    assert colours(editor) == []


def test_a_terminal_that_has_passed_to_another_shell_is_left_alone(terminal):
    first = terminal()
    first.wait_for("[$#] ")
    write = Writer(Loop()).write
    ours = Terminal.of(first.process.pid)
    assert ours.path == first.name
    assert write(ours, "one")
    first.close()
    second = terminal()
    second.wait_for("[$#] ")
    theirs = Terminal.of(second.process.pid)
    assert not write(ours._replace(path=second.name), "two")
    assert not write(theirs._replace(started="a reused pid"), "two")
    assert not write(Terminal.of(second.process.pid)._replace(holder=os.getpid()), "two")
    assert write(theirs, "three")
    second.wait_for("three")
    assert not second.find("two")


def test_plain_tmux_colours_each_client_by_its_session_and_resets_on_detach(server, attach):
    server("new-session", "-d", "-s", "other")
    server("new-session", "-d", "-s", "twin", "-t", "main")
    main, twin, other = attach(**ITERM), attach("twin", **ITERM), attach("other", **ITERM)
    server.agent("api").reach("done")
    wait_colours(main, AMBER)
    server.agent("web").reach("question")
    wait_colours(twin, AMBER, RED)
    main.type("\x02d")
    wait_colours(main, AMBER, RED, None)
    server("set", "-g", "@claude_terminal_tabs", "off")
    wait_colours(twin, AMBER, RED, None)
    assert colours(other) == []


def test_control_mode_colours_every_pane_of_the_window(server, attach):
    client = attach(flags="-CC", **ITERM)
    agent = server.agent("api")
    beside = server.split(agent.pane)
    agent.reach("done")
    wait_colours(client, AMBER, pane=beside)
    server("select-window", "-t", "api")
    for pane in (agent.pane, beside):
        wait_colours(client, AMBER, None, pane=pane)
    assert colours(client, "%0") == []
    assert not client.find(r"\x1b\]")


def test_a_reset_waits_for_the_next_control_client(server, attach):
    first = attach(flags="-CC", **ITERM)
    agent = server.agent("api").reach("question")
    wait_colours(first, RED, pane=agent.pane)
    first.close()
    wait_equal(lambda: server("list-clients"), "")
    server.settle()
    agent.reach("running")
    wait_colours(attach(flags="-CC", **ITERM), None, pane=agent.pane)


def test_uninstalling_resets(sandbox, terminal):
    tab = terminal(**ITERM)
    tab.agent().prompt().ask()
    wait_colours(tab, RED)
    sandbox.cli("uninstall", "--yes")
    wait_colours(tab, RED, None)


@pytest.mark.parametrize(
    ("hours", "expected"), [(0, RED), (6, (192, 94, 88)), (11.9, (133, 125, 125)), (12, ())]
)
def test_fading(hours, expected, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    row = Row("a", "claude", State.QUESTION, "", "", since=0)
    text = iterm.sequence(row, Settings({}), hours * 3600)
    assert tuple(map(int, re.findall(r"brightness;(\d+)", text))) == expected
    assert (text == iterm.RESET) == (not expected)


def test_a_shown_colour_fades_away(configure, terminal):
    configure("@claude_fade_hours 0.001\n")
    tab = terminal(**ITERM)
    tab.agent().prompt().finish()
    wait_for(lambda: colours(tab)[1:] and colours(tab)[-1] is None)
