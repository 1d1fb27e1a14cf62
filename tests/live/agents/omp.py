"""Oh My Pi."""

from live.agent_profile import Profile
from live.mock import call
from live.wire import chat

QUESTION = {
    "id": "colour",
    "question": "Which colour?",
    "options": [{"label": "Red"}, {"label": "Blue"}],
}
CONFIG = {
    "modelRoles": {"default": "mock/mock"},
    "disabledProviders": ["ollama", "llama.cpp", "lm-studio"],
    "startup": {"setupWizard": False, "checkUpdate": False, "quiet": True},
    "marketplace": {"autoUpdate": "off"},
    "dev": {"autoqa": False},
    "compaction": {"keepRecentTokens": 200, "methodOrder": ["soft"]},
    "tools": {"approvalMode": "always-ask"},
}


def seed(s):
    s.env["OMP_SKIP_SETUP"] = "1"
    provider = {"baseUrl": f"{s.mock.url}/v1", "api": "openai-completions", "apiKey": "made-up"}
    provider["models"] = [{"id": "mock", "contextWindow": 128000, "maxTokens": 4096}]
    s.write(".omp/agent/models.yml", {"providers": {"mock": provider}})  # JSON is YAML
    s.write(".omp/agent/config.yml", CONFIG)


PROFILES = [
    Profile(
        name="omp",
        agent="omp",
        npm=("@oh-my-pi/pi-coding-agent@18.2.3", "bun@1.5.0"),
        wire=chat,
        seed=seed,
        clear_command="/new",
        denial_ends_turn=False,
        screens={
            "ready": "mock",
            "permission": "Approve",
            "question": "Blue",
            "interrupted": "",
            "retrying": "Retrying",
            "compacting": "(?i)compacting",
            "compacted": "(?i)compacted",
            "background_ended": "Nothing more to add",
        },
        tools={
            "shell": [call("bash", {"command": "sh job.sh"})],
            "question": [call("ask", {"questions": [QUESTION]})],
            "background": [call("bash", {"command": "sh job.sh", "async": True})],
        },
    )
]
