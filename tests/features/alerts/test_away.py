"""What a user who has left hears. A later alert proves that an earlier one never came."""

import json
import os
import time

import pytest

from support.waiting import wait_equal, wait_for


@pytest.fixture
def events(sandbox, server):
    """The window and `away` of each message that the notify command has been given."""
    file = sandbox.home / "events"
    file.touch()
    server("set", "-g", "@claude_notify_command", "cat >>events")

    def read():
        lines = file.read_text().split("\n")[:-1]
        return [(event["window"], event["away"]) for event in map(json.loads, lines)]

    return read


def stop_typing(server):
    server("set", "-g", "@claude_away_minutes", "0.001")


def test_a_wait_on_the_screen_is_announced_once_after_the_last_key(sandbox, server, attach, events):
    client = attach(TERM_PROGRAM="iTerm.app")
    server.agent(beside="home").reach("question")
    server.agent("api").reach("done")
    wait_equal(events, [("api", False)])
    server.cli("dismiss", "--pane", "main:api")
    stop_typing(server)
    wait_equal(events, [("api", False), ("home", True)])
    client.wait_for("9;claude needs permission")
    sandbox.kill_tracker()
    server.agent("marker").reach("done")
    wait_equal(events, [("api", False), ("home", True), ("marker", True)])


def test_an_alert_that_the_terminal_has_had_goes_only_to_the_command(server, attach, events):
    client = attach(TERM_PROGRAM="iTerm.app")
    server.agent("api").reach("question")
    wait_for(events)
    stop_typing(server)
    wait_equal(events, [("api", False), ("api", True)])
    server.agent("marker").reach("done")
    client.wait_for("9;claude is done")
    assert len(client.alerts()) == 2


def test_detaching_is_leaving(server, screen, events):
    server.agent(beside="home").reach("question")
    server.agent("api").reach("done")
    wait_for(events)
    server.cli("dismiss", "--pane", "main:api")
    screen.press("d")
    wait_equal(events, [("api", False), ("home", True)])


def test_a_terminal_on_another_server_counts_as_being_here(sandbox, server, events):
    other = sandbox.tmux()
    other.attach()
    other.settle()
    server.agent("api").reach("question")
    assert wait_for(events) == [("api", False)]


def test_under_tmux_cc_the_keys_that_a_pane_reads_count(server, attach, events):
    attach(flags="-CC")
    stop_typing(server)
    server.agent("api").reach("done")
    wait_equal(events, [("api", True)])
    server.cli("dismiss", "--pane", "main:api")
    # As a read does. In the future, so that the user is still here however slow the test is.
    os.utime(server.format("#{pane_tty}", "%0"), (time.time() + 600, time.time()))
    server.agent("web").reach("done")
    wait_equal(events, [("api", True), ("web", False)])
