"""Only `done` clears by being looked at. tmux's hooks decide what a visit is, so most need tmux."""

import os
import signal
import subprocess

from claude_status import protocol
from support.machine import TMUX
from support.waiting import wait_equal, wait_for

QUIET = "set -g @claude_notify_via off\n"  # an alert would cover the tabs


def go(screen, key, pane):
    screen.press(key)
    screen.wait_for_pane(pane)


def assert_stays_done(agent):
    agent.server.settle()
    assert agent.state == "done"


def test_arriving_clears_done_and_nothing_else(tmux):
    client, done = tmux.attach(), tmux.agent("api").reach("done")
    tmux.agent(beside=done.pane).reach("running")
    tmux.agent("web").reach("question")
    client.go("web"), client.go("api")
    assert tmux.badges() == {"api": "running", "web": "question"}


def test_a_turn_that_asks_waits_for_the_focus_on_its_own_pane(tmux):
    client, neighbour = tmux.attach(), tmux.agent("api").reach("question")
    asks = tmux.agent(beside=neighbour.pane).prompt().finish("Shall I push?")
    for window in ("api", "home", "api"):
        client.go(window)
    assert (neighbour.row.queued, asks.row.queued, asks.state) == (True, True, "done")
    client.go(asks.pane)
    assert asks.state == "idle"


def test_unread_on_the_current_pane_survives_leaving_it(tmux):
    client, agent = tmux.attach(), tmux.agent("api").reach("done")
    client.go("api")
    agent.request(protocol.MarkUnread)
    client.go(tmux.split(agent.pane)), client.go("home")
    assert agent.state == "done"
    client.press("next")
    assert agent.state == "idle"


def test_every_way_into_or_out_of_a_window_counts_and_sitting_does_not(sandbox):
    server = sandbox.tmux(QUIET + "set -g mouse on")
    screen, agent, web = server.attach(), server.agent("api").reach("done"), server.window("web")
    screen.wait_for_badges(api="done")
    screen.click(screen.status_line().index("api") + 1, 30)
    agent.wait("idle").reach("done")

    server("select-pane", "-t", server.split(agent.pane))
    assert_stays_done(agent)
    server("select-pane", "-t", agent.pane)
    go(screen, "0", "%0")
    agent.wait("idle").reach("done")

    tracker = sandbox.tracker_pid()
    os.kill(tracker, signal.SIGSTOP)  # so that it never finds the client in the window
    go(screen, "n", agent.pane), go(screen, "n", web)
    os.kill(tracker, signal.SIGCONT)
    agent.wait("idle").reach("done")

    screen.press("w")
    screen.wait_for_text("3 windows")
    screen.keys("Up", "Enter")
    agent.wait("idle").reach("done")

    server("new-session", "-d", "-s", "other", "-n", "there")
    there = server.agent(beside="other:there").reach("done")
    server("switch-client", "-c", screen.name, "-t", "other")
    agent.wait("idle"), there.wait("idle")


def test_a_zoom_the_focus_a_value_set_by_hand_and_the_toggle_key(sandbox):
    server = sandbox.tmux(QUIET + "set -g @claude_badge_toggle_key B")
    screen, shown = server.attach(), server.agent("api").reach("done")
    hidden = server.agent(beside=shown.pane).reach("done")
    server("resize-pane", "-Z", "-t", shown.pane)
    go(screen, "1", shown.pane), go(screen, "0", "%0")
    shown.wait("idle")
    assert_stays_done(hidden)
    server("resize-pane", "-Z", "-t", shown.pane)
    screen.press("1")
    hidden.wait("idle").prompt().finish("Shall I push?").wait("done")
    screen.press("o")
    hidden.wait("idle")

    server("set", "-w", "-t", "home", "@claude_status", "done")
    screen.wait_for_badges(home="done")
    go(screen, "0", "%0")
    screen.wait_for_badges()

    screen.press("B")
    wait_equal(lambda: server.format("#{@claude_badge_clear_on_visit}"), "0")
    shown.reach("done")
    go(screen, "1", hidden.pane)
    assert_stays_done(shown)
    screen.press("B")
    screen.wait_for_text("Finished turns clear on a visit")
    screen.press("0")
    shown.wait("idle")


def test_a_persons_terminal_visits_and_a_script_only_until_one_has_attached(sandbox):
    def assert_a_program_attaches_unnoticed():
        attach = [TMUX, "-S", str(server.socket), "-C", "attach", "-t", "main"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        with subprocess.Popen(attach, env=sandbox.env, **pipes):
            wait_for(lambda: "client-" in server("list-clients", "-F", "#{client_name}"))
            server.settle()
        wait_for(lambda: "client-" not in server("list-clients", "-F", "#{client_name}"))
        assert_stays_done(agent)

    server = sandbox.tmux(QUIET)
    agent = server.agent("api").reach("done")
    server("select-window", "-t", "api")
    agent.wait("idle")
    server.settle()
    agent.reach("done")
    assert_a_program_attaches_unnoticed()

    first = server.attach()
    agent.wait("idle").reach("done")
    second = server.attach()
    agent.wait("idle").reach("done")
    second.press("d")
    server("new-session", "-d", "-s", "other")
    first.press("d")
    agent.wait("idle")
    wait_equal(lambda: server("list-clients"), "")
    server.settle()

    agent.reach("done")
    server("select-window", "-t", "main:home", ";", "select-window", "-t", "main:api")
    assert_stays_done(agent)
    server.attach("other")  # a person, but in a session that shows no agent
    server("select-window", "-t", "main:home", ";", "select-window", "-t", "main:api")
    assert_a_program_attaches_unnoticed()


def test_switching_starts_a_process_only_with_something_to_clear(sandbox):
    calls = sandbox.record_hook_calls()
    server = sandbox.tmux(QUIET)
    screen = server.attach()
    busy = server.agent("api").reach("running")
    elsewhere = server.agent("web").reach("done")
    go(screen, "1", busy.pane)  # tmux sizes a window when it is first shown
    wait_for(lambda: "client" in calls.read_text())
    server.settle()
    calls.write_text("")
    for key, pane in [("0", "%0"), ("1", busy.pane)] * 2:
        go(screen, key, pane)
    assert_stays_done(elsewhere)
    assert calls.read_text() == ""

    os.kill(sandbox.tracker_pid(), signal.SIGSTOP)  # or it would correct the option
    server("set", "-p", "-t", busy.pane, "@_claude_agent", "done")  # as for a still screen
    screen.press("0")
    wait_for(lambda: "visit" in calls.read_text())
