"""Cursor's CLI was not run. These payloads, arguments and screens follow its docs and reports."""

import json
import shlex

import pytest

from claude_status.agents import flags, recognise, sender_of, specs
from claude_status.agents.spec import Role
from claude_status.screen import rules
from support.readers import Agent

SCRIPT = "/u/.local/share/cursor-agent/versions/2026.11.19-f005e9d/index.js"
CLI, EDITOR = {"CURSOR_VERSION": "2026.11.19-f005e9d"}, {"CURSOR_VERSION": "3.12.30"}
APPROVAL = "$ make\nRun this command?\nNot in allowlist: make\n→ Run (once) (y)\nSkip (esc or n)\n"


@pytest.mark.parametrize("name", ["/u/.local/bin/agent", "cursor-agent", "node"])
def test_its_launchers_words_are_no_arguments(name):
    argv = [name, "--use-system-ca", SCRIPT]
    spec = recognise(argv)
    assert (spec.name, spec.arguments([*argv, "--plan"])) == ("cursor", ["--plan"])
    assert spec.role({}, [*argv, "worker-server"]) is Role.HEADLESS
    assert recognise(["agent", "--start"]) is None


def test_only_its_own_hooks_count_and_only_from_the_cli():
    assert sender_of("cursor", CLI, {}) is specs()["cursor"]
    assert sender_of("cursor", EDITOR, {}) is None
    assert sender_of("claude", CLI, {}) is None  # their payload may not arrive


@pytest.mark.parametrize(
    ("status", "state"), [("completed", "done"), ("aborted", "idle"), ("error", "error")]
)
def test_a_turn_with_an_approval(status, state):
    agent = Agent("cursor")

    def show(screen):
        return agent.feed("sign", rules.match(agent.spec.screen, rules.plain(screen)))

    assert agent.hook("beforeSubmitPrompt", conversation_id="chat") == "running"
    assert show(APPROVAL) == "question"
    assert show(APPROVAL + "→ Add a follow-up    ctrl+c to stop\nAuto\n~/api") == "running"
    agent.hook("afterAgentResponse", text="Built.")
    assert agent.hook("stop", status=status) == state
    assert (agent.reader.session_id, agent.status.detail) == ("chat", "Built." * (state == "done"))


def test_a_resume_keeps_limits_and_holds_what_it_cannot_vouch_for():
    reading = flags.read(specs()["cursor"].resume, shlex.split("--sandbox enabled -f --api-key k"))
    assert reading[:2] == (["--sandbox", "enabled"], ["-f", "--api-key"])


def test_its_hooks_take_the_payload_as_a_here_document(sandbox):
    file = sandbox.home / ".cursor/hooks.json"
    file.parent.mkdir()
    file.write_text(before := '{"hooks": {"stop": [{"command": "./mine.sh"}]}}\n')
    sandbox.lend_libraries().cli("setup", "cursor", "--yes")
    settings = json.loads(file.read_text())
    assert (settings["version"], settings["hooks"]["stop"][0]) == (1, {"command": "./mine.sh"})

    server = sandbox.tmux()
    agent = server.agent("work", kind="cursor")
    script = sandbox.folder / "stop"
    payload = '{"conversation_id": "chat", "status": "error"}'
    script.write_text(f"{settings['hooks']['stop'][1]['command']} <<'END'\n{payload}\nEND\n")
    agent.shell(f"sh {script}")
    server.wait_state("work", "error")
    assert sandbox.board()[0]["session_id"] == "chat"
    sandbox.cli("uninstall", "cursor", "--yes")
    assert file.read_text() == before
