"""Vibe's reader, in what the traces do not show."""

import pytest

from claude_status.screen import rules
from support.readers import Agent


@pytest.mark.parametrize(
    ("last_lines", "state"),
    [
        ("  Finished.", "done"),
        ("  tick\n  ⎣ Interrupted · What should Vibe do instead?", "idle"),
        ("  ⎢ Error: 400\n  ⎢\n  ⎣ Run /retry to continue the interrupted response.", "error"),
        ("  ⎣ Error: a tool failed\n  I found another way.", "done"),
    ],
)
@pytest.mark.parametrize("title_first", [True, False])
def test_vibes_screen_names_an_ending_that_no_hook_does(last_lines, state, title_first):
    agent, rule = Agent("vibe"), "─" * 40
    agent.title(">> Vibe")
    screen = f"  ⎣ Interrupted\n{last_lines}\n\n{rule}\n>\n{rule}\n~/project  0/200k tokens (0%)\n"
    signals = [("sign", rules.match(agent.spec.screen, rules.plain(screen))), ("title", "Vibe")]
    for signal in reversed(signals) if title_first else signals:
        agent.feed(*signal)
    assert agent.status.state == state


def test_vibe_has_been_cleared_when_its_title_loses_its_name():
    agent = Agent("vibe")
    agent.title(">> Vibe")
    agent.hook("post_agent", session_id="first")
    assert [agent.title(title) for title in ("Vibe", "Fix it", "Vibe")] == ["done", "done", "idle"]


def test_vibes_name_for_the_conversation_is_never_the_shells_title():
    agent, names = Agent("vibe"), []
    for title in ("bash", ">> Vibe", "Fix it", "? Fix it", "Vibe"):
        agent.title(title)
        names.append(agent.reader.title)
    assert names == ["", "", "Fix it", "Fix it", ""]
