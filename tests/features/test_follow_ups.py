"""When a queued prompt is due, and what becomes of it. The test plays the worker."""

import json
import os
from datetime import datetime, timezone
from pathlib import Path

import pytest

from claude_status import protocol
from claude_status.core import events as ev
from claude_status.core.follow_ups import MAX_FOLLOW_UPS
from claude_status.system import paths


@pytest.fixture
def agent(tmux):
    return tmux.agent("api").reach("running")


def queue(agent, text="run the tests", **fields):
    answer = agent.request(protocol.QueuePrompt, text=text, **fields)
    return answer.get("error") or answer["follow_ups"][0]["id"]


def held(agent):
    found = agent.request(protocol.ListFollowUps)["follow_ups"]
    return [(each["text"], each["stage"], each["note"]) for each in found]


def move(rig, id, before, after, note=""):
    fields = {"follow_up": id, "before": before, "after": after, "note": note}
    return rig.ask(protocol.MoveFollowUp, **fields)["follow_up"]["stage"]


def claims(rig, id):
    return move(rig, id, "waiting", "sending") == "sending"


def workers(rig):
    return {run.argv[-1] for run in rig.runs if "--deliver" in run.argv}


def texts_on_disk():
    return [file.read_text() for file in Path(paths.state()).glob("follow-ups/*")]


def test_each_turn_that_ends_well_lets_one_prompt_go_in_order(rig, agent):
    assert agent.row.follow_ups == 0
    first, second = queue(agent, "one"), queue(agent, "two")
    assert (agent.row.follow_ups, workers(rig), claims(rig, first)) == (2, set(), False)
    agent.finish("Shall I go on?")
    assert (workers(rig), claims(rig, second), claims(rig, first)) == ({first}, False, True)
    agent.hook("UserPromptSubmit", prompt="one")
    assert (agent.row.follow_ups, texts_on_disk(), claims(rig, second)) == (1, ["two"], False)
    agent.finish(background_tasks=[{"id": "1", "type": "shell"}])
    assert claims(rig, second)


def test_the_text_is_in_one_owner_only_file_and_not_in_the_state(rig, agent):
    id = queue(agent, "a secret")
    assert os.stat(paths.state("follow-ups", id)).st_mode & 0o777 == 0o600
    assert "a secret" not in (rig.home / "state.json").read_text()
    rig.features.follow_ups.close(uninstalling=True)
    assert texts_on_disk() == []


@pytest.mark.parametrize(
    "event",
    [ev.DialogOpened("key", owner="sub"), ev.Retrying(), ev.CompactionStarted(), ev.TurnStarted()],
)
def test_it_waits_while_the_agent_is_busy_again(rig, agent, event):
    id = queue(agent)
    agent.finish()
    rig.tracker.apply(agent.row.id, "test", event)
    assert (claims(rig, id), held(agent)) == (False, [("run the tests", "waiting", "")])


ENDINGS = {
    "the turn failed": lambda agent: agent.hook("StopFailure", error="overloaded"),
    "the turn was interrupted": lambda agent: agent.hook(
        "Notification", notification_type="idle_prompt"
    ),
    "the agent has left that conversation": lambda agent: agent.hook("SessionEnd", reason="clear"),
}


@pytest.mark.parametrize("why", ENDINGS)
def test_after_a_bad_ending_it_is_reported_and_no_later_turn_sends_it(rig, tmux, agent, why):
    client = tmux.attach(TERM_PROGRAM="iTerm.app")
    client.go("api")
    rig.configure(notify_command="cat")
    id = queue(agent, "a secret\nand more")
    ENDINGS[why](agent)
    rig.wait(5)
    rig.restart_tracker()
    rig.wait(5)
    [alert], [event] = client.terminal.alerts(), rig.events()
    assert "did not get a queued prompt" in alert
    assert "a secret and more" in alert
    assert (event["event"], "secret" in str(event)) == ("undelivered", False)
    agent.prompt().finish()
    assert (claims(rig, id), workers(rig)) == (False, set())
    assert (agent.row.follow_ups, agent.row.undelivered) == (0, ["a secret and more"])
    assert held(agent) == [("a secret\nand more", "undelivered", why)]
    agent.request(protocol.Withdraw)
    assert (agent.row.undelivered, texts_on_disk()) == (None, [])


def test_another_session_id_is_another_conversation_unless_a_queued_command_began_it(rig, agent):
    clear, then = queue(agent, "/clear", is_command=True), queue(agent, "start afresh")
    agent.finish()
    assert claims(rig, clear)
    agent.session_id = "second"
    agent.hook("SessionStart", source="clear")
    move(rig, clear, "sending", "sent")
    assert rig.ask(protocol.FindFollowUp, follow_up=then)["is_due"]
    agent.session_id = "third"
    agent.hook("SessionStart", source="resume")
    assert held(agent) == [("start afresh", "undelivered", "the agent has left that conversation")]


@pytest.mark.parametrize("why", list(ENDINGS)[:2])
def test_a_turn_that_has_just_ended_badly_refuses_it(agent, why):
    ENDINGS[why](agent)
    assert why.removeprefix("the ") in queue(agent)
    assert texts_on_disk() == []


