"""Codex CLI, on its shared server."""

from live.agent_profile import Profile
from live.mock import Reply, call
from live.wire import responses

CONFIG = """\
model = "mock"
model_provider = "mock"
model_context_window = 100000
approval_policy = "on-request"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[model_providers.mock]
name = "Mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 20

[analytics]
enabled = false

[feedback]
enabled = false

[features]
daemon_updates = false
default_mode_request_user_input = true
plugins = false

[projects."{project}"]
trust_level = "trusted"
"""
QUESTION = {
    "id": "colour",
    "header": "Colour",
    "question": "Which colour?",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
JOB = {
    "cmd": "sh job.sh",
    "yield_time_ms": 30000,
    "sandbox_permissions": "require_escalated",
    "justification": "It needs approval",
}


def seed(s):
    s.env["MOCK_API_KEY"] = "made-up"
    s.write(".codex/config.toml", CONFIG.format(url=s.mock.url, project=s.project))
    s.write(".codex/app-server-daemon/settings.json", {"updater": {"autoUpdateEnabled": False}})


def trust_hooks(s):
    """The step that `setup` leaves to the user."""
    config = (s.home / ".codex/config.toml").read_text()
    if (s.home / ".codex/hooks.json").exists() and "trusted_hash" not in config:
        s.see("Hooks need review")
        s.key("2", "Enter")
        s.see_gone("Hooks need review")


PROFILES = [
    Profile(
        name="codex",
        agent="codex",
        npm=("@openai/codex@0.177.3",),
        wire=responses,
        seed=seed,
        on_start=trust_hooks,
        stop_daemons=lambda s: s.run("codex", "app-server", "daemon", "stop", check=False),
        plan_command="/plan",
        exit_command="/quit",
        summary_prompt="COMPACTION",
        keys={"approve": ["y"]},
        screens={
            "ready": "mock default · ",
            "busy": "esc to interrupt",
            "permission": "Would you like to run",
            "question": "Which colour",
            "plan": "Implement this plan",
            "interrupted": "interrupted",
            "retrying": "Reconnecting",
            "compacting": "Compacting context",
            "compacted": "(?i)context compacted",
        },
        tools={
            "shell": [call("exec_command", JOB)],
            "question": [call("request_user_input", {"questions": [QUESTION]})],
            "plan": [Reply("<proposed_plan>\n# Mock plan\n1. Do it\n</proposed_plan>\n")],
            "outlives": [call("exec_command", {**JOB, "yield_time_ms": 500})],
            "agent_fails": [call("spawn_agent", {"message": "do:fatal"})],
            "agent_asks": [call("spawn_agent", {"message": "do:shell"})],
        },
    )
]
