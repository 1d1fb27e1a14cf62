"""The readers of Pi and Oh My Pi, in what the traces do not show."""

import pytest

from claude_status.screen.rules import Match, Sign
from support.readers import Agent


@pytest.mark.parametrize(
    ("program", "title", "name"),
    [
        ("pi", "π - Fix it - now - project", "Fix it - now"),
        ("pi", "π - project", ""),
        ("omp", "π > Fix it", "Fix it"),
        ("omp", "π ⠋ project", ""),
    ],
)
def test_the_name_for_the_conversation_is_never_the_folders(program, title, name):
    agent = Agent(program)
    agent.hook("session_start", cwd="/home/user/project")
    agent.reader.take_name_from(title)
    assert agent.reader.title == name


def test_without_hooks_the_screen_tells_that_oh_my_pi_got_its_approval():
    agent = Agent("omp")
    agent.title("π ⠙ project")
    assert agent.title("π ! project") == "question"
    assert agent.reader.needs_screen()
    running = next(rule for rule in agent.spec.screen if rule.sign is Sign.RUNNING)
    assert agent.feed("sign", Match(running, "")) == "running"
