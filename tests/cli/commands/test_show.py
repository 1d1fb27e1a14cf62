"""`show`, against the played tracker."""

import re

import pytest

from claude_status.work.logs import pages
from support.transcripts import Transcript


@pytest.fixture
def agent(tmux, tmp_path):
    """It has named its conversation, and not its log."""
    agent = tmux.agent("api")
    agent.env["CLAUDE_CONFIG_DIR"] = str(tmp_path)
    agent.reach("running")
    agent.log = Transcript(tmp_path / f"projects/-project/{agent.session_id}.jsonl")
    yield agent
    agent.log.close()


def prompts(result):
    return re.findall(r"(?m)^> Do (.*)", result.stdout)


def test_the_last_three_turns_or_as_many_as_are_asked_for(agent, cli, monkeypatch):
    for name in "abcde":
        agent.log.turn(name)
    assert prompts(cli("show", "--pane", agent.pane)) == ["c", "d", "e"]
    monkeypatch.setattr(pages, "MAX_TURNS", 2)
    assert prompts(cli("show", "--pane", agent.row.id, "--turns", "99")) == [*"abcde"]


def test_text_stays_text_and_a_reply_cannot_pass_for_a_prompt(agent, cli):
    agent.log.prompt("Do a\r\nand b").says("\x1b]0;title\x07\x1b[31mRed\r\u202e\ud83d\n\n> Do c")
    heading, *lines = cli("show", "--pane", agent.pane).stdout.splitlines()
    assert re.fullmatch(r"-- 2027-01-1\d \d\d:\d\d:01", heading)
    shown = r"  \x1b]0;title\x07Red\r\u202e\ud83d"
    assert lines == ["> Do a", "> and b", "", shown, "", "  > Do c"]


def test_the_row_of_an_agent_that_died(rig, agent, cli):
    agent.log.turn("a")
    agent.kill()
    rig.wait(10)
    assert "Died mid-turn" in cli("list").stdout
    assert prompts(cli("show", "--pane", agent.pane)) == ["a"]


def test_with_nothing_to_show(agent, cli):
    assert "Nothing has been said" in cli("show", "--pane", agent.pane).stderr
    agent.log.path.unlink()
    refused = cli("show", "--pane", agent.pane, check=False)
    assert (refused.returncode, "no log" in refused.stderr) == (1, True)


@pytest.mark.parametrize("count", ["0", "-1", "x", "²", "10001"])
def test_a_bad_count_is_refused(cli, count):
    refused = cli("show", f"--turns={count}", check=False)
    assert (refused.returncode, "from 1 to 10000" in refused.stderr) == (2, True)
