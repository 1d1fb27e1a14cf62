"""Follows each conversation's turns, has its checkout looked at, and puts the result on its row."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from claude_status.core.board import Row
from claude_status.core.digests import one_way
from claude_status.core.errors import UserError
from claude_status.core.events import Interrupted, TurnEnded, TurnFailed, TurnStarted
from claude_status.core.machine import Facts
from claude_status.core.states import State
from claude_status.core.transitions import Transition
from claude_status.features.changes.conversations import conversation_of
from claude_status.features.changes.watched import Watched, follow
from claude_status.features.changes.workers import Workers
from claude_status.restore.record.recorder import Recorder
from claude_status.system import paths
from claude_status.system.stored import Json
from claude_status.tracker.interface import AgentView, Feature, Tracking

_UNKNOWN = {"changes": None, "overlaps": None, "overlap_files": None}
_SCREEN_LAG = 2.0  # without hooks, we may hear this late that a turn has started
_SECOND_LOOK = 2.0  # for a log that lags
_FIRST_SWEEP = 10.0  # by then a new tracker has found the agents that died before it ran
_COMMIT_LAG = 1.0  # how old a reading of the checkout may be, while two agents share a file


class ChangeWatch(Feature):
    def __init__(self, tracker: Tracking, recorder: Recorder) -> None:
        super().__init__(tracker)
        self._recorder, self._storage = recorder, tracker.storage("changes")
        self._all: dict[str, Watched] = self._storage.get({})
        self._keys = {each["id"]: key for key, each in self._all.items() if each["id"]}
        self._workers = Workers(tracker.loop, self._job, self._take_answer)
        self._calls: dict[str, object] = {}  # each agent's last tool call, by its id
        self._staged_at: dict[str, float] = {}  # by top, while it has shared files
        self._looked_twice: set[str] = set()
        self._switches: list[str] = []
        self._is_changed, self._started_at = False, tracker.loop.time()
        tracker.loop.later(0, self._go_on)

    def _go_on(self) -> None:
        """Takes up what the last tracker left, and deletes the copies that nobody knows of."""
        for id in self._keys.keys() - self.tracker.agents.keys():
            self._leave(id, self.tracker.loop.time())
        for each in self._all.values():
            self.tracker.show_on_row(each["id"], **each["row"])
            is_open = any(span["until"] is None for span in each["spans"])
            if each["top"] and (
                is_open or each["has_ended"] or (each["needs_count"] and each["id"])
            ):
                self._workers.look(each["top"])
        with suppress(OSError):
            known = {_short_name(each["top"]) for each in self._all.values()}
            for name in set(os.listdir(paths.state("changes"))) - known:
                self._workers.look(name)

    # Turns

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        is_prompted = transition.was_caused_by(TurnStarted)
        watched = self._watched(agent, transition.at, create=agent.facts.working)
        if watched and is_prompted and transition.was_caused_by(TurnEnded, TurnFailed, Interrupted):
            self._follow(watched, Facts(), transition.at)
        if watched:
            lag = 0.0 if agent.has_hooks else _SCREEN_LAG
            self._follow(watched, agent.facts, transition.at, is_prompted, lag)

    def on_agents(self, agents: Sequence[AgentView]) -> None:
        now = self.tracker.loop.time()
        for agent in agents:
            if watched := self._watched(agent, now, create=agent.facts.working):
                self._follow(watched, agent.facts, now)
                call = agent.activity
                is_new = call != self._calls.get(agent.id, (None, None))
                if is_new and agent.status.state is State.RUNNING and watched["top"]:
                    self._calls[agent.id], watched["needs_count"] = call, True
                    self._workers.look_sometime(watched["top"])

    def on_rows(self) -> None:
        settings = [self.tracker.settings, *(s.settings for s in self.tracker.servers.values())]
        switches = [each["@claude_changes"] for each in settings]
        if switches != self._switches:
            self._switches = switches
            self.on_agents(list(self.tracker.agents.values()))

    def on_departure(self, agent: AgentView, row: Row) -> None:
        self._leave(agent.id, self.tracker.loop.time())

    def _follow(
        self, watched: Watched, facts: Facts, at: float, is_prompted: bool = False, lag: float = 0.0
    ) -> None:
        last = watched["spans"][-1:]
        if not follow(watched, facts, at, is_prompted, lag):
            return
        self._is_changed, span = True, watched["spans"][-1]
        is_start = not last or span is not last[0]
        if is_start and (is_prompted or not last):
            nothing = {"files": 0, "added": 0, "removed": 0}
            self._show(watched, changes=nothing if watched["is_git"] else None)
        watched["needs_count"] |= not is_start
        is_at_work = not span["end"] and all(closed for _, closed in span["dialogs"])
        if watched["top"] and (watched["is_git"] or not is_at_work):
            self._looked_twice.discard(watched["top"])
            self._workers.look(watched["top"], only_snapshot=is_at_work)

    # Conversations

    def _watched(self, agent: AgentView, at: float, *, create: bool) -> Watched | None:
        about, server = conversation_of(agent), self.tracker.servers.get(agent.server)
        is_on = (server.settings if server else self.tracker.settings).is_on("@claude_changes")
        if not is_on or not os.path.isabs(about["cwd"]) or agent.is_viewer:
            if (left := self._leave(agent.id, at)) and not is_on:
                self._end(left)
            return None
        checkout = self.tracker.checkouts.of(about["cwd"])
        watched = self._all.get(self._keys.get(agent.id, ""))
        # Outside git, a `cd` changes nothing: the edit calls name their files.
        has_moved = watched and checkout.is_git and watched["top"] not in ("", checkout.top)
        if watched and (
            has_moved or watched["about"]["session_id"] not in ("", about["session_id"])
        ):
            self._leave(agent.id, at)
            watched = None
        watched = watched or self._take_up(agent.id, about, checkout.top, create)
        if watched and watched["about"] != about:
            watched["about"], self._is_changed = about, True
        if watched and checkout.top and watched["top"] in ("", checkout.top):
            if watched["spans"] and (checkout.is_git > watched["is_git"] or not watched["top"]):
                self._workers.look(checkout.top)
            watched["top"], watched["is_git"] = checkout.top, checkout.is_git
        return watched

    def _take_up(self, id: str, about: Json, top: str, create: bool) -> Watched | None:
        """A conversation that has come back keeps what it had."""
        wanted = _name(about), top, "", False
        same = (
            key
            for key, each in self._all.items()
            if (_name(each["about"]), each["top"], each["id"], each["has_ended"]) == wanted
        )
        key = next(same, "") if about["session_id"] else ""
        if not key and not create:
            return None
        key = key or _short_name(f"{id} {top} {self.tracker.loop.time()}")
        new: Watched = {"about": about, "id": id, "top": "", "is_git": False, "spans": [],
                        "needs_count": False, "has_ended": False, "row": {}}  # fmt: skip
        watched = self._all.setdefault(key, new)
        watched["id"], self._keys[id], self._is_changed = id, key, True
        if watched is not new:
            self._show(watched)
            self._workers.look(top)
        return watched

    def _leave(self, id: str, at: float) -> Watched | None:
        self._calls.pop(id, None)
        if watched := self._all.get(self._keys.pop(id, "")):
            for span in watched["spans"][-1:]:
                # It may have died long ago, as at a reboot, so only its edit calls count.
                if span["start"] < self._started_at and at < self._started_at + _FIRST_SWEEP:
                    span["end"] = span["end"] or span["start"]
            self._follow(watched, Facts(), at)
            watched["id"], self._is_changed = "", True
            self.tracker.show_on_row(id, **_UNKNOWN)
            if watched["row"].pop("overlaps", None):
                self._workers.look(watched["top"])
            watched["row"].pop("overlap_files", None)
        return watched

    def _end(self, watched: Watched) -> None:
        watched["has_ended"] = self._is_changed = True
        self._workers.look(watched["top"])

    def _notice_commits(self) -> None:
        """A commit by the user ends an overlap, and rewrites the index."""
        for each in self._all.values():
            if each["row"].get("overlaps"):
                staged_at = self.tracker.checkouts.of(each["about"]["cwd"], _COMMIT_LAG).staged_at
                if self._staged_at.get(each["top"]) != staged_at:
                    self._staged_at[each["top"]] = staged_at
                    self._workers.look(each["top"])

    def on_board(self, board: list[Row]) -> None:
        """The copies stay while the conversation runs, or waits for `restore`."""
        self._notice_commits()
        if absent := [each for each in self._all.values() if not (each["id"] or each["has_ended"])]:
            live = {(row.agent, row.session_id) for row in board if not row.host}
            for each in absent:
                name = _name(each["about"])
                if name not in live and not self._recorder.remembers(*name):
                    self._end(each)
        if self._is_changed:
            self._is_changed = False
            self._storage.set(self._all)

    def is_busy(self) -> bool:
        return self._workers.is_busy

    def close(self, *, uninstalling: bool) -> None:
        self._storage.set({} if uninstalling else self._all)

    # Jobs

    def job_for(self, agent: AgentView) -> Json:
        """For `diff`: the job, with the `key` of this agent's conversation in it."""
        watched = self._watched(agent, self.tracker.loop.time(), create=True)
        if not watched and os.path.isabs(agent.reader.cwd) and not agent.is_viewer:
            raise UserError("changes are not noted while @claude_changes is off")
        if not watched or not watched["top"]:
            raise UserError("its folder is not known, or does not answer")
        return {**self._job(watched["top"]), "key": self._keys[agent.id]}

    def _job(self, top: str) -> Json:
        """In place of a top there may be the name of a folder of copies that nobody knows of."""
        here = {key: each for key, each in self._all.items() if each["top"] == top}
        return {
            "at": self.tracker.loop.time(),
            "top": top,
            "is_git": any(each["is_git"] for each in here.values()),
            "folder": top if top and not os.path.isabs(top) else _short_name(top),
            "conversations": {key: {**each} for key, each in here.items()},
        }

    def _take_answer(self, job: Json, answer: Json | None) -> None:
        if job["only_snapshot"]:
            return
        top, self._is_changed = job["top"], True
        for key, sent in job["conversations"].items():
            if sent["has_ended"]:
                del self._all[key]
            elif answer:
                self._take_members(self._all[key], answer["rows"].get(key, {}), job["at"])
        if answer and answer.get("is_in_doubt") and top not in self._looked_twice:
            self._looked_twice.add(top)
            self.tracker.loop.later(_SECOND_LOOK, lambda: self._count_again(job))
        self.tracker.send_board_soon()

    def _take_members(self, watched: Watched, members: Json, asked_at: float) -> None:
        spans = watched["spans"]
        if spans and spans[-1]["start"] > asked_at:
            members.pop("changes", None)  # they are the last turn's
        elif "changes" in members and spans:
            watched["needs_count"] = (spans[-1]["until"] or asked_at + 1) > asked_at
        spans[:-1] = [span for span in spans[:-1] if span["until"] > asked_at]
        self._show(watched, **members)

    def _count_again(self, job: Json) -> None:
        for key in job["conversations"].keys() & self._all.keys():
            self._all[key]["needs_count"] |= job["conversations"][key]["needs_count"]
            self._workers.look(job["top"])

    def _show(self, watched: Watched, **members: object) -> None:
        if watched["id"]:
            watched["row"].update(members)
            self.tracker.show_on_row(watched["id"], **watched["row"])


def _name(about: Json) -> tuple[str, str]:
    return about["agent"], about["session_id"]


def _short_name(text: str) -> str:
    return one_way(text)[:16]
