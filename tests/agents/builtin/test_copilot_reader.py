"""What Copilot's traces do not show."""

import pytest

from claude_status.core.asks import prompt_digest
from claude_status.core.reasons import Reason
from claude_status.screen import rules
from support.readers import Agent


def test_copilots_log_of_one_answer_does_not_close_the_next_dialog():
    agent = Agent("copilot", has_log=True)
    agent.hook("userPromptSubmitted", sessionId="id")
    agent.wait(5)
    agent.hook("notification", notification_type="permission_prompt")
    answer = {"type": "permission.completed"}
    assert agent.feed("log", {**answer, "timestamp": agent.stamp(ago=0.1)}) == "question"
    agent.wait(1)
    assert agent.feed("log", {**answer, "timestamp": agent.stamp(ago=0.1)}) == "running"


def test_copilots_autopilot_ends_by_itself_where_there_is_no_screen():
    agent = Agent("copilot", has_log=True)
    agent.hook("userPromptSubmitted", sessionId="id")
    agent.feed("log", {"type": "user.message", "data": {"agentMode": "autopilot"}})
    assert agent.hook("agentStop") == "running"
    assert agent.wait(10) == "done"


def test_copilot_is_done_at_once_when_the_shell_that_it_waited_for_has_ended():
    agent = Agent("copilot", has_log=True)
    agent.hook("userPromptSubmitted", sessionId="id")
    started = {"result": {"content": "<command started in background with shellId: 7>"}}
    agent.feed("log", {"type": "tool.execution_complete", "data": started})
    agent.hook("agentStop")
    assert agent.title("Work - Waiting for background shells - GitHub Copilot") == "shells"
    agent.hook("userPromptSubmitted", prompt="<system_notification>")
    agent.hook("notification", notification_type="shell_completed", message="shellId: 7")
    assert agent.hook("agentStop") == "done"


def test_copilot_confirms_a_prompt_in_plan_mode_without_its_own_preface():
    agent = Agent("copilot", has_log=True)
    preface = "[[PLAN]] I want to create an implementation plan. Please:\n1. Look\n\nMy request: "
    agent.hook("userPromptSubmitted", sessionId="id", prompt=preface + "My request: tea")
    assert [digest for _, digest in agent.reader.receipts] == [prompt_digest("My request: tea")]


AT_REST, WORKING = "Interactive · Manual Approval · / commands", "● Working · esc esc interrupt"


def draw(agent, draft, footer):
    text = rules.plain("\n".join(["~/project", "─" * 40, f"❯ {draft}", "─" * 40, footer]))
    return agent.feed("sign", rules.match(agent.spec.screen, text))


@pytest.fixture
def in_turn():
    agent = Agent("copilot", has_log=True)
    agent.hook("userPromptSubmitted", sessionId="old")
    agent.title("Tea - GitHub Copilot")
    return agent


@pytest.mark.parametrize("footer", [AT_REST, f"-- NORMAL -- · {AT_REST}"])
def test_a_prompt_that_copilot_puts_back_in_its_box_is_an_interrupt(in_turn, footer):
    draw(in_turn, "make tea", footer)
    in_turn.wait(3)
    assert in_turn.status.reason is Reason.INTERRUPTED


@pytest.mark.parametrize(
    "then",
    [
        lambda agent: draw(agent, "make tea", WORKING),
        lambda agent: draw(agent, "", AT_REST),
        lambda agent: agent.hook("userPromptSubmitted", sessionId="old"),
    ],
)
def test_a_screen_that_is_slow_to_show_the_turn_is_no_interrupt(in_turn, then):
    draw(in_turn, "make tea", AT_REST)
    in_turn.wait(1)
    then(in_turn)
    assert in_turn.wait(10) == "running"


@pytest.mark.parametrize("signals", ["title", "title goodbye", "goodbye title"])
def test_a_cleared_copilot_is_fresh_and_has_left_its_conversation(in_turn, signals):
    in_turn.hook("agentStop", sessionId="old")
    for signal in signals.split():
        if signal == "title":
            in_turn.title("GitHub Copilot")
        else:
            in_turn.hook("sessionEnd", sessionId="old")
    assert (in_turn.status.reason, in_turn.facts.exited) == (Reason.FRESH, False)
    assert (in_turn.reader.session_id, in_turn.reader.log_path) == ("", "")
    in_turn.hook("sessionEnd", sessionId="new")
    assert in_turn.facts.exited


def test_a_resumed_copilot_keeps_its_conversation_while_its_title_has_no_name_yet():
    agent = Agent("copilot")
    agent.reader.session_id = "old"
    agent.title("GitHub Copilot")
    agent.title("Tea - GitHub Copilot")
    assert agent.reader.session_id == "old"
