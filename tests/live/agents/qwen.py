"""Qwen Code, with a provider in OpenAI's format."""

from live.agent_profile import CACHE, Profile
from live.mock import call
from live.wire import chat

SETTINGS = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "openai"}},
    "model": {"name": "mock"},
    "tools": {"approvalMode": "default", "useRipgrep": False},
    "permissions": {"allow": ["agent"]},
    # Each of these asks the model again after a turn, with the conversation that picks a script.
    "ui": {"enableFollowupSuggestions": False},
    "memory": dict.fromkeys(
        ("enableManagedAutoMemory", "enableManagedAutoDream", "enableAutoSkill"), False
    ),
}
QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
JOB = {"command": "sh job.sh", "is_background": False}
TASK = {"description": "Side job", "subagent_type": "general-purpose"}


def seed(s):
    s.env.update(OPENAI_API_KEY="made-up", OPENAI_BASE_URL=f"{s.mock.url}/v1")
    s.env["NODE_COMPILE_CACHE"] = str(CACHE / "qwen/compiled")  # it starts sooner
    s.write(".qwen/settings.json", SETTINGS)


PROFILES = [
    Profile(
        name="qwen",
        agent="qwen",
        npm=("@qwen-code/qwen-code@0.24.4",),
        wire=chat,
        seed=seed,
        plan_args=("--approval-mode", "plan"),
        compact_command="/compress",
        exit_command="/quit",
        summary_prompt="state_snapshot",
        keys={"interrupt": ["Escape", "Space"]},  # the prompt comes back, and the next joins it
        screens={
            "busy": "Enter to steer",
            "ready": "Type your message",
            "permission": "Yes, allow once",
            "question": "Which colour",
            "plan": "Would you like to proceed",
            "interrupted": "Request cancelled",
            "compacting": "Compressing",
            "compacted": "(?i)history compressed|compression (was|did) not",
            "background_ended": "Nothing more to add",
        },
        tools={
            "shell": [call("run_shell_command", JOB)],
            "question": [call("ask_user_question", {"questions": [QUESTION]})],
            "plan": [call("exit_plan_mode", {"plan": "Paint it red"})],
            "subagent": [call("agent", {**TASK, "prompt": "do:shell", "run_in_background": False})],
            "background_agent": [
                call("agent", {**TASK, "prompt": "do:child", "run_in_background": True})
            ],
            "agent_asks": [
                call("agent", {**TASK, "prompt": "do:shell", "run_in_background": True})
            ],
            "schedule": [call("cron_create", {"cron": "0 0 1 1 *", "prompt": "do:child"})],
            "background": [call("run_shell_command", {**JOB, "is_background": True})],
        },
    )
]
