"""Tells a conversation that the user ended from one that was cut off, and what it still wanted.

A shutdown signals agents, shells, tmux and the tracker in any order, so for a while it can look
like a user's exit. A doubt is settled by what goes on living. A tie means "cut off": a conversation
that comes back unwanted costs one /exit, and one that is lost may never be found.
"""

from __future__ import annotations

from enum import Enum

from claude_status.core.events import Unread
from claude_status.core.states import BLOCKED, MID_TURN, State
from claude_status.tmux.snapshot import Snapshot
from claude_status.tracker import processes
from claude_status.tracker.agent import Agent

GRACE = 15.0  # the longest that a shutdown may take from an agent to what it runs in
_THROES = 1.0  # a dying agent may call its turn interrupted before it says goodbye
_KEYSTROKE = 3.0  # from Enter to the goodbye; tmux counts a client's activity in whole seconds

TODOS = {
    "finished": Unread("finished", "Finished before the restart"),
    "asks": Unread("asks", "Asked you something before the restart"),
    "failed": Unread("failed", "Failed before the restart", failed=True),
    "cut_off_background": Unread("cut_off_background", "Its background work was cut off"),
    "cut_off_mid_turn": Unread("cut_off_mid_turn", "Cut off mid-turn", failed=True),
    "cut_off_at_dialog": Unread("cut_off_at_dialog", "Cut off at a dialog", failed=True),
}


class Verdict(Enum):
    ENDED = "ended"
    CUT_OFF = "cut off"
    IF_TMUX_LIVES = "ended, if its server outlives it by GRACE"
    IF_TRACKER_LIVES = "ended, if the tracker outlives it by GRACE"


def judge(agent: Agent, last_pane_closed_at: float, is_pane_command: bool) -> Verdict:
    """For an agent that has gone, and whose pane no tmux command is known to have killed."""
    facts = agent.adapter.facts
    said = facts.by_user
    if said:
        return Verdict.ENDED
    would_say = agent.adapter.hooked and not agent.lent and agent.adapter.says_goodbye
    crashed = would_say and not facts.exited
    if last_pane_closed_at:
        # From 3.2, no hook tells whether a server's last pane was killed or its process ended.
        went_first = facts.exited and goodbye_time(agent) < last_pane_closed_at - _THROES
        fell = crashed and is_pane_command and processes.find(agent.pid) is None
        if not fell and not (went_first and said is False):
            return Verdict.IF_TRACKER_LIVES
    return Verdict.CUT_OFF if crashed or said is False else Verdict.IF_TMUX_LIVES


def goodbye_time(agent: Agent) -> float:
    """0 if it has not said goodbye."""
    times = [at for at, _, events, _ in agent.evidence if "Exited" in events]
    return times[-1] if times and agent.adapter.facts.exited else 0.0


def was_at_keyboard(seen: Snapshot, pane: str, at: float) -> bool:
    return any(c.pane_id == pane and abs(at - c.activity) < _KEYSTROKE for c in seen.clients)


def todo(agent: Agent, recorded: str) -> str:
    """What the agent wants of the user; after its goodbye, what it wanted before."""
    state, reason = agent.status.state, agent.status.reason
    if ended_at := goodbye_time(agent):
        state, reason = _state_before(agent, ended_at), recorded
    if state in MID_TURN or reason == "retrying":
        return "cut_off_at_dialog" if state in BLOCKED else "cut_off_mid_turn"
    if state in (State.SHELLS, State.LOOP):
        return "cut_off_background"
    if state is State.IDLE:
        return ""
    failed = state is State.ERROR
    if reason in TODOS and TODOS[reason].failed == failed:
        return reason
    return "failed" if failed else "finished"


def _state_before(agent: Agent, ended_at: float) -> State:
    signals = list(agent.evidence)
    while "Exited" not in signals.pop()[2]:
        pass
    for at, _, events, state in reversed(signals):
        deliberate = "Seen" in events or "Reset" in events
        if state != State.IDLE or deliberate or at < ended_at - _THROES:
            return State(state)
    return State.IDLE
