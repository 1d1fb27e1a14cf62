"""Alerts over hours of played time: a clock that is set back, and a mute that runs out."""

from types import SimpleNamespace
from unittest import mock

import pytest

from claude_status.features.alerts.notifier import Notifier
from claude_status.features.alerts.silence import Silence
from claude_status.features.history import History
from claude_status.features.presence import Presence
from claude_status.features.remote.hosts import Hosts
from claude_status.features.tabs.zellij import ZellijTabs
from claude_status.tmux.options import Settings
from support.played import START, PlayedMachine

HOUR = 3600


def add_features(rig):
    tracker = rig.machine.tracker
    rig.silence, rig.presence = Silence(tracker, mock.Mock()), Presence(tracker)
    rig.history = History(tracker, rig.presence)
    hosts, zellij = Hosts(tracker, lambda: False), ZellijTabs(tracker)
    notifier = Notifier(tracker, hosts, zellij, rig.silence, rig.presence, mock.Mock())
    notifier.on_away.append(lambda alerts, _: rig.sent.extend((e, row.pane) for e, row in alerts))
    notifier.on_away.append(lambda alerts, is_news: rig.retries.append(lambda: is_news(alerts[0])))
    tracker.features += [rig.silence, rig.presence, rig.history, notifier]


@pytest.fixture
def rig():
    with PlayedMachine() as machine:
        rig = SimpleNamespace(machine=machine, sent=[], retries=[])
        add_features(rig)
        yield rig


def ask(rig, pane):
    machine = rig.machine
    pid = machine.processes.start(["claude"], machine.tmux.open(pane))
    for event in ("UserPromptSubmit", "PermissionRequest"):
        machine.hook(pid, "claude", event, {"session_id": pane}, pane)
    return pid


def sent_within(rig, seconds):
    rig.sent.clear()
    rig.machine.wait(seconds)
    return rig.sent


def test_new_waits_and_reminders_come_on_time_and_nothing_twice(rig):
    ask(rig, "%0")
    assert sent_within(rig, 100) == [("wait", "%0")]
    rig.machine.loop.set_clock_back(HOUR)
    assert sent_within(rig, 10) == []
    assert rig.retries[0]()  # a push that failed is still worth another try
    ask(rig, "%1")
    assert sent_within(rig, 2) == [("wait", "%1")]
    assert sent_within(rig, 195) == [("reminder", "%0")]
    now = rig.machine.loop.now
    ages = [(row.pane, round(now - row.since)) for row in rig.machine.tracker.board()]
    assert ages == [("%0", 307), ("%1", 197)]
    assert [(round(now - e.at), e.waited) for e in rig.history.since(0)] == [
        (307, None),
        (197, None),
    ]


def test_an_alert_or_a_death_that_was_about_to_be_told_still_is(rig):
    pid = ask(rig, "%0")
    rig.machine.wait(0.5)
    rig.machine.loop.set_clock_back(HOUR)
    assert sent_within(rig, 5) == [("wait", "%0")]
    rig.machine.processes.end(pid)
    rig.machine.wait(0.5)
    rig.machine.loop.set_clock_back(HOUR)
    with mock.patch("claude_status.features.alerts.notifier.processes", rig.machine.processes):
        assert sent_within(rig, 5) == [("died", "%0")]


def test_a_mute_lasts_no_longer(rig):
    rig.silence.mute("all", 60)
    rig.machine.loop.set_clock_back(HOUR)
    rig.machine.wait(50)
    assert rig.silence.muted()
    rig.machine.wait(11)
    assert not rig.silence.muted()


def test_the_user_counts_as_away_three_minutes_after_their_last_key(rig):
    client = {
        "client_name": "c",
        "client_tty": "tty9",
        "client_pid": 9,
        "client_activity": int(START),
    }
    rig.machine.tmux.clients.append(client)
    rig.machine.wait(100)
    rig.machine.loop.set_clock_back(HOUR)
    rig.machine.wait(70)
    assert not rig.presence.is_away()
    rig.machine.wait(20)
    assert rig.presence.is_away()
    client["client_activity"] = rig.machine.processes.reads["tty9"] = int(rig.machine.loop.now)
    rig.machine.wait(5)
    assert not rig.presence.is_away()


@pytest.mark.parametrize("has_tracker", [True, False])
def test_a_turn_that_began_before_still_ends_by_its_title(has_tracker):
    with PlayedMachine() as machine:
        pid = machine.processes.start(["gemini"], machine.tmux.open("%0"))
        machine.hook(pid, "gemini", "BeforeAgent", {"session_id": "one"}, "%0")
        machine.tmux.panes["%0"]["pane_title"] = "✦  Working…"
        machine.wait(5)
        assert machine.board() == [("%0", "running")]
        machine.loop.set_clock_back(HOUR)
        if not has_tracker:
            machine.restart_tracker()
        machine.wait(1)
        machine.tmux.panes["%0"]["pane_title"] = "◇  Ready"
        machine.wait(5)
        assert machine.board() == [("%0", "idle")]


def test_a_question_that_outlasts_a_mute_gets_its_reminder_then(rig):
    [server] = rig.machine.tracker.servers.values()
    server.settings = Settings({"@claude_notify_reminder_minutes": "0.1"})
    rig.silence.mute("all", 100)
    ask(rig, "%0")
    assert sent_within(rig, 99) == []
    assert sent_within(rig, 35) == [("reminder", "%0")]
    assert sent_within(rig, 60) == []
