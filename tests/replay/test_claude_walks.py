"""Faults that the random walk found in Claude's reader. test_traces.py checks their marks."""

import pytest

from support.replay import NAMES, SOURCES, Replay, as_recorded

WALKS = [name for name in NAMES if name.startswith("claude/walk_")]


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("compaction_straight_after_a_turn", "running compacting"),
        ("compaction_queued_behind_a_retry", "error compacting"),
        ("dialogs_hooked_out_of_order", "shells running question"),
        ("esc_in_a_queued_turn", "running error idle"),
        ("prompt_queued_behind_dialog", "idle running question"),
        ("prompt_taken_back_under_a_subagent", "shells running shells"),
        ("turn_after_cancelled_compaction", "shells compacting running"),
    ],
)
def test_no_other_state_shows_on_the_way(name, ending):
    assert " ".join(as_recorded(f"claude/walk_{name}").history).endswith(ending)


@pytest.mark.parametrize("name", WALKS)
def test_the_transcript_and_the_screen_make_up_for_the_status_file(name):
    marks = Replay(name, sources=SOURCES - {"status"}).marks
    assert [mark.shown.state for mark in marks] == [mark.expected for mark in marks]
