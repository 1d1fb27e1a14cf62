"""Grok's spec."""

from __future__ import annotations

from claude_status.agents.builtin.grok import screen
from claude_status.agents.builtin.grok.reader import DIALOG_TOOLS, GrokReader
from claude_status.agents.hooks import Hooks
from claude_status.agents.recipes import HookFile, group
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Sender, Spec
from claude_status.agents.updates import Updates

RESUME = Resume(
    ("grok", "--resume"),
    kept=usages(
        "-m --model WORD, --reasoning-effort --effort WORD, --agent WORD, --permission-mode WORD,"
        " --sandbox WORD, --deny --disallowedTools WORD, --disallowed-tools WORD, --tools WORD,"
        " --disable-web-search, --no-subagents, --no-plan, --max-turns WORD, --cwd PATH,"
        " --leader-socket WORD, --oauth, --no-alt-screen, --minimal, --fullscreen"
    ),
    widening=("--always-approve", "--allow --allowedTools WORD"),
    dropped=usages(
        "-r --resume [WORD], -c --continue, -s --session-id WORD, --fork-session, --restore-code,"
        " --verbatim, --debug, --debug-file WORD"
    ),
    private=("--rules WORD", "--system-prompt-override --system-prompt WORD", "--agents WORD"),
    bypasses=("--always-approve", "--permission-mode bypassPermissions"),
    # Grok's hooks name a mode too, but say `default` in plan mode.
    mode_groups=(
        (
            Mode("plan", "--permission-mode plan", sign=r"╰─.* · plan( · .*)? ─+╯"),
            Mode("dontAsk", "--permission-mode dontAsk"),
            Mode(
                "default",
                "--permission-mode default",
                sign=r"╰─+ (?!.* · (plan|auto|always-approve) ).* ─+╯",
            ),
            Mode("acceptEdits", "--permission-mode acceptEdits", raises=True),
            Mode(
                "auto", "--permission-mode auto", sign=r"╰─(?!.* · plan ).* · auto ─+╯", raises=True
            ),
            Mode(
                "always-approve",
                "--always-approve",
                also=("--permission-mode bypassPermissions",),
                sign=r"╰─(?!.* · plan ).* · always-approve ─+╯",
                raises=True,
            ),
        ),
    ),
    variables=("XAI_*", "GROK_*_KEY", "GROK_*_URL", "GROK_AUTH*", "GROK_SANDBOX*"),
)


SPEC = Spec(
    name="grok",
    label="Grok",
    reader=GrokReader,
    programs=("grok", "grok-native"),
    packages=("@xai-official/grok/bin/", "/.grok/bin/grok"),
    roles=(
        RoleRule(Role.HOSTED, subcommands=("leader", "agent leader")),
        RoleRule(Role.HEADLESS, flags=("-p", "--single", "--prompt-file", "--prompt-json")),
        RoleRule(Role.HEADLESS, subcommands=("agent",)),
    ),
    hooks=(
        Hooks("SessionStart SessionEnd UserPromptSubmit Notification"),
        Hooks("Stop StopFailure StopCancelled PreCompact PostCompact"),
        Hooks("PreToolUse PostToolUse", matcher="|".join(DIALOG_TOOLS)),
    ),
    session_member="sessionId",
    subagent_member="subagentType",
    log_member="transcriptPath",
    claims=Sender("GROK_HOOK_EVENT", members=("hookEventName", "workspaceRoot")),
    reads_title=True,
    names_after_prompt=True,
    name_in_title=r"(?:(\w.*) - )?grok",
    log_markers=(b'"tool_call"', b'"status":"completed"', b'"status":"failed"'),
    log_format="grok.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    config_variables=("GROK_HOME",),
    folders=("{GROK_HOME}", "{HOME}/.grok"),
    install=(HookFile("{folder}/hooks/claude-status.json", group({"timeout": 5})),),
    updates=Updates("update"),
    resume=RESUME,
    unsaved=((r"╭─.* Stashed\b", "it has a stashed draft"),),
    manual=Manual(
        version="1.0.41",
        shows="question plan failed retrying compacting shells loop interrupt activity",
    ),
)
