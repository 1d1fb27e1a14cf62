"""Gemini CLI's reader, in what the traces do not show."""

import json
from pathlib import Path

import pytest

from claude_status.screen import rules
from support.readers import Agent

SCREENS = Path(__file__).parents[2] / "screens/gemini"


def gemini_at_a_dialog(command):
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    agent.title("✦  Working…")
    agent.hook("Notification", notification_type="ToolPermission", details={"command": command})
    return agent


def test_a_stale_title_does_not_close_the_next_dialog():
    agent = gemini_at_a_dialog("first")
    agent.title("✋  Action Required")
    agent.wait(5)
    agent.hook("Notification", notification_type="ToolPermission", details={"command": "second"})
    assert agent.title("✦  Working…") == "question"
    agent.title("✋  Action Required")
    agent.wait(5)
    assert agent.status == ("question", "permission", "second")


def test_a_dialog_answered_between_two_polls_closes_but_not_one_that_is_slow_to_be_drawn():
    agent = gemini_at_a_dialog("ls")
    assert agent.wait(3) == "question"
    assert agent.wait(4) == "running"


def test_the_end_of_a_call_closes_its_dialog_and_not_the_next():
    agent = gemini_at_a_dialog("ls")
    for ago, state in ((1, "question"), (-0.01, "running")):
        call = {"status": "success", "timestamp": agent.stamp(ago)}
        assert agent.feed("log", {"type": "gemini", "toolCalls": [call]}) == state


def test_a_title_at_rest_just_ahead_of_the_stop_shows_no_interrupt():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    agent.title("✦  Working…")
    agent.title("◇  Ready")
    assert agent.wait(0.3) == "running"
    assert agent.hook("AfterAgent") == "done"


def test_the_still_screen_rule_is_only_for_agents_with_no_better_signal():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    assert not agent.reader.hears_interrupts()
    agent.title("✦  Working…")
    assert agent.reader.hears_interrupts()


def test_the_hooks_that_the_first_release_ran_for_each_call_change_nothing():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    for event in ("PreCompress", "BeforeModel", "BeforeTool", "AfterTool", "BeforeModel"):
        agent.hook(event, trigger="auto")
        assert agent.wait(1) == "running"


def test_without_a_title_the_screen_tells_of_an_approval():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    assert agent.hook("Notification", notification_type="ToolPermission") == "question"
    assert agent.reader.needs_screen()
    screen = rules.plain((SCREENS / "running.text.45.txt").read_text(encoding="utf-8"))
    assert agent.feed("sign", rules.match(agent.spec.screen, screen)) == "running"


def test_a_question_gets_its_words_from_a_log_that_is_read_late():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    agent.hook("Notification", notification_type="ToolPermission", details={"type": "ask_user"})
    call = {"name": "ask_user", "status": "scheduled", "args": {"question": "Which?"}}
    agent.feed("log", {"type": "gemini", "toolCalls": [call]})
    assert agent.status == ("question", "question", "Which?")


def test_geminis_background_shell_ends_with_its_process():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    call = {"status": "success", "resultDisplay": "Command moved to background (PID: 7)."}
    agent.feed("log", {"type": "gemini", "toolCalls": [call]})
    assert agent.hook("AfterAgent") == "shells"
    assert agent.reader.watched_pids() == [7]
    assert agent.feed("pid_gone", 7) == "done"


def test_geminis_name_for_the_conversation_is_its_topic_or_its_summary():
    agent = Agent("gemini")
    agent.feed("log", {"$set": {"summary": "Mend the parser"}})
    assert agent.reader.title == "Mend the parser"
    call = {"name": "update_topic", "status": "success", "args": {"title": "Write the tests"}}
    agent.feed("log", {"type": "gemini", "toolCalls": [call]})
    assert agent.reader.title == "Write the tests"
    agent.hook("SessionStart", source="clear")
    assert agent.reader.title == ""


