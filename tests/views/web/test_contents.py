"""What the page gets of a row and of a screen."""

import pytest

from claude_status.answering.shown import Shown
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.model import Kind
from claude_status.views.web import contents


def screen_of(text):
    return contents.reading(Shown("", Kind.UNKNOWN, screen=text))["screen"]


def test_colours_and_frames_are_left_out():
    assert screen_of("╭────╮\n│ \x1b[1mWhich?\x1b[0m │\n╰────╯") == "Which?"


def test_filler_is_shortened_and_indentation_is_kept():
    code = "if x:\n        go()"
    assert (
        screen_of(f"{code}\n{'─' * 90} ask\nleft{' ' * 90}right") == f"{code}\n── ask\nleft  right"
    )


@pytest.mark.parametrize("host", ["", "desk/"])
@pytest.mark.parametrize("reason", [Reason.DIED, Reason.UNDELIVERED])
def test_a_row_that_stands_in_for_an_agent_names_it(host, reason):
    living = Row(f"{host}claude:1", "claude", State.RUNNING, Reason.TURN, "", 0)
    heir = contents.card(living._replace(id=f"{host}{reason.value}:claude:1", reason=reason))
    assert (heir["lineage"], heir["hasGone"]) == ([contents.card(living)["id"]], True)
