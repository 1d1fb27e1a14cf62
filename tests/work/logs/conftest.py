import pytest

from claude_status.core.work import Conversation
from support.transcripts import Transcript, line


@pytest.fixture
def log(tmp_path):
    """Claude Code's transcript, at the place that `claude` leads to."""
    transcript = Transcript(tmp_path / ".claude/projects/-project/one.jsonl")
    yield transcript
    transcript.close()


@pytest.fixture
def conversation(tmp_path):
    """Of the session `one`, whose agent has named no log."""
    return lambda agent: Conversation(agent, "one", "/project", "", {"HOME": str(tmp_path)})


@pytest.fixture
def claude(conversation):
    return conversation("claude")


@pytest.fixture
def write(tmp_path):
    def write(name, *entries):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(map(line, entries)))
        return path

    return write
