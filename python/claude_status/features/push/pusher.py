"""Sends alerts to the user's phone while they are away.

Each URL has a channel of its own, so a service that is down affects no other service. An alert
for an agent that is open on a live page is held back until the page is hidden or its line stalls.
What is held, or waits for its channel, is stored for the next tracker, with none of its text.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from claude_status.core.board import Row
from claude_status.core.digests import one_way
from claude_status.features.alerts.notifier import Notifier
from claude_status.features.alerts.policy import SETTLE, Alert, IsNews, words
from claude_status.features.away_options import all_settings
from claude_status.features.complaints import Complaints
from claude_status.features.presence import Presence
from claude_status.system import push_job, web_server
from claude_status.system.loop import Timer
from claude_status.system.push_job import Job
from claude_status.tmux.environment import with_environment
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tracker.interface import Feature, Tracking

RETRY_PAUSES = (5.0, 20.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0)
_FAILURES_TO_TELL = 4
_HOLD_PAUSE = 1.0
_TIME_TO_RESUME = 120.0  # for a row to come back after a restart, as from another machine
_OPTION = "@claude_push_url"


class _Unsent(NamedTuple):
    alert: Alert
    is_news: IsNews
    failures: int = 0


class Push(Feature):
    def __init__(
        self, tracker: Tracking, notifier: Notifier, presence: Presence, complaints: Complaints
    ) -> None:
        super().__init__(tracker)
        self.presence, self.complaints = presence, complaints
        self._channels: dict[str, _Channel] = {}  # by URL
        self._held: dict[str, tuple[_Unsent, float]] = {}  # by row, with when the alert came
        self._next_look = Timer(self._release)
        self._notifier, self._storage = notifier, tracker.storage("pushes")
        self._left = self._storage.get([])  # by an earlier tracker, in the form of `store`
        self._resume_until = tracker.loop.monotonic() + _TIME_TO_RESUME
        notifier.on_away.append(self._add)

    def on_rows(self) -> None:
        """A new URL is checked at once, so that a fault shows before a push is lost to it."""
        if not (options := all_settings(self.tracker)):
            return
        before, self._channels = self._channels, {}
        for server, settings in options.items():
            urls = push_job.urls(settings[_OPTION])
            for index, url in enumerate(urls):
                if url not in self._channels:
                    self._channels[url] = before.pop(url) if url in before else _Channel(self, url)
                    self._channels[url].use(server, push_job.label(index, len(urls)))
        for channel in before.values():
            channel.close()

    def on_board(self, board: list[Row]) -> None:
        """Takes up what an earlier tracker left, as each row comes back."""
        if not self._left or not all_settings(self.tracker):
            return
        rows, left, self._left = {row.id: row for row in board}, self._left, []
        channels = {channel.key: channel for channel in self._channels.values()}
        for entry in left:
            key, event, id, since, failures = entry[:5]
            row = rows.get(_heir(event, id))
            if not row and self.tracker.loop.monotonic() < self._resume_until:
                self._left.append(entry)
            elif row and (row.since == since or event == "died"):
                each = _Unsent(Alert(event, row), self._notifier.is_news, failures)
                if not key:
                    self._held.setdefault(row.id, (each, self.tracker.loop.time()))
                elif key in channels:
                    channels[key].unsent.setdefault(row.id, each)
        if self._left != left:
            self._release()
            for channel in channels.values():
                channel.send()

    def store(self) -> None:
        """A sender that runs will outlive us, so its alerts are left out: none goes twice."""
        waiting = [("", each) for each, _ in self._held.values()]
        for channel in self._channels.values():
            idle = (
                each for id, each in channel.unsent.items() if channel.tried.get(id) is not each
            )
            waiting += [(channel.key, each) for each in idle]
        entries = [(key, a.event, a.row.id, a.row.since, tries) for key, (a, _, tries) in waiting]
        self._storage.set([*self._left, *entries] or None)

    def is_busy(self) -> bool:
        return bool(self._held) or any(channel.unsent for channel in self._channels.values())

    def settings_of(self, server: Server | None) -> Settings:
        return server.settings if server else self.tracker.settings

    def _add(self, alerts: list[Alert], is_news: IsNews) -> None:
        self.on_rows()  # for a tracker that has only just learnt the options
        if self._channels:
            now = self.tracker.loop.time()
            self._held.update({each.row.id: (_Unsent(each, is_news), now) for each in alerts})
            self._release()

    def _release(self) -> None:
        """Passes on the alerts that no page shows. One that the user has read there is dropped."""
        watched, now = web_server.watched(), self.tracker.loop.time()
        due = []
        for id, (each, came_at) in list(self._held.items()):
            shown_as = _heir(each.alert.event, id)
            if not (watched.is_open(shown_as, now) and each.is_news(each.alert)):
                del self._held[id]
                if not watched.was_seen(shown_as, came_at - SETTLE):
                    due.append(each)
        for url, channel in self._channels.items() if due else ():
            for each in due:
                if url in self._urls_for(each.alert.row):
                    channel.unsent[each.alert.row.id] = each
            channel.send()
        self.store()
        self._next_look.cancel()
        if self._held:
            self._next_look = self.tracker.loop.later(_HOLD_PAUSE, self._release)

    def _urls_for(self, row: Row) -> list[str]:
        """The URLs of the row's tmux server, or every URL for an agent anywhere else."""
        for server in self.tracker.servers.values():
            if not row.host and server.tmux.socket == row.socket:
                return push_job.urls(server.settings[_OPTION])
        return list(self._channels)


