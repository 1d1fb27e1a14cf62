"""Status-line messages, read off a real client's screen."""

import pytest

from claude_status.tmux import messages
from claude_status.tmux.gateway import Tmux
from support.waiting import wait_for


@pytest.fixture
def server(sandbox):
    return sandbox.tmux(load=False)


def show(server, *arguments):
    return messages.show(Tmux(str(server.socket), server.pid), *arguments)


def test_it_outlasts_display_time_while_the_pane_goes_on(server, screen, monkeypatch):
    server("set", "-g", "display-time", "1")
    show(server, "read me")
    screen.wait_for_text("read me")
    for number in range(2):
        server("send-keys", "-t", "home", f"echo $((100 + {number}))", "Enter")
        screen.wait_for_text(rf"(?s)\b{100 + number}\b.*read me")
    monkeypatch.setattr(messages, "SECONDS", 1)
    show(server, "soon gone")
    wait_for(lambda: "home" in screen.status_line())


def test_keys_reach_the_pane(server, screen):
    show(server, "read me")
    screen.wait_for_text("read me")
    screen.type("echo $((6 * 7))\n")
    screen.wait_for_text(r"\b42\b")


def test_display_time_is_left_as_it_was(server, screen):
    for own in ("", "750", "20"):
        if own:
            server("set", "-t", "main", "display-time", own)
        show(server, f"read me [{own}]")
        screen.wait_for_text(rf"read me \[{own}\]")
        assert server("show", "-qv", "-t", "main", "display-time") == own
        assert server("show", "-gv", "display-time") == "750"


def test_text_stays_text(server, screen):
    text = '-p it\'s "$HOME" ~ `id` #{pid} #(id) ## %H \\ ✅ {a} ; b;'
    show(server, text)
    wait_for(lambda: "it's" in screen.status_line())
    assert screen.status_line().strip() == text


def test_it_goes_to_the_named_client_or_to_all(server):
    assert not show(server, "nobody")
    server("new-session", "-d", "-s", "other")
    first, second = server.attach(), server.attach("other")
    assert show(server, "for one", first.name)
    first.wait_for_text("for one")
    assert "for one" not in second.text()
    show(server, "for all")
    first.wait_for_text("for all")
    second.wait_for_text("for all")


def test_a_command_stays_whole_on_a_narrow_client(server, screen, monkeypatch):
    program = "~/.tmux/plugins/tmux-claude-status/scripts/claude-status"
    monkeypatch.setattr(messages, "command", lambda: program)
    words = "the restart failed: " + "it took too long, " * 12
    show(server, f"{words}so `{program} restore` resumes the conversation")
    screen.wait_for_text(rf"the restart failed.*… `{program} restore`")
    died = "Died mid-turn. To resume it: "
    for resume, width, head in (
        (f"{program} restore", 80, "Died… "),
        (f"{program} restore", 64, ""),
        (f"{program} restore", 93, died),
        ("agent --resume " + "0" * 37, 80, "Died mid-turn. To resume… "),
    ):
        assert messages._fitted(died + resume, width) == head + resume
