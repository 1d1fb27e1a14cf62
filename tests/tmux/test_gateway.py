"""The one way in to tmux."""

import os
import signal

import pytest

from claude_status.core.errors import UserError
from claude_status.tmux import gateway, wiring
from claude_status.tmux.gateway import Tmux


@pytest.fixture
def server(sandbox):
    return sandbox.tmux(load=False)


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


def test_any_text_arrives_unchanged_and_in_no_argument(server):
    tmux, file = Tmux(str(server.socket), server.pid), server.sandbox.folder / "saved"
    for text in (
        *("", ";", "a;", "\\;", "\\", "~", "~/x", "$HOME ${HOME}", "'\"", "#{pid} # x", "{", "%if"),
        *("a=b", "a\n  # b\n", "a\\\nb", "\t\r\x1b\x7f", "é界🔄", "\udcff\udc80", "-x"),
        "\n$" * 20_000,  # more than a pipe holds
    ):
        commands = [["set-buffer", "-b", "b", "!"], ["set-buffer", "-ab", "b", "--", text]]
        assert tmux.call(commands)[0][-2:] == ["source-file", "-"]
        tmux.run(*commands, ["save-buffer", "-b", "b", str(file)])
        assert file.read_bytes() == os.fsencode("!" + text)
        file.unlink()  # tmux 3.1 does not truncate it


def test_a_failure_drops_the_commands_after_it(server):
    commands = [["kill-pane", "-t", "%99"], ["set-option", "-g", "@ran", "1"]]
    Tmux(str(server.socket), server.pid).run(*commands, check=False)
    assert server.format("#{@ran}") == ""


def test_loading_sources_nothing_which_would_hide_the_errors_in_the_users_config(server):
    tmux = Tmux(str(server.socket), server.pid)
    assert tmux.call(wiring.wire(wiring.Survey.of(tmux)))[1] == b""
