"""What Copilot's traces do not show."""

from claude_status.core.asks import prompt_digest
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
