"""Races between Qwen Code's title, hooks and log, which the traces do not show."""

import pytest

from claude_status.screen.rules import Match, ScreenRule, Sign
from support.readers import Agent

RESTS = "Qwen - project"
BUSY, ASKS = f"◐\ufe0e {RESTS}", f"✳\ufe0e {RESTS}"


@pytest.fixture
def qwen():
    agent = Agent("qwen", has_log=True)
    agent.hook("SessionStart", session_id="1")
    agent.title(BUSY)
    return agent


def stop(agent, event="Stop", ago=0, **members):
    return agent.hook(event, session_id="1", timestamp=agent.stamp(ago), **members)


def prompt(agent, ago=0):
    return agent.feed("log", {"type": "user", "timestamp": agent.stamp(ago)})


def submit(agent):
    return agent.hook(
        "UserPromptSubmit", session_id="1", timestamp=agent.stamp(0), submitted_prompt="go"
    )


def show(agent, sign):
    return agent.feed("sign", Match(ScreenRule("made up", sign, ""), ""))


@pytest.fixture
def finished(qwen):
    stop(qwen)
    assert qwen.title(RESTS) == "done"
    return qwen


def test_a_turn_can_be_interrupted_between_two_looks_at_the_title(finished):
    assert (submit(finished), finished.wait(2)) == ("running", "idle")


def test_the_prompt_hook_after_a_tool_call_starts_nothing(finished):
    assert finished.hook("UserPromptSubmit", session_id="1", prompt="a result") == "done"


def test_a_turn_that_only_the_log_announces_has_its_title_polled(finished):
    finished.wait(1)
    assert not finished.reader.needs_title()
    prompt(finished)
    assert finished.reader.needs_title()


@pytest.mark.parametrize(
    ("news", "state"), [(submit, "running"), (lambda qwen: show(qwen, Sign.INTERRUPTED), "idle")]
)
def test_a_cancelled_compaction_has_no_hook(finished, news, state):
    assert finished.hook("PreCompact", session_id="1", trigger="manual") == "compacting"
    assert news(finished) == state


def test_a_compaction_that_is_logged_late_does_not_end_the_next(qwen):
    qwen.title(RESTS)
    qwen.wait(5)
    qwen.hook("PreCompact", session_id="1", timestamp=qwen.stamp(0))
    result = {"outputHistoryItems": [{"compression": {"isPending": False}}]}
    for ago, state in [(2, "compacting"), (0, "done")]:
        assert qwen.feed("log", {"systemPayload": result, "timestamp": qwen.stamp(ago)}) == state


def test_the_busy_title_of_a_clear_is_no_turn(finished):
    finished.title(BUSY)
    finished.hook("SessionStart", session_id="2")
    assert finished.wait(1) == "idle"


def test_its_goodbye_does_not_say_who_ended_it(qwen):
    goodbye = qwen.reader.on_hook("SessionEnd", {"reason": "prompt_input_exit"})
    assert [event.by_user for event in goodbye] == [None]


def test_the_screen_tells_of_an_escape_just_after_the_stop(finished):
    assert finished.reader.needs_screen()
    assert show(finished, Sign.INTERRUPTED) == "idle"
    finished.wait(5)
    assert not finished.reader.needs_screen()


def test_a_queued_prompt_can_be_interrupted_though_the_title_never_rested(qwen):
    assert stop(qwen) == "running"
    prompt(qwen)
    qwen.title(RESTS)
    assert qwen.wait(1) == "idle"


def test_a_prompt_that_is_logged_after_its_turns_stop_changes_nothing(qwen):
    stop(qwen)
    prompt(qwen, ago=2)
    assert qwen.title(RESTS) == "done"


def test_a_failure_counts_though_its_hook_comes_after_the_title(qwen):
    qwen.title(RESTS)
    qwen.wait(1)
    assert stop(qwen, "StopFailure", error_details="400") == "error"


def test_a_turn_between_two_looks_at_the_title_ends_a_failure(qwen):
    stop(qwen, "StopFailure")
    assert qwen.title(RESTS) == "error"
    assert stop(qwen) == "done"


def test_a_title_that_turns_busy_only_after_the_stop_still_ends_in_done(qwen):
    qwen.title(RESTS)
    qwen.wait(5)
    stop(qwen)
    qwen.title(BUSY)
    assert qwen.title(RESTS) == "done"


def test_a_request_is_a_question_only_once_the_title_shows_it(qwen):
    for command in ("first", "second"):
        state = qwen.hook(
            "PermissionRequest",
            session_id="1",
            tool_input={"command": command},
            tool_name="run_shell_command",
        )
        assert state == "running"
    assert qwen.title(ASKS) == "question"
    assert qwen.status.detail == "first"


def test_the_title_that_claude_code_left_behind_is_no_dialog():
    agent = Agent("qwen")
    agent.title("✳ Claude Code")
    assert agent.wait(5) == "idle"


def test_a_subagents_mode_is_not_the_conversations(qwen):
    qwen.hook("PermissionRequest", session_id="1", permission_mode="auto_edit")
    qwen.hook("PermissionRequest", session_id="1", permission_mode="yolo", agent_id="a")
    assert qwen.reader.modes == ["auto-edit"]
