"""What Claude's traces do not show: races, missing signals and teams."""

import json
from pathlib import Path

import pytest

from claude_status.agents.spec import Role
from claude_status.core import events as ev
from claude_status.screen import rules
from support.readers import Agent

SCREENS = Path(__file__).parents[2] / "screens/claude"
TEAM = [{"id": "t1", "type": "teammate", "status": "running"}]


def log(agent, type, content, ago=0.0, **more):
    entry = {"type": type, "message": {"content": content}, "timestamp": agent.stamp(ago - 0.01)}
    return agent.feed("log", {**entry, **more})


def ask(agent, command, id="1", **more):
    arguments = {"command": command}
    log(agent, "assistant", [{"type": "tool_use", "id": id, "name": "Bash", "input": arguments}])
    return agent.hook("PermissionRequest", tool_name="Bash", tool_input=arguments, **more)


def show(agent, name):
    text = (SCREENS / f"{name}.45.txt").read_text(encoding="utf-8")
    agent.feed("screen", text)
    return agent.feed("sign", rules.match(agent.spec.screen, rules.plain(text)))


# Phases


def claude_in_a_turn(**stop):
    agent = Agent("claude")
    agent.hook("Stop", **stop)
    agent.hook("UserPromptSubmit")
    agent.status_file("busy")
    return agent


@pytest.mark.parametrize(
    ("hooks", "phase", "state"),
    [
        ([], "plain", "idle"),
        (["PermissionRequest"], "at_dialog", "idle"),
        (["Stop"], "stopping", "done"),
        (["Stop", "PostToolUse"], "plain", "idle"),
        (["PreCompact"], "plain", "idle"),
        (["PreCompact", "SubagentStop"], "summary", "error"),
        (["PreCompact", "SubagentStop", "PreCompact"], "plain", "idle"),
        (["Stop", "PreCompact", "SubagentStop"], "stopping", "done"),
    ],
)
def test_claudes_phase_says_what_its_file_means_by_coming_to_rest(hooks, phase, state):
    agent = claude_in_a_turn()
    for event in hooks:
        agent.hook(event, agent_id="summary" if event == "SubagentStop" else "")
    assert agent.reader.phase == phase
    agent.status_file("idle")
    assert (agent.wait(1), agent.reader.phase) == (state, "plain")


@pytest.mark.parametrize(
    ("hook", "state"), [("PostToolUse", "idle"), ("PermissionRequest", "loop")]
)
def test_esc_cancels_claudes_wakeup_unless_it_is_at_a_dialog(hook, state):
    agent = claude_in_a_turn(session_crons=[{"loop": True}])
    agent.hook(hook)
    agent.status_file("idle")
    assert agent.wait(1) == state


def test_a_new_name_in_the_status_file_is_no_new_status():
    agent, at_rest = Agent("claude"), {"status": "idle", "statusUpdatedAt": 1}
    agent.feed("status", at_rest, agent.now)
    agent.hook("UserPromptSubmit")
    agent.feed("status", {**at_rest, "name": "Fix the build"}, agent.now + 0.01)
    assert agent.wait(1) == "running"


def test_the_detail_moves_on_to_the_dialog_that_shows():
    agent = claude_in_a_turn()
    for command in ("make", "sh job.sh", "ls"):
        agent.hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})
    assert agent.reader.needs_screen()
    show(agent, "permission.command")
    assert agent.status.detail == "sh job.sh"


def test_the_screen_tells_of_esc_while_a_subagent_keeps_the_file_busy():
    agent = claude_in_a_turn()
    assert show(agent, "at_rest.fresh") == "running"  # the file knows better
    agent.hook("SubagentStart", agent_id="a")
    assert show(agent, "at_rest.fresh") == "shells"


def test_the_screen_tells_of_a_queued_turn_that_follows_esc_with_the_file_still_busy():
    agent = claude_in_a_turn()
    agent.hook("UserPromptSubmit", prompt="and then")
    assert log(agent, "user", "[Request interrupted by user]") == "idle"
    assert agent.reader.needs_screen()
    assert show(agent, "running.text") == "running"


@pytest.mark.parametrize(
    ("status", "ago", "state"),
    [("waiting", 0.05, "question"), ("waiting", 0, "idle"), ("idle", 0.05, "idle")],
)
def test_an_esc_that_is_logged_late_leaves_the_dialog_of_the_queued_turn_open(status, ago, state):
    agent = claude_in_a_turn()
    agent.wait(1)
    agent.status_file(status)
    agent.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
    assert log(agent, "user", "[Request interrupted by user]", ago) == state
    assert agent.wait(1) == state
    assert bool(agent.reader.interrupted_at) == (state == "question")


def test_an_esc_that_is_logged_after_a_subagents_dialog_still_ends_the_turn():
    agent = claude_in_a_turn()
    agent.wait(1)
    agent.status_file("waiting")
    agent.hook("PermissionRequest", tool_name="Bash", agent_id="a1")
    log(agent, "user", "[Request interrupted by user]", ago=0.05)
    assert not agent.facts.working


