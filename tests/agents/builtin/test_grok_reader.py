"""What Grok's traces do not show."""

import pytest

from claude_status.screen.rules import Match, ScreenRule, Sign
from support.readers import Agent


def test_groks_blinking_title_keeps_the_dialog_open():
    agent = Agent("grok")
    agent.hook("UserPromptSubmit")
    agent.title("⠸ - Work… - grok")
    agent.hook("Notification", notificationType="permission_prompt")
    for title in ["⚠ Action Required - ⠹ - Work… - grok", "⠸ - Work… - grok"] * 5:
        agent.title(title)
        assert agent.wait(0.6) == "question"
    assert agent.wait(0.6) == "running"


@pytest.mark.parametrize("screen_first", [True, False])
def test_groks_screen_and_title_together_tell_an_answer_from_a_blink(screen_first):
    agent, turn = Agent("grok"), Match(ScreenRule("turn", Sign.RUNNING, ""), "")
    agent.hook("UserPromptSubmit")
    agent.title("⠸ - Work… - grok")
    agent.hook("Notification", notificationType="permission_prompt")
    agent.feed("sign", turn)  # from before the dialog
    agent.title("⚠ Action Required - ⠹ - Work… - grok")
    agent.wait(1)
    assert agent.title("⠸ - Work… - grok") == "question"
    agent.title("⚠ Action Required - ⠹ - Work… - grok")
    signals = [("title", "⠸ - Work… - grok"), ("sign", turn)]
    first, second = reversed(signals) if screen_first else signals
    assert (agent.feed(*first), agent.feed(*second)) == ("question", "running")


def test_grok_ignores_the_cancelling_of_an_earlier_prompt():
    agent = Agent("grok")
    agent.hook("UserPromptSubmit", promptId="2")
    assert agent.hook("StopCancelled", promptId="1") == "running"
    assert agent.hook("Stop", subagentType="explore", reason="end_turn") == "running"
    assert agent.hook("Stop", reason="end_turn", sessionCrons=[{}]) == "loop"
