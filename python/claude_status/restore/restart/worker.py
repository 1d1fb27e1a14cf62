"""Carries out the tracker's list of restarts, three at a time, and ends when it is empty.

The tracker starts this worker, and replaces a killed one. So the tracker hears of each step first:
an agent is signalled only once its conversation is on the disk, where `restore` can find it.
"""

from __future__ import annotations

import time
import traceback
from contextlib import suppress
from typing import NamedTuple

from claude_status import client, protocol
from claude_status.agents import specs, user_files
from claude_status.core.board import Row
from claude_status.core.conversations import HELD, Entry
from claude_status.core.errors import UserError
from claude_status.restore.restart import callers, comeback, ending, keeper, readiness
from claude_status.restore.restart.stages import Restart, Stage
from claude_status.restore.restart.surroundings import Surroundings
from claude_status.restore.restart.wakeups import HadHooks
from claude_status.restore.resume.restorer import AT_ONCE, exclusive
from claude_status.system import paths
from claude_status.system.invocation import command
from claude_status.system.locks import locked
from claude_status.system.log import log
from claude_status.tmux import messages, shells
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.snapshot import Snapshot

_POLL = 1.0
_SETTLE = 1.0  # a queued prompt starts its turn just after the last one has ended


class _Situation(NamedTuple):
    restarts: dict[str, Restart]  # the restarts that are not over
    rows: dict[str, Row]
    candidates: dict[str, protocol.Candidate]

    @classmethod
    def ask(cls, move: protocol.MoveRestart | None = None, start: bool = True) -> _Situation:
        answer = client.ask(move or protocol.ListRestarts(), start=start)
        restarts = map(Restart.from_json, answer["restarts"])
        return cls(
            {each.id: each for each in restarts if not each.is_over},
            {row["id"]: Row.from_json(row) for row in answer["agents"]},
            answer["candidates"],
        )

    def at(self, stage: Stage) -> list[Restart]:
        return [each for each in self.restarts.values() if each.stage is stage]


def work(had_hooks: HadHooks) -> None:
    """Never starts a tracker just to ask, because `uninstall` may have ended the tracker."""
    with locked(paths.state("restart.lock")):
        while (now := _Situation.ask(start=False)).restarts:
            try:
                user_files().read()  # we may wait for hours, and the user may add a file meanwhile
                if not _step(now, had_hooks):
                    time.sleep(_POLL)
            except Exception as error:  # the next worker would only meet it again
                if not isinstance(error, UserError):
                    log(traceback.format_exc())
                _give_up(str(error))


def _step(now: _Situation, had_hooks: HadHooks) -> bool:
    """Whether there was something to do."""
    if begun := now.at(Stage.BEGUN):  # by a worker that was killed, before or after its signal
        socket = begun[0].socket
        here = [each for each in begun if each.socket == socket]
        with exclusive(socket, lambda _: None):
            _bring_back(socket, here, signalled=[each for each in here if _signal(each, now)])
        return True
    ready = [each for each in now.at(Stage.PENDING) if _is_ready(each, now, had_hooks)]
    if not ready:
        return False
    socket = now.candidates[ready[0].id]["socket"]
    here = [each for each in ready if now.candidates[each.id]["socket"] == socket]
    startable = [each for each in here[:AT_ONCE] if _would_start(each, now)]
    with exclusive(socket, lambda _: None):
        begun = list(filter(None, map(_begin, startable)))
        _bring_back(socket, begun, signalled=begun)
    return bool(begun)


def _is_ready(restart: Restart, now: _Situation, had_hooks: HadHooks) -> bool:
    """If the agent is not ready, the tracker is told why."""
    row, candidate = now.rows.get(restart.id), now.candidates.get(restart.id)
    refusal = readiness.refusal(row, candidate, now.rows.values()) if row else "it has exited"
    delay = candidate["busy_reason"] if candidate else ""
    if row and candidate and not refusal and not (delay and delay == restart.note):
        tmux, snapshot = _server(candidate["socket"])
        if pane := snapshot.panes.get(candidate["entry"]["pane"]):
            refusal = readiness.refusal_in_pane(restart, candidate, tmux, pane, had_hooks)
        delay = delay or readiness.delay(restart, candidate, tmux, snapshot)
        refusal = refusal or readiness.why_never_ready(row, delay)
    if refusal:
        _leave(restart, refusal, now)
    elif delay != restart.note:
        _move(restart, Stage.PENDING, delay)
    return bool(row and not refusal and not delay and abs(time.time() - row.since) > _SETTLE)


def _would_start(restart: Restart, now: _Situation) -> bool:
    refusal = readiness.trial(Entry.from_json(now.candidates[restart.id]["entry"]))
    if refusal:
        _leave(restart, refusal, now)
    return not refusal


def _begin(restart: Restart) -> Restart | None:
    now = _move(restart, Stage.BEGUN)
    begun = now.restarts.get(restart.id)
    if not begun or begun.stage is not Stage.BEGUN:
        return None
    if _signal(begun, now):
        return begun
    _move(begun, Stage.PENDING)
    return None


