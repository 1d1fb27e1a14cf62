"""OpenCode."""

from live.agent_profile import Profile
from live.mock import call
from live.wire import chat

QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
TASK = {"description": "Side job", "subagent_type": "general"}


def seed(s):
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
        "permission": {"bash": "ask"},
    }
    s.write(".config/opencode/opencode.json", config)
    # With any plugin present, start-up waits for an npm install unless these two are in place.
    (s.home / ".config/opencode/node_modules").mkdir()
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    s.write(".config/opencode/package-lock.json", lock)
    for part in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
        s.env[f"OPENCODE_DISABLE_{part}"] = "1"
    for part in ("PLAN_MODE", "BACKGROUND_SUBAGENTS"):
        s.env[f"OPENCODE_EXPERIMENTAL_{part}"] = "1"


PROFILES = [
    Profile(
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
            "ready": "Ask anything",
            "permission": "Permission required",
            "question": "Which colour",
            "plan": "esc dismiss",
            "interrupted": "interrupted",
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
]
