"""At ←, Claude moves its conversation to a background process, and the pane only shows that."""

import json
import subprocess
import uuid

import pytest

from support.waiting import wait_equal, wait_for

MESSAGE = '{"parentUuid":null,"type":"user"}\n'


def write_status(desk, pid, **members):
    file = desk.home / f".claude/sessions/{pid}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"pid": pid, "status": "idle", **members}))
    return file


class Job:
    """A stand-in in the background. Its transcript has no message before its first turn."""

    def __init__(self, desk, name):
        self.desk, self.name, self.session = desk, name, str(uuid.uuid4())
        self.id = self.session[:8]
        self.transcript.write_text('{"type":"ai-title"}\n')
        env = {**desk.sandbox.env, "CLAUDE_CODE_SESSION_ATTENDED": "0", "TMUX_PANE": ""}
        argv = [desk.sandbox.bin / "claude", "--session-id", self.session]
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, env=env, cwd=desk.home)
        self.show(watched=True)

    @property
    def transcript(self):
        return self.desk.home / f"{self.session}.jsonl"

    def show(self, *, watched):
        members = {"sessionId": self.session, "jobId": self.id, "name": self.name}
        write_status(self.desk, self.process.pid, **members, unwatched=not watched)

    def tell(self, line):
        def notes():
            return [note for note in self.desk.notes(line) if note["pid"] == self.process.pid]

        before = len(notes())
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()
        self.session = wait_for(lambda: notes()[before:])[-1]["session"]

    def turn(self):
        self.transcript.write_text(MESSAGE)
        self.tell("prompt")
        self.tell("finish")

    def end(self):
        self.process.stdin.close()
        self.process.wait()


@pytest.fixture
def start_job(desk):
    jobs = []
    yield lambda name: jobs.append(Job(desk, name)) or jobs[-1]
    for job in jobs:
        job.end()


@pytest.fixture
def moved(desk, start_job):
    """The viewer, its status file and its job."""
    viewer, job = desk.start(then=["prompt", "finish"]), start_job("first")
    file = write_status(desk, viewer["pid"], sessionId=viewer["session"], parkedJobId=job.id)
    expect_shown(desk, viewer, job)
    return viewer, file, job


def expect_shown(desk, viewer, job):
    def shown():
        return [row["session_id"] for row in desk.sandbox.board() if row["pane"] == viewer["pane"]]

    wait_equal(shown, [job.session], desk.sandbox.log)


def shut_down(desk, file, *jobs, jobs_first=True):
    """Claude removes its status file just before it says goodbye."""
    for job in jobs if jobs_first else ():
        job.end()
    file.unlink()
    desk.sandbox.cli("list")
    desk.server("kill-server")
    for job in jobs:
        job.end()
    desk.wait_gone(*desk.notes("launched"))


@pytest.mark.parametrize("jobs_first", [True, False])
def test_the_turns_after_the_move_come_back(desk, moved, jobs_first):
    _, file, job = moved
    job.turn()
    wait_equal(lambda: list(desk.recorded()), [job.session])
    shut_down(desk, file, job, jobs_first=jobs_first)
    assert desk.offered() == {job.session}


def test_with_no_turn_since_the_move_the_first_conversation_has_it_all(desk, moved):
    viewer, file, job = moved
    shut_down(desk, file, job)
    desk.expect_offered(viewer)


def test_a_clear_after_the_move_is_followed(desk, moved):
    viewer, file, job = moved
    job.turn()
    job.tell("/clear")
    job.show(watched=True)
    job.turn()
    expect_shown(desk, viewer, job)
    shut_down(desk, file, job)
    assert desk.offered() == {job.session}


@pytest.fixture
def other(desk, moved, start_job):
    """A second job, which the viewer has opened."""
    viewer, _, job = moved
    opened = start_job("second")
    opened.turn()
    job.show(watched=False)
    desk.server("select-pane", "-t", viewer["pane"], "-T", "✳ second")
    desk.sandbox.cli("list")
    expect_shown(desk, viewer, opened)
    return opened


def test_another_job_that_the_pane_has_opened_is_held(desk, moved, other):
    _, file, job = moved
    other.end()
    desk.sandbox.cli("list")
    shut_down(desk, file, job)
    assert "would lack the flags that it had in the background" in desk.restore(check=False).stdout
    desk.restore("--yes")
    assert [note["session"] for note in desk.resumes()] == [other.session]


def test_a_pane_that_goes_back_to_its_own_job_is_followed(desk, moved, other):
    viewer, _, job = moved
    other.show(watched=False)
    job.show(watched=True)
    expect_shown(desk, viewer, job)


@pytest.mark.parametrize(
    ("after_the_move", "in_the_new", "is_followed"),
    [("", MESSAGE, True), ("", "", False), (MESSAGE, MESSAGE, False)],
    ids=["it went on", "it had no turn", "the old one went on"],
)
def test_a_move_that_only_the_transcript_tells(desk, after_the_move, in_the_new, is_followed):
    old = desk.start()["session"]
    desk.reboot()
    move = f'{{"type":"continued-in","sessionId":"{old}","continuedInSessionId":"new"}}\n'
    (desk.home / f"{old}.jsonl").write_text(MESSAGE + move + after_the_move)
    (desk.home / "new.jsonl").write_text(in_the_new)
    assert "Resumed 1 conversation." in desk.restore().stdout
    assert [note["session"] for note in desk.resumes()] == ["new" if is_followed else old]
