"""Gemini CLI's spec."""

from __future__ import annotations

from claude_status.agents.builtin._providers import GOOGLE
from claude_status.agents.builtin.gemini import screen
from claude_status.agents.builtin.gemini.reader import GeminiReader
from claude_status.agents.checks import JsonSetting
from claude_status.agents.hooks import Hooks
from claude_status.agents.recipes import SharedHooks, group
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec

RESUME = Resume(
    ("gemini", "--resume"),
    kept=usages(
        "-m --model WORD, --approval-mode WORD, -s --sandbox, --policy PATH, --admin-policy PATH,"
        " --allowed-mcp-server-names WORD, -e --extensions WORD, --screen-reader"
    ),
    widening=usages(
        "-y --yolo, --allowed-tools WORD, --include-directories WORD, --skip-trust, --raw-output,"
        " --accept-raw-output-risk"
    ),
    dropped=(
        "-r --resume [WORD]",
        "--session-id WORD",
        "--session-file WORD",
        "-i --prompt-interactive WORD",
        "-d --debug",
        "-w --worktree [WORD]",  # it is resumed in the folder that it worked in
    ),
    bypasses=("--yolo", "--approval-mode yolo"),
    mode_groups=(
        (
            Mode("plan", "--approval-mode plan", sign=r"^ *plan Shift\+Tab"),
            Mode("default", "--approval-mode default", sign=r"^ *Shift\+Tab to accept edits"),
            Mode(
                "auto_edit",
                "--approval-mode auto_edit",
                sign=r"^ *auto-accept edits Shift\+Tab",
                raises=True,
            ),
            Mode(
                "yolo",
                "--approval-mode yolo",
                also=("--yolo",),
                sign=r"^ *YOLO Ctrl\+Y",
                raises=True,
            ),
        ),
    ),
    variables=(
        *GOOGLE,
        "GEMINI_API_KEY*",
        "GEMINI_SANDBOX*",
        "GEMINI_CLI_SYSTEM_*",
        "GEMINI_CLI_TRUST*",
        "GEMINI_SYSTEM_MD",
        "SEATBELT_PROFILE",
        "CODE_ASSIST_ENDPOINT",
    ),
)


_SETTINGS = "{folder}/settings.json"
_ENTRY = group({"name": "claude-status", "timeout": 5000})
_NO_TITLE = "its title tells no state, so approvals and interrupts show late"

SPEC = Spec(
    name="gemini",
    label="Gemini CLI",
    reader=GeminiReader,
    programs=("gemini",),
    packages=("@google/gemini-cli/",),
    roles=(RoleRule(Role.HEADLESS, flags=("-p", "--prompt", "--acp", "--experimental-acp")),),
    hooks=(
        Hooks("SessionStart SessionEnd BeforeAgent AfterAgent Notification"),
        Hooks("PreCompress", matcher="manual"),  # `auto` comes before every request
    ),
    log_member="transcript_path",
    reads_title=True,
    log_markers=(b'"error"', b'"info"', b'"gemini"', b'"user"', b'"summary"'),
    log_format="gemini.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    config_variables=("GEMINI_CLI_HOME",),
    folders=("{GEMINI_CLI_HOME}/.gemini", "{HOME}/.gemini"),
    install=(SharedHooks(_SETTINGS, _ENTRY, comments=True),),
    steps=("Restart any open Gemini CLI. It runs hooks only in folders that you trust.",),
    checks=(
        JsonSetting((_SETTINGS,), "hooksConfig.enabled", (False,), "broken", "all hooks are off"),
        JsonSetting((_SETTINGS,), "ui.dynamicWindowTitle", (False,), "warning", _NO_TITLE),
        JsonSetting((_SETTINGS,), "ui.hideWindowTitle", (True,), "warning", _NO_TITLE),
    ),
    resume=RESUME,
    manual=Manual(
        version="0.72.0",
        shows="question plan failed retrying compacting shells interrupt activity context reset",
        left_to_you="Trust the folder, or no hook runs",
    ),
)