def test_an_interrupt_counts_although_the_agents_own_queue_has_begun_a_turn(rig, agent):
    def log_interrupt(at):
        stamp = datetime.fromtimestamp(at, timezone.utc).isoformat().replace("+00:00", "Z")
        said = {"content": "[Request interrupted by user]"}
        line = {"type": "user", "timestamp": stamp, "message": said}
        rig.write(log, json.dumps(line) + "\n", "a")
        rig.wait(1)

    log, before = rig.home / "log.jsonl", rig.now
    rig.write(log, "")
    rig.wait(1)
    queue(agent)
    after = rig.now
    rig.wait(1)
    agent.hook("UserPromptSubmit", prompt="instead", transcript_path=str(log))
    log_interrupt(before)
    assert held(agent)[0][1] == "waiting"
    log_interrupt(after)
    assert (agent.state, held(agent)[0][2]) == ("running", "the turn was interrupted")


def test_the_limit(agent):
    answers = [queue(agent) for _ in range(MAX_FOLLOW_UPS + 1)]
    assert "at most 20" in answers[-1]
    assert agent.row.follow_ups == MAX_FOLLOW_UPS


def test_those_of_an_agent_that_exits_get_a_row_that_outlasts_tmux(rig, tmux, agent):
    agent.request(protocol.Rename, text="Fix login")
    queue(agent)
    agent.leave().kill()
    assert held(agent) == [("run the tests", "undelivered", "the agent has exited")]
    rig.processes.end(tmux.pid)
    rig.wait(20)
    rig.restart_tracker()
    [row] = rig.tracker.board()
    assert (row.state, row.reason, row.pane) == ("error", "undelivered", None)
    assert (row.agent, row.title, row.undelivered) == ("claude", "Fix login", ["run the tests"])
    rig.ask(protocol.Dismiss, rig.start_tmux(), id=row.id)
    assert (rig.tracker.board(), texts_on_disk(), workers(rig)) == ([], [], set())


def test_a_text_is_reported_even_if_the_state_is_lost(rig, agent):
    queue(agent)
    rig.tracker.storage("follow-ups").set(None)
    rig.restart_tracker()
    agent.finish()
    [lost] = [row for row in rig.tracker.board() if row.undelivered]
    assert (lost.undelivered, workers(rig)) == (["run the tests"], set())


def test_a_withdrawal_and_a_delivery_cannot_cross(rig, agent):
    first, second, third = queue(agent, "one"), queue(agent, "two"), queue(agent, "three")
    agent.finish().request(protocol.Withdraw, follow_up=first)
    assert (claims(rig, first), claims(rig, second)) == (False, True)
    agent.request(protocol.Withdraw)
    assert held(agent) == [("two", "sending", "")]
    assert rig.ask(protocol.FindFollowUp, follow_up=third)["follow_up"]["stage"] == "withdrawn"


def test_one_that_was_cut_off_holds_back_the_rest_and_a_late_receipt_settles_it(rig, agent):
    first, _ = queue(agent, "one"), queue(agent, "two")
    assert claims(agent.finish().rig, first)
    rig.restart_tracker()
    assert held(agent)[0] == ("one", "sending", "")
    move(rig, first, "sending", "unconfirmed", "cut off")
    rest = ("two", "undelivered", "an earlier prompt did not arrive")
    assert held(agent) == [("one", "unconfirmed", "cut off"), rest]
    agent.hook("UserPromptSubmit", prompt="one")
    assert held(agent) == [rest]


def test_one_that_the_worker_gives_back_after_a_failure_does_not_wait_again(rig, agent):
    id = queue(agent)
    assert claims(agent.finish().rig, id)
    agent.reach("error")
    assert move(rig, id, "sending", "waiting") == "undelivered"


def test_it_is_not_typed_while_the_state_cannot_be_saved(rig, agent):
    id = queue(agent)
    agent.finish()
    (rig.home / "state.json.new").mkdir()
    assert not claims(rig, id)
    (rig.home / "state.json.new").rmdir()
    assert claims(rig, id)


def test_a_worker_that_keeps_failing_is_given_up(rig, agent):
    rig.program = lambda run: (1, "")
    queue(agent)
    agent.finish()
    rig.wait(30)
    assert (len(rig.runs), held(agent)[0][1]) == (5, "undelivered")


def test_a_finished_turn_alerts_only_if_its_follow_up_is_held_up(rig, tmux, agent):
    client = tmux.attach(TERM_PROGRAM="iTerm.app")
    queue(agent)
    agent.finish()
    rig.wait(8)
    assert client.terminal.alerts() == []
    rig.wait(8)
    assert client.terminal.alerts() == ["claude is done - main:1 api: All done."]


def test_a_restart_waits_for_queued_prompts(rig, agent):
    queue(agent)
    agent.finish()
    candidate = rig.ask(protocol.ListRestarts)["candidates"][agent.row.id]
    assert candidate["busy_reason"] == "it has queued prompts"
