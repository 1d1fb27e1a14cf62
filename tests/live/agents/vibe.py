"""Mistral Vibe, with a generic provider."""

from live.agent_profile import Profile
from live.mock import call
from live.wire import chat

CONFIG = """\
active_model = "mock"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false
enable_connectors = false
[[providers]]
name = "mock"
api_base = "{url}/v1"
api_key_env_var = "MOCK_API_KEY"
[[models]]
name = "mock"
provider = "mock"
alias = "mock"
"""
QUESTION = {"question": "Which colour?", "options": [{"label": "Red"}, {"label": "Blue"}]}


def seed(s):
    s.env["MOCK_API_KEY"] = "made-up"
    s.write(".vibe/config.toml", CONFIG.format(url=s.mock.url))


PROFILES = [
    Profile(
        name="vibe",
        agent="vibe",
        pypi="mistral-vibe==3.0.2",
        wire=chat,
        seed=seed,
        args=("--trust", "--agent", "ask"),
        denial_ends_turn=False,
        screens={
            "ready": "mock",
            "permission": "(?i)allow",
            "question": "Blue",
            "interrupted": "(?i)interrupted",
            "retrying": "Retrying…",
        },
        tools={
            "shell": [call("bash", {"command": "sh job.sh"})],
            "question": [call("ask_user_question", {"questions": [QUESTION]})],
        },
    )
]
