"""What a page gets for a call that would change something, and may not."""

import pytest

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.views.web import calls

ROW = Row("1", "claude", State.DONE, "finished", "", 0)


@pytest.mark.parametrize(
    ("row", "read_only", "why"),
    [
        (ROW, True, "this page is read-only"),
        (None, False, "that agent has gone"),
        (ROW, False, "it took too long to get here"),
    ],
)
def test_a_refusal_is_an_outcome_and_not_an_error(row, read_only, why):
    outcome = calls.Calls().perform({"call": "dismiss", "expires": 0}, row, read_only)
    assert outcome == {"result": "refused", "reason": why}
