"""A title that is only the prompt is shown, but is in no file and no push."""

import json
import signal

import pytest

from claude_status.agents.title_check import TitleCheck
from claude_status.core.states import State
from claude_status.features.alerts.delivery import event_json
from claude_status.features.alerts.policy import Alert
from claude_status.features.history import History
from claude_status.features.presence import Presence
from support.played import PlayedMachine
from support.waiting import wait_equal, wait_for

PROMPT = "log in with  the password\n`hunter2`, then fix it"
TITLE = "log in with the password hunter2"
# Each agent's hook for a prompt, and its pane's title with a name in it.
AGENTS = {
    "copilot": ("userPromptSubmitted", "{} - GitHub Copilot"),
    "codex": ("UserPromptSubmit", "{} | project"),
    "grok": ("UserPromptSubmit", "{} - grok"),
    "claude": ("UserPromptSubmit", "✳ {}"),
    "kimi": ("TurnStarted", ""),
}


@pytest.mark.parametrize(
    "title",
    [
        TITLE,
        "Log In With The Password Hunter2",
        "log in with the pass…",
        "[image] password hunter2",
    ],
)
def test_a_title_that_repeats_a_prompt_is_private_for_any_agent(title):
    check = TitleCheck()
    for prompt in (PROMPT, *map(str, range(50))):
        check.hear({"prompt": prompt}, "one", "")
    assert check.is_private(title)
    assert not check.is_private("Fix login")


def heard(*hooks):
    check = TitleCheck(uses_prompts=True)
    for hook in hooks:
        check.hear(*hook)
    return check


def test_a_name_passes_once_it_is_known_to_differ_from_the_first_prompt():
    prompt, named = ({"prompt": PROMPT}, "one", ""), ({}, "one", "Fix login")
    assert not heard(({"source": "new"}, "one", ""), prompt, named).is_private("Fix login")
    assert not heard(prompt, ({}, "one", TITLE), named).is_private("Fix login")


@pytest.mark.parametrize(
    "hooks",
    [
        pytest.param([], id="no hooks"),
        pytest.param([({"source": "resume"}, "one", "")], id="resumed"),
        pytest.param([({"source": "new"}, "one", ""), ({}, "one", TITLE)], id="a huge prompt"),
        pytest.param([({"source": "new"}, "one", TITLE)], id="the title before /new"),
        pytest.param([({"source": "new", "prompt": "hello"}, "other", "")], id="after /resume"),
    ],
)
def test_without_the_first_prompt_no_title_passes(hooks):
    later = [({"prompt": "go on"}, "one", TITLE), ({}, "one", TITLE)]
    assert heard(*hooks, *later).is_private(TITLE)


@pytest.mark.parametrize("kind", AGENTS)
def test_it_is_shown_but_not_saved_or_logged_or_given_to_the_command(kind):
    event, form = AGENTS[kind]
    with PlayedMachine() as machine:
        history = History(machine.tracker, Presence(machine.tracker))
        machine.tracker.features.append(history)
        pid = machine.processes.start([kind], machine.tmux.open("%0"))
        payload = {
            "session_id": "one",
            "sessionId": "one",
            "prompt": PROMPT,
            "session_title": TITLE,
        }
        machine.hook(pid, kind, event, payload, "%0")
        machine.tmux.panes["%0"] |= {"pane_title": form.format(TITLE), "window_name": TITLE}
        machine.wait(3)
        [row] = machine.tracker.board()
        assert (row.title, row.title_is_private) == (TITLE, True)
        history.on_board([row._replace(state=State.QUESTION)])
        assert history.since(0)
        assert "hunter2" not in repr(history.since(0))
        assert b"hunter2" not in event_json([Alert("died", row)])
        for _ in range(2):  # the next tracker has not heard the prompt, and reads the title again
            machine.tracker.features = []
            machine.restart_tracker()
            assert "hunter2" not in (machine.home / "state.json").read_text()
            machine.wait(3)


def test_no_file_has_it_and_a_given_name_is_kept(sandbox, server):
    agent = server.agent("api").hook("SessionStart").hook("UserPromptSubmit", prompt=PROMPT)
    server("select-pane", "-t", agent.pane, "-T", f"✳ {TITLE}")
    wait_equal(lambda: [row["title"] for row in sandbox.board()], [TITLE])
    agent.ask().wait("question")
    wait_for(lambda: list(sandbox.state.glob("resume/*.json")))
    sandbox.kill_tracker(signal.SIGTERM)
    files = {file.name: file.read_text() for file in sandbox.state.rglob("*.json")}
    assert {"history.json", "state.json"} < set(files)
    assert "hunter2" not in json.dumps(files)
    server.cli("rename", "Fix login", "--pane", agent.pane)
    wait_for(lambda: "Fix login" in server.cli("log").stdout)
