"""Claude's three signals together, on the played machine. The first test is the real wire."""

import json
from pathlib import Path

import pytest

from support.played_agent import PlayedAgent

SCREENS = Path(__file__).parents[1] / "screens/claude"
BASH = {"tool_name": "Bash", "tool_input": {"command": "make"}}
STOP_WAS_BLOCKED = {
    "type": "user",
    "isMeta": True,
    "message": {"content": "Stop hook feedback:\nno"},
}


@pytest.fixture
def claude(machine):
    return PlayedAgent.in_pane(machine, status_file=True).prompt()


@pytest.fixture
def alone(machine):
    """With no status file."""
    return PlayedAgent.in_pane(machine).prompt()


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
    claude.rig.write(claude.status_path, content)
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
    assert alone.rig.tracker.board()[0].detail == "Which table?"
    alone.hook("ElicitationResult", mcp_server_name="db").wait("running")


def test_the_idle_reminder_is_not_a_question(alone):
    assert alone.finish().hook("Notification", notification_type="idle_prompt").state == "done"


def test_the_transcript_tells_of_esc_while_a_subagent_keeps_the_file_busy(claude):
    transcript = claude.rig.home / "transcript.jsonl"
    claude.hook("UserPromptSubmit", transcript_path=str(transcript))
    assert claude.hook("SubagentStart", agent_id="a").state == "running"
    entry = {"type": "user", "message": {"content": [{"text": "[Request interrupted by user]"}]}}
    transcript.write_text("not json\n" + json.dumps(entry) + "\n")
    claude.wait("shells")


def test_the_transcript_tells_of_a_blocked_stop_while_a_subagent_runs(claude):
    transcript = claude.rig.home / "transcript.jsonl"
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
    claude.rig.show(claude.pane, "All done.")
    claude.rig.wait(2)
    assert claude.state == "loop"
    claude.rig.show(claude.pane, "Pending wakeup cancelled")
    claude.wait("done")


# Activity


def write_log(claude, *entries, path="t.jsonl"):
    lines = "".join(json.dumps(entry) + "\n" for entry in entries)
    claude.rig.write(claude.rig.home / path, lines, "a")
    claude.rig.wait(0.5)
    return claude.rig.tracker.board()[0].activity


def use(id, tool="Bash", **arguments):
    call = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
    return {"type": "assistant", "message": {"content": [call]}}


def result(id):
    return {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id}]}}


@pytest.fixture
def logging(claude):
    return claude.hook("UserPromptSubmit", transcript_path=str(claude.rig.home / "t.jsonl"))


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
    logging.rig.tracker.save()
    assert "secret" not in (logging.rig.home / "state.json").read_text()
    assert write_log(logging.prompt(), use("2", command="ls")) == "ls"


def test_a_subagents_call_is_the_activity_until_the_subagent_ends(logging):
    write_log(logging, use("1", "Agent", description="Look"))
    logging.hook("SubagentStart", agent_id="a")
    assert write_log(logging, use("2", command="make"), path="t/subagents/agent-a.jsonl") == "make"
    logging.hook("SubagentStop", agent_id="a").rig.wait(2)
    assert write_log(logging) == "Agent Look"


# Dialogs and commands that no hook tells of


def show(claude, name, then=1.5):
    claude.rig.show(claude.pane, (SCREENS / f"{name}.80.txt").read_text(encoding="utf-8"))
    claude.rig.wait(then)
    return claude.rig.tracker.board()[0]


def open_dialog(claude):
    return claude.status("waiting", waitingFor="dialog open")


@pytest.fixture
def rested(claude):
    claude.finish().wait("done").rig.wait(5)
    return claude


def test_any_dialog_that_holds_up_a_turn_is_a_question(claude):
    open_dialog(claude).wait("question")
    assert show(claude, "question.auto_mode").detail.startswith("Auto mode can't check")
    claude.status("busy").wait("running")


