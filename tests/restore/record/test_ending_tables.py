"""Every case of the two decision tables, and the badge that an agent leaves behind."""

import itertools

import pytest

from claude_status.core import events as ev
from claude_status.core import machine
from claude_status.core.transitions import Transition
from claude_status.restore.record.endings import Fate, Goodbye, action_for, judge
from claude_status.restore.record.last_badges import Stop


@pytest.mark.parametrize(
    ("goodbye", "other_panes_live", "pane_closed_later", "pane_closed_with_it"),
    [
        ("BY_USER", "ENDED", "ENDED", "ENDED"),
        ("BY_SIGNAL", "CUT_OFF", "CUT_OFF", "IF_TRACKER_LIVES"),
        ("MISSING", "CUT_OFF", "CUT_OFF", "IF_TRACKER_LIVES"),
        ("NO_REASON", "IF_TMUX_LIVES", "IF_TRACKER_LIVES", "IF_TRACKER_LIVES"),
    ],
)
def test_an_agent_has_gone(goodbye, other_panes_live, pane_closed_later, pane_closed_with_it):
    def verdict(closed, first):
        return judge(Goodbye[goodbye], last_pane_closed=closed, ended_first=first).name

    assert verdict(False, False) == verdict(False, True) == other_panes_live
    assert verdict(True, True) == pane_closed_later
    assert verdict(True, False) == pane_closed_with_it


@pytest.mark.parametrize(
    ("fate", "panes_left", "shutdown", "action"),
    [
        ("OPEN", [True, False], [True, False], "KEEP"),
        ("EXITED", [True, False], [True, False], "KEEP"),
        ("EXITED_EARLIER", [True, False], [True, False], "FORGET_PANE"),
        ("GONE", [True], [True, False], "DROP"),
        ("GONE", [False], [True], "KEEP"),
        ("GONE", [False], [False], "NOTE_LAST_PANE"),
    ],
)
def test_a_pane_has_closed(fate, panes_left, shutdown, action):
    for left, down in itertools.product(panes_left, shutdown):
        assert action_for(Fate[fate], panes_left=left, shutdown=down).name == action


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        ({}, "cut_off_mid_turn"),
        ({1: ev.DialogOpened("key")}, "cut_off_at_dialog"),
        ({1: ev.Retrying()}, "cut_off_mid_turn"),
        ({1: ev.TurnFailed()}, "failed"),
        ({1: ev.TurnEnded("Shall I?")}, "asks"),
        ({1: ev.TaskStarted("build"), 2: ev.TurnEnded()}, "cut_off_background"),
        ({9.5: ev.Interrupted()}, "cut_off_mid_turn"),  # as it dies
        ({5: ev.Interrupted()}, ""),
        ({1: ev.TurnEnded(), 9.5: ev.Seen()}, ""),
        ({9.2: ev.Interrupted(), 9.5: ev.Reset()}, ""),
    ],
)
def test_the_badge_at_a_goodbye(events, reason):
    facts, stop = machine.Facts(), Stop()
    for at, event in {0: ev.TurnStarted(), **events, 10: ev.Exited()}.items():
        before, facts = machine.status(facts), machine.step(facts, event)
        stop = stop.after(Transition(at, before, machine.status(facts), (event,)))
    assert (stop.goodbye_at, stop.badge_at_goodbye) == (10, reason)
