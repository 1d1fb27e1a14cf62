"""The one way in to tmux."""

import os
import signal

import pytest

from claude_status.core.errors import UserError
from claude_status.tmux import gateway
from claude_status.tmux.gateway import Tmux


def test_output_larger_than_a_pipe_arrives_whole(server):
    server("set", "-g", "@long", "é" * 4000)
    shown = Tmux(str(server.socket), server.pid).run(*[["show-options", "-gv", "@long"]] * 20)
    assert shown == ("é" * 4000 + "\n") * 20


def test_a_refused_command_is_one_line(server):
    with pytest.raises(UserError, match=r"^tmux: can't find pane:? %99$"):
        Tmux(str(server.socket), server.pid).run(["kill-pane", "-t", "%99"])


def test_a_stopped_server_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(gateway, "DEADLINE", 0.2)
    os.kill(server.pid, signal.SIGSTOP)
    with pytest.raises(UserError, match="did not answer"):
        Tmux(str(server.socket), server.pid).run(["list-panes"])


def test_a_new_server_at_a_deleted_socket_gets_none_of_our_commands(server):
    ours = Tmux(str(server.socket), server.pid)
    successor = server.replace()
    with pytest.raises(UserError, match="another tmux server"):
        ours.run(["set-option", "-g", "@ran", "1"])
    assert ours.run(["list-panes"], check=False) == ""
    assert successor.format("#{@ran}") == ""
