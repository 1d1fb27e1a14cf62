"""When the tracker has a checkout looked at, and what it does with the answer."""

import os

import pytest

from claude_status import protocol
from claude_status.system import checkouts, paths

COUNT = {"files": 3, "added": 40, "removed": 7}


@pytest.fixture(autouse=True)
def checkout(rig, monkeypatch):
    """Every folder is the top of a checkout, and each look finds the same."""
    found = {"changes": COUNT, "overlaps": [], "overlap_files": []}
    rig.staged_at = 0.0
    monkeypatch.setattr(
        checkouts, "read", lambda top: checkouts.Checkout("api", "main", top, True, rig.staged_at)
    )
    rig.worker = lambda job: {"rows": dict.fromkeys(job["conversations"], found)}
    return found


def only(job):
    [conversation] = job["conversations"].values()
    return conversation


def test_each_end_of_a_turn_gets_a_snapshot_and_the_row_gets_the_count(rig, tmux):
    agent = tmux.agent("api").reach("done")
    rig.jobs.clear()
    assert agent.row.changes == COUNT
    assert agent.prompt().row.changes == {"files": 0, "added": 0, "removed": 0}
    agent.finish()
    rig.wait(600)
    assert [job["only_snapshot"] for job in rig.jobs] == [True, False]
    span = only(rig.jobs[-1])["spans"][-1]
    assert span["start"] < rig.jobs[0]["at"] < span["end"] == span["until"] < rig.jobs[1]["at"]
    rig.restart_tracker()
    assert (agent.row.changes, len(rig.jobs)) == (COUNT, 2)


def test_dialogs_and_background_work_are_timed(rig, tmux):
    agent = tmux.agent("api").reach("question")
    agent.finish(background_tasks=[{"id": "1", "type": "shell"}])
    [span] = only(rig.jobs[-1])["spans"]
    assert (span["dialogs"][0][1], span["until"]) == (span["end"], None)
    agent.prompt()
    first, second = only(rig.jobs[-1])["spans"]
    assert (first["until"], second["continues"]) == (second["start"], True)


def test_a_disk_that_hangs_delays_no_badge_and_no_other_checkout(rig, tmux):
    answer = rig.worker
    rig.worker = lambda job: None if job["top"] == "/project" else answer(job)
    slow, other = tmux.agent("api").reach("done"), tmux.agent("web")
    other.hook("UserPromptSubmit", cwd="/web").hook("Stop", cwd="/web")
    assert (tmux.badges(), other.row.changes) == ({"api": "done", "web": "done"}, COUNT)
    assert slow.row.changes != COUNT


def test_a_commit_has_an_overlap_looked_at_again(rig, tmux, checkout):
    checkout["overlaps"] = ["another"]
    agent = tmux.agent("api").reach("done")
    rig.wait(60)
    checkout["overlaps"] = []
    rig.wait(60)
    assert agent.row.overlaps == ["another"]
    rig.staged_at = rig.now
    rig.wait(31)
    assert agent.row.overlaps == []


@pytest.mark.parametrize(
    "end",
    [
        lambda rig, agent: agent.leave().kill(),
        lambda rig, agent: agent.hook("SessionStart", source="clear", session_id="another"),
        lambda rig, agent: rig.configure(changes="off"),
    ],
)
def test_the_copies_go_with_the_conversation(rig, tmux, end):
    end(rig, tmux.agent("api").reach("done"))
    rig.wait(30)
    assert only(rig.jobs[-1])["has_ended"]
    assert rig.tracker.storage("changes").get({}) == {}
    assert not [row for row in rig.tracker.board() if row.changes]


def test_a_conversation_that_is_resumed_keeps_its_changes(rig, tmux, monkeypatch):
    monkeypatch.setattr(rig.features.recorder, "remembers", lambda *name: True)
    first = tmux.agent("api").reach("done").kill()
    rig.wait(600)
    second = tmux.agent("web").hook("SessionStart", source="resume", session_id=first.session_id)
    assert second.row.changes == COUNT
    assert len({key for job in rig.jobs for key in job["conversations"]}) == 1


def test_a_turn_that_died_unseen_does_not_claim_the_time_since(rig, tmux, monkeypatch):
    monkeypatch.setattr(rig.features.recorder, "remembers", lambda *name: True)
    agent = tmux.agent("api").reach("running")
    rig.restart_tracker()
    agent.kill()
    rig.wait(30)
    [span] = only(rig.jobs[-1])["spans"]
    assert span["start"] == span["end"] < span["until"]


def test_copies_that_nobody_knows_of_are_deleted(rig):
    os.makedirs(paths.state("changes", "lost"))
    rig.restart_tracker()
    assert [(job["folder"], job["conversations"]) for job in rig.jobs] == [("lost", {})]


def test_with_the_option_off_nothing_is_looked_at(rig, tmux):
    rig.configure(changes="off")
    answer = tmux.agent("api").reach("done").request(protocol.FindChanges)
    assert (rig.jobs, "@claude_changes is off" in answer["error"]) == ([], True)
