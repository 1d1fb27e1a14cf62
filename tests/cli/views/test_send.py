"""`send`, and the prompt boxes that it looks at."""

import subprocess
from pathlib import Path

import pytest

from claude_status.cli.views import dialogs, drafts, menus
from support.waiting import wait_equal, wait_for

RULE = "─" * 40
SCREENS = Path(__file__).parents[2] / "screens"


@pytest.fixture
def agent(server):
    return server.agent("api").reach("done").read_keys()


def sending(server, agent, *arguments):
    """A `send` whose prompt has arrived."""
    command = [server.sandbox.root / "scripts/claude-status", "send", "--pane", agent.pane]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    send = subprocess.Popen([*command, *arguments], env=server.sandbox.env | server.env, **pipes)
    wait_for(lambda: agent.keys().endswith("\r"))
    return send


def refusal(server, agent, text="go on"):
    result = server.cli("send", text, "--pane", agent.pane, check=False)
    assert (result.returncode, result.stdout, agent.keys()) == (1, "", "")
    return result.stderr


def test_text_stays_text(server, agent):
    with sending(server, agent, "--", "-v '#{x}' $HOME é;") as send:
        agent.prompt()
        assert (send.wait(), agent.keys()) == (0, "-v '#{x}' $HOME é;\r")


def test_from_standard_input(server, agent):
    server.cli("send", "-", "--pane", agent.pane, input="go on\n")
    wait_equal(agent.keys, "go on\r")


@pytest.mark.parametrize(
    ("state", "why"), [("question", "dialog"), ("plan", "dialog"), ("running", "at work")]
)
def test_only_an_agent_at_rest_gets_it(server, agent, state, why):
    assert why in refusal(server, agent.reach(state))


@pytest.mark.parametrize(
    ("screen", "why"),
    [
        (f"{RULE}\\n❯ half a thought\\n{RULE}", "unsent text"),
        ("Resume a conversation\\nEsc to cancel", "a menu"),
        ("Proceed?\\n❯ 1. Yes\\n  2. No", "dialog"),
    ],
)
def test_what_only_the_screen_tells(server, agent, screen, why):
    agent.shell(f"printf '{screen}' >/dev/tty")
    wait_for(lambda: server("capture-pane", "-pt", agent.pane))
    assert why in refusal(server, agent)


@pytest.mark.parametrize(
    ("text", "why"),
    [(" ", "empty"), ("x" * 8001, "8000 bytes"), ("a\x1bb", "control")],
    ids=["empty", "long", "escape"],
)
def test_bad_text(server, agent, text, why):
    assert why in refusal(server, agent, text)


def test_a_shell_gets_nothing(server):
    result = server.cli("send", "touch x", "--pane", "main:home", check=False)
    assert (result.returncode, "no agent in pane" in result.stderr) == (1, True)


def test_wait_prints_the_whole_last_message_of_that_turn(server, agent):
    message = "\n".join(f"**Line** {n}" for n in range(300))
    with sending(server, agent, "--wait", "go on") as send:
        agent.reach("question").hook("PostToolUse", tool_name="Bash")
        agent.finish(message)
        assert (*send.communicate(), send.returncode) == (message + "\n", "", 0)


def test_wait_tells_of_a_failure(server, agent):
    with sending(server, agent, "--wait", "go on") as send:
        agent.reach("error")
        assert ("the turn failed" in send.communicate()[1], send.returncode) == (True, 1)


def test_wait_tells_of_an_exit(server, agent):
    with sending(server, agent, "--wait", "go on") as send:
        agent.reach("running").kill()
        assert send.wait() == 3


@pytest.mark.parametrize(
    ("screen", "text"),
    [
        (f"{RULE}\n❯ \x1b[7m \x1b[0m\n{RULE}", ""),
        (f'{RULE}\n❯ \x1b[7mT\x1b[0;2mry "fix lint"\x1b[0m\n{RULE}', ""),
        (f"{'▄' * 40}\n > \x1b[38;2;160;160;160mType your message\n{'▀' * 40}", ""),
        (f"┃\n┃ \x1b[38;5;8mAsk anything\x1b[39m\n┃\n┃ Build\n╹{'▀' * 40}", ""),
        (f"{RULE}\n> \x1b[38;5;103m Type your message\n{RULE}", ""),
        (f"┃\n┃ words\n┃\n┃ Build\n╹{'▀' * 40}", "words"),
        (f"\x1b[38;5;244m{RULE}\n\x1b[39m❯ \x1b[7mx\x1b[0m\n{RULE}", "x"),
        (f"{RULE}\n❯\n  second line\n{RULE}", "second line"),
        (f"{RULE}\n❯ gi\x1b[2mt status\n{RULE}", "git status"),
        (f"{RULE}\n!\n{RULE}", "!"),
        (f"{RULE}\n❯ old\n{RULE}\nProceed?\n❯ 1. Yes\n  2. No", None),
        ("$ ", None),
    ],
)
def test_unsent_text(screen, text):
    assert drafts.unsent_text(screen) == text


def test_a_numbered_prompt_is_no_menu():
    assert not dialogs.has_menu(f"{RULE}\n❯ 1. Lint\n  2. Test\n{RULE}")
    assert not dialogs.has_menu(f"❯ 1. Lint\n  2. Test\nDone.\n{RULE}\n❯\n{RULE}")


def test_real_screens_have_a_box_at_rest_and_none_at_a_permission():
    for kind, has_box in (("at_rest", True), ("permission", False)):
        files = [f for agent in ("claude", "codex") for f in SCREENS.glob(f"{agent}/{kind}.*")]
        texts = [file.read_text() for file in files if "behind_a_draft" not in file.name]
        assert {drafts.unsent_text(text) is not None for text in texts} == {has_box}


def test_a_dialog_behind_a_draft_offers_no_choice_since_the_box_would_get_the_key():
    texts = [file.read_text() for file in SCREENS.glob("claude/*behind_a_draft.*")]
    assert {drafts.unsent_text(text) for text in texts} == {"my next prompt is this one"}
    assert not any(map(menus.choices, texts))
