"""The readers of Pi and Oh My Pi, in what the traces do not show."""

import pytest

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
