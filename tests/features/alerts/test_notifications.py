"""Who gets an alert, and by which route."""

import sys

import pytest

from claude_status import protocol
from claude_status.features.alerts import delivery
from claude_status.system.processes import processes
from claude_status.system.terminals import program
from support.played import START

ITERM = {"TERM_PROGRAM": "iTerm.app"}
ASKS = "claude needs permission - main:1 api: rm -rf build"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="a Mac always has a desktop")


@pytest.fixture
def client(tmux):
    return tmux.attach(**ITERM)


@pytest.fixture
def events(rig):
    rig.configure(notify_command="cat")
    return rig.events


def alerts(client, within=5):
    client.server.rig.wait(within)
    return client.terminal.alerts()


def test_each_client_gets_one_alert_in_its_own_protocol(tmux, client):
    tmux.session("twin", group="main")
    ghostty, kitty = (tmux.attach("twin", TERM_PROGRAM=name) for name in ("ghostty", "kitty"))
    tmux.agent("api").reach("question")
    assert alerts(client) == [ASKS]
    title, body = ASKS.split(" - ")
    assert ghostty.terminal.text == f"\x1b]777;notify;{title};{body}\x1b\\"
    id = kitty.terminal.text[7:15]
    expected = f"\x1b]99;i={id}:d=0;{title}\x1b\\\x1b]99;i={id}:p=body;{body}\x1b\\"
    assert kitty.terminal.text == expected


def test_the_terminals_own_answer_beats_inherited_variables(tmux, client):
    client.termtype = "WezTerm 2024"
    tmux.agent("api").reach("question")
    assert alerts(client)[0].startswith("notify;claude needs")


@linux_only
def test_an_unknown_terminal_gets_a_bell_and_a_message(rig, tmux):
    client = tmux.attach()
    tmux.agent("api").reach("question")
    rig.wait(5)
    assert (client.terminal.text, client.messages, rig.runs) == ("\a", [ASKS], [])


@linux_only
def test_unknown_terminals_on_a_desktop_share_one_notification(rig, tmux):
    desktop = {"DISPLAY": ":7", "DBUS_SESSION_BUS_ADDRESS": "played"}
    tmux.attach(**desktop), tmux.attach(**desktop)
    over_ssh = tmux.attach(**{**desktop, "DISPLAY": ":9"}, SSH_CONNECTION="somewhere")
    tmux.agent("api").reach("question")
    rig.wait(5)
    assert [(run.argv[-1], run.env["DISPLAY"]) for run in rig.runs] == [("--desktop", ":7")]
    assert over_ssh.messages == [ASKS]


def test_a_change_of_route_applies_at_once_and_off_keeps_the_command(events, tmux, client):
    tmux.set("@claude_notify_via", "off")
    tmux.agent("api").reach("question")
    assert (alerts(client), client.messages, len(events())) == ([], [], 1)
    tmux.set("@claude_notify_via", "osc777")
    tmux.agent("web").reach("done")
    assert alerts(client) == ["notify;claude is done;main:2 web: All done."]


def test_none_for_a_pane_that_any_client_shows(tmux, client):
    tmux.session("twin", group="main")
    agent = tmux.agent("api")
    tmux.attach("twin", **ITERM).go("api")
    agent.reach("question")
    assert alerts(client) == []


def test_a_pane_behind_a_zoom_is_not_looked_at(tmux, client):
    agent = tmux.agent(beside="home")
    tmux.zoom("home")
    agent.reach("question")
    assert len(alerts(client)) == 1


def test_an_unfocused_terminal_is_not_looking(tmux, client):
    client.flags = "attached"
    tmux.agent(beside="home").reach("question")
    assert len(alerts(client)) == 1


def test_control_clients_get_it_once_as_pane_output(tmux):
    tmux.session("twin", group="main")
    clients = [tmux.attach(session, control=True, **ITERM) for session in ("main", "twin")]
    tmux.agent("api").reach("question")
    tmux.window("web")
    clients[1].go("web")
    assert (alerts(clients[0]), alerts(clients[1], 0)) == ([], [])
    assert [text for pane in tmux.panes.values() for text in pane.terminal.alerts()] == [ASKS]


def test_an_agents_text_cannot_end_the_sequence(tmux, client):
    tmux.agent("api").prompt().ask("a\a\x1b]52;c;eA==\x9c\nb")
    assert alerts(client) == ["claude needs permission - main:1 api: a ]52;c;eA== b"]


def test_no_repeat_after_a_restart_or_unread(rig, tmux, client):
    tmux.agent("api").reach("question")
    assert alerts(client) == [ASKS]
    rig.restart_tracker()
    tmux.agent("web").hook("SessionStart").request(protocol.MarkUnread)
    assert alerts(client) == [ASKS]


def test_an_agent_found_waiting_is_no_news(rig, tmux, client):
    agent = tmux.agent("api")
    status = f'{{"pid": {agent.pid}, "status": "waiting", "waitingFor": "permission prompt"}}'
    rig.write(rig.home / f".claude/sessions/{agent.pid}.json", status)
    assert (alerts(client, 10), agent.state) == ([], "question")


