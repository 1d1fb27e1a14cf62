"""Claude Code."""

import re
from dataclasses import replace
from pathlib import Path

from live.agent_profile import Profile
from live.mock import Reply, call
from live.wire import messages

KEY = "sk-ant-made-up-key-for-the-mock-api"
QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "multiSelect": False,
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}


def seed(s):
    s.env.update(
        ANTHROPIC_BASE_URL=s.mock.url,
        ANTHROPIC_API_KEY=KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL="1",
        DISABLE_AUTOUPDATER="1",
    )
    state = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        "projects": {str(s.project): {"hasTrustDialogAccepted": True}},
    }
    s.write(Path(s.env.get("CLAUDE_CONFIG_DIR", "")) / ".claude.json", state)


def stop_daemons(s):
    """A conversation that moved to the background lives in a daemon."""
    if (s.home / ".claude/daemon").exists():
        s.run("claude", "daemon", "stop", "--any", check=False)


def bash(command, **more):
    return call("Bash", {"command": command, "description": "Run a command", **more})


def agent(word, **more):
    arguments = {"description": "Side job", "subagent_type": "general-purpose", **more}
    return call("Agent", {**arguments, "prompt": f"do:{word}", "run_in_background": True})


def load(tool):
    return call("ToolSearch", {"query": f"select:{tool}", "max_results": 1})


def plan_file(request):
    path = re.findall(r"/[\w./-]+/plans/[\w-]+\.md", str(request))[-1]
    return {"file_path": path, "content": "# Plan\n\n1. Do the thing.\n"}


def cron_id(request):
    return {"id": re.findall(r"job ([0-9a-f]{8})", str(request["messages"]))[-1]}


ASK = call("AskUserQuestion", {"questions": [QUESTION]})
READ = call("Read", {"file_path": "job.sh"})
CURRENT = Profile(
    name="claude",
    agent="claude",
    npm=("@anthropic-ai/claude-code@2.1.358",),
    wire=messages,
    seed=seed,
    stop_daemons=stop_daemons,
    args=("--permission-mode", "manual"),
    plan_args=("--permission-mode", "plan"),
    summary_prompt="a <summary> block",
    screens={
        "ready": r" on\b.*for agents| mode on|for shortcuts",
        "permission": "Do you want to",
        "question": "Which colour",
        "plan": "Would you like to proceed|Exit plan mode",
        "interrupted": "Interrupted",
        "retrying": "(?i)retrying",
        "compacting": "Compacting",
        "compacted": "Compacted",
        "background_ended": "Nothing more to add",
    },
    tools={
        "shell": [bash("sh job.sh")],
        "question": [ASK],
        "plan": [call("Write", plan_file), load("ExitPlanMode"), call("ExitPlanMode", {})],
        "background": [bash("sh job.sh", run_in_background=True)],
        "background_agent": [agent("child")],
        "agent_asks": [agent("shell")],
        "agent_then_question": [agent("child"), ASK],
        "two_dialogs": [
            Reply(calls=tuple(("Read", {"file_path": f"/etc/{f}"}) for f in ("hosts", "shells")))
        ],
        "cron": [load("CronCreate"), call("CronCreate", {"cron": "7 3 * * *", "prompt": "Hello"})],
        "cron_delete": [load("CronDelete"), call("CronDelete", cron_id)],
        "overflow": [READ, replace(bash("ls"), tokens=990_000)],
        "nested": [bash("claude -p do:child && sh job.sh")],
        "team": [agent("shell", name="ann", team_name="crew")],
        "team_again": [
            load("SendMessage"),
            call("SendMessage", {"to": "ann", "summary": "More", "message": "do:plain"}),
        ],
        "elicit": [load("mcp__form__ask"), call("mcp__form__ask", {})],
    },
)
OLD = replace(
    CURRENT,
    name="claude220",
    npm=("@anthropic-ai/claude-code@2.1.220",),
    unfit=(
        "start_dialogs",  # their choices come in another order
        "dialog_behind_a_draft",  # it draws no such dialog
        "auto_compaction",  # the mock's count of tokens starts none
        "team",  # we cannot read the command off a teammate's dialog
        "restart_at_a_usage_limit",  # it does not go on by itself
        "restart_with_a_wakeup_and_no_hooks",  # offline, it schedules no wakeup
        "update_three_with_one_mid_turn",  # it brings both versions itself
    ),
)
PROFILES = [CURRENT, OLD]
