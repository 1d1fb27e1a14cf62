"""Qwen Code's spec."""

from __future__ import annotations

from claude_status.agents.builtin._providers import ANY_PROVIDER
from claude_status.agents.builtin.qwen import screen
from claude_status.agents.builtin.qwen.reader import QwenReader
from claude_status.agents.checks import JsonSetting
from claude_status.agents.hooks import Hooks
from claude_status.agents.recipes import SharedHooks, group
from claude_status.agents.resuming import Mode, Resume, usages
from claude_status.agents.spec import Manual, Role, RoleRule, Spec

RESUME = Resume(
    ("qwen", "--resume"),
    kept=usages(
        "-m --model WORD, --fallback-model WORD..., --approval-mode WORD, --auth-type WORD,"
        " -s --sandbox, --sandbox-image WORD, --bare, --safe-mode, --core-tools WORD...,"
        " --exclude-tools WORD..., --disabled-slash-commands WORD...,"
        " --allowed-mcp-server-names WORD..., -e --extensions WORD..., --max-session-turns WORD,"
        " --max-subagent-depth WORD, --output-style WORD, --experimental-lsp, --screen-reader"
    ),
    widening=usages(
        "-y --yolo, --allowed-tools WORD..., --add-dir --include-directories PATH...,"
        " --mcp-config PATH, --insecure"
    ),
    dropped=usages(
        "-r --resume [WORD], -c --continue, --session-id WORD, --fork-session,"
        " -i --prompt-interactive WORD, -d --debug"
    ),
    private=usages(
        "--system-prompt WORD, --append-system-prompt WORD, --openai-api-key WORD,"
        " --openai-base-url WORD, --proxy WORD"
    ),
    bypasses=("--yolo", "--approval-mode yolo"),
    mode_groups=(
        (
            Mode("plan", "--approval-mode plan", sign=r"plan mode \(shift"),
            Mode("default", "--approval-mode default", sign=r"Ask permissions \(shift"),
            Mode(
                "auto-edit",
                "--approval-mode auto-edit",
                sign=r"auto-accept edits \(shift",
                raises=True,
            ),
            Mode("auto", "--approval-mode auto", sign=r"Auto mode \(shift", raises=True),
            Mode(
                "yolo",
                "--approval-mode yolo",
                also=("--yolo",),
                sign=r"YOLO mode \(shift",
                raises=True,
            ),
        ),
    ),
    variables=(
        *ANY_PROVIDER,
        "QWEN_SANDBOX*",
        "QWEN_CODE_SYSTEM_*",
        "QWEN_SYSTEM_MD",
        "QWEN_TLS_INSECURE",
        "QWEN_RUNTIME_DIR",
        "SEATBELT_PROFILE",
    ),
)


_SETTINGS = "{folder}/settings.json"
_ENTRY = group({"name": "claude-status", "timeout": 5000})  # from 1000 on, in milliseconds
_NO_TITLE = "its title tells no state, so turns and dialogs show late"

SPEC = Spec(
    name="qwen",
    label="Qwen Code",
    reader=QwenReader,
    programs=("qwen",),
    packages=("@qwen-code/qwen-code/cli", "/qwen-code/lib/cli"),
    roles=(RoleRule(Role.HEADLESS, flags=("-p", "--prompt", "--acp"), subcommands=("serve",)),),
    hooks=(
        Hooks("SessionStart SessionEnd UserPromptSubmit Stop"),
        Hooks("StopFailure", is_detached=True),
        Hooks("PermissionRequest PreCompact PostCompact"),
    ),
    log_member="transcript_path",
    reads_title=True,
    name_in_title="(?:[◐✳]\ufe0e )?Qwen - .*|[◐✳]\ufe0e (.+)",
    log_markers=(
        b'"real_user"',
        b'"notification"',
        b'"compression"',
        b'"functionCall"',
        b'"functionResponse"',
    ),
    log_format="qwen.log:FORMAT",
    screen=screen.RULES,
    layout=screen.LAYOUT,
    controls=screen.CONTROLS,
    config_variables=("QWEN_HOME",),
    folders=("{QWEN_HOME}", "{HOME}/.qwen"),
    install=(SharedHooks(_SETTINGS, _ENTRY, comments=True),),
    checks=(
        JsonSetting((_SETTINGS,), "disableAllHooks", (True,), "broken", "all hooks are off"),
        JsonSetting((_SETTINGS,), "ui.showStatusInTitle", (False,), "warning", _NO_TITLE),
        JsonSetting((_SETTINGS,), "ui.hideWindowTitle", (True,), "warning", _NO_TITLE),
    ),
    resume=RESUME,
    manual=Manual(
        version="0.24.4",
        shows="question plan failed compacting shells loop interrupt activity window",
        notes={"retrying": "✓ once it says so"},
    ),
)
