"""Grok CLI, with a custom model."""

from live.agent_profile import Profile
from live.mock import call
from live.wire import chat

CONFIG = """\
[cli]
auto_update = false
[features]
telemetry = false
feedback = false
remote_fetch = false
[models]
default = "mock"
[model.mock]
model = "mock"
base_url = "{url}/v1"
api_key = "made-up"
context_window = 128000
"""
QUESTION = {
    "question": "Which colour?",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
JOB = {"command": "sh job.sh", "description": "Slow command"}


def seed(s):
    s.env.update(XAI_API_KEY="made-up", GROK_TELEMETRY_ENABLED="0", GROK_FEEDBACK_ENABLED="0")
    s.write(".grok/config.toml", CONFIG.format(url=s.mock.url))


PROFILES = [
    Profile(
        name="grok",
        agent="grok",
        npm=("@xai-official/grok@1.0.41",),
        wire=chat,
        seed=seed,
        clear_command="/new",
        plan_args=("--permission-mode", "plan"),
        keys={"approve": ["3"], "deny": ["C-c"], "interrupt": ["C-c"], "accept_plan": ["a"]},
        screens={
            "ready": "mock",
            "permission": "(?i)reject",
            "question": "Blue",
            "plan": "(?i)approve",
            "interrupted": "(?i)cancelled",
            "retrying": "(?i)retry",
            "compacting": "(?i)compacting",
            "compacted": "(?i)compaction complete|compacted",
            "background_ended": "Nothing more to add",
        },
        tools={
            "shell": [call("run_terminal_command", JOB)],
            "question": [call("ask_user_question", {"questions": [QUESTION]})],
            "plan": [call("exit_plan_mode", {})],
            "background": [call("run_terminal_command", {**JOB, "background": True})],
        },
    )
]
