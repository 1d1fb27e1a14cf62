"""Claude's three signals together, through the real hook and tracker."""

import json

import pytest

from support.waiting import wait_for

BASH = {"tool_name": "Bash", "tool_input": {"command": "make"}}


@pytest.fixture
def claude(server):
    return server.agent("api", status_file=True).reach("running")


@pytest.fixture
def alone(server):
    """With no status file."""
    return server.agent("api").reach("running")


def settled(agent):
    agent.server.settle()
    return agent.state


def test_an_approval_shows_with_no_hook(claude):
    claude.ask().wait("question")
    claude.status("busy").wait("running")


def test_a_denial_or_esc_shows_with_no_hook(claude):
    claude.ask().wait("question").status("idle").wait("idle")
    claude.reach("running").status("idle").wait("idle")


def test_a_lagging_file_does_not_overrule_a_hook(claude):
    assert settled(claude.hook("PermissionRequest", **BASH)) == "question"


def test_a_blocked_stop_never_shows_done(claude):
    assert settled(claude.hook("Stop")) == "running"
    claude.finish(stop_hook_active=True).wait("done")


def test_claude_config_dir(server):
    config = {"CLAUDE_CONFIG_DIR": str(server.sandbox.folder / "other config")}
    agent = server.agent("api", status_file=True, env=config).reach("question")
    agent.status("busy").wait("running")


@pytest.mark.parametrize("content", ["", "[]", '{"status": 7}', '{"status": "pondering"}'])
def test_hooks_carry_on_when_the_file_turns_unreadable(claude, content):
    with open(f"{claude.config}/sessions/{claude.pid}.json", "w") as stream:
        stream.write(content)
    claude.hook("Stop").wait("done")


def test_other_tools_and_subagents_do_not_hide_a_dialog(alone):
    alone.hook("PermissionRequest", **BASH)
    alone.hook("PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    alone.hook("PostToolUse", agent_id="a", **BASH)
    alone.hook("SubagentStop", agent_id="a").hook("UserPromptSubmit", prompt="<task-notification>")
    assert settled(alone) == "question"
    alone.hook("PostToolUse", **BASH).wait("running")


def test_the_async_hooks_of_the_first_release_change_nothing_when_late(alone):
    def run(event):
        assert alone.shell(f"echo {{}} | '{alone.sandbox.root}/scripts/hook' claude {event}") == ""
        return settled(alone)

    alone.hook("PermissionRequest", **BASH)
    assert run("PostToolBatch") == "question"
    alone.finish()
    assert run("PreToolUse") == "done"


def test_an_mcp_dialog(alone):
    alone.hook("Elicitation", mcp_server_name="db", message="Which table?").wait("question")
    assert alone.sandbox.board()[0]["detail"] == "Which table?"
    alone.hook("ElicitationResult", mcp_server_name="db").wait("running")


def test_the_idle_reminder_is_not_a_question(alone):
    assert settled(alone.finish().hook("Notification", notification_type="idle_prompt")) == "done"


def test_the_transcript_tells_of_esc_while_a_subagent_keeps_the_file_busy(claude):
    transcript = claude.sandbox.folder / "transcript.jsonl"
    claude.hook("UserPromptSubmit", transcript_path=str(transcript))
    settled(claude.hook("SubagentStart", agent_id="a"))
    entry = {"type": "user", "message": {"content": [{"text": "[Request interrupted by user]"}]}}
    transcript.write_text("not json\n" + json.dumps(entry) + "\n")
    claude.wait("shells")


def test_the_transcript_tells_of_a_blocked_stop_while_a_subagent_runs(claude):
    transcript = claude.sandbox.folder / "transcript.jsonl"
    tasks = [{"id": "a", "type": "subagent"}]
    claude.hook("Stop", transcript_path=str(transcript), background_tasks=tasks).wait("shells")
    entry = {"type": "user", "isMeta": True, "message": {"content": "Stop hook feedback:\nno"}}
    transcript.write_text(json.dumps(entry) + "\n")
    claude.wait("running")


def test_esc_in_a_turn_cancels_a_wakeup_but_a_denial_does_not(claude):
    claude.finish(session_crons=[{"id": "1", "loop": True}]).wait("loop")
    claude.reach("question").status("idle").wait("loop")
    claude.reach("running").status("idle").wait("idle")


def test_an_interrupted_turn_keeps_the_cron_that_it_made(claude):
    claude.hook("PostToolUse", tool_name="CronCreate").status("idle").wait("loop")


def test_only_the_screen_tells_that_esc_cancelled_a_wakeup(claude):
    claude.finish(session_crons=[{"id": "1", "loop": True}]).wait("loop")
    state = claude.sandbox.state / "state.json"
    wait_for(lambda: '"shows_cancel_notice": false' in state.read_text())
    claude.shell("echo Pending wakeup cancelled >/dev/tty")
    claude.wait("done")
