"""Kimi Code's races and odd inputs, which the traces do not show."""

import pytest

from claude_status.agents.builtin.kimi.reader import workspace_key
from claude_status.core import events as ev
from support.readers import Agent


@pytest.fixture
def kimi():
    agent = Agent("kimi", has_log=True)
    agent.hook("SessionStart", session_id="session_1", cwd="/tmp/live-05lv9rgj/project")
    return agent


def log(agent, type, **members):
    return agent.feed("log", {"type": type, "agentId": "main", **members})


def test_its_log_is_where_kimi_code_put_it(kimi):
    folder = "/home/user/.kimi-code/sessions/wd_project_b208d19051c2/session_1"
    assert kimi.reader.log_path == f"{folder}/agents/main/wire.jsonl"


def test_a_conversation_that_restore_has_named_gets_its_log_and_keeps_its_badge(kimi):
    resumed = Agent("kimi")
    resumed.reader.session_id = "session_1"
    resumed.apply([ev.Unread()])
    assert resumed.hook("SessionStart", session_id="session_1", cwd=kimi.reader.cwd) == "done"
    assert resumed.reader.log_path == kimi.reader.log_path


@pytest.mark.parametrize(
    ("cwd", "name"),
    [
        ("/a/My App (2)/", "my-app-2"),
        ("/", "workspace"),
        ("/项目", "workspace"),
        ("/" + "x" * 50, "x" * 40),
    ],
)
def test_a_folders_name_is_made_plain(cwd, name):
    assert workspace_key(cwd).split("_")[1] == name


def test_an_id_that_is_a_path_names_no_file(kimi):
    kimi.hook("SessionStart", session_id="../../other", cwd="/p")
    log(kimi, "subagent.spawned", subagentId="../x")
    assert (kimi.reader.session_id, kimi.reader.subagent_logs) == ("session_1", {})


def test_a_hook_that_comes_after_its_turn_has_ended_starts_nothing(kimi):
    log(kimi, "turn.prompt", turnId=0)
    log(kimi, "turn.ended", turnId=0, reason="completed")
    assert kimi.hook("TurnStarted", session_id="session_1", turn_id=0) == "done"
    assert kimi.hook("TurnStarted", session_id="session_1", turn_id=1) == "running"


def test_the_end_of_the_session_that_clear_has_left_is_no_exit(kimi):
    log(kimi, "task.started", info={"taskId": "bash-1"})
    assert kimi.hook("SessionStart", session_id="session_2", cwd="/p") == "idle"
    kimi.hook("SessionEnd", session_id="session_1", reason="exit")
    assert not kimi.facts.exited


def test_a_resumed_subagents_earlier_dialogs_do_not_open_again(kimi):
    log(kimi, "subagent.spawned", subagentId="agent-0", time=2000)
    request = {"type": "interaction.request", "kind": "approval", "agentId": "agent-0", "id": "a"}
    assert kimi.feed("subagent_log", "agent-0", {**request, "time": 1000}) == "idle"
    assert kimi.feed("subagent_log", "agent-0", {**request, "time": 3000}) == "question"
    assert log(kimi, "subagent.cancelled", subagentId="agent-0") == "idle"


def test_a_goal_is_a_loop_until_it_is_no_longer_active(kimi):
    log(kimi, "goal.create")
    assert log(kimi, "turn.ended", turnId=0, reason="completed") == "loop"
    assert log(kimi, "goal.update", turnsUsed=1) == "loop"
    assert log(kimi, "goal.update", status="complete") == "done"
