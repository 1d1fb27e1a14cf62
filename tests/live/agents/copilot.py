"""GitHub Copilot CLI, offline with a provider of its own."""

from live.agent_profile import Profile
from live.mock import Reply, call
from live.wire import chat

COLOUR = {"properties": {"colour": {"type": "string", "enum": ["Red", "Blue"]}}}
JOB = {"command": "sh job.sh", "description": "Slow command"}
TASK = {"name": "side", "description": "Side job", "agent_type": "task", "prompt": "do:shell"}


def seed(s):
    s.env.update(
        COPILOT_OFFLINE="true",
        COPILOT_AUTO_UPDATE="false",
        COPILOT_PROVIDER_BASE_URL=f"{s.mock.url}/v1",
        COPILOT_PROVIDER_API_KEY="made-up",
        COPILOT_MODEL="mock",
    )
    s.write(".copilot/config.json", {"trustedFolders": [str(s.project)]})
    s.write(".copilot/settings.json", {"banner": "never", "autoUpdate": False})


PROFILES = [
    Profile(
        name="copilot",
        agent="copilot",
        npm=("@github/copilot@1.0.102",),
        wire=chat,
        seed=seed,
        summary_prompt="(?i)summary of (the|our|this) conversation|<overview>",
        plan_args=("--plan", "--max-autopilot-continues", "1"),  # accepting starts autopilot
        keys={"interrupt": ["Escape", "Escape"]},
        screens={
            "ready": "/ commands",
            "permission": "Do you want",
            "question": "Blue",
            "plan": "Paint it red",
            "plan_confirmation": "Enable autopilot mode",
            "plan_carried_out": r"(?s)Nothing more.*/ commands",  # autopilot adds a turn
            "interrupted": "/ commands",
            "retrying": "(?i)retrying",
            "compacting": "(?i)compacting",
            "compacted": "compaction summary",
            "background_ended": "/ commands",
        },
        tools={
            "shell": [call("bash", JOB)],
            "question": [call("ask_user", {"message": "Which colour?", "requestedSchema": COLOUR})],
            "plan": [call("exit_plan_mode", {"summary": "Paint it red"})],
            "task": [Reply("Half way."), call("task_complete", {"summary": "All painted."})],
            "subagent": [call("task", TASK)],
            "background": [call("bash", {**JOB, "mode": "async"})],
        },
    )
]
