"""Finds the running agents that state.json has lost, as when it was emptied or could not be saved.

The record for `restore` names each agent's process, pane and conversation too.
"""

from __future__ import annotations

from contextlib import suppress

from claude_status.agents import specs
from claude_status.core.conversations import Entry
from claude_status.core.events import Unread
from claude_status.core.reasons import Reason
from claude_status.restore.record import launch
from claude_status.restore.record.record_file import Record, digest, files
from claude_status.system.log import contained
from claude_status.tracker.admission import Admission
from claude_status.tracker.agent import Agent

_UNSEEN_ENDINGS = (Reason.FINISHED, Reason.ASKS, Reason.FAILED)  # the agent signals other states


def find_recorded_agents(admission: Admission) -> None:
    known = {(agent.pid, agent.started) for agent in admission.tracker.agents.values()}
    for path in files(".json"):
        with suppress(OSError, ValueError):  # the recorder sets a damaged file aside
            record = Record.read(path)
            for entry in record.entries.values():
                if not entry.cut_at and (entry.pid, entry.started) not in known:
                    with contained():
                        _find(admission, record.socket, entry)


def _find(admission: Admission, socket: str, entry: Entry) -> None:
    tracker, spec = admission.tracker, specs().get(entry.kind)
    lineage = tracker.processes.lineage(entry.pid)
    if not spec or not lineage or lineage[0].started != entry.started:
        return
    names = [digest(f"{process.pid}:{process.started}") for process in lineage]
    if entry.server not in names[1:]:
        return
    pane_pid, server_pid = (lineage[names.index(entry.server) + step].pid for step in (-1, 0))
    env = {**entry.env, "TMUX": f"{socket},{server_pid},0", "TMUX_PANE": entry.pane}
    agent = admission.admit(spec, lineage[0], admission.role_of(spec, lineage[0], env), env)
    if agent is None:
        return
    _keep_its_limits(agent, entry, launch.inspect(agent, pane_pid, server_pid, None))
    agent.reader.session_id, agent.reader.log_path = entry.session_id, entry.transcript
    tracker.give_names_back(agent.id, entry)
    if (reason := Reason(entry.todo)) in _UNSEEN_ENDINGS:
        tracker.apply(agent.id, "found again", Unread(reason, failed=reason is Reason.FAILED))
    if entry.parked:
        tracker.park(agent.id)


def _keep_its_limits(agent: Agent, entry: Entry, started: launch.Launch) -> None:
    """The agent may have left the mode that its flags give, so hold it until it names its mode."""
    if agent.spec.resume and agent.spec.resume.hides_flags:
        agent.reader.told_flags = [entry.flags, list(entry.missing)]
    elif launch.flags_now(agent, started, []) != (entry.flags, list(entry.missing)):
        agent.reader.modes = ["unknown"]
