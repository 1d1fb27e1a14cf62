"""Keeps the list of restarts, and a worker for them: the tracker itself may not wait or type."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence

from claude_status.restore.record.recorder import Recorder
from claude_status.restore.restart.stages import Restart, Stage, busy_reason
from claude_status.system import paths
from claude_status.system.locks import is_locked
from claude_status.system.stored import Json
from claude_status.tracker.interface import Feature, Tracking

_MAX_OVER = 500  # outcomes that are kept for the commands that wait for them
_START_PAUSE = 2.0  # between two starts of a worker


class Restarts(Feature):
    def __init__(self, tracker: Tracking, recorder: Recorder) -> None:
        super().__init__(tracker)
        self._recorder, self._storage = recorder, tracker.storage("restarts")
        self._by_id = {each["id"]: Restart.from_json(each) for each in self._storage.get([])}
        self._worker: subprocess.Popen[bytes] | None = None
        self._start_at = 0.0

    def add(self, restarts: Sequence[Restart]) -> None:
        over = [id for id, each in self._by_id.items() if each.is_over]
        for id in over[:-_MAX_OVER]:
            del self._by_id[id]
        for restart in restarts:
            if self._by_id.get(restart.id, restart).stage is not Stage.BEGUN:
                self._by_id[restart.id] = restart
        self._start_at = 0.0
        self._changed()

    def move(self, id: str, before: Stage, after: Stage, note: str) -> None:
        """Only if the stage is still `before`, so a cancel and a start cannot cross."""
        restart = self._by_id.get(id)
        if restart is None or restart.stage is not before:
            return
        if after is Stage.BEGUN:
            found = self._candidate(id)
            if not found or found["busy_reason"]:
                return
            session_id = found["entry"]["session_id"]
            restart = restart._replace(socket=found["socket"], key=found["key"])
            restart = restart._replace(session_id=session_id, begun_at=self.tracker.loop.time())
            if not self._recorder.protect(restart.key, True):
                after, note = Stage.LEFT, "the record of its conversation cannot be saved"
        if restart.key and after in (Stage.PENDING, Stage.LEFT):
            self._recorder.protect(restart.key, False)
        has_waited = restart.has_waited or (after is Stage.PENDING and bool(note))
        self._by_id[id] = restart._replace(stage=after, note=note, has_waited=has_waited)
        self._changed()

    def report(self) -> Json:
        """See `protocol.Restarts`."""
        self.on_rows()  # the last worker may have been leaving just as more were added
        rows = self.tracker.local_rows()
        return {
            "restarts": self._as_json(),
            "agents": [row._asdict() for row in rows.values()],
            "candidates": {id: found for id in rows if (found := self._candidate(id))},
        }

    def pending(self) -> dict[str, str]:
        """For the board: what each restart waits for, by the id of its row."""
        return {id: each.note for id, each in self._by_id.items() if not each.is_over}

    def conversation_of(self, id: str) -> str:
        """The session id of the agent with this row, if a restart may have ended that agent."""
        restart = self._by_id.get(id)
        is_ended = restart and restart.stage not in (Stage.PENDING, Stage.LEFT)
        return restart.session_id if restart and is_ended else ""

    def on_rows(self) -> None:
        now = self.tracker.loop.monotonic()
        if self._worker and self._worker.poll() is not None:
            self._worker = None
        if self._worker or now < self._start_at or not self.pending():
            return
        if not is_locked(paths.state("restart.lock")):
            self._start_at, nowhere = now + _START_PAUSE, subprocess.DEVNULL
            argv = [*paths.PYTHON, paths.MAIN, "restart", "--work"]
            self._worker = subprocess.Popen(
                argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
            )

    def _candidate(self, id: str) -> Json | None:
        found = self._recorder.running(id)
        if found is None:
            return None
        socket, key, entry = found
        agent = self.tracker.agents[id]
        in_pane = self.tracker.viewer_of(id) or agent
        row = self.tracker.local_rows().get(id)
        has_more = "it has queued prompts" if row and row.follow_ups else ""
        return {
            "socket": socket,
            "key": key,
            "entry": entry._asdict(),
            "busy_reason": busy_reason(agent.facts) or has_more,
            "has_hooks": agent.has_hooks,
            "is_moved": bool(in_pane.spec.status_files and in_pane.reader.shown_session),
        }

    def _as_json(self) -> list[Json]:
        return [each._asdict() for each in self._by_id.values()]

    def _changed(self) -> None:
        self._storage.set(self._as_json())
        self.tracker.send_board_soon()