@pytest.mark.parametrize("log_is_late", [False, True])
def test_the_last_words_are_the_last_answers_alone(log_is_late):
    agent = Agent("gemini", has_log=True)
    agent.hook("BeforeAgent")
    signals = [
        ("log", {"type": "gemini", "content": "Done."}),
        ("hook", "AfterAgent", {"prompt_response": "Let me look. Done. Done."}),
    ]
    for signal in reversed(signals) if log_is_late else signals:
        agent.feed(*signal)
    assert agent.status == ("done", "finished", "Done.")


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"type": "edit", "title": "Confirm Edit: a.py", "filePath": "/a.py"}, "Edit /a.py"),
        ({"type": "mcp", "serverName": "mail", "toolName": "send"}, "send from mail"),
        ({"type": "info", "title": "Confirm Web Fetch", "prompt": "Read it"}, "Read it"),
    ],
)
def test_a_permission_says_what_it_is_for(details, words):
    agent = Agent("gemini")
    agent.hook("Notification", notification_type="ToolPermission", details=details)
    assert agent.status.detail == words


@pytest.mark.parametrize(
    "error",
    [
        "No such model",
        '{"error":{"code":400,"message":"No such model"}}',
        json.dumps({"error": {"message": json.dumps({"error": {"message": "No such model"}})}}),
    ],
)
def test_a_failure_has_the_servers_words_alone(error):
    agent = Agent("gemini", has_log=True)
    agent.hook("BeforeAgent")
    agent.feed("log", {"type": "error", "content": f"[API Error: {error}]\nPlease wait."})
    assert agent.status == ("error", "failed", "No such model")


def test_a_second_compress_that_is_refused_does_not_fail_the_first():
    agent = Agent("gemini", has_log=True)
    agent.hook("PreCompress", trigger="manual")
    agent.feed("log", {"type": "error", "content": "Already compressing, wait for previous"})
    assert agent.wait(1) == "compacting"
    agent.feed("log", {"type": "info", "content": ""})
    assert agent.wait(1) == "done"


def test_esc_ends_a_turn_but_not_the_compress_beside_it():
    agent = Agent("gemini", has_log=True)
    agent.hook("BeforeAgent")
    agent.hook("PreCompress", trigger="manual")
    agent.feed("log", {"type": "info", "content": "Request cancelled."})
    assert agent.wait(5) == "compacting"
    agent.feed("log", {"type": "info", "content": ""})
    assert agent.wait(1) == "done"


def test_the_screen_tells_of_an_approval_too_quick_for_the_title():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    agent.title("✦  Working… (project)")
    agent.hook("Notification", notification_type="ToolPermission")
    agent.wait(2)
    agent.feed("screen", "│ ?  Shell sh job.sh")
    assert agent.wait(0) == "question"
    agent.feed("screen", "│ ⊶  Shell sh job.sh")
    assert agent.wait(0) == "running"


def sign_of(agent, name):
    text = (SCREENS / f"{name}.45.txt").read_text(encoding="utf-8")
    return rules.match(agent.spec.screen, rules.plain(text))


@pytest.mark.parametrize("titles", [("✦  Working…",), ()], ids=["followed", "found mid-turn"])
def test_a_silent_command_is_no_dialog_whatever_the_title_says(titles):
    agent = Agent("gemini")
    for title in titles:
        agent.title(title)
        agent.feed("sign", sign_of(agent, "running.quiet_shell"))
    assert agent.title("✋  Action Required") != "question"
    agent.feed("sign" if titles else "sole_sign", sign_of(agent, "running.quiet_shell"))
    assert agent.wait(60) == "running"
    agent.feed("sign", None)  # a dialog that no rule knows follows at once
    assert agent.wait(2) == "question"


def test_a_silent_command_that_the_log_tells_of_needs_no_screen():
    agent = Agent("gemini", has_log=True)
    agent.hook("BeforeAgent")
    agent.title("✦  Working…")
    agent.feed("log", {"type": "gemini", "toolCalls": [{"id": "c", "status": "scheduled"}]})
    agent.title("✋  Action Required")
    assert agent.wait(60) == "running"
