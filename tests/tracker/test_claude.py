"""Claude's three signals together, on the played machine. The first test is the real wire."""

import json

import pytest

from support.played_standin import PlayedStandIn

BASH = {"tool_name": "Bash", "tool_input": {"command": "make"}}
STOP_WAS_BLOCKED = {
    "type": "user",
    "isMeta": True,
    "message": {"content": "Stop hook feedback:\nno"},
}


@pytest.fixture
def claude(machine):
    return PlayedStandIn(machine, status_file=True).prompt()


@pytest.fixture
def alone(machine):
    """With no status file."""
    return PlayedStandIn(machine).prompt()


def test_the_real_hook_status_file_and_transcript_each_reach_the_badge(server):
    config = {"CLAUDE_CONFIG_DIR": str(server.sandbox.folder / "other config")}
    claude = server.agent("api", status_file=True, env=config).reach("question")
    claude.status("busy").wait("running")
    transcript = server.sandbox.folder / "transcript.jsonl"
    tasks = [{"id": "a", "type": "subagent"}]
    claude.hook("Stop", transcript_path=str(transcript), background_tasks=tasks).wait("shells")
    transcript.write_text(json.dumps(STOP_WAS_BLOCKED) + "\n")
    claude.wait("running")


def test_an_approval_shows_with_no_hook(claude):
    claude.ask()
    claude.status("busy").wait("running")


def test_a_denial_or_esc_shows_with_no_hook(claude):
    claude.ask().status("idle").wait("idle")
    claude.prompt().status("idle").wait("idle")


def test_a_lagging_file_does_not_overrule_a_hook(claude):
    assert claude.hook("PermissionRequest", **BASH).state == "question"


def test_a_blocked_stop_never_shows_done(claude):
    assert claude.hook("Stop").state == "running"
    claude.finish(stop_hook_active=True).wait("done")


@pytest.mark.parametrize("content", ["", "[]", '{"status": 7}', '{"status": "pondering"}'])
def test_hooks_carry_on_when_the_file_turns_unreadable(claude, content):
    claude.machine.write(claude.status_path, content)
    claude.hook("Stop").wait("done")


def test_other_tools_and_subagents_do_not_hide_a_dialog(alone):
    alone.hook("PermissionRequest", **BASH)
    alone.hook("PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    alone.hook("PostToolUse", agent_id="a", **BASH)
    alone.hook("SubagentStop", agent_id="a").hook("UserPromptSubmit", prompt="<task-notification>")
    assert alone.state == "question"
    alone.hook("PostToolUse", **BASH).wait("running")


def test_an_event_that_the_spec_does_not_list_changes_nothing(machine, alone):
    alone.hook("PermissionRequest", **BASH)
    machine.hook(alone.pid, "claude", "PostToolBatch", {}, alone.pane)
    assert alone.state == "question"
    alone.finish()
    machine.hook(alone.pid, "claude", "PreToolUse", {}, alone.pane)
    assert alone.state == "done"


def test_an_mcp_dialog(alone):
    alone.hook("Elicitation", mcp_server_name="db", message="Which table?").wait("question")
    assert alone.machine.tracker.board()[0].detail == "Which table?"
    alone.hook("ElicitationResult", mcp_server_name="db").wait("running")


def test_the_idle_reminder_is_not_a_question(alone):
    assert alone.finish().hook("Notification", notification_type="idle_prompt").state == "done"


def test_the_transcript_tells_of_esc_while_a_subagent_keeps_the_file_busy(claude):
    transcript = claude.machine.home / "transcript.jsonl"
    claude.hook("UserPromptSubmit", transcript_path=str(transcript))
    assert claude.hook("SubagentStart", agent_id="a").state == "running"
    entry = {"type": "user", "message": {"content": [{"text": "[Request interrupted by user]"}]}}
    transcript.write_text("not json\n" + json.dumps(entry) + "\n")
    claude.wait("shells")


def test_the_transcript_tells_of_a_blocked_stop_while_a_subagent_runs(claude):
    transcript = claude.machine.home / "transcript.jsonl"
    tasks = [{"id": "a", "type": "subagent"}]
    claude.hook("Stop", transcript_path=str(transcript), background_tasks=tasks).wait("shells")
    transcript.write_text(json.dumps(STOP_WAS_BLOCKED) + "\n")
    claude.wait("running")


def test_esc_in_a_turn_cancels_a_wakeup_but_a_denial_does_not(claude):
    claude.finish(session_crons=[{"id": "1", "loop": True}]).wait("loop")
    claude.prompt().ask().status("idle").wait("loop")
    claude.prompt().status("idle").wait("idle")


def test_an_interrupted_turn_keeps_the_cron_that_it_made(claude):
    claude.hook("PostToolUse", tool_name="CronCreate").status("idle").wait("loop")


def test_only_the_screen_tells_that_esc_cancelled_a_wakeup(claude):
    claude.finish(session_crons=[{"id": "1", "loop": True}]).wait("loop")
    claude.machine.show(claude.pane, "All done.")
    claude.machine.wait(2)
    assert claude.state == "loop"
    claude.machine.show(claude.pane, "Pending wakeup cancelled")
    claude.wait("done")


# Activity


def write_log(claude, *entries, path="t.jsonl"):
    lines = "".join(json.dumps(entry) + "\n" for entry in entries)
    claude.machine.write(claude.machine.home / path, lines, "a")
    claude.machine.wait(0.5)
    return claude.machine.tracker.board()[0].activity


def use(id, tool="Bash", **arguments):
    call = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
    return {"type": "assistant", "message": {"content": [call]}}


def result(id):
    return {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id}]}}


@pytest.fixture
def logging(claude):
    return claude.hook("UserPromptSubmit", transcript_path=str(claude.machine.home / "t.jsonl"))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (use("1", command="pytest -x", description="Test"), "pytest -x"),
        (use("1", "Edit", file_path="/project/src/a.py"), "Edit src/a.py"),
        (use("1", "Grep", pattern="TODO", path="src"), "Grep TODO"),
        (use("1", "Agent", description="Find the leak", prompt="Long"), "Agent Find the leak"),
        (use("1", "mcp__db__vacuum"), "mcp__db__vacuum"),
        (use("1", "ExitPlanMode", plan="# Plan"), None),
    ],
)
def test_a_call_is_the_activity_until_its_result(logging, call, words):
    assert write_log(logging, call) == words
    assert write_log(logging, result("1")) is None


def test_a_call_that_waits_for_an_earlier_one_is_not_the_activity(logging):
    calls = [use(name, command=name) for name in ("make", "test", "lint")]
    assert write_log(logging, *calls) == "make"
    assert write_log(logging, result("make")) == "test"
    assert write_log(logging, {"type": "call-started", "toolUseId": "lint"}) == "lint"
    assert write_log(logging, result("lint")) == "test"


def test_a_call_with_no_result_does_not_outlast_its_turn(logging):
    write_log(logging, use("1", command="make secret"))
    logging.status("idle").wait("idle")
    logging.machine.tracker.save()
    assert "secret" not in (logging.machine.home / "state.json").read_text()
    assert write_log(logging.prompt(), use("2", command="ls")) == "ls"


def test_a_subagents_call_is_the_activity_until_the_subagent_ends(logging):
    write_log(logging, use("1", "Agent", description="Look"))
    logging.hook("SubagentStart", agent_id="a")
    assert write_log(logging, use("2", command="make"), path="t/subagents/agent-a.jsonl") == "make"
    logging.hook("SubagentStop", agent_id="a").machine.wait(2)
    assert write_log(logging) == "Agent Look"
