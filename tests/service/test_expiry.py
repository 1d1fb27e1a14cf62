"""A request is never applied after its caller has given up, and never twice."""

import json
import os
import signal
import socket
import threading
from unittest import mock

import pytest

from claude_status import client, protocol
from claude_status.service.control import Connection


def test_a_request_to_a_stopped_tracker_never_happens_later(server, monkeypatch):
    monkeypatch.setattr(client.paths, "state", lambda name: str(server.sandbox.state / name))
    agent, tracker = server.agent("api").reach("done"), server.sandbox.tracker_pid()
    [row] = server.sandbox.board()
    os.kill(tracker, signal.SIGSTOP)
    try:
        with pytest.raises(client.NoAnswer):
            client.ask(protocol.Dismiss(id=row["id"]), start=False, timeout=0.2)
    finally:
        os.kill(tracker, signal.SIGCONT)
    server.cli("list")
    assert agent.state == "done"


@pytest.mark.parametrize(
    ("request_", "first_answer", "is_sent_again"),
    [
        (protocol.Next(), None, False),
        (protocol.Next(), protocol.ASK_AGAIN, True),
        (protocol.ListBoard(), None, True),
    ],
)
def test_after_a_hang_up_only_what_is_safe_is_sent_again(
    monkeypatch, request_, first_answer, is_sent_again
):
    answers, heard = [first_answer, {}], []

    def serve(end):
        with end, end.makefile("rw") as stream:
            heard.append(json.loads(stream.readline())["op"])
            if (answer := answers.pop(0)) is not None:
                print(json.dumps(answer), file=stream)

    def connect(start):
        ours, theirs = socket.socketpair()
        threading.Thread(target=serve, args=[theirs]).start()
        return ours

    monkeypatch.setattr(client, "connect", connect)
    if is_sent_again:
        assert client.ask(request_) == {}
    else:
        with pytest.raises(client.NoAnswer):
            client.ask(request_)
    assert heard == [request_.op] * (1 + is_sent_again)


def test_a_tracker_that_hangs_up_on_an_unread_request_gives_no_answer(monkeypatch):
    """Linux then resets the connection, where it would otherwise end it."""
    ours, trackers = socket.socketpair()
    monkeypatch.setattr(client, "connect", lambda start: ours)
    with ours:
        call = client.Call(protocol.Ping())
        trackers.close()
        assert call.receive() == []


def test_a_caller_that_hangs_up_on_an_unread_answer_is_dropped():
    callers, ours = socket.socketpair()
    control = mock.Mock(connections=[])
    control.connections.append(Connection(control, ours))
    ours.send(b"{}\n")
    callers.close()
    control.loop.watch.call_args.args[1]()
    assert control.connections == []
