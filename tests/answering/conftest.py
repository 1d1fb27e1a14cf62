import pytest

from support.drawing_claude import DrawingClaude
from support.reused import *  # noqa: F403


@pytest.fixture
def claude(server):
    return DrawingClaude.start(server)
