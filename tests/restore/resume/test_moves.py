"""At ←, Claude moves its conversation to a background process, and the pane only shows that."""

import json
import uuid

import pytest

from support.played_programs import StandIn
from support.waiting import wait_equal

MESSAGE = '{"parentUuid":null,"type":"user"}\n'


def write_status(played, pid, **members):
    file = played.home / f".claude/sessions/{pid}.json"
    played.write(file, json.dumps({"pid": pid, "status": "idle", **members}))
    played.sleep(1)
    return file


class Job:
    """A stand-in in the background. Its transcript has no message before its first turn."""

    def __init__(self, played, name):
        self.played, self.name, self.session = played, name, str(uuid.uuid4())
        self.id = self.session[:8]
        self.transcript.write_text('{"type":"ai-title"}\n')
        env = {**played.env, "CLAUDE_CODE_SESSION_ATTENDED": "0"}
        self.process = StandIn(
            played, ["claude", "--session-id", self.session], env, str(played.home)
        )
        self.process.boot()
        self.show(watched=True)

    @property
    def transcript(self):
        return self.played.home / f"{self.session}.jsonl"

    def show(self, *, watched):
        members = {"sessionId": self.session, "jobId": self.id, "name": self.name}
        write_status(self.played, self.process.pid, **members, unwatched=not watched)

    def tell(self, line):
        self.process.obey(line)
        self.session = self.process.session
        self.played.sleep(0.1)

    def turn(self):
        self.transcript.write_text(MESSAGE)
        self.tell("prompt")
        self.tell("finish")

    def end(self):
        if self.process.pid in self.played.stand_ins:
            self.process.leave()


@pytest.fixture
def moved(played):
    """The viewer, its status file and its job."""
    viewer, job = played.start(then=["prompt", "finish"]), Job(played, "first")
    file = write_status(played, viewer["pid"], sessionId=viewer["session"], parkedJobId=job.id)
    expect_shown(played, viewer, job)
    return viewer, file, job


def expect_shown(played, viewer, job):
    def shown():
        return [row["session_id"] for row in played.board() if row["pane"] == viewer["pane"]]

    wait_equal(shown, [job.session], played.log)


def shut_down(played, file, *jobs, jobs_first=True):
    """Claude removes its status file just before it says goodbye."""
    for job in jobs if jobs_first else ():
        job.end()
    file.unlink()
    played.cli("list")
    played.server.kill()
    for job in jobs:
        job.end()
    played.reboot()


@pytest.mark.parametrize("jobs_first", [True, False])
def test_the_turns_after_the_move_come_back(played, moved, jobs_first):
    _, file, job = moved
    job.turn()
    wait_equal(lambda: list(played.recorded()), [job.session])
    shut_down(played, file, job, jobs_first=jobs_first)
    assert played.offered() == {job.session}


def test_a_viewer_that_outlives_its_host_does_not_bring_its_stale_conversation_back(played, moved):
    _, file, job = moved
    job.turn()
    job.end()
    played.sleep(3)
    played.server.changed()
    played.sleep(3)
    shut_down(played, file)
    assert played.offered() == {job.session}


def test_with_no_turn_since_the_move_the_first_conversation_has_it_all(played, moved):
    viewer, file, job = moved
    shut_down(played, file, job)
    played.expect_offered(viewer)


def test_a_clear_after_the_move_is_followed(played, moved):
    viewer, file, job = moved
    job.turn()
    job.tell("/clear")
    job.show(watched=True)
    job.turn()
    expect_shown(played, viewer, job)
    shut_down(played, file, job)
    assert played.offered() == {job.session}


@pytest.fixture
def other(played, moved):
    """A second job, which the viewer has opened."""
    viewer, _, job = moved
    opened = Job(played, "second")
    opened.turn()
    job.show(watched=False)
    played.server.panes[viewer["pane"]].title = "✳ second"
    played.cli("list")
    expect_shown(played, viewer, opened)
    return opened


def test_another_job_that_the_pane_has_opened_is_held(played, moved, other):
    _, file, job = moved
    other.end()
    played.cli("list")
    shut_down(played, file, job)
    assert (
        "would lack the flags that it had in the background" in played.restore(check=False).stdout
    )
    played.restore("--yes")
    assert [note["session"] for note in played.resumes()] == [other.session]


def test_a_pane_that_goes_back_to_its_own_job_is_followed(played, moved, other):
    _, _, job = moved
    other.show(watched=False)
    job.show(watched=True)
    job.turn()
    wait_equal(lambda: list(played.recorded()), [job.session])


@pytest.mark.parametrize(
    ("after_the_move", "in_the_new", "is_followed"),
    [("", MESSAGE, True), ("", "", False), (MESSAGE, MESSAGE, False)],
    ids=["it went on", "it had no turn", "the old one went on"],
)
def test_a_move_that_only_the_transcript_tells(played, after_the_move, in_the_new, is_followed):
    old = played.start()["session"]
    played.reboot()
    move = f'{{"type":"continued-in","sessionId":"{old}","continuedInSessionId":"new"}}\n'
    (played.home / f"{old}.jsonl").write_text(MESSAGE + move + after_the_move)
    (played.home / "new.jsonl").write_text(in_the_new)
    assert "Resumed 1 conversation." in played.restore().stdout
    assert [note["session"] for note in played.resumes()] == ["new" if is_followed else old]
