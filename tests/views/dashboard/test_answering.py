"""Answering from the dashboard, in a real client. test_answer_panel.py has the rules for keys."""

import os
import signal
import time

import pytest

from claude_status.views.dashboard.answer_panel import READING_TIME
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal, wait_for

ALLOWED = {"decision": {"behavior": "allow"}}


def answer(screen, seeing):
    screen.press("A")
    screen.wait_for_text(seeing)
    screen.keys("Right")
    screen.wait_for_text("typing into")


def read_it():
    """The dashboard takes no key from a user who has not paused over a new dialog."""
    time.sleep(READING_TIME)


@pytest.fixture
def agent(server):
    return DrawingClaude.start(server)


def test_two_keys_in_one_burst_approve_a_short_edit_in_a_tall_pane(server, screen, agent):
    server("resize-window", "-t", agent.pane, "-y", "100")
    agent.request("Edit", {"file_path": "/a.py", "old_string": "old", "new_string": "new"})
    screen.press("A")
    screen.wait_for_text(r"-old.*\n.*\+new[\s\S]*1\. Yes")
    screen.keys("Right", "1", "Enter")
    screen.wait_for_text("Sent to api: Yes")
    assert agent.received() == [ALLOWED]


def test_a_double_press_answers_one_dialog(screen, agent):
    agent.ask("rm a").ask("rm b")
    answer(screen, r"rm a[\s\S]*1\. Yes")
    screen.type("11")
    screen.wait_for_text(r"rm b[\s\S]*1\. Yes[\s\S]*Sent to")
    assert agent.received() == [ALLOWED]


@pytest.mark.parametrize("scroll", ["\x1b[6~", "\x1b[<65;20;10M" * 50], ids=["PgDn", "wheel"])
def test_a_command_taller_than_both_panes_must_be_read_to_its_end(server, agent, scroll):
    server("set", "-g", "mouse", "on")
    screen = server.attach(height=20)
    server("resize-window", "-t", agent.pane, "-y", "12")
    agent.ask("\n".join([*(f"echo {number}" for number in range(21)), "rm -rf build"]))
    answer(screen, r"echo 0.*\n.*echo 1")
    screen.type("1")
    screen.wait_for_text("Not sent: part of its dialog has not been on show")
    wait_for(lambda: screen.type(scroll) or "to read first" not in screen.text(), screen.text)
    screen.wait_for_text("rm -rf build")
    assert agent.received() == []
    read_it()
    screen.type("1")
    wait_equal(agent.received, [ALLOWED], screen.text)


def test_a_pasted_prompt_arrives_whole_and_then_the_turn_is_interrupted(screen, agent):
    answer(screen, "for shortcuts")
    screen.type("\x1b[200~Do not deploy yet.\rtwo '#{x}' é\x1b[201~\r")
    screen.wait_for_text(r"Sent to api: your prompt[\s\S]*\^\] interrupt")
    read_it()
    screen.keys("C-]")
    expected = [{"prompt": "Do not deploy yet.\ntwo '#{x}' é"}, {"escape": True}]
    wait_equal(agent.received, expected, screen.text)


def test_closing_waits_until_an_answer_has_arrived(sandbox, screen, agent):
    answer(screen, "for shortcuts")
    tracker = sandbox.tracker_pid()
    os.kill(tracker, signal.SIGSTOP)
    try:
        screen.type("go on\r")
        screen.keys("Escape")
        screen.wait_for_text("Enter jump")
        screen.type("q?")
        screen.wait_for_text(r"Keys[\s\S]*Sending…")
    finally:
        os.kill(tracker, signal.SIGCONT)
    wait_for(lambda: "Keys" not in screen.text(), screen.text)
    assert agent.received() == [{"prompt": "go on"}]


def test_keys_for_an_exited_agent_are_refused(server, screen, agent):
    other = DrawingClaude.start(server, "web").work()
    agent.ask()
    answer(screen, r"1\. Yes")
    os.kill(agent.pid, signal.SIGKILL)
    screen.wait_for_text("(?s)No preview.*Esc back")
    other.ask()
    screen.wait_for_text("2 agents|1 agent · 1 waiting")
    screen.type("1")
    screen.wait_for_text("Not sent")
    assert other.received() == []


def test_after_an_answer_comes_the_next_agent(server, screen, agent):
    agent.ask("make one")
    other = DrawingClaude.start(server, "web").ask("make two")
    answer(screen, r"make one[\s\S]*1\. Yes")
    screen.type("1")
    screen.wait_for_text(r"typing into web[\s\S]*make two[\s\S]*1\. Yes")
    assert other.received() == []
    read_it()
    screen.type("1")
    wait_equal(other.received, [ALLOWED], screen.text)
    assert agent.received() == [ALLOWED]


def test_it_stays_with_an_agent_that_was_stopped_and_waits_for_more(server, screen, agent):
    agent.ask("make one")
    other = DrawingClaude.start(server, "web").ask("make two")
    answer(screen, r"make one[\s\S]*1\. Yes")
    screen.keys("C-]")
    screen.wait_for_text("Next prompt")
    read_it()
    read_it()  # by now it would have moved on
    screen.type("use -n\r")
    wait_equal(agent.received, [{"escape": True}, {"prompt": "use -n"}], screen.text)
    assert other.received() == []


def test_the_agent_being_answered_raises_no_alert(sandbox, server, screen, agent):
    other, alerts = server.agent("web").reach("running"), sandbox.folder / "alerts"
    agent.ask()
    answer(screen, r"1\. Yes")
    screen.type("1")
    screen.wait_for_text("Sent to")
    alerts.touch()
    server("set", "-g", "@claude_notify_command", f"cat >>{alerts}")
    server.settle()
    agent.ask("make again")
    other.ask("make other")
    wait_for(lambda: "make other" in alerts.read_text())
    assert "make again" not in alerts.read_text()
