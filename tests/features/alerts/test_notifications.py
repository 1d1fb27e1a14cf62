"""What real clients and terminals receive. A later alert proves that an earlier one never came."""

import json
import os
import shutil
import subprocess
import termios

import pytest

from claude_status.system.terminals import program
from support.sandbox import is_running
from support.waiting import wait_equal, wait_for

ITERM = {"TERM_PROGRAM": "iTerm.app"}
ASKS = "claude needs permission - main:1 api: rm -rf build"


@pytest.fixture
def events(sandbox, configure):
    """What the notify command has been given."""
    file = sandbox.home / "events"
    file.touch()
    configure("@claude_notify_command cat >>events\n")
    return lambda: [json.loads(line) for line in file.read_text().split("\n")[:-1]]


def assert_only_alerts(server, client, expected):
    server.agent("marker").reach("done")
    client.wait_for("9;[^\a]*marker")
    assert client.alerts()[:-1] == expected
    assert client.alerts()[-1].startswith("claude is done")


def test_each_client_gets_one_alert_in_its_own_protocol(server, attach):
    server("new-session", "-d", "-s", "twin", "-t", "main")
    iterm, ghostty = attach(**ITERM), attach("twin", TERM_PROGRAM="ghostty")
    kitty = attach("twin", TERM_PROGRAM="kitty")
    server.agent("api").reach("question")
    ghostty.wait_for(r"\x1b\]777;notify;claude needs permission;main:1 api: rm -rf build\x1b\\")
    kitty.wait_for(r"\]99;i=(\w+):d=0;claude needs permission\x1b\\\x1b\]99;i=\1:p=body;main:1 api")
    assert_only_alerts(server, iterm, [ASKS])
    wait_equal(lambda: len(ghostty.alerts()), 2)
    assert kitty.alerts() == []


def test_the_terminals_own_answer_beats_inherited_variables(server, attach):
    if server.version < (3, 2):
        pytest.skip("tmux asks from 3.2")
    client = attach(**ITERM)
    client.wait_for(r"\x1b\[>q")
    client.type("\x1bP>|WezTerm 2024\x1b\\")
    server.agent("api").reach("question")
    client.wait_for(r"\]777;notify;claude needs")


def test_an_unknown_terminal_gets_a_bell_and_a_message(server, attach):
    client = attach()
    server.agent("api").prompt().ask("echo #{pid} %H #[fg=red]")
    client.wait_for(r"main:1 api: echo #\{pid\} %H # ?\[fg=red\]")
    assert client.find("\a")
    assert client.alerts() == []


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="notify-send")
def test_unknown_terminals_on_a_desktop_share_one_notification(sandbox, server, attach):
    sandbox.program("notify-send", 'echo "$DISPLAY $*" >>"$HOME/desktop"')
    attach(DISPLAY=":7"), attach(DISPLAY=":7")
    over_ssh = attach(DISPLAY=":9", SSH_CONNECTION="somewhere")  # last: 3.2 tells only that one
    server.agent("api").reach("question")
    over_ssh.wait_for("claude needs permission")
    wait_for((sandbox.home / "desktop").exists)
    wait_equal(
        (sandbox.home / "desktop").read_text,
        ":7 --app-name=claude-status -- claude needs permission\n",
    )


def test_a_change_of_route_applies_at_once_and_off_keeps_the_command(events, server, attach):
    client = attach(**ITERM)
    server("set", "-g", "@claude_notify_via", "off")
    server.agent("api").reach("question")
    wait_for(events)
    server("set", "-g", "@claude_notify_via", "osc777")
    server.agent("web").reach("done")
    wait_equal(client.alerts, ["notify;claude is done;main:2 web: All done."])


def test_none_for_a_pane_that_any_client_shows(server, attach):
    server("new-session", "-d", "-s", "twin", "-t", "main")
    client, _ = attach(**ITERM), attach("twin", **ITERM)
    agent = server.agent("api")
    server("select-window", "-t", "twin:api")
    agent.reach("question")
    assert_only_alerts(server, client, [])


def test_a_pane_behind_a_zoom_is_not_looked_at(server, attach):
    client = attach(**ITERM)
    agent = server.agent(beside="home")
    server("resize-pane", "-Z", "-t", "home")
    agent.reach("question")
    client.wait_for("9;claude needs permission")


