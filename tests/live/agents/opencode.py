"""OpenCode, in both generations, and its fork Kilo."""

import socket
from dataclasses import replace

from live.agent_profile import Gap, Profile
from live.mock import SUMMARY, call
from live.wire import chat

QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
TASK = {"description": "Side job", "subagent_type": "general"}
SUBAGENT = {"description": "Side job", "agent": "general"}


def seed(s):
    name = s.profile.agent
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{s.mock.url}/v1", "apiKey": "made-up"},
        "models": {"mock": {"limit": {"context": 100_000, "output": 4000}}},
    }
    config = {
        "provider": {"mock": provider},
        "enabled_providers": ["mock"],
        "model": "mock/mock",
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,  # on a busy machine, Kilo's hold up a turn for many seconds
        "permission": {"bash": "ask"},
    }
    s.write(f".config/{name}/{name}.json", config)
    # With any plugin present, start-up waits for an npm install unless these two are in place.
    (s.home / f".config/{name}/node_modules").mkdir()
    plugins = {"@opencode-ai/plugin": "*", "@kilocode/plugin": "*"}
    s.write(f".config/{name}/package-lock.json", {"packages": {"": {"dependencies": plugins}}})
    for part in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
        s.env[f"{name.upper()}_DISABLE_{part}"] = "1"
    for part in ("PLAN_MODE", "BACKGROUND_SUBAGENTS"):
        s.env[f"{name.upper()}_EXPERIMENTAL_{part}"] = "1"


def seed_2(s):
    """It reads the same settings. Its service has a fixed port, and each session needs its own."""
    seed(s)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    s.run("opencode", "service", "set", "port", port)


def seed_kilo(s):
    seed(s)
    s.env["KILO_TELEMETRY_LEVEL"] = "off"
    s.write("project/plan.md", "# Mock plan\n")


def wait_for_kilo(s):
    """In a new home it computes for long before it draws: over a minute on a busy machine."""
    s.wait(lambda: "Ask anything" in s.screen(), "first screen", timeout=240)


def without(table, word):
    return {key: value for key, value in table.items() if key != word}


FIRST = Profile(
    name="opencode",
    agent="opencode",
    npm=("opencode-ai@1.19.5",),
    wire=chat,
    seed=seed,
    clear_command="/new",
    plan_args=("--agent", "plan"),
    summary_prompt="(?i)(create|update).{0,30}summary",
    keys={"interrupt": ["Escape", "Escape"]},
    screens={
        "ready": r"Ask anything[\s\S]* · mock",  # Enter does nothing until it has a model
        "permission": "Permission required",
        "question": "Which colour",
        "plan": "esc dismiss",
        "interrupted": "interrupted",
        "busy": "esc (again to )?interrupt",
        "retrying": "retrying",
        "compacting": "Compaction",
        "compacted": "Mock summary",
    },
    tools={
        "shell": [call("bash", {"command": "sh job.sh", "description": "Slow command"})],
        "question": [call("question", {"questions": [QUESTION]})],
        "plan": [call("plan_exit", {})],
        "subagent": [call("task", {**TASK, "prompt": "do:shell"})],
        "background_agent": [call("task", {**TASK, "prompt": "do:child", "background": True})],
    },
)
SECOND = replace(
    FIRST,
    name="opencode2",
    npm=("@opencode/cli@2.2.5",),
    seed=seed_2,
    stop_daemons=lambda s: s.run("opencode", "service", "stop", check=False),
    summary_prompt="(?i)summar",
    # It opens no dialog for a provider, has no --pure or --agent, and other choices and commands.
    unfit=(
        "no_provider",
        "plugin_not_loaded",
        "restore_in_the_last_mode",
        "away_buttons",
        "restore_without_approvals_that_were_switched_off",
    ),
    screens={
        **without(FIRST.screens, "plan"),
        "retrying": "(?i)retry",
        "background_ended": "Nothing more to add",
    },
    tools={
        "shell": [call("shell", {"command": "sh job.sh"})],
        "question": FIRST.tools["question"],
        "summary": [replace(SUMMARY, text="## Objective\nMock summary.")],  # it checks the heading
        "subagent": [call("subagent", {**SUBAGENT, "prompt": "do:shell"})],
        "background_agent": [
            call("subagent", {**SUBAGENT, "prompt": "do:child", "background": True})
        ],
        "background": [call("shell", {"command": "sh job.sh", "background": True})],
    },
)
KILO = replace(
    FIRST,
    name="kilo",
    agent="kilo",
    npm=("@kilocode/cli@7.7.7",),
    seed=seed_kilo,
    on_start=wait_for_kilo,
    gaps=(Gap("cleared", "idle", "done", "nothing tells of /new in a conversation with no name"),),
    tools={**FIRST.tools, "plan": [call("plan_exit", {"path": "plan.md"})]},
    keys={
        **FIRST.keys,
        "deny": ["Escape", "Enter"],  # it asks for a reason first
        "accept_plan": ["Down", "Enter"],  # in this conversation
    },
)
PROFILES = [FIRST, SECOND, KILO]