def test_an_agent_that_started_with_the_tracker_is_news(rig, tmux, client, monkeypatch):
    agent = tmux.agent("api")
    monkeypatch.setattr(processes, "age", lambda process: rig.loop.now - START + 1)
    status = f'{{"pid": {agent.pid}, "status": "waiting", "waitingFor": "permission prompt"}}'
    rig.write(rig.home / f".claude/sessions/{agent.pid}.json", status)
    assert alerts(client, 10) == ["claude needs permission - main:1 api"]


def test_the_reminder(tmux, client):
    tmux.set("@claude_notify_reminder_minutes", "0.2")
    tmux.agent("api").reach("question")
    assert alerts(client, 12) == [ASKS]
    assert alerts(client, 30) == [ASKS, ASKS.replace("needs", "still needs")]


@pytest.mark.parametrize("pane_remains", [True, False])
def test_a_death_alerts_whether_or_not_the_pane_goes_with_it(tmux, client, pane_remains):
    agent = tmux.agent("api").reach("running")
    agent.kill() if pane_remains else tmux.close_pane(agent.pane, by_itself=True)
    assert alerts(client) == ["claude died mid-turn - main:1 api"]


def test_a_closed_pane_a_goodbye_and_a_killed_server_are_no_deaths(events, rig, tmux):
    other = rig.start_tmux()
    other.agent("killed").reach("running")
    other.kill()
    tmux.close_pane(tmux.agent("closed").reach("running").pane)
    tmux.agent("left").reach("running").leave().kill()
    rig.wait(5)
    assert (rig.board(), events()) == ([], [])


def test_the_command_gets_json_with_no_client_attached(events, rig, tmux):
    agent = tmux.agent("api").reach("question")
    rig.wait(5)
    (event,) = events()
    expected = {"version": 1, "event": "wait", "state": "question", "pane": agent.pane}
    expected |= {"title": "claude needs permission", "detail": "rm -rf build", "others": []}
    assert event.items() >= expected.items()


def test_a_hung_command_has_tmuxs_environment_and_stalls_nothing(events, rig, tmux, client):
    rig.program, tmux.environment["TOKEN"] = lambda run: None, "sesame"
    for count, name in enumerate(("api", "web"), 1):
        tmux.agent(name).reach("done")
        assert len(alerts(client)) == count
    assert [run.env["TOKEN"] for run in rig.runs] == ["sesame"] * 2
    rig.wait(delivery.PROGRAM_SECONDS)
    assert "@claude_notify_command did not start, or was killed after 20 s" in rig.log()


def test_a_command_that_fails_is_named_on_the_status_line(events, rig, tmux, client):
    rig.program = lambda run: (3, "")
    tmux.set("@claude_notify_via", "off")
    tmux.agent("api").reach("question")
    rig.wait(5)
    assert client.messages == ["@claude_notify_command: exited with 3"]
    assert "@claude_notify_command exited with 3" in rig.log()


def test_outside_tmux_the_agents_own_terminal_is_told(rig):
    shell = rig.terminal(**ITERM)
    agent = shell.agent().reach("question")
    rig.wait(5)
    agent.kill()
    rig.wait(5)
    told = ["claude needs permission - project: rm -rf build", "claude died mid-turn - project"]
    assert shell.alerts() == told


def test_outside_tmux_a_closed_terminal_is_no_death(events, rig):
    shell = rig.terminal()
    shell.agent().reach("running")
    shell.close()
    rig.wait(5)
    assert (rig.board(), events()) == ([], [])


def test_outside_tmux_the_bell_goes_with_the_desktop(rig):
    shell = rig.terminal(DISPLAY=":7", DBUS_SESSION_BUS_ADDRESS="played")
    shell.agent().reach("question")
    rig.wait(5)
    assert (shell.text, len(rig.runs)) == ("\a", 1)


@pytest.mark.parametrize("via", ["auto", "osc777", "desktop", "bell"])
def test_the_status_line_shows_what_a_terminal_may_suppress(rig, tmux, via):
    tmux.set("@claude_notify_via", via)
    client = tmux.attach(TERM_PROGRAM="ghostty")
    tmux.agent("api").reach("question")
    rig.wait(5)
    assert client.messages == [ASKS]


def test_a_message_that_typing_cut_short_comes_back_at_the_next_pause(rig, tmux, client):
    tmux.agent("api").reach("question")
    for _ in range(6):
        rig.wait(1)
        client.type()
    assert client.messages == [ASKS]
    rig.wait(10)
    assert client.messages == [ASKS, ASKS]


def test_a_window_named_after_claudes_version_goes_by_its_folder(tmux, client):
    agent = tmux.agent("2.1.358").reach("question")
    assert alerts(client) == [ASKS.replace("api", "project")]
    assert agent.row.window == "2.1.358"


@pytest.mark.parametrize(
    ("variable", "expected"), [("vscode", "vscode"), ("Tabby", ""), ("iTerm.app", ""), ("", "")]
)
def test_only_vs_codes_xterm_js_has_notifications(variable, expected):
    assert program({"TERM_PROGRAM": variable}, "xterm.js(5.5.0)") == expected


def test_an_agent_with_no_terminal_reaches_the_command(events, rig):
    pid = rig.processes.start(["claude"])
    for event in ("UserPromptSubmit", "PermissionRequest"):
        rig.hook(pid, "claude", event, {"session_id": "one"})
    rig.wait(5)
    assert [event["state"] for event in events()] == ["question"]