@pytest.mark.parametrize(("hook", "state"), [("Stop", "done"), ("StopFailure", "error")])
def test_a_menu_that_is_open_as_the_turn_ends_is_no_question(claude, hook, state):
    open_dialog(claude.hook(hook)).rig.wait(3)
    assert claude.state == state


def test_with_no_hooks_a_menu_at_the_end_of_a_turn_is_no_question(machine):
    open_dialog(PlayedAgent.in_pane(machine, status_file=True).status("busy").wait("running")).wait(
        "done"
    )


def test_auto_mode_halts_a_subagent_after_the_turn(claude):
    claude.hook("Stop", background_tasks=[{"id": "a", "type": "subagent"}]).wait("shells")
    assert show(open_dialog(claude), "question.auto_mode").state == "question"
    claude.status("busy").wait("shells")


def test_a_slash_command_at_rest_changes_nothing(rested):
    before = rested.rig.tracker.board()[0]
    assert show(rested.status("busy"), "running.slash_command", then=20) == before
    assert show(rested.status("idle"), "at_rest.fresh") == before


def test_a_shell_command_at_rest_is_a_turn(rested):
    assert show(rested.status("busy"), "running.tool_2_1_220", then=1).state == "running"


def test_a_request_to_the_model_is_a_turn_whatever_the_screen_shows(rested):
    show(rested.status("busy"), "running.slash_command")
    rested.status("busy", promptedAt=rested.rig.loop.now * 1000).wait("running")


@pytest.mark.parametrize("version", ["", "_2_1_220"])
def test_a_side_question_at_rest_runs_and_ends(rested, version):
    open_dialog(rested.status("busy"))
    assert show(rested, f"own_menu.btw_runs{version}", then=30).state == "running"
    assert show(rested, "own_menu.btw_retries").detail == "Server error"
    row = show(rested, f"own_menu.btw_answered{version}")
    assert (row.state, row.detail) == ("done", "All done.")


def test_closing_a_side_question_early_keeps_a_wakeup(claude):
    claude.finish(session_crons=[{"id": "1", "loop": True}]).wait("loop")
    assert show(open_dialog(claude), "own_menu.btw_runs").state == "running"
    claude.status("idle").wait("loop")


def test_a_side_questions_answer_does_not_end_the_turn(claude):
    show(claude, "own_menu.btw_runs")
    assert show(claude, "own_menu.btw_answered").state == "running"


@pytest.mark.parametrize(
    ("name", "detail"),
    [
        ("waiting", "Waiting for API response"),
        ("second_turn_and_status_line", "500 mock failure 500"),
    ],
)
def test_a_retrys_detail_is_its_cause_alone(claude, name, detail):
    row = show(claude, f"retrying.{name}")
    assert (row.state, row.detail) == ("error", detail)


# Sandboxes


def in_sandbox(machine, pane):
    machine.processes.inside = lambda pid: (f"pid:[{pid}]", 2)
    claude = PlayedAgent.in_pane(machine, pane)
    claude.status_path, claude.keeps_status = f"{machine.home}/.claude/sessions/2.json", True
    return claude.hook("SessionStart").status("idle")


def test_two_that_write_one_status_file_do_not_get_each_others_state(machine):
    first, second = in_sandbox(machine, "%0"), in_sandbox(machine, "%1")
    first.prompt().ask()
    machine.wait(2)
    assert (first.state, second.state) == ("question", "idle")
    machine.processes.end(first.pid)
    machine.wait(20)
    assert second.state == "idle"


def test_a_status_file_with_another_start_time_is_not_about_a_sandboxed_process(machine):
    claude = in_sandbox(machine, "%0")
    process = machine.processes.running[claude.pid]
    machine.processes.running[claude.pid] = process._replace(started="boot:7")
    machine.tracker.agents[machine.tracker.board()[0].id].started = "boot:7"
    claude.status("waiting", procStart="8").rig.wait(2)
    assert claude.state == "idle"
    claude.status("waiting", procStart="7").wait("question")
