"""Whether an agent can be restarted at all, and whether it can be now."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable

from claude_status.agents import built_in, specs
from claude_status.answering.pane import sight_of
from claude_status.core.board import Row
from claude_status.core.conversations import Entry
from claude_status.core.errors import UserError
from claude_status.core.text import without_colours
from claude_status.protocol import Candidate
from claude_status.restore.restart import callers, ending, programs, wakeups
from claude_status.restore.restart.stages import Restart
from claude_status.restore.restart.surroundings import Surroundings, inherited_variables
from claude_status.restore.resume import lines, restorer
from claude_status.screen import rules
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.keyboard import Keyboard
from claude_status.tmux.snapshot import Pane, Snapshot

_IN_USE = 300.0  # seconds for which a key keeps a client's current pane out of a batch
_TYPING = 10.0  # the same for a single restart that has waited: later keys would reach a shell
_WAKING_TIME = 60.0  # by which a wakeup may be late
_UNSEEN = "any wakeup or background work (we cannot see those without our hooks)"
_NO_BOX = "its prompt box is not on screen"


def refusal(row: Row, candidate: Candidate | None, rows: Iterable[Row]) -> str:
    """Why the agent cannot be restarted, however long we wait."""
    spec = specs().get(row.agent)
    if not row.pane or not row.socket:
        return "it runs outside tmux"
    if spec is None or spec.resume is None:
        return "we cannot resume that agent"
    if candidate is None:
        return "we know of no conversation to resume; quit it and start it yourself"
    if candidate["is_moved"]:
        return "its pane only shows a conversation that runs in the background"
    for other in rows:  # a second copy of the conversation would pass for the new process
        is_twin = (other.agent, other.session_id) == (row.agent, row.session_id)
        if is_twin and other.id != row.id:
            return f"its conversation is also open in {other.pane or 'another process'}"
    return restorer.obstacle(Entry.from_json(candidate["entry"]))


def missing_settings(candidate: Candidate, had_hooks: wakeups.HadHooks) -> list[str]:
    """What the user may agree to do without."""
    entry = Entry.from_json(candidate["entry"])
    env = inherited_variables(entry)
    known = lines.missing_settings_in(entry, env) if env else lines.missing_settings(entry)
    return known + ([_UNSEEN] if wakeups.last_wakeup(candidate, had_hooks) is None else [])


def refusal_in_pane(
    restart: Restart, candidate: Candidate, tmux: Tmux, pane: Pane, had_hooks: wakeups.HadHooks
) -> str:
    entry = Entry.from_json(candidate["entry"])
    try:
        shell = callers.waiting_shell(entry.pid, pane.pid, specs()[entry.kind].programs)
    except UserError as error:
        return str(error)
    if not shell and not callers.starts_a_shell(ending.new_shell(tmux, entry)):
        return "it is its pane's own command, and a new pane would not run bash, zsh, fish or sh"
    lacking = [
        each for each in missing_settings(candidate, had_hooks) if each not in restart.agreed
    ]
    return f"it would lack {', '.join(lacking)}" if lacking else ""


def trial(entry: Entry) -> str:
    """Why the agent's program would not start; empty if it would. Slow: it runs the program."""
    try:
        env, program = Surroundings.of(entry).env, lines.argv(entry)[0]
        if entry.kind in built_in():
            programs.check_starts(program, env, entry.cwd)
        else:  # what `--version` would do to a user's agent is not known
            programs.find(program, env, entry.cwd)
    except UserError as error:
        return str(error)
    return ""


def delay(restart: Restart, candidate: Candidate, tmux: Tmux, snapshot: Snapshot) -> str:
    """What the restart must wait for, besides what the tracker knows."""
    entry = Entry.from_json(candidate["entry"])
    if time.time() < (wakeups.last_wakeup(candidate) or 0) + _WAKING_TIME:
        return "it will wake itself"
    quiet = _IN_USE if restart.is_batch else _TYPING if restart.has_waited else 0
    last_keys = [client.activity for client in snapshot.clients if client.pane_id == entry.pane]
    if any(time.time() - at < quiet for at in last_keys):
        return "someone is using its pane"
    try:
        # We type nothing at the agent, so line mode is no obstacle, as with a shell.
        Keyboard(tmux, entry.pane, entry.pid, entry.started, is_shell=True).check()
        sight = sight_of(restart.id)
    except UserError as error:
        return str(error)
    if sight.screen.draft is None:
        return _NO_BOX
    if sight.screen.draft:
        return "its prompt box holds unsent text"
    return unsaved(entry.kind, without_colours(sight.capture))


def unsaved(kind: str, screen: str) -> str:
    """What the screen shows, outside the prompt box, that would end with the agent."""
    signs = specs()[kind].unsaved
    return next((why for pattern, why in signs if re.search(pattern, screen, re.MULTILINE)), "")


def why_never_ready(row: Row, delay: str) -> str:
    """Why this delay would never end: an agent from a user's file may draw no box that we know."""
    is_unknown = row.agent not in built_in() and not rules.draft_rules(specs()[row.agent].screen)
    if delay == _NO_BOX and is_unknown:
        return "we cannot see its unsent text: no rule in its file has a group (?P<draft>…)"
    return ""
