"""Finding the right tmux server, whatever has happened to its socket."""

import os
import signal

import pytest

from claude_status.system.processes import processes
from claude_status.tmux.gateway import parse_variable
from support.sandbox import TmuxServer
from support.waiting import wait_equal, wait_for


@pytest.mark.parametrize("load", [False, True], ids=["bare", "with the plugin"])
def test_a_new_server_at_a_deleted_socket_gets_none_of_the_old_ones_badges(server, load):
    agent = server.agent("api").reach("running")
    successor = server.replace(load)
    assert successor.window("shell") == agent.pane
    agent.ask()
    wait_equal(
        lambda: [(r["state"], r["socket"]) for r in server.sandbox.board()], [("question", None)]
    )
    assert successor.format("#{@claude_status}#{@claude_pane_status}", agent.pane) == ""
    successor.agent("new").reach("done")


def test_badges_catch_up_once_a_server_has_made_its_socket_again(server):
    agent = server.agent("api").reach("running")
    server.socket.unlink()
    agent.ask()
    wait_equal(lambda: [row["socket"] for row in server.sandbox.board()], [None])
    os.kill(server.pid, signal.SIGUSR1)
    wait_for(server.socket.exists)
    agent.wait("question")


@pytest.mark.parametrize("given", ["sock", "./sock", "../{folder}/sock"])
def test_a_relative_socket_path_starts_from_the_servers_folder(tmp_path, monkeypatch, given):
    monkeypatch.setattr(processes, "cwd", lambda pid: str(tmp_path))
    variable = f"{given.format(folder=tmp_path.name)},7,0"
    assert parse_variable(variable) == (str(tmp_path / "sock"), 7)


def test_a_socket_given_as_a_relative_path(sandbox):
    given = "../my home/sock"
    server = TmuxServer(sandbox, sandbox.home / "sock")
    sandbox.servers.append(server)
    sandbox.run("tmux", "-S", given, "-f", os.devnull, "new-session", "-d", "-s", "main", "-c", "/")
    server.pid = int(server.format("#{pid}"))
    server.load()
    agent = server.agent("api").reach("question")
    assert sandbox.board()[0]["socket"] == str(server.socket)
    agent.shell(f"cd /; '{sandbox.root}/scripts/claude-status' set error")
    agent.wait("error")


def test_a_server_that_stops_answering_holds_nobody_up_and_is_tried_again(machine, monkeypatch):
    server, answers = machine.tracker.server_for(machine.tmux.variable), []

    def time_out(argv, done, timeout, **options):
        machine.loop.later(timeout, lambda: done(None, ""))

    with monkeypatch.context() as patch:
        patch.setattr(machine.loop, "run", time_out)
        for _ in range(2):  # the second call waits in the queue
            server.send([["list-panes"]], lambda ok, output: answers.append(ok))
        machine.wait(6)
        assert (answers, server.is_idle) == ([False, False], True)
        server.send([["list-panes"]], lambda ok, output: answers.append(ok))
        server.refresh(lambda: answers.append("refreshed"))
        assert not answers[2:]  # the caller may be in the middle of the list of servers
        server.after_drawing(lambda: answers.append("drawn"))
        machine.wait(0.01)
        assert answers[2:] == ["drawn", False, "refreshed"]
    machine.tmux.open("%1")
    machine.wait(7)
    assert (server.answers, "%1" in server.snapshot.panes) == (True, True)
