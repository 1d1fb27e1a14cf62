"""Whether an agent can be restarted at all, and whether it can be now."""

from __future__ import annotations

import time
from collections.abc import Iterable

from claude_status.agents import built_in, specs
from claude_status.answering.pane import sight_of
from claude_status.cli.restore import lines, restorer
from claude_status.cli.restore.shells import shell_name
from claude_status.core.board import Row
from claude_status.core.conversations import Entry
from claude_status.core.errors import UserError
from claude_status.core.restarts import Restart
from claude_status.protocol import Candidate
from claude_status.screen import rules
from claude_status.system.processes import processes
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.keyboard import Keyboard
from claude_status.tmux.snapshot import Pane, Snapshot

_IN_USE = 300.0  # seconds for which a key keeps a client's current pane out of a batch
_NO_BOX = "its prompt box is not on screen"


def refusal(row: Row, candidate: Candidate | None, rows: Iterable[Row]) -> str:
    """What no waiting would mend."""
    spec = specs().get(row.agent)
    if not row.pane or not row.socket:
        return "it runs outside tmux"
    if spec is None or spec.resume is None:
        return "we cannot resume that agent"
    if candidate is None:
        return "we know of no conversation to resume; quit it and start it yourself"
    for other in rows:  # it would pass for the new process. A folder can stand for the id, too
        is_twin = (other.agent, other.session_id) == (row.agent, row.session_id)
        if is_twin and other.id != row.id:
            return f"its conversation is also open in {other.pane or 'another process'}"
    return restorer.obstacle(Entry.from_json(candidate["entry"]))


def lacks(candidate: Candidate) -> list[str]:
    return lines.lacks(Entry.from_json(candidate["entry"]))


def refusal_in_pane(restart: Restart, candidate: Candidate, pane: Pane) -> str:
    if lacking := [each for each in lacks(candidate) if each not in restart.agreed]:
        return f"it would lack {', '.join(lacking)}"
    lineage = processes.lineage(Entry.from_json(candidate["entry"]).pid)
    pids = [process.pid for process in lineage]
    if pane.pid in pids:
        is_pane_command = lineage[0].group == pane.pid
        if is_pane_command or any(map(shell_name, pids[1 : pids.index(pane.pid) + 1])):
            return ""
    return "it was not started from bash, zsh, fish or sh"


def delay(restart: Restart, candidate: Candidate, tmux: Tmux, snapshot: Snapshot) -> str:
    """What it has to wait for, of the things that only tmux can tell."""
    entry = Entry.from_json(candidate["entry"])
    last_keys = [client.activity for client in snapshot.clients if client.pane_id == entry.pane]
    if restart.is_batch and any(time.time() - at < _IN_USE for at in last_keys):
        return "someone is using its pane"
    try:
        # It gets no key, so it may be in line mode, as a shell may.
        Keyboard(tmux, entry.pane, entry.pid, entry.started, is_shell=True).check()
        draft = sight_of(restart.id).screen.draft
    except UserError as error:
        return str(error)
    if draft is None:
        return _NO_BOX
    return "its prompt box holds unsent text" if draft else ""


def endless(row: Row, delay: str) -> str:
    """Why that wait would never end: an agent from a user's file may draw no box that we know."""
    is_unknown = row.agent not in built_in() and not rules.draft_rules(specs()[row.agent].screen)
    if delay == _NO_BOX and is_unknown:
        return "we cannot see its unsent text: no rule in its file has a group (?P<draft>…)"
    return ""