def _signal(restart: Restart, now: _Situation) -> bool:
    """False if a last look shows that the agent is no longer at rest."""
    candidate = now.candidates.get(restart.id)
    if not candidate or candidate["key"] != restart.key:  # a hosted row outlasts its process
        return False
    tmux, snapshot = _server(restart.socket)
    if candidate["busy_reason"] or readiness.delay(restart, candidate, tmux, snapshot):
        return False
    entry = Entry.from_json(candidate["entry"])
    try:
        pane_pid = snapshot.panes[entry.pane].pid
        shell = callers.waiting_shell(entry.pid, pane_pid, specs()[entry.kind].programs)
        if not keeper.fetch(keeper.name_for(entry)):  # or a killed worker has done this
            keeper.keep(keeper.name_for(entry), Surroundings.of(entry))
    except (UserError, KeyError):  # the agent is exiting
        return False
    ending.ask_to_end(tmux, entry, shell)
    return True


def _bring_back(socket: str, restarts: list[Restart], signalled: list[Restart]) -> None:
    tmux = _server(socket)[0]
    problems: dict[str, str] = {}  # by key
    ended = []
    for restart in restarts:
        entry = _entry_of(restart)
        if entry is None:
            problems[restart.key] = "" if _runs_again(restart) else "its pane was killed"
            continue
        if ending.has_ended(entry):
            ending.leave_a_shell(tmux, entry)
            ended.append(restart)
        elif restart not in signalled:
            keeper.drop(keeper.name_for(entry))
            _move(restart, Stage.PENDING)
        else:
            problems[restart.key] = f"it has not ended; if it does, {_way_back()}"
        ending.release_pane(tmux, entry)
    if ended:
        problems.update(_resume(tmux, ended))
    outcomes = [(each, problems[each.key]) for each in restarts if each.key in problems]
    if any(problem and each.is_batch for each, problem in outcomes):
        _stop_batch()
    for restart, problem in outcomes:
        _finish(restart, problem)


def _resume(tmux: Tmux, restarts: list[Restart]) -> dict[str, str]:
    """What went wrong with each restart, by key."""
    problems = comeback.bring_back(tmux, restarts)
    for restart in restarts:
        if problem := problems[restart.key]:
            problems[restart.key] = f"{problem}; {_way_back()}"
            _leave_for_restore(tmux, restart, problem)
        elif not _runs_again(restart):
            problems[restart.key] = "its pane was killed"
    return problems


def _leave_for_restore(tmux: Tmux, restart: Restart, problem: str) -> None:
    """Puts a badge on the pane, since a message goes by. An agent still starting keeps its own."""
    entry = _entry_of(restart)
    pane = Snapshot.of(tmux).panes.get(entry.pane) if entry else None
    if entry and (pane is None or shells.interactive_shell(pane)):
        keeper.drop(keeper.name_for(entry))
        client.ask(protocol.NoteResuming(socket=restart.socket, key=restart.key, typed=False))
        detail = f"{HELD}: {problem}"
        badge = protocol.SetState(tmux=tmux.variable, pane=entry.pane, state="error", detail=detail)
        with suppress(UserError):  # the pane has closed
            client.ask(badge)


def _entry_of(restart: Restart) -> Entry | None:
    """The entry, whether or not its agent has gone yet."""
    members = client.ask(protocol.FindEntry(socket=restart.socket, key=restart.key))["entry"]
    return Entry.from_json(members) if members else None


def _runs_again(restart: Restart) -> bool:
    rows = _Situation.ask().rows.values()
    return any(row.pane and row.session_id == restart.session_id for row in rows)


def _give_up(problem: str) -> None:
    now = _Situation.ask(start=False)
    for restart in now.at(Stage.PENDING):
        _leave(restart, f"restarting has stopped: {problem}", now)
    for restart in now.at(Stage.BEGUN):
        _finish(restart, f"{problem}; if it has ended, {_way_back()}")


def _stop_batch() -> None:
    for restart in _Situation.ask().at(Stage.PENDING):
        if restart.is_batch:
            _move(restart, Stage.LEFT, "the batch has stopped at a failure")


def _leave(restart: Restart, why: str, now: _Situation) -> None:
    _move(restart, Stage.LEFT, why)
    row = now.rows.get(restart.id)
    if restart.has_waited and row and row.socket:
        _tell(row.socket, f"{restart.name} was not restarted, as {why}")


def _finish(restart: Restart, problem: str) -> None:
    _move(restart, Stage.FAILED if problem else Stage.DONE, problem)
    if problem:
        _tell(restart.socket, f"the restart of {restart.name} failed: {problem}")


def _tell(socket: str, news: str) -> None:
    """On the status line, because the command that asked may have ended long ago."""
    with suppress(UserError):
        messages.show(_server(socket)[0], f"claude-status: {news}")


def _move(restart: Restart, stage: Stage, note: str = "") -> _Situation:
    move = protocol.MoveRestart(id=restart.id, before=restart.stage, after=stage, note=note)
    return _Situation.ask(move)


def _server(socket: str) -> tuple[Tmux, Snapshot]:
    snapshot = Snapshot.of(Tmux(socket))
    return Tmux(socket, snapshot.pid), snapshot


def _way_back() -> str:
    return f"`{command('restore')}` resumes the conversation"