def _heir(event: str, id: str) -> str:
    """A death's alert has the living agent's row, but the board has one that stands in for it."""
    return f"died:{id}" if event == "died" and "died:" not in id else id


class _Channel:
    """Runs one sender at a time. Alerts that pile up meanwhile go as one message."""

    def __init__(self, push: Push, url: str) -> None:
        self._push, self._loop, self._url = push, push.tracker.loop, url
        self.unsent: dict[str, _Unsent] = {}  # by row
        self.tried: dict[str, _Unsent] = {}  # those that the running sender has
        self.key = one_way(url)[:12]  # the URL is a secret
        self._server: Server | None = None
        self._label = ""
        self._is_running = self._is_closed = self._is_checked = False
        self._retry: Timer | None = None

    def use(self, server: Server | None, label: str) -> None:
        is_new = not self._label
        self._server, self._label = server, label
        if is_new:
            self._check()

    def close(self) -> None:
        self._is_closed, self.unsent = True, {}
        self._push.complaints.withdraw(f"Push to {self._label}")

    def send(self) -> None:
        if self._is_running:
            return
        if self._retry:
            self._retry.cancel()
        is_away, watched, now = (
            self._push.presence.is_away(),
            web_server.watched(),
            self._loop.time(),
        )
        self.unsent = {
            id: each
            for id, each in self.unsent.items()
            if is_away and each.is_news(each.alert)
            if not watched.is_open(_heir(each.alert.event, id), now)
        }
        if self.unsent and not self._is_checked:  # a download must not hold a message up
            self._check()
        elif self.unsent:
            job = self._job([each.alert for each in self.unsent.values()])
            self.tried = dict(self.unsent)
            self._run(job, push_job.SEND_SECONDS, partial(self._after_try, self.tried))
        self._push.store()

    def _check(self) -> None:
        def checked(problem: str) -> None:
            self._is_checked = not problem
            if problem:
                self._complain(problem)
                self._after_try(dict(self.unsent), problem)  # the download may work later
            else:
                self.send()

        self._run(Job(self._url), push_job.CHECK_SECONDS, checked)

    def _after_try(self, tried: dict[str, _Unsent], problem: str) -> None:
        for id, each in tried.items():
            if self.unsent.get(id) is not each:  # a newer alert has replaced this one
                continue
            if problem and each.failures < len(RETRY_PAUSES):
                self.unsent[id] = each._replace(failures=each.failures + 1)
            else:
                del self.unsent[id]
        if problem and any(each.failures + 1 == _FAILURES_TO_TELL for each in tried.values()):
            self._complain(problem)
        if self.unsent:
            failures = min(each.failures for each in self.unsent.values())
            pause = RETRY_PAUSES[max(0, failures - 1)] if problem else 0
            self._retry = self._loop.later(pause, self.send)

    def _job(self, alerts: list[Alert]) -> Job:
        settings = self._push.settings_of(self._server)
        alerts = [Alert(event, row.without_private_text()) for event, row in alerts]
        if not settings.is_on("@claude_push_detail"):
            alerts = [Alert(event, row._replace(detail="")) for event, row in alerts]
        row_id = alerts[0].row.id if len(alerts) == 1 else ""
        return Job(self._url, *words(alerts), web_server.link(settings["@claude_web_url"], row_id))

    def _run(self, job: Job, seconds: float, then: Callable[[str], None]) -> None:
        def start(env: dict[str, str]) -> None:
            self._loop.run(push_job.ARGV, ended, timeout=seconds, stdin=job.encode(), env=env)

        def ended(status: int | None, output: str) -> None:
            self._is_running, self.tried = False, {}
            if not self._is_closed:
                then(push_job.problem(status, output))
                self._push.store()

        self._is_running = True
        with_environment(self._server, start)  # for the user's proxy, and their uv

    def _complain(self, problem: str) -> None:
        self._push.complaints.add(f"Push to {self._label}", problem)
