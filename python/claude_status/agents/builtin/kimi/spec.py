"""Kimi Code's spec."""

from __future__ import annotations

from claude_status.agents.builtin._providers import ANY_PROVIDER
from claude_status.agents.builtin.kimi import screen
from claude_status.agents.builtin.kimi.reader import KimiReader
from claude_status.agents.hooks import Hooks
from claude_status.agents.recipes import TomlHooks
from claude_status.agents.resuming import Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec

# Kimi overwrites its arguments. But a session resumes with the mode and profile that it last had.
RESUME = Resume(
    ("kimi", "--session"),
    kept=("--skills-dir PATH",),
    widening=("--add-dir PATH",),
    dropped=usages(
        "-S --session [WORD], -c --continue, -m --model WORD, -y --yolo, --auto, --plan,"
        " --agent WORD, --agent-file WORD"
    ),
    variables=(
        *ANY_PROVIDER,
        "KIMI_MODEL_*",
        "KIMI_*OAUTH_HOST",
        "KIMI_CODE_CUSTOM_HEADERS",
        "KIMI_CODE_DANGEROUS_COMMAND_GUARD",
    ),
)


_ENTRY = {"event": "{event}", "matcher": "{matcher}", "command": "{command}", "timeout": 5}

SPEC = Spec(
    name="kimi",
    label="Kimi Code",
    reader=KimiReader,
    programs=("kimi", "kimi-code"),
    packages=("@moonshot-ai/kimi-code/dist/main",),
    roles=(RoleRule(Role.HEADLESS, flags=("-p", "--prompt"), subcommands=("acp", "web")),),
    hooks=(
        Hooks("SessionStart SessionEnd"),
        Hooks("TurnStarted", matcher="^(user|task)$"),  # and not a subagent's turn
    ),
    names_after_prompt=True,
    log_markers=(
        b'"turn.',
        b'"content.part"',
        b'"tool.call"',
        b'"tool.result"',
        b'"interaction.',
        b'"task.',
        b'"token_counting.',
        b'"subagent.',
        b'"full_compaction.',
        b'"cron.',
        b'"goal.',
    ),
    log_format="kimi.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    config_variables=("KIMI_CODE_HOME",),
    folders=("{KIMI_CODE_HOME}", "{HOME}/.kimi-code"),
    install=(TomlHooks("{folder}/config.toml", _ENTRY),),
    resume=RESUME,
    manual=Manual(
        version="2.1.0",
        shows="question plan failed retrying compacting shells loop interrupt activity context",
        without_hooks="Turns, dialogs and failures, from its screen",
    ),
)
