"""What Codex's traces do not show."""

import pytest

from claude_status.agents.builtin.codex.screen import RULES
from claude_status.agents.spec import Role
from claude_status.screen.rules import Match
from support.readers import Agent

THREAD = "01a2af03-a1ef-7b12-b5bc-ebe740000000"
CODEX_TITLE = f"Fix it | project | {THREAD[:29]}..."
SHOWS = {rule.name: Match(rule, "") for rule in RULES}


def test_codex_shows_the_thread_in_its_title():
    agent = Agent("codex")
    agent.title(f"[ ! ] Action Required | {CODEX_TITLE}")
    assert agent.reader.shown_session == THREAD[:29]
    assert agent.title("project | Ready | 01a2af03-ffff-7b12-b5bc-00000...") == "idle"
    assert agent.reader.shown_session.startswith("01a2af03-ffff")


@pytest.mark.parametrize("title", ["{}project", "{}Fix it | project | Starting"])
def test_codex_starting_its_servers_is_not_a_finished_turn(title):
    agent = Agent("codex")
    for frame in "⠋⠙⠹⠸⠼⠴":
        agent.title(title.format(frame + " "))
        agent.wait(0.2)
    agent.title(title.format("").replace("Starting", "Ready"))
    assert agent.wait(5) == "idle"


def test_codex_shows_no_done_between_the_turns_of_a_goal():
    agent = Agent("codex", has_log=True)
    for _ in range(2):
        goal = {"turn_trigger": "goal"}
        assert agent.codex_log("task_started", turn_attribution=goal) == "running"
        assert agent.hook("Stop") == "running"
        assert agent.codex_log("task_complete") == "loop"
    assert agent.wait(5) == "done"


def test_codex_plan_prompt_is_dismissed_on_screen():
    agent = Agent("codex", has_log=True)
    agent.hook("UserPromptSubmit")
    agent.codex_log("item_completed", item={"type": "Plan", "text": "Do it"})
    assert agent.codex_log("task_complete") == "plan"
    assert agent.hook("Stop") == "plan"
    assert agent.feed("sign", SHOWS["plan"]) == "plan"
    assert agent.feed("sign", SHOWS["at rest"]) == "idle"


def test_a_codex_dialog_outlives_the_pane_that_showed_its_turn():
    agent = Agent("codex")
    agent.hook("UserPromptSubmit", session_id=THREAD)
    agent.title(f"⠋ {CODEX_TITLE}")
    agent.wait(5)
    agent.hook("PermissionRequest", session_id=THREAD)
    assert agent.wait(60) == "question"


def ask(agent, command):
    return agent.hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})


def test_a_codex_request_waits_for_the_title_unless_its_pane_has_gone():
    agent = Agent("codex")
    agent.hook("UserPromptSubmit")
    agent.title(f"⠋ {CODEX_TITLE}")
    assert ask(agent, "make") == "running"
    assert agent.wait(2) == "question"


def test_codex_names_the_second_of_two_requests_once_the_first_has_run():
    agent = Agent("codex", has_log=True)
    agent.hook("UserPromptSubmit")
    agent.title(f"⠋ {CODEX_TITLE}")
    ask(agent, "make")
    ask(agent, "make test")
    agent.title(f"[ ! ] Action Required | {CODEX_TITLE}")
    assert agent.status.detail == "make"
    agent.codex_log("item_completed", item={"type": "CommandExecution", "command": ["sh", "make"]})
    assert agent.status.detail == "make test"


def test_without_a_title_codexs_log_closes_a_dialog():
    agent = Agent("codex", has_log=True)
    assert ask(agent, "make") == "question"
    assert agent.codex_log("function_call_output", output="") == "running"


def test_a_command_cannot_pass_for_one_that_goes_on_by_what_it_prints():
    agent = Agent("codex", has_log=True)
    agent.codex_log("task_started")
    agent.codex_log("function_call_output", output="Output:\nProcess running with session ID 1\n")
    assert agent.codex_log("task_complete") == "done"


def test_codex_tells_doctor_of_a_log_that_no_longer_ends_turns():
    agent = Agent("codex", has_log=True)
    agent.hook("UserPromptSubmit")
    agent.hook("Stop")
    assert agent.wait(5) == "done"
    assert agent.reader.signal_warnings()
    agent.codex_log("task_complete")
    assert not agent.reader.signal_warnings()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        (f"[ ! ] Action Required | {CODEX_TITLE}", "Fix it"),
        (f"⠋ Fix it | project | Thinking | {THREAD[:29]}...", "Fix it"),
        (f"project | Ready | {THREAD[:29]}...", ""),
        ("Fix it | project", "Fix it"),
        ("", "Earlier"),
    ],
)
def test_codexs_name_for_the_conversation(title, name):
    agent = Agent("codex")
    agent.title("Earlier | project")
    agent.title(title)
    assert agent.reader.title == name


def test_codexs_details_are_in_plain_words():
    agent = Agent("codex", has_log=True)
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n*** Add File: b.py\n+y\n*** End Patch"
    agent.hook("PermissionRequest", tool_name="apply_patch", tool_input={"command": patch})
    assert agent.status.detail == "Edit a.py, b.py"
    agent.codex_log("task_complete", error={"message": '{"error": {"message": "No such model"}}'})
    assert agent.status.detail == "No such model"


@pytest.mark.parametrize(("title", "state"), [("⠋ api | Working", "running"), (None, "question")])
def test_a_request_at_the_start_of_a_turn_gives_the_title_time(title, state):
    agent = Agent("codex")
    agent.role = Role.HOSTED
    agent.hook("UserPromptSubmit", permission_mode="default")
    assert agent.hook("PermissionRequest", tool_name="Bash") == "running"
    if title:
        agent.title(title)
    assert agent.wait(0.6) == state