def test_an_unfocused_terminal_is_not_looking(server, attach):
    if server.version < (3, 3):
        pytest.skip("tmux tells focus from 3.3")
    server("set", "-s", "focus-events", "on")
    client = attach(**ITERM)
    client.type("\x1b[O")
    wait_for(lambda: "focused" not in server("list-clients", "-F", "#{client_flags}"))
    server.agent(beside="home").reach("question")
    client.wait_for("9;claude needs permission")


def test_control_clients_get_it_once_as_pane_output(server, attach):
    server("new-session", "-d", "-s", "twin", "-t", "main")
    server.window("web")
    server("select-window", "-t", "twin:web")
    clients = attach(flags="-CC", **ITERM), attach("twin", flags="-CC", **ITERM)
    server.agent("api").reach("question")
    clients[0].wait_for("9;claude needs")
    server.agent("marker").reach("done")
    for client in clients:
        client.wait_for("9;claude is done")
        assert len(client.find(r"%output %\d+ .*\\033\]9;claude needs permission")) == 1
        assert not client.find(r"\x1b\]|\a")


def test_an_agents_text_cannot_end_the_sequence(server, attach):
    client = attach(**ITERM)
    server.agent("api").prompt().ask("a\a\x1b]52;c;eA==\x9c\nb")
    wait_equal(client.alerts, ["claude needs permission - main:1 api: a ]52;c;eA== b"])


def test_no_repeat_after_a_restart_or_unread(sandbox, server, attach):
    client = attach(**ITERM)
    server.agent("api").reach("question")
    client.wait_for(ASKS)
    sandbox.kill_tracker()
    idle = server.agent("web").hook("SessionStart")
    server.cli("unread", "--pane", idle.pane)
    assert_only_alerts(server, client, [ASKS])


def test_an_agent_found_waiting_is_no_news(server, attach):
    client = attach(**ITERM)
    server.agent("api").status("waiting", waitingFor="permission prompt").wait("question")
    assert_only_alerts(server, client, [])


def test_the_reminder(server, attach):
    server("set", "-g", "@claude_notify_reminder_minutes", "0.01")
    client = attach(**ITERM)
    server.agent("api").reach("question")
    client.wait_for("still")
    assert_only_alerts(server, client, [ASKS, ASKS.replace("needs", "still needs")])


@pytest.mark.parametrize("remains", ["on", "off"])
def test_a_death_alerts_whether_or_not_the_pane_goes_with_it(server, attach, remains):
    server("set", "-gw", "remain-on-exit", remains)
    client = attach(**ITERM)
    server.agent("api").reach("running").kill()
    wait_equal(client.alerts, ["claude died mid-turn - main:1 api"])


def test_a_closed_pane_a_goodbye_and_a_killed_server_are_no_deaths(events, sandbox, server):
    other = sandbox.tmux()
    other.agent("killed").reach("running")
    closed, leaver = server.agent("closed").reach("running"), server.agent("left").reach("running")
    other.kill()
    server("kill-pane", "-t", closed.pane)
    leaver.hook("SessionEnd", reason="prompt_input_exit").kill()
    wait_equal(sandbox.board, [])
    server.agent("marker").reach("done")
    assert [(event["window"], event["count"]) for event in wait_for(events)] == [("marker", 1)]


def test_the_command_gets_json_with_no_client_attached(events, server):
    agent = server.agent("api").reach("question")
    (event,) = wait_for(events)
    expected = {"version": 1, "event": "wait", "state": "question", "pane": agent.pane}
    expected |= {"title": "claude needs permission", "detail": "rm -rf build", "others": []}
    assert event.items() >= expected.items()


def test_a_hung_command_has_tmuxs_environment_and_stalls_nothing(sandbox, server, attach):
    os.mkfifo(sandbox.home / "gate")
    server("set-environment", "-g", "TOKEN", "sesame")
    command = "[ -e pid ] && exit 3; echo $$ $TOKEN >pid; read _ <gate"
    server("set", "-g", "@claude_notify_command", command)
    client = attach(**ITERM)
    server.agent("api").reach("question")
    client.wait_for(ASKS)
    assert_only_alerts(server, client, [ASKS])
    wait_for(lambda: "@claude_notify_command exited with 3" in sandbox.log())
    pid, token = (sandbox.home / "pid").read_text().split()
    assert is_running(pid)
    (sandbox.home / "gate").write_text("\n")
    assert token == "sesame"


