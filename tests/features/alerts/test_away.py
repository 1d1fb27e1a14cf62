"""What a user who has left hears."""

import pytest

from claude_status import protocol

AWAY = 35  # seconds, by when the user counts as away


@pytest.fixture
def events(rig):
    """The window and `away` of each message that the notify command has had after a while."""
    rig.configure(notify_command="cat", away_minutes=0.5)

    def after(seconds):
        rig.wait(seconds)
        return [(event["window"], event["away"]) for event in rig.events()]

    return after


def test_a_wait_on_the_screen_is_announced_once_after_the_last_key(rig, tmux, events):
    client = tmux.attach(TERM_PROGRAM="iTerm.app")
    tmux.agent(beside="home").reach("question")
    assert events(25) == []
    assert events(10) == [("home", True)]
    assert len(client.terminal.alerts()) == 1
    rig.restart_tracker()
    assert events(10) == [("home", True)]


def test_an_alert_that_the_terminal_has_had_goes_only_to_the_command(tmux, events):
    client = tmux.attach(TERM_PROGRAM="iTerm.app")
    tmux.agent("api").reach("question")
    assert events(AWAY) == [("api", False), ("api", True)]
    assert len(client.terminal.alerts()) == 1


def test_detaching_is_leaving_and_a_dismissed_wait_is_not_repeated(tmux, events):
    client = tmux.attach()
    tmux.agent(beside="home").reach("question")
    done = tmux.agent("api").reach("done")
    assert events(5) == [("api", False)]
    done.request(protocol.Dismiss)
    client.detach()
    assert events(5) == [("api", False), ("home", True)]


def test_a_terminal_on_another_server_counts_as_being_here(rig, tmux, events):
    rig.start_tmux().attach()
    tmux.agent("api").reach("question")
    assert events(5) == [("api", False)]


def test_under_tmux_cc_the_keys_that_a_pane_reads_count(rig, tmux, events):
    tmux.attach(control=True)
    rig.wait(AWAY)
    first = tmux.agent("api").reach("done")
    assert events(5) == [("api", True)]
    first.request(protocol.Dismiss)
    tmux.find("home").terminal.note_input(rig.now)
    tmux.agent("web").reach("done")
    assert events(5) == [("api", True), ("web", False)]
