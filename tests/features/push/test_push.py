"""When a push goes, and what it says. The test plays the sender."""

import json

import pytest

from claude_status import protocol
from claude_status.system import push_job, web_server
from claude_status.system.web_server import WATCH_SECONDS, Watched, page_id

URL, OTHER_URL = "ntfy://played/topic", "ntfy://played/other"


class Service:
    """Every check of a URL passes, unless `check_says` why not."""

    def __init__(self, rig):
        self.rig, self.down, self.check_says = rig, set(), ""
        rig.program = self._run

    def _run(self, run):
        job = push_job.Job(**json.loads(run.stdin))
        problem = "it is down" * (job.url in self.down) if job.title else self.check_says
        return int(bool(problem)), problem

    def tries(self, within=0, url=URL):
        self.rig.wait(within)
        jobs = (push_job.Job(**json.loads(run.stdin)) for run in self.rig.runs)
        return [job for job in jobs if job.title and job.url == url]


@pytest.fixture
def service(rig, tmux):
    """No client is attached, so the user is away."""
    service = Service(rig)
    tmux.set("@claude_push_url", URL)
    return service


def test_a_push_says_who_and_why_and_links_to_the_agent(tmux, service):
    tmux.set("@claude_web_url", "https://desk.example.test")
    tmux.agent("api").prompt().ask("make deploy")
    [push] = service.tries(5)
    assert (push.title, push.body) == ("claude needs permission", "main:1 api")
    assert push.link.startswith("https://desk.example.test/#agent=") and "token" not in push.link
    tmux.set("@claude_push_detail", "on")
    tmux.agent("web").prompt().ask("make it")
    assert service.tries(5)[1].body == "main:2 web: make it"


def test_nothing_is_pushed_until_the_user_is_away(tmux, service):
    client, early = tmux.attach(), tmux.agent("early").reach("question")
    tmux.agent("api").reach("plan")
    assert service.tries(5) == []
    early.prompt()
    client.detach()
    assert [push.title for push in service.tries(5)] == ["claude has a plan to approve"]


def watch(rig, row_id, seconds):
    """As a page does that shows the agent for so long."""
    for _ in range(seconds):
        web_server.note_watched(Watched({page_id(row_id): rig.now + WATCH_SECONDS - 1}, {}))
        rig.wait(1)


def test_the_agent_on_a_live_page_is_pushed_only_once_the_watch_runs_out(rig, tmux, service):
    agent = tmux.agent("api").prompt()
    [row] = rig.tracker.board()
    watch(rig, row.id, 1)
    agent.ask(), tmux.agent("web").reach("done")
    watch(rig, row.id, 60)
    assert [push.title for push in service.tries()] == ["claude is done"]
    assert [push.title for push in service.tries(WATCH_SECONDS)[1:]] == ["claude needs permission"]


def test_a_wait_that_was_read_on_the_page_is_not_pushed_but_a_later_one_is(rig, tmux, service):
    agent = tmux.agent("api").prompt()
    [row] = rig.tracker.board()
    watch(rig, row.id, 1)
    agent.finish()
    watch(rig, row.id, 5)
    web_server.note_watched(Watched({}, {page_id(row.id): rig.now}))
    assert service.tries(10) == []
    agent.prompt().ask()
    assert len(service.tries(5)) == 1


def test_after_an_outage_one_push_has_the_waits_that_are_left(tmux, service):
    service.down.add(URL)
    answered = tmux.agent("answered").reach("question")
    assert len(service.tries(2)) == 1
    tmux.agent("api").reach("question"), tmux.agent("web").reach("done")
    answered.prompt()
    failed = len(service.tries(5))
    service.down.clear()
    [push] = service.tries(30)[failed:]
    assert push.title == "2 agents need you" and "answered" not in push.body


def test_a_sender_that_hangs_is_the_only_one_until_its_deadline(rig, tmux, service):
    rig.program = lambda run: None
    tmux.agent("api").reach("done")
    assert len(service.tries(5)) == 1
    tmux.agent("web").reach("done")
    assert len(service.tries(20)) == 1
    assert service.tries(15)[1].title == "2 agents need you"


def test_a_service_that_is_down_repeats_nothing_on_another(tmux, service):
    service.down.add(OTHER_URL)
    tmux.set("@claude_push_url", f"{OTHER_URL}, {URL}")
    tmux.agent("api").reach("done")
    assert (len(service.tries(10, OTHER_URL)), len(service.tries())) == (2, 1)


def test_a_check_that_fails_is_reported_when_the_url_is_set(rig, tmux, service):
    client, service.check_says = tmux.attach(), "cannot install"
    tmux.set("@claude_push_url", OTHER_URL)
    assert client.messages == ["Push to @claude_push_url: cannot install"]
    assert "cannot install" in rig.log() and OTHER_URL not in rig.log()


def test_a_death_is_held_for_the_page_that_shows_it_and_outlasts_the_tracker(rig, tmux, service):
    tmux.agent("api").reach("running").kill()
    [row] = rig.tracker.board()
    watch(rig, row.id, 10)
    rig.restart_tracker()
    watch(rig, row.id, 10)
    assert service.tries() == []
    assert [push.title for push in service.tries(10)] == ["claude died mid-turn"]


def test_the_next_tracker_tries_again_only_what_failed_and_still_stands(rig, tmux, service):
    service.down.add(URL)
    tmux.set("@claude_push_url", f"{OTHER_URL}, {URL}")
    tmux.agent("api").prompt().finish("hunter2")
    answered, parked = tmux.agent("answered").reach("done"), tmux.agent("parked").reach("done")
    rig.wait(3)
    answered.prompt()
    parked.request(protocol.Park)
    for _ in range(2):
        rig.restart_tracker()
    failed = len(service.tries(1))
    stored = rig.tracker.storage("pushes").text
    assert "hunter2" not in stored and "played" not in stored
    service.down.clear()
    rig.restart_tracker()
    assert [push.body for push in service.tries(5)[failed:]] == ["main:1 api"]
    rig.restart_tracker()
    assert (len(service.tries(60)), len(service.tries(0, OTHER_URL))) == (failed + 1, 1)


def test_a_sender_that_outlives_the_tracker_is_not_repeated(rig, tmux, service):
    rig.program = lambda run: None
    tmux.agent("api").reach("done")
    assert len(service.tries(5)) == 1
    rig.program = service._run
    rig.restart_tracker()
    assert len(service.tries(60)) == 1