def test_a_command_that_fails_is_named_on_the_status_line(server, screen):
    server("set", "-g", "@claude_notify_command", "exit 3")
    server("set", "-g", "@claude_notify_via", "off")
    server.agent("api").reach("question")
    screen.wait_for_text("@claude_notify_command: exited with 3")


def test_a_terminal_that_takes_no_output_stalls_nothing(server, attach):
    stuck, client = attach(**ITERM), attach(**ITERM)
    descriptor = os.open(stuck.name, os.O_WRONLY | os.O_NOCTTY)
    termios.tcflow(descriptor, termios.TCOOFF)
    server.agent("api").reach("question")
    client.wait_for(ASKS)
    termios.tcflow(descriptor, termios.TCOON)
    os.close(descriptor)


def test_outside_tmux_the_agents_own_terminal_is_told(terminal):
    shell = terminal(TERM="xterm-kitty")
    agent = shell.agent().prompt().ask()
    shell.wait_for(r"\]99;.*claude needs permission.*my home: rm -rf build")
    agent.kill()
    shell.wait_for(r"\]99;[^\x1b]*claude died mid-turn")


def test_outside_tmux_a_closed_terminal_is_no_death(events, sandbox, terminal):
    closed = terminal()
    closed.agent().prompt()
    wait_for(sandbox.board)
    closed.close()
    wait_equal(sandbox.board, [])
    terminal().agent().prompt().finish()
    assert [(event["state"], event["count"]) for event in wait_for(events)] == [("done", 1)]


@pytest.mark.parametrize("via", ["auto", "osc777", "desktop", "bell"])
def test_the_status_line_shows_what_a_terminal_may_suppress(server, attach, via):
    server("set", "-g", "@claude_notify_via", via)
    server.sandbox.program("notify-send", ":"), server.sandbox.program("osascript", ":")
    client = attach(TERM_PROGRAM="ghostty")
    server.agent("api").reach("question")
    client.wait_for(ASKS)


def test_a_message_that_typing_cut_short_comes_back(server, screen):
    server.agent("api").reach("question")
    screen.wait_for_text(ASKS)
    screen.type("x")
    screen.wait_for_badges(api="question")
    screen.wait_for_text(ASKS)


def test_a_window_named_after_claudes_version_goes_by_its_folder(server, screen):
    server.agent("2.1.358").reach("question")
    screen.wait_for_text("needs permission - main:1 my home: rm")
    assert "main:1  claude  my home" in server.cli("list").stdout
    assert [row["window"] for row in server.sandbox.board()] == ["2.1.358"]


@pytest.mark.parametrize(
    ("variable", "expected"), [("vscode", "vscode"), ("Tabby", ""), ("iTerm.app", ""), ("", "")]
)
def test_only_vs_codes_xterm_js_has_notifications(variable, expected):
    assert program({"TERM_PROGRAM": variable}, "xterm.js(5.5.0)") == expected


def test_outside_tmux_the_bell_goes_with_the_desktop(sandbox, terminal):
    sandbox.program("notify-send", ":"), sandbox.program("osascript", ":")
    shell = terminal(DISPLAY=":7")
    shell.agent().prompt().ask()
    shell.wait_for("\a")


@pytest.mark.skipif(not shutil.which("strace"), reason="strace sees every program that starts")
def test_an_agents_text_is_in_no_processs_arguments(sandbox):
    """The trace covers the tmux server, the tracker that it starts, and all their children."""
    for notifier in ("notify-send", "osascript"):
        sandbox.program(notifier, 'touch "$HOME/notified"')
    server, trace = sandbox.tmux("set -g @claude_notify_via desktop", load=False), sandbox.bin / "t"
    argv = ["strace", "-fs9999", "-etrace=execve", "-o", trace, "-p", str(server.pid)]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as strace:
        try:
            if "attached" not in strace.stderr.readline():
                pytest.skip("this user may not trace")
            server.load()
            screen, agent = server.attach(), server.agent("api").prompt()
            server("select-pane", "-t", agent.pane, "-T", "✳ SECRET title")
            wait_equal(lambda: server.format("#{@_claude_title}", agent.pane), "SECRET title")
            agent.ask("mysql -pSECRET")
            screen.wait_for_text("SECRET title.*mysql -pSECRET")
            wait_for((sandbox.home / "notified").exists)
        finally:
            strace.terminate()
    assert "source-file" in trace.read_text()
    assert "SECRET" not in trace.read_text()