def test_the_file_may_rest_for_a_moment_after_the_transcript_has_begun_a_queued_turn():
    agent = claude_in_a_turn()
    agent.hook("Stop")
    log(agent, "queue-operation", None, operation="dequeue")
    agent.status_file("idle")
    assert agent.wait(0.2) == "running"


def test_a_retry_names_its_cause_and_ends_though_the_user_types():
    agent = claude_in_a_turn()
    agent.apply([ev.Retrying("API error")])
    assert show(agent, "retrying.late") == "error"
    assert agent.status.detail == "Server error"
    assert show(agent, "own_menu.typing") == "running"


# With no status file


@pytest.fixture
def alone():
    agent = Agent("claude", has_log=True)
    agent.hook("UserPromptSubmit")
    return agent


def test_the_start_of_a_call_closes_its_own_dialog(alone):
    ask(alone, "make", "1")
    ask(alone, "ls", "2")
    log(alone, "call-started", None, toolUseId="1")
    assert alone.status.detail == "ls"
    assert log(alone, "user", [{"type": "tool_result", "tool_use_id": "2"}]) == "running"


def test_a_late_result_does_not_close_the_dialog_of_the_same_command_again(alone):
    ask(alone, "make", "1")
    ask(alone, "make", "2")
    assert log(alone, "user", [{"type": "tool_result", "tool_use_id": "1"}], ago=0.1) == "question"


def test_the_screen_tells_that_a_subagents_dialog_was_answered(alone):
    ask(alone, "sh job.sh", agent_id="a")
    assert alone.reader.needs_screen()
    assert show(alone, "permission.command") == "question"
    assert show(alone, "running.text") == "running"


def test_an_interrupted_turn_keeps_the_shell_that_it_started(alone):
    log(alone, "user", [], toolUseResult={"backgroundTaskId": "b1"})
    assert log(alone, "user", "[Request interrupted by user]") == "shells"


# Teams


@pytest.fixture
def lead():
    agent = claude_in_a_turn()
    spawned = {"status": "teammate_spawned", "name": "ann"}
    agent.hook("PostToolUse", tool_name="Agent", tool_response=spawned)
    return agent


def test_a_lead_is_done_once_it_has_answered_its_last_teammate(lead):
    assert lead.hook("Stop", background_tasks=TEAM) == "shells"
    idle = json.dumps({"type": "idle_notification", "from": "ann"}, separators=(",", ":"))
    assert log(lead, "user", f"<teammate-message>\n{idle}\n</teammate-message>") == "running"
    lead.hook("Stop", background_tasks=TEAM)
    lead.status_file("busy")
    assert lead.wait(5) == "done"


def test_a_lead_whose_other_stop_hooks_are_slow_is_done_after_them(lead):
    lead.hook("Stop", background_tasks=TEAM)
    lead.apply([ev.TaskEnded("teammate:ann")])
    assert show(lead, "running.text") == "running"
    assert show(lead, "at_rest.done") == "done"


def test_a_teammates_dialog_outlasts_its_leads_turn_and_names_its_command(lead):
    lead.feed("status", {"status": "waiting", "waitingFor": "permission prompt"}, lead.now + 0.01)
    lead.wait(1)
    show(lead, "permission.command")
    lead.hook("Stop", background_tasks=TEAM)
    assert lead.status == ("question", "permission", "sh job.sh")
    assert lead.status_file("busy") == "shells"


@pytest.mark.parametrize("ending", ["Stop", "StopFailure"])
def test_only_a_teammates_dialog_needs_the_user(alone, ending):
    alone.role = Role.TEAMMATE
    assert ask(alone, "make") == "question"
    assert alone.hook(ending) == "idle"


# For `doctor`


def test_a_signal_that_misses_three_turns_is_a_puzzle_until_it_speaks():
    agent = Agent("claude")
    for _ in range(3):
        assert agent.reader.signal_warnings() == []
        agent.hook("UserPromptSubmit")
        agent.status_file("pondering")
        agent.hook("Stop")
    assert agent.reader.signal_warnings() == [
        "its status file has told us nothing of its last 3 turns",
        "its transcript has told us nothing of its last 3 turns",
    ]
    agent.hook("UserPromptSubmit")
    agent.status_file("busy")
    agent.hook("Stop")
    log(agent, "assistant", [])
    assert agent.reader.signal_warnings() == []


def test_with_no_hooks_a_conversation_that_restore_has_named_gets_its_transcript():
    agent = Agent("claude")
    agent.reader.session_id = "one"
    agent.apply([ev.Unread()])
    content = {"status": "idle", "sessionId": "one", "cwd": "/api"}
    assert agent.feed("status", content, agent.now) == "done"
    assert agent.reader.log_path == "/home/user/.claude/projects/-api/one.jsonl"


def test_a_failed_call_that_the_shell_plugin_passes_on_closes_its_dialog():
    agent = claude_in_a_turn()
    assert ask(agent, "make") == "question"
    failed = agent.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"})
    assert failed == "running"


def test_a_shell_that_ends_just_before_the_hooks_of_a_clear_does_not_stay():
    agent = claude_in_a_turn()
    agent.status_file("shell")
    assert agent.wait(1) == "shells"
    agent.hook("SessionStart", source="clear")
    assert agent.feed("status", {"status": "idle"}, agent.now - 0.1) == "idle"
