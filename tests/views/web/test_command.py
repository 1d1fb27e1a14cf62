"""Starting and ending the web view."""

import shlex
import socket

import pytest

from claude_status.cli import commands
from claude_status.cli.commands import web
from claude_status.core.errors import UserError
from support.waiting import wait_equal, wait_for
from support.web import free_port


def test_in_a_terminal_it_shows_its_links_and_a_qr_code_until_ctrl_c(server, own_view):
    screen = server.attach(width=160, height=50)
    own_view.port = free_port()
    command = shlex.quote(str(server.sandbox.root / "scripts/claude-status"))
    screen.type(f"{command} web --port {own_view.port} --url https://desk.example.test\n")
    screen.wait_for_text(r"(?s)https://desk.example.test/\?token=.*█ ▄▄▄▄▄ █.*Keep it secret")
    assert own_view.is_up()
    screen.keys("C-c")
    wait_equal(own_view.is_up, False)


def test_a_second_run_prints_a_new_link_and_refuses_other_flags(server, own_view):
    own_view.start()
    own_view.links = server.cli("web").stdout.split()
    assert own_view.sign_in()
    refusal = server.cli("web", "--read-only", check=False)
    assert (refusal.returncode, refusal.stdout) == (1, "")
    assert "already runs" in refusal.stderr


@pytest.mark.parametrize(
    "flag", ["--port=65536", "--port=x", "--url=desk.test", "--url=https://a/b", "--listen=desk"]
)
def test_bad_flags_get_one_line(flag, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("TMUX", raising=False)
    monkeypatch.setattr(web, "_start", lambda *_: None)
    with pytest.raises(UserError, match=r"\A.+\Z"):
        web.run(commands.parser_for("web").parse_args([flag]))


def test_the_option_takes_over_from_a_view_that_was_started_by_hand(server, own_view):
    own_view.start()
    server("set", "-g", "@claude_keep_awake", "off")
    server("set", "-g", "@claude_web_port", own_view.port, ";", "set", "-g", "@claude_web", "on")
    server.settle()
    server.sandbox.kill(own_view.pid())
    wait_for(own_view.is_up, server.sandbox.log)
    assert f"at {own_view.url}" in server.cli("doctor", check=False).stdout
    server("set", "-g", "@claude_web", "off")
    wait_equal(own_view.is_up, False)


def test_a_new_view_is_read_only_just_if_some_server_says_so_now(server, own_view, discarded):
    def is_read_only():
        return server.cli("web", "--read-only", check=False).returncode == 0

    with socket.create_server(("127.0.0.1", 0)) as taken:  # so that the tracker's view cannot start
        options = f"set -g @claude_web_port {taken.getsockname()[1]}\nset -g @claude_web read-only"
        other = server.sandbox.tmux(options)
        wait_for(lambda: "cannot listen" in server.sandbox.log())
        own_view.start()
        wait_for(is_read_only)
        other("set", "-g", "@claude_web", "off")
        other.settle()
        assert is_read_only()
        own_view.stop()
        own_view.start()
        assert not is_read_only()


def test_a_port_that_is_taken_is_reported(server, screen, own_view):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        refusal = server.cli("web", "--background", "--port", port, check=False)
        assert (refusal.returncode, refusal.stdout) == (1, "")
        assert "choose another port" in refusal.stderr
        server("set", "-g", "@claude_web_port", port, ";", "set", "-g", "@claude_web", "on")
        screen.wait_for_text("The web view does not start: cannot listen")
