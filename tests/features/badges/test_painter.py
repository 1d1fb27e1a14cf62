"""Painting only the windows that changed gives what painting them all would."""

from hypothesis import given
from hypothesis import strategies as st

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.features.badges import Painter
from claude_status.tmux.options import Settings
from claude_status.tmux.snapshot import Snapshot

PLACES = [("%0", "@0"), ("%1", "@0"), ("%2", "@1"), ("%3", "@2"), (None, None)]
# An agent goes to a state and a place, or with no state it leaves.
STEPS = st.lists(
    st.tuples(
        st.sampled_from(["claude", "codex", "pi", "script"]),
        st.sampled_from([*State, None]),
        st.sampled_from(PLACES),
    )
)


@given(STEPS)
def test_a_full_repaint_finds_nothing_left_to_do(steps):
    painter, snapshot, settings, rows = Painter(), Snapshot(), Settings({}), {}
    for since, (agent, state, (pane, window)) in enumerate(steps):
        rows = {id: row for id, row in rows.items() if id != agent}
        if state:
            rows[agent] = Row(agent, agent, state, "", "", since, pane, window_id=window)
        painter.changes(snapshot, settings, rows, [], 0)
        assert Painter().changes(snapshot, settings, rows, [], 0) == []
        assert {target for target, _ in snapshot.published} <= {
            "",
            *(target for row in rows.values() for target in (row.pane, row.window_id)),
        }
