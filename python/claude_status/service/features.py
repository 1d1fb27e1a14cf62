"""Puts the features together. A new feature is one more line here."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from claude_status.features.alerts.notifier import Notifier
from claude_status.features.alerts.silence import Silence
from claude_status.features.alerts.taken_keys import TakenKeys
from claude_status.features.badges import Badges
from claude_status.features.call_logs import CallLogs
from claude_status.features.changes.watch import ChangeWatch
from claude_status.features.complaints import Complaints
from claude_status.features.deaths import Deaths
from claude_status.features.follow_ups import FollowUps
from claude_status.features.history import History
from claude_status.features.keep_awake import KeepAwake
from claude_status.features.looked_at import LookedAt
from claude_status.features.navigation import Navigation
from claude_status.features.parking import Parking
from claude_status.features.presence import Presence
from claude_status.features.push.pusher import Push
from claude_status.features.recent_states import RecentStates
from claude_status.features.remote.hosts import Hosts
from claude_status.features.reviver import Reviver
from claude_status.features.sentinel import Sentinels
from claude_status.features.signpost import Signpost
from claude_status.features.tabs.iterm import ItermTabs
from claude_status.features.tabs.zellij import ZellijTabs
from claude_status.features.web_keeper import WebKeeper
from claude_status.restore.record.recorder import Recorder
from claude_status.restore.restart.queue import Restarts
from claude_status.service.watchers import Watchers
from claude_status.system.log import log
from claude_status.tracker.interface import Feature
from claude_status.tracker.tracker import Tracker

AnyFeature = TypeVar("AnyFeature", bound=Feature)


class Features:
    def __init__(self, tracker: Tracker, has_local_watcher: Callable[[], bool]) -> None:
        self._tracker = tracker
        add = self._add
        self.badges = add(Badges)
        self.recorder = add(Recorder)
        self.restarts = add(Restarts, self.recorder)
        add(Deaths, self.recorder)
        self.follow_ups = add(FollowUps, self.restarts)
        self.hosts = add(Hosts, has_local_watcher)
        self.navigation = add(Navigation, self.hosts)
        self.silence = add(Silence, self.restarts)
        self.presence = add(Presence)
        self.history = add(History, self.presence)
        self.watchers = add(Watchers, self.hosts, self.silence, self.recorder, self.restarts)
        self.recent_states = add(RecentStates)
        self.looked_at = add(LookedAt)
        add(ItermTabs)
        zellij = add(ZellijTabs)
        complaints = add(Complaints, self.presence)
        self.notifier = add(Notifier, self.hosts, zellij, self.silence, self.presence, complaints)
        self.parking = add(Parking, self.hosts, self.notifier, self.restarts)
        add(Push, self.notifier, self.presence, complaints)
        self.web_keeper = add(WebKeeper, complaints)
        add(KeepAwake)
        add(Reviver)
        add(TakenKeys)
        add(Sentinels)
        add(Signpost)
        add(CallLogs)
        self.changes = add(ChangeWatch, self.recorder)

    def _add(self, kind: Callable[..., AnyFeature], *needs: Any) -> AnyFeature:
        """A feature that cannot read what another release kept for it starts with nothing."""
        opened = self._tracker.store.opened
        opened.clear()
        try:
            feature = kind(self._tracker, *needs)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            log(f"a feature starts afresh, because it cannot read what was saved: {error!r}")
            for name in opened:
                self._tracker.storage(name).set(None)
            feature = kind(self._tracker, *needs)
        self._tracker.features.append(feature)
        return feature
