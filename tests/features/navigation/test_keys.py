"""The keys for `next` and `last`, pressed on a real client. test_next.py has the rules."""

import shlex

import pytest

from support.waiting import wait_equal, wait_for


def press_next(screen, *agents):
    for agent in agents:
        screen.press("a")
        screen.wait_for_pane(agent.pane)


def test_next_and_last_cross_sessions_and_zooms_and_move_one_client(sandbox):
    server = sandbox.tmux("unbind Tab")  # tmux binds it from 3.8
    server("new-session", "-d", "-s", "other")
    server("new-session", "-d", "-s", "twin", "-t", "main")
    screen = server.attach("twin")
    shell = server.window("api")
    hidden = server.agent(beside=shell).reach("done")
    server("resize-pane", "-Z", "-t", shell)
    far = server.agent("far", session="other").reach("error")
    server.cli("park", "--pane", far.pane)
    press_next(screen, hidden)
    hidden.wait("idle")
    assert screen.format("#{session_name} #{window_zoomed_flag}") == "twin 0"
    assert server.format("#{window_name}", "main:") == "home"
    server.cli("unread", "--pane", far.pane)
    server.cli("next")
    assert screen.pane == far.pane
    server.cli("last")
    assert screen.pane == hidden.pane
    screen.press("0")  # by hand, so only tmux's own trail knows the way back
    screen.wait_for_pane("%0")
    screen.press("Tab")
    screen.wait_for_pane(hidden.pane)
    notes = server("list-keys", "-N")
    assert "Agents: Go to the agent that most needs you" in notes
    assert "Agents: Open the dashboard" in notes


def test_from_a_popup_the_outer_client_moves_and_the_popup_closes(server, screen):
    if server.version < (3, 2):
        pytest.skip("tmux has popups from 3.2")
    server("new-session", "-d", "-s", "scratch")
    attach = shlex.join(["env", "-u", "TMUX", "tmux", "-S", str(server.socket), "attach"])
    server("bind", "P", "display-popup", "-E", f"{attach} -t scratch")
    agent = server.agent("api").reach("question")
    screen.press("P")
    wait_for(lambda: "scratch" in server("list-clients", "-F", "#{session_name}"))
    screen.wait_for_text(r"\[scratch\]")
    press_next(screen, agent)
    wait_equal(lambda: server("list-clients", "-F", "#{client_name}"), screen.name)


def test_we_never_take_a_bound_key_and_keys_can_be_moved(sandbox):
    server = sandbox.tmux("bind a set -g @mine yes\nbind C-a last-window")
    screen = server.attach()
    agent = server.agent("api").reach("question")
    screen.press("a")
    wait_for(lambda: server.format("#{@mine}"))
    for key in ("^A", "nonsense", "N"):
        server("set", "-g", "@claude_next_key", key)
        server.settle()
    screen.press("N")
    screen.wait_for_pane(agent.pane)
    server("set", "-g", "@claude_next_key", "off")
    server.settle()
    keys = server("list-keys", "-T", "prefix")
    assert "tmux next" not in keys
    assert any(line.split()[3:] == ["C-a", "last-window"] for line in keys.splitlines())
