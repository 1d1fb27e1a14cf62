"""What keeps an agent from alerting. A later alert proves that an earlier one never came."""

import json
import time

import pytest

from claude_status import protocol
from support.waiting import wait_equal, wait_for


@pytest.fixture
def client(attach):
    return attach(TERM_PROGRAM="iTerm.app")


def assert_none_before_a_marker(server, client):
    server.agent("marker").reach("question")
    assert wait_for(client.alerts) == ["claude needs permission - main:2 marker: rm -rf build"]


def test_one_agent_stays_muted_across_a_restart_and_is_still_in_the_queue(sandbox, server, client):
    agent = server.agent("api").reach("running")
    server.cli("mute", "--pane", agent.pane)
    sandbox.kill_tracker()
    agent.reach("question")
    assert_none_before_a_marker(server, client)
    assert "question (muted)" in server.cli("list").stdout
    assert all(row["queued"] for row in sandbox.board())
    server.cli("mute", "off", "--pane", agent.pane)
    agent.reach("done")
    client.wait_for("9;claude is done")


def test_all_are_muted_until_off(sandbox, server, client):
    server.cli("mute")
    assert "Alerts are muted: claude-status mute off" in server.cli("list").stdout
    server.agent("api").reach("done")

    def has_come_due():
        waits = json.loads((sandbox.state / "state.json").read_text())["storage"].get("alerts", {})
        return waits and not any(wait[1] for wait in waits.values())

    wait_for(lambda: sandbox.board() and has_come_due())
    server.cli("mute", "off")
    assert_none_before_a_marker(server, client)


def test_a_mute_ends_by_itself(server, client):
    server.cli("mute", "2h")
    until = json.loads(server.cli("list", "--json").stdout)["muted"]["all"]
    assert until == pytest.approx(time.time() + 7200, abs=100)
    server.cli("mute", "0.1s")
    wait_equal(lambda: server.cli("list").stdout, "No agents.\n")
    server.agent("api").reach("done")
    client.wait_for("9;claude is done")


def test_alerts_can_be_limited_to_blocked_agents(server, client):
    server("set", "-g", "@claude_notify_on", "blocked")
    server.agent("api").reach("done")
    assert_none_before_a_marker(server, client)


def test_none_for_the_agent_that_is_being_answered(sandbox, server, client):
    agent = server.agent("api").reach("running")
    sandbox.ask(protocol.Attend(id=sandbox.board()[0]["id"], seconds=600))
    agent.reach("question")
    assert_none_before_a_marker(server, client)
