"""Pi, under its current and its old package name."""

from dataclasses import replace

from live.agent_profile import Profile
from live.driver import FILES
from live.mock import call
from live.wire import chat


def seed(s):
    s.env.update(PI_OFFLINE="1", PI_TELEMETRY="0")
    provider = {"baseUrl": f"{s.mock.url}/v1", "api": "openai-completions", "apiKey": "made-up"}
    provider["models"] = [{"id": "mock"}]
    s.write(".pi/agent/models.json", {"providers": {"mock": provider}})
    settings = {
        "defaultProvider": "mock",
        "defaultModel": "mock",
        "enableInstallTelemetry": False,
        "compaction": {"keepRecentTokens": 200},
        "retry": {"provider": {"maxRetries": 0}},
    }
    s.write(".pi/agent/settings.json", settings)


OLD = Profile(
    name="pi-old",
    agent="pi",
    npm=("@mariozechner/pi-coding-agent@0.73.1",),
    wire=chat,
    seed=seed,
    args=("-e", str(FILES / "pi_dialogs.ts")),
    clear_command="/new",
    exit_command="/quit",
    denial_ends_turn=False,
    screens={
        "ready": r"(?s)\[Extensions\].*mock",
        "permission": "Allow command",
        "question": "Blue",
        "interrupted": "(?i)aborted",
        "retrying": "Retrying",
        "compacting": "(?i)compacting",
        "compacted": "(?i)compacted",
    },
    tools={
        "shell": [call("bash", {"command": "sh job.sh"})],
        "question": [call("question", {"text": "Which colour?"})],
    },
)
CURRENT = replace(
    OLD,
    name="pi",
    npm=("@earendil-works/pi-coding-agent@1.10.0",),
    screens={**OLD.screens, "trust": "Trust project folder"},
)
PROFILES = [CURRENT, OLD]
