"""Nobody manages the tracker: it starts, comes back, hands over and leaves by itself."""

import os
import shutil
import signal

from claude_status import protocol
from claude_status.tracker.store import Store
from support.sandbox import is_running
from support.waiting import wait_equal, wait_for


def test_killed_it_returns_with_nothing_lost_even_if_its_pid_is_reused(server):
    sandbox = server.sandbox
    asking = server.agent("api").reach("question")
    parked = server.agent("web").reach("done")
    server.cli("park", "--pane", parked.pane)
    server.cli("set", "error", "--pane", "%0")
    before = sandbox.board()
    sandbox.kill_tracker()
    assert sandbox.board() == before
    sandbox.kill_tracker()
    server("set", "-g", "remain-on-exit", "on")
    parked.kill()  # while no tracker runs
    for name in ("tracker.pid", "starting.pid"):
        (sandbox.state / name).write_text(f"{asking.pid}\n")
    asking.hook("SessionStart", source="clear").wait("idle")
    parked.wait("idle")


def test_a_damaged_state_file_is_set_aside(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "state.json").write_text("[")
    assert Store(str(tmp_path / "state.json")).found_agents == []
    assert (tmp_path / "state.json.unreadable").read_text() == "["


def test_many_hooks_at_once_start_one_tracker(sandbox):
    sandbox.root = sandbox.copy_plugin("plugin")
    server = sandbox.tmux(load=False)
    agents = [server.agent(f"w{number}") for number in range(6)]
    for agent in agents:
        agent.send(f"{agent.command('Stop')} </dev/null")
    for agent in agents:
        agent.wait("done")
    wait_equal(lambda: len(sandbox.trackers()), 1)


def test_the_newer_version_takes_over_and_stays(sandbox):
    sandbox.root = old = sandbox.copy_plugin("old", "1.9.0")
    new = sandbox.copy_plugin("new", "1.10.0")
    server = sandbox.tmux()
    asking = server.agent("api").reach("question")
    agent = server.agent("web").hook("UserPromptSubmit", root=new)
    wait_for(lambda: ["/new/" in line for line in sandbox.trackers()] == [True])
    agent.hook("Stop", root=old).wait("done")
    sandbox.kill_tracker()  # so that the older copy starts the next one
    agent.hook("UserPromptSubmit", root=old).wait("running")
    agent.hook("Stop", root=old).wait("done")
    wait_for(lambda: ["/new/" in line for line in sandbox.trackers()] == [True])
    assert asking.state == "question"
    link = sandbox.home / ".local/share/claude-status/current"
    agent.hook("PostToolUse", root=new)
    wait_equal(link.resolve, new)


def test_deleting_the_plugin_leaves_no_stale_badge(sandbox):
    sandbox.root = sandbox.copy_plugin("plugin")
    server = sandbox.tmux()
    server.agent("api").reach("running")
    pid = sandbox.tracker_pid()
    shutil.rmtree(sandbox.root)
    wait_for(lambda: not is_running(pid))
    assert server.state("api") == "idle"


def test_it_leaves_when_there_is_nothing_to_watch(sandbox):
    sandbox.root = sandbox.copy_plugin("plugin")
    with open(sandbox.root / "python/claude_status/service/main.py", "a") as main:
        main.write("_LINGER = 0\n")
    server = sandbox.tmux()
    server.agent("api").reach("done")
    pid = server.sandbox.tracker_pid()
    server.kill()
    wait_for(lambda: not is_running(pid))


def test_a_stopped_server_holds_up_no_other_and_catches_up(sandbox):
    stopped, healthy = sandbox.tmux(), sandbox.tmux()
    frozen = stopped.agent("api").reach("running")
    os.kill(stopped.pid, signal.SIGSTOP)
    frozen.finish()
    healthy.agent("api").reach("question")
    rows = sandbox.ask(protocol.ListBoard(cached=True))["agents"]  # a barrier would wait for it
    assert [row["state"] for row in rows] == ["question", "done"]
    os.kill(stopped.pid, signal.SIGCONT)
    frozen.wait("done")


def test_a_restarted_server_reuses_pane_ids_but_not_their_states(server):
    sandbox = server.sandbox
    old = server.agent("api").reach("question")
    stale = {**server.env, "TMUX_PANE": old.pane}
    server.kill()
    server.start()
    assert server.window("api") == old.pane
    sandbox.run(sandbox.root / "scripts/hook", "claude", "Stop", env=stale)
    wait_equal(lambda: [row for row in sandbox.board() if row["pane"]], [])
    assert server.state("api") == "idle"


def test_a_home_too_deep_for_a_socket_path_is_all_that_locates_the_tracker(sandbox):
    sandbox.home = sandbox.home / ("deep 'é\" #{x} $y" * 8)
    sandbox.home.mkdir()
    sandbox.env["HOME"] = str(sandbox.home)
    server = sandbox.tmux()
    elsewhere = {"TMPDIR": "/x", "XDG_STATE_HOME": "/y", "XDG_RUNTIME_DIR": "/z", "PATH": "/bin"}
    pid = wait_for(sandbox.tracker_pid)
    agent = server.agent("api", env=elsewhere).reach("done")
    assert (sandbox.board()[0]["pane"], sandbox.tracker_pid()) == (agent.pane, pid)
    server("select-window", "-t", "api")
    agent.wait("idle")


def test_without_proc(sandbox):
    """The branch that macOS takes: ps, kill -0, polled files, and tmux from PATH."""
    sandbox.root = sandbox.copy_plugin("plugin", processes="ps")
    server = sandbox.tmux("set -g remain-on-exit on")
    agent = server.agent("api", status_file=True).reach("question")
    assert sandbox.state.name == "local"
    sandbox.kill_tracker()
    agent.hook("SessionStart", source="compact").status("busy").wait("running")
    agent.finish().wait("done").kill()
    agent.wait("idle")


def test_setting_a_server_up_comes_to_rest(sandbox):
    """Our own writes must not call us back."""
    calls = sandbox.record_hook_calls()
    server = sandbox.tmux("set -g @claude_badge_done ok")
    agent = server.agent("api").reach("running")
    server.settle()
    calls.write_text("")
    for state in ("question", "running", "error"):
        agent.reach(state)
        server.settle()
    assert "load" not in calls.read_text()
