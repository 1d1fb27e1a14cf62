"""What a page gets for a call that would change something, and may not."""

from types import SimpleNamespace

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


@pytest.mark.parametrize(
    ("clients", "is_shown"),
    [
        ({"inner": "", "outer": "/dev/desk"}, False),
        ({"inner": "/dev/desk", "outer": ""}, True),
        ({"inner": "/dev/inner", "outer": ""}, False),
        ({"inner": "/dev/outer", "outer": ""}, False),
        ({"inner": "/dev/outer", "outer": "/dev/desk"}, True),
        ({"inner": "/dev/outer", "outer": "/dev/inner"}, False),
    ],
)
def test_a_client_in_a_pane_is_on_a_terminal_only_if_that_pane_is(clients, is_shown):
    def server(name):
        printed = {"list-clients": clients[name], "list-panes": f"/dev/{name}"}
        return SimpleNamespace(run=lambda command, **_: printed[command[0]])

    servers = [server("inner"), server("outer")]
    assert calls._is_on_a_terminal(servers[0], servers) is is_shown
