"""The tab colours that an iTerm2 would receive."""

import os
import re

import pytest

from claude_status import protocol
from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.features.tabs import iterm
from claude_status.system.loop import Loop
from claude_status.system.terminal_writer import Writer
from claude_status.system.terminals import Terminal
from claude_status.tmux.options import Settings
from support.waiting import wait_equal

ITERM = {"TERM_PROGRAM": "iTerm.app"}
RED, AMBER = iterm.RED, iterm.AMBER
COLOUR = r"\]6;1;bg;(?:\*;default|red;brightness;(\d+).*?green;brightness;(\d+).*?ness;(\d+))"


def as_colours(matches):
    """None stands for a reset."""
    return [tuple(map(int, levels)) if levels[0] else None for levels in matches]


def colours(terminal):
    return as_colours(re.findall(COLOUR, terminal.text))


def test_red_then_reset_then_amber_then_reset_on_exit(rig):
    tab = rig.terminal(**ITERM)
    tab.agent().reach("question").reach("done").leave()
    assert colours(tab) == [RED, None, AMBER, None]


def test_the_next_tracker_resets_the_tab_of_a_dead_agent(rig):
    tab = rig.terminal(**ITERM)
    rig.processes.end(tab.agent().reach("done").pid)
    rig.restart_tracker()
    assert colours(tab) == [AMBER, None]


def test_a_parked_agents_tab_loses_its_colour(tmux):
    tab = tmux.attach(**ITERM).terminal
    agent = tmux.agent("api").reach("question")
    agent.request(protocol.Park)
    agent.request(protocol.MarkUnread)
    assert colours(tab) == [RED, None, RED]


def test_other_terminals_get_no_colour(rig):
    editor = rig.terminal(TERM_PROGRAM="vscode", ITERM_SESSION_ID="inherited")
    editor.agent().reach("question")
    rig.wait(2)
    assert "needs permission" in editor.text
    assert colours(editor) == []


def test_plain_tmux_colours_each_client_by_its_session_and_resets_on_detach(tmux):
    tmux.session("other")
    tmux.session("twin", group="main")
    main, twin, other = (tmux.attach(name, **ITERM) for name in ("main", "twin", "other"))
    tmux.agent("api").reach("done")
    tmux.agent("web").reach("question")
    main.detach()
    assert (colours(main.terminal), colours(twin.terminal)) == ([AMBER, RED, None], [AMBER, RED])
    tmux.set("@claude_terminal_tabs", "off")
    assert (colours(twin.terminal), colours(other.terminal)) == ([AMBER, RED, None], [])


def test_control_mode_colours_every_pane_of_the_window(tmux):
    client, agent = tmux.attach(control=True, **ITERM), tmux.agent("api")
    tmux.split(agent.pane)
    tmux.changed()
    agent.reach("done")
    client.go("api")
    by_pane = [colours(pane.terminal) for pane in tmux.panes.values()]
    assert (by_pane, client.terminal.text) == ([[], [AMBER, None], [AMBER, None]], "")


def test_a_reset_waits_for_the_next_control_client(tmux):
    client, agent = tmux.attach(control=True, **ITERM), tmux.agent("api").reach("question")
    client.detach()
    agent.reach("running")
    assert colours(tmux.find("api").terminal) == [RED]
    tmux.attach(control=True, **ITERM)
    assert colours(tmux.find("api").terminal) == [RED, None]


def test_a_closed_pane_is_forgotten(rig, tmux):
    tmux.attach(control=True, **ITERM)
    tmux.close_pane(tmux.agent("api").reach("question").pane)
    assert rig.tracker.storage("iterm").get([]) == []


def test_a_shown_colour_fades_away(rig):
    rig.configure(fade_hours=0.005)
    tab = rig.terminal(**ITERM)
    tab.agent().reach("done")
    rig.wait(25)
    first, *shades, last = colours(tab)
    assert (first, last) == (AMBER, None) and shades


@pytest.mark.parametrize(
    ("hours", "expected"), [(0, RED), (6, (192, 94, 88)), (11.9, (133, 125, 125)), (12, ())]
)
def test_fading(hours, expected, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    row = Row("a", "claude", State.QUESTION, "", "", since=0)
    text = iterm.sequence(row, Settings({}), hours * 3600)
    assert tuple(map(int, re.findall(r"brightness;(\d+)", text))) == expected
    assert (text == iterm.RESET) == (not expected)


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


def test_an_agent_with_no_terminal_uses_its_ancestors_until_we_are_uninstalled(sandbox, terminal):
    detach = "import os, sys; os.fork() and sys.exit(os.wait()); os.setsid()"
    detach += "; os.execvp('sh', sys.argv[1:])"
    tab = terminal(**ITERM)
    tab.type(f'sh() {{ python3 -c "{detach}" sh "$@"; }}\r')
    agent = tab.agent()
    assert agent.shell("ps -o tty= -p $$").strip().startswith("?")
    agent.prompt().ask()
    tab.wait_for("9;claude needs permission - my home: rm -rf build")
    sandbox.cli("uninstall", "--yes")
    wait_equal(lambda: as_colours(tab.find(COLOUR)), [RED, None], sandbox.log)


def test_a_real_control_client_gets_colours_and_alerts_as_pane_output(server, attach):
    client, agent = attach(flags="-CC", **ITERM), server.agent("api").reach("done")
    client.wait_for(r"%output %0 .*\\033\]9;claude is done")
    server("select-window", "-t", "api")
    wait_equal(lambda: as_colours(client.find(f"%output {agent.pane} .*?{COLOUR}")), [AMBER, None])
    assert not client.find(r"\x1b\]|\a")
