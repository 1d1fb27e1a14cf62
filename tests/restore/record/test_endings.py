"""A conversation that the user ended stays closed. One that was cut off is offered."""

import os
import signal

import pytest

from claude_status.tmux import restore_hooks as hooks
from support.sandbox import is_running
from support.waiting import wait_for

KINDS = ("claude", "gemini", "vibe")


@pytest.mark.parametrize("how", ["kill-server", signal.SIGTERM, signal.SIGKILL])
def test_the_servers_end_cuts_every_agent_off(desk, how):
    agents = [desk.start(command=kind) for kind in KINDS]
    desk.crash(how)
    desk.expect_offered(*agents)


@pytest.mark.parametrize("keys", [("/exit", "Enter"), ("C-d",)])
def test_an_exit_is_final_though_the_server_dies_at_once(desk, keys):
    kept, ended = desk.start(), desk.start()
    desk.server("send-keys", "-t", ended["pane"], *keys)
    desk.wait_gone(ended)
    desk.crash()
    desk.expect_offered(kept)


@pytest.mark.parametrize("command", ["kill-pane", "kill-window", "kill-session"])
def test_closing_is_final_though_the_server_dies_at_once(desk, command):
    kept = desk.start()
    first = desk.server("new-session", "-dPF", "#{pane_id}", "-s", "other")
    panes = [first, desk.server.split(first), desk.server.split(first)]
    ended = [desk.start(pane, kind) for pane, kind in zip(panes, KINDS)]
    for pane in panes if command == "kill-pane" else panes[:1]:
        desk.server(command, "-t", pane)
    desk.wait_gone(*ended)
    desk.crash()
    desk.expect_offered(kept)


@pytest.mark.parametrize("kind", ["claude", "gemini"])
@pytest.mark.parametrize("command", ["kill-pane", "kill-window", "kill-session", "kill-server"])
def test_the_last_pane_takes_the_server_with_it(desk, command, kind):
    agent = desk.start("%0", kind)
    desk.crash(command)
    desk.expect_offered(*[agent] * (command == "kill-server"))


def test_a_server_whose_name_starts_with_a_zero_tells_of_closed_panes(sandbox):
    calls = sandbox.record_hook_calls()
    server = sandbox.tmux()
    for command in hooks.arm("0badc0de"):
        server(*command)
    server("kill-pane", "-t", server.window("work"))
    wait_for(lambda: "closed" in calls.read_text())


def test_a_closed_last_pane_is_dropped_from_the_disk(desk):
    desk.start("%0")
    desk.crash("kill-pane")
    wait_for(lambda: not desk.recorded(), timeout=60)


@pytest.mark.parametrize("kind", ["gemini", "vibe"])
def test_an_exit_with_no_reason_is_final_if_it_was_typed(desk, kind):
    agent = desk.start("%0", kind)
    desk.server.attach().keys("/exit", "Enter")
    wait_for(lambda: not desk.recorded(), timeout=10)  # sooner than GRACE
    assert not is_running(agent["pid"])


def test_an_exit_with_no_reason_is_final_if_tmux_lives_on_but_a_crash_is_not(desk):
    crashed = [desk.start(), desk.start(command="gemini"), desk.start(command="exec claude")]
    ended = [desk.start(command=kind) for kind in KINDS[1:]]
    for agent in crashed:
        os.kill(agent["pid"], signal.SIGKILL)
    for agent in ended:
        desk.type(agent["pane"], "/exit")
    desk.wait_gone(*crashed, *ended)
    desk.expect_offered(*crashed)
    wait_for(lambda: len(desk.recorded()) == len(crashed), timeout=60)
    desk.crash()
    desk.expect_offered(*crashed)


def test_a_crash_that_takes_the_server_with_it(desk):
    agent = desk.start("%0", "exec claude")
    os.kill(agent["pid"], signal.SIGKILL)
    wait_for(lambda: not is_running(desk.server.pid))
    desk.expect_offered(agent)


def test_closing_a_crashed_agents_pane_lets_it_go(desk):
    agent = desk.start()
    os.kill(agent["pid"], signal.SIGKILL)
    desk.wait_gone(agent)
    desk.expect_offered(agent)
    desk.server("kill-pane", "-t", agent["pane"])
    wait_for(lambda: not desk.recorded())


@pytest.mark.parametrize(
    "order",
    [
        "agents tmux tracker",
        "tracker agents tmux",
        "tmux tracker",
        "shells tracker",
        "agents shells",
    ],
)
def test_a_shutdown_in_any_order(desk, order):
    agents = [desk.start("%0"), *(desk.start(command=kind) for kind in KINDS[1:])]
    shells = desk.server("list-panes", "-aF", "#{pane_pid}").split()
    for victim in order.split():
        if victim == "tracker":
            desk.sandbox.kill_tracker(signal.SIGTERM)
        elif victim == "tmux":
            desk.crash(signal.SIGTERM)
        else:
            for pid in shells if victim == "shells" else [agent["pid"] for agent in agents]:
                os.kill(int(pid), signal.SIGHUP if victim == "shells" else signal.SIGTERM)
                wait_for(lambda pid=pid: not is_running(pid))
            desk.wait_gone(*agents)
            wait_for(lambda: all(entry["cut_at"] for entry in desk.recorded().values()))
    desk.expect_offered(*agents)


def test_a_power_cut_that_leaves_only_the_record(desk):
    agents = [desk.start(command=kind) for kind in KINDS]
    os.kill(desk.server.pid, signal.SIGSTOP)
    desk.sandbox.kill_tracker()
    for pid in (*(agent["pid"] for agent in agents), desk.server.pid):
        os.kill(pid, signal.SIGKILL)
    (desk.sandbox.state / "state.json").unlink(missing_ok=True)
    desk.wait_gone(*agents)
    desk.expect_offered(*agents)


def test_endings_that_the_tracker_only_finds_later(desk):
    exited, closed, cleared = desk.start(), desk.start(), desk.start()
    desk.server.cli("park", "--pane", cleared["pane"])  # a request saves the tracker's state
    os.kill(desk.sandbox.tracker_pid(), signal.SIGSTOP)
    desk.type(exited["pane"], "/exit")
    desk.server("kill-window", "-t", closed["pane"])
    renewed = desk.tell(cleared["pane"], "/clear", "prompt", "finish")
    desk.wait_gone(exited, closed)
    wait_for(lambda: not desk.server._running_hooks())
    desk.server("kill-server")
    desk.wait_gone(renewed)
    desk.sandbox.kill_tracker()
    desk.expect_offered(renewed)
    wait_for(lambda: [entry["todo"] for entry in desk.recorded().values()] == ["finished"])
