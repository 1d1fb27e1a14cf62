"""How often a push is tried, with a clock and a sender that the test plays."""

import json
from types import SimpleNamespace

import pytest

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.features.alerts.policy import Alert
from claude_status.features.push.pusher import RETRY_PAUSES, Push
from claude_status.system import push_job
from claude_status.system.loop import Loop
from claude_status.tmux.options import Settings
from claude_status.tracker.store import Storage


class DeadService(Loop):
    """Every check passes, and every push fails."""

    def __init__(self):
        super().__init__()
        self.now, self.tries = 0.0, []

    def monotonic(self):
        return self.now

    def wait(self, timeout):
        self.now += timeout

    def run(self, argv, done, *, stdin, **options):
        is_push = bool(json.loads(stdin)["title"])
        self.body = json.loads(stdin)["body"]
        self.tries += [self.now] * is_push
        self.later(0, lambda: done(int(is_push), "it is down"))

    def run_for(self, seconds):
        end = self.now + seconds
        self.later(seconds, lambda: None)
        while self.now < end:
            self.turn()


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    rig = SimpleNamespace(loop=DeadService(), is_away=True, is_news=True, complaints=[])
    settings = Settings({"@claude_push_url": "ntfy://127.0.0.1/topic"})
    storage = Storage(None, lambda: None)
    notifier = SimpleNamespace(on_away=[])
    rig.push = Push(
        SimpleNamespace(loop=rig.loop, servers={}, settings=settings, storage=lambda name: storage),
        notifier,
        SimpleNamespace(is_away=lambda: rig.is_away),
        SimpleNamespace(add=lambda subject, problem: rig.complaints.append(problem)),
    )
    rig.push.on_rows()
    row = Row("1", "claude", State.QUESTION, Reason.PERMISSION, "", 0)
    rig.alert = lambda row: notifier.on_away[0]([Alert("wait", row)], lambda alert: rig.is_news)
    rig.alert(row)
    rig.loop.run_for(1)
    return rig


def test_it_is_tried_for_two_hours_and_the_user_is_told_early(rig):
    rig.loop.run_for(90)
    assert rig.complaints == ["it is down"]
    rig.loop.run_for(86400)
    assert rig.loop.tries[-1] > 7200
    assert len(rig.loop.tries) == 1 + len(RETRY_PAUSES)
    assert (rig.complaints, rig.push.is_busy()) == (["it is down"], False)


@pytest.mark.parametrize("ended", ["is_news", "is_away"])
def test_it_is_not_tried_again_once_answered_or_the_user_is_back(rig, ended):
    setattr(rig, ended, False)
    rig.loop.run_for(3600)
    assert (len(rig.loop.tries), rig.push.is_busy()) == (1, False)


def test_a_title_that_is_only_the_prompt_is_not_pushed(rig):
    row = Row("2", "copilot", State.DONE, Reason.FINISHED, "All done", 0, project="api")
    rig.alert(row._replace(title="use hunter2", title_is_private=True))
    assert "api: copilot is done" in rig.loop.body
    assert "hunter2" not in rig.loop.body


def test_urls_are_split_only_before_a_scheme():
    option = " ntfy://a/b?tags=x,y  tgram://1:2/3,slack://a/#b c\nntfy://a/b?tags=x,y"
    assert push_job.urls(option) == ["ntfy://a/b?tags=x,y", "tgram://1:2/3", "slack://a/#b c"]
