"""Starts the workers that look at checkouts, so that a slow disk holds up only its own."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from claude_status.system import paths
from claude_status.system.loop import Loop, Paced
from claude_status.system.stored import Json

_DEADLINE = 120.0
_DELAY = 0.005  # so that badges go first
_LOOK_DELAY = 0.04  # and the agent's own last steps in a turn
_MAX_WORKERS = 8
_LEAST_REST, _REST_FACTOR = 3.0, 50  # looks that can wait take at most a fiftieth of a core


class Workers:
    """`make_job` gets a checkout's top as its worker starts. `done` gets the job and answer."""

    def __init__(
        self, loop: Loop, make_job: Callable[[str], Json], done: Callable[[Json, Json | None], None]
    ) -> None:
        self._loop, self._make_job, self._done = loop, make_job, done
        # Each look is a checkout's top, and whether only a snapshot is wanted. A turn's first
        # snapshot cannot wait for a whole look to end, so it may start beside one.
        self._wanted: dict[tuple[str, bool], None] = {}
        self._running: set[tuple[str, bool]] = set()
        self._patient: dict[str, None] = {}
        self._serving = Paced(loop, self._serve_patient, delay=_LEAST_REST)
        self._rest_until = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._wanted or self._running)

    def look(self, top: str, *, only_snapshot: bool = False) -> None:
        if not only_snapshot:
            self._patient.pop(top, None)
        if (top, only_snapshot) not in self._wanted:
            self._wanted[top, only_snapshot] = None
            self._loop.later(_DELAY if only_snapshot else _LOOK_DELAY, self._start)

    def look_sometime(self, top: str) -> None:
        self._patient[top] = None
        self._serving.ask(0)

    def _serve_patient(self) -> None:
        if self._patient and not self._running and self._loop.monotonic() >= self._rest_until:
            self.look(next(iter(self._patient)))
        if self._patient:
            self._serving.ask(0)

    def _start(self) -> None:
        for look in sorted(self._wanted, key=lambda look: not look[1]):
            is_held = look in self._running or (look[0], True) in self._running
            if not is_held and len(self._running) < _MAX_WORKERS:
                del self._wanted[look]
                self._running.add(look)
                job = {**self._make_job(look[0]), "only_snapshot": look[1]}
                done = partial(self._finish, look, job, self._loop.monotonic())
                argv = [*paths.PYTHON, paths.MAIN, "--changes"]
                self._loop.run(argv, done, timeout=_DEADLINE, stdin=json.dumps(job).encode())

    def _finish(
        self, look: tuple[str, bool], job: Json, began_at: float, status: int | None, output: str
    ) -> None:
        self._running.remove(look)
        now = self._loop.monotonic()
        if not job["only_snapshot"]:
            self._rest_until = now + min(now - began_at, 2) * _REST_FACTOR
        self._loop.later(_DELAY, self._start)
        self._done(job, json.loads(output) if status == 0 and output else None)
