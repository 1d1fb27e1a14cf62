"""A conversation that the user ended stays closed. One that was cut off is offered."""

import os
import signal

import pytest

from claude_status.restore.record.endings import GRACE
from claude_status.tmux import restore_hooks as hooks
from support.sandbox import is_running
from support.waiting import wait_for

KINDS = ("claude", "gemini", "vibe")


def test_the_servers_end_cuts_every_agent_off(played):
    agents = [played.start(command=kind) for kind in KINDS]
    played.crash()
    played.sleep(GRACE + 1)
    played.expect_offered(*agents)


def test_an_exit_is_final_though_the_server_dies_at_once(played):
    kept, ended = played.start(), played.start()
    played.stand_ins[ended["pid"]].obey("/exit")
    played.crash()
    played.expect_offered(kept)


def test_each_way_of_closing_is_final_though_the_server_dies_at_once(desk):
    """With the real tmux, whose own end by SIGKILL runs no hook."""
    kept, window = desk.start(), desk.server.window("work")
    panes = {
        "kill-pane": desk.server.split(kept["pane"]),
        "kill-window": window,
        "kill-session": desk.server("new-session", "-dPF", "#{pane_id}", "-s", "other"),
    }
    ended = [desk.start(pane, kind) for pane, kind in zip(panes.values(), KINDS)]
    for command, pane in panes.items():
        desk.server(command, "-t", pane)
    desk.wait_gone(*ended)
    desk.crash(signal.SIGKILL)
    desk.expect_offered(kept)


@pytest.mark.parametrize("kind", KINDS)
def test_closing_is_final_whatever_the_goodbye(played, kind):
    kept, ended = played.start(), played.start(command=kind)
    played.server.close(ended["pane"])
    played.crash()
    played.expect_offered(kept)


@pytest.mark.parametrize("how", ["kill-pane", "kill-window", "kill-session", "kill-server", "TERM"])
def test_tmux_tells_of_its_last_pane_unless_the_server_itself_is_ended(sandbox, how):
    """The server's name starts with a zero, which tmux's conditions take for false."""
    server, calls = sandbox.tmux(load=False), sandbox.folder / "calls"
    server("set", "-g", "@_claude_hook", str(sandbox.program("hook", f'echo "$2" >>{calls}')))
    calls.touch()
    for command in [*(["set-hook", "-g", *h] for h in hooks.HOOKS.items()), *hooks.arm("0badc0de")]:
        server(*command)
    os.kill(server.pid, signal.SIGTERM) if how == "TERM" else server(how)
    wait_for(lambda: not is_running(server.pid))
    assert ("closed" in calls.read_text()) == (how not in ("kill-server", "TERM"))


@pytest.mark.parametrize("how", ["kill-pane", "kill-server"])
def test_the_last_pane_takes_the_real_server_with_it(desk, how):
    agent = desk.start("%0")
    desk.crash(how)
    desk.expect_offered(*[agent] * (how == "kill-server"))


@pytest.mark.parametrize("kind", ["claude", "gemini"])
def test_a_closed_last_pane_is_not_offered_and_is_then_dropped_from_the_disk(played, kind):
    played.start("%0", kind)
    played.server.close("%0")
    played.expect_offered()
    wait_for(lambda: not played.recorded())


@pytest.mark.parametrize("kind", ["gemini", "vibe"])
def test_an_exit_with_no_reason_is_final_if_it_was_typed(played, kind):
    agent = played.start("%0", kind)
    played.server.attach()
    played.type("%0", "/exit")
    wait_for(lambda: not played.recorded(), timeout=10)  # sooner than GRACE
    assert not played.is_running(agent)


def test_an_exit_with_no_reason_is_final_if_tmux_lives_on_but_a_crash_is_not(played):
    crashed = [played.start(), played.start(command="gemini"), played.start(command="exec claude")]
    ended = [played.start(command=kind) for kind in KINDS[1:]]
    for agent in crashed:
        os.kill(agent["pid"], signal.SIGKILL)
    for agent in ended:
        played.type(agent["pane"], "/exit")
    played.expect_offered(*crashed)
    wait_for(lambda: len(played.recorded()) == len(crashed), timeout=60)
    played.crash()
    played.expect_offered(*crashed)


def test_a_crash_that_takes_the_server_with_it(played):
    agent = played.start("%0", "exec claude")
    os.kill(agent["pid"], signal.SIGKILL)
    played.sleep(GRACE + 1)
    assert not played.processes.find(played.server.pid)
    played.expect_offered(agent)


def test_closing_a_crashed_agents_pane_lets_it_go(played):
    agent = played.start()
    os.kill(agent["pid"], signal.SIGKILL)
    played.expect_offered(agent)
    played.server.close(agent["pane"])
    wait_for(lambda: not played.recorded())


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
def test_a_shutdown_in_any_order(played, order):
    agents = [played.start("%0"), *(played.start(command=kind) for kind in KINDS[1:])]
    for victim in order.split():
        if victim == "tracker":
            played.kill_tracker(signal.SIGTERM)
        elif victim == "tmux":
            played.crash()
        else:
            for agent in agents:
                if victim == "shells":
                    played.server.close(agent["pane"], by_itself=True)
                else:
                    os.kill(agent["pid"], signal.SIGTERM)
            played.sleep(2)
    played.expect_offered(*agents)


def test_a_shutdown_that_ends_the_real_shells_first(desk):
    agents = [desk.start("%0"), desk.start(command="gemini")]
    for pid in desk.server("list-panes", "-aF", "#{pane_pid}").split():
        os.kill(int(pid), signal.SIGHUP)
        wait_for(lambda pid=pid: not is_running(pid))
    desk.wait_gone(*agents)
    wait_for(lambda: all(entry["cut_at"] for entry in desk.recorded().values()))
    desk.expect_offered(*agents)


def test_a_power_cut_that_leaves_only_the_record(played):
    agents = [played.start(command=kind) for kind in KINDS]
    played.kill_tracker()
    played.processes.running.clear()
    (played.home / "state.json").unlink()
    for event in (played.home / "inbox").iterdir():
        event.unlink()
    played.expect_offered(*agents)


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


def test_tmux_may_tell_of_a_closed_last_pane_after_its_agent_has_gone(played):
    os.kill(played.start("%0")["pid"], signal.SIGHUP)
    played.sleep(0.5)
    played.server.close("%0")
    played.expect_offered()
