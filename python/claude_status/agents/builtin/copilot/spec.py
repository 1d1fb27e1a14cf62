"""Copilot CLI's spec."""

from __future__ import annotations

from claude_status.agents.builtin.copilot import screen
from claude_status.agents.builtin.copilot.reader import DIALOG_TOOLS, CopilotReader
from claude_status.agents.hooks import Hooks
from claude_status.agents.recipes import HookFile
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec
from claude_status.agents.updates import Updates

RESUME = Resume(
    ("copilot", "--resume"),
    kept=usages(
        "--model WORD, --reasoning-effort WORD, --context WORD, --auto-tier WORD, --agent WORD,"
        " --mode WORD, --plan, --autopilot, -C PATH, --deny-tool [WORD...], --deny-url [WORD...],"
        " --available-tools [WORD...], --excluded-tools [WORD...], --secret-env-vars [WORD...],"
        " --disallow-temp-dir, --disable-mcp-server WORD, --disable-builtin-mcps,"
        " --max-autopilot-continues WORD, --max-ai-credits WORD, --no-custom-instructions,"
        " --no-ask-user, --no-auto-update, --no-experimental, --no-bash-env, --no-remote,"
        " --no-remote-export, --disable-client-telemetry, --screen-reader, --plain-diff,"
        " --no-color, --mouse [WORD], --no-mouse, --stream WORD"
    ),
    widening=usages(
        "--allow-all --yolo, --allow-all-tools, --allow-all-paths, --allow-all-urls,"
        " --assisted-approval, --allow-tool [WORD...], --allow-url [WORD...], --add-dir PATH,"
        " --plugin-dir PATH, --additional-mcp-config WORD, --enable-mcp-server WORD,"
        " --enable-all-github-mcp-tools, --add-github-mcp-toolset WORD,"
        " --add-github-mcp-tool WORD, --allow-all-mcp-server-instructions, --experimental,"
        " --bash-env [WORD]"
    ),
    dropped=usages(
        "-r --resume [WORD], --continue, --session-id WORD, -n --name WORD, -i --interactive WORD,"
        " --fleet, --banner, --log-dir WORD, --log-level WORD, --usage-output-file WORD, --remote,"
        " --remote-export, --enable-memory, --dynamic-retrieval WORD"
    ),
    private=("--mcp-github-auth WORD",),
    bypasses=("--allow-all", "--allow-all-tools", "--allow-all-paths", "--allow-all-urls"),
    mode_groups=(
        (
            Mode("off", ""),
            Mode(
                "some",
                "",
                also=("--allow-all-tools", "--allow-all-paths", "--allow-all-urls"),
                sign=" · Manual Approval · ",
                raises=True,
            ),
            Mode("on", "--allow-all", sign=" · Allow All · ", raises=True),
        ),
        (
            Mode("plan", "--mode plan", also=("--plan",), sign=r"(^ *|· )Plan · "),
            Mode("interactive", "--mode interactive", sign=r"(^ *|· )Interactive · "),
            Mode(
                "autopilot",
                "--mode autopilot",
                also=("--autopilot",),
                sign=r"(^ *|· )Autopilot · ",
                raises=True,
            ),
        ),
    ),
    variables=(
        "COPILOT_PROVIDER_*",
        "COPILOT_*_TOKEN",
        "COPILOT_*_HOST",
        "COPILOT_*_URL",
        "COPILOT_ALLOW_ALL",
        "COPILOT_ASSISTED_APPROVAL",
        "COPILOT_OFFLINE",
        "GH_TOKEN",
        "GH_HOST",
        "GITHUB_TOKEN",
    ),
)


_ENTRY = {"type": "command", "bash": "{command}", "timeoutSec": 5, "matcher": "{matcher}"}

SPEC = Spec(
    name="copilot",
    label="Copilot CLI",
    reader=CopilotReader,
    programs=("copilot",),
    packages=("@github/copilot/",),
    roles=(RoleRule(Role.HEADLESS, flags=("-p", "--prompt", "--acp")),),
    hooks=(
        Hooks("userPromptSubmitted agentStop sessionEnd notification errorOccurred preCompact"),
        Hooks("preToolUse", matcher="|".join(DIALOG_TOOLS)),
        Hooks("postToolUse", matcher="|".join([*DIALOG_TOOLS, "task_complete"])),
    ),
    session_member="sessionId",
    subagent_member="parentAgentId",
    reads_title=True,
    names_after_prompt=True,
    name_in_title=r"(?:(.+?)(?: - Waiting for background .+)? - )?GitHub Copilot",
    log_markers=(
        b'"abort"',
        b'"session.error"',
        b'"session.usage_record"',
        b'"session.model_change"',
        b'"session.compaction_complete"',
        b'"permission.requested"',
        b'"permission.completed"',
        b'"human_response.recorded"',
        b'"assistant.message"',
        b'"session.permissions_changed"',
        b'"session.mode_changed"',
        b'"user.message"',
        b'"tool.execution_start"',
        b'"tool.execution_complete"',
    ),
    log_format="copilot.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    config_variables=("COPILOT_HOME",),
    folders=("{COPILOT_HOME}", "{HOME}/.copilot"),
    install=(HookFile("{folder}/hooks/claude-status.json", _ENTRY, head={"version": 1}),),
    updates=Updates("update"),
    resume=RESUME,
    unsaved=((r"\bstashed\b(?![\s\S]*^─{8})", "it has a stashed draft"),),
    manual=Manual(
        version="1.0.102",
        shows="question plan failed retrying compacting shells interrupt activity window reset",
        without_hooks="Everything, from its screen",
    ),
)
