import pytest

from support.drawing_claude import DrawingClaude


@pytest.fixture
def claude(server):
    return DrawingClaude.start(server)
