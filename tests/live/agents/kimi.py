"""Kimi Code, with a provider in OpenAI's format."""

import hashlib
import json
import re

from live.agent_profile import Profile
from live.mock import call
from live.wire import chat

CONFIG = """\
default_model = "mock"
telemetry = false

[providers.mock]
type = "openai"
base_url = "{url}/v1"
api_key = "made-up"

[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
"""
QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
JOB = {"command": "sh job.sh", "description": "Slow command"}
TASK = {"description": "Side job", "prompt": "do:shell"}


def seed(s):
    s.env["KIMI_CODE_NO_AUTO_UPDATE"] = "1"
    s.write(".kimi-code/config.toml", CONFIG.format(url=s.mock.url))
    key = f"wd_project_{hashlib.sha256(bytes(s.project)).hexdigest()[:12]}"
    s.write(f".kimi-code/workspace-trust/{key}", {"root": str(s.project), "trustedAt": 1})


def plan_file(request):
    path = re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(request))[-1]
    return {"path": path, "content": "Paint it red\n"}


PROFILES = [
    Profile(
        name="kimi",
        agent="kimi",
        npm=("@moonshot-ai/kimi-code@2.1.0",),
        wire=chat,
        seed=seed,
        plan_args=("--plan",),
        summary_prompt="Create a handoff summary",
        denial_ends_turn=False,
        keys={"answer": ["Enter", "Enter"]},
        screens={
            "busy": "(?m)^  [⠁-⣿🌑-🌘]",
            "ready": "context: ",
            "permission": "Approve once",
            "question": "Which colour",
            "plan": "Ready to build with this plan",
            "interrupted": "Interrupted by user",
            "retrying": r"Retrying \(",
            "compacting": "Compacting context",
            "compacted": "Compaction complete",
            "background_ended": "Nothing more to add",
        },
        tools={
            "shell": [call("Bash", JOB)],
            "question": [call("AskUserQuestion", {"questions": [QUESTION]})],
            "plan": [call("Write", plan_file), call("ExitPlanMode", {})],
            "subagent": [call("Agent", TASK)],
            "background_agent": [
                call("Agent", {**TASK, "prompt": "do:child", "run_in_background": True})
            ],
            "agent_asks": [call("Agent", {**TASK, "run_in_background": True})],
            "schedule": [call("CronCreate", {"cron": "0 0 1 1 *", "prompt": "do:child"})],
            "background": [call("Bash", {**JOB, "run_in_background": True})],
        },
    )
]
