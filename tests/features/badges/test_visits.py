"""Only `done` clears by being looked at."""

import os
import signal
import subprocess

import pytest

from support.machine import TMUX
from support.waiting import wait_equal, wait_for


def test_arriving_clears_done_and_nothing_else(server, screen):
    done = server.agent("api").reach("done")
    server.agent(beside=done.pane).reach("running")
    server.agent("web").reach("question")
    screen.press("2")
    screen.press("1")
    screen.wait_for_badges(api="running", web="question")


def test_sitting_keeps_done_and_leaving_clears_it(server, screen):
    server.window("web")
    agent = server.agent(beside="home").reach("done")
    server("select-pane", "-t", agent.pane)
    server.split("home")
    server.settle()
    assert agent.state == "done"
    screen.press("n")
    screen.wait_for_badges()


def test_a_turn_that_asks_waits_for_the_focus_on_its_own_pane(server, screen):
    neighbour = server.agent("api").reach("question")
    asks = server.agent(beside=neighbour.pane).prompt().finish("Shall I push?").wait("done")
    for key, pane in (("1", neighbour.pane), ("0", "%0"), ("1", neighbour.pane)):
        screen.press(key)
        screen.wait_for_pane(pane)
    server.settle()
    assert [row["queued"] for row in server.sandbox.board()] == [True, True]
    screen.press("o")
    asks.wait("idle")


def test_unread_on_the_current_pane_survives_leaving_it(server, screen):
    agent = server.agent("api").reach("done")
    server.split(agent.pane)
    screen.press("1")
    agent.wait("idle")
    server.cli("unread", "--pane", agent.pane)
    screen.press("o")
    screen.press("0")
    screen.wait_for_pane("%0")
    server.settle()
    screen.wait_for_badges(api="done")
    screen.press("a")
    agent.wait("idle")


def test_passing_through_a_window_counts(server, screen):
    agent = server.agent("api").reach("done")
    web = server.window("web")
    tracker = server.sandbox.tracker_pid()
    os.kill(tracker, signal.SIGSTOP)  # so that it never finds the client in the window
    for pane in (agent.pane, web):
        screen.press("n")
        screen.wait_for_pane(pane)
    os.kill(tracker, signal.SIGCONT)
    agent.wait("idle")


def test_a_click_on_the_tab_counts(server, screen):
    server("set", "-g", "mouse", "on")
    server.agent("api").reach("done")
    screen.wait_for_badges(api="done")
    screen.click(screen.status_line().index("api") + 1, 30)
    screen.wait_for_badges()


def test_choose_tree_counts(server, screen):
    server.agent("api").reach("done")
    screen.press("w")
    screen.wait_for_text("2 windows")
    screen.keys("Down", "Enter")
    screen.wait_for_badges()


def test_a_session_switch_counts_for_both_windows(server, screen):
    server("new-session", "-d", "-s", "other", "-n", "there")
    agents = [server.agent(beside=where).reach("done") for where in ("main:home", "other:there")]
    server("switch-client", "-c", screen.name, "-t", "other")
    for agent in agents:
        agent.wait("idle")


def test_attaching_and_detaching_count(server):
    agent = server.agent(beside="home").reach("done")
    screen = server.attach()
    agent.wait("idle").reach("done")
    screen.press("d")
    agent.wait("idle")


def test_a_second_client_arriving_counts(server, screen):
    agent = server.agent(beside="home").reach("done")
    server.attach()
    agent.wait("idle")


def test_a_pane_behind_a_zoom_stays_unseen(server, screen):
    shown = server.agent("api").reach("done")
    hidden = server.agent(beside=shown.pane).reach("done")
    server("resize-pane", "-Z", "-t", shown.pane)
    screen.press("1")
    shown.wait("idle")
    screen.press("0")
    screen.wait_for_pane("%0")
    server.settle()
    assert hidden.state == "done"
    server("resize-pane", "-Z", "-t", shown.pane)
    screen.press("1")
    screen.wait_for_badges()


def test_a_change_in_a_session_that_nobody_views_is_no_visit(server, screen):
    server("new-session", "-d", "-s", "other")
    agent = server.agent("api", session="other").reach("done")
    server("select-window", "-t", "other:api")
    server.settle()
    assert agent.state == "done"


def test_a_script_visits_until_a_client_has_attached(server):
    agent = server.agent("api").reach("done")
    server("select-window", "-t", "api")
    agent.wait("idle")
    server("select-window", "-t", "home")
    server.attach().press("d")
    wait_equal(lambda: server("list-clients"), "")
    agent.reach("done")
    server("select-window", "-t", "api")
    server.settle()
    assert agent.state == "done"


def test_a_done_set_by_hand_clears_on_a_visit(server, screen):
    server.window("api")
    server("set", "-w", "-t", "api", "@claude_status", "done")
    screen.wait_for_badges(api="done")
    screen.press("1")
    screen.wait_for_badges()


def test_the_toggle_key_flips_clear_on_visit(sandbox):
    server = sandbox.tmux(
        "set -g @claude_badge_clear_on_visit 0\nset -g @claude_badge_toggle_key B"
    )
    screen = server.attach()
    agent = server.agent("api").reach("done")
    screen.press("1")
    screen.wait_for_pane(agent.pane)
    server.settle()
    assert agent.state == "done"
    screen.press("B")
    screen.wait_for_text("Finished turns clear on a visit")
    screen.press("0")
    agent.wait("idle")
    screen.press("B")
    wait_equal(lambda: server.format("#{@claude_badge_clear_on_visit}"), "0")


def test_switching_with_nothing_to_clear_starts_no_process(sandbox):
    calls = sandbox.record_hook_calls()
    server = sandbox.tmux()
    screen = server.attach()
    busy = server.agent("api").reach("running")
    elsewhere = server.agent("web").reach("done")
    screen.press("1")  # tmux sizes a window when it is first shown
    screen.wait_for_pane(busy.pane)
    wait_for(lambda: "client" in calls.read_text())
    server.settle()
    calls.write_text("")
    for key, pane in [("0", "%0"), ("1", busy.pane)] * 3:
        screen.press(key)
        screen.wait_for_pane(pane)
    server.settle()
    assert calls.read_text() == ""
    assert elsewhere.state == "done"


@pytest.mark.parametrize("has_person", [False, True])
def test_a_program_that_attaches_with_no_terminal_visits_nothing(server, has_person):
    if has_person:
        server("new-session", "-d", "-s", "other")
        server.attach("other")
    agent = server.agent("api")
    server("select-window", "-t", agent.pane)
    server.settle()
    agent.reach("done")
    attach = [TMUX, "-S", str(server.socket), "-C", "attach", "-t", "main"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(attach, env=server.sandbox.env, **pipes):
        wait_for(lambda: "client-" in server("list-clients", "-F", "#{client_name}"))
        server.settle()
    wait_for(lambda: "client-" not in server("list-clients", "-F", "#{client_name}"))
    server.settle()
    assert agent.state == "done"
