"""Gemini CLI."""

from live.agent_profile import Profile
from live.mock import call
from live.wire import gemini

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-flash"},
    "tools": {"useRipgrep": False},
}
QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "type": "choice",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
SHELL = call("run_shell_command", {"command": "sh job.sh"})


def seed(s):
    s.env.update(GEMINI_API_KEY="made-up", GOOGLE_GEMINI_BASE_URL=s.mock.url)
    s.write(".gemini/settings.json", SETTINGS)
    s.write(".gemini/trustedFolders.json", {str(s.project): "TRUST_FOLDER"})


PROFILES = [
    Profile(
        name="gemini",
        agent="gemini",
        npm=("@google/gemini-cli@0.72.0",),
        wire=gemini,
        seed=seed,
        plan_args=("--approval-mode", "plan"),
        compact_command="/compress",
        exit_command="/quit",
        summary_prompt="state_snapshot",
        screens={
            "ready": "Type your message",
            "permission": "Allow once",
            "question": "Which colour",
            "plan": "Ready to start implementation",
            "interrupted": "Request cancelled",
            "retrying": "taking a bit longer|Trying to reach",
            "compacting": "Compressing",
            "compacted": "(?i)history compressed|compression (was|did) not",
            "background_ended": r"\A(?![\s\S]*(?i:background process))",
        },
        tools={
            "shell": [SHELL],
            "full": [call("list_directory", {"dir_path": "."}, tokens=600_000)],
            "question": [call("ask_user", {"questions": [QUESTION]})],
            "plan": [
                call("write_file", {"file_path": "plan.md", "content": "# Plan\n1. Do it\n"}),
                call("exit_plan_mode", {"plan_filename": "plan.md"}),
            ],
            "subagent": [call("invoke_agent", {"agent_name": "generalist", "prompt": "do:task"})],
            "task": [SHELL, call("complete_task", {"result": {"response": "Child done"}})],
            "background": [
                call("run_shell_command", {"command": "sh job.sh", "is_background": True})
            ],
        },
    )
]
